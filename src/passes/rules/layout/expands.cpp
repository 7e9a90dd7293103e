// Operators that make a tensor larger.

#include <algorithm>
#include <cmath>

#include "ops/arguments.h"
#include "passes/rules/building.h"
#include "passes/rules/layout/operators.h"
#include "passes/rules/layout/rules.h"
#include "passes/rules/layout/transposes.h"

namespace onnxkit {
namespace {

// Before it, Min, Max, Sum and Mean do not broadcast.
constexpr int64_t kOpsetOfBroadcasting = 8;
// The work grows with the square of their number.
constexpr size_t kMostBroadcastInputs = 16;

bool pad_with_the_same(const Node& a, const Node& b, Rewriter& rewriter) {
  const std::string_view mode = rewriter.call(a).string_attr("mode");
  if (mode != rewriter.call(b).string_attr("mode")) return false;
  if (mode != "constant") return mode == "edge";
  if (a.input(2) && a.input(2) == b.input(2)) return true;
  const auto first = padding_value(a, rewriter);
  const auto second = padding_value(b, rewriter);
  return first && first == second && std::signbit(*first) == std::signbit(*second);
}

// For shapes that are known to broadcast into `result`: whether they also fill it.
bool fill(Span<const Dims*> shapes, const Dims& result, const Rewriter& rewriter) {
  for (size_t back = 1; back <= result.size(); ++back) {
    const auto has_size = [&](const Dims* dims) {
      return dims && dims->size() >= back &&
             rewriter.proves_equal((*dims)[dims->size() - back], result[result.size() - back]);
    };
    if (std::ranges::none_of(shapes, has_size)) return false;
  }
  return true;
}

// Whether it is an Expand, or a Tile that repeats only axes of size 1.
bool broadcasts_input(const Node& node, const Rewriter& rewriter) {
  return node.op().is("Expand") ||
         (node.op().is("Tile") && broadcasts_into(node.input(0), node.output(), rewriter));
}

Value* filler_of(const Node& constant_of_shape, Rewriter& rewriter) {
  const Tensor* value = rewriter.call(constant_of_shape).tensor_attr("value");
  if (value && value->element_count() != 1) return nullptr;
  return rewriter.add_constant(value ? Tensor::create(value->dtype(), {}, value->storage())
                                     : Tensor::from_values<float>({}, {0.0F}),
                               "filler");
}

}  // namespace

// Pad(Pad(x, p), q) -> Pad(x, p + q)
//
// Legal if both only add, and add the same: one constant, or the edge.
bool merge_pads(const Node& node, Rewriter& rewriter) {
  const Node* inner = rewriter.sole_producer(node.input(0), "Pad");
  if (!inner || !pad_with_the_same(node, *inner, rewriter)) return false;
  const auto first = pads_of(rewriter.call(*inner));
  const auto second = pads_of(rewriter.call(node));
  if (!first || !second) return false;
  std::vector<int64_t> pads;
  for (size_t i = 0; i < first->size(); ++i) {
    const auto sum = ((*first)[i] + (*second)[i]).number();
    if (!sum || (*first)[i].number().value_or(-1) < 0 || *(*second)[i].number() < 0) return false;
    pads.push_back(*sum);
  }
  return rewriter.replace(node, add_pad_like(node, inner->input(0), pads, rewriter));
}

// Expand(Expand(x, s), t) -> Expand(x, t), or Expand(x, s broadcast with t) for constants
bool merge_expands(const Node& node, Rewriter& rewriter) {
  const Node* inner = rewriter.producer(node.input(0));
  const Dims* result = rewriter.shape(node.output());
  if (!inner || !broadcasts_input(*inner, rewriter)) return false;
  Value* x = inner->input(0);
  const auto target = rewriter.call(node).elements(1);
  if (result && target && fill({rewriter.shape(x), &*target}, *result, rewriter)) {
    return rewriter.update(node, {x, node.input(1)});
  }
  auto longer = rewriter.call(node).ints(1);
  auto shorter = inner->op().is("Expand") ? rewriter.call(*inner).ints(1) : std::nullopt;
  if (!longer || !shorter) return false;
  if (longer->size() < shorter->size()) std::swap(longer, shorter);
  std::transform(shorter->rbegin(), shorter->rend(), longer->rbegin(), longer->rbegin(),
                 [](int64_t a, int64_t b) { return a == 1 ? b : a; });
  return rewriter.update(node, {x, rewriter.add_ints(*longer)});
}

// Add(Expand(x, s), y)          -> Add(x, y)
// Add(ConstantOfShape<c>(s), y) -> Add(c, y)
//
// Legal if the result keeps its shape.
bool broadcast_implicitly(const Node& node, Rewriter& rewriter) {
  const Dims* result = rewriter.shape(node.output());
  if (!result || node.inputs().size() > kMostBroadcastInputs ||
      rewriter.opset() < kOpsetOfBroadcasting)
    return false;
  const Dims scalar;
  for (size_t i = 0; i < node.inputs().size(); ++i) {
    const Node* inner = rewriter.producer(node.input(i));
    const bool is_filler = inner && inner->op().is("ConstantOfShape");
    if (!inner || !(is_filler || broadcasts_input(*inner, rewriter))) continue;
    std::vector<const Dims*> shapes;
    for (const Value* input : node.inputs()) shapes.push_back(rewriter.shape(input));
    shapes[i] = is_filler ? &scalar : rewriter.shape(inner->input(0));
    if (!fill(shapes, *result, rewriter)) continue;
    Value* small = is_filler ? filler_of(*inner, rewriter) : inner->input(0);
    if (small) return update_input(node, rewriter, i, small);
  }
  return false;
}

}  // namespace onnxkit

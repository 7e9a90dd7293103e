// Nodes that change only the shape, or nothing.

#include "passes/rules/layout/views.h"

#include <algorithm>

#include "ops/arguments.h"
#include "passes/rules/building.h"
#include "passes/rules/layout/operators.h"
#include "passes/rules/layout/pieces.h"
#include "passes/rules/layout/rules.h"

namespace onnxkit {
namespace {

constexpr size_t kLongestViewChain = 8;
constexpr int64_t kOpsetOfAllowZero = 14;

bool differs_only_in_ones(Dims a, Dims b, const Rewriter& rewriter) {
  const auto is_one = [&](const Expr& size) { return rewriter.proves_equal(size, 1); };
  std::erase_if(a, is_one);
  std::erase_if(b, is_one);
  return proves_equal_dims(a, b, rewriter);
}

bool moves_only_ones(const OpCall& call, const Rewriter& rewriter) {
  std::vector<int64_t> moved = *permutation_of(call);
  std::erase_if(moved, [&](int64_t axis) {
    return rewriter.proves_equal((*call.shape(0))[static_cast<size_t>(axis)], 1);
  });
  return std::ranges::is_sorted(moved);
}

bool gathers_everything(const Node& node, Rewriter& rewriter) {
  const Expr& size = (*rewriter.shape(node.input(0)))[axis_of(node, rewriter)];
  const Dims* indices = rewriter.shape(node.input(1));
  if (!indices || !rewriter.proves_equal(product(*indices), size)) return false;
  if (size == 1) return true;
  const Value* source = node.input(1);
  for (size_t i = 0; i < kLongestViewChain; ++i) {
    const Node* view = rewriter.producer(source);
    if (!view || !(view->op().is("Unsqueeze") || view->op().is("Reshape"))) break;
    source = view->input(0);
  }
  if (const Node* range = rewriter.producer(source, "Range")) {
    return rewriter.call(*range).scalar(0) == 0 && rewriter.call(*range).scalar(2) == 1;
  }
  const auto piece = piece_of(node, rewriter);
  return piece && piece->first == 0;
}

bool reduces_only_ones(const OpCall& call, const Rewriter& rewriter) {
  const auto reduced = reduced_axes(call);
  for (size_t axis = 0; reduced && axis < reduced->size(); ++axis) {
    if ((*reduced)[axis] && !rewriter.proves_equal((*call.shape(0))[axis], 1)) return false;
  }
  return reduced.has_value();
}

// These three are asked only of a node that keeps the shape.

bool slices_forwards(const OpCall& call, Rewriter& rewriter) {
  const auto slices = slices_of(call);
  return slices && std::ranges::all_of(*slices, [&](const AxisSlice& slice) {
           return rewriter.proves_at_least(slice.step, 1) || (*call.shape(0))[slice.axis] == 1;
         });
}

bool pads_nothing(const OpCall& call) {
  const auto pads = pads_of(call);
  return pads && std::ranges::all_of(*pads, [](const Expr& pad) { return pad == 0; });
}

// A scale of 1.1 keeps a small size, but not the positions that are sampled.
bool samples_in_place(const OpCall& call) {
  if (call.string_attr("coordinate_transformation_mode", "").starts_with("tf_") ||
      call.string_attr("keep_aspect_ratio_policy", "stretch") != "stretch") {
    return false;
  }
  const size_t index = call.opset() < 11 ? 1 : 2;
  const auto* listed = call.floats_attr("scales");
  if (!listed && !call.has_input(index)) return true;
  const auto scales = listed ? std::optional(*listed) : call.reals(index);
  return scales && std::ranges::all_of(*scales, [](double scale) { return scale == 1; });
}

// Whether the target gives `x` the shape that it gives the Reshape's own input. That input matters
// where a 0 copies a size, and in ONNX Runtime also where a -1 stands beside a 0 that does not.
bool target_suits(const OpCall& call, const Dims& target, const Dims* x, Rewriter& rewriter) {
  const Dims* own = call.shape(0);
  const bool copies_zeros = call.int_attr("allowzero", 0) == 0;
  const auto may_be_zero = [&](const Expr& size) {
    return size != -1 && !rewriter.proves_at_least(size, 1);
  };
  if (!copies_zeros) {
    const auto is_size = [&](const Expr& size) { return rewriter.proves_at_least(size, 0); };
    if (std::ranges::all_of(target, is_size) || std::ranges::none_of(target, may_be_zero)) {
      return true;
    }
    if (!own || !x) return false;
    Dims a = *own;
    Dims b = *x;
    const auto is_filled = [&](const Expr& size) { return rewriter.proves_at_least(size, 1); };
    std::erase_if(a, is_filled);
    std::erase_if(b, is_filled);
    return std::ranges::is_permutation(a, b) && (a.empty() || product(*own) == product(*x));
  }
  for (size_t axis = 0; axis < target.size(); ++axis) {
    if (!may_be_zero(target[axis])) continue;
    if (!own || !x || axis >= own->size() || axis >= x->size()) return false;
    const bool copies_a_zero = target[axis] != 0 && exact_div((*own)[axis], target[axis]) &&
                               exact_div((*x)[axis], target[axis]);
    if (!copies_a_zero && !rewriter.proves_equal((*own)[axis], (*x)[axis])) return false;
  }
  return true;
}

}  // namespace

bool proves_equal_dims(Span<Expr> a, Span<Expr> b, const Rewriter& rewriter) {
  return std::ranges::equal(
      a, b, [&](const Expr& x, const Expr& y) { return rewriter.proves_equal(x, y); });
}

bool is_view(const Node& node, Rewriter& rewriter) {
  const std::string_view type = node.op().type();
  if (type == "Reshape" || type == "Flatten" || type == "Squeeze" || type == "Unsqueeze") {
    return true;
  }
  const Dims* from = rewriter.shape(node.input(0));
  const Dims* to = rewriter.shape(node.output());
  if (!from || !to) return false;
  if (type == "Expand" || type == "Tile") return differs_only_in_ones(*from, *to, rewriter);
  if (type == "Transpose") return moves_only_ones(rewriter.call(node), rewriter);
  if (type == "Gather") return gathers_everything(node, rewriter);
  return is_among(node, plain_reductions()) && reduces_only_ones(rewriter.call(node), rewriter);
}

const Node* view_behind(const Value* value, Rewriter& rewriter) {
  const Node* node = rewriter.producer(value);
  return node && is_view(*node, rewriter) ? node : nullptr;
}

Value* viewed_like(const Node& view, Value* x, Rewriter& rewriter) {
  if (!has_movable_type(x, rewriter)) return nullptr;
  const Dims* dims = rewriter.shape(view.output());
  if (Value* result = dims ? reshaped(x, *dims, rewriter) : nullptr) return result;
  if (!view.op().is("Reshape")) return nullptr;
  const OpCall& call = rewriter.call(view);
  const auto target = reshape_target(call);
  if (!target) return nullptr;
  if (target_suits(call, *target, rewriter.shape(x), rewriter)) {
    return rewriter.add_like(view, {x, view.input(1)}).output();
  }
  // A target that is known to be the result's shape needs no input to copy from.
  if (!dims || rewriter.opset() < kOpsetOfAllowZero || call.int_attr("allowzero", 0) != 0) {
    return nullptr;
  }
  for (size_t axis = 0; axis < dims->size(); ++axis) {
    if (!rewriter.proves_equal((*target)[axis], (*dims)[axis])) return nullptr;
  }
  return rewriter.add_like(view, {x, view.input(1)}, {Attr::of_int("allowzero", 1)}).output();
}

// f(x) -> x, where f keeps the shape and leaves each element in its place
bool remove_noop(const Node& node, Rewriter& rewriter) {
  const std::string_view type = node.op().type();
  if (type == "Concat") return node.inputs().size() == 1 && bypass(node, rewriter);
  if (type == "Split") return node.outputs().size() == 1 && bypass(node, rewriter);
  if (type == "Transpose") {
    const auto permutation = permutation_of(rewriter.call(node));
    if (permutation && std::ranges::is_sorted(*permutation)) return bypass(node, rewriter);
  }
  if (!rewriter.proves_same_shape(node.input(0), node.output())) return false;
  const OpCall& call = rewriter.call(node);
  if (type == "Slice") return slices_forwards(call, rewriter) && bypass(node, rewriter);
  if (type == "Pad") return pads_nothing(call) && bypass(node, rewriter);
  if (type == "Resize" || type == "Upsample") {
    return samples_in_place(call) && bypass(node, rewriter);
  }
  return is_view(node, rewriter) && bypass(node, rewriter);
}

// Unsqueeze(Reshape(Squeeze(x))) -> Reshape(x), or x
//
// A view in between stays if something else reads it, so the node count never rises.
bool merge_reshapes(const Node& node, Rewriter& rewriter) {
  std::vector<Value*> sources;
  for (const Node* inner = view_behind(node.input(0), rewriter);
       inner && sources.size() < kLongestViewChain;
       inner = view_behind(inner->input(0), rewriter)) {
    sources.push_back(inner->input(0));
  }
  if (sources.empty() || !is_view(node, rewriter)) return false;
  for (; !sources.empty(); sources.pop_back()) {
    if (Value* result = viewed_like(node, sources.back(), rewriter)) {
      return rewriter.replace(node, result);
    }
  }
  return false;
}

}  // namespace onnxkit

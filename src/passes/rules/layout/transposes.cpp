// A Transpose and its direct neighbours.

#include "passes/rules/layout/transposes.h"

#include <algorithm>

#include "ops/arguments.h"
#include "passes/rules/building.h"
#include "passes/rules/layout/operators.h"
#include "passes/rules/layout/rules.h"

namespace onnxkit {
namespace {

constexpr size_t kMostTransposedParts = 64;

// Whether the axes that are left come in the same order, and at the same places if all are kept.
bool hides(const Permutation& permutation, const std::vector<bool>& is_gone, bool keeps_axes) {
  Permutation left;
  for (size_t axis = 0; axis < permutation.size(); ++axis) {
    if (is_gone[axis]) continue;
    if (keeps_axes && std::cmp_not_equal(permutation[axis], axis)) return false;
    left.push_back(permutation[axis]);
  }
  return std::ranges::is_sorted(left);
}

}  // namespace

Permutation composed(const Permutation& first, const Permutation& second) {
  if (first.size() != second.size()) throw ShapeError("the permutations differ in rank");
  Permutation result;
  for (const int64_t axis : second) result.push_back(first[static_cast<size_t>(axis)]);
  return result;
}

Permutation inverted(const Permutation& permutation) {
  Permutation result(permutation.size());
  for (size_t axis = 0; axis < result.size(); ++axis) {
    result[static_cast<size_t>(permutation[axis])] = static_cast<int64_t>(axis);
  }
  return result;
}

std::optional<Permutation> permutation_behind(const Value* value, Rewriter& rewriter) {
  const Node* node = rewriter.producer(value, "Transpose");
  return node ? permutation_of(rewriter.call(*node)) : std::nullopt;
}

Value* add_reduction_like(const Node& node, Value* x, Span<int64_t> axes, Rewriter& rewriter) {
  if (axes.empty()) return rewriter.add_like(node, {x, node.input(1)}).output();
  if (!rewriter.call(node).schema()->find_attr("axes")) {
    return rewriter.add_like(node, {x, rewriter.add_ints(axes)}).output();
  }
  return rewriter.add_like(node, {x}, {Attr::of_ints("axes", {axes.begin(), axes.end()})}).output();
}

Value* add_pad_like(const Node& node, Value* x, Span<int64_t> pads, Rewriter& rewriter) {
  if (node.input(1)) {
    return rewriter.add_like(node, {x, rewriter.add_ints(pads), node.input(2)}).output();
  }
  return rewriter.add_like(node, {x}, {Attr::of_ints("pads", {pads.begin(), pads.end()})}).output();
}

// Transpose(Transpose(x, p), q) -> Transpose(x, p∘q), or x
//
// The inner node stays if something else reads it, so the node count never rises.
bool merge_transposes(const Node& node, Rewriter& rewriter) {
  const auto first = permutation_behind(node.input(0), rewriter);
  const auto second = first ? permutation_of(rewriter.call(node)) : std::nullopt;
  if (!second) return false;
  Value* x = node.input(0)->producer()->input(0);
  return rewriter.replace(node, add_transpose(x, composed(*first, *second), rewriter));
}

// Transpose(each of Split(Transpose(x))) -> each of Split(x), transposed once or not at all
bool cancel_transposes_across_split(const Node& node, Rewriter& rewriter) {
  const Node* split = rewriter.producer(node.input(0), "Split");
  if (!split || split->outputs().size() > kMostTransposedParts) return false;
  const auto first = permutation_behind(split->input(0), rewriter);
  if (!first || !rewriter.has_one_use(split->input(0))) return false;
  std::vector<std::pair<const Node*, Permutation>> readers;
  for (const Value* part : split->outputs()) {
    if (!rewriter.has_one_use(part)) return false;
    const Node* reader = (*part->uses().begin()).node;
    const auto second = permutation_behind(reader->output(), rewriter);
    if (!second) return false;
    readers.emplace_back(reader, composed(*first, *second));
  }
  const int64_t axis = (*first)[axis_of(*split, rewriter)];
  rewriter.insert_before(*split);
  const Node& parts =
      rewriter.add_like(*split, {split->input(0)->producer()->input(0), split->input(1)},
                        {Attr::of_int("axis", axis)});
  for (size_t i = 0; i < readers.size(); ++i) {
    rewriter.replace(*readers[i].first,
                     add_transpose(parts.output(i), readers[i].second, rewriter));
  }
  return true;
}

// ReduceSum(Transpose(x), axes) -> ReduceSum(x, other axes)
// Gather(Transpose(x), scalar)  -> Gather(x, scalar), along another axis
//
// Legal if the Transpose moves only the axes that go.
bool skip_transpose(const Node& node, Rewriter& rewriter) {
  const auto permutation = permutation_behind(node.input(0), rewriter);
  if (!permutation || !rewriter.has_one_use(node.input(0))) return false;
  Value* x = node.input(0)->producer()->input(0);
  if (node.op().is("Gather")) {
    const Dims* indices = rewriter.shape(node.input(1));
    const size_t axis = axis_of(node, rewriter);
    std::vector<bool> is_gone(permutation->size());
    is_gone[axis] = true;
    return indices && indices->empty() && hides(*permutation, is_gone, false) &&
           rewriter.update(node, {x, node.input(1)}, {Attr::of_int("axis", (*permutation)[axis])});
  }
  const OpCall& call = rewriter.call(node);
  const auto reduced = reduced_axes(call);
  if (!reduced || !hides(*permutation, *reduced, call.int_attr("keepdims") != 0)) return false;
  std::vector<int64_t> axes;
  for (size_t axis = 0; axis < reduced->size(); ++axis) {
    if ((*reduced)[axis]) axes.push_back((*permutation)[axis]);
  }
  std::ranges::sort(axes);
  return rewriter.replace(node, add_reduction_like(node, x, axes, rewriter));
}

}  // namespace onnxkit

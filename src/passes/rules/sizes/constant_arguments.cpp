// Arguments that are computed from shapes, where a constant means the same at every size.

#include <algorithm>
#include <limits>

#include "ops/arguments.h"
#include "passes/rules/building.h"
#include "passes/rules/sizes/rules.h"

namespace onnxkit {
namespace {

// A negative index would be counted from the end, so a computed one has to be known not to be.
std::optional<int64_t> constant_index(const Expr& index, const Expr& size, Rewriter& rewriter) {
  if (index.is_number()) return index.number();
  if (rewriter.proves_at_least(index, size)) return std::numeric_limits<int64_t>::max();
  const std::optional<int64_t> from_end = (index - size).number();
  return from_end && rewriter.proves_at_least(index, 0) ? from_end : std::nullopt;
}

}  // namespace

// Reshape(x[batch,seq,768], Concat(batch, seq, 12, 64)) -> Reshape(x, [0,0,12,64])
bool fix_reshape_target(const Node& node, Rewriter& rewriter) {
  const Dims* dims = rewriter.shape(node.output());
  if (!dims || rewriter.constant(node.input(1))) return false;
  Value* result = reshaped(node.input(0), *dims, rewriter);
  return result && rewriter.replace(node, result);
}

// Expand(x[batch,1,seq], Concat(batch, 4, seq)) -> Expand(x, [1,4,1])
bool fix_expand_target(const Node& node, Rewriter& rewriter) {
  const Dims* from = rewriter.shape(node.input(0));
  const Dims* to = rewriter.shape(node.output());
  if (!from || !to || rewriter.constant(node.input(1))) return false;
  const size_t added = to->size() - from->size();
  std::vector<int64_t> target;
  for (size_t axis = 0; axis < to->size(); ++axis) {
    const Expr& size = (*to)[axis];
    const bool is_kept = axis >= added && rewriter.proves_equal((*from)[axis - added], size);
    if (!is_kept && !size.is_number()) return false;
    target.push_back(is_kept ? 1 : *size.number());
  }
  return update_input(node, rewriter, 1, rewriter.add_ints(target));
}

// Slice(x[seq], seq - 1, seq) -> Slice(x, -1, the largest integer)
bool fix_slice_bounds(const Node& node, Rewriter& rewriter) {
  if (!node.input(1) || (rewriter.constant(node.input(1)) && rewriter.constant(node.input(2)))) {
    return false;
  }
  auto slices = slices_of(rewriter.call(node));
  if (!slices) return false;
  for (AxisSlice& slice : *slices) {
    const Expr& size = (*rewriter.shape(node.input(0)))[slice.axis];
    const auto start = constant_index(slice.start, size, rewriter);
    const auto end = constant_index(slice.end, size, rewriter);
    if (!start || !end || slice.step.number().value_or(0) < 1) return false;
    slice.start = *start;
    slice.end = *end;
  }
  return rewriter.replace(node, add_slice(node.input(0), *slices, rewriter));
}

}  // namespace onnxkit

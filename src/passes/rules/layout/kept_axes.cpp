// Reductions whose axes are dropped or put back by the next node.

#include "ops/arguments.h"
#include "passes/rules/building.h"
#include "passes/rules/layout/operators.h"
#include "passes/rules/layout/rules.h"
#include "passes/rules/layout/views.h"

namespace onnxkit {

// Flatten(ReduceMean<keepdims = 1>(x))   -> ReduceMean<keepdims = 0>(x)
// Unsqueeze(ReduceMean<keepdims = 0>(x)) -> ReduceMean<keepdims = 1>(x)
bool reshape_reduction(const Node& node, Rewriter& rewriter) {
  const Node* reduction = rewriter.producer(node.input(0));
  if (!reduction || !is_among(*reduction, reductions())) return false;
  const Dims* from = rewriter.shape(reduction->input(0));
  const Dims* to = rewriter.shape(node.output());
  const OpCall& call = rewriter.call(*reduction);
  const auto reduced = reduced_axes(call);
  const auto axes = axes_of(call);
  if (!from || !to || !reduced || !axes) return false;
  const bool keeps = call.int_attr("keepdims") == 0;
  Dims other;
  for (size_t axis = 0; axis < from->size(); ++axis) {
    if (keeps || !(*reduced)[axis]) other.push_back((*reduced)[axis] ? Expr(1) : (*from)[axis]);
  }
  // ONNX Runtime ignores negative axes of an empty input, so the two forms would differ there.
  const bool is_doubtful = std::ranges::any_of(*axes, [](int64_t axis) { return axis < 0; }) &&
                           !std::ranges::all_of(*from, [&](const Expr& size) {
                             return rewriter.proves_at_least(size, 1);
                           });
  if (!proves_equal_dims(other, *to, rewriter) || !rewriter.has_one_use(node.input(0)))
    return false;
  const Ref<Attr> keep = Attr::of_int("keepdims", keeps ? 1 : 0);
  if (!is_doubtful) {
    return rewriter.replace(node,
                            rewriter.add_like(*reduction, inputs_of(*reduction), {keep}).output());
  }
  const std::vector<size_t> indices = normalize_axes(*axes, from->size());
  const std::vector<int64_t> forwards(indices.begin(), indices.end());
  return rewriter.replace(
      node, add_with_axes(reduction->op(), reduction->input(0), forwards, rewriter, {keep}));
}

}  // namespace onnxkit

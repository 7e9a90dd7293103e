// Operators that are a sum with something before or after it.

#include <algorithm>

#include "ops/arguments.h"
#include "passes/rules/building.h"
#include "passes/rules/fusion/matching.h"
#include "passes/rules/fusion/rules.h"

namespace onnxkit::fusion {
namespace {

// Replaces `node` with another reduction over the axes of `reduction`.
bool replace_with_reduction(const Node& node, OpId op, Value* x, const Node& reduction,
                            Rewriter& rewriter) {
  const OpCall& call = rewriter.call(reduction);
  const auto axes = axes_of(call);
  if (!axes || (axes->empty() && call.int_attr("noop_with_empty_axes", 0) != 0)) return false;
  const Ref<Attr> keep = Attr::of_int("keepdims", call.int_attr("keepdims"));
  return rewriter.replace(node, axes->empty() ? rewriter.add(op, {x}, {keep})
                                              : add_with_axes(op, x, *axes, rewriter, {keep}));
}

}  // namespace

// Exp(d) / ReduceSum(Exp(d)), where d = x - ReduceMax(x) -> Softmax(x)
// d - Log(ReduceSum(Exp(d))) -> LogSoftmax(x)
//
// Without the maximum, or as Log(Softmax(x)), an expansion overflows where the operator does not.
bool fuse_softmax(const Node& node, Rewriter& rewriter) {
  const bool is_log = node.op().is("Sub");
  const Node* log = is_log ? rewriter.sole_producer(node.input(1), "Log") : nullptr;
  if (is_log && !log) return false;
  const Value* total = log ? log->input(0) : node.input(1);
  const auto sum = kept_reduction(rewriter.sole_producer(total, "ReduceSum"), rewriter);
  const Node* exp = sum ? rewriter.producer(sum->x, "Exp") : nullptr;
  if (!exp || node.input(0) != (is_log ? exp->input(0) : sum->x) ||
      !rewriter.has_uses(sum->x, is_log ? 1 : 2)) {
    return false;
  }
  const Node* sub = rewriter.producer(exp->input(0), "Sub");
  if (!sub) return false;
  const auto max = kept_reduction(rewriter.producer(sub->input(1), "ReduceMax"), rewriter);
  const std::vector<bool>& axes = sum->is_reduced;
  if (!max || max->x != sub->input(0) || max->is_reduced != axes ||
      std::ranges::count(axes, true) != 1) {
    return false;
  }
  // On another axis they mean something else before opset 13, and ONNX Runtime is no faster.
  if (!axes.back()) return false;
  const DataType dtype = rewriter.dtype(max->x);
  const Ref<Attr> axis = Attr::of_int("axis", std::ssize(axes) - 1);
  // In a row with an infinity, ONNX Runtime's LogSoftmax of doubles hides the NaN.
  return (dtype == DataType::kFloat || (dtype == DataType::kDouble && !is_log)) &&
         rewriter.replace(node, is_log ? "LogSoftmax" : "Softmax", {max->x}, {axis});
}

// ReduceSum(Abs(x)) -> ReduceL1(x)
// ReduceSum(x * x) -> ReduceSumSquare(x)
// Sqrt(ReduceSumSquare(x)) -> ReduceL2(x)
//
// No default: ONNX Runtime takes two to five times as long for these as for their expansions.
bool fuse_reduction(const Node& node, Rewriter& rewriter) {
  const DataType dtype = rewriter.dtype(node.output());
  if (dtype != DataType::kFloat && dtype != DataType::kDouble) return false;
  if (node.op().is("Sqrt")) {
    const Node* sum = rewriter.sole_producer(node.input(0), "ReduceSumSquare");
    return sum && replace_with_reduction(node, "ReduceL2", sum->input(0), *sum, rewriter);
  }
  if (const Node* abs = rewriter.sole_producer(node.input(0), "Abs")) {
    return replace_with_reduction(node, "ReduceL1", abs->input(0), node, rewriter);
  }
  Value* x = squared_operand(node.input(0), rewriter);
  return x && replace_with_reduction(node, "ReduceSumSquare", x, node, rewriter);
}

}  // namespace onnxkit::fusion

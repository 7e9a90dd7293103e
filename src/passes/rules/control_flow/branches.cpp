// What an If gives whichever way it goes, or because only one way is open.

#include "ir/scopes.h"
#include "onnxkit/tensor/compare.h"
#include "passes/rules/control_flow/rules.h"
#include "passes/rules/control_flow/subgraphs.h"

namespace onnxkit {
namespace {

// Larger constants are merged by a pass of their own, and are then the same value.
constexpr uint64_t kMostComparedElements = 1024;

Value* source_of_output(const Graph& branch, size_t index) {
  Value* value = branch.outputs()[index];
  const Node* copy = value->producer();
  return copy && copy->graph() == &branch && copy->op().is("Identity") ? copy->input(0) : value;
}

}  // namespace

// If(true, then = f, else = g) -> f
bool inline_if(const Node& node, Rewriter& rewriter) {
  const auto condition = rewriter.call(node).scalar(0).number();
  if (!condition || !can_copy_subgraphs(node, rewriter)) return false;
  const Graph& branch = graph_attr(node, *condition != 0 ? "then_branch" : "else_branch");
  return rewriter.replace(node, rewriter.add_inlined(branch, {}));
}

// y = If(c, then = x, else = x) -> y = x, for an outer value or for equal constants
bool hoist_if_outputs(const Node& node, Rewriter& rewriter) {
  const Graph& then_branch = graph_attr(node, "then_branch");
  const Graph& else_branch = graph_attr(node, "else_branch");
  std::vector<Value*> values(node.outputs().size());
  for (size_t i = 0; i < values.size(); ++i) {
    if (!is_read(*node.output(i))) continue;
    Value* yes = source_of_output(then_branch, i);
    const Value* no = source_of_output(else_branch, i);
    Tensor* first = rewriter.constant(yes);
    const Tensor* second = rewriter.constant(no);
    if (yes == no) {
      values[i] = yes;
    } else if (first && second && first->element_count() <= kMostComparedElements &&
               same_content(*first, *second)) {
      values[i] = rewriter.add_constant(first);
    }
  }
  return rewriter.replace(node, values);
}

}  // namespace onnxkit

// <a, b> f(a)   ->   <a> f(a)
//
// From IR version 4 on, an initializer that is an input is that input's default, and stays. Before
// that every initializer is listed as an input and none can be fed, so the two go together.

#include "onnxkit/passes/common.h"
#include "passes/graph_tree.h"

namespace onnxkit {
namespace {

size_t remove_unused(Graph& graph, const GraphTree& tree, bool remove_inputs) {
  const auto is_unused = [&](const Value* value) {
    return value->is_initializer() && !is_read(*value) && !tree.is_cited(*value);
  };
  if (remove_inputs) {
    std::vector<Value*> inputs(graph.inputs().begin(), graph.inputs().end());
    if (std::erase_if(inputs, is_unused) > 0) graph.set_inputs(inputs);
  }
  size_t removed = 0;
  for (Value* value : graph.initializers()) {
    if (!is_unused(value) || value->is_graph_input()) continue;
    graph.erase_initializer(*value);
    ++removed;
  }
  return removed;
}

}  // namespace

size_t RemoveUnusedInitializersPass::apply(Model& model) {
  const bool inputs_are_constant = model.ir_version < 4 && !options_.keep_inputs;
  const Trees which = options_.main_graph_only ? Trees::kMainGraph : Trees::kAll;
  return edit_trees(model, which, [&](const GraphTree& tree) {
    size_t removed = remove_unused(tree.root(), tree, inputs_are_constant && !tree.is_function());
    if (options_.main_graph_only) return removed;
    for (Graph* graph : tree.graphs().subspan(1)) {
      removed +=
          remove_unused(*graph, tree, inputs_are_constant && tree.feeds_no_initializer(*graph));
    }
    return removed;
  });
}

}  // namespace onnxkit

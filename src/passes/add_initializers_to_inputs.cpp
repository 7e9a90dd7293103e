// (x) <w>   ->   (x, w) <w>
//
// The initializer becomes the input's default, so callers need not change. From IR version 4 on a
// subgraph's inputs are exactly what its node feeds it, and stay. Before that its initializers have
// to follow them.

#include "onnxkit/passes/common.h"
#include "passes/graph_tree.h"
#include "passes/rewiring.h"

namespace onnxkit {
namespace {

size_t add_to_inputs(Graph& graph) {
  size_t added = 0;
  for (Value* value : graph.initializers()) {
    const Tensor* tensor = value->const_value();
    // Runtimes expand a sparse initializer, which then no longer has the input's type.
    if (value->is_graph_input() || (tensor && tensor->sparse())) continue;
    if (tensor && (value->dtype() == DataType::kUndefined || !value->shape() ||
                   !declaration_fits(*value, *tensor))) {
      declare_as(*value, *tensor);
    }
    graph.append_input(*value);
    ++added;
  }
  return added;
}

}  // namespace

size_t AddInitializersToInputsPass::apply(Model& model) {
  if (model.ir_version >= 4) return add_to_inputs(model.graph());
  return edit_trees(model, Trees::kAll, [](const GraphTree& tree) {
    size_t added = 0;
    for (Graph* graph : tree.graphs().subspan(tree.is_function() ? 1 : 0)) {
      added += add_to_inputs(*graph);
    }
    return added;
  });
}

}  // namespace onnxkit

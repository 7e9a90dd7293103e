// (x, w) <w>   ->   (x) <w>
//
// Callers that relied on the defaults get the same results, and a runtime can fold the constants.
// That needs IR version 4, under which a subgraph may list no initializer as an input, so those go
// too. An input that the subgraph's node feeds has to keep its position.

#include <algorithm>

#include "onnxkit/passes/common.h"
#include "passes/graph_tree.h"
#include "support/strings.h"

namespace onnxkit {

size_t RemoveInitializersFromInputsPass::apply(Model& model) {
  const auto is_initializer = [](const Value* value) { return value->is_initializer(); };

  std::vector<Graph*> graphs;
  edit_trees(model, Trees::kAll, [&](const GraphTree& tree) {
    for (Graph* graph : tree.graphs().subspan(tree.is_function() ? 1 : 0)) {
      if (std::ranges::none_of(graph->inputs(), is_initializer)) continue;
      if (graph == &model.graph() || tree.feeds_no_initializer(*graph)) {
        graphs.push_back(graph);
      } else if (model.ir_version < 4) {
        throw ArgumentError(
            strformat("{} may feed an input of {} that has an initializer, which IR version 4 does "
                      "not allow",
                      describe(*graph->parent()), describe(*graph)));
      }
    }
    return 0;
  });

  size_t removed = 0;
  for (Graph* graph : graphs) {
    std::vector<Value*> inputs(graph->inputs().begin(), graph->inputs().end());
    removed += std::erase_if(inputs, is_initializer);
    graph->set_inputs(inputs);
  }
  if (removed > 0) model.ir_version = std::max<int64_t>(model.ir_version, 4);
  return removed;
}

}  // namespace onnxkit

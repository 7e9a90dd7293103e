// If(then = <k = t> { f(k) })   ->   <k = t> If(then = { f(k) })
//
// A subgraph can read any initializer of the main graph, where equal ones from different subgraphs
// can then be merged. One that is an input or an output of its subgraph has to stay there.

#include "onnxkit/passes/common.h"
#include "passes/graph_tree.h"
#include "passes/names.h"

namespace onnxkit {
namespace {

std::vector<Value*> find_liftable(const GraphTree& tree, bool include_unknown_operators) {
  std::vector<Value*> values;
  HashSet<const Graph*> sees_main_graph{&tree.root()};
  for (const Graph* graph : tree.graphs().subspan(1)) {
    if (!include_unknown_operators &&
        !(tree.can_read_outside(*graph) && sees_main_graph.contains(graph->parent()->graph()))) {
      continue;
    }
    sees_main_graph.insert(graph);
    for (Value* value : graph->initializers()) {
      if (!value->is_graph_input() && !value->is_graph_output() && !tree.is_cited(*value)) {
        values.push_back(value);
      }
    }
  }
  return values;
}

HashSet<std::string_view> names_of_inputs_and_results(const Graph& graph) {
  HashSet<std::string_view> names;
  for (const Value* value : graph.inputs()) names.insert(value->name());
  for (const Node* node = graph.first_node(); node; node = node->next()) {
    for (const Value* value : node->outputs()) names.insert(value->name());
  }
  return names;
}

}  // namespace

size_t LiftSubgraphInitializersPass::apply(Model& model) {
  return edit_trees(model, Trees::kMainGraph, [&](const GraphTree& tree) -> size_t {
    const std::vector<Value*> values = find_liftable(tree, options_.include_unknown_operators);
    if (values.empty()) return 0;

    Graph& main = tree.root();
    const HashSet<std::string_view> taken = names_of_inputs_and_results(main);
    FreshNames fresh(tree);
    for (Value* value : values) {
      if (taken.contains(value->name()) || main.find_initializer(value->name())) {
        value->set_name(fresh.generate(value->name()));
      }
      value->graph()->remove_initializer(*value);
      main.register_initializer(*value);
    }
    return values.size();
  });
}

}  // namespace onnxkit

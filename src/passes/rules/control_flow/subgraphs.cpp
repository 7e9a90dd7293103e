#include "passes/rules/control_flow/subgraphs.h"

#include <algorithm>

#include "onnxkit/ir/traversal.h"
#include "passes/rewrite/state.h"

namespace onnxkit {

void for_each_node_within(const Node& node, const std::function<void(const Node&)>& visit) {
  visit(node);
  for_each_subgraph(node, [&](const Graph& graph) { for_each_node(graph, visit); });
}

size_t count_nodes_within(const Node& node) {
  size_t count = 0;
  for_each_node_within(node, [&](const Node& /*each*/) { ++count; });
  return count;
}

bool can_copy_subgraphs(const Node& node, Rewriter& rewriter) {
  const auto is_cited = [&](const Value* value) {
    return rewriter.state().tree().is_cited(*value);
  };
  bool can_copy = true;
  for_each_node_within(node, [&](const Node& each) {
    can_copy &= std::ranges::none_of(each.outputs(), is_cited);
    for_each_subgraph(each, [&](const Graph& graph) {
      can_copy &= std::ranges::none_of(graph.inputs(), is_cited);
      for (const Value* value : graph.initializers()) {
        can_copy &= value->const_value() && !value->const_value()->sparse() && !is_cited(value);
      }
      for (const Value* value : graph.outputs()) can_copy &= defining_graph(*value) == &graph;
    });
  });
  return can_copy;
}

}  // namespace onnxkit

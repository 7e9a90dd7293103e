#include "passes/rewrite/failing_subgraphs.h"

#include <vector>

#include "analysis/inference/engine.h"
#include "onnxkit/ir/traversal.h"

namespace onnxkit::detail {
namespace {

std::vector<const Node*> failing_inner_nodes(const Model& model) {
  const Node* last = model.graph().last_node();
  while (last && !last->has_subgraphs()) last = last->previous();
  if (!last) return {};

  InferenceEngine engine(model, false);
  engine.start();
  for (const Node* node = model.graph().first_node(); node != last->next(); node = node->next()) {
    engine.infer(*node);
  }
  std::vector<const Node*> nodes;
  for (const ShapeConflict& conflict : engine.conflicts()) {
    const Node* node = conflict.calls.empty() ? conflict.node : conflict.calls.front();
    if (node->graph() != &model.graph()) nodes.push_back(node);
  }
  return nodes;
}

}  // namespace

HashSet<const Node*> nodes_behind_failing_subgraphs(const Model& model) {
  HashSet<const Node*> sources;
  HashSet<const Node*> holders;
  for (std::vector<const Node*> pending = failing_inner_nodes(model); !pending.empty();) {
    const Node& node = *pending.back();
    pending.pop_back();
    if (!sources.insert(&node).second) continue;
    const Node* holder = node.graph()->parent();
    while (holder && holders.insert(holder).second) holder = holder->graph()->parent();

    const auto follow = [&](const Value* value) {
      if (!value || value->is_initializer()) return;
      const Node* source = value->producer();
      if (!source && value->graph()) source = value->graph()->parent();
      if (source) pending.push_back(source);
    };
    for (const Value* input : node.inputs()) follow(input);
    for_each_subgraph(node, [&](const Graph& subgraph) {
      for (const Value* output : subgraph.outputs()) follow(output);
    });
  }
  sources.insert(holders.begin(), holders.end());
  return sources;
}

}  // namespace onnxkit::detail

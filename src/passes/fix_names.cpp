// a = f(x); a = g(a); h(a)   ->   a = f(x); a_1 = g(a); h(a_1)
//
// The edges do not change, so neither does the result. Inputs keep their names first, then outputs,
// then initializers, and a graph before its subgraphs. ONNX allows two nodes of a graph to have one
// name, but ONNX Runtime does not.

#include "onnxkit/passes/common.h"
#include "passes/names.h"

namespace onnxkit {
namespace {

bool has_sound_node_names(const Graph& graph, bool need_names) {
  NameCensus census(graph.node_count());
  for (const Node* node = graph.first_node(); node; node = node->next()) {
    if (!node->name().empty()) {
      census.add(node->name());
    } else if (need_names) {
      return false;
    }
  }
  return census.is_free_of_repeats();
}

size_t fix_node_names(const Graph& graph, const FixNamesOptions& options) {
  if (has_sound_node_names(graph, options.name_all_nodes)) return 0;
  HashSet<std::string_view> kept;
  kept.reserve(graph.node_count());
  std::vector<Node*> needy;
  for (Node* node = graph.first_node(); node; node = node->next()) {
    if (node->name().empty() ? options.name_all_nodes : !kept.insert(node->name()).second) {
      needy.push_back(node);
    }
  }
  if (needy.empty()) return 0;

  UniqueNames names;
  for (const std::string_view name : kept) names.reserve(name);
  for (Node* node : needy) {
    const std::string_view own = node->name().empty() ? "node" : node->name();
    node->set_name(options.node_name ? names.generate(options.node_name(*node))
                                     : names.generate(own));
  }
  return needy.size();
}

}  // namespace

size_t FixNamesPass::apply(Model& model) {
  const FunctionIndex index(model);
  const auto fix = [&](const Function* function) {
    const GraphTree tree(model, index, function);
    size_t renamed = fix_value_names(tree, options_);
    for (const Graph* graph : tree.graphs()) renamed += fix_node_names(*graph, options_);
    return renamed;
  };
  size_t renamed = fix(nullptr);
  for (const Ref<Function>& function : model.functions) renamed += fix(function.get());
  return renamed;
}

}  // namespace onnxkit

#include "runtime/binding/input_sizes.h"

#include <algorithm>

#include "ir/scopes.h"

namespace onnxkit::runtime {

bool infer_main_graph(InferenceEngine& engine, const Graph& graph) {
  try {
    const std::vector<const Node*> order = order_if_unsorted(graph);
    if (order.empty()) {
      for (const Node& node : graph) engine.infer(node);
    }
    for (const Node* node : order) {
      if (node->graph() == &graph) engine.infer(*node);
    }
    return true;
  } catch (const LimitError&) {
    return false;
  } catch (const IoError&) {
    return false;
  }
}

bool follows_from(const Expr& size, const HashSet<std::string>& names) {
  const auto is_given = [&](const std::string& name) { return names.contains(name); };
  return !size.is_unknown() && std::ranges::all_of(size.symbols(), is_given);
}

}  // namespace onnxkit::runtime

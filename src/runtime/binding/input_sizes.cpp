#include "runtime/binding/input_sizes.h"

#include <algorithm>

#include "runtime/model_parts.h"

namespace onnxkit::runtime {

bool infer_main_graph(InferenceEngine& engine, const Graph& graph) {
  try {
    for (const Node* node : nodes_in_order(graph)) engine.infer(*node);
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

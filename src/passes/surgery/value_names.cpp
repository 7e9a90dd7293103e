#include "passes/surgery/value_names.h"

#include "onnxkit/ir/traversal.h"
#include "onnxkit/support/error.h"
#include "passes/names.h"
#include "support/nearest_name.h"
#include "support/strings.h"

namespace onnxkit::surgery {

void for_each_definition(const Graph& graph, const std::function<void(Value&)>& visit) {
  const auto offer = [&](Value* value) {
    if (!value->name().empty()) visit(*value);
  };
  for (Value* value : graph.inputs()) offer(value);
  for (Value* value : graph.initializers()) {
    if (!value->is_graph_input()) offer(value);
  }
  for (const Node& node : graph) {
    for (Value* value : node.outputs()) offer(value);
  }
}

ValuesByName by_name(std::span<Value* const> values) {
  ValuesByName result;
  for (Value* value : values) result.try_emplace(value->name(), value);
  return result;
}

Value* find_value(const ValuesByName& values, std::string_view name) {
  const auto found = values.find(name);
  return found == values.end() ? nullptr : found->second;
}

Value& require_value(const ValuesByName& values, std::string_view name, std::string_view kind) {
  if (Value* value = find_value(values, name)) return *value;
  constexpr size_t kMostMatches = 3;
  std::vector<std::string_view> candidates;
  for (const auto& entry : values) candidates.push_back(entry.first);
  const bool are_few = candidates.size() <= kMostMatches;
  std::string matches;
  for (size_t i = 0; i < kMostMatches && !candidates.empty(); ++i) {
    std::string_view nearest = nearest_name(name, candidates);
    if (nearest.empty() && are_few) nearest = candidates.front();
    if (nearest.empty()) break;
    matches += (i == 0 ? "; did you mean " : " or ") + quote(nearest);
    std::erase(candidates, nearest);
  }
  throw ArgumentError(strformat("there is no {} named {}{}{}", kind, quote(name), matches,
                                matches.empty() ? "" : "?"));
}

void refuse_gradient(const Node& node) {
  if (!is_gradient(node)) return;
  throw ArgumentError(describe(node) + " differentiates its graph, which must stay as it is");
}

WithoutTensors::WithoutTensors(Graph& root) {
  for_each_graph(root, [&](const Graph& graph) {
    for_each_definition(graph, [&](Value& value) {
      if (value.const_value()) taken_.emplace_back(&value, value.const_value());
    });
  });
  for (const auto& entry : taken_) entry.first->set_const_value(nullptr);
}

WithoutTensors::~WithoutTensors() {
  for (auto& [value, tensor] : taken_) value->set_const_value(std::move(tensor));
}

void unhide_names(Model& copy) {
  const FunctionIndex functions(copy);
  const GraphTree tree(copy, functions, nullptr);
  if (tree.graphs().size() == 1) return;
  const WithoutTensors guard(copy.graph());
  separate_names(tree);
}

void rename_everywhere(Graph& root, const Renames& renames) {
  if (renames.empty()) return;
  const auto renamed = [&](std::string_view name) {
    std::string old(name);
    const auto found = renames.find(old);
    return found == renames.end() ? old : found->second;
  };
  const WithoutTensors guard(root);
  for_each_graph(root, [&](Graph& graph) {
    // Set aside, or each value that is renamed would search them.
    auto annotations = std::exchange(graph.quantization_annotations(), {});
    for_each_definition(graph, [&](Value& value) { value.set_name(renamed(value.name())); });
    const HashSet<Value*> outputs(graph.outputs().begin(), graph.outputs().end());
    for (Value* value : outputs) {
      if (!defining_graph(*value)) value->set_name(renamed(value->name()));
    }
    rename_annotated(annotations, renamed);
    graph.quantization_annotations() = std::move(annotations);
  });
}

}  // namespace onnxkit::surgery

#include "onnxkit/ir/unique_names.h"

#include <memory_resource>

#include "ir/access.h"
#include "onnxkit/ir/traversal.h"

namespace onnxkit {

struct UniqueNames::Table {
  std::pmr::monotonic_buffer_resource text;
  /// For each name that is taken, the last suffix tried with it as the base.
  HashMap<std::string_view, uint64_t> taken;
};

UniqueNames::UniqueNames() : table_(std::make_unique<Table>()) {}

UniqueNames::~UniqueNames() = default;

void UniqueNames::reserve_value_names(Graph& graph) {
  for_each_graph(graph, [&](const Graph& scope) {
    for (const Value* value : scope.inputs()) reserve(value->name());
    for (const Value* value : scope.initializers()) reserve(value->name());
    for (const Value* value : scope.outputs()) reserve(value->name());
    for (const StrayValueInfo& stray : IrAccess::strays(scope)) reserve(stray.name);
    for (const QuantizationAnnotation& annotation : scope.quantization_annotations()) {
      reserve(annotation.tensor_name);
      for (const auto& parameter : annotation.parameter_tensor_names) reserve(parameter.value);
    }
    for (const Node* node = scope.first_node(); node; node = node->next()) {
      for (const Value* value : node->outputs()) reserve(value->name());
      for (const Value* value : node->inputs()) {
        if (value && value->graph() != &scope) reserve(value->name());
      }
    }
  });
}

void UniqueNames::reserve_node_names(const Graph& graph) {
  for_each_node(graph, [&](const Node& node) { reserve(node.name()); });
}

bool UniqueNames::reserve(std::string_view name) {
  if (is_taken(name)) return false;
  auto* copy = static_cast<char*>(table_->text.allocate(name.size(), 1));
  name.copy(copy, name.size());
  table_->taken.emplace(std::string_view(copy, name.size()), 0);
  return true;
}

bool UniqueNames::is_taken(std::string_view name) const {
  return name.empty() || table_->taken.contains(name);
}

std::string UniqueNames::generate(std::string_view base) {
  if (reserve(base)) return std::string(base);
  std::string name;
  do {
    name = std::string(base) + '_' + std::to_string(++table_->taken[base]);
  } while (!reserve(name));
  return name;
}

}  // namespace onnxkit

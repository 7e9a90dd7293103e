#include "onnxkit/ir/unique_names.h"

#include "ir/access.h"
#include "onnxkit/ir/traversal.h"
#include "support/hash.h"

namespace onnxkit {

// Only hashes are kept, which is several times quicker. A collision skips a name that was free.
struct UniqueNames::Table {
  HashSet<uint64_t> taken;
  /// For each base, the last suffix tried with it.
  HashMap<std::string, uint64_t> suffixes;
};

UniqueNames::UniqueNames() : table_(std::make_unique<Table>()) {}

UniqueNames::~UniqueNames() = default;

void UniqueNames::reserve_value_names(Graph& graph) {
  table_->taken.reserve(table_->taken.size() + graph.node_count() + graph.initializer_count());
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
  // Hashed first and entered afterwards, so that the table's cache misses overlap.
  std::vector<uint64_t> hashes;
  hashes.reserve(graph.node_count());
  for_each_node(graph,
                [&](const Node& node) { hashes.push_back(hash_bytes(to_bytes(node.name()))); });
  table_->taken.reserve(table_->taken.size() + (2 * hashes.size()));
  table_->taken.insert(hashes.begin(), hashes.end());
}

bool UniqueNames::reserve(std::string_view name) {
  return !name.empty() && table_->taken.insert(hash_bytes(to_bytes(name))).second;
}

bool UniqueNames::is_taken(std::string_view name) const {
  return name.empty() || table_->taken.contains(hash_bytes(to_bytes(name)));
}

std::string UniqueNames::generate(std::string_view base) {
  std::string name(base);
  if (reserve(name)) return name;
  uint64_t& suffix = table_->suffixes[name];
  do {
    name = std::string(base) + '_' + std::to_string(++suffix);
  } while (!reserve(name));
  return name;
}

}  // namespace onnxkit

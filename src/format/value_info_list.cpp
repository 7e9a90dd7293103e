#include "format/value_info_list.h"

#include <algorithm>

#include "format/encode/encoder.h"
#include "format/fields.h"
#include "support/hash.h"

namespace onnxkit {
namespace {

template <typename Visit>
void for_each_own_value(const Graph& graph, const Visit& visit) {
  // One that is listed twice, which is invalid but possible, is visited once.
  HashSet<const Value*> seen;
  for (const Value* value : graph.inputs()) {
    if (seen.insert(value).second) visit(*value);
  }
  for (const Value* value : graph.initializers()) {
    if (!value->is_graph_input()) visit(*value);
  }
  for (const Node* node = graph.first_node(); node; node = node->next()) {
    for (const Value* value : node->outputs()) visit(*value);
  }
  for (const Value* value : graph.outputs()) {
    if (!value->producer() && !value->is_initializer() && seen.insert(value).second) visit(*value);
  }
}

bool is_described_by_its_tensor(const Value& value) {
  const Tensor* tensor = value.const_value();
  const Type& type = *value.type();
  if (!value.is_initializer() || !tensor || type.dtype() != tensor->dtype() ||
      type.kind() != (tensor->sparse() ? TypeKind::kSparseTensor : TypeKind::kTensor) ||
      type.denotation()) {
    return false;
  }
  const Shape* shape = value.shape();
  return !shape ||
         (!IrAccess::rare(*shape) && std::equal(shape->dims().begin(), shape->dims().end(),
                                                tensor->dims().begin(), tensor->dims().end()));
}

bool needs_entry(const Value& value, bool is_function_body) {
  const bool was_listed = IrAccess::value_info_position(value) != 0;
  if (!value.type() && !value.has_annotations()) {
    return was_listed && !value.presence().has(field::value_info::kType);  // It was a bare name.
  }
  if (value.name().empty()) return false;
  if (was_listed) return true;
  if (!is_function_body && (value.is_graph_input() || value.is_graph_output())) return false;
  return value.has_annotations() || !is_described_by_its_tensor(value);
}

uint64_t declaration_hash(const Value& value) {
  return hash_bytes(to_bytes(encode_value_info(value)));
}

uint32_t position_of(const ValueInfoEntry& entry) {
  // Less one, so that a value without a position comes last.
  return (entry.stray ? entry.stray->position : IrAccess::value_info_position(*entry.value)) - 1;
}

}  // namespace

std::vector<ValueInfoEntry> value_info_list(const Graph& graph, bool is_function_body) {
  const std::vector<StrayValueInfo>& strays = IrAccess::strays(graph);
  std::vector<ValueInfoEntry> entries;
  HashMap<std::string_view, bool> is_defined;
  HashSet<uint64_t> declarations;
  for (const StrayValueInfo& stray : strays) is_defined.emplace(stray.name, false);

  for_each_own_value(graph, [&](const Value& value) {
    if (needs_entry(value, is_function_body)) entries.push_back({&value, nullptr});
    if (strays.empty() || value.name().empty()) return;
    if (const auto found = is_defined.find(value.name()); found != is_defined.end()) {
      found->second = true;
      declarations.insert(declaration_hash(value));
    }
  });
  for (const StrayValueInfo& stray : strays) {
    const bool applies =
        stray.rival_hash ? declarations.contains(*stray.rival_hash) : !is_defined[stray.name];
    if (applies && stray.listing == Listing::kValueInfo) entries.push_back({nullptr, &stray});
  }

  const auto earlier = [](const auto& a, const auto& b) { return position_of(a) < position_of(b); };
  if (!std::is_sorted(entries.begin(), entries.end(), earlier)) {
    std::stable_sort(entries.begin(), entries.end(), earlier);
  }
  return entries;
}

std::vector<const StrayValueInfo*> stray_declarations(const Graph& graph, Listing listing) {
  const auto values = listing == Listing::kInput ? graph.inputs() : graph.outputs();
  std::vector<const StrayValueInfo*> found(values.size());
  HashMap<const Value*, uint64_t> hashes;  // A value can be listed any number of times.
  for (const StrayValueInfo& stray : IrAccess::strays(graph)) {
    if (stray.listing != listing || stray.position > values.size()) continue;
    const auto [hash, is_new] = hashes.try_emplace(values[stray.position - 1]);
    if (is_new) hash->second = declaration_hash(*hash->first);
    if (stray.rival_hash == hash->second) found[stray.position - 1] = &stray;
  }
  return found;
}

}  // namespace onnxkit

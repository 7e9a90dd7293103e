#include "format/safetensors/weights.h"

#include "onnxkit/ir/traversal.h"
#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit::safetensors {

bool is_file_name(std::string_view name) noexcept { return name.ends_with(kExtension); }

bool can_hold(const Tensor& tensor) {
  const int bits = bit_width(tensor.dtype());
  return bits != 0 && (bits < 8 || !type_name(tensor.dtype()).empty()) && tensor.byte_size() != 0;
}

WeightEntries::WeightEntries(const Model& model) {
  for_each_graph(model, [&](const Graph& graph) {
    for (const Value* value : graph.initializers()) {
      const Tensor* tensor = value->const_value();
      const std::string_view name = value->name();
      if (!tensor || !initializer_names_.emplace(tensor, name).second) continue;
      if (!name.empty() && is_key(name) && taken_.emplace(name, 0).second) {
        keep_their_names_.insert(tensor);
      }
    }
  });
}

std::string WeightEntries::new_key(std::string_view name) {
  std::string stem = is_key(name) ? std::string(name) : escape(name);
  if (stem.empty()) stem = "tensor";
  std::string key = stem;
  while (key == kMetadataKey || !taken_.emplace(key, 0).second) {
    key = strformat("{}_{}", stem, ++taken_[stem]);
  }
  return key;
}

Entry WeightEntries::describe(const Tensor& tensor) {
  const auto found = initializer_names_.find(&tensor);
  const std::string_view name = found == initializer_names_.end() ? tensor.name() : found->second;
  Entry entry{keep_their_names_.contains(&tensor) ? std::string(name) : new_key(name),
              tensor.dtype(),
              {tensor.dims().begin(), tensor.dims().end()},
              tensor.byte_size()};
  if (type_name(entry.dtype).empty() || !size_of(entry.dtype, entry.dims)) {
    // Padding at the end of 4-bit floats is one more element, as onnx_ir writes it.
    const int64_t per_byte = entry.dtype == DataType::kFloat4E2M1 ? 2 : 1;
    if (per_byte == 1) entry.dtype = DataType::kUint8;
    entry.dims = {static_cast<int64_t>(entry.size) * per_byte};
  }
  return entry;
}

std::string index_of(const std::vector<Shard>& shards) {
  uint64_t total = 0;
  std::string lines;
  for (const Shard& shard : shards) {
    if (!is_key(shard.file_name)) {
      throw ArgumentError(
          strformat("an index cannot list {}, which is not UTF-8", quote(shard.file_name)));
    }
    for (const Entry& entry : *shard.entries) {
      total += entry.size;
      lines += strformat("{}    {}: {}", lines.empty() ? "" : ",\n", json_string(entry.name),
                         json_string(shard.file_name));
    }
  }
  return strformat(
      "{{\n  \"metadata\": {{\n    \"total_size\": {}\n  }},\n  \"weight_map\": {{\n{}\n  }}\n}}\n",
      total, lines);
}

}  // namespace onnxkit::safetensors

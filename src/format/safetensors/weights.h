#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/safetensors/header.h"
#include "onnxkit/ir/model.h"
#include "support/hash_map.h"

// How a model's tensors appear in safetensors files. The model cites them by offset, so names and
// types here serve only other readers.

namespace onnxkit::safetensors {

bool is_file_name(std::string_view name) noexcept;

/// Whether a tensor can go to such a file, if only as plain bytes. An empty one has no need to.
bool can_hold(const Tensor& tensor);

/// Describes tensors under keys that differ from each other. An initializer's key is its name,
/// unless that cannot be a key or an earlier initializer has it too.
class WeightEntries {
 public:
  explicit WeightEntries(const Model& model);

  /// Once for each tensor.
  Entry describe(const Tensor& tensor);

 private:
  std::string new_key(std::string_view name);

  HashMap<const Tensor*, std::string_view> initializer_names_;
  /// Each key that is in use or reserved, and the last number that was tried after it.
  HashMap<std::string, size_t> taken_;
  HashSet<const Tensor*> keep_their_names_;
};

struct Shard {
  std::string file_name;
  const std::vector<Entry>* entries;
};

/// The JSON that tells which file each tensor is in.
std::string index_of(const std::vector<Shard>& shards);

}  // namespace onnxkit::safetensors

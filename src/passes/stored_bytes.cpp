#include "passes/stored_bytes.h"

#include <algorithm>

#include "analysis/tensor_totals.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/support/error.h"
#include "support/hash_map.h"
#include "tensor/storages.h"

namespace onnxkit::detail {
namespace {

class ByteCensus {
 public:
  void add(const Tensor& tensor) {
    if (const SparseData* sparse = tensor.sparse()) {
      add_dense(*sparse->values);
      if (sparse->indices) add_dense(*sparse->indices);
    } else {
      add_dense(tensor);
    }
  }

  uint64_t total() const noexcept { return total_; }

 private:
  void add_dense(const Tensor& tensor) {
    if (!seen_.insert(TensorAccess::storage(tensor).get()).second) return;
    const ExternalStorage* external = external_storage_of(tensor);
    total_ += external ? claim(*external) : tensor.byte_size();
  }

  // Ranges may overlap, and several locations may lead to one file.
  uint64_t claim(const ExternalStorage& storage) {
    try {
      const auto range = storage.range();
      const InputFile& file = range->file();
      uint64_t& left = unclaimed_.try_emplace(file.real_path().native(), file.size()).first->second;
      const uint64_t claimed = std::min(left, storage.size());
      left -= claimed;
      return claimed;
    } catch (const Error&) {
      return 0;  // Whoever reads the tensor will report it.
    }
  }

  HashSet<const Storage*> seen_;
  HashMap<std::string, uint64_t> unclaimed_;
  uint64_t total_ = 0;
};

}  // namespace

uint64_t stored_bytes(const Tensor& tensor) { return measure_tensor(tensor).bytes; }

uint64_t bytes_at_hand(const Graph& graph) {
  ByteCensus census;
  for_each_tensor(graph, [&](const Tensor& tensor) { census.add(tensor); });
  return census.total();
}

}  // namespace onnxkit::detail

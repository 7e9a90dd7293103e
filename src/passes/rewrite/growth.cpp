#include "passes/rewrite/growth.h"

#include <algorithm>

#include "onnxkit/ir/traversal.h"
#include "support/strings.h"

namespace onnxkit::detail {
namespace {

constexpr uint64_t kDefaultLimit = 1'000'000;
constexpr uint64_t kWeightsPerByteOfGrowth = 4;
constexpr uint64_t kNoLimit = uint64_t{1} << 60;

// A node that goes took this much, with its names.
constexpr uint64_t kBytesOfANode = 64;

}  // namespace

Growth::Growth(const Model& model, std::optional<uint64_t> limit)
    : has_default_limit_(!limit),
      most_for_each_(std::min(limit.value_or(kDefaultLimit), kNoLimit)),
      most_in_all_(most_for_each_) {
  if (limit) return;
  uint64_t weights = 0;
  for_each_tensor(model.graph(), [&](const Tensor& tensor) { weights += stored_bytes(tensor); });
  most_in_all_ = std::clamp(weights / kWeightsPerByteOfGrowth, most_in_all_, kNoLimit);
}

std::string Growth::refusal(uint64_t added, uint64_t freed) const {
  if (added <= freed + kBytesOfANode) return {};
  const uint64_t growth = added - freed;
  if (growth > most_for_each_) {
    return strformat("it would add {} bytes, and the limit is {}", growth, most_for_each_);
  }
  if (balance_ + static_cast<int64_t>(growth) > static_cast<int64_t>(most_in_all_)) {
    return strformat("it would add {} bytes, and the model's limit of {} is used up", growth,
                     most_in_all_);
  }
  return {};
}

uint64_t stored_bytes(const Tensor& tensor) {
  const SparseData* sparse = tensor.sparse();
  if (!sparse) return tensor.byte_size();
  return sparse->values->byte_size() + (sparse->indices ? sparse->indices->byte_size() : 0);
}

}  // namespace onnxkit::detail

#include "passes/rewrite/growth.h"

#include <algorithm>
#include <utility>

#include "onnxkit/ir/traversal.h"
#include "onnxkit/support/limits.h"
#include "support/strings.h"

namespace onnxkit::detail {
namespace {

constexpr uint64_t kDefaultLimit = 1'000'000;
constexpr uint64_t kWeightsPerByteOfGrowth = 4;
constexpr uint64_t kNoLimit = uint64_t{1} << 60;

// Work up to this is as cheap as visiting the node, and is not counted.
constexpr uint64_t kFreeWork = 1 << 14;

}  // namespace

Growth::Growth(const Model& model, std::optional<uint64_t> limit)
    : has_default_limit_(!limit),
      most_for_each_(std::min(limit.value_or(kDefaultLimit), kNoLimit)),
      most_in_all_(most_for_each_) {
  uint64_t weights = 0;
  for_each_tensor(model.graph(), [&](const Tensor& tensor) { weights += stored_bytes(tensor); });
  if (!limit) most_in_all_ = std::clamp(weights / kWeightsPerByteOfGrowth, most_in_all_, kNoLimit);
  const uint64_t bytes = std::min(weights + most_in_all_, kNoLimit / limits::kMaxWorkPerByte);
  work_left_ = limits::kMaxSpareWork + bytes * limits::kMaxWorkPerByte;
}

bool Growth::is_overdrawn() const noexcept {
  return std::cmp_greater(balance_, most_in_all_ + kDefaultLimit);
}

bool Growth::spend(uint64_t work) noexcept {
  if (work <= kFreeWork) return true;
  if (work > work_left_) return false;
  work_left_ -= work;
  return true;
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

#include "passes/rewrite/growth.h"

#include <algorithm>
#include <utility>

#include "onnxkit/support/limits.h"
#include "support/strings.h"

namespace onnxkit::detail {
namespace {

constexpr uint64_t kDefaultLimit = 1'000'000;
constexpr uint64_t kWeightsPerByteOfGrowth = 4;
constexpr uint64_t kNoLimit = uint64_t{1} << 60;

// Work up to this is as cheap as visiting the node, and is not counted.
constexpr uint64_t kFreeWork = 1 << 14;
// What a kernel may hold when no work is left: enough to widen the smallest elements of that.
constexpr uint64_t kFreeBytes = kFreeWork * limits::kMaxFoldBytesPerByte;

}  // namespace

Growth::Growth(const Model& model, std::optional<uint64_t> limit)
    : has_default_limit_(!limit),
      most_for_each_(std::min(limit.value_or(kDefaultLimit), kNoLimit)),
      most_in_all_(most_for_each_) {
  const uint64_t weights = std::min(bytes_at_hand(model.graph()), kNoLimit);
  if (!limit) most_in_all_ = std::clamp(weights / kWeightsPerByteOfGrowth, most_in_all_, kNoLimit);
  const uint64_t bytes = std::min(weights + most_in_all_, kNoLimit / limits::kMaxWorkPerByte);
  work_left_ = limits::kMaxSpareWork + bytes * limits::kMaxWorkPerByte;
  most_held_ = std::min(limits::kMaxSpareFoldBytes + bytes * limits::kMaxFoldBytesPerByte,
                        limits::kMaxKernelBytes);
}

bool Growth::is_overdrawn() const noexcept {
  return std::cmp_greater(balance_, most_in_all_ + kDefaultLimit);
}

bool Growth::spend(uint64_t work) noexcept {
  if (work > std::max(work_left_, kFreeWork)) return false;
  charge(work);
  return true;
}

void Growth::charge(uint64_t work) noexcept {
  if (work > kFreeWork) work_left_ -= std::min(work, work_left_);
}

KernelBudget Growth::budget_for_fold(uint64_t paid_bytes) const noexcept {
  return {.bytes = std::clamp(paid_bytes + work_left_, kFreeBytes, most_held_),
          .steps = std::clamp(work_left_, kFreeWork, limits::kMaxKernelSteps)};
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

}  // namespace onnxkit::detail

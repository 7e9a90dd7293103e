#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "onnxkit/ir/model.h"
#include "ops/evaluate.h"
#include "passes/stored_bytes.h"

namespace onnxkit::detail {

/// A node that goes took this much, with its names.
inline constexpr uint64_t kBytesOfANode = 64;

/// Keeps count of what constants add to a model, and of the work that they take.
class Growth {
 public:
  /// See RewriteOptions::fold_limit.
  Growth(const Model& model, std::optional<uint64_t> limit);

  bool has_default_limit() const noexcept { return has_default_limit_; }

  /// Why one rewrite may not store `added` bytes in place of `freed`; empty if it may.
  std::string refusal(uint64_t added, uint64_t freed) const;
  bool allows(uint64_t added, uint64_t freed) const { return refusal(added, freed).empty(); }
  /// Whether rules that make parameters without asking have taken the model well past the limit.
  bool is_overdrawn() const noexcept;

  /// Counts bytes that are about to be read or computed. False, and not counted, past the limit.
  bool spend(uint64_t work) noexcept;
  /// Counts work that has been done.
  void charge(uint64_t work) noexcept;
  /// What one kernel may take, of which `paid_bytes` have been counted already.
  KernelBudget budget_for_fold(uint64_t paid_bytes) const noexcept;

  void add(uint64_t bytes) noexcept { balance_ += static_cast<int64_t>(bytes); }
  void free(uint64_t bytes) noexcept { balance_ -= static_cast<int64_t>(bytes); }

  /// The work that unrolling has done, over all runs.
  struct Unrolling {
    size_t copied_nodes = 0;
    size_t forecast_nodes = 0;
  };
  Unrolling unrolling;

 private:
  bool has_default_limit_;
  uint64_t most_for_each_;
  uint64_t most_in_all_;
  int64_t balance_ = 0;
  uint64_t work_left_ = 0;
  uint64_t most_held_ = 0;
};

}  // namespace onnxkit::detail

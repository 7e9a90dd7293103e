#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "onnxkit/ir/model.h"

namespace onnxkit::detail {

/// Keeps count of what constants add to a model.
class Growth {
 public:
  /// See RewriteOptions::fold_limit.
  Growth(const Model& model, std::optional<uint64_t> limit);

  bool has_default_limit() const noexcept { return has_default_limit_; }

  /// Why one rewrite may not store `added` bytes in place of `freed`; empty if it may.
  std::string refusal(uint64_t added, uint64_t freed) const;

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
};

/// About what a tensor takes in a file.
uint64_t stored_bytes(const Tensor& tensor);

}  // namespace onnxkit::detail

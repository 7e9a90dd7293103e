#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "onnxkit/fixed/builder.h"

namespace onnxkit::fixed {

/// The elements of a tensor that differ only along some axes. Each reduction keeps the rank.
class Rows {
 public:
  Rows(Builder& builder, Dims shape, std::vector<size_t> axes);
  /// Along `first` and all the axes after it.
  static Rows from_axis(Builder& builder, const Dims& shape, size_t first);

  /// The number of elements in a row, if it is static and fits in an int64.
  std::optional<int64_t> static_length() const;
  /// The same at run time, with 1 in place of 0.
  Term length(const Term& x) const;

  /// `limits` must hold for the sum of any part of a row.
  Term sum(const Term& x, const Range& limits = {}) const;
  /// 0 for an empty row.
  Term max(const Term& x) const;

 private:
  Builder& builder_;
  Dims shape_;
  std::vector<size_t> axes_;
};

}  // namespace onnxkit::fixed

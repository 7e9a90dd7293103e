#pragma once

#include <cstdint>

#include "fixed/handlers/nonlinear/real.h"
#include "fixed/handlers/nonlinear/rows.h"

namespace onnxkit::fixed {

/// The Euclidean norm of each row. The row is first stretched or shrunk until its squares just fit,
/// so the precision is the same at any magnitude.
class RowNorm {
 public:
  enum class Center : uint8_t { kZero, kMean };

  /// `epsilon` is added to the mean of the squares.
  RowNorm(Builder& builder, const Rows& rows, const Term& x, Center center, Real epsilon = 0);

  /// These are at S.
  Term norm() const;
  /// Each element over the norm.
  Term over_norm() const;
  /// Each element, and 1, over the root of the mean of the squares.
  Term over_deviation() const;
  Term inverse_deviation() const;

 private:
  /// S * guard * sqrt(length).
  Term root_of_length() const;

  Builder& builder_;
  bool has_static_length_;
  Term length_;
  /// How much finer than S root_of_length() is.
  int64_t guard_;
  /// The row is multiplied by one and divided by the other. One of them is 1.
  Term up_ = 1;
  Term down_ = 1;
  /// The row after that, and the norm of it, which is at least 1.
  Term values_ = 0;
  Term root_ = 1;
  /// Of the squares.
  Term sum_ = 0;
  /// Of the magnitudes before they were stretched.
  Range original_;
};

/// Each element over the sum of the row's magnitudes, at S.
Term over_sum_of_magnitudes(Builder& builder, const Rows& rows, const Term& x);

}  // namespace onnxkit::fixed

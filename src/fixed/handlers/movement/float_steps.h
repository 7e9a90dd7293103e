#pragma once

#include <cstdint>

#include "onnxkit/fixed/builder.h"

namespace onnxkit::fixed::movement {

/// Writes integer arithmetic that rounds as float32 does, for coordinates that depend on the sizes
/// of a run. Exact fractions would pick other elements than the float model, wherever its
/// coordinate is a whole number but for rounding.
///
/// A number x is held as x * kOne. Results are those of floats for magnitudes below 2^26, and for
/// quotients from 2^-11 on.
class FloatSteps {
 public:
  static constexpr int kFractionBits = 36;
  static constexpr int64_t kOne = int64_t{1} << kFractionBits;

  explicit FloatSteps(Builder& builder) noexcept : builder_(builder) {}

  /// Throws Unsupported if it cannot be held exactly.
  static Term number(float value);
  Term of_whole(const Term& whole) { return builder_.mul(whole, kOne); }

  /// To the nearest float; of two, the even one.
  Term round(const Term& x);
  Term times_whole(const Term& x, const Term& whole) { return round(builder_.mul(x, whole)); }
  /// Of floats, the second of which is positive and below 2^24.
  Term over(const Term& x, const Term& divisor) { return round(long_quotient(x, divisor)); }
  /// The same before rounding. One that is inexact is odd, so that it cannot pass for a tie.
  Term long_quotient(const Term& x, const Term& divisor);

 private:
  Term last_place(const Term& x);

  Builder& builder_;
};

}  // namespace onnxkit::fixed::movement

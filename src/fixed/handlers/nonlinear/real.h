#pragma once

#include <cstdint>

#include "onnxkit/fixed/range.h"

namespace onnxkit::fixed {

/// A floating-point number with 63 significant bits, in integer arithmetic alone. Tables are
/// computed with it, so that neither a math library nor a compiler can change an entry.
class Real {
 public:
  Real(int64_t number) noexcept : Real(Wide{number}, 0) {}
  Real(int number) noexcept : Real(Wide{number}, 0) {}
  Real(double) = delete;
  /// mantissa * 2^exponent.
  Real(Wide mantissa, int exponent) noexcept;
  /// Exactly. It must be finite.
  static Real of(double number) noexcept;

  /// The nearest integer, with ties up. Throws Unsupported unless it fits in an int64.
  int64_t rounded() const;
  /// The k for which 2^k <= |x| < 2^(k + 1). It must not be 0.
  int floor_log2() const noexcept { return exponent_ + kBits - 1; }
  bool is_zero() const noexcept { return mantissa_ == 0; }

  Real operator-() const noexcept { return {-Wide{mantissa_}, exponent_}; }
  friend Real operator+(Real a, Real b) noexcept;
  friend Real operator-(Real a, Real b) noexcept { return a + -b; }
  friend Real operator*(Real a, Real b) noexcept;
  /// `b` must not be 0.
  friend Real operator/(Real a, Real b) noexcept;
  friend bool operator<(Real a, Real b) noexcept { return (a - b).mantissa_ < 0; }

 private:
  static constexpr int kBits = 63;

  int64_t mantissa_ = 0;
  int exponent_ = 0;
};

namespace reals {

inline Real power_of_two(int exponent) noexcept { return {1, exponent}; }
inline Real abs(Real x) noexcept { return x < 0 ? -x : x; }
Real pi() noexcept;
/// Of at most 1000.
Real exp(Real x);
/// Of a positive number.
Real log(Real x);
/// 0 for a negative number.
Real sqrt(Real x);
/// These lose precision beyond about 7. Their error is absolute.
Real erfc(Real x);
Real sin(Real x);

}  // namespace reals

}  // namespace onnxkit::fixed

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "onnxkit/fixed/scheme.h"

namespace onnxkit::fixed::linear {

/// An integer of any length times a power of two. Every finite float is one, and their sums and
/// products are exact.
class Dyadic {
 public:
  /// It must be finite.
  static Dyadic of_real(double value);
  static Dyadic of_integer(int64_t value);

  /// -1, 0 or 1.
  int sign() const noexcept;

  friend Dyadic operator+(const Dyadic& a, const Dyadic& b);
  friend Dyadic operator-(const Dyadic& a, Dyadic b);
  friend Dyadic operator*(const Dyadic& a, const Dyadic& b);

 private:
  void normalize();

  /// Lowest first. Each has its own sign and is at most half the radix, so the last has the sign of
  /// the whole.
  std::vector<int64_t> digits_;
  /// The power of the radix that the first digit stands for.
  int place_ = 0;
};

/// Rounds a real number as a constant is rounded; nothing if the result is no int64.
///
/// `sign_above(t)` is the sign of the number minus t. `estimate` only saves time.
std::optional<int64_t> round_exactly(const std::function<int(const Dyadic&)>& sign_above,
                                     double estimate, RoundingMode mode);

}  // namespace onnxkit::fixed::linear

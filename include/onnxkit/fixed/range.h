#pragma once

#include <cstdint>
#include <string>

#include "onnxkit/tensor/data_type.h"

// Interval arithmetic on the integers. A result that is too large to hold becomes looser, never
// wrong.

namespace onnxkit::fixed {

__extension__ using Wide = __int128;

/// The integers from `lower` to `upper`, both included. By default, all of them.
struct Range {
  /// An end of this magnitude means that there is no bound on that side.
  static constexpr Wide kNoBound = Wide{1} << 125;

  Wide lower = -kNoBound;
  Wide upper = kNoBound;

  static Range of(Wide value) noexcept { return {value, value}; }
  /// All that an integer type or bool holds.
  static Range of_type(DataType dtype) noexcept;

  bool is_bounded() const noexcept { return lower > -kNoBound && upper < kNoBound; }
  bool contains(const Range& other) const noexcept {
    return lower <= other.lower && other.upper <= upper;
  }
  /// The largest absolute value.
  Wide magnitude() const noexcept { return upper > -lower ? upper : -lower; }
  /// The width of the narrowest two's complement integer that holds it, if it is bounded.
  int bits() const noexcept;

  bool operator==(const Range&) const = default;
};

Range operator+(const Range& a, const Range& b) noexcept;
Range operator-(const Range& a, const Range& b) noexcept;
Range operator-(const Range& a) noexcept;
Range operator*(const Range& a, const Range& b) noexcept;
/// Every divisor must be at least 1.
Range floor_div(const Range& a, const Range& divisor) noexcept;

/// The smallest range that holds both.
Range hull(const Range& a, const Range& b) noexcept;
/// `a` with each end moved into `limits`. Where they overlap, that is their intersection.
Range clamp(const Range& a, const Range& limits) noexcept;

/// "-12", and "[-12,7]" or "[0,inf]".
std::string to_string(Wide value);
std::string to_string(const Range& range);

}  // namespace onnxkit::fixed

#pragma once

#include <bit>
#include <cstdint>

#include "onnxkit/fixed/builder.h"

// What the nonlinear handlers share. docs/fixed/nonlinear.md uses the same letters.

namespace onnxkit::fixed {

constexpr int64_t two_to(int exponent) noexcept { return int64_t{1} << exponent; }

/// The least k for which number <= 2^k. The number must be positive.
constexpr int ceil_log2(int64_t number) noexcept {
  return 64 - std::countl_zero(static_cast<uint64_t>(number - 1));
}

/// W: every magnitude has to stay below 2^W.
inline int magnitude_bits(const Builder& builder) noexcept { return builder.scheme().max_bits - 1; }

/// 2^W - 1.
inline int64_t largest_value(const Builder& builder) noexcept {
  return INT64_MAX >> (63 - magnitude_bits(builder));
}

/// Rounded down.
Wide whole_root(Wide number) noexcept;

/// table[index], with the range of the entries that the index can reach.
Term look_up(Builder& builder, Span<int64_t> table, const Term& index);

/// x / divisor to the nearest, with ties up, whatever the scheme's rounding. x is not negative.
Term nearest_quotient(Builder& builder, const Term& x, const Term& divisor);

/// How many powers of 2^bits are below 2^W, with 1.
int power_count(const Builder& builder, int bits) noexcept;

/// The largest j below power_count() for which 2^(bits * j) <= x, by bisection; 0 if there is none.
Term floor_log(Builder& builder, const Term& x, int bits);

/// The square root of x * scale, and 0 if x is negative. See docs/fixed/nonlinear.md for its error.
/// With a scale of 1 it is the root, rounded down or up.
Term square_root(Builder& builder, const Term& x, int64_t scale);

}  // namespace onnxkit::fixed

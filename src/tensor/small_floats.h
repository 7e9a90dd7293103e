#pragma once

#include <cstdint>

#include "onnxkit/tensor/elements.h"

// The floating-point types that C++ lacks.

namespace onnxkit {

struct FloatFormat {
  /// Which bit patterns are not numbers.
  enum class Specials : uint8_t {
    kIeee,          // The top exponent: infinity and NaN.
    kAllOnes,       // Only the top exponent with the top mantissa: NaN.
    kNegativeZero,  // The pattern of -0 is NaN.
    kNone,
  };

  unsigned exponent_bits;
  unsigned mantissa_bits;
  int bias;
  Specials specials;
};

/// Null unless it is a float of 16 bits or fewer that has a sign.
const FloatFormat* float_format(DataType dtype) noexcept;

double decode_float(const FloatFormat& format, uint64_t bits) noexcept;
uint64_t encode_float(const FloatFormat& format, double value, bool saturate) noexcept;

/// float8e8m0.
double decode_power_of_two(uint64_t bits) noexcept;
uint64_t encode_power_of_two(double value, Rounding rounding) noexcept;

}  // namespace onnxkit

#pragma once

#include <cstdint>
#include <vector>

#include "onnxkit/tensor/tensor.h"

// Converting the elements of any numeric type. Each function holds the whole tensor in memory, and
// throws ArgumentError for a type that it does not cover.

namespace onnxkit {

/// Any real type, with bool as 0 and 1. Exact, except for 64-bit integers beyond 2^53.
std::vector<double> to_doubles(const Tensor& tensor);

/// Any integer type, and bool. A uint64 beyond the range of int64 wraps.
std::vector<int64_t> to_int64s(const Tensor& tensor);

/// A type narrower than a byte, with one element in the low bits of each byte.
std::vector<uint8_t> to_unpacked(const Tensor& tensor);

/// The value of one element of a real type, given its bits.
double element_to_double(DataType dtype, uint64_t bits);

/// The attributes of Cast that say how a number becomes a float of 8 bits.
struct Rounding {
  enum class Mode : uint8_t { kUp, kDown, kNearest };

  /// Whether what is out of range becomes the nearest finite number, and not infinity or NaN.
  bool saturate = true;
  /// Only for float8e8m0.
  Mode mode = Mode::kUp;
};

/// The bits of the nearest element of a real type; of two, the even one. Integers and the floats of
/// 4 and 6 bits always saturate, and take NaN as 0. Any number but 0 is true. float8e8m0 drops the
/// sign.
uint64_t double_to_element(DataType dtype, double value, Rounding rounding = {});

/// A tensor in memory, with each value rounded by double_to_element().
Ref<Tensor> from_doubles(DataType dtype, Span<int64_t> dims, Span<double> values);

}  // namespace onnxkit

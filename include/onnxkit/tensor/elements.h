#pragma once

#include <cstdint>
#include <vector>

#include "onnxkit/tensor/tensor.h"

// Reading the elements of any numeric type. Each function holds the whole tensor in memory, and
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

}  // namespace onnxkit

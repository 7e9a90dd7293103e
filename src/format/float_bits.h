#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

// Float attributes are held as doubles. The processor's conversions would quieten a signalling NaN,
// so NaNs are converted by hand and come back with the same bits.

namespace onnxkit {

inline double widen_float_bits(uint32_t bits) noexcept {
  if ((bits & 0x7FFFFFFFU) <= 0x7F800000U) return std::bit_cast<float>(bits);
  return std::bit_cast<double>((uint64_t{bits >> 31U} << 63U) | (uint64_t{0x7FF} << 52U) |
                               (uint64_t{bits & 0x7FFFFFU} << 29U));
}

inline uint32_t narrow_to_float_bits(double value) noexcept {
  if (!std::isnan(value)) return std::bit_cast<uint32_t>(static_cast<float>(value));
  const auto bits = std::bit_cast<uint64_t>(value);
  const auto payload = static_cast<uint32_t>(bits >> 29U) & 0x7FFFFFU;
  return (static_cast<uint32_t>(bits >> 63U) << 31U) | 0x7F800000U |
         (payload != 0 ? payload : 0x400000U);
}

}  // namespace onnxkit

#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "onnxkit/support/span.h"

namespace onnxkit {

// Tensors are little-endian, and arrays and kernels use their bytes as they are.
static_assert(std::endian::native == std::endian::little);

/// Reads up to 8 little-endian bytes.
inline uint64_t load_little_endian(Bytes bytes) noexcept {
  uint64_t value = 0;
  for (size_t i = 0; i < bytes.size(); ++i) value |= std::to_integer<uint64_t>(bytes[i]) << (8 * i);
  return value;
}

/// Writes the low bytes of `value`, up to 8.
inline void store_little_endian(uint64_t value, MutableBytes out) noexcept {
  for (size_t i = 0; i < out.size(); ++i) out[i] = static_cast<std::byte>(value >> (8 * i));
}

/// Reverses each run of `width` bytes.
inline void swap_bytes(MutableBytes bytes, size_t width) noexcept {
  for (size_t i = 0; width > 1 && i + width <= bytes.size(); i += width) {
    std::reverse(bytes.data() + i, bytes.data() + i + width);
  }
}

}  // namespace onnxkit

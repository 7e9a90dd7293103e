#pragma once

#include <cstdint>

#include "onnxkit/support/span.h"
#include "support/endian.h"

// Elements of 2 to 64 bits in the layout of Storage.

namespace onnxkit {

inline uint64_t get_element(Bytes data, uint64_t index, unsigned bits) noexcept {
  const uint64_t first = index * bits;
  const uint64_t shift = first % 8;
  const uint64_t word = load_little_endian(data.subspan(first / 8, (shift + bits + 7) / 8));
  return bits == 64 ? word : (word >> shift) & ((uint64_t{1} << bits) - 1);
}

/// The element's bits in `data` must be zero beforehand.
inline void put_element(MutableBytes data, uint64_t index, unsigned bits, uint64_t value) noexcept {
  const uint64_t first = index * bits;
  const uint64_t shift = first % 8;
  const MutableBytes place = data.subspan(first / 8, (shift + bits + 7) / 8);
  if (bits < 64) value &= (uint64_t{1} << bits) - 1;
  store_little_endian(load_little_endian(place) | (value << shift), place);
}

}  // namespace onnxkit

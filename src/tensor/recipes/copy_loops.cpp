#include <algorithm>
#include <utility>

#include "tensor/recipes/dispatch.h"

namespace onnxkit {
namespace {

template <typename T, int kLanes>
struct Square {
  using Vector [[gnu::vector_size(sizeof(T) * kLanes)]] = T;

  // Interleaving the first half of the rows with the second, log2(kLanes) times, transposes them.
  template <int... kLane>
  ONNXKIT_INLINE static void transpose(const std::byte* source, int64_t source_step,
                                       std::byte* target, int64_t target_step,
                                       std::integer_sequence<int, kLane...> /*lanes*/) {
    constexpr int kHalf = kLanes / 2;
    Vector rows[kLanes];
    (std::memcpy(&rows[kLane], source + (kLane * source_step), sizeof(Vector)), ...);
#pragma GCC unroll 4
    for (int round = 1; round < kLanes; round *= 2) {
      Vector mixed[kLanes];
#pragma GCC unroll 8
      for (int i = 0; i < kHalf; ++i) {
        mixed[2 * i] = __builtin_shufflevector(rows[i], rows[i + kHalf],
                                               ((kLane / 2) + (kLane % 2 * kLanes))...);
        mixed[(2 * i) + 1] = __builtin_shufflevector(
            rows[i], rows[i + kHalf], (kHalf + (kLane / 2) + (kLane % 2 * kLanes))...);
      }
      ((rows[kLane] = mixed[kLane]), ...);
    }
    (std::memcpy(target + (kLane * target_step), &rows[kLane], sizeof(Vector)), ...);
  }
};

template <typename T>
struct CopyPlane {
  static constexpr int64_t kWidth = sizeof(T);

  template <int kVectorBytes>
  ONNXKIT_INLINE static void run(Plane plane, const std::byte* source, std::byte* target) {
    constexpr int kLanes = std::min<int>(16, kVectorBytes / kWidth);
    if (plane.target_column == 1 && plane.source_row == 1 && plane.source_column > 1 &&
        std::min(plane.rows, plane.columns) >= kLanes) {
      transpose<kLanes>(plane, source, target);
      return;
    }
    for (int64_t row = 0; row < plane.rows; ++row) {
      const std::byte* from = source + (row * plane.source_row * kWidth);
      std::byte* to = target + (row * plane.target_row * kWidth);
      if (plane.target_column == 1 && plane.source_column == 1) {
        std::memcpy(to, from, plane.columns * kWidth);
      } else if (plane.target_column == 1 && plane.source_column == 0) {
        const T value = load_element<T>(from, 0);
        for (int64_t i = 0; i < plane.columns; ++i) store_element(to, i, value);
      } else {
        for (int64_t i = 0; i < plane.columns; ++i) {
          store_element(to, i * plane.target_column,
                        load_element<T>(from, i * plane.source_column));
        }
      }
    }
  }

  // The last square of each axis overlaps the one before, so no edge is left over.
  template <int kLanes>
  ONNXKIT_INLINE static void transpose(const Plane& plane, const std::byte* source,
                                       std::byte* target) {
    for (int64_t next_row = 0; next_row < plane.rows; next_row += kLanes) {
      const int64_t row = std::min(next_row, plane.rows - kLanes);
      for (int64_t next_column = 0; next_column < plane.columns; next_column += kLanes) {
        const int64_t column = std::min(next_column, plane.columns - kLanes);
        Square<T, kLanes>::transpose(
            source + ((row + (column * plane.source_column)) * kWidth),
            plane.source_column * kWidth, target + (((row * plane.target_row) + column) * kWidth),
            plane.target_row * kWidth, std::make_integer_sequence<int, kLanes>());
      }
    }
  }
};

}  // namespace

void copy_plane(const Plane& plane, size_t width, const std::byte* source, std::byte* target) {
  switch (width) {
    case 1:
      return run_vectorized<CopyPlane<uint8_t>>(plane, source, target);
    case 2:
      return run_vectorized<CopyPlane<uint16_t>>(plane, source, target);
    case 4:
      return run_vectorized<CopyPlane<uint32_t>>(plane, source, target);
    default:
      return run_vectorized<CopyPlane<uint64_t>>(plane, source, target);
  }
}

}  // namespace onnxkit

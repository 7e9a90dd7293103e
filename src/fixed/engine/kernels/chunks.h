#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>

#include "fixed/engine/kernels/view.h"
#include "tensor/recipes/dispatch.h"

// Elementwise work goes in chunks that fit the nearest cache. An operand that is strided or
// broadcast is laid out first, so that each operator needs only one loop, over contiguous elements.

namespace onnxkit::fixed::exact {

inline constexpr int64_t kChunkSize = 512;

/// Room for that many elements, of int64 or of bytes.
using Chunk = std::array<int64_t, kChunkSize>;

/// The bits of a number that are not copies of its sign.
ONNXKIT_INLINE uint64_t digits_of(int64_t value) {
  return static_cast<uint64_t>(value ^ (value >> 63));
}

/// What a loop saw. Loops do not throw, so the error never depends on which thread came first.
struct Tally {
  /// The union of digits_of() each result.
  uint64_t digits = 0;
  bool overflows = false;
  bool divides_by_zero = false;

  void describe(View& view) const noexcept {
    view.bits = 65 - std::countl_zero(digits);
    view.is_measured = true;
  }
};

/// An operand, read in the shape of the result.
template <typename T>
class Source {
 public:
  Source(const View& view, Span<int64_t> dims) : view_(merge_axes(broadcast(view, dims))) {
    is_uniform_ = view_.rank() == 1 && view_.strides[0] == 0 && view_.count() > 0;
    if (is_uniform_)
      std::fill_n(same_.begin(), std::min(kChunkSize, view_.count()), *view_.as<T>());
  }

  /// At most kChunkSize elements, which are put in `spare` if they are not side by side.
  const T* read(int64_t first, int64_t count, Chunk& spare) const {
    if (is_uniform_) return same_.data();
    const int64_t length = view_.dims.back();
    const int64_t step = view_.strides.back();
    int64_t row = first / length;
    int64_t column = first % length;
    if (step == 1 && column + count <= length) return start_of(row) + column;
    T* const start = reinterpret_cast<T*>(spare.data());
    for (T* next = start; count > 0; ++row, column = 0) {
      const T* from = start_of(row) + (column * step);
      const int64_t part = std::min(count, length - column);
      if (step == 0) {
        std::fill_n(next, part, *from);
      } else {
        for (int64_t i = 0; i < part; ++i) next[i] = from[i * step];
      }
      next += part;
      count -= part;
    }
    return start;
  }

 private:
  const T* start_of(int64_t row) const {
    int64_t offset = 0;
    for (size_t axis = view_.rank() - 1; axis-- > 1; row /= view_.dims[axis]) {
      offset += row % view_.dims[axis] * view_.strides[axis];
    }
    return view_.as<T>() + offset + (row * view_.strides[0]);
  }

  View view_;
  bool is_uniform_ = false;
  std::array<T, kChunkSize> same_;
};

/// Calls `task(first, end, tally)` for ranges that cover `count` items, and joins the tallies.
template <typename Task>
Tally tally_shared(Workspace& space, int64_t count, int64_t cost, const Task& task) {
  Tally total;
  std::mutex mutex;
  space.share(count, cost, [&](int64_t first, int64_t end) {
    Tally tally;
    task(first, end, tally);
    const std::scoped_lock lock(mutex);
    total.digits |= tally.digits;
    total.overflows |= tally.overflows;
    total.divides_by_zero |= tally.divides_by_zero;
  });
  return total;
}

/// Calls `task(first, count, tally)` for each chunk of `total` elements.
template <typename Task>
Tally for_chunks(Workspace& space, int64_t total, const Task& task) {
  return tally_shared(space, divide_up(total, kChunkSize), kChunkSize,
                      [&](int64_t first, int64_t end, Tally& tally) {
                        for (int64_t at = first * kChunkSize; first++ < end; at += kChunkSize) {
                          task(at, std::min(kChunkSize, total - at), tally);
                        }
                      });
}

}  // namespace onnxkit::fixed::exact

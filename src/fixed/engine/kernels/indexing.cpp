// Operators that take positions along an axis, or find them.

#include <algorithm>
#include <functional>

#include "fixed/engine/kernels/kernel.h"
#include "ops/kernels/array.h"
#include "support/strings.h"

namespace onnxkit::fixed::exact {
namespace {

struct OutsideLoop {
  template <int kVectorBytes>
  ONNXKIT_INLINE static void run(const int64_t* positions, int64_t count, int64_t size,
                                 Tally* tally) {
    uint64_t signs = 0;
    for (int64_t i = 0; i < count; ++i) {
      const auto position = static_cast<uint64_t>(positions[i]);
      signs |= position | (static_cast<uint64_t>(size - 1) - position);
    }
    tally->overflows |= (signs >> 63) != 0;
  }
};

// Dense, with those that count from the end resolved.
View positions_of(const Call& call, int64_t size) {
  View positions = widen(call.space, call.input(1));
  const std::span given(positions.as(), positions.count());
  const Tally tally =
      for_chunks(call.space, positions.count(), [&](int64_t first, int64_t count, Tally& part) {
        run_vectorized<OutsideLoop>(given.data() + first, count, size, &part);
      });
  if (!tally.overflows) return positions;
  for (const int64_t index : given) {
    if (index < -size || index >= size) {
      throw CannotEvaluate(strformat("the index {} is outside an axis of size {}", index, size));
    }
  }
  View resolved = allocate(call.space, DataType::kInt64, positions.dims);
  std::ranges::transform(given, resolved.as(), [&](int64_t i) { return i < 0 ? i + size : i; });
  return resolved;
}

// Rows `first` to `end` of a result of shape [outer, count, inner], from [outer, size, inner].
template <typename T>
void gather_rows(const T* data, int64_t size, int64_t inner, const int64_t* positions,
                 int64_t count, int64_t first, int64_t end, T* result) {
  while (first < end) {
    const T* rows = data + (first / count * size * inner);
    const int64_t* next = positions + (first % count);
    const int64_t part = std::min(end - first, count - (first % count));
    T* out = result + (first * inner);
    if (inner == 1) {
      for (int64_t i = 0; i < part; ++i) out[i] = rows[next[i]];
    } else {
      for (int64_t i = 0; i < part; ++i)
        std::copy_n(rows + (next[i] * inner), inner, out + (i * inner));
    }
    first += part;
  }
}

bool gather(Call& call) {
  const View data = dense(call.space, call.input(0));
  const size_t axis = normalize_axis(call.attrs().int_attr("axis"), data.rank());
  const View positions = positions_of(call, data.dims[axis]);
  Sizes dims = data.dims;
  dims.insert(dims.erase(dims.begin() + static_cast<std::ptrdiff_t>(axis)), positions.dims.begin(),
              positions.dims.end());
  View result = allocate(call.space, data.dtype, std::move(dims));
  result.bits = data.bits;
  if (result.count() == 0) return call.give(std::move(result));
  const auto inner = static_cast<int64_t>(kernels::AxisSplit(data.dims, axis).inner);
  call.space.share(result.count() / inner, inner, [&](int64_t first, int64_t end) {
    kernels::visit_width(data.width(), [&]<typename T>(T) {
      gather_rows(data.as<T>(), data.dims[axis], inner, positions.as(), positions.count(), first,
                  end, result.as<T>());
    });
  });
  return call.give(std::move(result));
}

// The usual case, in which the positions have the shape of the data but along the axis.
bool gather_elements(Call& call) {
  const size_t axis = normalize_axis(call.attrs().int_attr("axis"), call.input(0).rank());
  Sizes dims = call.input(0).dims;
  if (call.input(1).rank() == dims.size()) dims[axis] = call.input(1).dims[axis];
  if (!call.input(0).is_int64() || dims != call.input(1).dims) return false;
  const View data = dense(call.space, call.input(0));
  const View positions = positions_of(call, data.dims[axis]);
  View result = allocate(call.space, data.dtype, dims);
  result.bits = data.bits;
  const int64_t inner = result.strides[axis];
  call.space.share(result.count() / inner, inner, [&](int64_t first, int64_t end) {
    for (int64_t row = first; row < end; ++row) {
      const int64_t* lines = data.as() + (row / dims[axis] * data.dims[axis] * inner);
      const int64_t* at = positions.as() + (row * inner);
      int64_t* out = result.as() + (row * inner);
      for (int64_t i = 0, count = inner; i < count; ++i) out[i] = lines[(at[i] * count) + i];
    }
  });
  return call.give(std::move(result));
}

// Of `count` neighbouring lines, whose `size` elements are `step` apart.
template <typename Beats>
struct WinnersLoop {
  template <int kVectorBytes>
  ONNXKIT_INLINE static void run(const int64_t* lines, int64_t count, int64_t size, int64_t step,
                                 int64_t* __restrict winners) {
    Chunk best;
    for (int64_t i = 0; i < count; ++i) {
      best[i] = lines[i];
      winners[i] = 0;
    }
    for (int64_t position = 1; position < size; ++position) {
      const int64_t* row = lines + (position * step);
      for (int64_t i = 0; i < count; ++i) {
        const int64_t wins = -int64_t{Beats()(row[i], best[i])};
        best[i] ^= (best[i] ^ row[i]) & wins;
        winners[i] ^= (winners[i] ^ position) & wins;
      }
    }
  }
};

// Of equal elements, the first wins.
template <typename Beats>
bool find_winners(Call& call) {
  if (!call.input(0).is_int64() || call.input(0).count() == 0 ||
      call.attrs().int_attr("select_last_index", 0) != 0) {
    return false;
  }
  const View data = dense(call.space, call.input(0));
  const size_t axis = normalize_axis(call.attrs().int_attr("axis"), data.rank());
  const int64_t size = data.dims[axis];
  const auto inner = static_cast<int64_t>(kernels::AxisSplit(data.dims, axis).inner);
  Sizes dims = data.dims;
  dims[axis] = 1;
  if (call.attrs().int_attr("keepdims") == 0) {
    dims.erase(dims.begin() + static_cast<std::ptrdiff_t>(axis));
  }
  View result = allocate(call.space, DataType::kInt64, std::move(dims));
  call.space.share(result.count(), size, [&](int64_t line, int64_t end) {
    while (line < end) {
      const int64_t* first = data.as() + (line / inner * size * inner) + (line % inner);
      const int64_t count = std::min({end - line, inner - (line % inner), kChunkSize});
      if (inner == 1) {
        result.as()[line] = std::min_element(first, first + size, Beats()) - first;
      } else {
        run_vectorized<WinnersLoop<Beats>>(first, count, size, inner, result.as() + line);
      }
      line += count;
    }
  });
  return call.give(std::move(result));
}

}  // namespace

Span<KernelEntry> indexing_kernels() {
  static constexpr auto kEntries = std::to_array<KernelEntry>({
      {"ArgMax", find_winners<std::greater<>>},
      {"ArgMin", find_winners<std::less<>>},
      {"Gather", gather},
      {"GatherElements", gather_elements},
  });
  return kEntries;
}

}  // namespace onnxkit::fixed::exact

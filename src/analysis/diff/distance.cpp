#include "analysis/diff/distance.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <limits>

#include "onnxkit/tensor/elements.h"
#include "support/chunks.h"
#include "support/embedding.h"
#include "support/parallel.h"
#include "tensor/bits.h"
#include "tensor/recipes/recipe.h"
#include "tensor/sparse_positions.h"

namespace onnxkit::diffing {
namespace {

// Multiples of 8, so that pieces start on a byte whatever the width of an element.
constexpr uint64_t kPieceElements = 32 << 10;
constexpr uint64_t kTaskElements = 32 * kPieceElements;
// For each thread, between two looks for an interruption.
constexpr size_t kTasksAtOnce = 64;

// Nothing if the elements are equal.
using Gap = std::optional<double>;

Gap real_gap(double x, double y) {
  if (std::isnan(x) && std::isnan(y)) return std::nullopt;
  if (std::isnan(x) || std::isnan(y)) return std::numeric_limits<double>::infinity();
  if (x != y) return std::fabs(x - y);
  return std::signbit(x) == std::signbit(y) ? Gap() : Gap(0.0);
}

struct Elements {
  Elements(DataType type, Bytes data)
      : dtype(type), bits(static_cast<unsigned>(bit_width(type))), bytes(data) {}

  double real(uint64_t i) const { return element_to_double(dtype, get_element(bytes, i, bits)); }
  double single(uint64_t i) const {
    return std::bit_cast<float>(static_cast<uint32_t>(load_little_endian(bytes.subspan(4 * i, 4))));
  }
  // The real and the imaginary parts in turn.
  double component(uint64_t i) const {
    return bits == 64 ? single(i) : std::bit_cast<double>(get_element(bytes, i, 64));
  }
  // Whether it is negative, and its magnitude.
  std::pair<bool, uint64_t> integer(uint64_t i) const {
    const uint64_t raw = get_element(bytes, i, bits);
    if (!is_signed(dtype) || (raw >> (bits - 1)) == 0) return {false, raw};
    return {true, (0 - raw) & (~uint64_t{0} >> (64 - bits))};
  }

  DataType dtype;
  unsigned bits;
  Bytes bytes;
};

// Subtracts before it rounds, so that neighbours past 2^53 stay apart.
Gap integer_gap(std::pair<bool, uint64_t> x, std::pair<bool, uint64_t> y) {
  if (x == y) return std::nullopt;
  if (x.first != y.first) return static_cast<double>(x.second) + static_cast<double>(y.second);
  return static_cast<double>(std::max(x.second, y.second) - std::min(x.second, y.second));
}

Gap complex_gap(const Elements& x, const Elements& y, uint64_t i) {
  const Gap real = real_gap(x.component(2 * i), y.component(2 * i));
  const Gap imaginary = real_gap(x.component((2 * i) + 1), y.component((2 * i) + 1));
  return real || imaginary ? Gap(std::hypot(real.value_or(0), imaginary.value_or(0))) : Gap();
}

// `later` is about elements from `offset` on, which follow those that `total` has seen.
void include(Distance& total, const Distance& later, uint64_t offset) {
  if (later.unequal > 0 && (total.unequal == 0 || later.largest > total.largest)) {
    total.largest = later.largest;
    total.largest_at = offset + later.largest_at;
  }
  total.unequal += later.unequal;
  total.beyond_tolerance += later.beyond_tolerance;
}

template <typename GapAt>
Distance tally(uint64_t count, std::optional<double> tolerance, const GapAt& gap_at) {
  const double allowed = tolerance.value_or(-1);
  Distance total;
  for (uint64_t i = 0; i < count; ++i) {
    if (const Gap gap = gap_at(i)) include(total, {true, 1, *gap > allowed ? 1U : 0U, *gap, 0}, i);
  }
  return total;
}

Distance measure_piece(const Elements& x, const Elements& y, uint64_t count,
                       std::optional<double> tolerance) {
  if (x.dtype == y.dtype && to_chars(x.bytes) == to_chars(y.bytes)) return {};
  if (x.dtype == DataType::kFloat && y.dtype == DataType::kFloat) {
    return tally(count, tolerance, [&](uint64_t i) { return real_gap(x.single(i), y.single(i)); });
  }
  if (is_complex(x.dtype)) {
    return tally(count, tolerance, [&](uint64_t i) { return complex_gap(x, y, i); });
  }
  if (is_integer(x.dtype) && is_integer(y.dtype)) {
    return tally(count, tolerance,
                 [&](uint64_t i) { return integer_gap(x.integer(i), y.integer(i)); });
  }
  return tally(count, tolerance, [&](uint64_t i) { return real_gap(x.real(i), y.real(i)); });
}

Distance measure_range(TensorPair pair, uint64_t begin, uint64_t end,
                       std::optional<double> tolerance) {
  const auto first = pair.a->storage()->for_random_access();
  const auto second = pair.b->storage()->for_random_access();
  const DataType type_a = pair.a->dtype();
  const DataType type_b = pair.b->dtype();
  const uint64_t block = std::max(traits_of(*first).block_bytes, traits_of(*second).block_bytes);
  const uint64_t widest = std::max(bit_width(type_a), bit_width(type_b));
  const uint64_t piece = std::min(end - begin, std::max(kPieceElements, block / widest * 8));
  const Scratch scratch_a(byte_size(type_a, piece));
  const Scratch scratch_b(byte_size(type_b, piece));
  Distance total;
  for (uint64_t at = begin; at < end; at += piece) {
    const uint64_t count = std::min(piece, end - at);
    const auto read = [&](const Storage& storage, DataType dtype, const Scratch& scratch) {
      const MutableBytes bytes = scratch.bytes().first(byte_size(dtype, count));
      storage.read(byte_size(dtype, at), bytes);
      return Elements(dtype, bytes);
    };
    include(total,
            measure_piece(read(*first, type_a, scratch_a), read(*second, type_b, scratch_b), count,
                          tolerance),
            at);
  }
  return total;
}

// The tensor's values at `positions`, which include all of its own.
Ref<Tensor> values_at(const Tensor& tensor, const std::vector<uint64_t>& own,
                      const std::vector<uint64_t>& positions) {
  std::vector<int64_t> places;
  places.reserve(own.size());
  for (const uint64_t position : own) {
    places.push_back(std::ranges::lower_bound(positions, position) - positions.begin());
  }
  const Ref<Tensor> indices = Tensor::from_values<int64_t>({std::ssize(places)}, places);
  return Tensor::from_sparse({std::ssize(positions)}, {tensor.sparse()->values, indices});
}

Distance measure_whole(TensorPair pair, std::optional<double> tolerance) {
  if (pair.a->dtype() != DataType::kString) {
    return measure_range(pair, 0, pair.a->element_count(), tolerance);
  }
  const auto x = pair.a->strings();
  const auto y = pair.b->strings();
  return tally(x->size(), std::nullopt,
               [&](uint64_t i) { return (*x)[i] == (*y)[i] ? Gap() : Gap(0.0); });
}

// Only where either has a value, since the dense form may be far too large to go through.
Distance measure_sparse(TensorPair pair, std::optional<double> tolerance) {
  const std::vector<uint64_t> in_a = flat_positions(pair.a->dims(), *pair.a->sparse());
  const std::vector<uint64_t> in_b = flat_positions(pair.b->dims(), *pair.b->sparse());
  std::vector<uint64_t> positions;
  std::ranges::set_union(in_a, in_b, std::back_inserter(positions));
  Distance distance = measure_whole(
      {values_at(*pair.a, in_a, positions).get(), values_at(*pair.b, in_b, positions).get()},
      tolerance);
  if (distance.unequal > 0) distance.largest_at = positions[distance.largest_at];
  return distance;
}

bool can_measure(TensorPair pair) {
  const DataType x = pair.a->dtype();
  const DataType y = pair.b->dtype();
  return std::ranges::equal(pair.a->dims(), pair.b->dims()) && is_known(x) && is_known(y) &&
         is_complex(x) == is_complex(y) && (x == DataType::kString) == (y == DataType::kString);
}

bool can_share_out(const Tensor& tensor) {
  return tensor.dtype() != DataType::kString && !tensor.sparse() &&
         can_feed_recipe(*tensor.storage()) && traits_of(*tensor.storage()).block_bytes == 0;
}

}  // namespace

std::vector<Distance> measure(const std::vector<TensorPair>& pairs, std::optional<double> tolerance,
                              size_t threads) {
  struct Task {
    size_t pair;
    uint64_t begin;
    uint64_t end;
    Distance result;
  };
  std::vector<Distance> distances(pairs.size());
  std::vector<Task> tasks;
  const auto run_tasks = [&] {
    poll_interrupt();
    parallel_for(tasks.size(), threads, [&](size_t index, size_t /*worker*/) {
      Task& task = tasks[index];
      task.result = measure_range(pairs[task.pair], task.begin, task.end, tolerance);
    });
    for (const Task& task : tasks) include(distances[task.pair], task.result, 0);
    tasks.clear();
  };
  for (size_t i = 0; i < pairs.size(); ++i) {
    const TensorPair pair = pairs[i];
    if (!can_measure(pair)) continue;
    if (can_share_out(*pair.a) && can_share_out(*pair.b)) {
      const uint64_t count = pair.a->element_count();
      for (uint64_t at = 0; at < count; at += kTaskElements) {
        tasks.push_back({i, at, std::min(count, at + kTaskElements), {}});
        if (tasks.size() / kTasksAtOnce >= threads) run_tasks();
      }
    } else {
      distances[i] = pair.a->sparse() && pair.b->sparse() ? measure_sparse(pair, tolerance)
                                                          : measure_whole(pair, tolerance);
    }
    distances[i].is_measured = true;
  }
  run_tasks();
  return distances;
}

}  // namespace onnxkit::diffing

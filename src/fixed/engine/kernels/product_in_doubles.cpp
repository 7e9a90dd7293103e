// Processors multiply doubles several times faster than int64, and every product and sum of whole
// numbers up to 2^53 is exact in them, in any order and with or without fused multiply-add.

#include <algorithm>
#include <bit>
#include <cstring>

#include "fixed/engine/kernels/product.h"
#include "tensor/recipes/dispatch.h"

namespace onnxkit::fixed::exact {
namespace {

// A tile of sums stays in registers, a strip of `a` in the first cache, and a block of `b` in the
// second.
constexpr int64_t kTileRows = 6;
constexpr int64_t kTileColumns = 8;
constexpr int64_t kMostTerms = 256;
constexpr int64_t kFewestTerms = 32;
constexpr int64_t kBlockColumns = 128;
// These are no powers of two, so that rows and panels do not compete for the same cache lines.
constexpr int64_t kStripPitch = kMostTerms + 8;
constexpr int64_t kPanelPitch = (kMostTerms + 1) * kTileColumns;
constexpr int64_t kStripSize = kTileRows * kStripPitch;
constexpr int64_t kScratchSize = kStripSize + (kBlockColumns / kTileColumns * kPanelPitch);
constexpr int64_t kRowsAhead = 4;
constexpr int64_t kLeastTaskTerms = int64_t{1} << 17;

// AVX2 cannot convert between int64 and double. But after adding one of these to a number, the low
// bits of the double count its units, or its multiples of 2^32.
constexpr double kUnits = 0x1.8p52;
constexpr double kHighUnits = 0x1.8p84;
constexpr auto kUnitsBits = std::bit_cast<uint64_t>(kUnits);
constexpr int kWidestOperand = 52;

ONNXKIT_INLINE double to_double(int64_t value) {
  return std::bit_cast<double>(static_cast<uint64_t>(value) + kUnitsBits) - kUnits;
}

ONNXKIT_INLINE int64_t to_integer(double value) {
  const double high = value + kHighUnits;
  const double low = value - (high - kHighUnits) + kUnits;
  return static_cast<int64_t>((std::bit_cast<uint64_t>(high) << 32) + std::bit_cast<uint64_t>(low) -
                              kUnitsBits);
}

int64_t exact_terms(const Product& product) {
  const int spare_bits = 53 - (product.a.bits - 1) - (product.b.bits - 1);
  return spare_bits < 0 ? 0 : std::min(kMostTerms, int64_t{1} << spare_bits);
}

// A part of one result, which one thread computes.
struct Block {
  Matrix a;
  Matrix b;
  int64_t* result;
  int64_t result_step;
  int64_t rows;
  int64_t columns;
  int64_t depth;
  int64_t terms;
};

template <int kLanes>
ONNXKIT_INLINE void convert(const int64_t* from, double* to) {
  using Words [[gnu::vector_size(sizeof(double) * kLanes)]] = uint64_t;
  using Vector [[gnu::vector_size(sizeof(double) * kLanes)]] = double;
  Words words;
  std::memcpy(&words, from, sizeof words);
  words += kUnitsBits;
  Vector numbers;
  std::memcpy(&numbers, &words, sizeof words);
  numbers -= kUnits;
  std::memcpy(to, &numbers, sizeof numbers);
}

// Missing rows are zeros.
ONNXKIT_INLINE void pack_strip(Matrix a, int64_t rows, int64_t terms, double* __restrict strip) {
  for (int64_t row = 0; row < kTileRows; ++row, strip += kStripPitch) {
    if (row >= rows) {
      std::fill_n(strip, terms, 0.0);
      continue;
    }
    const int64_t* from = a.at(row, 0);
    if (a.column_step == 1) {
      for (int64_t k = 0; k < terms; ++k) strip[k] = to_double(from[k]);
    } else {
      for (int64_t k = 0; k < terms; ++k) strip[k] = to_double(from[k * a.column_step]);
    }
  }
}

// Into panels of shape [terms, kTileColumns]. Missing columns are zeros.
template <int kLanes>
ONNXKIT_INLINE void pack_panels(Matrix b, int64_t terms, int64_t columns, double* panels) {
  const int64_t whole = b.column_step == 1 ? columns / kTileColumns : 0;
  for (int64_t k = 0; k < terms && whole > 0; ++k) {
    const int64_t* from = b.at(k, 0);
    const int64_t* later = b.at(std::min(k + kRowsAhead, terms - 1), 0);
    double* to = panels + (k * kTileColumns);
    for (int64_t column = 0; column < whole * kTileColumns; column += kTileColumns) {
      __builtin_prefetch(later + column);
      for (int64_t i = 0; i < kTileColumns; i += kLanes) convert<kLanes>(from + column + i, to + i);
      to += kPanelPitch;
    }
  }
  for (int64_t panel = whole; panel * kTileColumns < columns; ++panel) {
    const int64_t present = std::min(kTileColumns, columns - (panel * kTileColumns));
    double* to = panels + (panel * kPanelPitch);
    for (int64_t k = 0; k < terms; ++k, to += kTileColumns) {
      const int64_t* from = b.at(k, panel * kTileColumns);
      for (int64_t i = 0; i < kTileColumns; ++i) {
        to[i] = i < present ? to_double(from[i * b.column_step]) : 0.0;
      }
    }
  }
}

// Meanwhile it has `terms` elements from `upcoming` on fetched.
template <int kLanes>
ONNXKIT_INLINE void multiply_tile(const double* strip, const double* panel, int64_t terms,
                                  const int64_t* upcoming, double* tile) {
  using Vector [[gnu::vector_size(sizeof(double) * kLanes)]] = double;
  for (int64_t column = 0; column < kTileColumns; column += int64_t{2} * kLanes) {
    Vector sums[kTileRows][2] = {};
    for (int64_t k = 0; k < terms; ++k) {
      __builtin_prefetch(upcoming + k);
      Vector left;
      Vector right;
      std::memcpy(&left, panel + (k * kTileColumns) + column, sizeof left);
      std::memcpy(&right, panel + (k * kTileColumns) + column + kLanes, sizeof right);
#pragma GCC unroll 6
      for (int64_t row = 0; row < kTileRows; ++row) {
        const double factor = strip[(row * kStripPitch) + k];
        sums[row][0] += left * factor;
        sums[row][1] += right * factor;
      }
    }
#pragma GCC unroll 6
    for (int64_t row = 0; row < kTileRows; ++row) {
      const Vector left = sums[row][0];
      const Vector right = sums[row][1];
      std::memcpy(tile + (row * kTileColumns) + column, &left, sizeof left);
      std::memcpy(tile + (row * kTileColumns) + column + kLanes, &right, sizeof right);
    }
  }
}

ONNXKIT_INLINE void add_row(const double* __restrict sums, int64_t count, bool is_first,
                            int64_t* __restrict out) {
  if (is_first) {
    for (int64_t i = 0; i < count; ++i) out[i] = to_integer(sums[i]);
  } else {
    for (int64_t i = 0; i < count; ++i) out[i] = wrapping_sum(out[i], to_integer(sums[i]));
  }
}

template <int kLanes, auto kMultiplyTile>
ONNXKIT_INLINE void multiply_block(const Block& block, double* scratch) {
  double* strip = scratch;
  double* panels = scratch + kStripSize;
  const auto from = [](Matrix matrix, int64_t row, int64_t column) {
    matrix.data = matrix.at(row, column);
    return matrix;
  };
  for (int64_t k = 0; k < block.depth; k += block.terms) {
    const int64_t terms = std::min(block.terms, block.depth - k);
    pack_panels<kLanes>(from(block.b, k, 0), terms, block.columns, panels);
    for (int64_t row = 0; row < block.rows; row += kTileRows) {
      const int64_t rows = std::min(kTileRows, block.rows - row);
      pack_strip(from(block.a, row, k), rows, terms, strip);
      for (int64_t panel = 0, column = 0; column < block.columns; ++panel, column += kTileColumns) {
        // Each of the first tiles fetches a row of the next strip.
        const int64_t next =
            std::min(row + kTileRows + std::min(panel, kTileRows - 1), block.rows - 1);
        const int64_t* upcoming = block.a.at(next, k);
        alignas(64) double tile[kTileRows * kTileColumns];
        kMultiplyTile(strip, panels + (panel * kPanelPitch), terms,
                      block.a.column_step == 1 ? upcoming : reinterpret_cast<int64_t*>(strip),
                      tile);
        for (int64_t i = 0; i < rows; ++i) {
          add_row(tile + (i * kTileColumns), std::min(kTileColumns, block.columns - column), k == 0,
                  block.result + ((row + i) * block.result_step) + column);
        }
      }
    }
  }
}

// A tile needs all the registers, which it does not get if it is inlined.
[[gnu::noinline]] void portable_tile(const double* strip, const double* panel, int64_t terms,
                                     const int64_t* upcoming, double* tile) {
  multiply_tile<2>(strip, panel, terms, upcoming, tile);
}

#ifdef __x86_64__
[[gnu::noinline, gnu::target("avx2,fma")]] void avx2_tile(const double* strip, const double* panel,
                                                          int64_t terms, const int64_t* upcoming,
                                                          double* tile) {
  multiply_tile<4>(strip, panel, terms, upcoming, tile);
}

[[gnu::target("avx2,fma")]] void multiply_block_with_avx2(const Block& block, double* scratch) {
  multiply_block<4, avx2_tile>(block, scratch);
}
#endif

void dispatch_block(const Block& block, double* scratch) {
#ifdef __x86_64__
  if (instruction_set() >= InstructionSet::kAvx2 && __builtin_cpu_supports("fma")) {
    return multiply_block_with_avx2(block, scratch);
  }
#endif
  multiply_block<2, portable_tile>(block, scratch);
}

// The size of each of `parts` nearly equal parts, as a multiple of `unit`.
int64_t part_size(int64_t total, int64_t parts, int64_t unit) {
  return divide_up(divide_up(total, parts), unit) * unit;
}

}  // namespace

bool suits_doubles(const Product& product) noexcept {
  return std::max(product.a.bits, product.b.bits) <= kWidestOperand &&
         exact_terms(product) >= std::min(product.depth(), kFewestTerms);
}

void multiply_in_doubles(Workspace& space, const Product& product) {
  const int64_t rows = product.rows();
  const int64_t columns = product.columns();
  const int64_t depth = product.depth();
  const int64_t terms = part_size(depth, divide_up(depth, exact_terms(product)), 1);
  const int64_t width = part_size(columns, divide_up(columns, kBlockColumns), kTileColumns);
  const int64_t across = divide_up(columns, width);

  // Each block of rows converts `b` again, so rows are split only to keep the threads busy.
  const auto threads = static_cast<int64_t>(space.team.size());
  const bool is_shared = threads > 1 && product.result.count() > kLeastTaskTerms / depth;
  const int64_t wanted = is_shared ? divide_up(2 * threads, product.batch() * across) : 1;
  const int64_t height = part_size(rows, wanted, kTileRows);
  const int64_t down = divide_up(rows, height);

  const auto scratch = space.pool.take((is_shared ? threads : 1) * kScratchSize * sizeof(double));
  const auto run_block = [&](size_t task, size_t worker) {
    const auto index = static_cast<int64_t>(task);
    const int64_t item = index / (across * down);
    const int64_t row = index % down * height;
    const int64_t column = index / down % across * width;
    Block block{matrix_at(product.a, item),
                matrix_at(product.b, item),
                product.result.as() + (((item * rows) + row) * columns) + column,
                columns,
                std::min(height, rows - row),
                std::min(width, columns - column),
                depth,
                terms};
    block.a.data = block.a.at(row, 0);
    block.b.data = block.b.at(0, column);
    dispatch_block(block, reinterpret_cast<double*>(scratch.get()) + (worker * kScratchSize));
  };
  const size_t tasks = product.batch() * across * down;
  if (is_shared) return space.team.run(tasks, run_block);
  for (size_t task = 0; task < tasks; ++task) run_block(task, 0);
}

}  // namespace onnxkit::fixed::exact

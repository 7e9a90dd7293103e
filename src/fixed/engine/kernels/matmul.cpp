// MatMul takes the quickest way that the widths of its operands make exact.

#include <algorithm>

#include "fixed/engine/kernels/kernel.h"
#include "fixed/engine/kernels/product.h"
#include "onnxkit/fixed/range.h"
#include "support/strings.h"

namespace onnxkit::fixed::exact {
namespace {

// With fewer rows than this, converting the operands to doubles costs more than it saves.
constexpr int64_t kFewestRowsForDoubles = 3;

View swap_last_axes(View view) {
  std::swap(view.dims[view.rank() - 2], view.dims.back());
  std::swap(view.strides[view.rank() - 2], view.strides.back());
  return view;
}

View with_unit_axis(View view, std::ptrdiff_t axis) {
  view.dims.insert(view.dims.begin() + axis, 1);
  view.strides.insert(view.strides.begin() + axis, 0);
  return view;
}

Span<int64_t> batch_of(const View& view) { return {view.dims.data(), view.rank() - 2}; }

View with_batch(const View& view, Sizes batch) {
  batch.insert(batch.end(), view.dims.end() - 2, view.dims.end());
  return broadcast(view, batch);
}

// Whether no sum of products, in any order, can leave int64.
bool cannot_overflow(const Product& product) {
  const int digits = product.a.bits + product.b.bits - 2;
  return digits < 63 && (product.depth() >> (63 - digits)) == 0;
}

// The number of binary digits that holds the sum of the magnitudes in any row, if that is below 64.
int digits_of_row_sums(Workspace& space, View view) {
  const int64_t depth = view.dims.back();
  view = without_repeats(std::move(view));
  const int64_t rows = view.dims[view.rank() - 2];
  const auto sum_rows = [&](int64_t first, int64_t end, Tally& tally) {
    for (int64_t row = first; row < end; ++row) {
      const Matrix matrix = matrix_at(view, row / rows);
      const int64_t* values = matrix.at(row % rows, 0);
      Wide sum = depth;  // digits_of() is one short of the magnitude of a negative number.
      for (int64_t k = 0; k < depth; ++k) sum += digits_of(values[k * matrix.column_step]);
      tally.digits |= static_cast<uint64_t>(std::min<Wide>(sum, UINT64_MAX));
    }
  };
  const Tally tally = tally_shared(space, view.count() / view.dims.back(), depth, sum_rows);
  return 64 - std::countl_zero(tally.digits);
}

// The same from a pass over the operands, which gains several bits where few weights are large.
bool cannot_overflow_by_sums(Workspace& space, const Product& product) {
  return digits_of_row_sums(space, product.a) + product.b.bits <= 64 ||
         digits_of_row_sums(space, swap_last_axes(product.b)) + product.a.bits <= 64;
}

// --- In int64, for a few rows. ---

struct RowLoop {
  template <int kVectorBytes>
  ONNXKIT_INLINE static void run(Matrix a, Matrix b, int64_t depth, int64_t columns,
                                 int64_t* __restrict out) {
    if (b.column_step == 1 && columns > 1) {
      std::fill_n(out, columns, 0);
      for (int64_t k = 0; k < depth; ++k) {
        const int64_t factor = *a.at(0, k);
        const int64_t* row = b.at(k, 0);
        for (int64_t i = 0; i < columns; ++i) out[i] += factor * row[i];
      }
      return;
    }
    for (int64_t i = 0; i < columns; ++i) {
      const int64_t* column = b.at(0, i);
      int64_t sum = 0;
      for (int64_t k = 0; k < depth; ++k) sum += *a.at(0, k) * column[k * b.row_step];
      out[i] = sum;
    }
  }
};

// Calls `task(row of a, columns of b, their number, out, tally)` for pieces of rows of the result.
template <typename Task>
Tally for_row_pieces(Workspace& space, const Product& product, int64_t width, const Task& task) {
  const int64_t rows = product.rows();
  const int64_t columns = product.columns();
  const int64_t across = divide_up(columns, width);
  const auto run_pieces = [&](int64_t first, int64_t end, Tally& tally) {
    // The rows change fastest, so that the same columns of `b` stay in the cache.
    for (int64_t piece = first; piece < end; ++piece) {
      const int64_t item = piece / (rows * across);
      const int64_t row = piece % rows;
      const int64_t column = piece / rows % across * width;
      Matrix a = matrix_at(product.a, item);
      Matrix b = matrix_at(product.b, item);
      a.data = a.at(row, 0);
      b.data = b.at(0, column);
      task(a, b, std::min(width, columns - column),
           product.result.as() + (((item * rows) + row) * columns) + column, tally);
    }
  };
  return tally_shared(space, product.batch() * rows * across,
                      product.depth() * std::min(width, columns), run_pieces);
}

void multiply_in_integers(Workspace& space, const Product& product) {
  for_row_pieces(space, product, 256,
                 [&](Matrix a, Matrix b, int64_t columns, int64_t* out, Tally& /*tally*/) {
                   run_vectorized<RowLoop>(a, b, product.depth(), columns, out);
                 });
}

// --- In more than 128 bits, for anything. ---

// Only the whole sum has to fit. It is `sum + laps * 2^128`.
int64_t checked_dot(const int64_t* a, const int64_t* b, int64_t depth, Tally& tally) {
  Wide sum = 0;
  int64_t laps = 0;
  for (int64_t k = 0; k < depth; ++k) {
    if (__builtin_add_overflow(sum, Wide{a[k]} * b[k], &sum)) [[unlikely]] {
      laps += sum < 0 ? 1 : -1;
    }
  }
  tally.overflows |= laps != 0 || sum != static_cast<int64_t>(sum);
  return static_cast<int64_t>(sum);
}

View with_contiguous_rows(Workspace& space, const View& view) {
  if (view.strides.back() == 1) return view;
  View distinct = without_repeats(view);
  distinct.dims.back() = view.dims.back();
  return broadcast(duplicate(space, distinct), view.dims);
}

Tally multiply_widely(Workspace& space, Product product) {
  product.a = with_contiguous_rows(space, product.a);
  product.b = swap_last_axes(with_contiguous_rows(space, swap_last_axes(product.b)));
  return for_row_pieces(space, product, 16,
                        [&](Matrix a, Matrix b, int64_t columns, int64_t* out, Tally& tally) {
                          for (int64_t i = 0; i < columns; ++i) {
                            out[i] = checked_dot(a.data, b.at(0, i), product.depth(), tally);
                          }
                        });
}

// --- In doubles twice, with the wider operand as `high * 2^shift + low`. ---

template <typename Function>
View transformed(Workspace& space, const View& view, int bits, const Function& function) {
  View result = duplicate(space, without_repeats(view));
  space.share(result.count(), 1, [&](int64_t first, int64_t end) {
    std::transform(result.as() + first, result.as() + end, result.as() + first, function);
  });
  result.bits = bits;
  return broadcast(std::move(result), view.dims);
}

// Given that the product cannot overflow, each half always suits doubles. The sums of one half may
// wrap around, which the other then undoes.
void multiply_in_halves(Workspace& space, const Product& product) {
  View Product::* const wider = product.a.bits > product.b.bits ? &Product::a : &Product::b;
  const View& whole = product.*wider;
  const int shift = whole.bits / 2;
  const int64_t mask = (int64_t{1} << shift) - 1;
  Product half = product;
  half.*wider = transformed(space, whole, shift + 1, [=](int64_t x) { return x & mask; });
  multiply_in_doubles(space, half);
  half.*wider =
      transformed(space, whole, whole.bits - shift, [=](int64_t x) { return x >> shift; });
  half.result = allocate(space, DataType::kInt64, product.result.dims);
  multiply_in_doubles(space, half);
  space.share(half.result.count(), 1, [&](int64_t first, int64_t end) {
    int64_t* low = product.result.as();
    std::transform(low + first, low + end, half.result.as() + first, low + first,
                   [=](int64_t sum, int64_t high) { return wrapping_sum(sum, high << shift); });
  });
}

void compute_product(Workspace& space, Product product) {
  // A column and a row are laid out alike, so the transposed product gives the same result.
  if (product.columns() == 1) {
    product = {swap_last_axes(product.b), swap_last_axes(product.a), product.result};
  }
  const bool is_thin = product.rows() < kFewestRowsForDoubles;
  if (!cannot_overflow(product) || (!is_thin && !suits_doubles(product))) {
    measure(space, product.a);
    measure(space, product.b);
  }
  if (!cannot_overflow(product) && !cannot_overflow_by_sums(space, product)) {
    return conclude(multiply_widely(space, product), product.result);
  }
  if (is_thin) return multiply_in_integers(space, product);
  if (suits_doubles(product)) return multiply_in_doubles(space, product);
  multiply_in_halves(space, product);
}

}  // namespace

Matrix matrix_at(const View& view, int64_t index) noexcept {
  Matrix matrix{view.as(), view.strides[view.rank() - 2], view.strides.back()};
  for (size_t axis = view.rank() - 2; axis-- > 0; index /= view.dims[axis]) {
    matrix.data += index % view.dims[axis] * view.strides[axis];
  }
  return matrix;
}

bool matmul(Call& call) {
  const View& left = call.input(0);
  const View& right = call.input(1);
  View a = left.rank() == 1 ? with_unit_axis(left, 0) : left;
  const View b = right.rank() == 1 ? with_unit_axis(right, 1) : right;
  if (a.rank() == 0 || b.rank() == 0 || a.dims.back() != b.dims[b.rank() - 2]) {
    throw ShapeError(strformat("the shapes {} and {} cannot be multiplied",
                               dims_to_string(left.dims), dims_to_string(right.dims)));
  }
  Sizes batch = broadcast_dims(batch_of(a), batch_of(b));
  Sizes dims = batch;
  if (left.rank() > 1) dims.push_back(a.dims[a.rank() - 2]);
  if (right.rank() > 1) dims.push_back(b.dims.back());
  View& result = call.outputs[0] = allocate(call.space, DataType::kInt64, std::move(dims));

  if (result.count() == 0 || a.dims.back() == 0) {
    std::fill_n(result.as(), result.count(), 0);
  } else {
    // Matrices that meet the same `b` are one tall matrix.
    if (auto tall = try_reshape(a, {a.count() / a.dims.back(), a.dims.back()});
        tall && b.rank() == 2) {
      a = std::move(*tall);
      batch.clear();
    }
    compute_product(call.space, {with_batch(a, batch), with_batch(b, batch), result});
  }
  measure(call.space, result);
  return true;
}

}  // namespace onnxkit::fixed::exact

#pragma once

#include "fixed/engine/kernels/view.h"
#include "tensor/recipes/dispatch.h"

namespace onnxkit::fixed::exact {

struct Matrix {
  const int64_t* data;
  int64_t row_step;
  int64_t column_step;

  const int64_t* at(int64_t row, int64_t column) const noexcept {
    return data + (row * row_step) + (column * column_step);
  }
};

/// The operands of a MatMul, of shapes [batch..., rows, depth] and [batch..., depth, columns], and
/// its dense result. No size is 0.
struct Product {
  View a;
  View b;
  View result;

  int64_t rows() const noexcept { return a.dims[a.rank() - 2]; }
  int64_t depth() const noexcept { return a.dims.back(); }
  int64_t columns() const noexcept { return b.dims.back(); }
  int64_t batch() const noexcept { return result.count() / (rows() * columns()); }
};

ONNXKIT_INLINE int64_t wrapping_sum(int64_t a, int64_t b) noexcept {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}

/// Of a view with at least two axes, counted through all the others.
Matrix matrix_at(const View& view, int64_t index) noexcept;

/// Whether multiply_in_doubles() is exact and quick for operands of these widths.
bool suits_doubles(const Product& product) noexcept;
/// Adds as many terms in doubles as stay within 2^53, and those sums as integers, modulo 2^64.
void multiply_in_doubles(Workspace& space, const Product& product);

}  // namespace onnxkit::fixed::exact

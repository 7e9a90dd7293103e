#pragma once

#include <vector>

#include "onnxkit/fixed/handler.h"

namespace onnxkit::fixed::linear {

/// One side of a sum of products.
struct Factor {
  Term term;
  /// How its elements are laid out, which need not be the term's own shape.
  Dims shape;
  /// For each of those axes, whether the sum runs over it.
  std::vector<bool> is_summed;
};

/// Holds for each sum of products of `weights` with numbers from `x`, and for each partial sum.
Range sum_range(const Layer& layer, const Range& x, const Factor& weights);
/// The same for two factors, either of which may be constant.
Range sum_range(const Layer& layer, const Factor& a, const Factor& b);

/// A MatMul of reals or of integers, whose sums lie in `range`.
Term matrix_product(Layer& layer, const Term& a, const Term& b, const Range& range);
/// Sets the output of either kind.
void set_matrix_product(Layer& layer, const Term& product);

}  // namespace onnxkit::fixed::linear

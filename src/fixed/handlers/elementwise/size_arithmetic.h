#pragma once

#include "onnxkit/fixed/builder.h"

// Arithmetic whose result is about to be rounded to a whole number. Each result is within 1/S of
// the true one, and is whole only if that is. So it rounds down or up to the same number; and, if
// halves_survive(), to the same nearest one.

namespace onnxkit::fixed {

bool halves_survive(const Scheme& scheme);

/// a / b at S, for two terms at one scale. A divisor of 0 gives 0.
Term divide_for_rounding(Builder& builder, const Term& a, const Term& b);

/// Whole numbers at S times floats, at S, with the product rounded as a float's is: 1000 * 0.7f is
/// 700, though 0.7f is less than 0.7. needs_float_product() must hold of `factors`.
Term multiply_as_floats(Builder& builder, const Term& sizes, const Tensor& factors);

}  // namespace onnxkit::fixed

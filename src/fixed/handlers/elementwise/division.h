#pragma once

#include "onnxkit/fixed/builder.h"

// Quotients of int64 terms, for divisors of any sign. A divisor of 0 gives 0.

namespace onnxkit::fixed {

/// -1, 0 or 1.
Term sign_of(Builder& builder, const Term& x);

/// |x|, and 1 for 0: what the Builder takes as a divisor.
Term positive_divisor(Builder& builder, const Term& x);

/// a * S / b, rounded once as the scheme says. For two reals at one scale, it is their quotient at
/// S.
Term divide_reals(Builder& builder, const Term& a, const Term& b);

/// The integer nearest to x / divisor; of two, the even one. The divisor must be positive.
Term divide_to_even(Builder& builder, const Term& x, const Term& divisor);

}  // namespace onnxkit::fixed

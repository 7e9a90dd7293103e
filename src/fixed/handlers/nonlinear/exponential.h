#pragma once

#include <cstdint>

#include "fixed/handlers/nonlinear/real.h"
#include "onnxkit/fixed/builder.h"

namespace onnxkit::fixed {

/// e^-t, as the function of a Curve.
Real falling_exp(Real t);

/// e^x, both at S. Where the result does not fit, its last product overflows.
Term exponential(Builder& builder, const Term& x);

/// The logarithm, at S, of an x at `scale`. An x below 1 counts as 1.
Term logarithm(Builder& builder, const Term& x, int64_t scale);

}  // namespace onnxkit::fixed

#pragma once

#include <functional>

#include "onnxkit/fixed/quantize.h"

namespace onnxkit::fixed {

/// The error of the model under a scheme. Once that is known to pass `limit`, it may give any
/// number between the two. It throws QuantizeError for a scheme that does not work.
using ErrorMeasure = std::function<double(const Scheme& scheme, double limit)>;

/// `scheme` with the smallest exponent whose error is at most `max_error`. Throws QuantizeError.
Scheme find_smallest_exponent(Scheme scheme, double max_error, const ErrorMeasure& measure);

}  // namespace onnxkit::fixed

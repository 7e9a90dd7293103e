#pragma once

#include <span>

#include "onnxkit/fixed/quantize.h"

namespace onnxkit::fixed {

/// Throws ArgumentError unless the model accepts each set of inputs as it is.
void check_calibration(const Model& model, std::span<const Feeds> runs);

}  // namespace onnxkit::fixed

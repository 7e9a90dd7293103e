#pragma once

#include "onnxkit/fixed/quantize.h"

namespace onnxkit::fixed {

/// Throws ArgumentError for options that are wrong in themselves or together, or that name what the
/// model lacks.
void check_options(const Model& model, const QuantizeOptions& options);

}  // namespace onnxkit::fixed

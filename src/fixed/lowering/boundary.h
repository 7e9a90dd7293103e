#pragma once

#include "fixed/lowering/translation.h"
#include "onnxkit/analysis/shapes.h"

// The inputs and outputs of the quantized model. Both functions add its real ports to
// `description`, and throw QuantizeError for one that cannot be quantized.

namespace onnxkit::fixed {

void lower_inputs(const Graph& source, const ShapeAnalysis& facts, Translation& translation,
                  Description& description);
void lower_outputs(const Graph& source, const ShapeAnalysis& facts, Translation& translation,
                   Description& description);

}  // namespace onnxkit::fixed

#pragma once

#include "convert.h"
#include "onnxkit/passes/optimize.h"

namespace onnxkit::python {

/// From the tuple that onnxkit.optimize() makes of its arguments.
OptimizeOptions as_optimize_options(nb::handle arguments);

}  // namespace onnxkit::python

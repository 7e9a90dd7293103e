#pragma once

#include "analysis/check/reporter.h"
#include "onnxkit/analysis/check.h"

// The parts of check(), in the order that they run.

namespace onnxkit::checking {

/// The model's own fields, and the opset imports of the model and its functions.
void check_header(Reporter& reporter);

/// Every graph, function, node, attribute and tensor on its own, and each node against its schema.
void check_contents(Reporter& reporter, const CheckOptions& options);

/// What only inference can tell.
void check_inferred(Reporter& reporter);

}  // namespace onnxkit::checking

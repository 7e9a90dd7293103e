#pragma once

#include "convert.h"
#include "onnxkit/analysis/problem.h"

namespace onnxkit::python {

/// A tuple of the fields of onnxkit.Problem, in their order.
nb::object problem_to_python(const Problem& problem);

}  // namespace onnxkit::python

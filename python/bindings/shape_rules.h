#pragma once

#include <cstdint>

#include "onnxkit/ops/schema.h"

namespace onnxkit::python {

/// A rule that calls the one which onnxkit._shape_rules has for this version of the operator. It
/// holds no Python object.
ShapeRule python_shape_rule(OpId op, int64_t since_version);

}  // namespace onnxkit::python

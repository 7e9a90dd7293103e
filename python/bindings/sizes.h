#pragma once

#include "convert.h"
#include "onnxkit/ops/fact.h"
#include "onnxkit/passes/shapes.h"

namespace onnxkit::python {

/// An int if it is a number, else an Expr.
nb::object size_to_python(const Expr& size);
nb::object sizes_to_python(const Dims& sizes);

/// From an int or an Expr, or from None, which is unknown.
Expr as_size(nb::handle size);
Dims as_sizes(nb::handle sizes);

/// From what onnxkit._inference.pins_to_native() gives.
SizePins as_pins(nb::handle pins);

}  // namespace onnxkit::python

#pragma once

#include "onnxkit/ops/call.h"

namespace onnxkit {

/// The multiply-accumulates of one node, given the shape of its first output, which may be null.
/// The result is unknown if a size is. Throws ShapeError to give another reason for no count.
using MacFormula = Expr (*)(const OpCall& call, const Dims* output);

/// Null for an operator that has none.
MacFormula find_mac_formula(OpId op);

}  // namespace onnxkit

#pragma once

#include "onnxkit/fixed/handler.h"

// Integers and bools of the float model, which keep their types.

namespace onnxkit::fixed {

inline constexpr Range kTruthRange{0, 1};

/// An operator whose result has the type of its first input. `exact` ignores wrapping around.
Term emit_in_type(Builder& builder, OpId op, Span<Term> inputs, const Range& exact,
                  Span<Ref<Attr>> attrs = {});

/// Between integer types and bool. It writes nothing if `x` has that type.
Term cast_integer(Builder& builder, const Term& x, DataType dtype);

/// An input as int64, the one type for which ONNX Runtime has all that the Builder writes. Throws
/// Unsupported for uint64.
Term wide_input(Layer& layer, size_t index);

/// Sets the first output from int64, whichever type it has.
void set_from_wide(Layer& layer, const Term& term);

}  // namespace onnxkit::fixed

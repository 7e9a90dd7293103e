#pragma once

#include "onnxkit/ir/type.h"
#include "onnxkit/tensor/array.h"
#include "runtime/ort.h"

// Between onnxkit's values and ONNX Runtime's.

namespace onnxkit::runtime {

/// It is never released.
const OrtMemoryInfo& ort_memory_info(Place place);

/// Not always the same number. Throws RuntimeError for a type that ONNX Runtime lacks.
ONNXTensorElementDataType ort_element_type(DataType dtype);

/// Over the array's memory, which the caller keeps alive. Only strings are copied.
Owned<OrtValue> to_ort_value(const Array& array);
/// The same for a datum that passed check_input() for a port of this type. Null for an empty
/// optional, which is given to ONNX Runtime by leaving the input out.
Owned<OrtValue> to_ort_value(const Datum& datum, const Type& type);

/// A tensor of numbers keeps the value and shares its memory, wherever that is; the rest is copied.
/// Null is an empty optional.
Datum from_ort_value(Owned<OrtValue> value);

/// Whether any tensor in the datum has a byte in common with the array.
bool overlap(const Datum& datum, const Array& array) noexcept;

}  // namespace onnxkit::runtime

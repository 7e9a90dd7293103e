#pragma once

#include "format/text/writer.h"
#include "onnxkit/ir/type.h"

namespace onnxkit::text {

/// Writes nothing and returns false if the type is null or of no known kind. `owner` is the name of
/// the value or the attribute, for errors.
bool print_type(const Type* type, const Shape* shape, std::string_view owner, Writer& out);

/// Refuses one from a newer ONNX.
void print_element_type(DataType dtype, std::string_view owner, Writer& out);

}  // namespace onnxkit::text

#pragma once

#include <string>
#include <string_view>

#include "onnxkit/ops/fact.h"

namespace onnxkit {

/// A type as schemas spell it: "tensor(float)", "seq(tensor(int64))", "map(int64, float)". Empty if
/// some part of it is not known.
std::string type_string(const Type& type);
std::string type_string(const Fact& fact);

/// The reverse, without a shape. Nothing is known of text that is no type, such as "T".
Fact fact_of_type_string(std::string_view text);

}  // namespace onnxkit

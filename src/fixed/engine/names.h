#pragma once

#include <string>
#include <string_view>

#include "onnxkit/ir/node.h"

// Reading the names that fixed/conventions.h describes.

namespace onnxkit::fixed::exact {

/// Empty if the name has no separator.
std::string_view layer_prefix(std::string_view name);

/// Empty unless the name is LAYER::LOCAL. In a function, for which `layer` is empty, all are local.
std::string_view local_part(std::string_view name, std::string_view layer);

/// The local name of a node's output. A quotient that is the output of its layer is named as that,
/// so it is known by its remainder.
std::string local_name(const Value& value, std::string_view layer);

bool names_a_division(std::string_view local);

}  // namespace onnxkit::fixed::exact

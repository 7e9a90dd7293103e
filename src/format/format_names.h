#pragma once

#include <string_view>

#include "onnxkit/format/options.h"

namespace onnxkit {

/// By the name that the onnx package has for it. Throws ArgumentError with the choices.
Format format_named(std::string_view name);
std::string_view format_name(Format format) noexcept;

}  // namespace onnxkit

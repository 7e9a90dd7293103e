#pragma once

#include <string>
#include <string_view>

#include "onnxkit/support/span.h"

namespace onnxkit {

/// The candidate that `name` is most likely a slip for, or the start of; empty if none is near.
std::string_view nearest_name(std::string_view name, Span<std::string_view> candidates);

/// Such as "there is no pass named 'fix-name'; did you mean 'fix-names'?".
std::string unknown_name_message(std::string_view kind, std::string_view name,
                                 Span<std::string_view> candidates);

}  // namespace onnxkit

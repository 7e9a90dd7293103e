#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// What the readers of all the text formats share.

namespace onnxkit {

std::string_view without_byte_order_mark(std::string_view text) noexcept;

/// "line 3, column 7". A column counts characters, not bytes.
std::string describe_position(std::string_view text, size_t position);

/// A FormatError with the position, and with the likely cause if this is not UTF-8 text at all.
[[noreturn]] void throw_syntax_error(std::string_view text, size_t position,
                                     std::string_view message);

/// For a number that from_chars found out of range: it reports one that is too small just as it
/// does one that is too large. Rounds the first kind, and returns false for the second.
bool round_tiny(std::string_view token, float& value);
bool round_tiny(std::string_view token, double& value);

}  // namespace onnxkit

#pragma once

// The rest of fmt is slow to compile, so only strings.cpp sees it.
#if __has_include(<fmt/base.h>)
#include <fmt/base.h>
#else
#include <fmt/core.h>
#endif

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace onnxkit {

std::string vstrformat(fmt::string_view pattern, fmt::format_args args);

/// fmt::format for strings and numbers.
template <typename... Args>
std::string strformat(fmt::format_string<const Args&...> pattern, const Args&... args) {
  return vstrformat(pattern.get(), fmt::make_format_args(args...));
}

/// Makes untrusted text safe to show: control characters, marks that reorder text and bytes that
/// are not UTF-8 become escapes such as `\x1b`.
std::string escape(std::string_view text);

/// `text` escaped, shortened if very long, and in single quotes: how messages cite a name.
std::string quote(std::string_view text);

/// The length of the well-formed UTF-8 character that starts `text`, or 0 if there is none.
size_t utf8_length(std::string_view text) noexcept;

/// "[2,3]".
std::string dims_to_string(std::span<const int64_t> dims);

}  // namespace onnxkit

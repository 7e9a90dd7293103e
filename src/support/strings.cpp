#define FMT_HEADER_ONLY
#include "support/strings.h"

#include <fmt/format.h>

#include "support/utf8.h"

namespace onnxkit {
namespace {

constexpr size_t kLongestQuote = 400;

bool is_unsafe(char32_t code) noexcept {
  const bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
  const bool breaks_or_reorders = code == 0x200E || code == 0x200F ||
                                  (code >= 0x2028 && code <= 0x202E) ||
                                  (code >= 0x2066 && code <= 0x2069);
  return control || breaks_or_reorders;
}

}  // namespace

std::string vstrformat(fmt::string_view pattern, fmt::format_args args) {
  return fmt::vformat(pattern, args);
}

size_t utf8_length(std::string_view text) noexcept {
  if (text.empty()) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const size_t length = size_t{2} + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
  if (text.size() < length) return 0;
  for (const char byte : text.substr(1, length - 1)) {
    if ((static_cast<unsigned char>(byte) & 0xC0U) != 0x80) return 0;
  }
  const char32_t code = code_point(text.substr(0, length));
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  return overlong || !is_character(code) ? 0 : length;
}

std::string escape(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const size_t length = utf8_length(text);
    const std::string_view character = text.substr(0, length == 0 ? 1 : length);
    const auto code = static_cast<uint32_t>(code_point(character));
    if (length != 0 && !is_unsafe(code)) {
      result += character;
    } else {
      result += length > 1 ? strformat("\\u{:04x}", code) : strformat("\\x{:02x}", code);
    }
    text.remove_prefix(character.size());
  }
  return result;
}

std::string quote(std::string_view text) {
  return strformat("'{}{}'", escape(text.substr(0, kLongestQuote)),
                   text.size() > kLongestQuote ? "..." : "");
}

std::string dims_to_string(std::span<const int64_t> dims) {
  std::string text = "[";
  for (const int64_t dim : dims) {
    if (text.size() > 1) text += ',';
    text += std::to_string(dim);
  }
  return text + ']';
}

}  // namespace onnxkit

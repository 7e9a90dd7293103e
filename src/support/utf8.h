#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/strings.h"

namespace onnxkit {

inline bool is_utf8(std::string_view text) noexcept {
  unsigned char all_bits = 0;
  for (const char byte : text) all_bits |= static_cast<unsigned char>(byte);
  if (all_bits < 0x80) return true;
  while (const size_t length = utf8_length(text)) text.remove_prefix(length);
  return text.empty();
}

/// Whether Unicode allows this code point in text. Surrogates are not characters.
constexpr bool is_character(uint64_t code) noexcept {
  return code < 0xD800 || (code >= 0xE000 && code <= 0x10FFFF);
}

/// Of one well-formed character, or else of a single byte.
inline char32_t code_point(std::string_view character) noexcept {
  const auto lead = static_cast<unsigned char>(character[0]);
  if (character.size() == 1) return lead;
  char32_t code = lead & (0x7FU >> character.size());
  for (const char byte : character.substr(1)) {
    code = (code << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  return code;
}

inline void append_utf8(char32_t code, std::string& out) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  unsigned rest = 1 + static_cast<unsigned>(code >= 0x800) + static_cast<unsigned>(code >= 0x10000);
  out += static_cast<char>((0xFF80U >> rest) | (code >> (6 * rest)));
  while (rest-- > 0) out += static_cast<char>(0x80U | ((code >> (6 * rest)) & 63U));
}

}  // namespace onnxkit

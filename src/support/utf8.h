#pragma once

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

}  // namespace onnxkit

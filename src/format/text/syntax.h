#pragma once

#include <cstdint>
#include <string_view>

#include "onnxkit/tensor/data_type.h"

// The facts about the syntax that the parser and the printer must agree on.

namespace onnxkit::text {

constexpr bool is_digit(char c) noexcept { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) noexcept {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
constexpr bool starts_word(char c) noexcept { return is_letter(c) || c == '_'; }
constexpr bool continues_word(char c) noexcept { return starts_word(c) || is_digit(c); }

/// Whether it can be written without quotes.
bool is_word(std::string_view text) noexcept;
/// Whether a type starts with it.
bool is_type_word(std::string_view word) noexcept;
/// "inf", "infinity" or "nan", in any case.
bool is_float_word(std::string_view word) noexcept;

/// How the elements of a numeric tensor are listed: as the entries of the typed field that
/// onnx.proto gives to their type.
struct ElementLayout {
  uint32_t field;
  /// How much of the tensor's data one entry stands for.
  unsigned bits;
  /// Whether an entry that is an integer is printed with a sign.
  bool is_signed;
};

/// The type must have a bit width.
ElementLayout element_layout(DataType dtype) noexcept;

/// How many entries list that many elements. The type must be known.
uint64_t entry_count(DataType dtype, uint64_t element_count) noexcept;

}  // namespace onnxkit::text

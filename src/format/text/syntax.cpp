#include "format/text/syntax.h"

#include <algorithm>

#include "format/typed_fields.h"
#include "onnxkit/tensor/tensor.h"

namespace onnxkit::text {

bool is_word(std::string_view text) noexcept {
  return !text.empty() && starts_word(text[0]) && std::ranges::all_of(text, continues_word);
}

bool is_type_word(std::string_view word) noexcept {
  return parse_data_type(word) || word == "seq" || word == "map" || word == "optional" ||
         word == "sparse_tensor" || word == "opaque";
}

bool is_float_word(std::string_view word) noexcept {
  const auto spells = [word](std::string_view lower) {
    return std::ranges::equal(word, lower, [](char a, char b) { return a == b || a == b - 32; });
  };
  return spells("inf") || spells("infinity") || spells("nan");
}

ElementLayout element_layout(DataType dtype) noexcept {
  const uint32_t field = typed_field_for(dtype);
  const auto bits = static_cast<unsigned>(bit_width(dtype)) / (is_complex(dtype) ? 2 : 1);
  // Elements of 2 and 4 bits are listed as packed bytes, but those of 6 bits one by one.
  if (bits <= 4) return {field, 8, false};
  return {field, bits, is_integer(dtype) && is_signed(dtype)};
}

uint64_t entry_count(DataType dtype, uint64_t element_count) noexcept {
  if (is_complex(dtype)) return 2 * element_count;
  if (dtype != DataType::kString && bit_width(dtype) <= 4) return byte_size(dtype, element_count);
  return element_count;
}

}  // namespace onnxkit::text

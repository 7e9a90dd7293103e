#include "format/text/tensor_parser.h"

#include <array>
#include <bit>
#include <string>

#include "format/fields.h"
#include "format/text/syntax.h"
#include "onnxkit/support/error.h"
#include "support/endian.h"
#include "support/strings.h"

namespace onnxkit::text {
namespace {

template <typename Bits>
void append_fixed(std::string& out, Bits bits) {
  std::array<std::byte, sizeof bits> encoded{};
  store_little_endian(bits, encoded);
  out.append(to_chars(encoded));
}

// Reads entries up to the closing brace, and returns their number.
template <typename Entry>
uint64_t read_entries(Scanner& in, const Entry& entry) {
  uint64_t count = 0;
  in.items('}', [&] {
    entry();
    ++count;
  });
  return count;
}

bool is_packed(DataType dtype) { return bit_width(dtype) == 2 || bit_width(dtype) == 4; }

// The entries of a type of up to 32 bits, for which the field has room to spare.
uint64_t read_narrow_integers(Scanner& in, DataType dtype, std::string& out) {
  const ElementLayout layout = element_layout(dtype);
  const int64_t half = int64_t{1} << (layout.bits - 1);
  // A packed byte of signed elements may be written with a sign or without.
  const int64_t lowest = is_integer(dtype) && is_signed(dtype) ? -half : 0;
  int64_t highest = (layout.is_signed ? half : 2 * half) - 1;
  if (dtype == DataType::kBool) highest = 1;

  std::string what = "an integer";
  std::string target(to_string(dtype));
  if (is_packed(dtype) || is_floating_point(dtype)) {
    target = (is_packed(dtype) ? "a packed byte of " : "a bit pattern of ") + target;
    what += strformat(" ({})", target);
  }
  return read_entries(in, [&] {
    const size_t position = in.position();
    const int64_t value = in.int64(what);
    if (value < lowest || value > highest) {
      in.fail_at(position, strformat("{} does not fit in {}, which goes from {} to {}", value,
                                     target, lowest, highest));
    }
    append_varint(out, static_cast<uint64_t>(value));
  });
}

uint64_t read_numbers(Scanner& in, DataType dtype, std::string& out) {
  if (element_layout(dtype).field == field::tensor::kFloatData) {
    return read_entries(
        in, [&] { append_fixed(out, std::bit_cast<uint32_t>(in.float32("a number"))); });
  }
  if (element_layout(dtype).field == field::tensor::kDoubleData) {
    return read_entries(
        in, [&] { append_fixed(out, std::bit_cast<uint64_t>(in.float64("a number"))); });
  }
  if (dtype == DataType::kInt64) {
    return read_entries(in,
                        [&] { append_varint(out, static_cast<uint64_t>(in.int64("an integer"))); });
  }
  if (dtype == DataType::kUint64) {
    return read_entries(in, [&] { append_varint(out, in.uint64("an integer with no sign")); });
  }
  return read_narrow_integers(in, dtype, out);
}

uint64_t read_elements(Scanner& in, DataType dtype, WireWriter& out) {
  if (in.accept('}')) return 0;
  if (dtype == DataType::kString) {
    return read_entries(in, [&] { out.bytes(field::tensor::kStringData, in.string("a string")); });
  }
  uint64_t count = 0;
  out.message(element_layout(dtype).field,
              [&] { count = read_numbers(in, dtype, out.structure()); });
  return count;
}

uint64_t required_entries(const Scanner& in, const ParsedType& type) {
  if (!type.is_sized_tensor() || !is_known(type.dtype())) {
    in.fail_at(type.position(),
               "a constant needs an element type and a number for each dimension, as in "
               "float[2,3], or no brackets if it is a scalar");
  }
  try {
    return entry_count(type.dtype(), element_count(type.dims()));
  } catch (const Error& error) {
    in.fail_at(type.position(), error.what());
  }
}

std::string_view entry_noun(DataType dtype) {
  if (is_complex(dtype)) return "numbers (real and imaginary parts)";
  return is_packed(dtype) ? "packed bytes" : "elements";
}

}  // namespace

void read_tensor_content(Scanner& in, const ParsedType& type, std::string_view name,
                         WireWriter& out) {
  const uint64_t required = required_entries(in, type);
  for (const int64_t dim : type.dims()) out.integer(field::tensor::kDims, dim);
  out.integer(field::tensor::kDataType, static_cast<int64_t>(type.dtype()));
  out.bytes(field::tensor::kName, name);

  const size_t position = in.position();
  if (in.accept('{')) {
    if (const uint64_t count = read_elements(in, type.dtype(), out); count != required) {
      in.fail_at(position,
                 strformat("the number of {} must be {} for {}{}, but is {}",
                           entry_noun(type.dtype()), required, to_string(type.dtype()),
                           type.dims().empty() ? "" : dims_to_string(type.dims()), count));
    }
  } else if (in.peek() == '[') {
    read_string_pairs(in, field::tensor::kExternalData, out);
    out.integer(field::tensor::kDataLocation, field::tensor::kExternalLocation);
  } else if (required != 0) {
    in.fail_expecting("'{' and the tensor's elements");
  }
}

void read_string_pairs(Scanner& in, uint32_t field, WireWriter& out) {
  in.expect("[");
  in.items_or_none(']', [&] {
    out.message(field, [&] {
      out.bytes(field::entry::kKey, in.string("a key in double quotes"));
      in.expect(":");
      out.bytes(field::entry::kValue, in.string("a value in double quotes"));
    });
  });
}

}  // namespace onnxkit::text

#include "format/arrays/npy.h"

#include <array>
#include <charconv>
#include <cstring>

#include "onnxkit/tensor/elements.h"
#include "support/endian.h"
#include "support/utf8.h"

namespace onnxkit::arrays {
namespace {

constexpr std::array<std::pair<DataType, std::string_view>, 14> kNumpyCodes = {{
    {DataType::kBool, "b1"},
    {DataType::kInt8, "i1"},
    {DataType::kInt16, "i2"},
    {DataType::kInt32, "i4"},
    {DataType::kInt64, "i8"},
    {DataType::kUint8, "u1"},
    {DataType::kUint16, "u2"},
    {DataType::kUint32, "u4"},
    {DataType::kUint64, "u8"},
    {DataType::kFloat16, "f2"},
    {DataType::kFloat, "f4"},
    {DataType::kDouble, "f8"},
    {DataType::kComplex64, "c8"},
    {DataType::kComplex128, "c16"},
}};

// Empty if NumPy lacks the type.
std::string_view own_code(DataType dtype) {
  const auto* const found =
      std::ranges::find(kNumpyCodes, dtype, [](auto entry) { return entry.first; });
  return found == kNumpyCodes.end() ? std::string_view() : found->second;
}

size_t stored_width(DataType dtype) { return static_cast<size_t>(bit_width(dtype) + 7) / 8; }

struct ElementForm {
  DataType dtype = DataType::kUndefined;
  uint64_t width = 0;
  /// The size of the numbers in an element, which the byte order applies to.
  size_t unit = 1;
};

ElementForm form_of(const NpyHeader& header) {
  std::string_view code = header.code;
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  if (code.starts_with('O')) {
    throw FormatError(
        "it holds Python objects, which are never unpickled; for text, use dtype=str");
  }
  if (!header.field.empty()) {
    const DataType dtype = parse_data_type(header.field).value_or(DataType::kUndefined);
    const size_t width = stored_width(dtype);
    if (width == 0 || !own_code(dtype).empty() || code != strformat("u{}", width)) {
      throw FormatError("it holds a structured type, which no tensor can have");
    }
    return {dtype, width, width};
  }
  for (const auto& [dtype, known] : kNumpyCodes) {
    const size_t width = stored_width(dtype);
    if (code == known) return {dtype, width, is_complex(dtype) ? width / 2 : width};
  }
  // numpy.save() loses the names of the types of ml_dtypes, but only one of them has this code.
  if (code == "V2") return {DataType::kBfloat16, 2, 2};
  if (code == "V1" || code == "f1") {
    throw FormatError(
        "it holds bytes of no stated type; save x.view([('float8e4m3fn', 'u1')]), say");
  }
  if (code.starts_with('S') || code.starts_with('U')) {
    uint32_t length = 0;
    const auto [end, error] = std::from_chars(code.data() + 1, code.data() + code.size(), length);
    const size_t unit = code.starts_with('U') ? 4 : 1;
    if (error == std::errc() && end == code.data() + code.size()) {
      return {DataType::kString, uint64_t{length} * unit, unit};
    }
  }
  throw FormatError(strformat("no tensor can have its type, {}", quote(header.code)));
}

// In Fortran order, the first axis changes fastest.
void read_fortran_order(ByteStream& in, const std::vector<int64_t>& shape, size_t width,
                        MutableBytes out) {
  struct Axis {
    size_t size;
    size_t stride;
    size_t index = 0;
  };
  std::vector<Axis> axes;
  size_t stride = out.size();
  for (const int64_t size : shape) {
    if (size > 1) axes.push_back({static_cast<size_t>(size), stride /= static_cast<size_t>(size)});
  }
  size_t target = 0;
  while (in.remaining() > 0) {
    const std::string piece =
        in.read_text(std::min<uint64_t>(in.remaining(), width * (65536 / width + 1)));
    for (size_t source = 0; source < piece.size(); source += width) {
      std::memcpy(&out[target], &piece[source], width);
      for (Axis& axis : axes) {
        target += axis.stride;
        if (++axis.index < axis.size) break;
        target -= axis.stride * std::exchange(axis.index, 0);
      }
    }
  }
}

// The text must be UTF-8.
std::string to_utf32(std::string_view text) {
  std::string out;
  while (const size_t length = utf8_length(text)) {
    const char32_t code = code_point(text.substr(0, length));
    for (int shift = 0; shift < 32; shift += 8) out += static_cast<char>(code >> shift);
    text.remove_prefix(length);
  }
  return out;
}

Array decode_strings(Bytes bytes, const std::vector<int64_t>& shape, const ElementForm& form) {
  Array array = Array::allocate(DataType::kString, shape);
  for (std::string& text : array.strings()) {
    const Bytes element = bytes.first(form.width);
    bytes = bytes.subspan(form.width);
    if (form.unit == 1) text = to_chars(element);
    for (size_t i = 0; form.unit > 1 && i < element.size(); i += form.unit) {
      const uint64_t code = load_little_endian(element.subspan(i, form.unit));
      if (!is_character(code)) throw FormatError("one of its strings is not Unicode");
      append_utf8(static_cast<char32_t>(code), text);
    }
    text.resize(text.find_last_not_of('\0') + 1);
  }
  return array;
}

NpyParts encode_strings(const Array& array, NpyHeader header) {
  const std::span<const std::string> strings = array.strings();
  const bool is_unicode = std::ranges::all_of(strings, is_utf8);
  const auto stored = [&](const std::string& text) { return is_unicode ? to_utf32(text) : text; };
  const size_t unit = is_unicode ? 4 : 1;
  size_t width = unit;
  uint64_t unpadded = 0;
  for (const std::string& text : strings) {
    if (text.ends_with('\0')) throw FormatError("NumPy drops the zero byte that ends a string");
    const size_t size = stored(text).size();
    width = std::max(width, size);
    unpadded += size + unit;
  }
  if (strings.size() > most_array_bytes(unpadded) / width) {
    throw LimitError(strformat("NumPy would pad each of its {} strings to {} bytes; use .pb",
                               strings.size(), width));
  }
  std::string bytes;
  for (size_t i = 0; i < strings.size(); ++i) (bytes += stored(strings[i])).resize((i + 1) * width);
  header.code = strformat("{}{}", is_unicode ? "<U" : "|S", width / unit);
  return {std::move(header), Buffer::own(std::move(bytes))};
}

}  // namespace

Array read_npy_elements(const NpyHeader& header, ByteStream& in, Allowance& allowance) {
  const ElementForm form = form_of(header);
  const uint64_t count = element_count(header.shape);
  const uint64_t size = in.remaining();
  if (form.width > 0 && count > size / form.width) throw FormatError("it is truncated");
  if (count * form.width != size) {
    throw FormatError(strformat("it has {} bytes after its elements", size - count * form.width));
  }
  allowance.take(size);
  if (form.dtype == DataType::kString) allowance.take(count, sizeof(std::string));

  const bool is_direct = bit_width(form.dtype) >= 8;
  Array array = is_direct ? Array::allocate(form.dtype, header.shape)
                          : Array::allocate(DataType::kUint8, {static_cast<int64_t>(size)});
  const MutableBytes bytes = array.bytes();
  if (header.is_fortran_order) {
    read_fortran_order(in, header.shape, form.width, bytes);
  } else {
    in.read(bytes);
  }
  if (header.code.starts_with('>')) swap_bytes(bytes, form.unit);
  if (form.dtype == DataType::kBool) {
    for (std::byte& value : bytes) value = value == std::byte{0} ? value : std::byte{1};
  }
  if (is_direct) return array;
  if (form.dtype == DataType::kString) return decode_strings(bytes, header.shape, form);
  return Array::from_tensor(*Tensor::from_unpacked(form.dtype, header.shape, bytes));
}

NpyParts encode_npy(const Array& array) {
  NpyHeader header{.shape = {array.dims().begin(), array.dims().end()}};
  const DataType dtype = array.dtype();
  if (dtype == DataType::kString) return encode_strings(array, std::move(header));
  const size_t width = stored_width(dtype);
  std::string code(own_code(dtype));
  if (code.empty()) {
    code = strformat("u{}", width);
    header.field = to_string(dtype);
  }
  header.code = (width > 1 ? "<" : "|") + code;
  if (bit_width(dtype) >= 8) return {std::move(header), {array.bytes(), array.owner()}};
  const std::vector<uint8_t> unpacked = to_unpacked(*array.to_tensor());
  return {std::move(header), Buffer::own({unpacked.begin(), unpacked.end()})};
}

}  // namespace onnxkit::arrays

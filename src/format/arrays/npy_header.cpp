#include "format/arrays/npy_header.h"

#include <charconv>
#include <set>

#include "onnxkit/support/limits.h"
#include "support/endian.h"

namespace onnxkit::arrays {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr size_t kNpyAlignment = 64;

// The header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  NpyHeader parse() {
    NpyHeader header;
    std::set<std::string_view> keys;
    expect("{");
    items("}", [&] {
      const std::string_view key = text();
      expect(":");
      if (!keys.insert(key).second) fail();
      if (key == "descr") {
        type(header);
      } else if (key == "fortran_order") {
        header.is_fortran_order = accept("True");
        if (!header.is_fortran_order) expect("False");
      } else if (key == "shape") {
        expect("(");
        items(")", [&] { header.shape.push_back(size()); });
      } else {
        fail();
      }
    });
    skip_space();
    if (keys.size() != 3 || !rest_.empty()) fail();
    return header;
  }

 private:
  [[noreturn]] void fail() const {
    throw FormatError("its header is damaged at " +
                      (rest_.empty() ? "the end" : quote(rest_.substr(0, 16))));
  }

  void skip_space() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail();
  }

  template <typename Item>
  void items(std::string_view closing, const Item& item) {
    while (!accept(closing)) {
      item();
      if (accept(",")) continue;
      expect(closing);
      break;
    }
  }

  std::string_view text() {
    const bool is_double = accept("\"");
    if (!is_double) expect("'");
    const size_t end = rest_.find(is_double ? '"' : '\'');
    if (end == std::string_view::npos) fail();
    const std::string_view content = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return content;
  }

  int64_t size() {
    int64_t number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (error != std::errc() || number < 0) fail();
    rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
    accept("L");  // Python 2 wrote this.
    return number;
  }

  void type(NpyHeader& header) {
    if (!accept("[")) {
      header.code = text();
      return;
    }
    const auto require = [](bool is_met) {
      if (!is_met) throw FormatError("it holds a structured type, which no tensor can have");
    };
    require(accept("("));
    header.field = text();
    require(!header.field.empty() && accept(",") && !accept("["));
    header.code = text();
    require(accept(")") && accept("]"));
  }

  std::string_view rest_;
};

}  // namespace

NpyHeader read_npy_header(ByteStream& in) {
  if (in.read_text(std::min<uint64_t>(kNpyMagic.size(), in.remaining())) != kNpyMagic) {
    throw FormatError("it is not a .npy file");
  }
  const std::string version = in.read_text(2);
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    throw FormatError(strformat("version {}.{} of the .npy format is not supported",
                                static_cast<uint8_t>(version[0]),
                                static_cast<uint8_t>(version[1])));
  }
  const uint64_t size = load_little_endian(to_bytes(in.read_text(version[0] == 1 ? 2 : 4)));
  if (size > limits::kMaxNpyHeader)
    throw FormatError("its header is too long for that of a tensor");
  return HeaderParser(in.read_text(size)).parse();
}

std::string encode_npy_header(const NpyHeader& header) {
  std::string shape;
  for (const int64_t size : header.shape) shape += strformat("{}, ", size);
  if (!shape.empty()) shape.resize(shape.size() - (header.shape.size() == 1 ? 1 : 2));
  std::string text =
      strformat("{{'descr': {}, 'fortran_order': {}, 'shape': ({}), }}",
                header.field.empty() ? strformat("'{}'", header.code)
                                     : strformat("[('{}', '{}')]", header.field, header.code),
                header.is_fortran_order ? "True" : "False", shape);

  std::string start = std::string(kNpyMagic) + std::string("\1\0\0\0", 4);
  text.append(kNpyAlignment - 1 - (start.size() + text.size()) % kNpyAlignment, ' ') += '\n';
  if (text.size() > limits::kMaxNpyHeader) throw FormatError("it has too many dimensions");
  store_little_endian(text.size(), std::as_writable_bytes(std::span(start)).last(2));
  return start + text;
}

}  // namespace onnxkit::arrays

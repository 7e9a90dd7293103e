#include "format/proto/reader.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "format/syntax_error.h"
#include "format/text/syntax.h"
#include "format/wire_reader.h"
#include "onnxkit/support/limits.h"
#include "support/chunks.h"
#include "support/endian.h"
#include "support/nearest_name.h"
#include "support/strings.h"
#include "support/utf8.h"

namespace onnxkit::proto {
namespace {

bool continues_token(char c) { return text::continues_word(c) || c == '.' || c == '-' || c == '+'; }

template <typename Row>
std::string did_you_mean(std::string_view name, std::span<const Row> rows) {
  std::vector<std::string_view> names;
  names.reserve(rows.size());
  for (const Row& row : rows) names.push_back(row.name);
  const std::string_view nearest = nearest_name(name, names);
  return nearest.empty() ? "" : strformat("; did you mean {}?", quote(nearest));
}

std::string_view describe_value(const Field& field) {
  if (field.is_real()) return "a number";
  if (field.kind == Kind::kEnum) return "a name or an integer";
  if (field.kind == Kind::kMessage) return "'{'";
  return field.is_numeric() ? "an integer" : "a string";
}

}  // namespace

Reader::Reader(std::string_view text, Format format, const TextProgress& passed)
    : text_(without_byte_order_mark(text)), is_json_(format == Format::kJson), passed_(passed) {
  // Growing would hold two copies for a moment, while room that is never touched costs nothing.
  wire().reserve(std::min<uint64_t>(text.size(), limits::kMaxMessageBytes));
  advance(0);
}

std::string_view Reader::peek_token() const noexcept {
  size_t end = position_;
  while (end < text_.size() && continues_token(text_[end])) ++end;
  return text_.substr(position_, end - position_);
}

void Reader::advance(size_t count) {
  for (position_ += count; !at_end(); ++position_) {
    const char c = text_[position_];
    if (c == '#' && !is_json_) {
      position_ = std::min(text_.find_first_of("\r\n", position_), text_.size()) - 1;
    } else if (c != ' ' && (c < '\t' || c > '\r')) {
      break;
    }
  }
  report_progress();
}

void Reader::report_progress() {
  if (position_ - reported_ < kChunkBytes) return;
  if (passed_) passed_(position_ - reported_);
  reported_ = position_;
}

bool Reader::accept(char c) {
  if (peek() != c) return false;
  advance(1);
  return true;
}

void Reader::expect(char c) {
  if (!accept(c)) fail_expecting(quote({&c, 1}));
}

std::string_view Reader::plain_run(size_t start, char close) {
  report_progress();
  const std::string_view rest = text_.substr(position_, kChunkBytes);
  const auto ends_run = [&](char c) {
    return c == close || c == '\\' || c == '\n' ||
           (is_json_ && static_cast<unsigned char>(c) < ' ');
  };
  const std::string_view run(rest.begin(), std::ranges::find_if(rest, ends_run));
  if (run.empty() && peek() != close && peek() != '\\') {
    if (at_end() || peek() == '\n' || peek() == '\r') {
      fail_at(start, "this string has no closing quote on its line");
    }
    fail_at(position_, "a control character in a string must be escaped");
  }
  position_ += run.size();
  return run;
}

uint32_t Reader::escape_digits(size_t escape, int base, size_t least, size_t most) {
  const std::string_view digits = text_.substr(position_, most);
  uint32_t value = 0;
  const size_t count =
      std::from_chars(digits.data(), digits.data() + digits.size(), value, base).ptr -
      digits.data();
  if (count < least) fail_at(escape, "this escape has too few digits");
  position_ += count;
  return value;
}

void Reader::unicode_escape(size_t escape, size_t digits, std::string& out) {
  uint32_t code = escape_digits(escape, 16, digits, digits);
  if (code >= 0xD800 && code < 0xDC00 && text_.substr(position_).starts_with("\\u")) {
    position_ += 2;
    const uint32_t low = escape_digits(escape, 16, 4, 4);
    if (low >= 0xDC00 && low < 0xE000) code = 0x10000 + ((code - 0xD800) << 10U) + (low - 0xDC00);
  }
  if (!is_character(code)) {
    fail_at(escape, "this escape is not a Unicode character");
  }
  append_utf8(code, out);
}

const Field& Reader::field_named(const MessageType& type, std::string_view name,
                                 size_t start) const {
  for (const Field& field : type.fields) {
    if (field.name == name || (is_json_ && field.json_name == name)) return field;
  }
  fail_at(start, strformat("{} has no field named {}{}", type.name, quote(name),
                           did_you_mean(name, type.fields)));
}

void Reader::note_given(const MessageType& type, const Field& field, Given& given,
                        size_t start) const {
  const uint64_t bit = uint64_t{1} << static_cast<size_t>(&field - type.fields.data());
  if ((given.fields & bit) != 0 && (is_json_ || !field.is_repeated())) {
    fail_at(start, strformat("{} is given twice in one {}", quote(field.name), type.name));
  }
  given.fields |= bit;
  if (field.label != Label::kOneOf) return;
  if (given.one_of) {
    fail_at(start, strformat("{} cannot have both {} and {}", type.name, quote(given.one_of->name),
                             quote(field.name)));
  }
  given.one_of = &field;
}

void Reader::add_tag(const Field& field) {
  if (field.label != Label::kPacked) append_varint(wire(), key_of(field.number, field.wire_type()));
}

void Reader::add_integer(const Field& field, bool negative, uint64_t magnitude, size_t start) {
  uint64_t largest = negative ? 0 : UINT64_MAX;
  if (field.kind != Kind::kUint64) {
    largest = (uint64_t{1} << (field.kind == Kind::kInt64 ? 63U : 31U)) - (negative ? 0 : 1);
  }
  if (magnitude > largest) fail_range(field, start);
  const uint64_t bits = negative ? 0 - magnitude : magnitude;
  if (field.kind == Kind::kEnum && !field.enum_type().find(static_cast<int32_t>(bits))) {
    fail_range(field, start);
  }
  add_tag(field);
  append_varint(wire(), bits);
}

// A float is rounded by way of a double, as protobuf does it, and as its writers expect.
void Reader::add_real(const Field& field, double value, size_t start) {
  std::array<std::byte, 8> bytes{};
  const auto narrow = static_cast<float>(value);
  const bool is_float = field.kind == Kind::kFloat;
  if (is_json_ && is_float && std::isinf(narrow) && !std::isinf(value)) fail_range(field, start);
  store_little_endian(is_float ? std::bit_cast<uint32_t>(narrow) : std::bit_cast<uint64_t>(value),
                      bytes);
  add_tag(field);
  wire().append(to_chars(bytes).substr(0, is_float ? 4 : 8));
}

void Reader::add_enum(const Field& field, std::string_view name, size_t start) {
  const EnumType& type = field.enum_type();
  const EnumValue* value = type.find(name);
  if (!value) {
    fail_at(start, strformat("{} has no value named {}{}", type.name, quote(name),
                             did_you_mean(name, type.values)));
  }
  out_.integer(field.number, value->number);
}

std::optional<double> Reader::parse_real(std::string_view token, size_t start) const {
  const char* last = token.data() + token.size();
  double value = 0;
  const auto [end, error] = std::from_chars(std::to_address(token.begin()), last, value);
  if (token.empty() || end != last || token.back() == ')') return std::nullopt;
  if (error == std::errc() || round_tiny(token, value)) return value;
  if (is_json_) fail_at(start, quote(token) + " is too large a number");
  return std::copysign(std::numeric_limits<double>::infinity(), value);
}

std::string Reader::finish() {
  if (!at_end()) fail_expecting("the end of the text");
  return std::move(wire());
}

void Reader::fail_at(size_t position, std::string_view message) const {
  throw_syntax_error(text_, position, message);
}

void Reader::fail_expecting(std::string_view what) const {
  constexpr size_t kLongestShown = 40;
  const std::string_view rest = text_.substr(position_, kLongestShown);
  size_t length = std::max({peek_token().size(), utf8_length(rest), size_t{1}});
  if (peek() == '"') length = std::min(rest.find('"', 1), rest.size()) + 1;
  fail_at(position_, strformat("expected {}, but found {}", what,
                               at_end() ? "the end of the text" : quote(rest.substr(0, length))));
}

void Reader::fail_value(const Field& field, size_t start) {
  position_ = start;
  fail_expecting(strformat("{} for {}", describe_value(field), quote(field.name)));
}

void Reader::fail_range(const Field& field, size_t start) const {
  fail_at(start, "this number is out of range for " + quote(field.name));
}

void Reader::fail_too_deep() const {
  throw LimitError(strformat("{}: messages are nested more than {} deep",
                             describe_position(text_, position_), limits::kMaxMessageDepth));
}

}  // namespace onnxkit::proto

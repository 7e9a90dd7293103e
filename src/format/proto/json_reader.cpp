// A general JSON parser would hold each tensor's text in memory, and could not say where a field
// of the wrong name or kind is.

#include <charconv>
#include <cmath>

#include "format/proto/base64.h"
#include "format/proto/reader.h"
#include "format/text/syntax.h"
#include "support/strings.h"
#include "support/utf8.h"

namespace onnxkit {
namespace proto {
namespace {

class JsonReader : Reader {
 public:
  JsonReader(std::string_view text, const TextProgress& passed)
      : Reader(text, Format::kJson, passed) {}

  std::string read(const MessageType& type) {
    expect('{');
    members(type);
    return finish();
  }

 private:
  void members(const MessageType& type) {
    Given given;
    items('}', [&] {
      const size_t start = position_;
      if (peek() != '"') fail_expecting("the name of a field in double quotes");
      const Field& field = field_named(type, short_string(), start);
      expect(':');
      if (peek_token() == "null") {
        advance(4);
        return;
      }
      note_given(type, field, given, start);
      if (field.is_repeated()) {
        list(field);
      } else {
        value(field);
      }
    });
  }

  void list(const Field& field) {
    if (!accept('[')) fail_expecting("a list for " + quote(field.name));
    if (accept(']')) return;
    elements(field, [&] { items(']', [&] { value(field); }); });
  }

  void value(const Field& field) {
    const size_t start = position_;
    if (field.is_numeric()) {
      number(field);
    } else if (field.kind == Kind::kMessage) {
      if (!accept('{')) fail_value(field, start);
      nested(field, [&] { members(field.message_type()); });
    } else if (peek() != '"') {
      fail_value(field, start);
    } else if (field.kind == Kind::kBytes) {
      out_.message(field.number, [&] { base64(field); });
    } else {
      if (!is_utf8(short_string())) fail_at(start, "this string is not UTF-8, as JSON must be");
      out_.bytes(field.number, scratch_);
    }
  }

  void base64(const Field& field) {
    const size_t start = position_;
    Base64Decoder decoder;
    bool is_valid = true;
    string([&](std::string_view piece) { is_valid = is_valid && decoder.add(piece, wire()); });
    if (!is_valid || !decoder.is_whole()) {
      fail_at(start, strformat("{} holds bytes, and this is not base64", quote(field.name)));
    }
  }

  // Any number may be in quotes.
  void number(const Field& field) {
    const size_t start = position_;
    const bool is_quoted = peek() == '"';
    std::string_view token = is_quoted ? short_string() : peek_token();
    if (!is_quoted) advance(token.size());
    if (token.starts_with('+') && !token.starts_with("+-")) token.remove_prefix(1);
    if (field.kind == Kind::kEnum && is_quoted && !token.empty() && text::starts_word(token[0])) {
      add_enum(field, token, start);
    } else if (!field.is_real()) {
      integer(field, token, start);
    } else if (const auto real = parse_real(token, start)) {
      add_real(field, *real, start);
    } else {
      fail_value(field, start);
    }
  }

  // 100.0 and 1e2 are integers too. Only the second has to pass through a double.
  void integer(const Field& field, std::string_view token, size_t start) {
    const bool negative = token.starts_with('-');
    const char* last = token.data() + token.size();
    uint64_t magnitude = 0;
    const auto [end, error] = std::from_chars(token.data() + (negative ? 1 : 0), last, magnitude);
    const std::string_view rest(end, last);
    const bool is_plain = rest.empty() || (rest[0] == '.' && rest.find_first_not_of('0', 1) ==
                                                                 std::string_view::npos);
    if (error != std::errc() || !is_plain) {
      const auto real = parse_real(token, start);
      if (!real || *real != std::trunc(*real)) fail_value(field, start);
      if (std::fabs(*real) >= 0x1p64) fail_range(field, start);
      magnitude = static_cast<uint64_t>(std::fabs(*real));
    }
    add_integer(field, negative, magnitude, start);
  }

  // The result is valid until the next call.
  std::string_view short_string() {
    scratch_.clear();
    string([&](std::string_view piece) { scratch_ += piece; });
    return scratch_;
  }

  template <typename Take>
  void string(const Take& take) {
    const size_t start = position_++;
    while (peek() != '"') {
      if (peek() == '\\') {
        take(escaped());
      } else {
        take(plain_run(start, '"'));
      }
    }
    advance(1);
  }

  std::string escaped() {
    constexpr std::string_view kLetters = "\"\\/bfnrt";
    constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
    const size_t start = position_++;
    const char letter = peek();
    const size_t index = kLetters.find(letter);
    if (index == std::string_view::npos && letter != 'u') {
      fail_at(start, "JSON has no such escape; write a backslash twice");
    }
    ++position_;
    if (letter != 'u') return {kMeanings[index]};
    std::string character;
    unicode_escape(start, 4, character);
    return character;
  }

  std::string scratch_;
};

}  // namespace
}  // namespace proto

std::string json_to_wire(std::string_view text, std::string_view type, const TextProgress& passed) {
  return proto::JsonReader(text, passed).read(proto::message_type_named(type));
}

}  // namespace onnxkit

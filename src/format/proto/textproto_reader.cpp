#include <charconv>

#include "format/proto/reader.h"
#include "format/text/syntax.h"
#include "support/strings.h"

namespace onnxkit {
namespace proto {
namespace {

class TextProtoReader : Reader {
 public:
  TextProtoReader(std::string_view text, const TextProgress& passed)
      : Reader(text, Format::kTextProto, passed) {}

  std::string read(const MessageType& type) {
    Given given;
    while (!at_end()) entries(type, given, "the name of a field");
    return finish();
  }

 private:
  // Takes a field for as long as it repeats, so that a tensor's numbers make one packed run.
  void entries(const MessageType& type, Given& given, std::string_view expected) {
    if (!text::starts_word(peek())) fail_expecting(expected);
    const Field& field = field_named(type, peek_token(), position_);
    elements(field, [&] {
      do {
        note_given(type, field, given, position_);
        entry(field);
      } while (peek_token() == field.name);
    });
  }

  void entry(const Field& field) {
    advance(field.name.size());
    if (!accept(':') && field.kind != Kind::kMessage) fail_expecting("':'");
    if (field.is_repeated() && accept('[')) {
      items(']', [&] { value(field); });
    } else {
      value(field);
    }
    if (!accept(',')) accept(';');
  }

  void value(const Field& field) {
    if (field.is_numeric()) {
      number(field);
    } else if (field.kind == Kind::kMessage) {
      message(field);
    } else {
      if (!is_quote(peek())) fail_value(field, position_);
      out_.message(field.number, [&] {
        for (char next = peek(); is_quote(next); next = peek()) string(next);
      });
    }
  }

  void message(const Field& field) {
    const bool is_angled = accept('<');
    if (!is_angled && !accept('{')) fail_value(field, position_);
    nested(field, [&] {
      Given given;
      while (!accept(is_angled ? '>' : '}')) {
        entries(field.message_type(), given,
                is_angled ? "the name of a field or '>'" : "the name of a field or '}'");
      }
    });
  }

  void number(const Field& field) {
    const size_t start = position_;
    const bool negative = accept('-');
    if (!negative) accept('+');
    const std::string_view token = peek_token();
    if (token.empty() || token[0] == '-') fail_value(field, start);
    if (field.kind == Kind::kEnum && position_ == start && text::starts_word(token[0])) {
      add_enum(field, token, start);
    } else if (field.is_real()) {
      const double magnitude = real(field, token, start);
      add_real(field, negative ? -magnitude : magnitude, start);
    } else {
      add_integer(field, negative, integer(field, token, start), start);
    }
    advance(token.size());
  }

  double real(const Field& field, std::string_view token, size_t start) {
    auto result = parse_real(token, start);
    if (!result && (token.ends_with('f') || token.ends_with('F'))) {
      result = parse_real(token.substr(0, token.size() - 1), start);
    }
    const bool looks_octal = token.size() > 1 && token[0] == '0' && text::is_digit(token[1]);
    if (!result || looks_octal) fail_value(field, start);
    return *result;
  }

  uint64_t integer(const Field& field, std::string_view token, size_t start) {
    int base = token[0] == '0' ? 8 : 10;
    if (token.size() > 2 && (token.starts_with("0x") || token.starts_with("0X"))) {
      base = 16;
      token.remove_prefix(2);
    }
    const char* last = token.data() + token.size();
    uint64_t magnitude = 0;
    const auto [end, error] =
        std::from_chars(std::to_address(token.begin()), last, magnitude, base);
    if (end != last) fail_value(field, start);
    if (error != std::errc()) fail_range(field, start);
    return magnitude;
  }

  static bool is_quote(char c) noexcept { return c == '"' || c == '\''; }

  void string(char close) {
    const size_t start = position_++;
    while (true) {
      wire() += plain_run(start, close);
      if (peek() == close) break;
      if (peek() == '\\') escaped();
    }
    advance(1);
  }

  void escaped() {
    constexpr std::string_view kLetters = "\"'\\?abfnrtv";
    constexpr std::string_view kMeanings = "\"'\\?\a\b\f\n\r\t\v";
    const size_t start = position_++;
    const char letter = peek();
    if (letter >= '0' && letter <= '7') {
      const uint32_t byte = escape_digits(start, 8, 1, 3);
      if (byte > 0xFF) fail_at(start, "this escape is more than a byte");
      wire() += static_cast<char>(byte);
      return;
    }
    if (!at_end()) ++position_;
    if (letter == 'x' || letter == 'X') {
      wire() += static_cast<char>(escape_digits(start, 16, 1, 2));
    } else if (letter == 'u' || letter == 'U') {
      unicode_escape(start, letter == 'u' ? 4 : 8, wire());
    } else if (const size_t index = kLetters.find(letter); index != std::string_view::npos) {
      wire() += kMeanings[index];
    } else {
      fail_at(start, "textproto has no such escape; write a backslash twice");
    }
  }
};

}  // namespace
}  // namespace proto

std::string textproto_to_wire(std::string_view text, std::string_view type,
                              const TextProgress& passed) {
  return proto::TextProtoReader(text, passed).read(proto::message_type_named(type));
}

}  // namespace onnxkit

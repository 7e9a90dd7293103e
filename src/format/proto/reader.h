#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "format/proto/proto_text.h"
#include "format/proto/table.h"
#include "onnxkit/support/limits.h"

namespace onnxkit::proto {

/// What reading JSON and textproto have in common: a cursor that is at the start of a token between
/// steps, the rules for fields and numbers, and the message being built.
class Reader {
 protected:
  /// The fields of one message that have been given.
  struct Given {
    uint64_t fields = 0;
    const Field* one_of = nullptr;
  };

  Reader(std::string_view text, Format format, const TextProgress& passed);

  bool at_end() const noexcept { return position_ == text_.size(); }
  /// 0 at the end.
  char peek() const noexcept { return at_end() ? '\0' : text_[position_]; }
  /// The word or the number that is next, if any.
  std::string_view peek_token() const noexcept;
  /// Steps over `count` bytes, and over the white space and comments after them.
  void advance(size_t count);
  bool accept(char c);
  void expect(char c);

  /// Calls `item` for each entry of a list with commas, and takes the bracket that closes it.
  template <typename Item>
  void items(char close, const Item& item) {
    if (accept(close)) return;
    do {
      item();
    } while (accept(','));
    if (!accept(close)) fail_expecting(std::string("',' or '") + close + "'");
  }

  /// In the string that `close` opened at `start`, takes a bounded run of characters that stand for
  /// themselves. It is empty at a backslash and at the closing quote.
  std::string_view plain_run(size_t start, char close);
  /// Takes from `least` to `most` digits of the escape that starts at `escape`.
  uint32_t escape_digits(size_t escape, int base, size_t least, size_t most);
  /// Takes the digits after \u or \U, and the second half of a surrogate pair.
  void unicode_escape(size_t escape, size_t digits, std::string& out);

  // In these, `start` is where an error points.
  const Field& field_named(const MessageType& type, std::string_view name, size_t start) const;
  void note_given(const MessageType& type, const Field& field, Given& given, size_t start) const;
  /// Each adds an element, with a tag unless the field is packed.
  void add_integer(const Field& field, bool negative, uint64_t magnitude, size_t start);
  void add_real(const Field& field, double value, size_t start);
  void add_enum(const Field& field, std::string_view name, size_t start);

  /// Puts what `body` adds in one run if the field is packed.
  template <typename Body>
  void elements(const Field& field, const Body& body) {
    if (field.label == Label::kPacked) {
      out_.message(field.number, body);
    } else {
      body();
    }
  }
  template <typename Body>
  void nested(const Field& field, const Body& body) {
    if (++depth_ > limits::kMaxMessageDepth) fail_too_deep();
    out_.message(field.number, body);
    --depth_;
  }
  std::string& wire() noexcept { return out_.structure(); }
  std::string finish();

  /// Nothing unless all of the token is a number. A finite one that is too large is an error in
  /// JSON.
  std::optional<double> parse_real(std::string_view token, size_t start) const;

  [[noreturn]] void fail_at(size_t position, std::string_view message) const;
  [[noreturn]] void fail_expecting(std::string_view what) const;
  [[noreturn]] void fail_value(const Field& field, size_t start);
  [[noreturn]] void fail_range(const Field& field, size_t start) const;

  std::string_view text_;
  size_t position_ = 0;
  WireWriter out_;

 private:
  void add_tag(const Field& field);
  void report_progress();
  [[noreturn]] void fail_too_deep() const;

  bool is_json_;
  const TextProgress& passed_;
  size_t reported_ = 0;
  size_t depth_ = 0;
};

}  // namespace onnxkit::proto

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace onnxkit::text {

/// A cursor that is always at the start of a token or at the end: white space and comments are
/// skipped after each step. Lines are counted only to report an error.
///
/// Where a method takes `what`, that is what the error says was expected.
class Scanner {
 public:
  explicit Scanner(std::string_view text);

  size_t position() const noexcept { return position_; }
  bool at_end() const noexcept { return position_ == text_.size(); }
  /// The next character, or 0 at the end.
  char peek() const noexcept { return at_end() ? '\0' : text_[position_]; }
  /// Empty unless a word is next.
  std::string_view peek_word() const noexcept;
  /// The character after the word or the string that is next.
  char peek_past_name() const;
  /// Whether an integer is next, as opposed to a number with a point or an exponent.
  bool at_integer() const noexcept;
  bool at_name() const noexcept;

  bool accept(char c) noexcept {
    if (peek() != c) return false;
    advance(1);
    return true;
  }
  void expect(std::string_view symbol, std::string_view what = {});
  void expect_end() const;

  /// Calls `item` for each entry of a list with commas, and takes the bracket that closes it.
  template <typename Item>
  void items(char close, const Item& item) {
    do {
      item();
    } while (accept(','));
    if (!accept(close)) fail_in_list(close);
  }
  template <typename Item>
  void items_or_none(char close, const Item& item) {
    if (!accept(close)) items(close, item);
  }

  std::string_view word(std::string_view what);
  /// The result is valid until the next string is read.
  std::string_view string(std::string_view what);
  /// A word or a string.
  std::string_view name(std::string_view what) { return peek() == '"' ? string(what) : word(what); }
  int64_t int64(std::string_view what);
  uint64_t uint64(std::string_view what);
  float float32(std::string_view what);
  double float64(std::string_view what);

  [[noreturn]] void fail_expecting(std::string_view what) const;
  [[noreturn]] void fail_at(size_t position, std::string_view message) const;

 private:
  void advance(size_t count) noexcept {
    position_ += count;
    if (const char next = peek(); next <= ' ' || next == '#') position_ = skip_blank(position_);
  }
  size_t skip_blank(size_t position) const noexcept;
  size_t end_of_string() const;
  std::string_view peek_token() const noexcept;
  template <typename Number>
  Number number(std::string_view what, std::string_view type);
  [[noreturn]] void fail_in_list(char close) const;

  std::string_view text_;
  size_t position_ = 0;
  char line_end_;
  std::string unescaped_;
};

}  // namespace onnxkit::text

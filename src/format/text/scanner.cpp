#include "format/text/scanner.h"

#include <algorithm>
#include <charconv>
#include <type_traits>

#include "format/syntax_error.h"
#include "format/text/syntax.h"
#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit::text {
namespace {

constexpr size_t kLongestToken = 40;

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool continues_number(char c) { return continues_word(c) || c == '.' || c == '-' || c == '+'; }

}  // namespace

Scanner::Scanner(std::string_view text)
    : text_(without_byte_order_mark(text)),
      line_end_(text.find('\n') == std::string_view::npos ? '\r' : '\n') {
  position_ = skip_blank(0);
}

size_t Scanner::skip_blank(size_t position) const noexcept {
  while (position < text_.size()) {
    if (is_space(text_[position])) {
      ++position;
    } else if (text_[position] == '#') {
      position = std::min(text_.find(line_end_, position), text_.size());
    } else {
      break;
    }
  }
  return position;
}

std::string_view Scanner::peek_word() const noexcept {
  if (!starts_word(peek())) return {};
  size_t end = position_ + 1;
  while (end < text_.size() && continues_word(text_[end])) ++end;
  return text_.substr(position_, end - position_);
}

// What an error shows of the text at the cursor, which is not at the end.
std::string_view Scanner::peek_token() const noexcept {
  if (starts_word(peek())) return peek_word();
  const std::string_view rest = text_.substr(position_);
  if (peek() == '"') return rest.substr(0, std::min(rest.find('"', 1), rest.size()) + 1);
  const size_t length = std::ranges::find_if_not(rest, continues_number) - rest.begin();
  return rest.substr(0, std::max({length, utf8_length(rest), size_t{1}}));
}

char Scanner::peek_past_name() const {
  const size_t next = skip_blank(peek() == '"' ? end_of_string() : position_ + peek_word().size());
  return next < text_.size() ? text_[next] : '\0';
}

bool Scanner::at_integer() const noexcept {
  const size_t first = position_ + (peek() == '-' ? 1 : 0);
  size_t end = first;
  while (end < text_.size() && is_digit(text_[end])) ++end;
  return end > first && (end == text_.size() || !continues_number(text_[end]));
}

bool Scanner::at_name() const noexcept { return starts_word(peek()) || peek() == '"'; }

void Scanner::expect(std::string_view symbol, std::string_view what) {
  if (!text_.substr(position_).starts_with(symbol)) {
    fail_expecting(what.empty() ? quote(symbol) : std::string(what));
  }
  advance(symbol.size());
}

void Scanner::expect_end() const {
  if (!at_end()) fail_expecting("the end of the text");
}

std::string_view Scanner::word(std::string_view what) {
  const std::string_view result = peek_word();
  if (result.empty()) fail_expecting(what);
  advance(result.size());
  return result;
}

size_t Scanner::end_of_string() const {
  for (size_t i = position_ + 1; i < text_.size(); i += text_[i] == '\\' ? 2 : 1) {
    if (text_[i] == '"') return i + 1;
  }
  fail_at(position_, "this string has no closing quote");
}

std::string_view Scanner::string(std::string_view what) {
  if (peek() != '"') fail_expecting(what);
  const size_t length = end_of_string() - position_;
  const std::string_view content = text_.substr(position_ + 1, length - 2);
  advance(length);
  if (content.find('\\') == std::string_view::npos) return content;

  // A backslash only protects the next byte: "\n" is the letter n.
  unescaped_.clear();
  for (size_t i = 0; i < content.size(); ++i) {
    if (content[i] == '\\') ++i;
    unescaped_ += content[i];
  }
  return unescaped_;
}

template <typename Number>
Number Scanner::number(std::string_view what, std::string_view type) {
  const char* first = text_.data() + position_;
  const char* last = text_.data() + text_.size();
  Number value{};
  const auto [end, error] = std::from_chars(first, last, value);
  if (end == first || (end != last && continues_number(*end))) fail_expecting(what);
  const std::string_view token(first, end - first);

  bool fits = error == std::errc();
  if constexpr (std::is_floating_point_v<Number>) {
    if (token.back() == ')') fail_at(position_, "a NaN cannot be given a payload");
    fits = fits || round_tiny(token, value);
  }
  if (!fits) fail_at(position_, strformat("{} does not fit in {}", quote(token), type));
  advance(token.size());
  return value;
}

int64_t Scanner::int64(std::string_view what) { return number<int64_t>(what, "int64"); }
uint64_t Scanner::uint64(std::string_view what) { return number<uint64_t>(what, "uint64"); }
float Scanner::float32(std::string_view what) { return number<float>(what, "float"); }
double Scanner::float64(std::string_view what) { return number<double>(what, "double"); }

void Scanner::fail_in_list(char close) const { fail_expecting(strformat("',' or '{}'", close)); }

void Scanner::fail_expecting(std::string_view what) const {
  std::string found = "the end of the text";
  if (!at_end()) {
    const std::string_view token = peek_token();
    found = quote(token.substr(0, kLongestToken)) + (token.size() > kLongestToken ? "..." : "");
    // It may be invisible, or look like something that would be allowed.
    if (utf8_length(token) > 1) found += " (not ASCII, so it is allowed only in double quotes)";
  }
  fail_at(position_, strformat("expected {}, but found {}", what, found));
}

void Scanner::fail_at(size_t position, std::string_view message) const {
  throw_syntax_error(text_, position, message);
}

}  // namespace onnxkit::text

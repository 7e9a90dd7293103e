#include "fixed/export/json_stream.h"

#include <array>
#include <charconv>
#include <cmath>

#include "support/chunks.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

// Takes one character off the front.
uint32_t take_code_point(std::string_view& text) {
  const size_t length = utf8_length(text);
  uint32_t code = static_cast<unsigned char>(text[0]);
  if (length == 0) code += 0xDC00;
  if (length > 1) code &= 0x7FU >> length;
  for (size_t i = 1; i < length; ++i) {
    code = code << 6U | (static_cast<unsigned char>(text[i]) & 0x3FU);
  }
  text.remove_prefix(std::max<size_t>(length, 1));
  return code;
}

std::string json_string(std::string_view text) {
  std::string result = "\"";
  while (!text.empty()) {
    const uint32_t code = take_code_point(text);
    if (code > 0xFFFF) {
      const uint32_t rest = code - 0x10000;
      result += strformat("\\u{:04x}\\u{:04x}", 0xD800 + (rest >> 10U), 0xDC00 + (rest & 0x3FFU));
    } else if (code < ' ' || code > '~') {
      result += strformat("\\u{:04x}", code);
    } else {
      if (code == '"' || code == '\\') result += '\\';
      result += static_cast<char>(code);
    }
  }
  return result + '"';
}

}  // namespace

JsonStream& JsonStream::key(std::string_view name) {
  value(name);
  pending_ += ':';
  needs_comma_ = false;
  return *this;
}

template <std::integral T>
void JsonStream::integer(T number) {
  std::array<char, 20> digits{};
  token({digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr});
}

void JsonStream::value(int64_t number) { integer(number); }

void JsonStream::value(uint64_t number) { integer(number); }

void JsonStream::value(double number) {
  const std::string text = std::isnan(number) ? "nan" : strformat("{}", number);
  std::isfinite(number) ? token(text) : value(text);
}

void JsonStream::value(std::string_view text) { token(json_string(text)); }

void JsonStream::finish() {
  pending_ += '\n';
  flush();
}

void JsonStream::token(std::string_view text) {
  if (pending_.size() >= kChunkBytes) flush();
  if (needs_comma_) pending_ += ',';
  if (breaks_line_) pending_ += '\n';
  pending_ += text;
  needs_comma_ = true;
  breaks_line_ = false;
}

void JsonStream::flush() {
  sink_.write(to_bytes(pending_));
  pending_.clear();
}

}  // namespace onnxkit::fixed

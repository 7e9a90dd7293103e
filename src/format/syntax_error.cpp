#include "format/syntax_error.h"

#include <algorithm>
#include <locale>
#include <sstream>

#include "format/foreign_files.h"
#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

// Why something that is not this kind of text at all fails to parse; else empty.
std::string_view foreign_content_hint(std::string_view text) {
  if (is_wide_text(text)) return "; the text is in UTF-16 or UTF-32, so save it as UTF-8";
  if (text.starts_with(kLfsPointerStart)) {
    return "; this is a Git LFS pointer, so run 'git lfs pull' to fetch the real file";
  }
  // Only a string may hold any byte.
  const std::string_view head = text.substr(0, 64);
  if (std::ranges::any_of(head.substr(0, head.find('"')),
                          [](unsigned char c) { return c < '\t'; })) {
    return "; this is binary data, not text (a binary model needs the extension .onnx)";
  }
  return {};
}

template <typename Float>
bool read_if_tiny(std::string_view token, Float& value) {
  std::istringstream stream{std::string(token)};
  stream.imbue(std::locale::classic());
  stream >> value;
  return value > -1 && value < 1;
}

}  // namespace

std::string_view without_byte_order_mark(std::string_view text) noexcept {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

std::string describe_position(std::string_view text, size_t position) {
  const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  std::string_view before = text.substr(0, position);
  const auto line = 1 + std::ranges::count(before, line_end);
  before.remove_prefix(before.rfind(line_end) + 1);
  size_t column = 1;
  for (; !before.empty(); ++column) before.remove_prefix(std::max<size_t>(utf8_length(before), 1));
  return strformat("line {}, column {}", line, column);
}

void throw_syntax_error(std::string_view text, size_t position, std::string_view message) {
  throw FormatError(strformat("{}: {}{}", describe_position(text, position), message,
                              foreign_content_hint(text)));
}

bool round_tiny(std::string_view token, float& value) { return read_if_tiny(token, value); }
bool round_tiny(std::string_view token, double& value) { return read_if_tiny(token, value); }

}  // namespace onnxkit

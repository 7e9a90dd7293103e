#include "format/text/writer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "format/text/syntax.h"

namespace onnxkit::text {
namespace {

// What "nan" reads as, without its sign.
constexpr uint32_t kPlainFloatNan = 0x7FC00000;
constexpr uint64_t kPlainDoubleNan = 0x7FF8000000000000;

bool is_dotted_word(std::string_view text) {
  for (size_t dot = text.find('.'); dot != std::string_view::npos; dot = text.find('.')) {
    if (!is_word(text.substr(0, dot))) return false;
    text.remove_prefix(dot + 1);
  }
  return is_word(text);
}

}  // namespace

void Writer::flush() {
  sink_.write(to_bytes(pending_));
  pending_.clear();
}

void Writer::new_line() {
  *this << "\n";
  pending_.append(2 * level_, ' ');
}

// The syntax has no escapes for bytes, so all but these two stand for themselves.
void Writer::string(std::string_view text) {
  *this << "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') pending_ += '\\';
    pending_ += c;
  }
  pending_ += '"';
}

void Writer::name(std::string_view text) {
  if (is_word(text)) {
    *this << text;
  } else {
    string(text);
  }
}

void Writer::dotted_name(std::string_view text) {
  if (is_dotted_word(text)) {
    *this << text;
  } else {
    string(text);
  }
}

void Writer::string_pairs(const Metadata& pairs) {
  *this << "[";
  join(pairs, ", ", [&](const Metadata::Entry& entry) {
    losses_.note_unknown_fields(entry.residue.unknown_fields);
    string(entry.key);
    *this << ": ";
    string(entry.value);
  });
  *this << "]";
}

// Returns what it wrote, which is valid until the next write.
template <typename Number>
std::string_view Writer::number(Number value) {
  std::array<char, 32> digits{};
  const size_t length =
      std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr - digits.data();
  *this << std::string_view(digits.data(), length);
  return std::string_view(pending_).substr(pending_.size() - length);
}

void Writer::int64(int64_t value) { number(value); }
void Writer::uint64(uint64_t value) { number(value); }

void Writer::float32(float value, bool as_float) {
  if (std::isnan(value)) {
    if (std::bit_cast<uint32_t>(std::fabs(value)) != kPlainFloatNan) {
      losses_.note(Loss::kNanPayload);
    }
    *this << (std::signbit(value) ? "-nan" : "nan");
    return;
  }
  const std::string_view written = number(value);
  if (as_float && written.find_first_of(".en") == std::string_view::npos) *this << ".0";
}

void Writer::float64(double value) {
  if (std::isnan(value)) {
    if (std::bit_cast<uint64_t>(std::fabs(value)) != kPlainDoubleNan) {
      losses_.note(Loss::kNanPayload);
    }
    *this << (std::signbit(value) ? "-nan" : "nan");
    return;
  }
  number(value);
}

}  // namespace onnxkit::text

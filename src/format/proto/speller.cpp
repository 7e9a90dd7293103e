#include "format/proto/speller.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "onnxkit/support/error.h"
#include "support/chunks.h"
#include "support/strings.h"
#include "support/utf8.h"

namespace onnxkit::proto {
namespace {

using Digits = std::array<char, 32>;

template <typename Number>
std::string_view shortest(Number value, Digits& digits) {
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

// Protobuf reads a float as a double first, and refuses one that is past the largest float.
bool survives_double(std::string_view text, float value) {
  double wide = 0;
  std::from_chars(text.data(), text.data() + text.size(), wide);
  return std::fabs(wide) <= std::numeric_limits<float>::max() && static_cast<float>(wide) == value;
}

// The letter that follows a backslash in both formats, or 0.
char escape_letter(char c) {
  switch (c) {
    case '\n':
      return 'n';
    case '\r':
      return 'r';
    case '\t':
      return 't';
    default:
      return c == '"' || c == '\\' ? c : '\0';
  }
}

}  // namespace

Speller& Speller::operator<<(std::string_view text) {
  if (pending_.size() >= kChunkBytes) flush();
  pending_ += text;
  return *this;
}

void Speller::flush() {
  sink_.write(to_bytes(pending_));
  pending_.clear();
}

void Speller::new_line(size_t level) {
  *this << "\n";
  pending_.append(2 * level, ' ');
}

void Speller::number(const Field& field, uint64_t bits) {
  if (field.kind == Kind::kFloat) {
    real(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  } else if (field.kind == Kind::kDouble) {
    real(std::bit_cast<double>(bits));
  } else if (field.kind == Kind::kEnum) {
    const std::string_view mark = is_json_ ? "\"" : "";
    *this << mark << field.enum_type().find(static_cast<int32_t>(bits))->name << mark;
  } else if (field.kind == Kind::kInt32) {
    integer(static_cast<int32_t>(bits), false);
  } else if (field.kind == Kind::kInt64) {
    integer(static_cast<int64_t>(bits), true);
  } else {
    integer(bits, true);
  }
}

// JSON has 64-bit integers as strings, since many of its readers would round them.
template <typename Integer>
void Speller::integer(Integer value, bool is_wide) {
  Digits digits;
  const std::string_view mark = is_json_ && is_wide ? "\"" : "";
  *this << mark << shortest(value, digits) << mark;
}

template <typename Float>
void Speller::real(Float value) {
  if (std::isnan(value)) {
    using Bits = std::conditional_t<sizeof(Float) == 4, uint32_t, uint64_t>;
    const auto plain = std::bit_cast<Bits>(std::numeric_limits<Float>::quiet_NaN());
    nan(std::signbit(value), std::bit_cast<Bits>(std::fabs(value)) != plain);
  } else if (std::isinf(value) && is_json_) {
    *this << (value < 0 ? "\"-Infinity\"" : "\"Infinity\"");
  } else {
    Digits digits;
    std::string_view text = shortest(value, digits);
    if constexpr (sizeof(Float) == 4) {
      if (!survives_double(text, value)) text = shortest(static_cast<double>(value), digits);
    }
    // Without a point, -0 would be read as an integer and lose its sign.
    *this << text << (text.find_first_of(".en") == std::string_view::npos ? ".0" : "");
  }
}

void Speller::nan(bool negative, bool has_payload) {
  lost_nan_bits_ = lost_nan_bits_ || has_payload || (negative && is_json_);
  if (is_json_) {
    *this << "\"NaN\"";
  } else {
    *this << (negative ? "-nan" : "nan");
  }
}

void Speller::string(const Field& field, std::string_view text) {
  const bool is_valid = is_utf8(text);
  if (!is_valid && is_json_) {
    throw FormatError(
        strformat("JSON cannot hold the {} {}, which is not UTF-8; use another format", field.name,
                  quote(text)));
  }
  if (!is_valid) warn("some text is not UTF-8; it is kept, but the onnx package will refuse it");
  *this << "\"";
  escaped(text, !is_valid);
  *this << "\"";
}

void Speller::bytes(std::string_view piece) {
  for (size_t offset = 0; offset < piece.size(); offset += kChunkBytes) {
    if (pending_.size() >= kChunkBytes) flush();
    if (is_json_) {
      base64_.add(piece.substr(offset, kChunkBytes), pending_);
    } else {
      escaped(piece.substr(offset, kChunkBytes), true);
    }
  }
}

void Speller::escaped(std::string_view text, bool ascii_only) {
  const auto digit = [](unsigned value) { return "0123456789abcdef"[value]; };
  for (const char c : text) {
    const unsigned byte = static_cast<unsigned char>(c);
    if (const char letter = escape_letter(c)) {
      pending_ += {'\\', letter};
    } else if (byte >= ' ' && byte != 0x7F && (byte < 0x80 || !ascii_only)) {
      pending_ += c;
    } else if (is_json_) {
      pending_ += {'\\', 'u', '0', '0', digit(byte >> 4U), digit(byte & 15U)};
    } else {
      pending_ += {'\\', digit(byte >> 6U), digit((byte >> 3U) & 7U), digit(byte & 7U)};
    }
  }
}

void Speller::warn(const std::string& warning) {
  if (std::ranges::find(warnings_, warning) == warnings_.end()) warnings_.push_back(warning);
}

std::vector<std::string> Speller::finish() {
  flush();
  if (lost_nan_bits_) {
    warn(is_json_ ? "JSON cannot hold the sign or the payload of a NaN, so it is a plain NaN"
                  : "textproto cannot hold the payload of a NaN, so it is a plain NaN");
  }
  return std::move(warnings_);
}

}  // namespace onnxkit::proto

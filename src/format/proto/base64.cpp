#include "format/proto/base64.h"

#include <array>

namespace onnxkit::proto {
namespace {

constexpr std::string_view kAlphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr uint8_t kNoSextet = 64;

constexpr auto kSextets = [] {
  std::array<uint8_t, 256> sextets{};
  sextets.fill(kNoSextet);
  for (uint8_t i = 0; i < 64; ++i) sextets[static_cast<unsigned char>(kAlphabet[i])] = i;
  sextets['-'] = sextets['+'];
  sextets['_'] = sextets['/'];
  return sextets;
}();

}  // namespace

// The loops work on copies of the state, which a store of a char could otherwise alias.
void Base64Encoder::add(std::string_view bytes, std::string& out) {
  const size_t start = out.size();
  out.resize(start + ((count_ + 8 * bytes.size()) / 6));
  char* next = out.data() + start;
  uint32_t bits = bits_;
  unsigned count = count_;
  for (const char byte : bytes) {
    bits = (bits << 8U) | static_cast<unsigned char>(byte);
    for (count += 8; count >= 6; count -= 6) *next++ = kAlphabet[(bits >> (count - 6)) & 63U];
  }
  bits_ = bits;
  count_ = count;
}

void Base64Encoder::finish(std::string& out) {
  if (count_ == 0) return;
  out += kAlphabet[(bits_ << (6 - count_)) & 63U];
  out += count_ == 2 ? "==" : "=";
  count_ = 0;
}

bool Base64Decoder::add(std::string_view text, std::string& out) {
  const size_t start = out.size();
  out.resize(start + text.size());
  char* next = out.data() + start;
  Base64Decoder state = *this;
  for (const char c : text) {
    const uint8_t sextet = kSextets[static_cast<unsigned char>(c)];
    if (sextet != kNoSextet && !state.padded_) {
      state.bits_ = (state.bits_ << 6U) | sextet;
      state.count_ += 6;
      if (state.count_ < 8) continue;
      state.count_ -= 8;
      *next++ = static_cast<char>(state.bits_ >> state.count_);
    } else if (c == '=') {
      state.padded_ = true;
    } else if (c != '\n' && c != '\r' && c != ' ') {
      return false;
    }
  }
  *this = state;
  out.resize(next - out.data());
  return true;
}

}  // namespace onnxkit::proto

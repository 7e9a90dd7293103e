#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Base64 that comes in pieces of any size.

namespace onnxkit::proto {

class Base64Encoder {
 public:
  void add(std::string_view bytes, std::string& out);
  void finish(std::string& out);

 private:
  uint32_t bits_ = 0;
  unsigned count_ = 0;
};

/// Takes the standard alphabet and the one for URLs, with or without padding and line breaks.
class Base64Decoder {
 public:
  /// False if the text is not base64.
  bool add(std::string_view text, std::string& out);
  /// A single character left over holds no whole byte.
  bool is_whole() const noexcept { return count_ != 6; }

 private:
  uint32_t bits_ = 0;
  unsigned count_ = 0;
  bool padded_ = false;
};

}  // namespace onnxkit::proto

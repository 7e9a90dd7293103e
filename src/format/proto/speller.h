#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/proto/base64.h"
#include "format/proto/table.h"
#include "onnxkit/format/options.h"

namespace onnxkit::proto {

/// Spells single values in JSON or textproto, and passes them to a sink in large pieces.
class Speller {
 public:
  Speller(Format format, Sink& sink) noexcept : is_json_(format == Format::kJson), sink_(sink) {}

  bool is_json() const noexcept { return is_json_; }

  Speller& operator<<(std::string_view text);
  void new_line(size_t level);

  /// From the bits that the wire format has for it.
  void number(const Field& field, uint64_t bits);
  void string(const Field& field, std::string_view text);
  /// Adds to the bytes that are between quotes.
  void bytes(std::string_view piece);
  void end_bytes() { base64_.finish(pending_); }

  /// Keeps one of each, and returns them from finish().
  void warn(const std::string& warning);
  std::vector<std::string> finish();

 private:
  template <typename Integer>
  void integer(Integer value, bool is_wide);
  template <typename Float>
  void real(Float value);
  void nan(bool negative, bool has_payload);
  void escaped(std::string_view text, bool ascii_only);
  void flush();

  bool is_json_;
  Sink& sink_;
  std::string pending_;
  Base64Encoder base64_;
  std::vector<std::string> warnings_;
  bool lost_nan_bits_ = false;
};

}  // namespace onnxkit::proto

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "format/text/losses.h"
#include "onnxkit/support/sink.h"
#include "support/chunks.h"

namespace onnxkit::text {

/// Spells tokens, and passes them to a sink in large pieces.
class Writer {
 public:
  Writer(Sink& sink, Losses& losses) noexcept : sink_(sink), losses_(losses) {}

  Losses& losses() const noexcept { return losses_; }

  Writer& operator<<(std::string_view text) {
    if (pending_.size() >= kChunkBytes) flush();
    pending_.append(text);
    return *this;
  }
  void flush();

  void new_line();
  void indent() noexcept { ++level_; }
  void outdent() noexcept { --level_; }

  /// Calls `print` for each item, with `separator` between them.
  template <typename Items, typename Print>
  void join(const Items& items, std::string_view separator, const Print& print) {
    std::string_view before;
    for (const auto& item : items) {
      *this << before;
      before = separator;
      print(item);
    }
  }

  void string(std::string_view text);
  /// In quotes unless it is a word.
  void name(std::string_view text);
  /// In quotes unless it is words joined by dots.
  void dotted_name(std::string_view text);
  /// `["key": "value"]`.
  void string_pairs(const Metadata& pairs);

  void int64(int64_t value);
  void uint64(uint64_t value);
  /// The shortest form that reads back as the same number. With `as_float`, never that of an
  /// integer.
  void float32(float value, bool as_float = false);
  void float64(double value);

 private:
  template <typename Number>
  std::string_view number(Number value);

  Sink& sink_;
  Losses& losses_;
  std::string pending_;
  size_t level_ = 0;
};

}  // namespace onnxkit::text

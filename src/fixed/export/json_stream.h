#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>

#include "onnxkit/support/sink.h"

namespace onnxkit::fixed {

/// Writes JSON as it comes, all in ASCII, and holds little of it. It puts in the commas.
class JsonStream {
 public:
  explicit JsonStream(Sink& sink) noexcept : sink_(sink) {}

  /// `write` is called between the brackets.
  template <typename Write>
  void object(const Write& write) {
    enclose('{', write, '}');
  }
  template <typename Write>
  void array(const Write& write) {
    enclose('[', write, ']');
  }
  template <typename Items>
  void list(const Items& items) {
    array([&] {
      for (const auto& item : items) value(item);
    });
  }

  /// The value must follow.
  JsonStream& key(std::string_view name);
  /// The next key or item starts a line.
  JsonStream& line() noexcept {
    breaks_line_ = true;
    return *this;
  }

  void null() { token("null"); }
  void value(bool flag) { token(flag ? "true" : "false"); }
  void value(int number) { value(int64_t{number}); }
  void value(int64_t number);
  void value(uint64_t number);
  /// One that is not finite becomes the string "inf", "-inf" or "nan".
  void value(double number);
  /// A byte that is not UTF-8 becomes a lone surrogate, so that different names stay different.
  void value(std::string_view text);
  void value(const char* text) { value(std::string_view(text)); }
  template <typename T>
  void value(const std::optional<T>& maybe) {
    maybe ? value(*maybe) : null();
  }

  /// Ends the last line, and hands the rest to the sink.
  void finish();

 private:
  template <typename Write>
  void enclose(char open, const Write& write, char close) {
    token({&open, 1});
    needs_comma_ = false;
    write();
    pending_ += close;
    needs_comma_ = true;
  }

  template <std::integral T>
  void integer(T number);
  void token(std::string_view text);
  void flush();

  Sink& sink_;
  std::string pending_;
  bool needs_comma_ = false;
  bool breaks_line_ = false;
};

}  // namespace onnxkit::fixed

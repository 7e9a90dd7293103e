#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

// The only way to make HTML. Tags can come only from constants of the program, and every other text
// is escaped on its way in, so a name in a model cannot become markup.

namespace onnxkit::report::html {

/// Markup with "{}" for each part. Only a compile-time constant converts to it. Attributes are in
/// quotes, and take no part that could be a URL or a style from a model.
struct Pattern {
  consteval Pattern(const char* constant) : text(constant) {}
  std::string_view text;
};

class Html {
 public:
  Html() = default;
  /// Text, which is escaped, and loses its middle if it is very long.
  Html(std::string_view text);
  Html(const std::string& text) : Html(std::string_view(text)) {}
  Html(const char* text) : Html(std::string_view(text)) {}
  Html(Pattern pattern, std::initializer_list<Html> parts);

  Html& operator+=(const Html& more) {
    source_ += more.source_;
    return *this;
  }

  bool empty() const noexcept { return source_.empty(); }
  const std::string& source() const noexcept { return source_; }

 private:
  std::string source_;
};

template <std::convertible_to<Html>... Parts>
Html markup(Pattern pattern, const Parts&... parts) {
  return {pattern, {Html(parts)...}};
}

}  // namespace onnxkit::report::html

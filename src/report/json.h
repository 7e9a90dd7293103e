#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace onnxkit::report {

/// A JSON value to write out. The library behind it is slow to compile, so only json.cpp sees it.
class Json {
 public:
  /// null.
  Json();
  Json(bool value);
  Json(int64_t value);
  Json(uint64_t value);
  template <std::integral T>
  Json(T value) : Json(std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>{value}) {}
  Json(double value);
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  template <typename T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}

  /// The members keep their order.
  static Json object(std::initializer_list<std::pair<std::string_view, Json>> members);
  static Json array(const std::vector<Json>& items);

  /// The array of `convert(item)` for each item.
  template <typename Range, typename Convert>
  static Json array(const Range& range, Convert convert) {
    std::vector<Json> items;
    items.reserve(range.size());
    for (const auto& item : range) items.push_back(Json(convert(item)));
    return array(items);
  }

  /// Indented, with a final newline, and all ASCII, so it is safe on a terminal. A byte that is not
  /// UTF-8 becomes U+FFFD.
  std::string dump() const;

 private:
  struct Content;

  std::shared_ptr<Content> content_;
};

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace onnxkit::report

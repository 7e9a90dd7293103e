#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace onnxkit {

/// A read-only list argument. Unlike std::span it also takes a braced list, which lives only until
/// the call returns, so do not store one.
template <typename T>
class Span : public std::span<const T> {
 public:
  using std::span<const T>::span;
  Span() = default;
  Span(std::span<const T> items) : std::span<const T>(items) {}
  Span(std::initializer_list<T> items) : std::span<const T>(items.begin(), items.size()) {}
};

using Bytes = std::span<const std::byte>;
using MutableBytes = std::span<std::byte>;

inline Bytes to_bytes(std::string_view text) noexcept {
  return {reinterpret_cast<const std::byte*>(text.data()), text.size()};
}

inline std::string_view to_chars(Bytes bytes) noexcept {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Read-only bytes with a share in whatever keeps them alive. Copies are cheap.
struct Buffer {
  Bytes bytes;
  /// Null if the caller guarantees that the bytes outlive every copy.
  std::shared_ptr<const void> owner;

  /// Takes over a string, without copying it.
  static Buffer own(std::string content) {
    auto owned = std::make_shared<const std::string>(std::move(content));
    return {to_bytes(*owned), std::move(owned)};
  }
};

}  // namespace onnxkit

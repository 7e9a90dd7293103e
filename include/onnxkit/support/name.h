#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

namespace onnxkit::detail {

/// An optional string in 16 bytes, of which up to 15 are text held in place.
class Name {
 public:
  Name() noexcept { bytes_[kTag] = kMissing; }
  explicit Name(std::string_view text);
  Name(const Name& other) : Name() {
    if (other.has_value()) *this = Name(other.view());
  }
  Name(Name&& other) noexcept : bytes_(other.bytes_) { other.bytes_[kTag] = kMissing; }
  Name& operator=(Name other) noexcept {
    other.bytes_ = std::exchange(bytes_, other.bytes_);
    return *this;
  }
  ~Name() {
    if (bytes_[kTag] == kOnHeap) delete[] heap().data();
  }

  bool has_value() const noexcept { return bytes_[kTag] != kMissing; }

  /// Empty if missing. Valid until the name is changed or moved.
  std::string_view view() const noexcept {
    if (bytes_[kTag] == kOnHeap) return heap();
    return {bytes_.data(), has_value() ? static_cast<size_t>(bytes_[kTag]) : 0};
  }

 private:
  static constexpr size_t kTag = 15;  // Holds the length of a short name, or one of these.
  static constexpr char kOnHeap = 16;
  static constexpr char kMissing = 17;

  std::string_view heap() const noexcept {
    const char* data = nullptr;
    uint32_t size = 0;
    std::memcpy(static_cast<void*>(&data), bytes_.data(), sizeof data);
    std::memcpy(&size, bytes_.data() + sizeof data, sizeof size);
    return {data, size};
  }

  std::array<char, 16> bytes_{};
};

}  // namespace onnxkit::detail

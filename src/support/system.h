#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace onnxkit {

/// Throws IoError: "cannot <action> '<path>': <what the code means>".
[[noreturn]] void throw_system_error(std::string_view action, std::string_view path, int code);

/// Owns a file descriptor, or -1.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) noexcept : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const noexcept { return number_; }
  /// Returns what close(2) does.
  int close() noexcept;
  explicit operator bool() const noexcept { return number_ >= 0; }

 private:
  int number_;
};

/// A path through which the open file can be reached on Linux, even if it has no name.
std::string proc_path(const Descriptor& descriptor);

}  // namespace onnxkit

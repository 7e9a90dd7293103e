#pragma once

#include <atomic>
#include <cstddef>

namespace onnxkit {

/// Keeps a mapped file from killing the process when it is cut short or its disk fails.
///
/// Reading a page that is gone raises SIGBUS. While a guard lives, such a fault in its range sets
/// `has_failed` and turns the whole range into zeros, so that the reader, on whatever thread, can
/// finish. The owner must check the flag before it trusts anything that was read.
///
/// The handler is installed only while there are guards. Any other SIGBUS goes to the handler that
/// was there before.
class MappingGuard {
 public:
  MappingGuard(void* address, size_t size, std::atomic<bool>& has_failed) noexcept;
  ~MappingGuard();
  MappingGuard(const MappingGuard&) = delete;
  MappingGuard& operator=(const MappingGuard&) = delete;

  /// For the handler. False if no guard covers the address.
  static bool absorb_fault(const void* address) noexcept;

 private:
  void* address_;
  size_t size_;
  std::atomic<bool>& has_failed_;
  MappingGuard* next_ = nullptr;
};

}  // namespace onnxkit

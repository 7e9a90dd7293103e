#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include "onnxkit/support/span.h"
#include "support/sanitizer.h"

namespace onnxkit {

/// How much is held at once while streaming: enough to hide a system call, and within the L2 cache.
inline constexpr size_t kChunkBytes = 256 << 10;

/// Uninitialized, aligned for any element type.
///
/// A large one starts at a page, as large tensors do in a data file. malloc would put it 16 bytes
/// into one, and on AMD processors a read to just past the source's place in its page takes four
/// times as long.
class Scratch {
 public:
  explicit Scratch(size_t size) {
    const size_t alignment = size < kSmallestAligned || kChecksAddresses ? 1 : kPageBytes;
    data_.reset(new std::byte[std::max(size, size + alignment - 1)]);  // Even if the sum wraps.
    bytes_ = {data_.get() + (-reinterpret_cast<uintptr_t>(data_.get()) % alignment), size};
  }

  MutableBytes bytes() const noexcept { return bytes_; }
  Buffer share() && { return {bytes(), std::shared_ptr<const void>(std::move(data_))}; }

 private:
  static constexpr size_t kPageBytes = 4096;
  static constexpr size_t kSmallestAligned = 64 << 10;

  std::unique_ptr<std::byte[]> data_;
  MutableBytes bytes_;
};

/// Calls `visit(offset, scratch)` for each consecutive piece of `size` bytes.
template <typename Visit>
void for_each_chunk(uint64_t size, const Visit& visit) {
  const Scratch scratch(std::min<uint64_t>(size, kChunkBytes));
  for (uint64_t offset = 0; offset < size; offset += kChunkBytes) {
    visit(offset, scratch.bytes().first(std::min<uint64_t>(size - offset, kChunkBytes)));
  }
}

}  // namespace onnxkit

#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include "onnxkit/support/span.h"

namespace onnxkit {

/// How much is held at once while streaming: enough to hide a system call, and within the L2 cache.
inline constexpr size_t kChunkBytes = 256 << 10;

/// Uninitialized, aligned for any element type.
class Scratch {
 public:
  explicit Scratch(size_t size) : data_(new std::byte[size]), size_(size) {}

  MutableBytes bytes() const noexcept { return {data_.get(), size_}; }
  Buffer share() && { return {bytes(), std::shared_ptr<const void>(std::move(data_))}; }

 private:
  std::unique_ptr<std::byte[]> data_;
  size_t size_;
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

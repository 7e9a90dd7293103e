#include "support/chunks.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace onnxkit {
namespace {

TEST(Scratch, ALargeOneStartsAtAPage) {
  for (const size_t size : {kChunkBytes, kChunkBytes + 1, 8 * kChunkBytes}) {
    const Buffer buffer = [&] {
      Scratch scratch(size);
      std::ranges::fill(scratch.bytes(), std::byte{7});
      return std::move(scratch).share();
    }();
    EXPECT_EQ(std::ranges::count(buffer.bytes, std::byte{7}), static_cast<int64_t>(size));
    const size_t alignment = kChecksAddresses ? alignof(std::max_align_t) : 4096;
    EXPECT_EQ(reinterpret_cast<uintptr_t>(buffer.bytes.data()) % alignment, 0U);
  }
}

}  // namespace
}  // namespace onnxkit

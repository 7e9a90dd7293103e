#pragma once

#include <cstddef>
#include <mutex>

namespace onnxkit {

/// Allocates objects of one size next to each other. A walk over nodes is bound by the latency of
/// memory, and is several times quicker when nothing lies between them. Thread-safe.
///
/// A slab goes back to the system when its last object is freed. Under AddressSanitizer the pool
/// steps aside, so that a use after free is still caught.
class SlabPool {
 public:
  explicit constexpr SlabPool(size_t object_size) noexcept : object_size_(object_size) {}

  void* allocate();
  void free(void* object) noexcept;

 private:
  struct Slab;

  void open(Slab& slab) noexcept;
  void close(Slab& slab) noexcept;

  size_t object_size_;
  std::mutex mutex_;
  Slab* open_ = nullptr;  // The list of slabs that have room.
  size_t slab_count_ = 0;
};

}  // namespace onnxkit

#include "support/slab_pool.h"

#include <sys/mman.h>

#include <cstdint>
#include <new>

#include "support/sanitizer.h"

namespace onnxkit {
namespace {

// The size of a huge page. Slabs are aligned to it, so an object's address gives its slab.
constexpr size_t kSlabBytes = 2 << 20;

constexpr bool kIsPooling = !kChecksAddresses;

size_t offset_in_slab(const void* address) noexcept {
  return reinterpret_cast<uintptr_t>(address) % kSlabBytes;
}

void* map_slab([[maybe_unused]] bool on_huge_page) {
  void* mapped =
      mmap(nullptr, 2 * kSlabBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const size_t lead = (kSlabBytes - offset_in_slab(mapped)) % kSlabBytes;
  char* slab = static_cast<char*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(slab + kSlabBytes, kSlabBytes - lead);
#ifdef MADV_HUGEPAGE
  if (on_huge_page) madvise(slab, kSlabBytes, MADV_HUGEPAGE);
#endif
  return slab;
}

}  // namespace

struct alignas(64) SlabPool::Slab {
  struct Hole {
    Hole* next;
  };

  bool is_full(size_t object_size) const noexcept {
    return !holes && used + object_size > kSlabBytes;
  }

  Slab* previous = nullptr;
  Slab* next = nullptr;
  Hole* holes = nullptr;
  size_t used = sizeof(Slab);  // The bytes from here on have never been handed out.
  size_t live = 0;
};

void SlabPool::open(Slab& slab) noexcept {
  slab.previous = nullptr;
  slab.next = open_;
  if (open_) open_->previous = &slab;
  open_ = &slab;
}

void SlabPool::close(Slab& slab) noexcept {
  (slab.previous ? slab.previous->next : open_) = slab.next;
  if (slab.next) slab.next->previous = slab.previous;
}

void* SlabPool::allocate() {
  if (!kIsPooling) return ::operator new(object_size_);
  const std::scoped_lock lock(mutex_);
  if (!open_) {
    open(*new (map_slab(slab_count_ > 0)) Slab);  // A small model touches only a few small pages.
    ++slab_count_;
  }
  Slab& slab = *open_;
  void* object = slab.holes;
  if (object) {
    slab.holes = slab.holes->next;
  } else {
    object = reinterpret_cast<char*>(&slab) + slab.used;
    slab.used += object_size_;
  }
  ++slab.live;
  if (slab.is_full(object_size_)) close(slab);
  return object;
}

void SlabPool::free(void* object) noexcept {
  if (!kIsPooling) {
    ::operator delete(object);
    return;
  }
  const std::scoped_lock lock(mutex_);
  Slab& slab = *reinterpret_cast<Slab*>(static_cast<char*>(object) - offset_in_slab(object));
  if (slab.is_full(object_size_)) open(slab);
  slab.holes = new (object) Slab::Hole{slab.holes};
  if (--slab.live > 0) return;

  slab.holes = nullptr;
  slab.used = sizeof(Slab);
  // The only open one is kept, or making and dropping one object would map a slab each time.
  if (slab.previous || slab.next) {
    close(slab);
    munmap(&slab, kSlabBytes);
    --slab_count_;
  }
}

}  // namespace onnxkit

// Puts the program's heap on huge pages once it is large.
//
// A big graph is millions of small allocations, and faulting them in 4 KiB at a time takes a third
// of a conversion. This is a choice for the whole process, so the library does not make it.

#include <cstdlib>

#if defined(__GLIBC__) && !defined(ONNXKIT_CHECKS_LEAKS)

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <new>

namespace {

constexpr uintptr_t kHugePage = 2 << 20;
constexpr int kGrowth = 32 << 20;

uintptr_t heap_end() noexcept { return reinterpret_cast<uintptr_t>(sbrk(0)); }

void advise(uintptr_t begin, uintptr_t end) noexcept {
  begin = (begin + kHugePage - 1) & ~(kHugePage - 1);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (begin < end) madvise(reinterpret_cast<void*>(begin), end - begin, MADV_HUGEPAGE);
}

// Where the part of the heap that needs no advice ends. Small models stay below it.
std::atomic<uintptr_t> advised_end = 0;

void advise_new_heap() noexcept {
  const uintptr_t begin = advised_end.load(std::memory_order_relaxed);
  const uintptr_t end = heap_end();
  if (end <= begin) return;
  advised_end.store(begin == 0 ? end + (2 * kHugePage) : end, std::memory_order_relaxed);
  if (begin == 0) return;
  mallopt(M_TOP_PAD, kGrowth);  // By default it grows in steps smaller than a huge page.
  mallopt(M_MMAP_THRESHOLD, kGrowth);
  advise(begin - kHugePage, end);
}

}  // namespace

void* operator new(size_t size) {
  void* block = std::malloc(size == 0 ? 1 : size);
  if (!block) throw std::bad_alloc();
  const auto address = reinterpret_cast<uintptr_t>(block);
  if (size >= 2 * kHugePage) advise(address, (address + size) & ~(kHugePage - 1));
  if (address + size > advised_end.load(std::memory_order_relaxed)) advise_new_heap();
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { std::free(block); }

#endif

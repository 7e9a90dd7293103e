#include <dlfcn.h>

#include <cstdlib>
#include <new>

#include "binding_testing.h"
#include "runtime/session_state.h"

// The sanitizers have an operator new of their own.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define ONNXKIT_HAS_SANITIZER_HEAP
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define ONNXKIT_HAS_SANITIZER_HEAP
#endif
#endif

#ifndef ONNXKIT_HAS_SANITIZER_HEAP

namespace onnxkit::runtime::binding_testing {
namespace {

struct Allocations {
  // By code in this program, which onnxkit is linked into; and by shared libraries.
  int ours = 0;
  int others = 0;
};

thread_local Allocations* counted = nullptr;

void* allocate_for(void* caller, size_t size, size_t alignment) {
  if (counted) {
    static const char kHere = 0;
    Dl_info here{};
    Dl_info there{};
    dladdr(&kHere, &here);
    dladdr(caller, &there);
    ++(there.dli_fbase == here.dli_fbase ? counted->ours : counted->others);
  }
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(alignment, sizeof(void*)), size) != 0)
    throw std::bad_alloc();
  return memory;
}

}  // namespace
}  // namespace onnxkit::runtime::binding_testing

// They are exported, so that ONNX Runtime calls them too.
#pragma GCC visibility push(default)
void* operator new(size_t size) {
  return onnxkit::runtime::binding_testing::allocate_for(__builtin_return_address(0), size,
                                                         alignof(std::max_align_t));
}
void* operator new(size_t size, std::align_val_t alignment) {
  return onnxkit::runtime::binding_testing::allocate_for(__builtin_return_address(0), size,
                                                         static_cast<size_t>(alignment));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
#pragma GCC visibility pop

namespace onnxkit::runtime::binding_testing {
namespace {

Allocations steady_allocations(const std::function<void(int)>& call) {
  for (int step = 0; step < 12; ++step) call(step);
  Allocations allocations;
  counted = &allocations;
  for (int step = 0; step < 12; ++step) call(step);
  counted = nullptr;
  return allocations;
}

TEST(BindingAllocations, AreThoseOfABareCall) {
  const Session session = session_of(kNegate);
  const std::vector arrays{floats({1}), floats({2}), floats({3})};
  OrtSession* bare = session.state()->session.get();
  const auto io = ort_create<OrtIoBinding>(ort().CreateIoBinding, bare);
  const Array y = floats({0});
  check_status(ort().BindInput(io.get(), "x", to_ort_value(arrays[0]).get()));
  check_status(ort().BindOutput(io.get(), "y", to_ort_value(y).get()));
  const Allocations least = steady_allocations(
      [&](int /*step*/) { check_status(ort().RunWithBinding(bare, nullptr, io.get())); });
  ASSERT_GT(least.others, 0);

  Binding binding(session);
  Results held;
  const Allocations ours = steady_allocations([&](int step) {
    binding.bind("x", arrays[step % 3]);
    held = binding.run();
  });
  EXPECT_EQ(ours.ours, 0);
  EXPECT_LE(ours.others, least.others);

  std::vector<Results> all;
  EXPECT_GT(steady_allocations([&](int /*step*/) { all.push_back(binding.run()); }).ours, 12);
}

TEST(BindingAllocations, AreNoneWithStateLargeInputsOrCachedShapes) {
  const Session session = session_of(kAccumulate);
  const std::vector arrays{filled({999}, 1), filled({999}, 2), filled({999}, 3)};
  Results held;
  for (const BindingOptions& options : {carrying("sum", "next"), sharing("sum", "next")}) {
    Binding binding(session, options);
    binding.bind("sum", filled({999}, 0));
    const auto call = [&](int step) {
      binding.bind(0, arrays[step % 3]);
      held = binding.run();
    };
    EXPECT_EQ(steady_allocations(call).ours, 0);
  }
  Binding binding(session);
  const std::vector<Feeds> feeds{{{"x", arrays[0]}, {"sum", arrays[1]}},
                                 {{"x", floats({1})}, {"sum", floats({1})}}};
  EXPECT_EQ(steady_allocations([&](int step) { held = binding.run(feeds[step % 2]); }).ours, 0);
}

}  // namespace
}  // namespace onnxkit::runtime::binding_testing

#endif

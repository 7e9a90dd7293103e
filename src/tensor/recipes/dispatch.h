#pragma once

#include <cstring>

#include "tensor/recipes/vector_code.h"

// A loop is a class with a `run<kVectorBytes>()` that is always inlined, as is all that it calls.
// Its one source is thereby compiled for each instruction set. None of them enables fused
// multiply-add by itself, and no loop does two operations on a number.

#define ONNXKIT_INLINE [[gnu::always_inline]] inline

namespace onnxkit {

InstructionSet instruction_set() noexcept;

template <typename T>
ONNXKIT_INLINE T load_element(const std::byte* data, int64_t index) {
  T value;
  std::memcpy(&value, data + (index * int64_t{sizeof(T)}), sizeof(T));
  return value;
}

template <typename T>
ONNXKIT_INLINE void store_element(std::byte* data, int64_t index, T value) {
  std::memcpy(data + (index * int64_t{sizeof(T)}), &value, sizeof(T));
}

#ifdef __x86_64__
template <typename Loop, typename... Args>
[[gnu::target("avx2")]] void run_with_avx2(Args... args) {
  Loop::template run<32>(args...);
}

template <typename Loop, typename... Args>
[[gnu::target("avx512f,avx512bw,avx512vl")]] void run_with_avx512(Args... args) {
  Loop::template run<64>(args...);
}
#endif

template <typename Loop, typename... Args>
void run_vectorized(Args... args) {
#ifdef __x86_64__
  if (instruction_set() == InstructionSet::kAvx512) return run_with_avx512<Loop>(args...);
  if (instruction_set() == InstructionSet::kAvx2) return run_with_avx2<Loop>(args...);
#endif
  Loop::template run<16>(args...);
}

}  // namespace onnxkit

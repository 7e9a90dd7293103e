#include "tensor/recipes/dispatch.h"

#include <atomic>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace onnxkit {
namespace {

std::atomic<InstructionSet>& chosen_instruction_set() {
  static std::atomic<InstructionSet> set = best_instruction_set();
  return set;
}

}  // namespace

InstructionSet best_instruction_set() noexcept {
#ifdef __x86_64__
  unsigned unused = 0;
  unsigned features = 0;
  __get_cpuid(1, &unused, &unused, &features, &unused);
  if (__builtin_cpu_supports("avx2") && (features & bit_F16C) != 0) {
    const bool has_avx512 = __builtin_cpu_supports("avx512f") &&
                            __builtin_cpu_supports("avx512bw") &&
                            __builtin_cpu_supports("avx512vl");
    return has_avx512 ? InstructionSet::kAvx512 : InstructionSet::kAvx2;
  }
#endif
  return InstructionSet::kPortable;
}

void use_instruction_set(InstructionSet set) noexcept { chosen_instruction_set() = set; }

InstructionSet instruction_set() noexcept {
  return chosen_instruction_set().load(std::memory_order_relaxed);
}

}  // namespace onnxkit

#include "ops/evaluate.h"

#include <algorithm>
#include <bit>

#include "ops/kernels/table.h"

namespace onnxkit {
namespace kernels {
namespace {

const Table& builtin_kernels() {
  static const Table kTable = [] {
    Table table;
    // Kernels take the stored bytes for numbers of the host.
    if (std::endian::native != std::endian::little) return table;
    add_arithmetic_kernels(table);
    add_cast_kernels(table);
    add_function_kernels(table);
    add_gather_kernels(table);
    add_generator_kernels(table);
    add_layout_kernels(table);
    add_line_kernels(table);
    add_logic_kernels(table);
    add_matmul_kernels(table);
    add_normalization_kernels(table);
    add_reduction_kernels(table);
    add_resize_kernels(table);
    add_scatter_kernels(table);
    add_slicing_kernels(table);
    add_window_kernels(table);
    return table;
  }();
  return kTable;
}

bool is_empty(const Fact* fact) {
  return fact->shape && std::ranges::count(*fact->shape, 0) > 0 && fact->static_shape();
}

}  // namespace

Kernel Table::find(OpId op) const noexcept {
  const auto found = kernels_.find(op);
  return found == kernels_.end() ? nullptr : found->second;
}

}  // namespace kernels

bool has_kernel(OpId op) { return kernels::builtin_kernels().find(op) != nullptr; }

std::vector<Ref<Tensor>> evaluate(const OpCall& call, Span<const Fact*> outputs,
                                  KernelBudget& budget) {
  const kernels::Kernel kernel = kernels::builtin_kernels().find(call.node().op());
  kernels::require_defined(kernel != nullptr, "onnxkit has no kernel for its operator");
  kernels::Context context(call, outputs, budget);
  if (std::ranges::all_of(outputs, kernels::is_empty)) {
    for (size_t i = 0; i < outputs.size(); ++i) context.set_output(context.allocate_output(i), i);
  } else {
    kernel(context);
  }
  return context.take_results();
}

}  // namespace onnxkit

#pragma once

#include <initializer_list>
#include <string_view>

#include "ops/kernels/context.h"
#include "support/hash_map.h"

namespace onnxkit::kernels {

/// Sets each output. One kernel serves every version of its operator. It is not called if all the
/// outputs are known to be empty.
using Kernel = void (*)(Context&);

class Table {
 public:
  void add(std::string_view type, Kernel kernel) { kernels_.emplace(OpId("", type), kernel); }
  /// Null if there is none.
  Kernel find(OpId op) const noexcept;

 private:
  HashMap<OpId, Kernel> kernels_;
};

// One for each family's file.
void add_arithmetic_kernels(Table& table);
void add_cast_kernels(Table& table);
void add_function_kernels(Table& table);
void add_gather_kernels(Table& table);
void add_generator_kernels(Table& table);
void add_layout_kernels(Table& table);
void add_line_kernels(Table& table);
void add_logic_kernels(Table& table);
void add_matmul_kernels(Table& table);
void add_normalization_kernels(Table& table);
void add_reduction_kernels(Table& table);
void add_resize_kernels(Table& table);
void add_scatter_kernels(Table& table);
void add_slicing_kernels(Table& table);
void add_window_kernels(Table& table);

}  // namespace onnxkit::kernels

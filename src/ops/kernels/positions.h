#pragma once

#include "ops/kernels/context.h"

// What the indices of a Gather or a Scatter, in input 1, select from its data, in input 0.

namespace onnxkit::kernels {

/// Rows of the data, when it is seen as a matrix with `row_size` columns.
struct Selection {
  Sizes rows;
  size_t row_size;
};

/// Of GatherElements and ScatterElements.
Selection select_elements(Context& context);

/// Of GatherND and ScatterND.
Selection select_tuples(Context& context);

}  // namespace onnxkit::kernels

#pragma once

#include "onnxkit/analysis/statistics.h"

namespace onnxkit {

/// What compute_statistics() counts for one tensor.
TensorTotals measure_tensor(const Tensor& tensor);

}  // namespace onnxkit

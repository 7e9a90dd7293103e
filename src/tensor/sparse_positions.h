#pragma once

#include <cstdint>
#include <vector>

#include "onnxkit/tensor/tensor.h"

namespace onnxkit {

/// Where each value goes in the flattened tensor, in ascending order. Reads the indices, and throws
/// FormatError for one that is out of range or out of order.
std::vector<uint64_t> flat_positions(Span<int64_t> dims, const SparseData& data);

}  // namespace onnxkit

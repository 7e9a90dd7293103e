#pragma once

#include <cstdint>

#include "onnxkit/ir/graph.h"

namespace onnxkit::detail {

/// About what a tensor takes in a file.
uint64_t stored_bytes(const Tensor& tensor);

/// What the tensors of a graph and its subgraphs really have, whatever they claim: copies that
/// share their bytes count once, and a data file for no more than its size. Opens the data files.
uint64_t bytes_at_hand(const Graph& graph);

}  // namespace onnxkit::detail

#pragma once

#include <cstdint>

#include "onnxkit/ir/node.h"

// Comparing what nodes compute. Names, doc strings, metadata and the order of attributes do not
// count. Floats are compared by their bits, and a node with subgraphs equals no other.

namespace onnxkit {

bool same_computation(const Node& a, const Node& b);

/// Equal for nodes with the same_computation(). `hash_tensor` is applied to those in attributes.
uint64_t computation_hash(const Node& node, uint64_t (*hash_tensor)(const Tensor&));

}  // namespace onnxkit

#pragma once

#include <algorithm>
#include <vector>

#include "onnxkit/ir/graph.h"

// Standard operators that treat their operands alike.

namespace onnxkit {

/// Elementwise operators whose inputs all broadcast with each other.
const std::vector<OpId>& broadcasting_operators();
/// Elementwise operators of their first input. Any other is a scalar or gives only a type.
const std::vector<OpId>& unary_operators();
const std::vector<OpId>& reductions();
/// The reductions that give a lone element back as it is.
const std::vector<OpId>& plain_reductions();

inline bool is_among(const Node& node, const std::vector<OpId>& ops) {
  return std::ranges::find(ops, node.op()) != ops.end();
}

/// Whether each element of the result depends only on those at the same place in its operands.
bool is_pointwise(const Node& node);

}  // namespace onnxkit

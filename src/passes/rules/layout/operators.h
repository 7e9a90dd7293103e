#pragma once

#include <algorithm>
#include <vector>

#include "passes/rules/building.h"

// Classes of operators and of values.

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

/// The operators that move data gained the later types in different opsets.
inline bool has_movable_type(const Value* value, const Rewriter& rewriter) {
  return rewriter.dtype(value) <= DataType::kBfloat16;
}

/// Whether Expand takes the type in every opset and in ONNX Runtime.
inline bool is_expandable(DataType dtype) {
  return dtype != DataType::kUndefined && dtype != DataType::kString && dtype <= DataType::kUint64;
}

/// The `axis` of a node, as an index into the shape of its first input.
size_t axis_of(const Node& node, Rewriter& rewriter);

}  // namespace onnxkit

#pragma once

#include "ops/operator_classes.h"
#include "passes/rules/building.h"

// What the layout rules ask of types and axes.

namespace onnxkit {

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

#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

#include "ir/op_queries.h"
#include "onnxkit/passes/rewriter.h"
#include "ops/arguments.h"

// Writing nodes in the form that the model's opset asks for, and the matches that many rules share.

namespace onnxkit {

/// Runtimes fuse the one node between a DequantizeLinear and a QuantizeLinear. It may be null.
inline bool is_dequantized(const Value* value) {
  return value && value->producer() && value->producer()->op().type() == "DequantizeLinear";
}

inline std::vector<Value*> inputs_of(const Node& node) {
  std::vector<Value*> inputs;
  for (Value* value : node.inputs()) inputs.push_back(value);
  return inputs;
}

/// Replaces a node with its input `index`, or with a node like it that has another value there.
inline bool bypass(const Node& node, Rewriter& rewriter, size_t index = 0) {
  return rewriter.replace(node, node.input(index));
}
bool update_input(const Node& node, Rewriter& rewriter, size_t index, Value* value);

/// The one number that every element of a small constant is; nothing for a NaN, and for an integer
/// that a double does not hold. A zero keeps its sign.
std::optional<double> uniform_value(const Value* value, const Rewriter& rewriter);

/// The same for what a Pad in constant mode fills in.
std::optional<double> padding_value(const Node& pad, Rewriter& rewriter);

/// Whether broadcasting `operand` with `x` is sure to give the shape of `x`.
bool broadcasts_into(const Value* operand, const Value* x, const Rewriter& rewriter);

/// A Reshape's target that is right at every size, 0 included.
struct ConstantTarget {
  std::vector<int64_t> sizes;
  bool allows_zero = false;
};

/// `from` is null if the rank of the input is not known.
std::optional<ConstantTarget> constant_target(const Dims* from, const Dims& to, Rewriter& rewriter);
/// `x` in the shape `to`, which must have as many elements: `x` itself, or one new Reshape,
/// Unsqueeze or Squeeze with constant arguments. Null if none of these gives that shape at every
/// size.
Value* reshaped(Value* x, const Dims& to, Rewriter& rewriter);

/// Squeeze, Unsqueeze or a reduction, with its axes as an attribute or as an input.
Value* add_with_axes(OpId op, Value* x, Span<int64_t> axes, Rewriter& rewriter,
                     Span<Ref<Attr>> attrs = {});
Value* add_transpose(Value* x, Span<int64_t> permutation, Rewriter& rewriter);
const Node& add_split(Value* x, int64_t axis, Span<int64_t> sizes, Rewriter& rewriter);
/// For slices whose bounds and steps are numbers. Null for a step other than 1 before opset 10.
Value* add_slice(Value* x, Span<AxisSlice> slices, Rewriter& rewriter);

}  // namespace onnxkit

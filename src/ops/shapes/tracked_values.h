#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "onnxkit/ops/shape_context.h"

// Following the elements of small tensors through the operators that move them.

namespace onnxkit {

/// The sizes of a shape whose elements are few enough to follow; otherwise nothing.
std::optional<std::vector<int64_t>> trackable_sizes(const std::optional<Dims>& shape);

/// How far apart neighbours along each axis are, in row-major order.
std::vector<int64_t> strides_of(Span<int64_t> sizes);

/// The elements of a tensor of `sizes`. The one at a position is the element of `source` whose
/// index is the sum over the axes of `offset(axis, position[axis])`.
std::vector<Expr> pick_elements(const std::vector<Expr>& source, Span<int64_t> sizes,
                                const std::function<int64_t(size_t axis, int64_t at)>& offset);

/// Gives an output, whose shape is set, elements picked from those of input 0. `offset` also gets
/// the strides of that input.
void move_elements(ShapeContext& context, size_t output,
                   const std::function<int64_t(size_t axis, int64_t at,
                                               const std::vector<int64_t>& strides)>& offset);

/// The elements of `fact` broadcast to `sizes`, still times its denominator; unknowns if it has
/// none.
std::vector<Expr> broadcast_elements(const Fact& fact, Span<int64_t> sizes);

/// `value` if that type holds it exactly, else unknown.
Expr if_representable(ShapeContext& context, const Expr& value, DataType dtype);

/// A list of sizes that an input holds, each at least 0; nothing if its length is not known.
std::optional<Dims> sizes_from_input(ShapeContext& context, size_t index, std::string_view what);

}  // namespace onnxkit

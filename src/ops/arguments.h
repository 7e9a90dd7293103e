#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "onnxkit/ops/call.h"

// The arguments of operators, whichever opset spells them and whether as attributes or as inputs.
// Each gives nothing if they are not known, and throws ShapeError if they are malformed.

namespace onnxkit {

/// What an attribute of a Constant stands for; null unless it is one of them, with a value of the
/// right type.
Ref<Tensor> tensor_of_constant(const Attr& attr);

/// The first axis that a Shape reports, and the one past its last.
std::pair<size_t, size_t> shape_axes(const OpCall& call, size_t rank);

/// Of Squeeze, Unsqueeze and the reductions; empty if there are none.
std::optional<std::vector<int64_t>> axes_of(const OpCall& call);

/// Axes that may count from the end, as indices. None may repeat.
std::vector<size_t> normalize_axes(Span<int64_t> axes, size_t rank);

/// For each axis of a reduction's input, whether it is reduced.
std::optional<std::vector<bool>> reduced_axes(const OpCall& call);

/// Of a Transpose.
std::optional<std::vector<int64_t>> permutation_of(const OpCall& call);

/// The target of a Reshape as it is written, with its 0 and -1.
std::optional<std::vector<Expr>> reshape_target(const OpCall& call);

/// One axis of a Slice, as it is written. Each part but the axis may be unknown.
struct AxisSlice {
  size_t axis;
  Expr start;
  Expr end;
  Expr step;
};

std::optional<std::vector<AxisSlice>> slices_of(const OpCall& call);

/// The positions that a slice takes from an axis.
struct SliceRange {
  int64_t first;
  int64_t step;
  int64_t count;
};

/// Nothing unless all are numbers, and where ONNX Runtime departs from the specification.
std::optional<SliceRange> slice_range(const AxisSlice& slice, const Expr& size);

/// Of a Pad: what is added before each axis, then what is added after each.
std::optional<std::vector<Expr>> pads_of(const OpCall& call);

}  // namespace onnxkit

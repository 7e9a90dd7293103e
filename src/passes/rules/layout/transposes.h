#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "onnxkit/passes/rewriter.h"

namespace onnxkit {

using Permutation = std::vector<int64_t>;

/// What transposing by `first` and then by `second` does. Throws ShapeError if their ranks differ.
Permutation composed(const Permutation& first, const Permutation& second);
Permutation inverted(const Permutation& permutation);

/// That of the Transpose that computes `value`, if one does.
std::optional<Permutation> permutation_behind(const Value* value, Rewriter& rewriter);

/// A node like a reduction, with other axes.
Value* add_reduction_like(const Node& node, Value* x, Span<int64_t> axes, Rewriter& rewriter);
/// A node like a Pad, with other pads for all the axes.
Value* add_pad_like(const Node& node, Value* x, Span<int64_t> pads, Rewriter& rewriter);

}  // namespace onnxkit

#pragma once

#include <optional>

#include "onnxkit/passes/rewriter.h"

namespace onnxkit {

/// Neighbouring positions of one axis, in order. Those of a Slice are not yet clamped to the axis.
struct Piece {
  size_t axis;
  Expr first;
  Expr end;
};

/// What a Slice, or a Gather with constant indices of any shape, takes from its first input.
std::optional<Piece> piece_of(const Node& node, Rewriter& rewriter);

}  // namespace onnxkit

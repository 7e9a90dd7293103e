#pragma once

#include "onnxkit/passes/rewriter.h"

// A view is a node that gives the elements of its first input in their order, in whatever shape.

namespace onnxkit {

bool is_view(const Node& node, Rewriter& rewriter);
/// The producer of `value`, if that is a view.
const Node* view_behind(const Value* value, Rewriter& rewriter);

/// `x`, which has as many elements, in the shape that `view` gives: `x` itself or one new node.
/// Null if there is no such node that is right at every size.
Value* viewed_like(const Node& view, Value* x, Rewriter& rewriter);

bool proves_equal_dims(Span<Expr> a, Span<Expr> b, const Rewriter& rewriter);

}  // namespace onnxkit

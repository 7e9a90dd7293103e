#pragma once

#include "passes/rules/arithmetic/linear.h"

namespace onnxkit::arithmetic {

/// Whether a moderate factor leaves a constant finite. A large one is taken to, and is not read.
bool can_scale_weights(const Value* weights, const Rewriter& rewriter);

/// `value` times `scale` at the cost of no node, for the one reader of `value` to take instead.
///
/// It searches a bounded region of linear operators behind `value` that ends in constants and whose
/// values nothing else reads, and rebuilds that with scaled constants. Null if there is none.
/// New nodes go before `reader` afterwards.
Value* scaled_at_source(Value* value, const AxisNumbers& scale, const Node& reader,
                        Rewriter& rewriter);

}  // namespace onnxkit::arithmetic

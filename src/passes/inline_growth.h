#pragma once

#include "passes/inline_plan.h"

namespace onnxkit {

/// Throws LimitError if the plan could add too much. It takes time in proportion to the model as it
/// is, and not as it would be.
void limit_inlining(const Model& model, const FunctionIndex& index, const CallGraph& calls,
                    const InlinePlan& plan);

}  // namespace onnxkit

#pragma once

#include <vector>

#include "onnxkit/ops/call.h"
#include "onnxkit/support/limits.h"

// Computing an operator's outputs from constant inputs.

namespace onnxkit {

/// The result is not defined, or is not computed here. The message is escaped, and completes
/// "it stays because": "it divides by zero".
class CannotEvaluate : public Error {
 public:
  using Error::Error;
};

/// What computing one node may still take. A step is about a multiplication and an addition.
struct KernelBudget {
  uint64_t bytes = limits::kMaxKernelBytes;
  uint64_t steps = limits::kMaxKernelSteps;
};

bool has_kernel(OpId op);

/// Computes in memory. Each input of `call` has its `constant`. `outputs` is what inference gave
/// for the node, which found no conflict. Returns a new tensor for each output, or null for one
/// that is omitted. What it takes comes off `budget`, even if it throws CannotEvaluate or
/// ShapeError.
std::vector<Ref<Tensor>> evaluate(const OpCall& call, Span<const Fact*> outputs,
                                  KernelBudget& budget);

/// The same, but a large result is a recipe that is computed when it is read.
std::vector<Ref<Tensor>> evaluate_lazily(const OpCall& call, Span<const Fact*> outputs,
                                         KernelBudget& budget);

}  // namespace onnxkit

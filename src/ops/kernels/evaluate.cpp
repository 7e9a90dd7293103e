#include "ops/evaluate.h"

namespace onnxkit {

bool has_kernel(OpId /*op*/) { return false; }

std::vector<Ref<Tensor>> evaluate(const OpCall& /*call*/, Span<const Fact*> /*outputs*/) {
  throw CannotEvaluate("onnxkit has no kernel for its operator");
}

}  // namespace onnxkit

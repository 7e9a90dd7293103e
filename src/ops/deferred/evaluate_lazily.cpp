#include "ops/evaluate.h"

namespace onnxkit {

std::vector<Ref<Tensor>> evaluate_lazily(const OpCall& call, Span<const Fact*> outputs) {
  return evaluate(call, outputs);
}

}  // namespace onnxkit

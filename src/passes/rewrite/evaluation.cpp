// Computing constant nodes, within the limits on growth and on work.

#include <algorithm>

#include "onnxkit/support/limits.h"
#include "ops/evaluate.h"
#include "passes/rewrite/state.h"
#include "passes/rules/building.h"

namespace onnxkit::detail {
namespace {

uint64_t bytes_read_by(const OpCall& call) {
  if (is_one_of(call.node(), {"Slice", "Gather", "Shape", "Size"})) return 0;
  uint64_t bytes = 0;
  for (size_t i = 0; i < call.input_count(); ++i) {
    const Tensor* tensor = call.input(i).constant.get();
    if (tensor) bytes = std::min(bytes + tensor->byte_size(), limits::kMaxTensorElements);
  }
  return bytes;
}

// A kernel's budget. When it goes, what the kernel took beyond `paid_bytes` is counted as work,
// whether or not that gave a result.
class MeteredBudget {
 public:
  MeteredBudget(Growth& growth, uint64_t paid_bytes)
      : growth_(growth), paid_bytes_(paid_bytes), granted_(growth.budget_for_fold(paid_bytes)) {}
  ~MeteredBudget() {
    const uint64_t held = granted_.bytes - left_.bytes;
    growth_.charge(held - std::min(held, paid_bytes_) + (granted_.steps - left_.steps));
  }
  MeteredBudget(const MeteredBudget&) = delete;
  MeteredBudget& operator=(const MeteredBudget&) = delete;

  KernelBudget& left() noexcept { return left_; }

 private:
  Growth& growth_;
  uint64_t paid_bytes_;
  KernelBudget granted_;
  KernelBudget left_ = granted_;
};

}  // namespace

std::optional<uint64_t> RewriteState::bytes_of_outputs(const Node& node) const {
  uint64_t string_bytes = 1;
  for (const Value* input : node.inputs()) {
    const Tensor* tensor = input ? engine_.fact(*input).constant.get() : nullptr;
    if (!tensor || tensor->dtype() != DataType::kString || tensor->element_count() == 0) continue;
    string_bytes = std::max(string_bytes, tensor->byte_size() / tensor->element_count());
  }
  uint64_t total = 0;
  for (const Value* output : node.outputs()) {
    if (is_omitted_output(*output)) continue;
    const Fact& fact = engine_.fact(*output);
    if (!fact.static_shape()) return std::nullopt;
    const auto count = static_cast<uint64_t>(product(*fact.shape).number().value_or(INT64_MAX));
    total += fact.dtype == DataType::kString
                 ? std::min(count, limits::kMaxTensorElements / string_bytes) * string_bytes
                 : byte_size(fact.dtype, std::min(count, limits::kMaxTensorElements));
    total = std::min(total, limits::kMaxTensorElements);
  }
  return total;
}

std::vector<Ref<Tensor>> RewriteState::evaluate(const Node& node) {
  for (const Value* input : node.inputs()) {
    const Tensor* tensor = input ? engine_.fact(*input).constant.get() : nullptr;
    if (tensor && tensor->sparse() && !growth_.allows(tensor->byte_size(), stored_bytes(*tensor))) {
      throw CannotEvaluate("a sparse input would be too large as a dense one");
    }
  }
  std::vector<const Fact*> outputs;
  for (const Value* output : node.outputs()) outputs.push_back(&engine_.fact(*output));
  const OpCall& own = call(node);
  const uint64_t bytes = bytes_read_by(own) + bytes_of_outputs(node).value_or(0);
  if (!growth_.spend(bytes)) throw CannotEvaluate("the model's limit on work is used up");
  MeteredBudget budget(growth_, bytes);
  try {
    return evaluate_lazily(own, outputs, budget.left());
  } catch (const CannotEvaluate&) {
    throw;
  } catch (const IoError&) {
    throw;
  } catch (const Error& error) {
    throw CannotEvaluate(error.what());
  }
}

Ref<Tensor> RewriteState::evaluate_detached(Node& node) {
  uint64_t given = 0;
  for (const Value* input : HashSet<const Value*>(node.inputs().begin(), node.inputs().end())) {
    given += stored_bytes(*engine_.fact(*input).constant);
  }
  Ref<Tensor> result;
  try {
    if (engine_.infer(node) && growth_.allows(bytes_of_outputs(node).value_or(0), given)) {
      result = evaluate(node).front();
    }
  } catch (const CannotEvaluate&) {
    result = nullptr;
  }
  engine_.forget(*node.output());
  node.resize_inputs(0);
  return result;
}

}  // namespace onnxkit::detail

// Computing constant nodes, within the limits on growth and on work.

#include <algorithm>
#include <cmath>

#include "onnxkit/support/limits.h"
#include "ops/evaluate.h"
#include "passes/rewrite/state.h"
#include "passes/rules/building.h"

namespace onnxkit::detail {
namespace {

// The bytes that a node reads, and its multiplications if it is a product.
uint64_t work_of_reading(const OpCall& call, const Fact& output) {
  const Node& node = call.node();
  if (is_one_of(node, {"Slice", "Gather", "Shape", "Size"})) return 0;
  uint64_t bytes = 0;
  // For matrices [m,k] and [k,n], this is the square of m * k * n.
  auto squared_steps =
      static_cast<double>(output.shape ? product(*output.shape).number().value_or(0) : 0);
  for (size_t i = 0; i < call.input_count(); ++i) {
    const Tensor* tensor = call.input(i).constant.get();
    if (!tensor) continue;
    bytes = std::min(bytes + tensor->byte_size(), limits::kMaxTensorElements);
    if (i < 2) squared_steps *= static_cast<double>(tensor->element_count());
  }
  if (!is_one_of(node, {"MatMul", "Gemm", "Einsum", "Conv", "ConvTranspose"})) return bytes;
  const auto most = static_cast<double>(limits::kMaxKernelSteps);
  return bytes + static_cast<uint64_t>(std::min(std::sqrt(squared_steps), most));
}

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
  if (!growth_.spend(work_of_reading(own, *outputs.front()) + bytes_of_outputs(node).value_or(0))) {
    throw CannotEvaluate("the model's limit on work is used up");
  }
  try {
    return evaluate_lazily(own, outputs);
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

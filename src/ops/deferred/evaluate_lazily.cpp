// Decides where a folded result lives, so that memory never follows the sum of the weights.

#include <algorithm>

#include "ops/deferred/operator_recipes.h"
#include "ops/evaluate.h"
#include "tensor/recipes/keep.h"
#include "tensor/storages.h"

namespace onnxkit {
namespace {

// Up to this size a result stays in memory, where rules read it and equal ones are shared.
constexpr uint64_t kLargestEagerBytes = 4096;

const Storage& storage_of_any(const Tensor& tensor) { return *TensorAccess::storage(tensor); }

bool is_held_in_memory(const Storage& storage) {
  return dynamic_cast<const MemoryStorage*>(&storage) != nullptr;
}

struct InputSummary {
  bool all_in_memory = true;
  bool all_small = true;
  bool from_data_file = false;
};

InputSummary summarize_inputs(const OpCall& call) {
  InputSummary inputs;
  for (size_t i = 0; i < call.input_count(); ++i) {
    const Tensor* tensor = call.input(i).constant.get();
    if (!tensor) continue;
    const Storage& storage = storage_of_any(*tensor);
    inputs.all_in_memory &= storage.size() == 0 || is_held_in_memory(storage);
    inputs.all_small &= storage.size() <= kLargestEagerBytes;
    inputs.from_data_file |= traits_of(storage).from_data_file;
  }
  return inputs;
}

bool are_all_small(Span<const Fact*> outputs) {
  return std::ranges::all_of(outputs, [](const Fact* output) {
    const auto shape = output->static_shape();
    return shape && byte_size(output->dtype, element_count(*shape)) <= kLargestEagerBytes;
  });
}

}  // namespace

std::vector<Ref<Tensor>> evaluate_lazily(const OpCall& call, Span<const Fact*> outputs,
                                         KernelBudget& budget) {
  const InputSummary inputs = summarize_inputs(call);
  if (inputs.all_in_memory || (inputs.all_small && are_all_small(outputs))) {
    return evaluate(call, outputs, budget);
  }

  // An input such as a Python tensor has to be loaded, and no result may then hold on to it.
  bool holds_loaded_input = false;
  const auto ingredient = [&](const Tensor& input) -> StoragePtr {
    if (can_feed_recipe(*input.storage())) return input.storage();
    holds_loaded_input |= input.byte_size() > kLargestEagerBytes;
    return std::make_shared<MemoryStorage>(input.load());
  };
  std::vector<Ref<Tensor>> results = recipes_for(call, outputs, ingredient);
  const bool are_recipes = !results.empty();
  if (!are_recipes) results = evaluate(call, outputs, budget);

  for (Ref<Tensor>& result : results) {
    if (!result || result->dtype() == DataType::kString) continue;
    StoragePtr storage = result->storage();
    if (storage->size() <= kLargestEagerBytes) {
      storage = MemoryStorage::copy_of(storage->load().bytes);
    } else if (are_recipes ? holds_loaded_input : is_held_in_memory(*storage)) {
      storage = keep(*storage, inputs.from_data_file);
    } else {
      continue;
    }
    result = Tensor::create(result->dtype(), result->dims(), std::move(storage));
  }
  return results;
}

}  // namespace onnxkit

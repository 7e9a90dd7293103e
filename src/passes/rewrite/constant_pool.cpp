#include "passes/rewrite/constant_pool.h"

#include <algorithm>

#include "onnxkit/tensor/compare.h"
#include "tensor/storages.h"

namespace onnxkit::detail {
namespace {

bool is_in_memory(const Tensor& tensor) {
  return dynamic_cast<const MemoryStorage*>(TensorAccess::storage(tensor).get()) != nullptr;
}

}  // namespace

bool feeds_dequantization(const Value& value) {
  for (const Use use : value.uses()) {
    if (use.node->op().type() == "DequantizeLinear") return true;
  }
  return false;
}

void ConstantPool::index_initializers() {
  is_indexed_ = true;
  for (Value* value : model_.graph().initializers()) {
    const Tensor* tensor = engine_.fact(*value).constant.get();
    if (!tensor || !is_in_memory(*tensor) || !can_erase(*value) || value->is_graph_output() ||
        feeds_dequantization(*value)) {
      continue;
    }
    const uint64_t hash = sample_hash(*tensor);
    if (by_hash_.emplace(hash, value).second) hashes_.emplace(value, hash);
  }
}

Value& ConstantPool::share(Ref<Tensor> tensor, std::string_view name_hint) {
  if (!is_in_memory(*tensor)) return add(std::move(tensor), name_hint);
  if (!is_indexed_) index_initializers();
  uint64_t key = 0;
  for (const auto hash_of : {sample_hash, content_hash}) {
    key += hash_of(*tensor);
    const auto found = by_hash_.find(key);
    if (found == by_hash_.end()) break;
    if (same_content(*found->second->const_value(), *tensor)) return *found->second;
  }
  Value& value = add(std::move(tensor), name_hint);
  if (by_hash_.emplace(key, &value).second) hashes_.emplace(&value, key);
  return value;
}

Value& ConstantPool::add(Ref<Tensor> tensor, std::string_view name_hint) {
  if (!is_indexed_) index_initializers();
  return add_to(model_.graph(), std::move(tensor), name_hint);
}

Value& ConstantPool::add_as_output(Ref<Tensor> tensor, Graph& graph) {
  return add_to(graph, std::move(tensor), "output");
}

Value& ConstantPool::add_to(Graph& graph, Ref<Tensor> tensor, std::string_view name_hint) {
  growth_.add(stored_bytes(*tensor));
  // The initializer renames its tensor, which may be another's.
  if (tensor->has_name() || tensor->sparse()) {
    tensor = tensor->sparse() ? Tensor::create(tensor->dtype(), tensor->dims(),
                                               tensor->storage()->for_random_access())
                              : tensor->clone();
  }
  Value& value = graph.add_initializer(names_.generate(name_hint), std::move(tensor));
  if (model_.ir_version < 4) graph.append_input(value);
  engine_.bind_constant(value);
  return value;
}

bool ConstantPool::can_erase(const Value& value) const {
  const bool is_listed_by_rule = model_.ir_version < 4 && value.graph() == &model_.graph();
  return value.is_initializer() && value.const_value() && !tree_.is_cited(value) &&
         (!value.is_graph_input() || is_listed_by_rule);
}

void ConstantPool::erase(Value& value) {
  if (const auto found = hashes_.find(&value); found != hashes_.end()) {
    by_hash_.erase(found->second);
    hashes_.erase(found);
  }
  growth_.free(stored_bytes(*value.const_value()));
  engine_.forget(value);
  Graph& graph = *value.graph();
  if (value.is_graph_input()) {
    std::vector<Value*> inputs(graph.inputs().begin(), graph.inputs().end());
    std::erase(inputs, &value);
    graph.set_inputs(inputs);
  }
  graph.erase_initializer(value);
}

}  // namespace onnxkit::detail

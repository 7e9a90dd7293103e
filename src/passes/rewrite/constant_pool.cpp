#include "passes/rewrite/constant_pool.h"

#include <algorithm>

#include "onnxkit/tensor/compare.h"
#include "passes/rewrite/state.h"
#include "tensor/storages.h"

namespace onnxkit::detail {
namespace {

constexpr uint64_t kLingeringBytesPerInput = 256;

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

Value& ConstantPool::stand_in_for(const Value& value, Ref<Tensor> tensor) {
  const std::string_view hint = name_hint_of(value);
  return feeds_dequantization(value) ? add(std::move(tensor), hint)
                                     : share(std::move(tensor), hint);
}

Value& ConstantPool::add(Ref<Tensor> tensor, std::string_view name_hint) {
  if (!is_indexed_) index_initializers();
  return add_to(model_.graph(), std::move(tensor), name_hint);
}

Value& ConstantPool::add_as_output(Ref<Tensor> tensor, Graph& graph) {
  return add_to(graph, std::move(tensor), "output");
}

Value& ConstantPool::add_to(Graph& graph, Ref<Tensor> tensor, std::string_view name_hint) {
  growth_.add(tensor->byte_size());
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
  if (!value.is_graph_input()) {
    value.graph()->erase_initializer(value);
    return;
  }
  lingering_.insert(&value);
  lingering_bytes_ += stored_bytes(*value.const_value());
  if (lingering_bytes_ > kLingeringBytesPerInput * model_.graph().inputs().size()) flush();
}

void ConstantPool::flush() {
  if (lingering_.empty()) return;
  Graph& graph = model_.graph();
  std::vector<Value*> inputs(graph.inputs().begin(), graph.inputs().end());
  std::erase_if(inputs, [&](Value* input) { return lingering_.contains(input); });
  graph.set_inputs(inputs);
  for (Value* value : lingering_) graph.erase_initializer(*value);
  lingering_.clear();
  lingering_bytes_ = 0;
}

}  // namespace onnxkit::detail

// Keeping the facts current, and knowing what has been computed already.

#include <algorithm>

#include "onnxkit/tensor/compare.h"
#include "ops/schema_fit.h"
#include "passes/node_equality.h"
#include "passes/rewrite/failing_subgraphs.h"
#include "passes/rewrite/state.h"

namespace onnxkit::detail {
namespace {

// Another node may have taken the entry since.
template <typename Key>
void drop_entry(HashMap<Key, const Node*>& table, Key key, const Node& node) {
  const auto found = key ? table.find(key) : table.end();
  if (found != table.end() && found->second == &node) table.erase(found);
}

}  // namespace

bool is_false_of(const Shape& declared, const Dims& dims) {
  if (declared.rank() != dims.size()) return true;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const Dim& dim = declared.dims()[axis];
    if (dim.is_static() && dims[axis].is_resolved() && dims[axis] != dim.number()) return true;
  }
  return false;
}

RewriteState::RewriteState(Model& model, const GraphTree& tree, Growth& growth)
    : model_(model),
      tree_(tree),
      growth_(growth),
      determinism_(model, false),
      engine_(model, false),
      zero_sizes_(model),
      names_(tree),
      constants_(model, tree, engine_, names_, growth),
      frozen_(nodes_behind_failing_subgraphs(model)) {
  engine_.sizes().set_zero_test(
      [this](std::string_view name) { return zero_sizes_.rules_out(name); });
  engine_.start();
}

const OpCall& RewriteState::call(const Node& node) {
  if (&node == current_ && !calls_.empty() && &calls_.front().call.node() == &node) {
    return calls_.front().call;
  }
  std::vector<const Fact*> facts;
  facts.reserve(node.inputs().size());
  for (const Value* value : node.inputs()) facts.push_back(value ? &engine_.fact(*value) : nullptr);
  return calls_.emplace_back(node, engine_.operator_of(node.op()), std::move(facts)).call;
}

bool RewriteState::goes_when_unread(const Value& constant) const {
  const Node* producer = constant.producer();
  return producer ? producer->op().is("Constant") : constants_.can_erase(constant);
}

bool RewriteState::is_well_formed(const Node& node) {
  if (is_frozen(node) || tree_.functions().find(node.op()) ||
      !node.device_configurations().empty() || !node.unknown_fields().empty()) {
    return false;
  }
  if (std::ranges::any_of(node.outputs(),
                          [&](const Value* value) { return tree_.is_cited(*value); })) {
    return false;
  }
  const Schema* schema = engine_.operator_of(node.op()).schema;
  return schema ? fits_schema(node, *schema) : !node.op().in_standard_domain();
}

bool RewriteState::begin(Node& node) {
  current_ = insertion_point_ = &node;
  calls_.clear();
  was_overdrawn_ = growth_.is_overdrawn();
  if (!std::exchange(agenda_.find(node)->is_stale, false)) return agenda_.find(node)->can_match;

  // What was known before still holds. Keeping it also keeps the symbols that readers have.
  std::vector<const Fact*> before;
  if (agenda_.find(node)->can_match) {
    for (const Value* output : node.outputs()) before.push_back(&engine_.fact(*output));
  }
  const bool can_run = engine_.infer(node);
  for (size_t i = 0; i < before.size(); ++i) {
    const Value& output = *node.output(i);
    engine_.refine(output, *before[i]);
    if (&engine_.fact(output) != before[i]) queue_readers(output, true);
  }
  if (can_run) drop_false_declarations(node);
  return agenda_.find(node)->can_match = can_run && is_well_formed(node);
}

// Other tools infer more from a simpler graph, and would then refuse it.
void RewriteState::drop_false_declarations(const Node& node) {
  for (Value* output : node.outputs()) {
    const Node* holder = node.graph()->parent();
    const bool is_interface = output->is_graph_output() && !(holder && holder->op().is("If"));
    if (!(output->type() || output->shape()) || is_interface) continue;
    const Fact& fact = engine_.fact(*output);
    if (fact.container) continue;
    if (fact.has_type() && output->dtype() != DataType::kUndefined &&
        output->dtype() != fact.dtype) {
      output->set_type(fact.type());
    } else if (!output->shape() || !fact.shape || !is_false_of(*output->shape(), *fact.shape)) {
      continue;
    }
    output->set_shape(nullptr);
    ++dropped_declarations_;
  }
}

void RewriteState::queue_readers(const Value& value, bool is_stale) {
  for (const Use use : value.uses()) agenda_.queue(*use.node, is_stale);
}

void RewriteState::watch(const Value& value) {
  std::vector<const Node*>& nodes = watchers_[&value];
  if (nodes.empty() || nodes.back() != current_) nodes.push_back(current_);
}

// --- What has been computed already. ---

template <typename Key>
const Node* RewriteState::earlier_or_list(HashMap<Key, const Node*>& table, Key key,
                                          const Node& node) {
  const Node*& listed = table.try_emplace(key, &node).first->second;
  if (listed == &node) return nullptr;
  if (agenda_.precedes(*listed, node)) return listed;
  if (listed->graph() == node.graph()) agenda_.queue(*std::exchange(listed, &node), false);
  return nullptr;
}

void RewriteState::unlist(const Node& node) {
  const Agenda::Entry* entry = agenda_.find(node);
  if (!entry) return;
  drop_entry(nodes_by_hash_, entry->node_key, node);
  drop_entry(nodes_by_sizes_, entry->sizes_key, node);
}

void RewriteState::unlist_graph() {
  for (const Node* node = agenda_.graph().first_node(); node; node = node->next()) unlist(*node);
}

const Node* RewriteState::earlier_equal_node(const Node& node) {
  const uint64_t key = computation_hash(node, sample_hash) | 1;
  if (const uint64_t old = std::exchange(agenda_.find(node)->node_key, key); old != key) {
    drop_entry(nodes_by_hash_, old, node);
  }
  const Node* earlier = earlier_or_list(nodes_by_hash_, key, node);
  return earlier && same_computation(*earlier, node) ? earlier : nullptr;
}

// Equal facts are one object, so its address is the key.
const Node* RewriteState::earlier_equal_sizes(const Node& node) {
  const void* key = &engine_.fact(*node.output());
  if (const void* old = std::exchange(agenda_.find(node)->sizes_key, key); old != key) {
    drop_entry(nodes_by_sizes_, old, node);
  }
  return earlier_or_list(nodes_by_sizes_, key, node);
}

}  // namespace onnxkit::detail

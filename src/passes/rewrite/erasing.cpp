// Erasing what a rule has left unread.

#include <algorithm>

#include "onnxkit/ir/traversal.h"
#include "passes/rewrite/state.h"

namespace onnxkit::detail {

bool RewriteState::finish() {
  if (!has_replaced_ && maybe_unread_.empty()) {
    insertion_point_ = current_;
    return false;
  }
  // What a node required that the rule then gave up on need not hold.
  if (before_insertions_ && !has_replaced_) engine_.sizes().leave(*before_insertions_);
  before_insertions_.reset();
  calls_.clear();
  new_values_.clear();
  while (!maybe_unread_.empty()) {
    Value& value = **(maybe_unread_.end() - 1);
    maybe_unread_.erase(maybe_unread_.end() - 1);
    erase_if_unread(value);
  }
  heirs_ = {};
  erased_ = {};
  insertion_point_ = current_;
  return std::exchange(has_replaced_, false);
}

void RewriteState::erase_if_unread(Value& value) {
  const auto is_needed = [&](const Value* each) { return is_read(*each) || tree_.is_cited(*each); };
  if (is_needed(&value)) return;
  if (Node* producer = value.producer()) {
    if (std::ranges::none_of(producer->outputs(), is_needed)) erase(*producer);
  } else if (constants_.can_erase(value)) {
    watchers_.erase(&value);
    constants_.erase(value);
  }
}

void RewriteState::note_lost_reader(Value& value) {
  maybe_unread_.insert(&value);
  const auto found = watchers_.find(&value);
  if (found == watchers_.end() || !has_replaced_) return;
  for (const Node* node : found->second) {
    // The node may have been erased, so it is only looked up.
    if (agenda_.find(node)) agenda_.queue(*node, false);
  }
  watchers_.erase(found);
}

void RewriteState::forget_subgraphs(const Node& node) {
  HashSet<Value*> inner;
  std::vector<Value*> read;
  for_each_subgraph(node, [&](Graph& subgraph) {
    for_each_graph(subgraph, [&](const Graph& graph) {
      inner.insert(graph.inputs().begin(), graph.inputs().end());
      for (Value* value : graph.initializers()) inner.insert(value);
      for (const Node* each = graph.first_node(); each; each = each->next()) {
        unfolded_.erase(each);
        frozen_.erase(each);
        inner.insert(each->outputs().begin(), each->outputs().end());
        for (Value* value : each->inputs()) read.push_back(value);
      }
    });
  });
  for (Value* value : read) {
    if (value && !inner.contains(value)) note_lost_reader(*value);
  }
  for (Value* value : inner) forget(*value);
}

void RewriteState::forget(Value& value) {
  engine_.forget(value);
  watchers_.erase(&value);
  maybe_unread_.erase(&value);
}

void RewriteState::erase(Node& node) {
  erased_.insert(&node);
  if (const auto found = heirs_.find(&node); found != heirs_.end()) {
    for (Node* heir : found->second) {
      if (erased_.contains(heir) || heir->has_name() || heir->has_annotations()) continue;
      if (node.has_name()) heir->set_name(node.name());
      if (node.has_annotations()) heir->copy_annotations_from(node);
      node.clear_name();
    }
  }
  if (node.has_subgraphs()) forget_subgraphs(node);
  unlist(node);
  agenda_.remove(node);
  for (Value* input : node.inputs()) {
    if (input) note_lost_reader(*input);
  }
  if (node.op().is("Constant")) {
    const Tensor* tensor = engine_.fact(*node.output()).constant.get();
    growth_.free(tensor ? stored_bytes(*tensor) : 0);
  }
  for (Value* output : node.outputs()) forget(*output);
  unfolded_.erase(&node);
  frozen_.erase(&node);
  if (&node == current_) current_ = nullptr;
  node.graph()->erase(node);
}

}  // namespace onnxkit::detail

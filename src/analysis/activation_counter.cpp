#include <algorithm>
#include <numeric>

#include "analysis/cost_counters.h"

namespace onnxkit {
namespace {

// Unknown for strings, and for a container whose items are not known one by one.
Expr byte_size(const Fact& fact) {
  if (fact.container) {
    if (!fact.items) return {};
    Expr sum = 0;
    for (const Fact& item : *fact.items) sum = sum + byte_size(item);
    return sum;
  }
  const int bits = bit_width(fact.dtype);
  if (!fact.shape || bits == 0) return {};
  const Expr count = product(*fact.shape);
  return bits % 8 == 0 ? count * (bits / 8) : ceil_div(count * bits, 8);
}

}  // namespace

void ActivationCounter::add(const InferredNode& inferred) {
  const Node& node = inferred.call.node();
  steps_.push_back(&node);
  for (size_t i = 0; i < node.inputs().size(); ++i) {
    if (node.input(i)) read(node, *node.input(i));
  }
  if (const auto found = captured_.find(&node); found != captured_.end()) {
    for (const Value* value : found->second) keep_until_now(value);
    captured_.erase(found);
  }

  for (size_t i = 0; i < inferred.outputs.size() && !node.op().is("Constant"); ++i) {
    if (!inferred.call.has_output(i) || !inferred.outputs[i]) continue;
    // The outputs of a call are those of the function's body, which are counted already.
    const int64_t count = inferred.is_function_call ? 0 : 1;
    const Expr bytes = byte_size(*inferred.outputs[i]);
    if (!bytes.is_resolved() || bytes.number().value_or(0) < 0) {
      unsized_ += static_cast<size_t>(count);
      latest_lifetime_.erase(node.output(i));
      continue;
    }
    const auto entry = sizes_.try_emplace(bytes, 0).first;
    entry->second += count;
    latest_lifetime_[node.output(i)] = lifetimes_.size();
    const size_t now = steps_.size() - 1;
    lifetimes_.push_back({now, now, static_cast<size_t>(entry - sizes_.begin())});
  }

  if (!node.next()) {
    for (const Value* value : node.graph()->outputs()) keep_until_now(value);
  }
}

void ActivationCounter::keep_until_now(const Value* value) {
  const auto found = latest_lifetime_.find(value);
  if (found != latest_lifetime_.end()) lifetimes_[found->second].last = steps_.size() - 1;
}

void ActivationCounter::read(const Node& reader, const Value& value) {
  if (!value.producer()) return;
  keep_until_now(&value);
  // A subgraph may run again, so what it reads lasts until the node that holds it is done.
  const Node* holder = &reader;
  while (holder && holder->graph() != value.producer()->graph()) {
    holder = holder->graph() ? holder->graph()->parent() : nullptr;
  }
  if (holder && holder != &reader) captured_[holder].push_back(&value);
}

void ActivationCounter::finish(const Graph& main_graph, ModelCosts& costs) {
  costs.unsized_activations = unsized_;
  if (lifetimes_.empty()) return;
  for (const Value* value : main_graph.outputs()) keep_until_now(value);

  std::vector<long double> nominal;  // Sums of these cannot overflow.
  for (const auto& [bytes, count] : sizes_) {
    nominal.push_back(static_cast<long double>(std::max<int64_t>(0, nominal_cost(bytes))));
    costs.activation_bytes = costs.activation_bytes + bytes * count;
  }
  std::vector<long double> change(steps_.size() + 1);
  for (const Lifetime& life : lifetimes_) {
    change[life.first] += nominal[life.size];
    change[life.last + 1] -= nominal[life.size];
  }
  std::partial_sum(change.begin(), change.end(), change.begin());
  const auto peak =
      static_cast<size_t>(std::max_element(change.begin(), change.end() - 1) - change.begin());

  costs.peak_node = steps_[peak];
  for (const Lifetime& life : lifetimes_) {
    if (life.first > peak || life.last < peak) continue;
    costs.peak_bytes = costs.peak_bytes + sizes_.values()[life.size].first;
  }
}

}  // namespace onnxkit

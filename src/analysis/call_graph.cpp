#include "analysis/call_graph.h"

#include <algorithm>

#include "ir/scopes.h"
#include "support/nesting.h"
#include "support/strings.h"

namespace onnxkit {

FunctionIndex::FunctionIndex(const Model& model) {
  for (size_t i = 0; i < model.functions.size(); ++i) {
    const OpId id = model.functions[i]->id();
    if (!positions_.try_emplace(id, i).second) repeated_.insert(id);
  }
}

CallGraph::CallGraph(const Model& model, const FunctionIndex& index)
    : model_(model), index_(index), callees_(model.functions.size()) {
  std::vector<std::vector<size_t>> callers(callees_.size());
  std::vector<size_t> callees_left(callees_.size());
  for (size_t i = 0; i < callees_.size(); ++i) {
    const Function& function = *model.functions[i];
    add_calls(function.body(), 0, callees_[i]);
    for (const Ref<Attr>& attr : function.attrs()) {
      for (const Graph* graph : attr->graphs()) add_calls(*graph, 0, callees_[i]);
    }
    for (const size_t callee : callees_[i]) callers[callee].push_back(i);
    callees_left[i] = callees_[i].size();
    if (callees_left[i] == 0) order_.push_back(i);
  }
  for (size_t i = 0; i < order_.size(); ++i) {
    for (const size_t caller : callers[order_[i]]) {
      if (--callees_left[caller] == 0) order_.push_back(caller);
    }
  }
}

void CallGraph::add_calls(const Graph& graph, size_t depth, std::vector<size_t>& callees) const {
  check_nesting(depth, "graphs");
  for (const Node* node = graph.first_node(); node; node = node->next()) {
    if (const auto callee = index_.find(node->op())) callees.push_back(*callee);
    for_each_subgraph(*node, [&](const Graph& inner) { add_calls(inner, depth + 1, callees); });
  }
}

std::string CallGraph::describe_recursion() const {
  if (order_.size() == callees_.size()) return {};
  std::vector<bool> is_ordered(callees_.size());
  for (const size_t function : order_) is_ordered[function] = true;

  // Each function that was left out calls another, so following those ends up on a cycle.
  const auto next = [&](size_t function) {
    return *std::ranges::find_if(callees_[function], [&](size_t i) { return !is_ordered[i]; });
  };
  size_t function = std::find(is_ordered.begin(), is_ordered.end(), false) - is_ordered.begin();
  for (std::vector<bool> is_seen(callees_.size()); !is_seen[function]; function = next(function)) {
    is_seen[function] = true;
  }
  const auto name = [&](size_t i) { return quote(to_string(model_.functions[i]->id())); };
  return strformat("function {} calls itself{}", name(function),
                   next(function) == function ? "" : " through " + name(next(function)));
}

std::vector<bool> CallGraph::find_used(std::vector<size_t> also_from) const {
  std::vector<size_t> pending = std::move(also_from);
  add_calls(model_.graph(), 0, pending);
  for (const TrainingInfo& step : model_.training_info) {
    if (step.initialization) add_calls(*step.initialization, 0, pending);
    if (step.algorithm) add_calls(*step.algorithm, 0, pending);
  }
  std::vector<bool> is_used(callees_.size());
  while (!pending.empty()) {
    const size_t function = pending.back();
    pending.pop_back();
    if (is_used[function]) continue;
    is_used[function] = true;
    pending.insert(pending.end(), callees_[function].begin(), callees_[function].end());
  }
  return is_used;
}

}  // namespace onnxkit

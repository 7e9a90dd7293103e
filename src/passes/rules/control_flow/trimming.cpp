// Outputs and carried values that serve nothing.

#include <algorithm>

#include "onnxkit/ir/clone.h"
#include "passes/rewrite/state.h"
#include "passes/rules/control_flow/rules.h"
#include "passes/rules/control_flow/subgraphs.h"

namespace onnxkit {
namespace {

// A Loop and its body have the count and the condition before the carried values.
constexpr size_t kLoopControls = 2;

// The rule is tried again when one of them loses a reader.
std::vector<bool> read_outputs(const Node& node, Rewriter& rewriter) {
  std::vector<bool> read;
  for (const Value* output : node.outputs()) read.push_back(!rewriter.has_uses(output, 0));
  return read;
}

// The first `leading` values, and those of the rest that are kept.
template <typename Values>
std::vector<Value*> kept_of(const Values& values, size_t leading, const std::vector<bool>& kept) {
  std::vector<Value*> result;
  for (size_t i = 0; i < values.size(); ++i) {
    if (i < leading || kept[i - leading]) result.push_back(values[i]);
  }
  return result;
}

// A copy of a subgraph, with the outputs that are kept and the nodes that those need.
Ref<Graph> trimmed_copy(const Graph& graph, size_t leading, const std::vector<bool>& kept) {
  Ref<Graph> copy = clone(graph, OuterValues::kShare);
  copy->set_outputs(kept_of(copy->outputs(), leading, kept));
  for (Node* previous = copy->last_node(); previous;) {
    Node& node = *std::exchange(previous, previous->previous());
    if (std::ranges::none_of(node.outputs(), [](const Value* value) { return is_read(*value); })) {
      copy->erase(node);
    }
  }
  return copy;
}

// Fills in the places that are kept with the outputs of `heir`.
std::vector<Value*> with_outputs_of(const Node& heir, const std::vector<bool>& kept,
                                    std::vector<Value*> values) {
  values.resize(kept.size());
  for (size_t i = 0, next = 0; i < kept.size(); ++i) {
    if (kept[i]) values[i] = heir.output(next++);
  }
  return values;
}

// Whether carried value `index` is its initial value in every iteration.
bool stays_unchanged(const Node& loop, const Graph& body, size_t index) {
  const Value& formal = *body.inputs()[kLoopControls + index];
  const Value& result = *body.outputs()[1 + index];
  // Where the body returns its input at another place, an outer value could not stand in.
  if (formal.is_graph_output()) {
    return &result == &formal && std::ranges::count(body.outputs(), &formal) == 1;
  }
  return is_copy_of(result, formal) || is_copy_of(result, *loop.input(kLoopControls + index));
}

// Also keeps each carried value that the condition or a kept output depends on, in any iteration.
void keep_what_is_needed(const Graph& body, const std::vector<Value*>& unchanged,
                         std::vector<bool>& kept) {
  HashMap<const Value*, size_t> carried;
  for (size_t i = 0; i < unchanged.size(); ++i) {
    if (!unchanged[i]) carried.emplace(body.inputs()[kLoopControls + i], i);
  }
  HashSet<const Node*> needed;
  std::vector<Value*> pending = kept_of(body.outputs(), 1, kept);
  while (!pending.empty()) {
    const Value* value = pending.back();
    pending.pop_back();
    if (const auto found = carried.find(value); found != carried.end() && !kept[found->second]) {
      kept[found->second] = true;
      pending.push_back(body.outputs()[1 + found->second]);
    }
    const Node* producer = value ? value->producer() : nullptr;
    if (!producer || producer->graph() != &body || !needed.insert(producer).second) continue;
    for_each_node_within(*producer, [&](const Node& reader) {
      pending.insert(pending.end(), reader.inputs().begin(), reader.inputs().end());
    });
  }
}

}  // namespace

// y, unread = If(c) -> y = If(c)
bool trim_if(const Node& node, Rewriter& rewriter) {
  const std::vector<bool> kept = read_outputs(node, rewriter);
  const auto count = static_cast<size_t>(std::ranges::count(kept, true));
  if (count == 0 || count == kept.size() || !can_copy_subgraphs(node, rewriter)) return false;
  std::vector<Ref<Attr>> branches;
  for (const Attr* attr : node.attrs()) {
    branches.push_back(Attr::of_graph(attr->name(), *trimmed_copy(attr->as_graph(), 0, kept)));
    branches.back()->copy_annotations_from(*attr);
  }
  const Node& heir = rewriter.add_node("If", {node.input(0)}, branches, count);
  return rewriter.replace(node, with_outputs_of(heir, kept, {}));
}

// y, same, unread = Loop(n, c, x, w, u) -> y = Loop(n, c, x); same = w
//
// The body reads a value that it never changes from outside.
bool trim_loop(const Node& node, Rewriter& rewriter) {
  const Graph& body = graph_attr(node, "body");
  if (node.inputs().size() < kLoopControls || body.inputs().size() != node.inputs().size()) {
    return false;
  }
  std::vector<bool> kept = read_outputs(node, rewriter);
  std::vector<Value*> unchanged(node.inputs().size() - kLoopControls);
  for (size_t i = 0; i < unchanged.size(); ++i) {
    if (!stays_unchanged(node, body, i)) continue;
    unchanged[i] = node.input(kLoopControls + i);
    kept[i] = false;
  }
  if (std::ranges::count(kept, true) == 0) return rewriter.replace(node, unchanged);
  if (std::ranges::count(kept, false) == 0) return false;
  keep_what_is_needed(body, unchanged, kept);
  const auto count = static_cast<size_t>(std::ranges::count(kept, true));
  const std::vector<Value*> inputs = kept_of(node.inputs(), kLoopControls, kept);
  const bool must_carry = rewriter.opset() < 11;
  if (count == kept.size() || (must_carry && inputs.size() == kLoopControls) ||
      !can_copy_subgraphs(node, rewriter)) {
    return false;
  }

  const Ref<Graph> copy = trimmed_copy(body, 1, kept);
  for (size_t i = 0; i < unchanged.size(); ++i) {
    if (unchanged[i]) copy->inputs()[kLoopControls + i]->replace_all_uses_with(*unchanged[i]);
  }
  copy->set_inputs(kept_of(copy->inputs(), kLoopControls, kept));
  const Ref<Attr> attr = Attr::of_graph("body", *copy);
  attr->copy_annotations_from(*node.find_attr("body"));
  const Node& heir = rewriter.add_node("Loop", inputs, {attr}, count);
  return rewriter.replace(node, with_outputs_of(heir, kept, std::move(unchanged)));
}

}  // namespace onnxkit

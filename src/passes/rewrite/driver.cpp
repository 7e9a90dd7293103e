#include "passes/rewrite/driver.h"

#include <algorithm>

#include "onnxkit/ir/traversal.h"
#include "onnxkit/passes/common.h"
#include "onnxkit/support/limits.h"
#include "passes/rewrite/state.h"

namespace onnxkit::detail {
namespace {

// Before it, operators broadcast by other rules.
constexpr int64_t kOldestOpset = 7;

bool is_standard_control_flow(const Node& node) {
  return node.has_subgraphs() && find_control_flow_rule(node.op()) != nullptr;
}

bool quantizes_activations(const Model& model) {
  bool found = false;
  for_each_node(model, [&](const Node& node) {
    const std::string_view type = node.op().type();
    found |= (type.find("Quantize") != std::string_view::npos || type == "QAttention") &&
             node.input(0) && !node.input(0)->is_initializer();
  });
  return found;
}

// A condition that was learned late also says more of earlier values.
bool queue_restated_nodes(RewriteState& state) {
  bool has_queued = false;
  for (const Node* node = state.agenda().graph().first_node(); node; node = node->next()) {
    const auto is_outdated = [&](const Value* value) { return state.engine().is_outdated(*value); };
    if (std::ranges::none_of(node->outputs(), is_outdated)) continue;
    state.agenda().queue(*node, true);
    has_queued = true;
  }
  return has_queued;
}

}  // namespace

Driver::Driver(std::vector<Rule> rules, const RewriteOptions& options)
    : rules_(std::move(rules)),
      enabled_(options.enable),
      fold_limit_(options.fold_limit),
      most_rewrites_(options.max_rewrites.value_or(SIZE_MAX)),
      counts_(rules_.size()) {}

size_t Driver::run(Model& model) {
  const int64_t opset = model.graph().opset_version().value_or(0);
  if (opset < kOldestOpset || opset > newest_opset().value_or(0)) return 0;
  report_.stopped_early |= most_rewrites_ == 0;
  if (report_.stopped_early) return 0;
  if (!growth_) {
    growth_.emplace(model, fold_limit_);
    keeps_rounding_ = quantizes_activations(model);
    size_t nodes = 0;
    for_each_graph(model.graph(), [&](const Graph& graph) { nodes += graph.node_count(); });
    most_rewrites_ = std::min<size_t>(
        most_rewrites_, limits::kMaxSpareRewrites + nodes * limits::kMaxRewritesPerNode);
  }

  size_t changes =
      order_if_unsorted(model.graph()).empty() ? 0 : SortTopologicallyPass().run(model);
  const FunctionIndex functions(model);
  const GraphTree tree(model, functions, nullptr);
  if (tree.has_shared_graphs()) return changes;
  const size_t before = report_.rewrites;
  RewriteState state(model, tree, *growth_);
  rewrite_graph(state, model.graph());
  state.constants().flush();
  report_.unfolded.clear();
  if (!state.unfolded().empty()) {
    for_each_node(model.graph(), [&](const Node& node) {
      const auto found = state.unfolded().find(&node);
      if (found == state.unfolded().end()) return;
      report_.unfolded.push_back({describe(node), found->second});
    });
  }
  changes += report_.rewrites - before + state.dropped_declarations();
  if (changes > 0) separate_names(GraphTree(model, functions, nullptr));
  return changes + (state.has_inlined() ? FixNamesPass().run(model) : 0);
}

void Driver::rewrite_graph(RewriteState& state, Graph& graph) {
  SizeKnowledge& sizes = state.engine().sizes();
  const SizeKnowledge::Mark mark = sizes.mark();
  state.agenda().open(graph);
  drain(state);
  if (sizes.mark().constraints > mark.constraints && queue_restated_nodes(state)) drain(state);
  if (state.agenda().depth() == 0) return;
  state.unlist_graph();
  state.agenda().close();
  sizes.leave(mark);
}

void Driver::drain(RewriteState& state) {
  while (!report_.stopped_early) {
    Node* node = state.agenda().next();
    if (!node) return;
    visit(state, *node);
  }
}

void Driver::visit(RewriteState& state, Node& node) {
  const bool is_frozen = state.is_frozen(node);
  if (!state.begin(node) && !is_frozen) return;
  for (const size_t index : rules_for(node.op())) {
    if (is_frozen || !try_rule(state, index)) continue;
    if (state.current()) state.agenda().queue(node, false);
    return;
  }
  if (!is_standard_control_flow(node) ||
      !std::exchange(state.agenda().find(node)->has_pending_subgraphs, false)) {
    return;
  }
  // This gives the subgraphs' inputs their facts, which may have changed with no sign on this node.
  state.agenda().find(node)->is_stale = true;
  if (!state.begin(node) && !is_frozen) return;
  const size_t before = report_.rewrites;
  for_each_subgraph(node, [&](Graph& subgraph) { rewrite_graph(state, subgraph); });
  if (report_.rewrites > before) state.agenda().queue(node, true);
}

bool Driver::try_rule(RewriteState& state, size_t index) {
  const Node& node = *state.current();
  const bool may_be_last = report_.rewrites + 1 >= most_rewrites_;
  std::string where = may_be_last ? describe(node) : "";
  Rewriter rewriter(state);
  try {
    rules_[index].apply(node, rewriter);
  } catch (const ShapeError&) {  // NOLINT(bugprone-empty-catch): the rule does not match.
  } catch (const LimitError&) {  // NOLINT(bugprone-empty-catch): what it would build is too large.
  }
  if (!state.finish()) return false;

  ++counts_[index];
  ++report_.rewrites;
  if (may_be_last) {
    report_.stopped_early = true;
    report_.last_rule = rules_[index].name;
    report_.last_node = std::move(where);
  }
  return true;
}

const std::vector<size_t>& Driver::rules_for(OpId op) {
  const auto [entry, is_new] = rules_by_op_.try_emplace(op);
  for (size_t i = 0; is_new && i < rules_.size(); ++i) {
    const Rule& rule = rules_[i];
    if (rule.rounds && keeps_rounding_ && std::ranges::count(enabled_, rule.name) == 0) continue;
    const std::vector<OpId>& ops = rule.ops;
    if (ops.empty() || std::ranges::count(ops, op) > 0) entry->second.push_back(i);
  }
  return entry->second;
}

RewriteReport Driver::report() const {
  RewriteReport report = report_;
  for (size_t i = 0; i < rules_.size(); ++i) {
    if (counts_[i] > 0) report.rules.push_back({rules_[i].name, counts_[i]});
  }
  return report;
}

}  // namespace onnxkit::detail

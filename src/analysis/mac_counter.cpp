#include <algorithm>
#include <array>

#include "analysis/cost_counters.h"
#include "ops/shape_rules.h"

namespace onnxkit {
namespace {

// Whether a total that passes over the operator in silence would mislead.
bool may_multiply(const OpCall& call) {
  constexpr auto kSigns =
      std::to_array<std::string_view>({"Attention", "Conv", "Gemm", "LSTM", "MatMul", "MoE"});
  const std::string_view type = call.node().op().type();
  const bool is_known = call.schema() || builtin_shape_rules().find(call.node().op());
  return !is_known || std::ranges::any_of(kSigns, [&](std::string_view sign) {
    return type.find(sign) != std::string_view::npos;
  });
}

const Graph* graph_attr(const OpCall& call, std::string_view name) {
  const Attr* attr = call.attr(name);
  return attr && attr->graphs().size() == 1 ? attr->graphs().front() : nullptr;
}

Expr scan_length(const OpCall& call) {
  const int64_t scanned = call.int_attr("num_scan_inputs");
  if (call.opset() < 9 || scanned < 1 || static_cast<size_t>(scanned) > call.input_count()) {
    return {};
  }
  const Dims* shape = call.shape(call.input_count() - static_cast<size_t>(scanned));
  if (!shape) return {};
  const std::vector<int64_t>* axes = call.ints_attr("scan_input_axes");
  return (*shape)[normalize_axis(axes && !axes->empty() ? axes->front() : 0, shape->size())];
}

}  // namespace

MacCounter::MacCounter(const Model& model) : model_(model), functions_(model) {
  for (const Value* input : model.graph().inputs()) {
    if (!input->shape()) continue;
    for (const Dim& dim : input->shape()->dims()) input_dims_.emplace(dim.name());
  }
}

void MacCounter::add(const InferredNode& inferred) {
  const Node& node = inferred.call.node();
  for (size_t i = 0; i < inferred.outputs.size(); ++i) {
    if (!node.output(i)->is_graph_output()) continue;
    const Fact* fact = inferred.outputs[i];
    if (fact && fact->values == std::vector<Expr>{1}) {
      true_outputs_.insert(node.output(i));
    } else {
      true_outputs_.erase(node.output(i));  // It may have been, in another call of its function.
    }
  }

  try {
    const std::optional<size_t> function = functions_.find(node.op());
    if (inferred.is_function_call && function) {
      credit(node, take(model_.functions[*function]->body()), 1);
    } else if (node.has_subgraphs() || node.op().is("If") || node.op().is("Loop") ||
               node.op().is("Scan")) {
      add_control_flow(inferred.call);
    } else {
      add_operator(inferred);
    }
  } catch (const ShapeError& error) {
    leave_out(node, error.what());
  }
}

void MacCounter::finish(ModelCosts& costs) {
  std::vector<std::pair<int64_t, OperatorMacs>> ranked;
  for (const auto& [op, macs] : take(model_.graph())) {
    ranked.emplace_back(nominal_cost(macs), OperatorMacs{op, macs});
    costs.macs = costs.macs + macs;
  }
  std::ranges::stable_sort(ranked, [](const auto& a, const auto& b) { return a.first > b.first; });
  for (auto& entry : ranked) costs.macs_by_operator.push_back(std::move(entry.second));
  for (auto& entry : uncounted_) costs.uncounted.push_back(std::move(entry.second));
}

MacCounter::Tally MacCounter::take(const Graph& graph) {
  const auto found = tallies_.find(&graph);
  if (found == tallies_.end()) return {};
  Tally tally = std::move(found->second);
  tallies_.erase(found);
  return tally;
}

MacCounter::Tally MacCounter::take(const OpCall& call, std::string_view attr_name) {
  const Graph* graph = graph_attr(call, attr_name);
  return graph ? take(*graph) : Tally();
}

void MacCounter::credit(const Node& node, const Tally& tally, const Expr& times) {
  for (const auto& [op, macs] : tally) {
    Expr& sum = tallies_[node.graph()].try_emplace(op, 0).first->second;
    sum = sum + macs * times;
  }
}

void MacCounter::leave_out(const Node& node, std::string_view reason) {
  UncountedNodes& entry = uncounted_[to_string(node.op()).append(1, '\n').append(reason)];
  if (entry.count++ > 0) return;
  entry.first = &node;
  entry.reason = reason;
}

void MacCounter::add_operator(const InferredNode& inferred) {
  const OpCall& call = inferred.call;
  const Node& node = call.node();
  const auto [entry, is_new] = methods_.try_emplace(node.op());
  Method& method = entry->second;
  if (is_new) {
    method.formula = find_mac_formula(node.op());
    method.lacks_formula = !method.formula && may_multiply(call);
  }
  if (method.lacks_formula) leave_out(node, "there is no formula for this operator");
  if (!method.formula) return;
  if (!inferred.conflict.empty()) throw ShapeError("it cannot run");

  const Fact* output = inferred.outputs.empty() ? nullptr : inferred.outputs.front();
  const Expr macs = method.formula(call, output && output->shape ? &*output->shape : nullptr);
  if (!macs.is_resolved() || macs.number().value_or(0) < 0) {
    leave_out(node, "its shapes are not known");
    return;
  }
  Expr& sum = tallies_[node.graph()].try_emplace(node.op(), 0).first->second;
  sum = sum + macs;
}

void MacCounter::add_control_flow(const OpCall& call) {
  const Node& node = call.node();
  if (node.op().is("If")) {
    add_branches(call);
    return;
  }
  const bool is_standard = node.op().in_standard_domain();
  if (!is_standard) leave_out(node, "there is no formula for this operator");
  const Tally body = take(call, "body");
  if (body.empty() || !is_standard) return;

  Expr times;
  if (node.op().is("Loop")) times = trip_count(call);
  if (node.op().is("Scan")) times = scan_length(call);
  if (node.op().is("SequenceMap")) times = call.input(0).length;
  if (!times.is_resolved()) {
    leave_out(node, "how often its body runs is not known");
  } else if (!std::ranges::all_of(body,
                                  [&](auto& each) { return is_set_by_inputs(each.second); })) {
    leave_out(node, "the work may differ from one run of its body to the next");
  } else {
    credit(node, body, times);
  }
}

void MacCounter::add_branches(const OpCall& call) {
  const Tally then_tally = take(call, "then_branch");
  const Tally else_tally = take(call, "else_branch");
  const std::optional<int64_t> condition = call.scalar(0).number();
  if (!condition && then_tally != else_tally) {
    leave_out(call.node(), "its branches differ, and which one runs is not known");
    return;
  }
  credit(call.node(), condition == 0 ? else_tally : then_tally, 1);
}

Expr MacCounter::trip_count(const OpCall& call) const {
  const Graph& body = *graph_attr(call, "body");
  if (body.inputs().size() < 2 || body.outputs().empty()) return {};
  const Value* goes_on = body.outputs().front();
  const Node* producer = goes_on->producer();
  const Value* source = producer && producer->op().is("Identity") ? producer->input(0) : goes_on;
  const bool never_breaks = source == body.inputs()[1] || true_outputs_.contains(goes_on);
  const bool starts = !call.has_input(1) || call.scalar(1) == 1;
  return starts && never_breaks ? maximum(call.scalar(0), 0) : Expr();
}

bool MacCounter::is_set_by_inputs(const Expr& size) const {
  return std::ranges::all_of(size.symbols(),
                             [&](const std::string& name) { return input_dims_.contains(name); });
}

}  // namespace onnxkit

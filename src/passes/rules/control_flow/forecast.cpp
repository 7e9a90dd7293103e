#include "passes/rules/control_flow/forecast.h"

#include <algorithm>

#include "onnxkit/support/limits.h"
#include "ops/evaluate.h"
#include "passes/rules/control_flow/sequence_items.h"
#include "passes/rules/control_flow/subgraphs.h"

namespace onnxkit {
namespace {

std::vector<int64_t> control_dims(const Value& formal) {
  return std::vector<int64_t>(formal.shape() && formal.shape()->rank() > 0 ? 1 : 0, 1);
}

bool has_known_elements(const Fact& fact) {
  return fact.constant || (fact.values && !is_floating_point(fact.dtype) &&
                           std::ranges::all_of(*fact.values, &Expr::is_number));
}

std::optional<int64_t> only_number(const Fact& fact) {
  return fact.values && fact.values->size() == 1 ? fact.values->front().number() : std::nullopt;
}

}  // namespace

bool is_cheap_to_compute(const Fact& fact) {
  return !fact.container && fact.static_shape() &&
         product(*fact.shape).number().value_or(INT64_MAX) <= limits::kMaxForecastElements;
}

Ref<Tensor> loop_counter(const Graph& body, int64_t trip) {
  return Tensor::from_values<int64_t>(control_dims(*body.inputs()[0]), {trip});
}

Ref<Tensor> loop_condition(const Graph& body) {
  return Tensor::from_buffer(DataType::kBool, control_dims(*body.inputs()[1]), Buffer::own("\1"));
}

bool can_repeat_body(const Node& node, Rewriter& rewriter) {
  bool holds = true;
  for_each_node_within(node,
                       [&](const Node& each) { holds &= rewriter.state().is_deterministic(each); });
  return holds;
}

Forecast::Forecast(const Node& holder, Rewriter& rewriter)
    : holder_(holder),
      rewriter_(rewriter),
      engine_(rewriter.state().engine()),
      mark_(engine_.sizes().mark()) {}

Forecast::~Forecast() {
  engine_.sizes().undo(mark_);
  for_each_node_within(holder_, [&](const Node& node) {
    for_each_subgraph(node, [&](const Graph& graph) {
      for (const Value* input : graph.inputs()) engine_.forget(*input);
    });
    if (&node == &holder_) return;
    for (const Value* output : node.outputs()) engine_.forget(*output);
  });
}

Forecast::Guess Forecast::guess(const Value* value) const {
  const Node* producer = value ? value->producer() : nullptr;
  return {rewriter_.fact(value), listed_.contains(value) || (producer && lists_items(*producer))};
}

void Forecast::assume(const Value& value, Guess guess) {
  engine_.assume(value, std::move(guess.fact));
  if (guess.is_listed) {
    listed_.insert(&value);
  } else {
    listed_.erase(&value);
  }
}

bool Forecast::spend(size_t steps) {
  steps_ += steps;
  detail::Growth::Unrolling& total = rewriter_.state().growth().unrolling;
  total.forecast_nodes += steps;
  return steps_ <= limits::kMaxUnrolledNodes &&
         total.copied_nodes + steps_ <= limits::kMaxUnrolledNodesInAll &&
         total.forecast_nodes <= limits::kMaxForecastNodes;
}

bool Forecast::collect(const Guess& item) {
  if (item.fact.constant) collected_bytes_ += detail::stored_bytes(*item.fact.constant);
  return !has_known_elements(item.fact);
}

bool Forecast::affords_constants() const {
  return rewriter_.state().growth().allows(collected_bytes_ + largest_bytes_, 0);
}

// NOLINTBEGIN(misc-no-recursion): as deep as graphs are nested.

std::optional<Forecast::Outcome> Forecast::run(const Graph& body, std::vector<Guess> inputs) {
  if (!spend(1 + inputs.size() + body.outputs().size())) return std::nullopt;
  for (const Value* value : body.initializers()) engine_.bind_constant(*value);
  for (size_t i = 0; i < inputs.size(); ++i) assume(*body.inputs()[i], std::move(inputs[i]));
  Outcome outcome;
  for (const Node* node = body.first_node(); node; node = node->next()) {
    const auto nodes = spend(1) ? visit(*node) : std::nullopt;
    if (!nodes) return std::nullopt;
    outcome.nodes += *nodes;
  }
  for (const Value* output : body.outputs()) outcome.outputs.push_back(guess(output));
  return outcome;
}

std::optional<Forecast::Outcome> Forecast::run_loop(const Node& loop) {
  const Graph& body = graph_attr(loop, "body");
  if (loop.inputs().size() < 2 || body.inputs().size() != loop.inputs().size() ||
      body.outputs().size() != loop.outputs().size() + 1 ||
      body.outputs().size() + 1 < body.inputs().size()) {
    return std::nullopt;
  }
  const auto most = loop.input(0) ? only_number(rewriter_.fact(loop.input(0))) : INT64_MAX;
  auto goes_on = loop.input(1) ? only_number(rewriter_.fact(loop.input(1))) : 1;
  if (!most && goes_on != 0) return std::nullopt;

  const size_t size = count_nodes_within(loop);
  Outcome whole;
  std::vector<Guess> inputs{{}, {fact_of_constant(*loop_condition(body))}};
  for (size_t i = 2; i < loop.inputs().size(); ++i) inputs.push_back(guess(loop.input(i)));
  std::vector<bool> needs_concat(body.outputs().size());
  for (; goes_on != 0 && whole.trips < *most; ++whole.trips) {
    if (!goes_on || whole.trips == limits::kMaxUnrolledTrips) return std::nullopt;
    inputs[0] = {fact_of_constant(*loop_counter(body, whole.trips))};
    auto trip = run(body, inputs);
    if (!trip) return std::nullopt;
    whole.nodes += trip->nodes;
    goes_on = only_number(trip->outputs[0].fact);
    // Without a condition ONNX ignores the body's, and ONNX Runtime does not.
    if (!loop.input(1) && goes_on == 0) goes_on.reset();
    for (size_t i = 0; i < trip->outputs.size(); ++i) {
      Guess& output = trip->outputs[i];
      if (i + 1 < inputs.size()) {
        // A body may return the content of an optional that it was given.
        if (!may_have_same_type(inputs[i + 1].fact, output.fact)) return std::nullopt;
        inputs[i + 1] = std::move(output);
      } else if (collect(output)) {
        whole.nodes += needs_concat[i] || whole.trips == 0 ? 1 : 2;
        needs_concat[i] = needs_concat[i] || whole.trips > 0;
      }
    }
    if (whole.nodes >= size) return std::nullopt;
  }
  whole.outputs.assign(inputs.begin() + 2, inputs.end());
  if (whole.trips > 1 && !can_repeat_body(loop, rewriter_)) return std::nullopt;
  return whole;
}

// How many nodes would stand for this one.
std::optional<size_t> Forecast::visit(const Node& node) {
  for (const Value* output : node.outputs()) assume(*output, {});
  if (node.has_subgraphs()) return visit_holder(node);
  if (!engine_.infer(node)) return std::nullopt;
  if (rewriter_.state().tree().is_standard(node) && node.output()) {
    if (node.op().is("Identity")) {
      assume(*node.output(), guess(node.input(0)));
      return 0;
    }
    const auto is_known = [&](const Value* value) {
      return has_known_elements(rewriter_.fact(value));
    };
    if (dissolves(node) || fold(node) || std::ranges::all_of(node.outputs(), is_known)) return 0;
  }
  size_t nodes = 1;
  for (const Value* input : node.inputs()) nodes += guess(input).is_listed ? 1 : 0;
  return nodes;
}

std::optional<size_t> Forecast::visit_holder(const Node& node) {
  const size_t size = count_nodes_within(node);
  if (!spend(size) || !engine_.infer(node)) return std::nullopt;
  if (!rewriter_.state().tree().is_standard(node)) return size;
  std::optional<Outcome> outcome;
  if (node.op().is("Loop")) {
    outcome = run_loop(node);
  } else if (const auto condition = only_number(rewriter_.fact(node.input(0)));
             condition && node.op().is("If")) {
    outcome = run(graph_attr(node, *condition != 0 ? "then_branch" : "else_branch"), {});
  }
  if (!outcome) return spend(0) ? std::optional(size) : std::nullopt;
  for (size_t i = 0; i < outcome->outputs.size(); ++i) {
    assume(*node.output(i), std::move(outcome->outputs[i]));
  }
  return outcome->nodes;
}

// NOLINTEND(misc-no-recursion)

bool Forecast::fold(const Node& node) {
  const auto is_given = [&](const Value* value) {
    return !value || (rewriter_.constant(value) && is_cheap_to_compute(rewriter_.fact(value)));
  };
  const auto is_small = [&](const Value* value) {
    return is_omitted_output(*value) || is_cheap_to_compute(rewriter_.fact(value));
  };
  if (!has_kernel(node.op()) || node.op().is("DequantizeLinear") || !node.input(0) ||
      !rewriter_.state().is_deterministic(node) || !std::ranges::all_of(node.inputs(), is_given) ||
      !std::ranges::all_of(node.outputs(), is_small)) {
    return false;
  }
  try {
    const std::vector<Ref<Tensor>> results = rewriter_.state().evaluate(node);
    for (size_t i = 0; i < results.size(); ++i) {
      if (!results[i]) continue;
      largest_bytes_ = std::max(largest_bytes_, detail::stored_bytes(*results[i]));
      assume(*node.output(i), {fact_of_constant(*results[i])});
    }
  } catch (const CannotEvaluate&) {
    return false;
  }
  return true;
}

// Whether the rules for sequences would remove it.
bool Forecast::dissolves(const Node& node) {
  if (lists_items(node)) return true;
  if (!guess(node.input(0)).is_listed) return false;
  if (!(edits_sequence(node) || node.op().is("SequenceAt")) || !position_of(node, rewriter_)) {
    return false;
  }
  if (node.op().is("SequenceInsert")) collect(guess(node.input(1)));
  if (edits_sequence(node)) listed_.insert(node.output());
  return true;
}

}  // namespace onnxkit

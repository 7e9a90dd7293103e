// A copy of the body for each iteration, where the copies fold to fewer nodes than there were.

#include <algorithm>

#include "onnxkit/support/limits.h"
#include "passes/rules/building.h"
#include "passes/rules/control_flow/forecast.h"
#include "passes/rules/control_flow/rules.h"
#include "passes/rules/control_flow/sequence_items.h"
#include "passes/rules/control_flow/subgraphs.h"

namespace onnxkit {
namespace {

// For each trip, or for each output, a list of values.
using ValueTable = std::vector<std::vector<Value*>>;

// The copies have to beat the body at its simplest, so the node comes back after that is rewritten.
bool is_ready_to_unroll(const Node& node, Rewriter& rewriter) {
  detail::Agenda& agenda = rewriter.state().agenda();
  if (!agenda.find(node)->has_pending_subgraphs) return can_copy_subgraphs(node, rewriter);
  agenda.queue(node, false);
  return false;
}

std::vector<Value*> add_trip(const Node& node, Span<Value*> inputs, Rewriter& rewriter) {
  rewriter.state().growth().unrolling.copied_nodes += count_nodes_within(node);
  return rewriter.add_inlined(graph_attr(node, "body"), inputs);
}

// ONNX Runtime takes the shape from what the body declares, with 0 for each size that is no number.
Value* empty_scan_output(const Value& item, const Fact& fact, Rewriter& rewriter) {
  auto sizes = fact.container ? std::nullopt : fact.static_shape();
  const auto is_same = [](const Dim& dim, int64_t size) {
    return dim.is_static() && dim.number() == size;
  };
  if (!sizes || bit_width(fact.dtype) < 8 || !item.shape() ||
      !std::ranges::equal(item.shape()->dims(), *sizes, is_same)) {
    return nullptr;
  }
  sizes->insert(sizes->begin(), 0);
  return rewriter.add_constant(Tensor::from_buffer(fact.dtype, *sizes, {}));
}

// Unrolls a body that takes the states and then a trip's `items`, and returns the states and then
// what is collected. `glue` is the nodes that the items cost. Gives for each output its values: one
// for a state, and one a trip for the rest. Nothing if no node would be saved.
std::optional<ValueTable> unroll_over(const Node& node, std::vector<Value*> states,
                                      const ValueTable& items, size_t glue, Rewriter& rewriter) {
  const Graph& body = graph_attr(node, "body");
  if (items.size() > 1 && !can_repeat_body(node, rewriter)) return std::nullopt;
  const bool stacks = node.op().is("Scan");
  {
    Forecast forecast(node, rewriter);
    std::vector<Forecast::Guess> inputs;
    inputs.reserve(states.size());
    for (const Value* state : states) inputs.push_back(forecast.guess(state));
    std::vector<bool> needs_join(body.outputs().size());
    const size_t size = count_nodes_within(node);
    size_t nodes = glue;
    for (const std::vector<Value*>& own : items) {
      inputs.resize(states.size());
      for (const Value* item : own) inputs.push_back(forecast.guess(item));
      auto trip = forecast.run(body, std::move(inputs));
      if (!trip) return std::nullopt;
      nodes += trip->nodes;
      inputs = std::move(trip->outputs);
      for (size_t i = states.size(); i < inputs.size(); ++i) {
        const bool is_open = forecast.collect(inputs[i]);
        if (stacks && !is_open) continue;
        nodes += (stacks ? 1 : 0) + (needs_join[i] ? 0 : 1);
        needs_join[i] = true;
      }
      if (nodes >= size) return std::nullopt;
    }
    if (!forecast.affords_constants()) return std::nullopt;
  }

  const size_t state_count = states.size();
  ValueTable outputs(body.outputs().size());
  for (const std::vector<Value*>& own : items) {
    states.resize(state_count);
    states.insert(states.end(), own.begin(), own.end());
    states = add_trip(node, states, rewriter);
    for (size_t i = 0; i < states.size(); ++i) {
      if (i < state_count) outputs[i].clear();
      outputs[i].push_back(states[i]);
    }
  }
  return outputs;
}

int64_t scan_option(const Node& node, std::string_view name, size_t index) {
  const Attr* attr = node.find_attr(name);
  if (attr && index >= attr->as_ints().size()) throw ShapeError("a list of the Scan is too short");
  return attr ? attr->as_ints()[index] : 0;
}

}  // namespace

// Loop(2, true, x, body = f) -> f(1, f(0, x))
bool unroll_loop(const Node& node, Rewriter& rewriter) {
  if (!is_ready_to_unroll(node, rewriter)) return false;
  const Graph& body = graph_attr(node, "body");
  std::vector<Fact> facts;  // The forecast forgets them.
  for (const Value* output : body.outputs()) facts.push_back(rewriter.fact(output));
  int64_t trips = 0;
  {
    Forecast forecast(node, rewriter);
    const auto outcome = forecast.run_loop(node);
    if (!outcome || !forecast.affords_constants()) return false;
    trips = outcome->trips;
  }

  std::vector<Value*> inputs = inputs_of(node);
  for (size_t i = 2; i < inputs.size() && trips == 0; ++i) {
    // A result has the type that the body gives it, such as an optional, even if that never runs.
    if (!may_have_same_type(rewriter.fact(inputs[i]), facts[i - 1])) return false;
  }
  inputs[1] = rewriter.add_constant(loop_condition(body), "condition");
  ValueTable collected(body.outputs().size());
  for (int64_t trip = 0; trip < trips; ++trip) {
    inputs[0] = rewriter.add_constant(loop_counter(body, trip), "iteration");
    const std::vector<Value*> results = add_trip(node, inputs, rewriter);
    for (size_t i = 0; i < results.size(); ++i) {
      (i + 1 < inputs.size() ? inputs[i + 1] : collected[i].emplace_back()) = results[i];
    }
  }
  std::vector<Value*> values(inputs.begin() + 2, inputs.end());
  for (size_t i = values.size(); i < node.outputs().size(); ++i) {
    values.push_back(trips > 0 ? add_stack(collected[i + 1], 0, rewriter)
                               : empty_scan_output(*body.outputs()[i + 1], facts[i + 1], rewriter));
    if (!values.back() && is_read(*node.output(i))) return false;
  }
  return rewriter.replace(node, values);
}

// Scan(s, x[2,n], body = f) -> f(f(s, x[0]), x[1])
//
// Opset 8 has a batch axis and lengths, and is left alone. So is an empty input.
bool unroll_scan(const Node& node, Rewriter& rewriter) {
  const auto scanned = static_cast<size_t>(rewriter.call(node).int_attr("num_scan_inputs"));
  if (rewriter.opset() < 9 || scanned == 0 || !is_ready_to_unroll(node, rewriter)) return false;
  std::vector<Value*> states = inputs_of(node);
  states.resize(states.size() - scanned);
  ValueTable items;
  size_t glue = 0;
  for (size_t i = 0; i < scanned; ++i) {
    Value* input = node.input(states.size() + i);
    const Dims* dims = rewriter.shape(input);
    if (!dims) return false;
    const size_t axis = normalize_axis(scan_option(node, "scan_input_axes", i), dims->size());
    const int64_t trips = (*dims)[axis].number().value_or(0);
    if (trips < 1 || trips > limits::kMaxUnrolledTrips ||
        static_cast<size_t>(trips) * scanned > limits::kMaxUnrolledNodes) {
      return false;
    }
    const bool folds = rewriter.affords_copy(input) && is_cheap_to_compute(rewriter.fact(input));
    glue += folds ? 0 : static_cast<size_t>(trips);
    if (glue >= count_nodes_within(node)) return false;
    items.resize(static_cast<size_t>(trips));
    const bool is_reversed = scan_option(node, "scan_input_directions", i) != 0;
    const Ref<Attr> along = Attr::of_int("axis", static_cast<int64_t>(axis));
    for (int64_t trip = 0; trip < trips; ++trip) {
      Value* index = rewriter.add_constant(
          Tensor::from_values<int64_t>({}, {is_reversed ? trips - 1 - trip : trip}), "iteration");
      Value* item = folds ? rewriter.fold("Gather", {input, index}, {along}) : nullptr;
      items[trip].push_back(item ? item : rewriter.add("Gather", {input, index}, {along}));
    }
  }
  auto outputs = unroll_over(node, states, items, glue, rewriter);
  if (!outputs) return false;
  std::vector<Value*> values;
  values.reserve(outputs->size());
  for (size_t i = 0; i < states.size(); ++i) values.push_back((*outputs)[i].front());
  for (size_t i = 0; values.size() < outputs->size(); ++i) {
    std::vector<Value*>& parts = (*outputs)[values.size()];
    if (scan_option(node, "scan_output_directions", i) != 0) std::ranges::reverse(parts);
    const int64_t axis = scan_option(node, "scan_output_axes", i);
    if (axis < 0 && rewriter.opset() < 11) return false;
    values.push_back(add_stack(parts, axis, rewriter));
  }
  return rewriter.replace(node, values);
}

// SequenceMap([a, b], w, body = f) -> [f(a, w), f(b, w)]
bool unroll_sequence_map(const Node& node, Rewriter& rewriter) {
  const int64_t trips = rewriter.fact(node.input(0)).length.number().value_or(0);
  if (trips < 1 || trips > limits::kMaxUnrolledTrips || !is_ready_to_unroll(node, rewriter)) {
    return false;
  }
  ValueTable items(static_cast<size_t>(trips));
  for (Value* input : node.inputs()) {
    const bool is_tensor = has_kind(rewriter.fact(input), TypeKind::kTensor);
    const auto own = is_tensor ? std::vector(items.size(), input) : items_of(input, rewriter);
    if (!own || own->size() != items.size()) return false;
    for (size_t trip = 0; trip < items.size(); ++trip) items[trip].push_back((*own)[trip]);
  }
  const auto outputs = unroll_over(node, {}, items, 0, rewriter);
  if (!outputs) return false;
  std::vector<Value*> values;
  for (const auto& parts : *outputs) values.push_back(rewriter.add("SequenceConstruct", parts));
  return rewriter.replace(node, values);
}

}  // namespace onnxkit

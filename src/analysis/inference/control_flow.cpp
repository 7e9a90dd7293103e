// If, Loop, Scan and SequenceMap. What is learned inside a subgraph is forgotten outside it, unless
// the subgraph is sure to run.

#include <algorithm>
#include <array>

#include "analysis/inference/engine.h"
#include "ir/scopes.h"
#include "ops/shapes/assumptions.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

using Mark = detail::SizeKnowledge::Mark;
using Visit = InferenceEngine::Visit;

// Each trial makes at least one carried fact less exact, and real loops settle in two.
constexpr size_t kMostTrials = 8;

// Null if the graph comes from a function's caller.
const Graph* subgraph_of(ShapeContext& context, std::string_view name) {
  const Attr* attr = context.attr(name);
  if (!attr || attr->type() != AttrType::kGraph) {
    throw ShapeError(strformat("it needs a graph as its attribute {}", quote(name)));
  }
  if (!attr->has_value()) context.explain("its graph is an attribute of the function");
  return attr->has_value() ? &attr->as_graph() : nullptr;
}

void require_arity(const Graph& graph, std::string_view name, size_t inputs, size_t outputs) {
  const auto is_unfed = [](const Value* value) { return !value->is_initializer(); };
  if (graph.inputs().size() < inputs ||
      std::ranges::any_of(graph.inputs().subspan(inputs), is_unfed)) {
    throw ShapeError(
        strformat("its {} must have {} inputs, not {}", name, inputs, graph.inputs().size()));
  }
  if (graph.outputs().size() != outputs) {
    throw ShapeError(
        strformat("its {} must have {} outputs, not {}", name, outputs, graph.outputs().size()));
  }
}

// A size from inside one iteration means nothing outside it.
Fact without_local_sizes(Fact fact, const detail::SizeKnowledge& sizes, const Mark& mark) {
  transform_sizes(fact,
                  [&](const Expr& size) { return sizes.is_newer(size, mark) ? Expr() : size; });
  return fact;
}

void name_sizes_after_data(Fact& fact, ShapeContext& context, std::string_view hint) {
  if (fact.container || !fact.shape) return;
  for (Expr& size : *fact.shape) size = size.is_unknown() ? context.fresh_size(hint) : size;
}

// After a subgraph that may not run. The model need not fail at sizes that break its conditions, so
// they count as assumed.
void leave_optional_subgraph(ShapeContext& context, const Mark& start) {
  list_as_assumed(context, start);
  context.sizes().leave(start);
}

void if_rule(InferenceEngine& engine, ShapeContext& context) {
  const std::optional<int64_t> condition = context.scalar(0).number();
  std::array<std::vector<Fact>, 2> results;
  // The branch that runs goes last, so that the other sees nothing of what it teaches.
  for (const bool is_then : {condition == 0, condition != 0}) {
    const std::string_view name = is_then ? "then_branch" : "else_branch";
    const Graph* branch = subgraph_of(context, name);
    if (!branch) return;
    require_arity(*branch, name, 0, context.output_count());
    const bool is_taken = condition && (*condition != 0) == is_then;
    const Mark mark = engine.sizes().mark();
    results[is_then ? 0 : 1] = engine.infer_subgraph(
        *branch, {}, condition && !is_taken ? Visit::kUnreachable : Visit::kFinal);
    if (!is_taken) leave_optional_subgraph(context, mark);
  }

  context.explain("its branches give different ranks, or shapes that are not known");
  for (size_t i = 0; i < context.output_count(); ++i) {
    const Fact& yes = results[0][i];
    const Fact& no = results[1][i];
    if (!may_have_same_type(yes, no)) {
      throw ShapeError(strformat("its branches give {} and {} as output {}",
                                 escape(to_string(type_only(yes))),
                                 escape(to_string(type_only(no))), i));
    }
    if (condition) {
      context.output(i) = *condition != 0 ? yes : no;
      continue;
    }
    context.output(i) = either(yes, no);
    if (yes.is_resolved() && no.is_resolved())
      name_sizes_after_data(context.output(i), context, "if");
  }
}

// A body that is run again and again. Its inputs are some leading ones, the carried values and some
// trailing ones; its outputs have the carried values from `first_output` on.
class Recurrence {
 public:
  Recurrence(InferenceEngine& engine, const Graph& body, std::vector<Fact> initial,
             size_t first_output)
      : engine_(engine),
        body_(body),
        initial_(std::move(initial)),
        carried_(initial_),
        first_output_(first_output) {}

  std::vector<Fact> leading;
  std::vector<Fact> trailing;
  // Whether the first input is the number of the iteration.
  bool counts_iterations = false;
  // Whether a run fails if a carried value changes its shape.
  bool keeps_shapes = false;

  // Finds what holds for the carried values in every iteration, and infers the body with that.
  void solve(Visit visit, ShapeContext& context) {
    for (size_t trial = 0; !carried_.empty(); ++trial) {
      if (trial == kMostTrials || !engine_.can_repeat()) {
        std::ranges::transform(carried_, carried_.begin(), type_only);
        break;
      }
      run(Visit::kTrial);
      const bool has_changed = widen();
      engine_.sizes().undo(mark_);
      if (!has_changed) break;
    }
    run(visit);
    leave_optional_subgraph(context, mark_);
    for (size_t i = 0; i < carried_.size(); ++i) {
      const Fact& after = results_[first_output_ + i];
      if (!may_have_same_type(Fact::tensor(initial_[i].dtype), Fact::tensor(after.dtype))) {
        throw ShapeError(strformat("carried value {} starts as {} and becomes {}", i,
                                   to_string(initial_[i].dtype), to_string(after.dtype)));
      }
    }
  }

  // What holds for an output of the body in every iteration.
  Fact result(size_t index) const {
    return without_local_sizes(results_[index], engine_.sizes(), mark_);
  }

  Fact final_value(size_t index, const Expr& trips) const {
    const Fact& before = fed_[index];
    const Fact& after = results_[first_output_ + index];
    if (!may_have_same_type(before, after)) return type_only(after);  // An optional was filled.
    if (trips == 0) return initial_[index];
    Fact last =
        engine_.sizes().proves_at_least(trips, 1) ? result(first_output_ + index) : carried_[index];
    // A size that grows by the same amount each time.
    const auto extrapolate = [&](Expr& size, const Expr& first, const Expr& in, const Expr& out) {
      const Expr growth = out - in;
      if (size.is_unknown() && !engine_.sizes().is_newer(growth, mark_))
        size = first + growth * trips;
    };
    const Fact& initial = initial_[index];
    if (last.container) {
      extrapolate(last.length, initial.length, before.length, after.length);
    } else if (before.shape && last.shape && after.shape) {
      for (size_t axis = 0; axis < last.shape->size(); ++axis) {
        extrapolate((*last.shape)[axis], (*initial.shape)[axis], (*before.shape)[axis],
                    (*after.shape)[axis]);
      }
    }
    return last;
  }

 private:
  void run(Visit visit) {
    mark_ = engine_.sizes().mark();
    fed_ = carried_;
    for (Fact& fact : fed_) engine_.name_unknown_sizes(fact);
    std::vector<Fact> inputs = leading;
    if (counts_iterations) inputs.front().values = Dims{engine_.sizes().nameless_size()};
    inputs.insert(inputs.end(), fed_.begin(), fed_.end());
    inputs.insert(inputs.end(), trailing.begin(), trailing.end());
    results_ = engine_.infer_subgraph(body_, std::move(inputs), visit);
  }

  bool may_have_same_shape(const Fact& a, const Fact& b) const {
    const auto may_be_equal = [&](const Expr& x, const Expr& y) {
      return !engine_.sizes().constraints().proves_different(x, y);
    };
    return a.shape && b.shape && std::ranges::equal(*a.shape, *b.shape, may_be_equal);
  }

  bool widen() {
    bool has_changed = false;
    for (size_t i = 0; i < carried_.size(); ++i) {
      const Fact after = result(first_output_ + i);
      Fact wider = may_have_same_type(carried_[i], after) ? either(carried_[i], after)
                                                          : type_only(carried_[i]);
      if (keeps_shapes && may_have_same_shape(carried_[i], after)) wider.shape = carried_[i].shape;
      has_changed |= !same_fact(wider, carried_[i]);
      carried_[i] = std::move(wider);
    }
    return has_changed;
  }

  InferenceEngine& engine_;
  const Graph& body_;
  std::vector<Fact> initial_;
  std::vector<Fact> carried_;
  size_t first_output_;
  Mark mark_{};
  std::vector<Fact> fed_;
  std::vector<Fact> results_;
};

std::vector<Fact> input_facts(const OpCall& call, size_t first, size_t count) {
  std::vector<Fact> facts;
  for (size_t i = first; i < first + count; ++i) {
    if (!call.has_input(i)) throw ShapeError(strformat("input {} cannot be omitted", i));
    facts.push_back(call.input(i));
  }
  return facts;
}

Fact stacked(const Fact& item, const Expr& count, int64_t axis) {
  Fact result = Fact::tensor(item.dtype, item.container ? std::nullopt : item.shape);
  if (result.shape) {
    const size_t index = normalize_axis(axis, result.shape->size() + 1);
    result.shape->insert(result.shape->begin() + static_cast<std::ptrdiff_t>(index), count);
  }
  return result;
}

// ONNX Runtime gives the counter and the condition the rank that the body declares for them.
Fact loop_control(DataType dtype, const Value& formal) {
  const bool is_list = formal.shape() && formal.shape()->rank() > 0;
  return Fact::tensor(dtype, is_list ? Dims{1} : Dims{});
}

void loop_rule(InferenceEngine& engine, ShapeContext& context) {
  const Graph* body = subgraph_of(context, "body");
  if (!body) return;
  const size_t carried = std::max<size_t>(context.input_count(), 2) - 2;
  if (context.output_count() < carried) {
    throw ShapeError(strformat("it carries {} values, but has fewer outputs", carried));
  }
  require_arity(*body, "body", carried + 2, context.output_count() + 1);
  const Expr starts = context.has_input(1) ? context.scalar(1) : 1;
  const Expr limit = starts == 0 ? 0 : context.simplify(maximum(context.scalar(0), 0));

  Recurrence loop(engine, *body, input_facts(context, 2, carried), 1);
  loop.leading = {loop_control(DataType::kInt64, *body->inputs()[0]),
                  loop_control(DataType::kBool, *body->inputs()[1])};
  if (context.has_input(1)) loop.leading[1].values = Dims{1};
  loop.counts_iterations = true;
  loop.solve(limit == 0 ? Visit::kUnreachable : Visit::kFinal, context);

  const Fact goes_on = loop.result(0);
  const bool passes_condition_on =
      !context.has_input(1) && is_copy_of(*body->outputs()[0], *body->inputs()[1]);
  const bool never_breaks = passes_condition_on || goes_on.values == Dims{1};
  Expr trips = limit == 0 || (starts == 1 && never_breaks) ? limit : Expr();
  context.explain("the rank or a size of what it gives differs between iterations");
  for (size_t i = 0; i < carried; ++i) {
    context.output(i) = loop.final_value(i, trips);
    if (context.input(i + 2).is_resolved())
      name_sizes_after_data(context.output(i), context, "loop");
  }
  if (trips.is_unknown() && context.output_count() > carried) trips = context.fresh_size("trips");
  // After no iteration, ONNX Runtime makes up the other sizes and even the rank.
  const bool knows_items =
      context.sizes().may_assume() ||
      (starts == 1 && (!context.has_input(0) || context.proves_at_least(limit, 1)));
  for (size_t i = carried; i < context.output_count(); ++i) {
    const Fact item = loop.result(i + 1);
    context.output(i) = stacked(knows_items ? item : type_only(item), trips, 0);
  }
}

int64_t scan_axis(const OpCall& call, std::string_view name, size_t index, size_t count) {
  const auto* axes = call.ints_attr(name);
  if (axes && axes->size() != count) {
    throw ShapeError(strformat("{} must list {} axes, not {}", name, count, axes->size()));
  }
  return axes ? (*axes)[index] : 0;
}

// Takes an axis out of a tensor. Its size must equal `size`.
Fact unstacked(ShapeContext& context, const Fact& fact, int64_t axis, Expr& size) {
  Fact item = Fact::tensor(fact.dtype, fact.shape);
  if (item.shape) {
    const size_t index = normalize_axis(axis, item.shape->size());
    size = context.require_equal(size, (*item.shape)[index], "the sizes that are scanned");
    item.shape->erase(item.shape->begin() + static_cast<std::ptrdiff_t>(index));
  }
  return item;
}

// In opset 8 the first input holds the lengths, and every tensor has a batch axis in front.
void scan_rule(InferenceEngine& engine, ShapeContext& context) {
  const Graph* body = subgraph_of(context, "body");
  if (!body) return;
  const bool is_batched = context.opset() < 9;
  const size_t first = std::min<size_t>(is_batched ? 1 : 0, context.input_count());
  std::vector<Fact> inputs = input_facts(context, first, context.input_count() - first);
  const auto scanned = static_cast<size_t>(context.int_attr("num_scan_inputs"));
  if (scanned > inputs.size() || context.output_count() < inputs.size() - scanned) {
    throw ShapeError("num_scan_inputs does not fit its inputs and outputs");
  }
  const size_t states = inputs.size() - scanned;
  require_arity(*body, "body", inputs.size(), context.output_count());

  Expr batch;
  Expr steps;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (is_batched) inputs[i] = unstacked(context, inputs[i], 0, batch);
    if (i < states) continue;
    const int64_t axis = scan_axis(context, "scan_input_axes", i - states, scanned);
    inputs[i] = unstacked(context, inputs[i], axis, steps);
  }
  const auto middle = inputs.begin() + static_cast<std::ptrdiff_t>(states);
  Recurrence scan(engine, *body, {inputs.begin(), middle}, 0);
  scan.trailing.assign(middle, inputs.end());
  scan.keeps_shapes = true;
  scan.solve(Visit::kFinal, context);

  context.explain("the rank or a size of what it gives differs between iterations");
  const size_t count = context.output_count();
  for (size_t i = 0; i < count; ++i) {
    Fact& output = context.output(i);
    output = i < states
                 ? scan.final_value(i, is_batched ? Expr() : steps)
                 : stacked(scan.result(i), steps,
                           scan_axis(context, "scan_output_axes", i - states, count - states));
    if (is_batched) output = stacked(output, batch, 0);
  }
}

void sequence_map_rule(InferenceEngine& engine, ShapeContext& context) {
  const Graph* body = subgraph_of(context, "body");
  if (!body) return;
  require_arity(*body, "body", context.input_count(), context.output_count());
  Recurrence map(engine, *body, {}, 0);
  for (const Fact& input : input_facts(context, 0, context.input_count())) {
    map.trailing.push_back(has_kind(input, TypeKind::kSequence) ? item_of(input) : input);
  }
  map.solve(Visit::kFinal, context);
  for (size_t i = 0; i < context.output_count(); ++i) {
    context.output(i) = sequence_like(map.result(i), context.input(0).length);
  }
}

}  // namespace

ControlFlowRule find_control_flow_rule(OpId op) {
  if (op.is("If")) return if_rule;
  if (op.is("Loop")) return loop_rule;
  if (op.is("Scan")) return scan_rule;
  return op.is("SequenceMap") ? sequence_map_rule : nullptr;
}

}  // namespace onnxkit

#include "passes/edit/batch_tracker.h"

#include <algorithm>

#include "ir/scopes.h"
#include "onnxkit/ir/traversal.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

// A prime, so that no constant of the model fits it by chance.
constexpr int64_t kProbeFactor = 10007;

// The input that is a list of sizes, and so may be computed from the batch's size.
bool is_size_list(const Node& node, size_t input) {
  return (input == 1 && is_listed_op(node, " Reshape Expand ")) ||
         (input == 2 && node.op().is("Slice")) || (input == 3 && node.op().is("Resize"));
}

}  // namespace

bool is_listed_op(const Node& node, std::string_view list) {
  return node.op().is(node.op().type()) &&
         list.find(strformat(" {} ", node.op().type())) != std::string_view::npos;
}

BatchTracker::BatchTracker(const Model& model, const ShapeAnalysis& before,
                           const BatchChange& change, const BatchChoices& choices)
    : model_(model),
      before_(before),
      change_(change),
      choices_(choices),
      probe_(model, true),
      probe_size_(change.size.is_static() ? change.size.number() : kProbeFactor) {}

void BatchTracker::put(const Value& value, const BatchPlace& place) {
  probe_.assume(value, Fact::tensor(before_[value].dtype, probe_shape(value, place)));
  plan_.places[&value] = place;
}

BatchPlan BatchTracker::run(bool may_move) {
  may_move_ = may_move;
  probe_.start();
  for (const auto& [input, axis] : change_.inputs) put(*input, {.axis = axis});
  for (Node& node : model_.graph()) visit(node);
  return std::move(plan_);
}

void BatchTracker::visit(Node& node) {
  node_ = &node;
  bool is_affected = false;
  std::vector<const Fact*> inputs;
  for (const Value* input : node.inputs()) {
    if (lost_.contains(input)) {
      lost_.insert(node.outputs().begin(), node.outputs().end());
      return;
    }
    is_affected = is_affected || plan_.places.contains(input) || sized_.contains(input);
    inputs.push_back(input ? &before_[*input] : nullptr);
  }
  if (subgraphs_read_batch() || (is_affected && node.has_subgraphs())) {
    give_up("the batch is not followed through subgraphs");
  } else if (!is_affected || node.outputs().empty()) {
    probe_.infer(node);
  } else {
    const Operator& op = probe_.operator_of(node.op());
    const size_t repair_count = plan_.repairs.size();
    const OpCall call(node, op.opset, op.schema, inputs, node.attrs());
    try {
      follow(call);
    } catch (const ShapeError& error) {
      plan_.repairs.resize(repair_count);
      if (!may_move_ || !follow_with_moves(call)) give_up(error.what());
    }
  }
}

bool BatchTracker::subgraphs_read_batch() const {
  bool reads = false;
  const auto look = [&](const Value* value) {
    reads = reads || plan_.places.contains(value) || sized_.contains(value);
  };
  for_each_subgraph(*node_, [&](Graph& subgraph) {
    for_each_graph(subgraph, [&](const Graph& graph) {
      for (const Node& inner : graph) {
        for (const Value* input : inner.inputs()) look(input);
      }
      std::ranges::for_each(graph.outputs(), look);
    });
  });
  return reads;
}

void BatchTracker::follow(const OpCall& call) {
  bool has_batch = false;
  bool has_stray_size = false;
  for (size_t i = 0; i < call.input_count(); ++i) {
    if (i == 1 && node_->op().is("CastLike")) continue;  // Only its type is read.
    has_batch = has_batch || place_of(i);
    has_stray_size |= sized_.contains(node_->input(i)) && !is_size_list(*node_, i);
  }
  if (!has_batch || is_listed_op(*node_, " Shape Size ")) {
    follow_sizes(call);
    return;
  }
  if (has_stray_size) throw ShapeError("it computes with the size of the batch");
  const size_t repair_count = plan_.repairs.size();
  const BatchPlace place = route(call);
  settle(place, plan_.repairs.size() == repair_count);
}

// A node that reads no samples, but may read how many there are.
void BatchTracker::follow_sizes(const OpCall& call) {
  if (!probe_node()) throw ShapeError(probe_.conflicts().back().message);
  for (const Value* output : node_->outputs()) {
    const Fact& old = before_[*output];
    const Fact& now = probe_.fact(*output);
    if (old.shape && old.shape == now.shape) {
      const bool is_same =
          old.values && old.values == now.values && old.denominator == now.denominator;
      const bool only_casts = node_->op().is("CastLike") && !sized_.contains(node_->input(0));
      if (!is_same && !only_casts) sized_.insert(output);
      continue;
    }
    // These repeat something along the batch, and so give each sample the same.
    const bool is_fill = node_->op().is("ConstantOfShape");
    if (is_fill || (is_listed_op(*node_, " Expand Tile ") && !sized_.contains(node_->input(0)))) {
      const Dims shape = old_shape(*output, false);
      const Dims source = is_fill ? Dims() : old_input(0);
      for (size_t axis = 0; axis < shape.size(); ++axis) {
        const size_t from_end = shape.size() - axis;
        const auto inner = exact_div(shape[axis], change_.old_size);
        if (!inner || (from_end <= source.size() && source[source.size() - from_end] != 1))
          continue;
        if (now.shape != probe_shape(*output, {axis, *inner})) continue;
        settle({axis, *inner}, false);
        return;
      }
    }
    throw ShapeError(strformat("what {} makes of the size of the batch is not followed",
                               escape(to_string(call.node().op()))));
  }
}

// What a node that is still to be repaired requires of the sizes must not outlast it.
bool BatchTracker::probe_node() {
  const detail::SizeKnowledge::Mark mark = probe_.sizes().mark();
  const bool runs = probe_.infer(*node_);
  probe_.sizes().leave(mark);
  return runs;
}

bool BatchTracker::gives(const BatchPlace& place) {
  return probe_node() &&
         probe_.fact(*node_->output()).shape == probe_shape(*node_->output(), place);
}

void BatchTracker::settle(const BatchPlace& place, bool verify) {
  if (verify && !probe_node()) throw ShapeError(probe_.conflicts().back().message);
  for (const Value* output : node_->outputs()) {
    if (is_omitted_output(*output)) continue;
    BatchPlace own = place;
    // The states lack the first axis of the sequence.
    if (is_listed_op(*node_, " LSTM GRU RNN ") && output->index() > 0 && own.axis > 0) --own.axis;
    const Dims shape = probe_shape(*output, own);
    const std::optional<Dims>& inferred = probe_.fact(*output).shape;
    const auto agrees = [](const Expr& a, const Expr& b) {
      return !a.is_number() || !b.is_number() || a == b;
    };
    if (verify && inferred && !std::ranges::equal(*inferred, shape, agrees)) {
      throw ShapeError("its result would not grow with the batch");
    }
    put(*output, own);
  }
}

// Where the shape stays, the walk goes on, to name the faults behind this one too.
void BatchTracker::give_up(std::string reason) {
  plan_.faults.push_back({node_, std::move(reason)});
  const Value* input = node_->input(0);
  const std::optional<BatchPlace> place = place_of(0) ? std::optional(*place_of(0)) : std::nullopt;
  for (const Value* output : node_->outputs()) {
    if (place && before_[*input].shape && before_[*input].shape == before_[*output].shape) {
      probe_.assume(*output, Fact::tensor(before_[*output].dtype, probe_.fact(*input).shape));
      plan_.places[output] = *place;
    } else {
      lost_.insert(output);
    }
  }
}

const BatchPlace* BatchTracker::place_of(size_t input) const {
  const auto found = plan_.places.find(node_->input(input));
  return found == plan_.places.end() ? nullptr : &found->second;
}

BatchPlace BatchTracker::sole_place() const {
  for (size_t i = 1; i < node_->inputs().size(); ++i) {
    if (place_of(i)) throw ShapeError(strformat("its input {} differs between samples", i));
  }
  return *place_of(0);
}

Dims BatchTracker::old_input(size_t input) const {
  if (!node_->input(input)) throw ShapeError(strformat("it lacks input {}", input));
  return old_shape(*node_->input(input), place_of(input) && place_of(input)->is_added);
}

Dims BatchTracker::old_shape(const Value& value, bool is_added) const {
  const Fact& fact = before_[value];
  if (!fact.shape || fact.container) {
    throw ShapeError(strformat("the shape of {} is not known", quote(value.name())));
  }
  Dims shape = *fact.shape;
  if (is_added) shape.insert(shape.begin(), 1);
  return shape;
}

Dims BatchTracker::probe_shape(const Value& value, const BatchPlace& place) const {
  Dims shape = old_shape(value, place.is_added);
  const auto each = place.axis < shape.size()
                        ? exact_div(shape[place.axis], place.inner * change_.old_size)
                        : std::nullopt;
  if (!each) throw ShapeError(strformat("{} has no room for the batch", quote(value.name())));
  shape[place.axis] = *each * place.inner * probe_size_;
  return shape;
}

void BatchTracker::set_entries(const OpCall& call, size_t input,
                               std::vector<SetEntries::Entry> entries) {
  const auto list = call.has_input(input) ? call.elements(input) : std::nullopt;
  if (!list || call.dtype(input) != DataType::kInt64) {
    throw ShapeError("its sizes are not an int64 input of known length");
  }
  plan_.repairs.push_back(
      {node_, input, SetEntries{list->size(), std::move(entries), call.ints(input)}});
}

}  // namespace onnxkit

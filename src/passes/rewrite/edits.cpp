// Inserting nodes and replacing values.

#include <algorithm>

#include "onnxkit/ir/clone.h"
#include "passes/rewrite/state.h"
#include "support/strings.h"

namespace onnxkit::detail {
namespace {

constexpr size_t kLongestNameHint = 200;

// ONNX forbids a 0 beside a -1 under allowzero. ONNX Runtime runs such a Reshape if its target is
// computed, but does not load the model if that is a constant.
bool would_be_forbidden_target(const Value& old, const Fact& fact) {
  if (!fact.constant || !fact.values || std::ranges::count(*fact.values, 0) == 0 ||
      std::ranges::count(*fact.values, -1) == 0) {
    return false;
  }
  for (const Use use : old.uses()) {
    const Attr* mode = use.index == 1 ? use.node->find_attr("allowzero") : nullptr;
    if (mode && mode->has_value() && mode->type() == AttrType::kInt && mode->as_int() != 0) {
      return true;
    }
  }
  return false;
}

}  // namespace

// Without the numbers that earlier rewrites appended, so that names do not grow and grow.
std::string_view name_hint_of(const Value& value) {
  std::string_view name = value.name();
  if (name.size() > kLongestNameHint) return "value";
  const size_t last = name.find_last_not_of("0123456789");
  if (last != std::string_view::npos && last > 0 && name[last] == '_') name = name.substr(0, last);
  return name.empty() ? "value" : name;
}

// --- Inserting. ---

Value* RewriteState::track(Value& constant) {
  if (!is_read(constant)) {
    new_values_.insert(&constant);
    maybe_unread_.insert(&constant);
  }
  return &constant;
}

Node& RewriteState::insert(Node& node, const Node* original) {
  for (Value* output : node.outputs()) {
    const Value* like = original ? original->output(output->index()) : nullptr;
    if (like && is_omitted_output(*like)) {
      output->set_name("");
    } else if (!output->has_name()) {
      output->set_name(names_.generate(name_hint_of(like ? *like : *current_->output())));
    }
    new_values_.insert(output);
    maybe_unread_.insert(output);
  }
  if (!before_insertions_) before_insertions_ = engine_.sizes().mark();
  const bool can_run = engine_.infer(node);
  agenda_.graph().insert_before(*insertion_point_, node);
  agenda_.add(node);
  agenda_.find(node)->can_match = can_run && is_well_formed(node);
  if (original) heirs_[original].push_back(&node);
  if (!can_run) throw ShapeError(engine_.conflicts().back().message);
  return node;
}

std::vector<Value*> RewriteState::inline_graph(const Graph& subgraph, Span<Value*> inputs) {
  has_inlined_ = true;
  Cloner cloner(OuterValues::kShare);
  HashSet<const Value*> fed;
  for (size_t i = 0; i < inputs.size(); ++i) {
    cloner.map(*subgraph.inputs()[i], inputs[i]);
    fed.insert(subgraph.inputs()[i]);
  }
  for (const Value* value : subgraph.initializers()) {
    if (fed.contains(value)) continue;
    cloner.map(*value, track(constants_.stand_in_for(*value, value->const_value())));
  }
  // One at a time: if one cannot run, a later copy would be in no graph and still read its inputs.
  for (Node* original = subgraph.first_node(); original; original = original->next()) {
    const Ref<Node> node = cloner.clone(Span<Node*>{original}).front();
    for (Value* output : node->outputs()) {
      // What a subgraph declares may hold for some iterations only.
      output->set_shape(nullptr);
      if (!output->name().empty()) output->set_name(names_.generate(name_hint_of(*output)));
    }
    insert(*node, nullptr);
  }
  std::vector<Value*> outputs;
  for (Value* output : subgraph.outputs()) {
    Value* copy = cloner.find(*output);
    outputs.push_back(copy ? copy : output);
  }
  return outputs;
}

// --- Replacing. ---

bool RewriteState::can_take_name(const Value& value, const Value& output) const {
  return value.producer() && value.producer()->graph() == output.graph() &&
         !value.is_graph_output() && !tree_.is_cited(value);
}

bool RewriteState::can_replace(const Value& old, const Value& value) const {
  return &old != &value && !tree_.is_cited(value) &&
         !would_be_forbidden_target(old, engine_.fact(value));
}

// Whether a graph output can be an initializer, which is a dense copy of the constant `value`.
bool RewriteState::can_store_as_output(const Value& old, const Value& value) const {
  const Fact& fact = engine_.fact(value);
  const Node* holder = old.graph()->parent();
  // ONNX Runtime wants a node behind each output of a Loop's or a Scan's body.
  if (!fact.constant || model_.ir_version < 4 || (holder && !holder->op().is("If")) ||
      (old.shape() && fact.shape && is_false_of(*old.shape(), *fact.shape))) {
    return false;
  }
  const bool has_other_reader =
      old.has_uses() || value.is_graph_output() ||
      (value.has_uses() &&
       (!value.has_one_use() || (*value.uses().begin()).node != old.producer()));
  const bool goes = goes_when_unread(value) && !has_other_reader;
  return growth_.allows(fact.constant->byte_size(), goes ? stored_bytes(*fact.constant) : 0);
}

// Whether a graph output can be an Identity or an initializer.
bool RewriteState::can_copy_to(const Value& old, const Value& value) const {
  const Fact& fact = engine_.fact(old);
  const Ref<Type> type = fact.has_type() ? fact.type() : Ref<Type>(old.type());
  const bool is_old_type = fact.dtype <= DataType::kComplex128;  // Every Identity takes those.
  return can_store_as_output(old, value) ||
         (is_old_type && identity_accepts(type.get(), tree_.opset()) &&
          !tree_.functions().find("Identity"));
}

bool RewriteState::replace(const Node& node, Span<Value*> values) {
  if (values.size() > node.outputs().size()) {
    throw ArgumentError(strformat("{} has fewer than {} outputs", describe(node), values.size()));
  }
  const auto is_given = [&](size_t i) { return values[i] && is_read(*node.output(i)); };
  HashSet<const Value*> named;
  size_t identities = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!is_given(i)) continue;
    const Value& old = *node.output(i);
    if (!can_replace(old, *values[i])) return false;
    // A value can take the name of only one output.
    if (!old.is_graph_output() ||
        (named.insert(values[i]).second && can_take_name(*values[i], old))) {
      continue;
    }
    if (!can_copy_to(old, *values[i])) return false;
    if (!can_store_as_output(old, *values[i])) ++identities;
  }
  // They would outnumber the node, unless it takes its subgraphs with it.
  if (identities > 1 && !node.has_subgraphs()) return false;
  bool has_changed = false;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!is_given(i)) continue;
    Value& old = *node.output(i);
    Value* stand_in = old.is_graph_output() ? &stand_in_for_output(old, *values[i]) : &old;
    if (stand_in == &old && !old.has_uses()) continue;
    has_changed = has_replaced_ = true;
    replace_value(old, *values[i]);
    if (stand_in == &old) continue;
    if (stand_in->producer() || stand_in->is_initializer()) hand_over_name(old, *stand_in);
    rewirer_.replace(old, *stand_in);
    if (const Node* holder = stand_in->graph()->parent()) agenda_.queue(*holder, true);
  }
  return has_changed;
}

// Redirects the nodes that read it.
void RewriteState::replace_value(Value& old, Value& value) {
  if (new_values_.erase(&value) > 0 && !value.is_graph_output()) {
    const bool is_beside = defining_graph(value) == defining_graph(old);
    if (value.producer() && is_beside) {
      engine_.refine(value, engine_.fact(old));
      heirs_[old.producer()].push_back(value.producer());
    }
    if (is_beside && !old.is_graph_output()) hand_over_name(old, value);
  } else if (!old.is_graph_output()) {
    absorb(value, old);
  }
  const bool has_other_fact = &engine_.fact(old) != &engine_.fact(value);
  while (old.has_uses()) {
    const Use use = *old.uses().begin();
    use.node->set_input(use.index, &value);
    agenda_.queue(*use.node, has_other_fact);
  }
  maybe_unread_.insert(&old);
}

// A Loop's body may return its condition or a state as it got it. While a Loop that has a condition
// runs, that is true.
Value* RewriteState::unchanged_loop_input(const Value& output, const Value& value) const {
  const Graph& body = *output.graph();
  const Node* loop = body.parent();
  if (!loop || !loop->op().is("Loop") || std::ranges::count(body.outputs(), &output) != 1) {
    return nullptr;
  }
  const auto index = std::ranges::find(body.outputs(), &output) - body.outputs().begin();
  if (std::cmp_greater_equal(index + 1, loop->inputs().size())) return nullptr;
  Value* input = body.inputs()[index + 1];
  const Fact& fact = engine_.fact(value);
  const bool stays_true = index == 0 && loop->input(1) && fact.values == Dims{1} &&
                          fact.shape == engine_.fact(*input).shape;
  const bool is_usable = input->type() && !input->is_initializer() && !input->is_graph_output();
  return is_usable && (input == &value || stays_true) ? input : nullptr;
}

// What the graph is to return for `old`: `old` itself, if that is as simple as it gets.
Value& RewriteState::stand_in_for_output(Value& old, Value& value) {
  if (can_take_name(value, old)) return value;
  if (Value* input = unchanged_loop_input(old, value)) return *input;
  if (can_store_as_output(old, value)) {
    return constants_.add_as_output(engine_.fact(value).constant, *old.graph());
  }
  const Node& producer = *old.producer();
  if (producer.op().is("Identity") && producer.input(0) == &value) return old;
  Node* const point = std::exchange(insertion_point_, old.producer());
  const Node& copy = insert(*Node::create("Identity", {&value}), &producer);
  insertion_point_ = point;
  return *copy.output();
}

void RewriteState::hand_over_name(Value& old, Value& heir) {
  if (old.name().empty()) return;
  const Ref<Value> look = Value::create(old.name(), old.type(), old.shape());
  if (old.has_annotations()) look->copy_annotations_from(old);
  if (heir.is_initializer() && !old.is_graph_output()) {
    look->set_type(nullptr);
    look->set_shape(nullptr);
  }
  old.set_name(heir.name());
  inherit(heir, *look);
}

}  // namespace onnxkit::detail

#include "onnxkit/passes/rewriter.h"

#include <algorithm>

#include "ops/evaluate.h"
#include "ops/type_strings.h"
#include "passes/rewrite/state.h"

namespace onnxkit {
namespace {

Ref<Node> make_node(OpId op, Span<Value*> inputs, Span<Ref<Attr>> attrs, size_t output_count) {
  size_t count = inputs.size();
  while (count > 0 && !inputs[count - 1] && !op.is("Loop")) --count;
  Ref<Node> node = Node::create(op, inputs.first(count), output_count);
  for (const Ref<Attr>& attr : attrs) node->set_attr(attr);
  return node;
}

// Operators gained the types from complex64 on in different opsets, and rules know of the others.
bool takes_type(const Schema& schema, size_t index, DataType dtype) {
  const Parameter* parameter = dtype >= DataType::kComplex64 ? schema.input_at(index) : nullptr;
  const TypeConstraint* constraint = parameter ? schema.find_constraint(parameter->type) : nullptr;
  return !constraint || std::ranges::any_of(constraint->allowed, [&](const std::string& type) {
    return fact_of_type_string(type).dtype == dtype;
  });
}

void require_available(OpId op, Span<Value*> inputs, Rewriter& rewriter) {
  if (rewriter.state().tree().functions().find(op)) {
    throw ShapeError("a function of the model has the name of the operator");
  }
  const Schema* schema = rewriter.state().engine().operator_of(op).schema;
  for (size_t i = 0; schema && i < inputs.size(); ++i) {
    if (!takes_type(*schema, i, rewriter.dtype(inputs[i]))) {
      throw ShapeError("the operator does not take the type in this opset");
    }
  }
}

}  // namespace

int64_t Rewriter::opset() const noexcept { return state_.tree().opset(); }

// --- Facts. ---

const Fact& Rewriter::fact(const Value* value) const noexcept {
  static const Fact kNothing;
  return value ? state_.engine().fact(*value) : kNothing;
}

const Dims* Rewriter::shape(const Value* value) const noexcept {
  const Fact& known = fact(value);
  return known.shape && !known.container ? &*known.shape : nullptr;
}

Tensor* Rewriter::constant(const Value* value) const noexcept {
  return value && !state_.tree().is_cited(*value) ? fact(value).constant.get() : nullptr;
}

const OpCall& Rewriter::call(const Node& node) { return state_.call(node); }

bool Rewriter::proves_at_least(const Expr& a, const Expr& least) {
  return state_.engine().sizes().finds_at_least(a, least);
}

bool Rewriter::proves_equal(const Expr& a, const Expr& b) const {
  if (a == b) return true;
  const detail::SizeKnowledge& sizes = state_.engine().sizes();
  return !(a.is_number() && b.is_number()) && sizes.simplify(a) == sizes.simplify(b);
}

bool Rewriter::proves_same_shape(const Value* a, const Value* b) const {
  const auto is_equal = [&](const Expr& x, const Expr& y) { return proves_equal(x, y); };
  return shape(a) && shape(b) && std::ranges::equal(*shape(a), *shape(b), is_equal);
}

// --- Matching. ---

bool Rewriter::can_match(const Node& node) const {
  const detail::Agenda::Entry* entry = state_.agenda().find(node);
  return entry && entry->can_match && entry->depth == state_.agenda().depth();
}

bool Rewriter::precedes(const Node& a, const Node& b) const {
  return state_.agenda().precedes(a, b);
}

const Node* Rewriter::producer(const Value* value) const {
  const Node* node = value ? value->producer() : nullptr;
  return node && node->op().in_standard_domain() && can_match(*node) ? node : nullptr;
}

const Node* Rewriter::producer(const Value* value, std::string_view type) const {
  const Node* node = value ? value->producer() : nullptr;
  return node && node->op().is(type) && can_match(*node) ? node : nullptr;
}

const Node* Rewriter::sole_producer(const Value* value, std::string_view type) {
  const Node* node = producer(value, type);
  return node && has_one_use(value) ? node : nullptr;
}

bool Rewriter::has_uses(const Value* value, size_t count) {
  if (!value || value->is_graph_output() || state_.tree().is_cited(*value)) return false;
  size_t seen = 0;
  for (auto use = value->uses().begin(); use != value->uses().end() && seen <= count; ++use) ++seen;
  if (seen > count) state_.watch(*value);
  return seen == count;
}

bool Rewriter::affords_copy(const Value* constant) {
  const Tensor* tensor = this->constant(constant);
  if (!tensor) return false;
  if (state_.goes_when_unread(*constant) && has_one_use(constant)) return true;
  return state_.growth().allows(detail::stored_bytes(*tensor), 0);
}

bool Rewriter::affords_reading(uint64_t count) const {
  return state_.growth().spend(count * sizeof(double));
}

// --- Building. ---

Value* Rewriter::add_constant(Ref<Tensor> tensor, std::string_view name_hint) {
  if (state_.was_overdrawn() && tensor->byte_size() > detail::kBytesOfANode) {
    throw ShapeError("the limit on growth is used up");
  }
  return state_.track(state_.constants().share(std::move(tensor), name_hint));
}

Value* Rewriter::add_ints(Span<int64_t> numbers) {
  return add_constant(Tensor::from_values<int64_t>({static_cast<int64_t>(numbers.size())}, numbers),
                      "ints");
}

Value* Rewriter::fold(OpId op, Span<Value*> inputs, Span<Ref<Attr>> attrs) {
  const auto is_open = [&](const Value* value) { return !constant(value); };
  if (!has_kernel(op) || inputs.empty() || std::ranges::any_of(inputs, is_open)) return nullptr;
  require_available(op, inputs, *this);
  const Ref<Node> node = make_node(op, inputs, attrs, 1);
  const Ref<Tensor> tensor = state_.evaluate_detached(*node);
  return tensor ? add_constant(tensor, detail::name_hint_of(*inputs.front())) : nullptr;
}

const Node& Rewriter::add_node(OpId op, Span<Value*> inputs, Span<Ref<Attr>> attrs,
                               size_t output_count) {
  require_available(op, inputs, *this);
  return state_.insert(*make_node(op, inputs, attrs, output_count), nullptr);
}

const Node& Rewriter::add_like(const Node& original, Span<Value*> inputs, Span<Ref<Attr>> attrs) {
  require_available(original.op(), inputs, *this);
  std::vector<Ref<Attr>> all(original.attrs().begin(), original.attrs().end());
  all.insert(all.end(), attrs.begin(), attrs.end());
  return state_.insert(*make_node(original.op(), inputs, all, original.outputs().size()),
                       &original);
}

std::vector<Value*> Rewriter::add_inlined(const Graph& subgraph, Span<Value*> inputs) {
  return state_.inline_graph(subgraph, inputs);
}

void Rewriter::insert_before(const Node& node) {
  if (!can_match(node)) throw ArgumentError("cannot insert before " + describe(node));
  state_.set_insertion_point(node);
}

// --- Replacing. ---

bool Rewriter::replace(const Node& node, Span<Value*> values) {
  if (!can_match(node)) throw ArgumentError("cannot replace " + describe(node));
  return state_.replace(node, values);
}

bool Rewriter::replace(const Node& node, OpId op, Span<Value*> inputs, Span<Ref<Attr>> attrs) {
  require_available(op, inputs, *this);
  const Ref<Node> heir = make_node(op, inputs, attrs, node.outputs().size());
  return replace(node, state_.insert(*heir, &node).outputs());
}

bool Rewriter::update(const Node& node, Span<Value*> inputs, Span<Ref<Attr>> attrs) {
  return replace(node, add_like(node, inputs, attrs).outputs());
}

}  // namespace onnxkit

#include "analysis/inference/engine.h"

#include <algorithm>

#include "ir/scopes.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/support/limits.h"
#include "support/embedding.h"
#include "support/nesting.h"
#include "support/strings.h"
#include "symbolic/work_limit.h"

namespace onnxkit {
namespace {

constexpr size_t kNodesBetweenPolls = 4096;
// So many edges take about as long as a node does.
constexpr size_t kEdgesPerVisit = 8;

// Sets a variable until the end of the block.
template <typename T>
class Override {
 public:
  Override(T& variable, T value) : variable_(variable), old_(std::exchange(variable, value)) {}
  ~Override() { variable_ = old_; }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;

 private:
  T& variable_;
  T old_;
};

// Whether a reader could come out unresolved because of it.
bool has_nameless_part(const Fact& fact) {
  const auto is_nameless = [](const Expr& size) {
    return !size.is_unknown() && !size.is_resolved();
  };
  return !fact.is_resolved() || (fact.values && std::ranges::any_of(*fact.values, is_nameless));
}

bool is_trained(const Model& model, const Value& value) {
  return std::ranges::any_of(model.training_info, [&](const TrainingInfo& step) {
    return step.update_binding.find(value.name()) || step.initialization_binding.find(value.name());
  });
}

}  // namespace

InferenceEngine::InferenceEngine(const Model& model, bool may_assume)
    : model_(model), functions_(model), sizes_(may_assume) {
  frames_.push_back({operators_for(model.graph())});
}

void InferenceEngine::run() {
  declare_interface();
  infer_nodes(model_.graph());
}

void InferenceEngine::apply_conditions() {
  if (sizes_.constraints().size() == 0) return;
  distinct_facts_.clear();
  for (Fact& fact : facts_) {
    if (!fact.constant)
      transform_sizes(fact, [&](const Expr& size) { return sizes_.simplify(size); });
  }
}

const Fact& InferenceEngine::fact(const Value& value) const noexcept {
  static const Fact kNothing;
  const Entry* entry = entries_.find(&value);
  return entry && entry->fact ? *entry->fact : kNothing;
}

std::optional<size_t> InferenceEngine::gap_of(const Value& value) const noexcept {
  const Entry* entry = entries_.find(&value);
  if (!entry || entry->gap == kNoGap) return std::nullopt;
  return entry->gap;
}

bool InferenceEngine::can_repeat() const noexcept {
  return repeated_nodes_ < limits::kMaxRepeatedInferences;
}

OperatorTable& InferenceEngine::operators_for(const Graph& root) {
  std::unique_ptr<OperatorTable>& table = operator_tables_[&root];
  if (!table) {
    table = std::make_unique<OperatorTable>(model_, functions_, root);
    for (const Node* node : order_if_unsorted(root)) orders_[node->graph()].push_back(node);
  }
  return *table;
}

// --- What a graph starts with. ---

Fact InferenceEngine::declared_fact(const Value& value,
                                    Expr (detail::SizeKnowledge::*size_named)(std::string_view)) {
  Fact fact = fact_of_type(value.type());
  if (!value.shape()) return fact;
  for (Dims& dims = fact.shape.emplace(); const Dim& dim : value.shape()->dims()) {
    if (dim.is_static()) {
      dims.emplace_back(dim.number());
    } else {
      dims.push_back(dim.is_unknown() ? Expr() : (sizes_.*size_named)(dim.name()));
    }
  }
  return fact;
}

void InferenceEngine::declare_interface() {
  for (const Value* input : model_.graph().inputs()) {
    Fact fact = declared_fact(*input, &detail::SizeKnowledge::named_size);
    if (!fact.has_type() && input->const_value()) fact.dtype = input->const_value()->dtype();
    tidy(fact);
    uint32_t gap = kNoGap;
    if (!fact.is_resolved()) {
      const char* lack = "a dimension that has neither a number nor a name";
      if (!fact.shape) lack = "no shape";
      gap = add_gap({input, nullptr, strformat("it has {}", fact.has_type() ? lack : "no type")});
    }
    bind(*input, std::move(fact), gap);
  }
  for (const Value* output : model_.graph().outputs()) {
    if (!output->shape()) continue;
    for (const Dim& dim : output->shape()->dims()) sizes_.reserve_name(dim.name());
  }
  bind_initializers(model_.graph(), model_.ir_version >= 4 ? model_.graph().inputs().size() : 0);
}

// An initializer among the inputs that are fed is only a default.
void InferenceEngine::bind_initializers(const Graph& graph, size_t fed_inputs) {
  if (graph.initializer_count() == 0) return;
  const auto inputs = graph.inputs().first(std::min(fed_inputs, graph.inputs().size()));
  const HashSet<const Value*> fed(inputs.begin(), inputs.end());
  for (const Value* value : graph.initializers()) {
    if (value->const_value() && !fed.contains(value)) bind_constant(*value);
  }
}

void InferenceEngine::bind_constant(const Value& initializer) {
  Tensor& tensor = *initializer.const_value();
  Fact fact = is_trained(model_, initializer) ? fact_of_shape(tensor) : fact_of_constant(tensor);
  if (fact.shape->size() > limits::kMaxInferredRank) fact = type_only(fact);
  bind(initializer, std::move(fact), kNoGap);
}

// --- The walk. ---

void InferenceEngine::infer_nodes(const Graph& graph) {
  if (const auto order = orders_.find(&graph); order != orders_.end()) {
    for (const Node* node : std::vector(order->second)) infer_node(*node);
  } else {
    for (const Node* node = graph.first_node(); node; node = node->next()) infer_node(*node);
  }
}

std::vector<Fact> InferenceEngine::infer_subgraph(const Graph& graph, std::vector<Fact> inputs,
                                                  Visit visit) {
  check_nesting(depth_, "graphs and calls");
  const Node& holder = *holder_;
  const Override<size_t> deeper(depth_, depth_ + 1);
  const Override<Visit> mode(visit_,
                             visit_ == Visit::kTrial || visit == Visit::kFinal ? visit_ : visit);
  for (size_t i = 0; i < std::min(inputs.size(), graph.inputs().size()); ++i) {
    const Value& formal = *graph.inputs()[i];
    if (!inputs[i].has_type()) {
      const Fact declared = fact_of_type(formal.type());
      inputs[i].dtype = declared.dtype;
      inputs[i].container = declared.container;
    }
    tidy(inputs[i]);
    uint32_t gap = kNoGap;
    if (has_nameless_part(inputs[i])) {
      gap = inherited_gap(holder);
      if (gap == kNoGap)
        gap = add_gap({&formal, &holder, "it differs from one iteration to the next"});
    }
    bind(formal, std::move(inputs[i]), gap);
  }
  bind_initializers(graph, inputs.size());
  infer_nodes(graph);

  std::vector<Fact> outputs;
  for (const Value* output : graph.outputs()) outputs.push_back(fact(*output));
  if (visit == Visit::kTrial) forget_graph(graph);
  holder_ = &holder;
  sizes_.set_node(&holder);
  return outputs;
}

bool InferenceEngine::infer_node(const Node& node) {
  if (visit_ == Visit::kTrial || !calls_.empty()) {
    // Each level of loops multiplies the trials, so deep ones count for more.
    repeated_nodes_ += (visit_ == Visit::kTrial ? depth_ : 1) +
                       (node.inputs().size() + node.outputs().size()) / kEdgesPerVisit;
  }
  if (++visited_nodes_ % kNodesBetweenPolls == 0) poll_interrupt();
  const Operator& op = frames_.back().operators[node.op()];

  // Nested calls use the later entries.
  if (scratch_.size() <= depth_) scratch_.resize(depth_ + 1);
  auto& [inputs, outputs, bound] = scratch_[depth_];
  inputs.clear();
  for (const Value* value : node.inputs()) {
    inputs.push_back(value && !omitted_.contains(value) ? &fact(*value) : nullptr);
  }
  outputs.assign(node.outputs().size(), Fact());
  std::vector<Ref<Attr>> owned;
  std::vector<Attr*> resolved;
  const OpCall call(node, op.opset, op.schema, inputs, resolve_attrs(node, owned, resolved));
  ShapeContext context(call, outputs, sizes_);

  std::string conflict;
  holder_ = &node;
  sizes_.set_node(&node);
  try {
    apply_rule(op, context);
    for (size_t i = 0; i < outputs.size(); ++i) {
      op.complete_type(call, i, outputs[i]);
      tidy(outputs[i]);
    }
  } catch (const ShapeError& error) {
    conflict = error.what();
    for (size_t i = 0; i < outputs.size(); ++i) {
      op.complete_type(call, i, outputs[i] = type_only(outputs[i]));
    }
    if (visit_ == Visit::kFinal) conflicts_.push_back({&node, calls_, conflict});
  }

  uint32_t gap = kNoGap;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const bool has_gap = records_gaps_ && call.has_output(i) && has_nameless_part(outputs[i]);
    if (has_gap && gap == kNoGap) gap = find_gap(node, *node.output(i), context, conflict);
    bind(*node.output(i), std::move(outputs[i]), has_gap ? gap : kNoGap);
  }
  if (!observer_ || visit_ == Visit::kTrial) return conflict.empty();
  bound.clear();
  for (const Value* value : node.outputs()) bound.push_back(&fact(*value));
  observer_({call, bound, calls_, conflict, op.function != nullptr, visit_ == Visit::kUnreachable});
  return conflict.empty();
}

// A reference to an attribute that the caller lacks, and that has no default, is left out.
std::span<Attr* const> InferenceEngine::resolve_attrs(const Node& node,
                                                      std::vector<Ref<Attr>>& owned,
                                                      std::vector<Attr*>& resolved) const {
  const Frame& frame = frames_.back();
  if (std::ranges::none_of(node.attrs(), &Attr::is_reference)) return node.attrs();
  for (Attr* attr : node.attrs()) {
    if (!attr->is_reference()) {
      resolved.push_back(attr);
      continue;
    }
    const auto given = std::ranges::find(frame.attrs, attr->reference_target(), &Attr::name);
    const Attr* value = given != frame.attrs.end() ? *given : nullptr;
    if (!value && frame.function) value = frame.function->find_attr(attr->reference_target());
    if (!value || !value->has_value()) continue;
    // A graph from elsewhere reads names in another scope, so it is not followed.
    owned.push_back(value->graphs().empty() ? value->renamed(attr->name())
                                            : Attr::declaration(attr->name(), value->type()));
    resolved.push_back(owned.back().get());
  }
  return resolved;
}

void InferenceEngine::apply_rule(const Operator& op, ShapeContext& context) {
  if (op.rule) {
    const WorkLimit limit(WorkLimit::kPerNode);
    op.rule(context);
  } else if (op.control_flow) {
    op.control_flow(*this, context);
    return;
  } else if (op.function) {
    call_function(*op.function, context);
  } else if (op.schema && op.schema->shape_rule) {
    op.schema->shape_rule(context);
  } else {
    const std::optional<int64_t> newest = newest_opset(context.node().op().domain());
    use_declarations(context, newest && op.opset > *newest
                                  ? strformat("opset {} is newer than the schemas", op.opset)
                                  : "its operator has no shape rule");
  }
  if (op.function || !context.node().has_subgraphs()) return;

  // Nothing is known of how this operator feeds its subgraphs, or of whether it runs them.
  for_each_subgraph(context.node(), [&](const Graph& graph) {
    const detail::SizeKnowledge::Mark mark = sizes_.mark();
    infer_subgraph(graph, std::vector<Fact>(graph.inputs().size()), Visit::kFinal);
    sizes_.leave(mark);
  });
}

void InferenceEngine::call_function(const Function& function, ShapeContext& context) {
  const bool is_recursive = std::ranges::count(frames_, &function, &Frame::function) > 0;
  if (is_recursive || !can_repeat() || depth_ + 1 >= limits::kMaxNesting) {
    use_declarations(context, is_recursive ? "its function calls itself"
                                           : "the model has too many calls to follow");
    return;
  }
  const Graph& body = function.body();
  if (context.input_count() > body.inputs().size() ||
      context.output_count() > body.outputs().size()) {
    throw ShapeError(strformat("its function has only {} inputs and {} outputs",
                               body.inputs().size(), body.outputs().size()));
  }
  std::vector<Fact> inputs;
  for (size_t i = 0; i < body.inputs().size(); ++i) {
    inputs.push_back(context.input(i));
    if (!context.has_input(i)) omitted_.insert(body.inputs()[i]);
  }
  repeated_nodes_ += inputs.size();
  frames_.push_back({operators_for(body), &function, context.attrs()});
  calls_.push_back(&context.node());
  std::vector<Fact> outputs = infer_subgraph(body, std::move(inputs), Visit::kFinal);
  calls_.pop_back();
  frames_.pop_back();

  for (size_t i = 0; i < context.output_count(); ++i) {
    context.output(i) = std::move(outputs[i]);
    if (const auto gap = gap_of(*body.outputs()[i]); gap && gaps_[*gap].node) {
      context.explain(
          strformat("in its function, at {}: {}", describe(*gaps_[*gap].node), gaps_[*gap].reason));
    }
  }
  for (const Value* input : body.inputs()) omitted_.erase(input);
  forget_graph(body);
}

// What a function declares is the same for every call, so only its types can be trusted.
void InferenceEngine::use_declarations(ShapeContext& context, std::string reason) {
  context.explain(std::move(reason));
  for (size_t i = 0; i < context.output_count(); ++i) {
    const Value& output = *context.node().output(i);
    context.output(i) = calls_.empty()
                            ? declared_fact(output, &detail::SizeKnowledge::declared_size)
                            : fact_of_type(output.type());
  }
}

// --- Keeping facts. ---

void InferenceEngine::name_unknown_sizes(Fact& fact) {
  if (fact.container) {
    if (has_kind(fact, TypeKind::kSequence) && fact.length.is_unknown()) {
      fact.length = sizes_.nameless_size();
    }
  } else if (fact.shape) {
    for (Expr& size : *fact.shape) size = size.is_unknown() ? sizes_.nameless_size() : size;
  }
}

// Brings what a rule wrote into the form that other rules count on.
void InferenceEngine::tidy(Fact& fact) {
  const WorkLimit limit(WorkLimit::kPerList);
  if (fact.shape && fact.shape->size() > limits::kMaxInferredRank) fact = type_only(fact);
  for (size_t axis = 0; fact.shape && axis < fact.shape->size(); ++axis) {
    Expr& size = (*fact.shape)[axis];
    if (!size.is_number()) size = sizes_.simplify(size);
    if (size.number().value_or(0) < 0) {
      throw ShapeError(
          strformat("an output would have the shape {}", escape(to_string(*fact.shape))));
    }
  }
  name_unknown_sizes(fact);
  if (fact.values &&
      (fact.values->size() > limits::kMaxTrackedElements || !fact.shape || fact.denominator < 1 ||
       std::ranges::all_of(*fact.values, &Expr::is_unknown) ||
       !std::ranges::all_of(*fact.shape, &Expr::is_number) ||
       product(*fact.shape) != static_cast<int64_t>(fact.values->size()))) {
    fact.values.reset();
  }
  if (!fact.values) {
    fact.denominator = 1;
    return;
  }
  for (Expr& value : *fact.values) {
    if (!value.is_number()) value = sizes_.simplify(value);
  }
}

uint32_t InferenceEngine::inherited_gap(const Node& node) const {
  for (const Value* input : node.inputs()) {
    if (const auto gap = input ? gap_of(*input) : std::nullopt) return static_cast<uint32_t>(*gap);
  }
  return kNoGap;
}

uint32_t InferenceEngine::find_gap(const Node& node, const Value& value,
                                   const ShapeContext& context, std::string_view conflict) {
  if (!conflict.empty()) return add_gap({&value, &node, std::string(conflict)});
  if (const uint32_t gap = inherited_gap(node); gap != kNoGap) return gap;
  const std::string& reason = context.explanation();
  return add_gap({&value, &node, reason.empty() ? "its inputs do not settle its shape" : reason});
}

uint32_t InferenceEngine::add_gap(ShapeGap gap) {
  if (visit_ == Visit::kTrial || !records_gaps_) return kNoGap;
  gaps_.push_back(std::move(gap));
  return static_cast<uint32_t>(gaps_.size() - 1);
}

void InferenceEngine::bind(const Value& value, Fact fact, uint32_t gap) {
  auto found = distinct_facts_.find(&fact);
  if (found == distinct_facts_.end()) {
    found = distinct_facts_.insert(&facts_.emplace_back(SharedFact{std::move(fact)})).first;
  }
  auto* shared = static_cast<SharedFact*>(*found);
  ++shared->holders;
  Entry& entry = entries_[&value];
  if (entry.fact) --entry.fact->holders;
  entry = {shared, gap};
}

void InferenceEngine::forget_graph(const Graph& graph) {
  for (const Value* input : graph.inputs()) entries_[input] = {};
  for_each_node(graph, [&](const Node& node) {
    for (const Value* output : node.outputs()) entries_[output] = {};
  });
}

void observe_inference(const Model& model,
                       const std::function<void(const InferredNode&)>& observe) {
  InferenceEngine engine(model, true);
  engine.set_observer(observe);
  engine.run();
}

}  // namespace onnxkit

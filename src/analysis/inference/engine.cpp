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

OperatorTable& InferenceEngine::operators_for(const Graph& root) {
  std::unique_ptr<OperatorTable>& table = operator_tables_[&root];
  if (!table) {
    table = std::make_unique<OperatorTable>(model_, functions_, root);
    for (const Node* node : order_if_unsorted(root)) orders_[node->graph()].push_back(node);
  }
  return *table;
}

void InferenceEngine::infer_nodes(const Graph& graph) {
  if (const auto order = orders_.find(&graph); order != orders_.end()) {
    for (const Node* node : std::vector(order->second)) infer(*node);
  } else {
    for (const Node* node = graph.first_node(); node; node = node->next()) infer(*node);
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

bool InferenceEngine::infer(const Node& node) {
  // Each level of loops multiplies the trials, so deep ones count for more.
  if (is_repeating()) repetition_.count_visit(node, visit_ == Visit::kTrial ? depth_ : 1);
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
  if (is_repeating()) repetition_.count_attrs(call.attrs());
  ShapeContext context(call, outputs, sizes_);

  std::string conflict;
  const uint64_t work_before = WorkLimit::work_done();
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
    if (visit_ == Visit::kFinal) add_conflict({&node, calls_, conflict});
  }
  // The nodes of a subgraph or a function have counted their own.
  if (is_repeating() && !op.function && !op.control_flow) {
    repetition_.count_work(WorkLimit::work_done() - work_before);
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
  repetition_.count_nodes(inputs.size());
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

void observe_inference(const Model& model,
                       const std::function<void(const InferredNode&)>& observe) {
  InferenceEngine engine(model, true);
  engine.set_observer(observe);
  engine.run();
}

}  // namespace onnxkit

// What the engine keeps: the facts that a graph starts with, those that rules give, and the reasons
// for what stays open.

#include <algorithm>

#include "analysis/inference/engine.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/support/limits.h"
#include "support/strings.h"
#include "symbolic/work_limit.h"

namespace onnxkit {
namespace {

bool is_trained(const Model& model, const Value& value) {
  return std::ranges::any_of(model.training_info, [&](const TrainingInfo& step) {
    return step.update_binding.find(value.name()) || step.initialization_binding.find(value.name());
  });
}

}  // namespace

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
  if (is_repeating()) repetition_.count_kept(gap);
  gaps_.push_back(std::move(gap));
  return static_cast<uint32_t>(gaps_.size() - 1);
}

void InferenceEngine::add_conflict(ShapeConflict conflict) {
  if (is_repeating()) repetition_.count_kept(conflict);
  conflicts_.push_back(std::move(conflict));
}

void InferenceEngine::bind(const Value& value, Fact fact, uint32_t gap) {
  auto found = distinct_facts_.find(&fact);
  if (is_repeating()) repetition_.count_fact(fact, found == distinct_facts_.end());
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

}  // namespace onnxkit

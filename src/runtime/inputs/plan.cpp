#include "runtime/inputs/plan.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "onnxkit/support/limits.h"
#include "runtime/model_parts.h"
#include "support/strings.h"

namespace onnxkit::runtime::generation {
namespace {

const Array* tensor_in(const Datum* datum) {
  return datum && datum->kind == Datum::Kind::kTensor ? &datum->array : nullptr;
}

// A model of nothing but the inputs, which can be pinned without editing the caller's.
Ref<Model> pinned_interface(const Model& model, const SizePins& pins, const Feeds& given) {
  Ref<Model> copy = Model::create(Graph::create(), model.ir_version);
  SizePins of_given;
  for (const Value* input : model.graph().inputs()) {
    copy->graph().add_input(input->name(), input->type() ? input->type()->clone() : nullptr,
                            input->shape() ? input->shape()->clone() : nullptr);
    const auto found = given.find(input->name());
    if (const Array* array = found == given.end() ? nullptr : tensor_in(&found->second)) {
      if (input->dtype() == DataType::kUndefined) continue;
      of_given.input_shapes[found->first].assign(array->dims().begin(), array->dims().end());
    }
  }
  pin_sizes(*copy, pins);
  try {
    pin_sizes(*copy, of_given);
  } catch (const ArgumentError& error) {
    throw ArgumentError(strformat("the inputs that were given do not fit: {}", error.what()));
  }
  return copy;
}

// "past + seq" stands for a sum only if the inputs have both of those sizes.
Expr meaning_of(std::string_view name, const std::set<std::string, std::less<>>& names) {
  try {
    Expr expr = Expr::parse(name);
    const auto is_size = [&](const std::string& symbol) { return names.contains(symbol); };
    if (!expr.is_unknown() && !expr.is_number() && std::ranges::all_of(expr.symbols(), is_size)) {
      return expr;
    }
  } catch (const FormatError&) {
    return Expr::symbol(name);
  }
  return Expr::symbol(name);
}

Fact planned_fact(const Plan& plan, const PlannedInput& input) {
  const Array* array = tensor_in(input.given);
  if (array && array->place().is_cpu() && array->element_count() <= limits::kMaxTrackedElements &&
      !has_kind(fact_of_type(input.value->type()), TypeKind::kOptional)) {
    return fact_of_constant(*array->to_tensor());
  }
  Fact fact = fact_of_type(input.value->type());
  if (!input.dims || has_kind(fact, TypeKind::kMap)) return fact;
  const auto value_of = [&](std::string_view name) -> std::optional<Expr> {
    const auto found = plan.sizes.find(name);
    return found == plan.sizes.end() ? std::nullopt : std::optional<Expr>(found->second);
  };
  fact.shape.emplace();
  for (const Expr& size : *input.dims) fact.shape->push_back(size.substitute(value_of));
  return fact;
}

}  // namespace

bool mentions(std::string_view name, std::string_view lower_case_text) {
  const auto lower = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
  return !std::ranges::search(name, lower_case_text, {}, lower, lower).empty();
}

bool PlannedInput::mentions(std::string_view text) const {
  return generation::mentions(value->name(), text);
}

bool PlannedInput::is_cache() const {
  return (mentions("past") || mentions("cache")) && dims && dims->size() >= 3;
}

std::vector<int64_t> Plan::shape_of(const PlannedInput& input) const {
  std::vector<int64_t> shape;
  for (const Expr& size : input.dims.value()) {
    shape.push_back(std::max<int64_t>(size.evaluate(sizes).value_or(1), 0));
  }
  return shape;
}

Expr Plan::cache_length() const {
  const auto cache = std::ranges::find_if(inputs, &PlannedInput::is_cache);
  if (cache == inputs.end()) return {};
  // The batch comes before it, in each of the usual layouts.
  for (size_t axis = cache->dims->size() - 1; axis > 0; --axis) {
    const Expr& size = (*cache->dims)[axis];
    if (!size.is_number() && !mentions(size.name(), "batch")) return size;
  }
  return {};
}

Expr Plan::token_count() const {
  for (const PlannedInput& input : inputs) {
    if (!input.dims || input.dims->size() < 2 || input.is_mask() || input.is_cache()) continue;
    if (is_integer(input.value->dtype()) || input.mentions("embed")) return (*input.dims)[1];
  }
  return {};
}

Plan make_plan(const Model& model, const SizePins& pins, const Feeds& given) {
  const Ref<Model> pinned = pinned_interface(model, pins, given);
  std::set<std::string, std::less<>> names;
  for (const Value* input : model.graph().inputs()) {
    for (const Dim& dim : input->shape() ? input->shape()->dims() : std::span<const Dim>()) {
      if (dim.is_name()) names.emplace(dim.name());
    }
  }

  Plan plan{model};
  plan.sizes.insert(pins.dims.begin(), pins.dims.end());
  for (size_t index = 0; index < model.graph().inputs().size(); ++index) {
    const Value* value = model.graph().inputs()[index];
    const auto found = given.find(value->name());
    if (found == given.end() && value->is_initializer()) continue;
    PlannedInput& input = plan.inputs.emplace_back(
        PlannedInput{value, found == given.end() ? nullptr : &found->second});
    const Shape* shape = pinned->graph().inputs()[index]->shape();
    if (!shape) continue;
    input.dims.emplace();
    for (size_t axis = 0; axis < shape->rank(); ++axis) {
      const Dim& now = shape->dim(axis);
      const Dim& declared = value->shape() ? value->shape()->dim(axis) : now;
      if (declared.is_static()) {
        input.dims->emplace_back(declared.number());
        continue;
      }
      const std::string name =
          declared.is_unknown() ? strformat("#{}.{}", index, axis) : std::string(declared.name());
      if (now.is_static()) plan.sizes[name] = now.number();
      const bool is_plain = now.is_static() || declared.is_unknown();
      input.dims->push_back(is_plain ? Expr::symbol(name) : meaning_of(name, names));
    }
  }
  return plan;
}

void infer_plan(const Plan& plan, InferenceEngine& engine, const std::function<bool()>& go_on) {
  const Graph& graph = plan.model.graph();
  engine.start();
  for (const PlannedInput& input : plan.inputs) {
    if (input.dims && input.dims->size() > limits::kMaxInferredRank) continue;
    engine.assume(*input.value, planned_fact(plan, input));
  }
  for (const Node* node : nodes_in_order(graph)) {
    engine.infer(*node);
    if (!go_on()) return;
  }
}

}  // namespace onnxkit::runtime::generation

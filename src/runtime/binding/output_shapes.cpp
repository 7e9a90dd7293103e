#include "runtime/binding/output_shapes.h"

#include <algorithm>

#include "runtime/binding/input_sizes.h"
#include "runtime/port_checks.h"
#include "runtime/session_state.h"
#include "support/strings.h"

namespace onnxkit::runtime {
namespace {

bool holds_numbers(const Port& port) {
  return port.type->kind() == TypeKind::kTensor && bit_width(port.type->dtype()) > 0;
}

bool has_empty_tensor(std::span<const Datum> inputs) {
  return std::ranges::any_of(inputs, [](const Datum& input) {
    return input.kind != Datum::Kind::kTensor || input.array.element_count() == 0;
  });
}

}  // namespace

Value& value_of_port(std::span<Value* const> values, const Port& port) {
  const auto found = std::ranges::find(values, std::string_view(port.name), &Value::name);
  if (found == values.end()) throw Error("the model has no value " + quote(port.name));
  return **found;
}

OutputShapes::OutputShapes(Session session, const Model& model, std::vector<size_t> outputs)
    : session_(std::move(session)), outputs_(std::move(outputs)) {
  for (const size_t output : outputs_) {
    // For an output that is an input, ONNX Runtime drops the bound buffer without writing to it.
    const Port& port = session_.outputs()[output];
    const bool is_input = session_.state()->input_indices.contains(port.name);
    standings_.push_back(holds_numbers(port) && !is_input ? Standing::kOpen : Standing::kNever);
  }
  always_ = infer(model, 0);
  if (!always_.is_complete) unless_empty_ = infer(model, 1);
}

OutputShapes::Formulas OutputShapes::infer(const Model& model, int64_t least_size) const {
  Formulas formulas;
  InferenceEngine engine(model, false);
  HashSet<std::string> given;
  engine.start();
  for (const Port& port : session_.inputs()) {
    const Fact& fact = engine.fact(value_of_port(model.graph().inputs(), port));
    formulas.inputs.push_back(fact.container ? std::nullopt : fact.shape);
    for (const Expr& size : formulas.inputs.back().value_or(Dims())) {
      if (size.name().empty()) continue;
      given.emplace(size.name());
      if (least_size > 0) engine.sizes().note_at_least(size, least_size);
    }
  }
  if (!infer_main_graph(engine, model.graph())) return {};

  for (size_t i = 0; i < outputs_.size(); ++i) {
    const Port& port = session_.outputs()[outputs_[i]];
    std::optional<Dims> shape = engine.fact(value_of_port(model.graph().outputs(), port)).shape;
    for (size_t axis = 0; shape && axis < shape->size(); ++axis) {
      Expr& size = (*shape)[axis];
      if (!follows_from(size, given)) size = engine.sizes().simplify(size);
      if (!follows_from(size, given)) shape.reset();
    }
    if (!shape && standings_[i] != Standing::kNever) formulas.is_complete = false;
    formulas.outputs.push_back(std::move(shape));
  }
  return formulas;
}

OutputShapes::Formulas OutputShapes::infer_at(std::span<const Datum> inputs) const {
  const Ref<Model> model = session_.state()->structure();
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].kind != Datum::Kind::kTensor) continue;
    Value& input = value_of_port(model->graph().inputs(), session_.inputs()[i]);
    input.set_shape(Shape::from_sizes(inputs[i].array.dims()));
  }
  return infer(*model, 0);
}

void OutputShapes::evaluate(const Formulas& formulas, std::span<const Datum> inputs,
                            std::vector<PredictedShape>& shapes) const {
  std::map<std::string, int64_t, std::less<>> sizes;
  for (size_t i = 0; i < formulas.inputs.size(); ++i) {
    const std::span<const int64_t> dims = inputs[i].array.dims();
    if (!formulas.inputs[i] || formulas.inputs[i]->size() != dims.size()) continue;
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      const std::string_view name = (*formulas.inputs[i])[axis].name();
      if (!name.empty() && !sizes.contains(name)) sizes.emplace(name, dims[axis]);
    }
  }
  HashMap<Expr, int64_t> values;  // The layers of a cache repeat a few expressions.
  for (size_t i = 0; i < formulas.outputs.size(); ++i) {
    if (shapes[i] || !formulas.outputs[i] || standings_[i] == Standing::kNever) continue;
    std::vector<int64_t> dims;
    dims.reserve(formulas.outputs[i]->size());
    for (const Expr& size : *formulas.outputs[i]) {
      const auto [value, is_new] = values.try_emplace(size, -1);
      if (is_new) value->second = size.evaluate(sizes).value_or(-1);
      dims.push_back(value->second);
    }
    // ONNX Runtime refuses a buffer that contradicts the declaration, even a wrong declaration.
    if (std::ranges::all_of(dims, [](int64_t size) { return size >= 0; }) &&
        fits_shape(session_.outputs()[outputs_[i]].shape.get(), dims)) {
      shapes[i] = std::move(dims);
    }
  }
}

std::vector<PredictedShape> OutputShapes::predict(std::span<const Datum> inputs, bool may_infer) {
  std::vector<PredictedShape> shapes(outputs_.size());
  const bool is_filled = !has_empty_tensor(inputs);
  evaluate(is_filled && !always_.is_complete ? unless_empty_ : always_, inputs, shapes);

  bool lacks_one = false;
  for (size_t i = 0; i < shapes.size(); ++i) {
    lacks_one = lacks_one || (!shapes[i] && standings_[i] == Standing::kOpen);
  }
  if (!lacks_one || !may_infer) return shapes;
  evaluate(infer_at(inputs), inputs, shapes);
  // What even numbers do not settle depends on data, and is not worth the time again.
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (!shapes[i] && standings_[i] == Standing::kOpen) standings_[i] = Standing::kOnlyByFormula;
  }
  return shapes;
}

}  // namespace onnxkit::runtime

#include "ops/shapes/assumptions.h"
#include "ops/shapes/operands.h"

namespace onnxkit {
namespace {

void loss_rule(ShapeContext& context) {
  std::optional<Dims> labels = context.input(1).shape;
  if (const Dims* scores = ranked_shape(context, 0, 2)) {
    Dims expected = *scores;
    expected.erase(expected.begin() + 1);
    labels = match_shape(context, 1, std::move(expected), "the sizes of the scores and the labels");
    match_shape(context, 2, {(*scores)[1]}, "the classes and their weights");
  }
  context.output(0).shape = context.string_attr("reduction") == "none" ? labels : Dims{};
  context.copy_shape(0, 1);
}

void copy_type_and_shape(ShapeContext& context, size_t input, size_t output) {
  context.output(output) = Fact::tensor(context.dtype(input), context.input(input).shape);
}

/// After the rate and the step come the tensors, their gradients, and then each kind of state. All
/// but the gradients come out again.
template <size_t States>
void optimizer_rule(ShapeContext& context) {
  constexpr size_t kLists = 2 + States;
  if (context.input_count() < 2 || (context.input_count() - 2) % kLists != 0) {
    throw ShapeError(strformat("it needs 2 inputs, and {} more for each tensor", kLists));
  }
  const size_t tensors = (context.input_count() - 2) / kLists;
  for (size_t i = 0; i < tensors * (1 + States); ++i) {
    copy_type_and_shape(context, 2 + (i < tensors ? i : i + tensors), i);
  }
}

void gradient_rule(ShapeContext& context) {
  const auto* variables = context.strings_attr("xs");
  for (size_t i = 0; variables && i < variables->size(); ++i) copy_type_and_shape(context, i, i);
}

}  // namespace

void add_training_rules(ShapeRuleTable& table) {
  constexpr std::string_view kTraining = "ai.onnx.preview.training";
  table.add({"NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss"}, only_assumed<loss_rule>);
  table.add({"Adagrad", "Momentum"}, optimizer_rule<1>, kTraining);
  table.add({"Adam"}, optimizer_rule<2>, kTraining);
  table.add({"Gradient"}, gradient_rule, kTraining);
}

}  // namespace onnxkit

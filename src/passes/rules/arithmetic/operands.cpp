#include "passes/rules/arithmetic/operands.h"

#include <algorithm>
#include <cmath>

#include "onnxkit/tensor/elements.h"

namespace onnxkit::arithmetic {
namespace {

constexpr int kLongestFillChain = 8;
// Mul(x, Add(Erf(..), 1)) is the furthest that a Gelu's half is from its curve.
constexpr int kGeluDepth = 2;

bool moves_elements(const Node& node) {
  return is_one_of(node, {"Expand", "Reshape", "Squeeze", "Unsqueeze", "Flatten", "Transpose",
                          "Slice", "Split", "Tile", "Gather"});
}

// Of a ConstantOfShape, and within the bounds of uniform_value().
std::optional<double> fill_of(const Tensor* attribute) {
  if (!attribute) return 0;
  const DataType dtype = attribute->dtype();
  const bool is_real = is_floating_point(dtype);
  if (attribute->element_count() != 1 ||
      (!is_real && !is_integer(dtype) && dtype != DataType::kBool)) {
    return std::nullopt;
  }
  const double number = to_doubles(*attribute).front();
  if (std::isnan(number) || (!is_real && std::abs(number) >= 0x1p53)) return std::nullopt;
  return number;
}

bool reaches_gelu_curve(const Value* value, int depth, const Rewriter& rewriter) {
  const Node* node = rewriter.producer(value);
  if (!node) return false;
  if (is_one_of(*node, {"Erf", "Tanh"})) return depth < kGeluDepth;
  return depth > 0 && is_one_of(*node, {"Mul", "Add"}) &&
         (reaches_gelu_curve(node->input(0), depth - 1, rewriter) ||
          reaches_gelu_curve(node->input(1), depth - 1, rewriter));
}

bool holds_whole_numbers(const Value* value, const Rewriter& rewriter) {
  if (!is_floating_point(rewriter.dtype(value))) return false;
  const Node* cast = rewriter.producer(value, "Cast");
  const DataType source = cast ? rewriter.dtype(cast->input(0)) : DataType::kUndefined;
  return rewriter.fact(value).values || source == DataType::kInt64 || source == DataType::kInt32;
}

std::optional<ConstantStep> constant_step(const Node* node, std::string_view direct,
                                          std::string_view inverse, const Rewriter& rewriter) {
  if (!node || !is_one_of(*node, {direct, inverse})) return std::nullopt;
  const bool is_second = rewriter.constant(node->input(1)) != nullptr;
  if (is_second == (rewriter.constant(node->input(0)) != nullptr)) return std::nullopt;
  Value* x = node->input(is_second ? 0 : 1);
  if (holds_whole_numbers(x, rewriter)) return std::nullopt;
  const bool is_inverse = node->op().is(inverse);
  return ConstantStep{x, node->input(is_second ? 1 : 0), is_inverse && is_second,
                      is_inverse && !is_second};
}

}  // namespace

bool is_moderate(double factor) {
  return std::abs(factor) >= 0x1p-30 && std::abs(factor) <= 0x1p30;
}

std::optional<std::vector<double>> small_numbers(const Value* value, const Rewriter& rewriter) {
  const Tensor* tensor = rewriter.constant(value);
  if (!tensor || tensor->element_count() == 0 || tensor->element_count() > kMostReadElements ||
      (!is_floating_point(tensor->dtype()) && !is_integer(tensor->dtype())) ||
      !rewriter.affords_reading(tensor->element_count())) {
    return std::nullopt;
  }
  return to_doubles(*tensor);
}

std::optional<double> fill_value(const Value* value, Rewriter& rewriter) {
  for (int step = 0; step < kLongestFillChain; ++step) {
    if (rewriter.constant(value)) return uniform_value(value, rewriter);
    const Node* node = rewriter.producer(value);
    if (node && node->op().is("ConstantOfShape")) {
      return fill_of(rewriter.call(*node).tensor_attr("value"));
    }
    if (node && node->op().is("Or") &&
        (uniform_value(node->input(0), rewriter) == 1 ||
         uniform_value(node->input(1), rewriter) == 1)) {
      return 1;
    }
    if (!node || !moves_elements(*node)) break;
    value = node->input(0);
  }
  return std::nullopt;
}

Value* add_numbers(DataType dtype, Span<int64_t> dims, Span<double> numbers, Rewriter& rewriter) {
  return rewriter.add_constant(from_doubles(dtype, dims, numbers));
}

std::optional<ConstantStep> factor_step(const Node* node, Rewriter& rewriter) {
  const auto step = constant_step(node, "Mul", "Div", rewriter);
  if (!step || step->negates_x) return std::nullopt;
  const bool is_gelu_half = reaches_gelu_curve(step->x, kGeluDepth, rewriter) &&
                            uniform_value(step->constant, rewriter) == (step->is_inverse ? 2 : 0.5);
  return is_gelu_half ? std::nullopt : step;
}

std::optional<ConstantStep> term_step(const Node* node, Rewriter& rewriter) {
  return constant_step(node, "Add", "Sub", rewriter);
}

bool is_normalized(const Value* value, const Rewriter& rewriter) {
  if (const Node* cast = rewriter.producer(value, "Cast")) value = cast->input(0);
  const Node* division = rewriter.producer(value, "Div");
  return division && rewriter.producer(division->input(1), "Sqrt");
}

}  // namespace onnxkit::arithmetic

#include "passes/rules/fusion/matching.h"

#include <algorithm>
#include <cmath>

#include "ops/arguments.h"
#include "passes/rules/building.h"

namespace onnxkit::fusion {
namespace {

constexpr int kDeepestProduct = 3;

bool is_multiplicative(const Node& node) {
  return node.op().is("Mul") || node.op().is("Div") || node.op().is("Reciprocal");
}

void gather_operands(const Node& node, bool divides, int depth, Product& product,
                     Rewriter& rewriter);

void gather_factor(Value* value, bool divides, int depth, Product& product, Rewriter& rewriter) {
  const Node* node = depth < kDeepestProduct ? rewriter.producer(value) : nullptr;
  if (node && is_multiplicative(*node) && rewriter.has_one_use(value)) {
    gather_operands(*node, divides, depth + 1, product, rewriter);
  } else {
    (divides ? product.divisors : product.factors).push_back(value);
  }
}

void gather_operands(const Node& node, bool divides, int depth, Product& product,
                     Rewriter& rewriter) {
  const size_t count = node.inputs().size();
  for (size_t i = 0; i < count; ++i) {
    const bool is_below = divides != (!node.op().is("Mul") && i + 1 == count);
    if (const auto number = scalar_beside(node.input(i), node.input(count - 1 - i), rewriter)) {
      product.coefficient *= is_below ? 1 / *number : *number;
    } else {
      gather_factor(node.input(i), is_below, depth, product, rewriter);
    }
  }
}

}  // namespace

bool is_single_or_half(DataType dtype) {
  return dtype == DataType::kFloat || dtype == DataType::kFloat16;
}

bool rounds_to(double number, double exact, DataType dtype, int roundings) {
  const double half_step = dtype == DataType::kFloat16 ? 0x1p-11 : 0x1p-24;
  return std::abs(number - exact) <= roundings * half_step * std::abs(exact);
}

bool reads_quantized(const Node& node) {
  return is_dequantized(node.input(0)) || is_dequantized(node.input(1));
}

std::optional<double> scalar_beside(const Value* operand, const Value* x,
                                    const Rewriter& rewriter) {
  const Tensor* tensor = rewriter.constant(operand);
  if (!tensor || tensor->element_count() != 1 || !broadcasts_into(operand, x, rewriter)) {
    return std::nullopt;
  }
  const auto number = uniform_value(operand, rewriter);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<WithScalar> split_scalar(const Node& node, const Rewriter& rewriter) {
  if (node.inputs().size() != 2) return std::nullopt;
  if (const auto number = scalar_beside(node.input(1), node.input(0), rewriter)) {
    return WithScalar{node.input(0), *number};
  }
  const OpId op = node.op();
  if (!op.is("Add") && !op.is("Mul") && !op.is("Min") && !op.is("Max")) return std::nullopt;
  const auto number = scalar_beside(node.input(0), node.input(1), rewriter);
  return number ? std::optional(WithScalar{node.input(1), *number}) : std::nullopt;
}

Product product_of(const Node& node, Rewriter& rewriter) {
  Product product;
  if (is_multiplicative(node)) {
    gather_operands(node, false, 0, product, rewriter);
  } else {
    product.factors.push_back(node.output());
  }
  return product;
}

Product product_of(Value* value, Rewriter& rewriter) {
  Product product;
  gather_factor(value, false, 0, product, rewriter);
  return product;
}

Value* squared_operand(const Value* value, Rewriter& rewriter) {
  const Node* node = rewriter.producer(value);
  if (!node) return nullptr;
  const bool is_square =
      node->op().is("Mul")
          ? node->input(0) == node->input(1)
          : node->op().is("Pow") && scalar_beside(node->input(1), node->input(0), rewriter) == 2;
  return is_square && rewriter.has_one_use(value) ? node->input(0) : nullptr;
}

std::optional<Reduction> kept_reduction(const Node* node, Rewriter& rewriter) {
  if (!node) return std::nullopt;
  const OpCall& call = rewriter.call(*node);
  auto is_reduced = reduced_axes(call);
  if (!is_reduced || std::ranges::count(*is_reduced, true) == 0 || call.int_attr("keepdims") != 1) {
    return std::nullopt;
  }
  return Reduction{node->input(0), std::move(*is_reduced)};
}

}  // namespace onnxkit::fusion

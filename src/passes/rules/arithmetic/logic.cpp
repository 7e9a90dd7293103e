// Choices and comparisons whose outcome is known.

#include <array>
#include <utility>

#include "passes/rules/arithmetic/operands.h"
#include "passes/rules/arithmetic/rules.h"

namespace onnxkit::arithmetic {
namespace {

constexpr int64_t kMostSettledElements = 1024;
constexpr int64_t kFirstOpsetWithOrEqual = 12;

constexpr std::array<std::pair<const char*, const char*>, 4> kOppositeComparisons{{
    {"Less", "GreaterOrEqual"},
    {"Greater", "LessOrEqual"},
    {"LessOrEqual", "Greater"},
    {"GreaterOrEqual", "Less"},
}};

// The number that fills the result, whatever the other operand holds.
std::optional<double> settled_result(const Node& node, Rewriter& rewriter) {
  // A float may be infinite or a NaN.
  const DataType dtype = rewriter.dtype(node.input(0));
  if (!is_integer(dtype) && dtype != DataType::kBool) return std::nullopt;
  if (!is_one_of(node, {"And", "Or", "Mul"})) {
    if (node.input(0) != node.input(1)) return std::nullopt;
    return is_one_of(node, {"Less", "Greater"}) ? 0 : 1;
  }
  const double absorbing = node.op().is("Or") ? 1 : 0;
  for (const Value* input : node.inputs()) {
    if (fill_value(input, rewriter) == absorbing) return absorbing;
  }
  return std::nullopt;
}

}  // namespace

// Where(true, x, y), Where(c, x, x) -> x
// Where(c, true, false) -> c
bool settle_where(const Node& node, Rewriter& rewriter) {
  size_t chosen = 0;
  if (const auto condition = fill_value(node.input(0), rewriter)) {
    chosen = *condition != 0 ? 1 : 2;
  } else if (node.input(1) == node.input(2)) {
    chosen = 1;
  } else if (rewriter.dtype(node.output()) != DataType::kBool ||
             fill_value(node.input(1), rewriter) != 1 || fill_value(node.input(2), rewriter) != 0) {
    return false;
  }
  for (const Value* input : node.inputs()) {
    if (input != node.input(chosen) && !broadcasts_into(input, node.input(chosen), rewriter)) {
      return false;
    }
  }
  return bypass(node, rewriter, chosen);
}

// And(x, false), Or(x, true), n * 0, n < n -> the operand that decides, or a small constant
bool settle_logic(const Node& node, Rewriter& rewriter) {
  const auto result = settled_result(node, rewriter);
  if (!result) return false;
  for (size_t side = 0; side < 2 && is_one_of(node, {"And", "Or", "Mul"}); ++side) {
    if (fill_value(node.input(side), rewriter) == result &&
        broadcasts_into(node.input(1 - side), node.input(side), rewriter)) {
      return bypass(node, rewriter, side);
    }
  }
  const Fact& fact = rewriter.fact(node.output());
  const auto dims = fact.static_shape();
  const int64_t count = dims ? product(*fact.shape).number().value_or(INT64_MAX) : INT64_MAX;
  if (count > kMostSettledElements) return false;
  const std::vector<double> numbers(static_cast<size_t>(count), *result);
  return rewriter.replace(node, add_numbers(fact.dtype, *dims, numbers, rewriter));
}

// Where(Not(c), x, y) -> Where(c, y, x)
// Not(m < n) -> m >= n, which a NaN would break
bool absorb_not(const Node& node, Rewriter& rewriter) {
  if (node.op().is("Where")) {
    const Node* negation = rewriter.producer(node.input(0), "Not");
    return negation && rewriter.update(node, {negation->input(0), node.input(2), node.input(1)});
  }
  if (rewriter.opset() < kFirstOpsetWithOrEqual) return false;
  for (const auto& [type, opposite] : kOppositeComparisons) {
    const Node* comparison = rewriter.sole_producer(node.input(0), type);
    if (!comparison) continue;
    const DataType dtype = rewriter.dtype(comparison->input(0));
    return (dtype == DataType::kInt32 || dtype == DataType::kInt64) &&
           rewriter.replace(node, opposite, inputs_of(*comparison));
  }
  return false;
}

}  // namespace onnxkit::arithmetic

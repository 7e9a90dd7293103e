// Algebraic identities of one or two nodes.

#include <cmath>

#include "passes/rules/arithmetic/operands.h"
#include "passes/rules/arithmetic/rules.h"

namespace onnxkit::arithmetic {
namespace {

std::optional<double> neutral_element(const Node& node, const Rewriter& rewriter) {
  if (is_one_of(node, {"Add", "Sub", "Sum", "Or", "Xor"})) return 0;
  if (is_one_of(node, {"Mul", "Div", "Pow", "And"})) return 1;
  if (node.op().is("Equal") && rewriter.dtype(node.input(0)) == DataType::kBool) return 1;
  return std::nullopt;
}

bool changes_nothing_after(const Node& node, const Node& inner, const Rewriter& rewriter) {
  if (node.op() == inner.op()) return true;
  if (is_one_of(node, {"Floor", "Ceil", "Round"})) {
    return is_one_of(inner, {"Floor", "Ceil", "Round", "Sign"}) ||
           (inner.op().is("Cast") && is_integer(rewriter.dtype(inner.input(0))));
  }
  // The least integer is its own Abs.
  return is_one_of(node, {"Abs", "Relu"}) && is_one_of(inner, {"Abs", "Relu", "Exp"}) &&
         is_floating_point(rewriter.dtype(node.output()));
}

// The y of a Reciprocal(y) or of a 1 / y that nothing else reads.
Value* inverted_operand(const Value* value, Rewriter& rewriter) {
  if (const Node* node = rewriter.sole_producer(value, "Reciprocal")) return node->input(0);
  const Node* node = rewriter.sole_producer(value, "Div");
  return node && fill_value(node->input(0), rewriter) == 1 &&
                 broadcasts_into(node->input(0), node->input(1), rewriter)
             ? node->input(1)
             : nullptr;
}

// Whether a reader would turn the sign of a zero into that of an infinity.
bool is_divided_by(const Value& value) {
  for (const Use use : value.uses()) {
    if (is_one_of(*use.node, {"Reciprocal"}) || (use.index == 1 && is_one_of(*use.node, {"Div"}))) {
      return true;
    }
  }
  return false;
}

// -0.0 + 0.0 is +0.0, and so is -0.0 - -0.0.
bool loses_sign_of_zero(const Node& node, double operand, const Rewriter& rewriter) {
  return operand == 0 && is_floating_point(rewriter.dtype(node.output())) &&
         std::signbit(operand) == node.op().is("Sub");
}

}  // namespace

// x + 0, x * 1, And(x, true), Max(x, x), Sum(x) -> x
//
// The one difference is the sign of a zero sum, so a divisor is left as it is.
bool remove_neutral_operand(const Node& node, Rewriter& rewriter) {
  if (node.inputs().size() != 2) return node.inputs().size() == 1 && bypass(node, rewriter);
  if (node.input(0) == node.input(1) && is_one_of(node, {"And", "Or", "Min", "Max"})) {
    return bypass(node, rewriter);
  }
  const auto neutral = neutral_element(node, rewriter);
  const size_t sides = is_one_of(node, {"Sub", "Div", "Pow"}) ? 1 : 2;
  for (size_t side = 0; neutral && side < sides; ++side) {
    const Value* x = node.input(side);
    const Value* operand = node.input(1 - side);
    const std::optional<double> fill = fill_value(operand, rewriter);
    if (fill != neutral || !broadcasts_into(operand, x, rewriter)) continue;
    if (loses_sign_of_zero(node, *fill, rewriter) && is_divided_by(*node.output())) return false;
    return bypass(node, rewriter, side);
  }
  return false;
}

// Neg(Neg(x)), Not(Not(x)) -> x
// Abs(Neg(x)) -> Abs(x)
// Relu(Relu(x)), Floor(Ceil(x)) -> the inner node
bool remove_repeated_operator(const Node& node, Rewriter& rewriter) {
  const Node* inner = rewriter.producer(node.input(0));
  if (!inner) return false;
  if (is_one_of(node, {"Neg", "Not"})) {
    return inner->op() == node.op() && rewriter.replace(node, inner->input(0));
  }
  if (node.op().is("Abs") && inner->op().is("Neg")) return rewriter.update(node, {inner->input(0)});
  return changes_nothing_after(node, *inner, rewriter) && bypass(node, rewriter);
}

// x + Neg(y) -> x - y
// x - Neg(y) -> x + y
bool absorb_negation(const Node& node, Rewriter& rewriter) {
  const bool is_sum = node.op().is("Add");
  for (size_t side = 0; side < (is_sum ? 2U : 1U); ++side) {
    if (const Node* negation = rewriter.sole_producer(node.input(1 - side), "Neg")) {
      return rewriter.replace(node, is_sum ? "Sub" : "Add", {node.input(side), negation->input(0)});
    }
  }
  return false;
}

// x * Reciprocal(y), x * (1 / y) -> x / y
bool absorb_reciprocal(const Node& node, Rewriter& rewriter) {
  if (!is_floating_point(rewriter.dtype(node.output()))) return false;
  for (size_t side = 0; side < 2; ++side) {
    if (Value* divisor = inverted_operand(node.input(1 - side), rewriter)) {
      return rewriter.replace(node, "Div", {node.input(side), divisor});
    }
  }
  return false;
}

}  // namespace onnxkit::arithmetic

// HardSigmoid, and the activations that multiply x with a gate that is computed from x.

#include <cmath>

#include "passes/rules/building.h"
#include "passes/rules/fusion/matching.h"
#include "passes/rules/fusion/rules.h"

namespace onnxkit::fusion {
namespace {

constexpr int kLongestLine = 3;

/// slope * x + offset.
struct Line {
  Value* x;
  double slope = 1;
  double offset = 0;
};

// The x of Relu(x) or Max(x, 0). `node` may be null.
Value* floored_operand(const Node* node, const Rewriter& rewriter) {
  if (node && node->op().is("Relu")) return node->input(0);
  const auto max = node && node->op().is("Max") ? split_scalar(*node, rewriter) : std::nullopt;
  return max && max->number == 0 ? max->x : nullptr;
}

// The x and the upper bound, if the node clamps x between 0 and a number.
std::optional<WithScalar> clamp_of(const Node& node, Rewriter& rewriter) {
  if (node.op().is("Clip")) {
    const auto bound = [&](size_t index, std::string_view name) -> std::optional<double> {
      const Attr* attr = node.find_attr(name);
      return attr ? attr->as_float() : uniform_value(node.input(index), rewriter);
    };
    const auto top = bound(2, "max");
    if (!top || bound(1, "min") != 0) return std::nullopt;
    return WithScalar{node.input(0), *top};
  }
  if (!node.op().is("Min")) {
    const Node* min = rewriter.sole_producer(floored_operand(&node, rewriter), "Min");
    return min ? split_scalar(*min, rewriter) : std::nullopt;
  }
  const auto min = split_scalar(node, rewriter);
  Value* x = min ? floored_operand(rewriter.producer(min->x), rewriter) : nullptr;
  if (!x || !rewriter.has_one_use(min->x)) return std::nullopt;
  return WithScalar{x, min->number};
}

// Looks through arithmetic with scalars that nothing else reads.
Line line_of(Value* value, Rewriter& rewriter) {
  Line line{value};
  for (int step = 0; step < kLongestLine; ++step) {
    const Node* node = rewriter.producer(line.x);
    if (!node) break;
    const OpId op = node->op();
    const bool is_linear = op.is("Add") || op.is("Sub") || op.is("Mul") || op.is("Div");
    const auto operands = is_linear ? split_scalar(*node, rewriter) : std::nullopt;
    if (!operands || !rewriter.has_one_use(line.x)) break;
    if (op.is("Add")) line.offset += line.slope * operands->number;
    if (op.is("Sub")) line.offset -= line.slope * operands->number;
    if (op.is("Mul")) line.slope *= operands->number;
    if (op.is("Div")) line.slope /= operands->number;
    line.x = operands->x;
  }
  return line;
}

// Null if the attributes, which are floats, cannot hold the line.
Value* add_hard_sigmoid(const Line& line, double top, Rewriter& rewriter) {
  const double alpha = line.slope / top;
  const double beta = line.offset / top;
  const bool fits = std::abs(alpha) > 0x1p-14 && std::abs(alpha) < 0x1p14 && std::abs(beta) < 0x1p4;
  if (!fits) return nullptr;
  return rewriter.add("HardSigmoid", {line.x},
                      {Attr::of_float("alpha", static_cast<float>(alpha)),
                       Attr::of_float("beta", static_cast<float>(beta))});
}

// Whether `is_gate(node, x)` holds for the node of that type that a Mul multiplies an x with.
template <typename IsGate>
Value* gated_operand(const Node& mul, std::string_view type, Rewriter& rewriter, IsGate is_gate) {
  if (!is_single_or_half(rewriter.dtype(mul.output()))) return nullptr;
  for (size_t i = 0; i < 2; ++i) {
    const Node* gate = rewriter.sole_producer(mul.input(1 - i), type);
    if (gate && is_gate(*gate, mul.input(i))) return mul.input(i);
  }
  return nullptr;
}

}  // namespace

// Clip(a * x + b, 0, h) / h -> HardSigmoid<a / h, b / h>(x)
//
// The division may come after a multiplication with something else, as in
// x * Clip(x + 3, 0, 6) / 6.
bool fuse_hard_sigmoid(const Node& node, Rewriter& rewriter) {
  const DataType dtype = rewriter.dtype(node.output());
  if (!is_single_or_half(dtype)) return false;
  if (!node.op().is("Mul") && !node.op().is("Div")) {
    const auto clamp = clamp_of(node, rewriter);
    if (!clamp || clamp->number != 1) return false;
    const Line line = line_of(clamp->x, rewriter);
    Value* y = line.x == clamp->x ? nullptr : add_hard_sigmoid(line, 1, rewriter);
    return y && rewriter.replace(node, y);
  }
  const Product product = product_of(node, rewriter);
  if (product.coefficient == 1 || (!product.has(1, 0) && !product.has(2, 0))) return false;
  for (size_t i = 0; i < product.factors.size(); ++i) {
    const Node* last = rewriter.producer(product.factors[i]);
    const auto clamp = last ? clamp_of(*last, rewriter) : std::nullopt;
    if (!clamp || clamp->number <= 0 || !rounds_to(product.coefficient * clamp->number, 1, dtype) ||
        !rewriter.has_one_use(last->output())) {
      continue;
    }
    Value* y = add_hard_sigmoid(line_of(clamp->x, rewriter), clamp->number, rewriter);
    if (!y) continue;
    return product.has(1, 0) ? rewriter.replace(node, y)
                             : rewriter.replace(node, "Mul", {product.factors[1 - i], y});
  }
  return false;
}

// x * HardSigmoid<1 / 6, 0.5>(x) -> HardSwish(x)
bool fuse_hard_swish(const Node& node, Rewriter& rewriter) {
  if (rewriter.opset() < 14) return false;
  Value* x = gated_operand(node, "HardSigmoid", rewriter, [&](const Node& gate, const Value* each) {
    const OpCall& call = rewriter.call(gate);
    const DataType dtype = rewriter.dtype(each);
    return gate.input(0) == each && rounds_to(call.float_attr("alpha"), 1.0 / 6, dtype) &&
           rounds_to(call.float_attr("beta"), 0.5, dtype);
  });
  return x && rewriter.replace(node, "HardSwish", {x});
}

// x * Sigmoid(x) -> Swish(x)
//
// No default: ONNX Runtime 1.32 cannot load a Swish in a model of a later opset than 24.
bool fuse_swish(const Node& node, Rewriter& rewriter) {
  if (rewriter.opset() < 24) return false;
  Value* x = gated_operand(node, "Sigmoid", rewriter, [](const Node& gate, const Value* each) {
    return gate.input(0) == each;
  });
  return x && rewriter.replace(node, "Swish", {x});
}

// x * Tanh(Softplus(x)) -> Mish(x)
bool fuse_mish(const Node& node, Rewriter& rewriter) {
  if (rewriter.opset() < 18) return false;
  Value* x = gated_operand(node, "Tanh", rewriter, [&](const Node& gate, const Value* each) {
    const Node* softplus = rewriter.sole_producer(gate.input(0), "Softplus");
    return softplus && softplus->input(0) == each;
  });
  return x && rewriter.replace(node, "Mish", {x});
}

}  // namespace onnxkit::fusion

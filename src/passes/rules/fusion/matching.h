#pragma once

#include <optional>
#include <vector>

#include "onnxkit/passes/rewriter.h"

// Reading arithmetic, however an exporter ordered it.

namespace onnxkit::fusion {

/// float and float16, the types that ONNX Runtime has every fused operator for.
bool is_single_or_half(DataType dtype);

/// Whether `number` is `exact`, but for that many roundings to the type.
bool rounds_to(double number, double exact, DataType dtype, int roundings = 2);

/// Whether a DequantizeLinear gives the node's first or second input.
bool reads_quantized(const Node& node);

/// The finite number that `operand` is, if broadcasting it leaves the shape of `x`.
std::optional<double> scalar_beside(const Value* operand, const Value* x, const Rewriter& rewriter);

/// The operands of a binary node, one of which is such a number.
struct WithScalar {
  Value* x;
  double number;
};

/// The number may come first only in Add, Mul, Min and Max.
std::optional<WithScalar> split_scalar(const Node& node, const Rewriter& rewriter);

/// coefficient * factors / divisors.
struct Product {
  double coefficient = 1;
  std::vector<Value*> factors;
  std::vector<Value*> divisors;

  bool has(size_t factor_count, size_t divisor_count) const {
    return factors.size() == factor_count && divisors.size() == divisor_count;
  }
};

/// Looks through a few levels of Mul, Div and Reciprocal that nothing else reads.
Product product_of(const Node& node, Rewriter& rewriter);
Product product_of(Value* value, Rewriter& rewriter);

/// The x of Mul(x, x) or Pow(x, 2), if `value` is that and has one use. Else null.
Value* squared_operand(const Value* value, Rewriter& rewriter);

/// A reduction that keeps its dimensions.
struct Reduction {
  Value* x;
  std::vector<bool> is_reduced;
};

/// `node` may be null.
std::optional<Reduction> kept_reduction(const Node* node, Rewriter& rewriter);

}  // namespace onnxkit::fusion

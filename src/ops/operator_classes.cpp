#include "ops/operator_classes.h"

namespace onnxkit {

// clang-format off
const std::vector<OpId>& broadcasting_operators() {
  static const std::vector<OpId> kOps = {
      "Add", "Mul", "Sub", "Div", "Pow", "Mod", "Where", "Min", "Max", "Sum", "Mean", "And", "Or",
      "Xor", "Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual", "BitShift", "BitwiseAnd",
      "BitwiseOr", "BitwiseXor"};
  return kOps;
}

const std::vector<OpId>& unary_operators() {
  static const std::vector<OpId> kOps = {
      "Abs", "Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "BitwiseNot", "Cast", "CastLike",
      "Ceil", "Celu", "Clip", "Cos", "Cosh", "Elu", "Erf", "Exp", "Expm1", "Floor", "Gelu",
      "HardSigmoid", "HardSwish", "IsInf", "IsNaN", "LeakyRelu", "Log", "Log1p", "Mish", "Neg",
      "Not", "Reciprocal", "Relu", "Round", "Selu", "Shrink", "Sigmoid", "Sign", "Sin", "Sinh",
      "Softplus", "Softsign", "Sqrt", "Swish", "Tan", "Tanh", "ThresholdedRelu"};
  return kOps;
}

const std::vector<OpId>& reductions() {
  static const std::vector<OpId> kOps = {
      "ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceProd", "ReduceL1", "ReduceL2",
      "ReduceLogSum", "ReduceLogSumExp", "ReduceSumSquare"};
  return kOps;
}

const std::vector<OpId>& plain_reductions() {
  static const std::vector<OpId> kOps = {
      "ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceProd"};
  return kOps;
}
// clang-format on

bool is_pointwise(const Node& node) {
  return is_among(node, broadcasting_operators()) || is_among(node, unary_operators());
}

}  // namespace onnxkit

#include "passes/rules/arithmetic/rules.h"

#include "passes/rules/rules.h"

namespace onnxkit {

void add_arithmetic_rules(std::vector<Rule>& rules) {
  using namespace arithmetic;
  // clang-format off
  rules.insert(rules.end(), {
    {"remove-noop-casts", "Remove a Cast to the same type", {"Cast"}, remove_noop_cast},
    {"resolve-cast-like", "Turn a CastLike to a known type into a Cast", {"CastLike"}, resolve_cast_like},
    {"merge-casts", "Skip a Cast that loses nothing before another", {"Cast"}, merge_casts},
    {"remove-neutral-operand", "Remove x + 0, x * 1 and their like", {"Add", "Sub", "Mul", "Div", "Pow", "And", "Or", "Xor", "Equal", "Sum", "Mean", "Min", "Max"}, remove_neutral_operand},
    {"remove-repeated-operator", "Simplify Neg(Neg(x)), Abs(Abs(x)) and their like", {"Not", "Neg", "Abs", "Relu", "Sign", "Floor", "Ceil", "Round"}, remove_repeated_operator},
    {"absorb-negation", "Turn x + -y into x - y", {"Add", "Sub"}, absorb_negation},
    {"absorb-reciprocal", "Turn x * (1 / y) into x / y", {"Mul"}, absorb_reciprocal, kRounds},
    {"settle-where", "Remove a Where whose choice is known or does not matter", {"Where"}, settle_where},
    {"settle-logic", "Remove logic and comparisons whose result is known", {"And", "Or", "Mul", "Less", "LessOrEqual", "Greater", "GreaterOrEqual", "Equal"}, settle_logic},
    {"absorb-not", "Move a Not into a Where or a comparison of integers", {"Where", "Not"}, absorb_not},
    {"remove-dropout", "Remove a Dropout that is not training", {"Dropout"}, remove_dropout},
    {"remove-zero-bias", "Omit a bias of zeros", {"Conv", "ConvTranspose", "Gemm", "LayerNormalization"}, remove_zero_bias},
    {"remove-zero-state", "Omit a recurrent layer's optional inputs that are zeros", {"RNN", "GRU", "LSTM"}, remove_zero_state},
    {"remove-noop-clips", "Remove a Clip, Min or Max that bounds nothing", {"Clip", "Min", "Max"}, remove_noop_clip},
    {"merge-clips", "Merge chains of Clip, Relu, Min and Max", {"Clip", "Relu", "Min", "Max"}, merge_clips},
    {"merge-factors", "Merge chains of Mul and Div by constants", {"Mul", "Div"}, merge_factors, kRounds},
    {"merge-terms", "Merge chains of Add and Sub of constants", {"Add", "Sub"}, merge_terms, kRounds},
    {"fold-scalar-scale", "Move a scalar factor back into the weights that it scales", {"Mul", "Div"}, fold_scalar_scale, kRounds},
    {"fold-channel-scale", "Move a factor for each channel back into the weights that it scales", {"Mul", "Div"}, fold_channel_scale, kRounds},
    {"fold-input-scale", "Move a factor into the weights of the products that read it", {"MatMul", "Gemm"}, fold_input_scale, kRounds},
    {"fold-normalization-weight", "Move an expanded normalization's weight into the products that read it", {"MatMul", "Gemm"}, fold_normalization_weight, kRounds, kOnRequest},
    {"fold-operand-scale", "Move a factor of one side of a MatMul into the weights behind the other", {"MatMul"}, fold_operand_scale, kRounds},
  });
  // clang-format on
}

}  // namespace onnxkit

// Operators and optional inputs that ask for what happens anyway.

#include "passes/rules/arithmetic/operands.h"
#include "passes/rules/arithmetic/rules.h"

namespace onnxkit::arithmetic {
namespace {

constexpr int64_t kFirstOpsetWithOptionalGemmBias = 11;

bool omit_zeros(const Node& node, Span<size_t> indices, Rewriter& rewriter) {
  std::vector<Value*> inputs = inputs_of(node);
  bool has_zeros = false;
  for (const size_t index : indices) {
    if (fill_value(node.input(index), rewriter) != 0) continue;
    inputs[index] = nullptr;
    has_zeros = true;
  }
  return has_zeros && rewriter.update(node, inputs);
}

}  // namespace

// Dropout(x) -> x
//
// Before opset 12 it has no way to ask for training.
bool remove_dropout(const Node& node, Rewriter& rewriter) {
  const bool keeps_all = !node.input(2) || uniform_value(node.input(2), rewriter) == 0 ||
                         uniform_value(node.input(1), rewriter) == 0;
  return keeps_all && (!node.output(1) || rewriter.has_uses(node.output(1), 0)) &&
         bypass(node, rewriter);
}

// Conv(x, w, zeros) -> Conv(x, w)
bool remove_zero_bias(const Node& node, Rewriter& rewriter) {
  if (node.op().is("Gemm") && rewriter.opset() < kFirstOpsetWithOptionalGemmBias) return false;
  return omit_zeros(node, {2}, rewriter);
}

// LSTM(x, w, r, b, lengths, zeros, zeros) -> LSTM(x, w, r, b, lengths)
//
// The bias, both initial states and the peepholes default to zeros.
bool remove_zero_state(const Node& node, Rewriter& rewriter) {
  return omit_zeros(node, {3, 5, 6, 7}, rewriter);
}

}  // namespace onnxkit::arithmetic

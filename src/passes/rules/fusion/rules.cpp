#include "passes/rules/fusion/rules.h"

#include "passes/rules/rules.h"

namespace onnxkit {

void add_fusion_rules(std::vector<Rule>& rules) {
  using namespace fusion;
  // clang-format off
  rules.insert(rules.end(), {
    {"fuse-batch-normalization", "Fold a BatchNormalization into the weights before it", {"BatchNormalization"}, fuse_batch_normalization, kRounds},
    {"fuse-channel-arithmetic", "Fold a scale or a shift for each channel into the weights before it", {"Mul", "Div", "Add", "Sub"}, fuse_channel_arithmetic, kRounds},
    {"fuse-pad-into-conv", "Let a Conv do the padding before it", {"Conv"}, fuse_pad_into_conv},
    {"fuse-pad-into-pool", "Let a pool do the padding before it", {"AveragePool", "MaxPool"}, fuse_pad_into_pool},
    {"fuse-gemm", "Make a Gemm of a product of matrices and an Add", {"Add"}, fuse_gemm, kRounds},
    {"fuse-gemm-transposes", "Let a Gemm transpose its operands", {"MatMul", "Gemm"}, fuse_gemm_transposes, kRounds},
    {"fuse-transposed-product", "Swap the operands of a product that is transposed", {"Transpose"}, fuse_transposed_product, kRounds},
    {"unflatten-gemm", "Make a MatMul and an Add of a Gemm between Reshapes", {"Reshape"}, unflatten_gemm, kRounds},
    {"fuse-layer-normalization", "Make a LayerNormalization of its expansion", {"Div", "Mul", "Add"}, fuse_layer_normalization, kRounds},
    {"fuse-rms-normalization", "Make an RMSNormalization of its expansion", {"Div", "Mul"}, fuse_rms_normalization, kRounds},
    {"fuse-normalization-affine", "Move a scale or a bias into the layer or RMS normalization before it", {"Mul", "Div", "Add", "Sub"}, fuse_normalization_affine, kRounds},
    {"fuse-normalization-casts", "Drop the Casts around a normalization that computes in float anyway", {"Cast"}, fuse_normalization_casts, kRounds},
    {"fuse-gelu", "Make a Gelu of its expansion with Erf or Tanh", {"Mul", "Div"}, fuse_gelu, kRounds},
    {"fuse-hard-sigmoid", "Make a HardSigmoid of a line that is clamped", {"Mul", "Div", "Clip", "Min", "Max", "Relu"}, fuse_hard_sigmoid, kRounds},
    {"fuse-hard-swish", "Make a HardSwish of x * HardSigmoid(x)", {"Mul"}, fuse_hard_swish, kRounds},
    {"fuse-swish", "Make a Swish of x * Sigmoid(x)", {"Mul"}, fuse_swish, kRounds, kOnRequest},
    {"fuse-mish", "Make a Mish of x * Tanh(Softplus(x))", {"Mul"}, fuse_mish, kRounds},
    {"fuse-softmax", "Make a Softmax or a LogSoftmax of its expansion", {"Div", "Sub"}, fuse_softmax, kRounds},
    {"fuse-reductions", "Make a ReduceL1, ReduceL2 or ReduceSumSquare of its expansion", {"ReduceSum", "Sqrt"}, fuse_reduction, kRounds, kOnRequest},
  });
  // clang-format on
}

}  // namespace onnxkit

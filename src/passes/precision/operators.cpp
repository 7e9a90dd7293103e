#include "passes/precision/operators.h"

#include <initializer_list>

#include "support/hash_map.h"

namespace onnxkit::precision {
namespace {

HashMap<OpId, Family> list_families() {
  HashMap<OpId, Family> families;
  const auto add = [&](Family family, std::initializer_list<const char*> ops) {
    for (const char* op : ops) families.try_emplace(OpId(op), family);
  };
  add(Family::kLayout, {"CastLike", "CenterCropPad", "Compress", "Concat", "ConstantOfShape",
                        "DepthToSpace", "Dropout", "Expand", "Flatten"});
  add(Family::kLayout, {"Gather", "GatherElements", "GatherND", "Identity", "Pad", "Reshape",
                        "ReverseSequence", "Scatter", "ScatterElements", "ScatterND"});
  add(Family::kLayout, {"Slice", "SpaceToDepth", "Split", "Squeeze", "Tile", "Transpose", "Trilu",
                        "Unsqueeze", "Where"});
  add(Family::kArithmetic, {"Abs", "Add", "Clip", "Div", "Max", "Min", "Mul", "Neg", "Reciprocal",
                            "ReduceMean", "ReduceSum", "Sqrt", "Sub", "Sum"});
  add(Family::kArithmetic, {"ArgMax", "ArgMin", "Equal", "Greater", "GreaterOrEqual", "IsInf",
                            "IsNaN", "Less", "LessOrEqual", "NonZero"});
  add(Family::kLayer, {"Attention", "Conv", "ConvTranspose", "DeformConv", "Einsum", "GRU", "Gemm",
                       "LSTM", "MatMul", "RNN"});
  add(Family::kBounded, {"Atan", "Erf", "HardSigmoid", "Hardmax", "Log", "Sigmoid", "Sign",
                         "Softmax", "Softsign", "Tanh"});
  add(Family::kBounded, {"BatchNormalization", "GroupNormalization", "InstanceNormalization",
                         "LayerNormalization", "LpNormalization", "RMSNormalization"});
  add(Family::kGrowing, {"Cosh", "CumProd", "CumSum", "DFT", "Det", "Exp", "Pow", "ReduceL2",
                         "ReduceProd", "ReduceSumSquare", "STFT", "Sinh"});
  add(Family::kExacting, {"AffineGrid", "Ceil", "Cos", "Floor", "MaxRoiPool", "Mod",
                          "NonMaxSuppression", "Range", "RoiAlign", "Round", "Sin", "Tan"});
  add(Family::kGenerator,
      {"Bernoulli", "BlackmanWindow", "EyeLike", "HammingWindow", "HannWindow", "MelWeightMatrix",
       "Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"});
  add(Family::kQuantization, {"DequantizeLinear", "DequantizePacked", "DynamicQuantizeLinear",
                              "QLinearConv", "QLinearMatMul", "QuantizeLinear"});
  add(Family::kControlFlow, {"If", "Loop", "Scan"});
  return families;
}

}  // namespace

Family family_of(OpId op) {
  static const HashMap<OpId, Family> kFamilies = list_families();
  const auto found = kFamilies.find(op);
  return found == kFamilies.end() ? Family::kOther : found->second;
}

bool is_setting(const Node& node, size_t input) {
  const OpId op = node.op();
  if (op.is("OneHot")) return input < 2;
  return input > 0 && (op.is("Resize") || op.is("Upsample") || op.is("GridSample"));
}

bool takes_any_type(const Node& node, size_t input) {
  const OpId op = node.op();
  return input == 0 && (op.is("Cast") || op.is("CastLike") || op.is("Shape") || op.is("Size"));
}

}  // namespace onnxkit::precision

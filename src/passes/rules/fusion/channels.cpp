// A scale and a shift for each channel go into the parameters of the node before them.

#include <algorithm>
#include <cmath>

#include "onnxkit/tensor/elements.h"
#include "passes/rules/building.h"
#include "passes/rules/fusion/matching.h"
#include "passes/rules/fusion/parameters.h"
#include "passes/rules/fusion/rules.h"

namespace onnxkit::fusion {
namespace {

int64_t channel_count(const Affine& affine) { return static_cast<int64_t>(affine.scale.size()); }

// Before opset 14, more than one output means training.
bool is_inference(const Node& normalization, Rewriter& rewriter) {
  return normalization.outputs().size() == 1 &&
         rewriter.call(normalization).int_attr("training_mode", 0) == 0;
}

// The list of numbers that is input `index`, which may be omitted.
std::optional<std::vector<double>> channel_list(const Node& node, size_t index, size_t channels,
                                                const Rewriter& rewriter) {
  const Dims* dims = rewriter.shape(node.input(index));
  if (dims && dims->size() != 1) return std::nullopt;
  return parameters_of(node.input(index), channels, rewriter);
}

std::optional<Affine> affine_of_normalization(const Node& node, Rewriter& rewriter) {
  const Dims* dims = rewriter.shape(node.input(0));
  const int64_t count = dims && dims->size() >= 2 ? (*dims)[1].number().value_or(0) : 0;
  if (count < 1 || count > kMostParameters || !is_inference(node, rewriter)) return std::nullopt;
  const auto channels = static_cast<size_t>(count);
  auto scale = channel_list(node, 1, channels, rewriter);
  auto shift = channel_list(node, 2, channels, rewriter);
  const auto mean = channel_list(node, 3, channels, rewriter);
  const auto variance = channel_list(node, 4, channels, rewriter);
  if (!scale || !shift || !mean || !variance) return std::nullopt;
  const double epsilon = rewriter.call(node).float_attr("epsilon");
  for (size_t i = 0; i < channels; ++i) {
    (*scale)[i] /= std::sqrt((*variance)[i] + epsilon);
    (*shift)[i] -= (*mean)[i] * (*scale)[i];
  }
  return Affine{node.input(0), std::move(*scale), std::move(*shift)};
}

// A Conv's weights are [outputs, inputs / groups, ...].
// A ConvTranspose's are [inputs, outputs / groups, ...].
Value* scaled_filters(const Node& conv, const Affine& affine, Rewriter& rewriter) {
  const Tensor* weights = rewriter.constant(conv.input(1));
  if (!weights || weights->dims().size() < 3) return nullptr;
  const bool is_transposed = conv.op().is("ConvTranspose");
  const int64_t groups = is_transposed ? rewriter.call(conv).int_attr("group") : 1;
  std::vector<int64_t> dims(weights->dims().size(), 1);
  if (groups == 1) {
    dims[is_transposed ? 1 : 0] = channel_count(affine);
    return scaled_weights(conv.input(1), dims, affine.scale, rewriter);
  }
  const int64_t inputs = dims[0] = weights->dims()[0];
  const int64_t width = dims[1] = weights->dims()[1];
  if (groups < 1 || inputs < 1 || inputs % groups != 0 || width > kMostParameters / inputs ||
      width * groups != channel_count(affine)) {
    return nullptr;
  }
  std::vector<double> factors;
  for (int64_t input = 0; input < inputs; ++input) {
    const auto first = affine.scale.begin() + input / (inputs / groups) * width;
    factors.insert(factors.end(), first, first + width);
  }
  return scaled_weights(conv.input(1), dims, factors, rewriter);
}

Value* into_conv(const Node& conv, const Affine& affine, Rewriter& rewriter) {
  const auto old_bias = channel_list(conv, 2, affine.scale.size(), rewriter);
  if (!old_bias) return nullptr;
  Value* bias = nullptr;
  if (conv.input(2) || affine.shifts()) {
    bias = add_parameters(rewriter.dtype(affine.x), {channel_count(affine)},
                          mapped(*old_bias, affine), "bias", rewriter);
    if (!bias) return nullptr;
  }
  Value* weights = affine.scales() ? scaled_filters(conv, affine, rewriter) : conv.input(1);
  return weights ? rewriter.add_like(conv, {conv.input(0), weights, bias}).output() : nullptr;
}

// beta * C * scale + shift, with as many rows as C has.
Value* mapped_addend(const Value* c, double beta, const Affine& affine, Rewriter& rewriter) {
  const int64_t columns = channel_count(affine);
  std::vector<int64_t> dims{columns};
  std::vector<double> numbers(affine.scale.size());
  if (c && beta != 0) {
    const Tensor* tensor = rewriter.constant(c);
    if (!tensor || tensor->dims().size() > 2) return nullptr;
    const int64_t rows = tensor->dims().size() == 2 ? tensor->dims()[0] : 1;
    const int64_t own_columns = tensor->dims().empty() ? 1 : tensor->dims().back();
    if (rows < 1 || rows > kMostParameters / columns) return nullptr;
    if (own_columns != columns && (own_columns != 1 || rows != 1)) return nullptr;
    if (rows > 1) dims.insert(dims.begin(), rows);
    const std::vector<double> own = to_doubles(*tensor);
    numbers.resize(static_cast<size_t>(rows * columns));
    for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = beta * own[i % own.size()];
  }
  return add_parameters(rewriter.dtype(affine.x), dims, mapped(numbers, affine), "bias", rewriter);
}

// One factor for all columns needs no constant operands. Attributes hold only floats.
Value* into_gemm_factors(const Node& gemm, const Affine& affine, Rewriter& rewriter) {
  const double factor = affine.scale.front();
  const double alpha = rewriter.call(gemm).float_attr("alpha") * factor;
  const double beta = rewriter.call(gemm).float_attr("beta") * factor;
  const auto is_usable = [](double number) {
    return std::abs(number) > 0x1p-100 && std::abs(number) < 0x1p100;
  };
  if (affine.shifts() || std::ranges::count(affine.scale, factor) != channel_count(affine) ||
      rewriter.dtype(affine.x) != DataType::kFloat || !is_usable(alpha) || !is_usable(beta)) {
    return nullptr;
  }
  return rewriter
      .add_like(gemm, inputs_of(gemm),
                {Attr::of_float("alpha", static_cast<float>(alpha)),
                 Attr::of_float("beta", static_cast<float>(beta))})
      .output();
}

// Also for a MatMul of two matrices.
Value* into_gemm(const Node& gemm, const Affine& affine, Rewriter& rewriter) {
  const OpCall& call = rewriter.call(gemm);
  const bool has_bias = gemm.input(2) || affine.shifts() || rewriter.opset() < 11;
  Value* bias = has_bias
                    ? mapped_addend(gemm.input(2), call.float_attr("beta", 1), affine, rewriter)
                    : nullptr;
  if (has_bias && !bias) return nullptr;
  std::vector<int64_t> dims{1, 1};
  dims[call.int_attr("transB", 0) != 0 ? 0 : 1] = channel_count(affine);
  Value* weights = gemm.input(1);
  if (affine.scales()) weights = scaled_weights(weights, dims, affine.scale, rewriter);
  if (!weights) return nullptr;
  if (gemm.op().is("MatMul")) return rewriter.add("Gemm", {gemm.input(0), weights, bias});
  return rewriter.add_like(gemm, {gemm.input(0), weights, bias}, {Attr::of_float("beta", 1)})
      .output();
}

Value* into_normalization(const Node& node, const Affine& affine, Rewriter& rewriter) {
  const auto scale = channel_list(node, 1, affine.scale.size(), rewriter);
  const auto bias = channel_list(node, 2, affine.scale.size(), rewriter);
  if (!scale || !bias || !is_inference(node, rewriter)) return nullptr;
  const DataType dtype = rewriter.dtype(node.input(1));
  if (bit_width(dtype) < bit_width(rewriter.dtype(affine.x))) return nullptr;
  const int64_t channels = channel_count(affine);
  std::vector<Value*> inputs = inputs_of(node);
  inputs[1] = add_parameters(dtype, {channels}, scaled(*scale, affine), "scale", rewriter);
  inputs[2] = add_parameters(dtype, {channels}, mapped(*bias, affine), "bias", rewriter);
  return inputs[1] && inputs[2] ? rewriter.add_like(node, inputs).output() : nullptr;
}

bool has_channel_parameters(const Node& node) {
  const OpId op = node.op();
  return op.is("Conv") || op.is("ConvTranspose") || op.is("Gemm") || op.is("BatchNormalization") ||
         op.is("InstanceNormalization");
}

bool has_matrix_weights(const Node& matmul, const Rewriter& rewriter) {
  const Tensor* weights = rewriter.constant(matmul.input(1));
  return weights && weights->dims().size() == 2;
}

// Replaces `node`, which applies `affine` to the output of `layer`.
bool absorb(const Node& node, const Node& layer, const std::optional<Affine>& affine,
            Rewriter& rewriter) {
  if (!affine || reads_quantized(layer)) return false;
  Value* result = nullptr;
  if (layer.op().is("Conv") || layer.op().is("ConvTranspose")) {
    result = into_conv(layer, *affine, rewriter);
  } else if (layer.op().is("Gemm") || layer.op().is("MatMul")) {
    result = into_gemm(layer, *affine, rewriter);
    if (!result && layer.op().is("Gemm")) result = into_gemm_factors(layer, *affine, rewriter);
  } else {
    result = into_normalization(layer, *affine, rewriter);
  }
  return result && rewriter.replace(node, result);
}

}  // namespace

// BatchNormalization(Conv(x, w, b)) -> Conv(x, w * s, b * s + t)
//
// With fixed statistics it is y * s + t, and each output channel has weights of its own.
bool fuse_batch_normalization(const Node& node, Rewriter& rewriter) {
  const Node* layer = rewriter.producer(node.input(0));
  if (!layer) return false;
  const Dims* dims = rewriter.shape(node.input(0));
  const bool is_linear =
      layer->op().is("MatMul") && dims && dims->size() == 2 && has_matrix_weights(*layer, rewriter);
  return (is_linear || has_channel_parameters(*layer)) && rewriter.has_one_use(node.input(0)) &&
         absorb(node, *layer, affine_of_normalization(node, rewriter), rewriter);
}

// Conv(x, w, b) * s -> Conv(x, w * s, b * s), and Conv(x, w, b) + t -> Conv(x, w, b + t)
bool fuse_channel_arithmetic(const Node& node, Rewriter& rewriter) {
  const Value* y = variable_operand(node, rewriter);
  const Node* layer = rewriter.producer(y);
  return layer && has_channel_parameters(*layer) && rewriter.has_one_use(y) &&
         absorb(node, *layer, affine_of(node, 1, 2, rewriter), rewriter);
}

}  // namespace onnxkit::fusion

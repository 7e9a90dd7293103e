#include "ops/shapes/assumptions.h"
#include "ops/shapes/operands.h"
#include "ops/window.h"

namespace onnxkit {
namespace {

struct ConvOperands {
  Dims input;
  Dims weights;
  Window window;
  int64_t group = 1;
};

/// Nothing if neither the input nor the weights tell the rank.
std::optional<ConvOperands> conv_operands(ShapeContext& context, size_t weights) {
  const Dims* known = ranked_shape(context, 0, 3);
  if (!known) known = ranked_shape(context, weights, 3);
  if (!known) return std::nullopt;
  const size_t rank = known->size();
  ConvOperands conv{context.shape_of_rank(0, rank), context.shape_of_rank(weights, rank),
                    read_window(context, rank - 2), positive_attr(context, "group", 1)};
  for (size_t i = 2; i < rank; ++i) {
    Expr& kernel = conv.window.axes[i - 2].kernel;
    kernel = context.require_equal(kernel, conv.weights[i], "kernel_shape and the weights' size");
    context.require_at_least(kernel, 1, "the kernel's size");
  }
  return conv;
}

Expr match_conv_bias(ShapeContext& context, size_t index, const Expr& channels) {
  const Dims* bias = context.shape(index);
  if (!bias || bias->size() != 1) return channels;
  return context.require_equal(channels, bias->front(), "the output channels and the bias");
}

Expr window_positions(ShapeContext& context, const Expr& size, const WindowAxis& axis) {
  const Expr padded = size + axis.padding();
  context.require_at_least(padded, axis.extent(), "the padded input, which must hold the kernel,");
  return floor_div(padded - axis.extent(), axis.stride) + 1;
}

template <size_t Weights, size_t Bias>
void conv_rule(ShapeContext& context) {
  const auto conv = conv_operands(context, Weights);
  if (!conv) return;
  context.require_equal(conv->input[1], conv->weights[1] * conv->group,
                        "the channels of the input and of the weights");
  context.require_divisible(conv->weights[0], conv->group,
                            "the number of output channels, for its groups,");
  Dims shape{conv->input[0], match_conv_bias(context, Bias, conv->weights[0])};
  for (const WindowAxis& axis : conv->window.axes) {
    const Expr& size = conv->input[shape.size()];
    shape.push_back(conv->window.is_same() ? ceil_div(size, axis.stride)
                                           : window_positions(context, size, axis));
  }
  context.output().shape = std::move(shape);
}

Expr transposed_size(ShapeContext& context, const Expr& size, const WindowAxis& axis, bool is_same,
                     int64_t output_padding) {
  const Expr reach = axis.extent() + output_padding;
  if (!is_same) {
    Expr result = (size - 1) * axis.stride + reach - axis.padding();
    context.require_at_least(result, 0, "the output's size");
    return result;
  }
  if (context.proves_at_least(reach, axis.stride)) return size * axis.stride;
  // The specification asks for negative padding here, and ONNX Runtime uses none.
  context.explain("runtimes disagree on SAME padding where the stride exceeds the kernel");
  return {};
}

void conv_transpose_rule(ShapeContext& context) {
  const auto conv = conv_operands(context, 1);
  if (!conv) return;
  const size_t spatial_rank = conv->window.axes.size();
  if (conv->window.auto_pad != AutoPad::kNotSet && context.attr("pads")) {
    throw ShapeError("attributes 'pads' and 'auto_pad' cannot be used together");
  }
  const Expr channels = context.require_equal(conv->input[1], conv->weights[0],
                                              "the channels of the input and of the weights");
  context.require_divisible(channels, conv->group, "the number of channels, for its groups,");
  const auto output_padding = per_axis_attr(context, "output_padding", spatial_rank, 0);

  Dims shape{conv->input[0], match_conv_bias(context, 2, conv->weights[1] * conv->group)};
  if (const auto* stated = context.ints_attr("output_shape"); stated && !stated->empty()) {
    // ONNX Runtime also takes the whole shape, and ignores its batch and channels.
    const size_t skipped = stated->size() == spatial_rank + 2 ? 2 : 0;
    const auto sizes = per_axis_attr(context, "output_shape", skipped + spatial_rank, 0);
    shape.insert(shape.end(), sizes.begin() + skipped, sizes.end());
  } else {
    for (size_t i = 0; i < spatial_rank; ++i) {
      shape.push_back(transposed_size(context, conv->input[i + 2], conv->window.axes[i],
                                      conv->window.is_same(), output_padding[i]));
    }
  }
  context.output().shape = std::move(shape);
}

void causal_conv_rule(ShapeContext& context) {
  const Dims input = context.shape_of_rank(0, 3);
  const Dims weights = match_shape(context, 1, {input[1], 1, {}}, "the sizes of the weights");
  const Expr channels = match_shape(context, 2, {weights[0]}, "the channels and the bias")[0];
  context.require_at_least(weights[2], 1, "the kernel's size");
  const Expr history = (weights[2] - 1) * positive_attr(context, "dilation", 1);
  const Dims state = match_shape(context, 3, {input[0], channels, history}, "the state's sizes");
  context.output(0).shape = Dims{state[0], state[1], input[2]};
  context.output(1).shape = state;
}

/// Nothing if no attribute lists a value for each axis.
std::optional<size_t> stated_spatial_rank(const OpCall& call) {
  for (const std::string_view name : {"strides", "dilations", "pads"}) {
    const auto* values = call.ints_attr(name);
    if (values && !values->empty()) return values->size() / (name == "pads" ? 2 : 1);
  }
  return std::nullopt;
}

void col2im_rule(ShapeContext& context) {
  const Dims columns = context.shape_of_rank(0, 3);
  auto image = sizes_operand(context, 1, "image_shape", stated_spatial_rank(context));
  const auto block =
      sizes_operand(context, 2, "block_shape", image ? std::optional(image->size()) : std::nullopt);
  if (!block) return;
  if (!image) image.emplace(block->size());

  Window window = read_window(context, block->size());
  Expr blocks = 1;
  for (size_t i = 0; i < block->size(); ++i) {
    context.require_at_least((*block)[i], 1, "the block's size");
    window.axes[i].kernel = (*block)[i];
    blocks = blocks * window_positions(context, (*image)[i], window.axes[i]);
  }
  context.require_equal(columns[2], blocks, "the columns and the blocks of the image");
  Dims shape{columns[0], context.require_divisible(columns[1], product(*block),
                                                   "the number of rows, for its block,")};
  shape.insert(shape.end(), image->begin(), image->end());
  context.output().shape = std::move(shape);
}

}  // namespace

void add_convolution_rules(ShapeRuleTable& table) {
  table.add({"Conv"}, conv_rule<1, 2>);
  table.add({"ConvInteger"}, conv_rule<1, SIZE_MAX>);
  table.add({"DeformConv"}, only_assumed<conv_rule<1, 3>>);
  table.add({"QLinearConv"}, conv_rule<3, 8>);
  table.add({"ConvTranspose"}, conv_transpose_rule);
  table.add({"CausalConvWithState"}, causal_conv_rule);
  table.add({"Col2Im"}, col2im_rule);
  table.add({"FusedConv"}, typed_like_input<conv_rule<1, 2>>, kMicrosoftDomain);
}

}  // namespace onnxkit

#include <algorithm>

#include "ops/shapes/assumptions.h"
#include "ops/shapes/operands.h"

namespace onnxkit {
namespace {

/// Gives the output the input's shape, whose channels the inputs from 1 to `last` must match.
Expr match_channel_parameters(ShapeContext& context, size_t last) {
  context.copy_shape();
  auto& shape = context.output().shape;
  const bool has_channels = shape && shape->size() > 1;
  Expr channels = has_channels ? (*shape)[1] : shape ? Expr(1) : Expr();
  for (size_t i = 1; i <= last; ++i) {
    channels = match_shape(context, i, {channels}, "the channels and their parameters")[0];
  }
  if (has_channels) (*shape)[1] = channels;
  return channels;
}

void batch_normalization_rule(ShapeContext& context) {
  if (context.opset() >= 14) {
    const size_t expected = context.int_attr("training_mode") ? 3 : 1;
    if (context.output_count() != expected) {
      throw ShapeError(strformat("it has {} outputs, but its training_mode needs {}",
                                 context.output_count(), expected));
    }
  }
  std::optional<Dims> statistics = context.input(3).shape;
  if (context.int_attr("spatial", 1)) {
    statistics = Dims{match_channel_parameters(context, 4)};
  } else {
    context.copy_shape();
  }
  for (size_t i = 1; i < context.output_count(); ++i) context.output(i).shape = statistics;
}

void instance_normalization_rule(ShapeContext& context) {
  ranked_shape(context, 0, 2);
  match_channel_parameters(context, 2);
}

void group_normalization_rule(ShapeContext& context) {
  ranked_shape(context, 0, 2);
  const int64_t groups = positive_attr(context, "num_groups");
  context.copy_shape();
  if (context.opset() < 21) return;  // There the parameters are for each group.
  // ONNX Runtime runs the operator's function, which broadcasts the parameters.
  assume(context, [&] {
    context.require_divisible(match_channel_parameters(context, 2), groups,
                              "the number of channels, for its groups,");
  });
}

/// Also for the forms that ONNX Runtime has in the standard domain, which have no schema.
void layer_normalization_rule(ShapeContext& context) {
  if (!context.schema()) context.output().dtype = context.dtype(1);
  context.copy_shape();
  std::optional<Dims> statistics = context.input(0).shape;
  if (statistics) {
    const size_t axis = normalize_axis(context.int_attr("axis", -1), statistics->size());
    std::fill(statistics->begin() + axis, statistics->end(), Expr(1));
  }
  for (size_t i = 1; i < context.output_count(); ++i) {
    context.output(i) =
        Fact::tensor(context.dtype_attr("stash_type", DataType::kFloat), statistics);
  }
}

void skip_layer_normalization_rule(ShapeContext& context) {
  std::optional<Dims> shape = context.input(0).shape;
  std::optional<Dims> statistics;
  if (ranked_shape(context, 0, 2, 3)) {
    shape->back() = match_shape(context, 2, {shape->back()}, "the hidden size and gamma")[0];
    statistics = shape;
    statistics->back() = 1;
  }
  context.output(0) = context.output(3) = Fact::tensor(context.dtype(0), shape);
  context.output(1) = context.output(2) = Fact::tensor(DataType::kFloat, statistics);
}

void embed_layer_normalization_rule(ShapeContext& context) {
  const Dims ids = context.shape_of_rank(0, 2);
  const Expr hidden = context.shape_of_rank(2, 2)[1];
  context.output(0) = context.output(2) =
      Fact::tensor(context.dtype(2), Dims{ids[0], ids[1], hidden});
  context.output(1) = Fact::tensor(DataType::kInt32, Dims{ids[0]});
}

void along_axis_rule(ShapeContext& context) {
  if (const Dims* shape = context.shape(0)) normalize_axis(context.int_attr("axis"), shape->size());
  context.copy_shape();
}

void softmax_rule(ShapeContext& context) {
  // At first the axis was where to flatten, and had no stated range.
  context.opset() < 11 ? context.copy_shape() : along_axis_rule(context);
}

void dropout_rule(ShapeContext& context) {
  context.shape_of_rank(1, 0);
  context.shape_of_rank(2, 0);
  context.copy_shape(0, 0);
  context.copy_shape(0, 1);
}

void bias_split_gelu_rule(ShapeContext& context) {
  Dims shape = context.shape_of_rank(0, 3);
  const Expr width = match_shape(context, 1, {shape[2]}, "the hidden size and the bias")[0];
  shape[2] = context.require_divisible(width, 2, "the hidden size");
  context.output() = Fact::tensor(context.dtype(0), std::move(shape));
}

}  // namespace

void add_normalization_rules(ShapeRuleTable& table) {
  table.add({"BatchNormalization"}, batch_normalization_rule);
  table.add({"InstanceNormalization"}, instance_normalization_rule);
  table.add({"GroupNormalization"}, group_normalization_rule);
  table.add({"LayerNormalization", "RMSNormalization", "SimplifiedLayerNormalization"},
            layer_normalization_rule);
  table.add({"LpNormalization"}, along_axis_rule);
  table.add({"LRN", "MeanVarianceNormalization"}, first_input_shape_rule);
  table.add({"Hardmax", "LogSoftmax", "Softmax"}, softmax_rule);
  table.add({"Dropout"}, dropout_rule);

  table.add({"SkipLayerNormalization", "SkipSimplifiedLayerNormalization"},
            skip_layer_normalization_rule, kMicrosoftDomain);
  table.add({"EmbedLayerNormalization"}, embed_layer_normalization_rule, kMicrosoftDomain);
  table.add({"BiasGelu", "FastGelu", "Gelu", "QuickGelu"}, typed_like_input<first_input_shape_rule>,
            kMicrosoftDomain);
  table.add({"BiasSplitGelu"}, bias_split_gelu_rule, kMicrosoftDomain);
}

}  // namespace onnxkit

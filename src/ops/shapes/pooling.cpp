#include <algorithm>

#include "ops/shapes/operands.h"
#include "ops/size_knowledge.h"
#include "ops/window.h"

namespace onnxkit {
namespace {

Expr pooled_size_rounded_down(ShapeContext& context, const Expr& size, const WindowAxis& axis) {
  const Expr slack = size + axis.padding() - axis.extent();
  Expr count = floor_div(slack, axis.stride) + 1;
  if (axis.stride == 1 || context.sizes().assume_at_least(slack, 0)) return count;
  // Where no window fits, ONNX's inference and ONNX Runtime round the slack towards zero, and so
  // may pool a partial window.
  return maximum(count, minimum(ceil_div(slack, axis.stride) + 1, 1));
}

Expr pooled_size_rounded_up(ShapeContext& context, const Expr& size, const WindowAxis& axis) {
  if (!context.proves_at_least(axis.extent(), axis.pad_end)) {
    context.explain("its padding is wider than its window");
    return {};
  }
  // A window that would start in the padding at the end is dropped, which caps what that padding
  // can add.
  const Expr overhang = minimum(Expr(axis.pad_end) + axis.stride - axis.extent(), 0);
  return ceil_div(size + axis.pad_begin + overhang, axis.stride);
}

Expr pooled_size(ShapeContext& context, const Expr& size, const WindowAxis& axis, bool is_same) {
  if (is_same) {
    if (axis.extent() == axis.kernel) return ceil_div(size, axis.stride);
    // ONNX Runtime pads as if there were no dilation.
    context.explain("runtimes disagree on SAME padding for a dilated pool");
    return {};
  }
  Expr result = context.int_attr("ceil_mode", 0) ? pooled_size_rounded_up(context, size, axis)
                                                 : pooled_size_rounded_down(context, size, axis);
  context.require_at_least(result, 0, "the output's size");
  return result;
}

/// The input's shape, whose rank follows from the kernel.
Dims pool_input(ShapeContext& context) {
  const auto* kernel = context.ints_attr("kernel_shape");
  if (!kernel || kernel->empty()) throw ShapeError("attribute 'kernel_shape' is missing or empty");
  const Dims* shape = ranked_shape(context, 0, 3);
  return shape ? *shape : Dims(kernel->size() + 2);
}

size_t first_pooled_axis(const OpCall& call) { return call.int_attr("channels_last", 0) ? 1 : 2; }

void pool_rule(ShapeContext& context) {
  Dims shape = pool_input(context);
  const Window window = read_window(context, shape.size() - 2);
  size_t index = first_pooled_axis(context);
  for (const WindowAxis& axis : window.axes) {
    shape[index] = pooled_size(context, shape[index], axis, window.is_same());
    ++index;
  }
  context.output(1).shape = shape;
  context.output(0).shape = std::move(shape);
}

void global_pool_rule(ShapeContext& context) {
  const Dims* input = ranked_shape(context, 0, 2);
  if (!input) return;
  Dims shape = *input;
  std::fill_n(shape.begin() + first_pooled_axis(context), shape.size() - 2, Expr(1));
  context.output().shape = std::move(shape);
}

void max_unpool_rule(ShapeContext& context) {
  Dims shape = pool_input(context);
  const Window window = read_window(context, shape.size() - 2);
  if (context.has_input(2)) {
    context.output().shape = sizes_operand(context, 2, "output_shape", shape.size());
    return;
  }
  for (size_t i = 2; i < shape.size(); ++i) {
    const WindowAxis& axis = window.axes[i - 2];
    shape[i] = (shape[i] - 1) * axis.stride + axis.kernel - axis.padding();
    context.require_at_least(shape[i], 0, "the output's size");
  }
  context.output().shape = std::move(shape);
}

void max_roi_pool_rule(ShapeContext& context) {
  const Dims input = context.shape_of_rank(0, 4);
  const Dims regions = match_shape(context, 1, {{}, 5}, "the sizes of the regions");
  if (sizes_attr(context, "pooled_shape").empty()) {
    throw ShapeError("attribute 'pooled_shape' is empty");
  }
  const auto pooled = per_axis_attr(context, "pooled_shape", 2, 1);
  context.output().shape = Dims{regions[0], input[1], pooled[0], pooled[1]};
}

void roi_align_rule(ShapeContext& context) {
  const Dims input = context.shape_of_rank(0, 4);
  const Dims regions = match_shape(context, 1, {{}, 4}, "the sizes of the regions");
  const Expr count = match_shape(context, 2, {regions[0]}, "the regions and their indices")[0];
  context.output().shape = Dims{count, input[1], positive_attr(context, "output_height"),
                                positive_attr(context, "output_width")};
}

}  // namespace

void add_pooling_rules(ShapeRuleTable& table) {
  table.add({"AveragePool", "LpPool", "MaxPool"}, pool_rule);
  table.add({"GlobalAveragePool", "GlobalLpPool", "GlobalMaxPool"}, global_pool_rule);
  table.add({"MaxUnpool"}, max_unpool_rule);
  table.add({"MaxRoiPool"}, max_roi_pool_rule);
  table.add({"RoiAlign"}, roi_align_rule);
  table.add({"QLinearAveragePool"}, typed_like_input<pool_rule>, kMicrosoftDomain);
  table.add({"QLinearGlobalAveragePool"}, typed_like_input<global_pool_rule>, kMicrosoftDomain);
}

}  // namespace onnxkit

#include <utility>

#include "fixed/handlers/movement/movement.h"
#include "fixed/handlers/nonlinear/nonlinear.h"
#include "fixed/handlers/nonlinear/row_norm.h"
#include "ops/arguments.h"

namespace onnxkit::fixed {
namespace {

using movement::all_sizes_of;
using movement::reshaped;
using Center = RowNorm::Center;

Real epsilon_of(const Layer& layer) {
  const Real epsilon = real_attr(layer, "epsilon");
  if (epsilon < 0) throw Unsupported("its epsilon is negative");
  return epsilon;
}

Rows trailing_rows(Layer& layer) {
  const Dims& shape = layer.input_shape(0);
  return Rows::from_axis(layer, shape, normalize_axis(layer.call().int_attr("axis"), shape.size()));
}

size_t rank_with_channels(const Layer& layer) {
  const size_t rank = layer.input_shape(0).size();
  if (rank < 2) throw Unsupported("its input has no axis of channels");
  return rank;
}

// y * scale + bias at S², with both along the axis that has `trailing` more after it.
Term scale_and_shift(Layer& layer, const Term& y, size_t trailing) {
  const auto aligned = [&](const Term& parameter) {
    std::vector<int64_t> axes;
    while (axes.size() < trailing) axes.push_back(static_cast<int64_t>(axes.size()) + 1);
    return axes.empty() ? parameter : layer.move("Unsqueeze", {parameter, layer.list(axes)});
  };
  const Term product = layer.mul(y, aligned(layer.input(1)));
  return layer.call().has_input(2) ? layer.add(product, aligned(layer.input_at(2, 2))) : product;
}

void lower_layer_normalization(Layer& layer) {
  const Rows rows = trailing_rows(layer);
  const Term x = layer.input(0);
  const RowNorm norm(layer, rows, x, Center::kMean, epsilon_of(layer));
  layer.set_product(scale_and_shift(layer, norm.over_deviation(), 0));
  if (layer.call().has_output(1)) {
    const Term sum = rows.sum(x);
    // A mean lies between the extremes, and that of an empty row is 0.
    const Term mean = layer.divide(sum, rows.length(x));
    layer.set_output(layer.assume(mean, hull(x.range(), Range::of(0))), 1);
  }
  if (layer.call().has_output(2)) layer.set_output(norm.inverse_deviation(), 2);
}

void lower_rms_normalization(Layer& layer) {
  const RowNorm norm(layer, trailing_rows(layer), layer.input(0), Center::kZero, epsilon_of(layer));
  layer.set_product(scale_and_shift(layer, norm.over_deviation(), 0));
}

// Normalizes x as [batch, groups, rest], and gives it in that shape.
Term normalize_groups(Layer& layer, const Term& x, const Expr& groups, const Term& group_count) {
  const Dims& shape = layer.input_shape(0);
  std::vector<size_t> axes;
  while (axes.size() + 1 < shape.size()) axes.push_back(axes.size() + 1);
  const Term batch = layer.count(x, shape, {0});
  const Term rest = layer.truncated_div(layer.count(x, shape, axes), layer.maximum(group_count, 1));
  std::vector<Term> sizes;
  for (const Term& size : {batch, group_count, rest}) {
    sizes.push_back(layer.move("Reshape", {size, layer.list({1})}));
  }
  const Term target = layer.emit("Concat", sizes, {Attr::of_int("axis", 0)}, {0, INT64_MAX});

  const Expr area = product(Span<Expr>(shape).subspan(2));
  const Expr length = groups == shape[1] ? area : area * floor_div(shape[1], groups);
  const Rows rows(layer, {shape[0], groups, length}, {2});
  const Term grouped = reshaped(layer, x, target);
  return RowNorm(layer, rows, grouped, Center::kMean, epsilon_of(layer)).over_deviation();
}

void lower_instance_normalization(Layer& layer) {
  rank_with_channels(layer);
  const Dims& shape = layer.input_shape(0);
  const Term x = layer.input(0);
  const Term y = normalize_groups(layer, x, shape[1], layer.count(x, shape, {1}));
  layer.set_product(reshaped(layer, scale_and_shift(layer, y, 1), all_sizes_of(layer, x)));
}

void lower_group_normalization(Layer& layer) {
  const size_t rank = rank_with_channels(layer);
  const int64_t groups = layer.call().int_attr("num_groups");
  const std::optional<int64_t> channels = layer.input_shape(0)[1].number();
  if (groups < 1 || channels.value_or(0) % groups != 0) {
    throw Unsupported("its number of groups does not divide its channels");
  }
  const Term x = layer.input(0);
  const Term y = normalize_groups(layer, x, groups, groups);
  // Before opset 21, the scale and the bias are those of a group.
  if (layer.call().opset() < 21) {
    layer.set_product(reshaped(layer, scale_and_shift(layer, y, 1), all_sizes_of(layer, x)));
  } else {
    layer.set_product(scale_and_shift(layer, reshaped(layer, y, all_sizes_of(layer, x)), rank - 2));
  }
}

void lower_lp_normalization(Layer& layer) {
  const Dims& shape = layer.input_shape(0);
  const Rows rows(layer, shape, {normalize_axis(layer.call().int_attr("axis"), shape.size())});
  const int64_t p = layer.call().int_attr("p");
  if (p != 1 && p != 2) throw Unsupported("its p is neither 1 nor 2");
  const Term x = layer.input(0);
  layer.set_output(p == 1 ? over_sum_of_magnitudes(layer, rows, x)
                          : RowNorm(layer, rows, x, Center::kZero).over_norm());
}

void lower_reduce_l2(Layer& layer) {
  const Dims& shape = layer.input_shape(0);
  const std::optional<std::vector<bool>> is_reduced = reduced_axes(layer.call());
  if (!is_reduced) throw Unsupported("its axes are not constant");
  std::vector<size_t> axes;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if ((*is_reduced)[axis]) axes.push_back(axis);
  }
  const Term x = layer.input(0);
  if (axes.empty()) {
    layer.set_output(layer.abs(x));
    return;
  }
  const std::vector<int64_t> dropped(axes.begin(), axes.end());
  const Term norm = RowNorm(layer, Rows(layer, shape, std::move(axes)), x, Center::kZero).norm();
  const bool keeps = layer.call().int_attr("keepdims") != 0;
  layer.set_output(keeps ? norm : layer.move("Squeeze", {norm, layer.list(dropped)}));
}

}  // namespace

void add_normalization_handlers(std::vector<Handler>& handlers) {
  handlers.push_back({.op = "LayerNormalization", .lower = lower_layer_normalization});
  handlers.push_back({.op = "RMSNormalization", .lower = lower_rms_normalization});
  handlers.push_back({.op = "InstanceNormalization", .lower = lower_instance_normalization});
  handlers.push_back({.op = "GroupNormalization", .lower = lower_group_normalization});
  handlers.push_back({.op = "LpNormalization", .lower = lower_lp_normalization});
  handlers.push_back({.op = "ReduceL2", .lower = lower_reduce_l2});
}

}  // namespace onnxkit::fixed

// ONNX Runtime scales a size in float32, and ONNX's own tools in float64. A size is stated only
// where both give the same.

#include <algorithm>
#include <bit>
#include <cmath>

#include "ops/shapes/operands.h"
#include "ops/size_knowledge.h"

namespace onnxkit {
namespace {

Expr agreed_size(ShapeContext& context, double narrow, double wide) {
  if (narrow == wide && wide >= 0 && wide < 0x1p62) return static_cast<int64_t>(wide);
  context.explain("its output's size depends on how the scale is rounded");
  return {};
}

Expr scaled_size(ShapeContext& context, const Expr& size, double stated_scale) {
  if (!(stated_scale > 0 && stated_scale < 0x1p62 && static_cast<float>(stated_scale) > 0)) {
    throw ShapeError(strformat("a scale is {}, but must be a positive float", stated_scale));
  }
  const auto scale = static_cast<float>(stated_scale);
  if (scale == 1) return size;
  if (const auto number = size.number()) {
    return agreed_size(context, std::floor(scale * static_cast<float>(*number)),
                       std::floor(double{scale} * static_cast<double>(*number)));
  }
  // The scale is odd*2^exponent, and the product is exact while size*odd fits in 24 bits.
  constexpr int kOddBits = 6;
  int exponent = 0;
  const double mantissa = std::ldexp(std::frexp(scale, &exponent), kOddBits);
  const int zeros = std::countr_zero(static_cast<uint64_t>(mantissa));
  const int64_t odd = static_cast<int64_t>(mantissa) >> zeros;
  exponent += zeros - kOddBits;
  if (mantissa != std::floor(mantissa) || exponent < -24 ||
      !context.sizes().assume_within(size, (int64_t{1} << 24) / odd)) {
    context.explain("its output's size depends on how the scale is rounded");
    return {};
  }
  return exponent >= 0 ? size * odd * (int64_t{1} << exponent)
                       : floor_div(size * odd, int64_t{1} << -exponent);
}

using ResizeScales = std::vector<std::optional<double>>;

ResizeScales scales_operand(ShapeContext& context, size_t index, size_t count) {
  if (const auto scales = context.reals(index)) return {scales->begin(), scales->end()};
  context.explain("its scales are not constant");
  const Fact& fact = context.input(index);
  if (!fact.values || !std::has_single_bit(static_cast<uint64_t>(fact.denominator))) {
    match_shape(context, index, {static_cast<int64_t>(count)}, "the axes and the scales");
    return ResizeScales(count);
  }
  ResizeScales scales(fact.values->size());
  for (size_t i = 0; i < scales.size(); ++i) {
    if (const auto number = (*fact.values)[i].number()) {
      scales[i] = static_cast<double>(*number) / static_cast<double>(fact.denominator);
    }
  }
  return scales;
}

void apply_scales(ShapeContext& context, Dims& shape, const std::vector<size_t>& axes,
                  const ResizeScales& scales) {
  if (scales.size() != axes.size()) {
    throw ShapeError(strformat("there are {} scales for {} axes", scales.size(), axes.size()));
  }
  for (size_t i = 0; i < axes.size(); ++i) {
    Expr& size = shape[axes[i]];
    size = scales[i] ? scaled_size(context, size, *scales[i]) : Expr();
  }
}

/// Every one of `from` times the one scale that just fits, or just covers, `to`.
template <typename Real>
std::vector<Real> scaled_together(const Dims& from, const Dims& to, bool must_fit) {
  const auto real = [](const Expr& size) { return static_cast<Real>(*size.number()); };
  std::vector<Real> sizes(from.size());
  for (size_t i = 0; i < from.size(); ++i) sizes[i] = real(to[i]) / real(from[i]);
  const auto [least, most] = std::minmax_element(sizes.begin(), sizes.end());
  const Real scale = must_fit ? *least : *most;
  for (size_t i = 0; i < from.size(); ++i) sizes[i] = std::round(scale * real(from[i]));
  return sizes;
}

Dims keep_aspect_ratio(ShapeContext& context, const Dims& from, const Dims& to, bool must_fit) {
  const auto is_positive = [](const Expr& size) { return size.number().value_or(0) > 0; };
  Dims sizes(from.size());
  if (!std::all_of(from.begin(), from.end(), is_positive) ||
      !std::all_of(to.begin(), to.end(), is_positive)) {
    context.explain("it keeps the aspect ratio of sizes that are not constant");
    return sizes;
  }
  const auto* axes = context.ints_attr("axes");
  if (axes && std::ranges::any_of(*axes, [](int64_t axis) { return axis < 0; })) {
    context.explain("ONNX Runtime does not resize a negative axis when it keeps the aspect ratio");
    return sizes;
  }
  const auto narrow = scaled_together<float>(from, to, must_fit);
  const auto wide = scaled_together<double>(from, to, must_fit);
  for (size_t i = 0; i < sizes.size(); ++i) sizes[i] = agreed_size(context, narrow[i], wide[i]);
  return sizes;
}

/// Nothing if that depends on the run. An empty tensor stands for an omitted one.
std::optional<bool> has_elements(const ShapeContext& context, size_t index) {
  if (!context.has_input(index)) return false;
  const Dims* shape = context.shape(index);
  const auto count = shape ? product(*shape).number() : std::nullopt;
  return count ? std::optional(*count > 0) : std::nullopt;
}

/// The input's shape. Without `axes`, the length of the operand at `index` also tells the rank.
std::optional<Dims> resize_input(ShapeContext& context, size_t index) {
  if (const Dims* shape = ranked_shape(context, 0, 1)) return *shape;
  const auto operand = context.attr("axes") ? std::nullopt : context.elements(index);
  if (!operand || operand->empty()) return std::nullopt;
  return Dims(operand->size());
}

void resize_by_scales(ShapeContext& context, size_t index) {
  auto shape = resize_input(context, index);
  if (!shape) return;
  const auto axes = axes_attr_or_all(context, shape->size());
  apply_scales(context, *shape, axes, scales_operand(context, index, axes.size()));
  context.output().shape = std::move(shape);
}

void resize_to_sizes(ShapeContext& context, std::string_view policy, bool is_certain) {
  auto shape = resize_input(context, 3);
  if (!shape) return;
  const auto axes = axes_attr_or_all(context, shape->size());
  Dims sizes = is_certain ? *sizes_operand(context, 3, "sizes", axes.size()) : Dims(axes.size());
  if (policy != "stretch") {
    Dims from;
    for (const size_t axis : axes) from.push_back((*shape)[axis]);
    sizes = keep_aspect_ratio(context, from, sizes, policy == "not_larger");
  }
  for (size_t i = 0; i < axes.size(); ++i) (*shape)[axes[i]] = sizes[i];
  context.output().shape = std::move(shape);
}

void resize_rule(ShapeContext& context) {
  if (context.opset() < 11) return resize_by_scales(context, 1);
  const std::string_view policy = context.string_attr("keep_aspect_ratio_policy", "stretch");
  if (policy != "stretch" && policy != "not_larger" && policy != "not_smaller") {
    throw ShapeError(strformat("there is no keep_aspect_ratio_policy {}", quote(policy)));
  }
  const auto has_scales = has_elements(context, 2);
  const auto has_sizes = has_elements(context, 3);
  if (has_scales && has_scales == has_sizes) {
    throw ShapeError("exactly one of the inputs 'scales' and 'sizes' must be given");
  }
  if (has_scales == true || has_sizes == false) {
    if (policy != "stretch") throw ShapeError("keep_aspect_ratio_policy needs sizes, not scales");
    return resize_by_scales(context, 2);
  }
  const bool is_certain = has_scales || has_sizes;
  if (!is_certain) context.explain("neither its scales nor its sizes are constant");
  resize_to_sizes(context, policy, is_certain);
}

void upsample_rule(ShapeContext& context) {
  if (context.opset() >= 9) return resize_by_scales(context, 1);
  const auto* scales = context.floats_attr("scales");
  if (!scales) return;
  Dims shape = context.shape_of_rank(0, scales->size());
  apply_scales(context, shape, axes_attr_or_all(context, shape.size()),
               {scales->begin(), scales->end()});
  context.output().shape = std::move(shape);
}

}  // namespace

void add_resize_rules(ShapeRuleTable& table) {
  table.add({"Resize"}, resize_rule);
  table.add({"Upsample"}, upsample_rule);
}

}  // namespace onnxkit

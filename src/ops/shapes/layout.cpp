// Operators that reorder, join, repeat or pad elements.

#include <algorithm>

#include "ops/arguments.h"
#include "ops/shapes/concatenation.h"
#include "ops/shapes/operands.h"
#include "ops/shapes/tracked_values.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

void transpose_rule(ShapeContext& context) {
  const auto permutation = permutation_of(context);
  if (!permutation) return;
  const Dims dims = context.shape_of_rank(0, permutation->size());
  Dims& result = context.output().shape.emplace();
  result.reserve(dims.size());
  for (const int64_t axis : *permutation) result.push_back(dims[axis]);
  move_elements(context, 0, [&](size_t axis, int64_t at, const std::vector<int64_t>& strides) {
    return at * strides[(*permutation)[axis]];
  });
}

void concatenate_elements(ShapeContext& context, size_t axis) {
  Fact& result = context.output();
  const auto sizes = trackable_sizes(result.shape);
  if (!sizes) return;
  const size_t rows = element_count(std::span(*sizes).first(axis));
  for (size_t i = 0; i < context.input_count(); ++i) {
    const int64_t denominator = context.input(i).denominator;
    if ((denominator & (denominator - 1)) != 0) return;
    result.denominator = std::max(result.denominator, denominator);
  }
  std::vector<Expr> values;
  values.reserve(element_count(*sizes));
  for (size_t row = 0; row < rows; ++row) {
    for (size_t input = 0; input < context.input_count(); ++input) {
      const Fact& part = context.input(input);
      const auto own = part.values ? std::nullopt : trackable_sizes(part.shape);
      if (!part.values && !own) return;
      const size_t width = (own ? element_count(*own) : part.values->size()) / rows;
      const int64_t scale = result.denominator / part.denominator;
      for (size_t i = row * width; i < (row + 1) * width; ++i) {
        values.push_back(own ? Expr() : (*part.values)[i] * scale);
      }
    }
  }
  result.values = std::move(values);
}

void concat_rule(ShapeContext& context) {
  const Dims* known = nullptr;
  for (size_t i = 0; i < context.input_count() && !known; ++i) known = context.shape(i);
  if (!known) return;
  const size_t axis = normalize_axis(context.int_attr("axis", 1), known->size());
  std::vector<Dims> parts;
  parts.reserve(context.input_count());
  for (size_t input = 0; input < context.input_count(); ++input) {
    parts.push_back(context.shape_of_rank(input, known->size()));
  }
  Dims result = concatenated_sizes(context, parts, axis);
  result[axis] = 0;
  for (const Dims& part : parts) result[axis] = result[axis] + part[axis];
  context.output().shape = std::move(result);
  concatenate_elements(context, axis);
}

void expand_rule(ShapeContext& context) {
  const Dims* dims = context.shape(0);
  const std::optional<Dims> target = sizes_from_input(context, 1, "the sizes of its target");
  if (!dims || !target) return;
  Fact& result = context.output();
  result.shape = context.broadcast(*dims, *target);
  if (const auto sizes = trackable_sizes(result.shape); sizes && context.input(0).values) {
    result.values = broadcast_elements(context.input(0), *sizes);
    result.denominator = context.input(0).denominator;
  }
}

void tile_rule(ShapeContext& context) {
  if (context.opset() < 6) return;
  const std::optional<Dims> repeats = sizes_from_input(context, 1, "its repeats");
  if (!repeats) {
    if (const Dims* dims = context.shape(0)) context.output().shape = Dims(dims->size());
    return;
  }
  const Dims dims = context.shape_of_rank(0, repeats->size());
  Dims& result = context.output().shape.emplace();
  for (size_t axis = 0; axis < dims.size(); ++axis) result.push_back(dims[axis] * (*repeats)[axis]);
  move_elements(context, 0, [&](size_t axis, int64_t at, const std::vector<int64_t>& strides) {
    return at % *dims[axis].number() * strides[axis];
  });
}

void pad_rule(ShapeContext& context) {
  const Dims* dims = context.shape(0);
  if (!dims) return;
  Dims& result = context.output().shape.emplace(dims->size());
  const auto pads = pads_of(context);
  if (!pads || std::ranges::any_of(*pads, &Expr::is_unknown)) {
    context.explain("its pads cannot be known before it runs");
  }
  for (size_t axis = 0; pads && axis < result.size(); ++axis) {
    result[axis] = (*dims)[axis] + (*pads)[axis] + (*pads)[axis + result.size()];
    context.require_at_least(result[axis], 0, "a padded size");
  }
}

void trilu_rule(ShapeContext& context) {
  ranked_shape(context, 0, 2);
  context.copy_shape();
}

}  // namespace

void add_layout_rules(ShapeRuleTable& table) {
  table.add({"Transpose"}, transpose_rule);
  table.add({"Concat"}, concat_rule);
  table.add({"Expand"}, expand_rule);
  table.add({"Tile"}, tile_rule);
  table.add({"Pad"}, pad_rule);
  table.add({"Trilu"}, trilu_rule);
}

}  // namespace onnxkit

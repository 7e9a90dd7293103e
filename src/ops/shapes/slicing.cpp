// Operators that take evenly spaced parts of a tensor.

#include <algorithm>
#include <limits>

#include "onnxkit/support/limits.h"
#include "ops/arguments.h"
#include "ops/shape_rules.h"
#include "ops/shapes/tracked_values.h"
#include "ops/size_knowledge.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

// Exporters write the largest int32 or int64 for "to the end".
bool lies_beyond(ShapeContext& context, int64_t magnitude, const Expr& size) {
  if (magnitude >= static_cast<int64_t>(limits::kMaxTensorElements)) return true;
  return magnitude >= std::numeric_limits<int32_t>::max() &&
         context.sizes().assume_within(size, magnitude);
}

// An index as a distance from the start, which may lie outside the axis.
Expr position_of(ShapeContext& context, const Expr& index, const Expr& size) {
  if (const auto number = index.number()) {
    if (*number >= 0) return lies_beyond(context, *number, size) ? size : index;
    return lies_beyond(context, -(std::max(*number, -std::numeric_limits<int64_t>::max())), size)
               ? -1
               : index + size;
  }
  if (context.proves_at_least(index, 0)) return index;
  if (context.proves_at_least(-1, index)) return index + size;
  return index + size * minimum(maximum(-index, 0), 1);
}

Expr sliced_size(ShapeContext& context, const AxisSlice& slice, const Expr& size) {
  if (const auto range = slice_range(slice, size)) return range->count;
  const Expr start = position_of(context, slice.start, size);
  const Expr end = position_of(context, slice.end, size);
  const auto least = [&](const Expr& a, const Expr& b) { return context.simplify(minimum(a, b)); };
  const auto most = [&](const Expr& a, const Expr& b) { return context.simplify(maximum(a, b)); };
  if (context.proves_at_least(slice.step, 1)) {
    return ceil_div(most(least(end, size) - most(start, 0), 0), slice.step);
  }
  if (!context.proves_at_least(-1, slice.step) ||
      slice.end.number().value_or(0) >= std::numeric_limits<int32_t>::max()) {
    return {};  // See slice_range().
  }
  return ceil_div(most(least(most(start, 0), size - 1) - most(end, -1), 0), -slice.step);
}

void slice_rule(ShapeContext& context) {
  const Dims* dims = context.shape(0);
  if (!dims) return;
  const auto slices = slices_of(context);
  Dims& result = context.output().shape.emplace(slices ? *dims : Dims(dims->size()));
  for (size_t i = 0; slices && i < slices->size(); ++i) {
    const AxisSlice& slice = (*slices)[i];
    result[slice.axis] = sliced_size(context, slice, (*dims)[slice.axis]);
  }
  if (std::ranges::any_of(result, &Expr::is_unknown)) {
    context.explain("its bounds cannot be known before it runs");
  }
  if (!slices || !context.input(0).values) return;

  std::vector<SliceRange> ranges(dims->size(), {0, 1, 0});
  for (const AxisSlice& slice : *slices) {
    const auto range = slice_range(slice, (*dims)[slice.axis]);
    if (!range) return;
    ranges[slice.axis] = *range;
  }
  move_elements(context, 0, [&](size_t axis, int64_t at, const std::vector<int64_t>& strides) {
    return (ranges[axis].first + at * ranges[axis].step) * strides[axis];
  });
}

Dims split_sizes(ShapeContext& context, const Expr& total) {
  const size_t count = context.output_count();
  const auto* listed = context.ints_attr("split");
  if (context.has_input(1) && context.attr("num_outputs")) {
    throw ShapeError("it cannot have both sizes and num_outputs");
  }
  const std::optional<Dims> given =
      listed ? Dims(listed->begin(), listed->end()) : context.elements(1);
  if (context.has_input(1) && !given) return Dims(count);
  if (given && !given->empty()) {
    if (given->size() != count) {
      throw ShapeError(strformat("it has {} sizes for {} outputs", given->size(), count));
    }
    Expr sum = 0;
    for (const Expr& size : *given) {
      context.require_at_least(size, 0, "the size of a part");
      sum = sum + size;
    }
    context.require_equal(total, sum, "the size that is split and the sum of its parts");
    return *given;
  }

  const auto parts = static_cast<int64_t>(count);
  if (context.opset() < 18) {
    return Dims(count, context.require_divisible(total, parts, "the size that is split"));
  }
  if (!given && context.int_attr("num_outputs") != parts) {
    throw ShapeError(
        strformat("num_outputs is {}, but it has {}", context.int_attr("num_outputs"), count));
  }
  Dims sizes(count, ceil_div(total, parts));
  sizes.back() = total - sizes.back() * (parts - 1);
  context.require_at_least(sizes.back(), 0, "the size of its last part");
  return sizes;
}

void split_rule(ShapeContext& context) {
  const Dims* dims = context.shape(0);
  if (!dims || context.output_count() == 0) return;
  const size_t axis = normalize_axis(context.int_attr("axis", 0), dims->size());
  const Dims sizes = split_sizes(context, (*dims)[axis]);
  Expr first = 0;
  for (size_t i = 0; i < sizes.size(); first = first + sizes[i++]) {
    if (sizes[i].is_unknown()) context.explain("its sizes cannot be known before it runs");
    context.output(i).shape.emplace(*dims)[axis] = sizes[i];
    if (!first.is_number() || !context.proves_at_least((*dims)[axis], first)) continue;
    move_elements(context, i, [&](size_t along, int64_t at, const std::vector<int64_t>& strides) {
      return (along == axis ? at + *first.number() : at) * strides[along];
    });
  }
}

}  // namespace

void add_slicing_rules(ShapeRuleTable& table) {
  table.add({"Slice"}, slice_rule);
  table.add({"Split"}, split_rule);
}

}  // namespace onnxkit

#include "ops/shapes/operands.h"

#include <algorithm>
#include <numeric>

#include "ops/arguments.h"
#include "ops/shapes/tracked_values.h"

namespace onnxkit {

const Dims* ranked_shape(const OpCall& call, size_t index, size_t least, size_t most) {
  const Dims* shape = call.shape(index);
  if (shape && (shape->size() < least || shape->size() > most)) {
    const bool is_low = shape->size() < least;
    throw ShapeError(strformat("input {} has rank {}, but needs at {} {}", index, shape->size(),
                               is_low ? "least" : "most", is_low ? least : most));
  }
  return shape;
}

Dims match_shape(ShapeContext& context, size_t index, Dims expected, std::string_view what) {
  const Dims actual = context.shape_of_rank(index, expected.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    expected[i] = context.require_equal(expected[i], actual[i], what);
  }
  return expected;
}

int64_t positive_attr(const OpCall& call, std::string_view name, std::optional<int64_t> fallback) {
  const int64_t value = call.int_attr(name, fallback);
  if (value < 1) {
    throw ShapeError(strformat("attribute '{}' is {}, but must be positive", name, value));
  }
  return value;
}

Dims sizes_attr(const OpCall& call, std::string_view name) {
  const auto* sizes = call.ints_attr(name);
  if (!sizes) throw ShapeError(strformat("attribute '{}' is missing", name));
  if (std::any_of(sizes->begin(), sizes->end(), [](int64_t size) { return size < 0; })) {
    throw ShapeError(strformat("attribute '{}' holds a negative size", name));
  }
  return {sizes->begin(), sizes->end()};
}

Expr size_operand(ShapeContext& context, size_t index, std::string_view name, int64_t least) {
  const std::string what = strformat("the input '{}'", name);
  if (const Dims* shape = ranked_shape(context, index, 0, 1); shape && !shape->empty()) {
    context.require_equal(shape->front(), 1, "the length of " + what + " and that of a scalar");
  }
  Expr size = context.scalar(index);
  if (size.is_unknown()) context.explain(what + " cannot be known before it runs");
  context.require_at_least(size, least, what);
  return size;
}

std::optional<Dims> sizes_operand(ShapeContext& context, size_t index, std::string_view name,
                                  std::optional<size_t> count) {
  const std::string what = strformat("the input '{}'", name);
  auto sizes = sizes_from_input(context, index, what);
  if (sizes && count && sizes->size() != *count) {
    throw ShapeError(strformat("{} has {} values, but needs {}", what, sizes->size(), *count));
  }
  if (!sizes && count) sizes.emplace(*count);
  return sizes;
}

std::vector<size_t> axes_attr_or_all(const OpCall& call, size_t rank) {
  const auto* stated = call.ints_attr("axes");
  if (stated && !stated->empty()) return normalize_axes(*stated, rank);
  std::vector<size_t> axes(rank);
  std::iota(axes.begin(), axes.end(), size_t{0});
  return axes;
}

void first_input_shape_rule(ShapeContext& context) { context.copy_shape(); }

}  // namespace onnxkit

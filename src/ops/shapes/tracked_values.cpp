#include "ops/shapes/tracked_values.h"

#include <algorithm>
#include <limits>

#include "onnxkit/support/limits.h"
#include "ops/size_knowledge.h"
#include "support/strings.h"
#include "symbolic/terms.h"

namespace onnxkit {
namespace {

// Whether int64 may overflow at ordinary sizes, as in a hash or in "the largest integer plus n".
bool has_huge_part(const Expr& value) {
  const auto is_beyond = [](int64_t number, int bits) {
    return number > (int64_t{1} << bits) || number < -(int64_t{1} << bits);
  };
  const auto is_huge = [&](const detail::Term& term) {
    for (size_t i = 3; i < term.factors.size(); ++i) {
      if (compare(*term.factors[i - 3], *term.factors[i]) == 0) return true;  // A fourth power.
    }
    return is_beyond(term.coefficient, 31);
  };
  return !value.is_number() && (is_beyond(ExprAccess::offset(value), 62) ||
                                std::ranges::any_of(ExprAccess::terms(value), is_huge));
}

}  // namespace

std::optional<std::vector<int64_t>> trackable_sizes(const std::optional<Dims>& shape) {
  constexpr auto kLimit = static_cast<int64_t>(limits::kMaxTrackedElements);
  if (!shape) return std::nullopt;
  int64_t count = 1;
  for (const Expr& size : *shape) {
    const int64_t number = size.number().value_or(-1);
    if (number < 0 || number > kLimit) return std::nullopt;
    count *= std::max<int64_t>(number, 1);
    if (count > kLimit) return std::nullopt;
  }
  std::vector<int64_t> sizes;
  sizes.reserve(shape->size());
  for (const Expr& size : *shape) sizes.push_back(*size.number());
  return sizes;
}

std::vector<int64_t> strides_of(Span<int64_t> sizes) {
  std::vector<int64_t> strides(sizes.size(), 1);
  for (size_t axis = sizes.size(); axis > 1; --axis) {
    strides[axis - 2] = strides[axis - 1] * sizes[axis - 1];
  }
  return strides;
}

std::vector<Expr> pick_elements(const std::vector<Expr>& source, Span<int64_t> sizes,
                                const std::function<int64_t(size_t, int64_t)>& offset) {
  std::vector<Expr> picked(element_count(sizes));
  for (size_t i = 0; i < picked.size(); ++i) {
    auto rest = static_cast<int64_t>(i);
    int64_t index = 0;
    for (size_t axis = sizes.size(); axis-- > 0; rest /= sizes[axis]) {
      index += offset(axis, rest % sizes[axis]);
    }
    if (static_cast<size_t>(index) < source.size()) picked[i] = source[index];
  }
  return picked;
}

void move_elements(
    ShapeContext& context, size_t output,
    const std::function<int64_t(size_t, int64_t, const std::vector<int64_t>&)>& offset) {
  const Fact& source = context.input(0);
  if (!source.values) return;
  Fact& result = context.output(output);
  const auto from = trackable_sizes(source.shape);
  const auto to = trackable_sizes(result.shape);
  if (!from || !to) return;
  const std::vector<int64_t> strides = strides_of(*from);
  result.values = pick_elements(*source.values, *to,
                                [&](size_t axis, int64_t at) { return offset(axis, at, strides); });
  result.denominator = source.denominator;
}

std::vector<Expr> broadcast_elements(const Fact& fact, Span<int64_t> sizes) {
  const size_t count = element_count(sizes);
  if (fact.values && fact.values->size() == count) return *fact.values;
  const auto from = fact.values ? trackable_sizes(fact.shape) : std::nullopt;
  if (!from || from->size() > sizes.size()) return std::vector<Expr>(count);
  const std::vector<int64_t> strides = strides_of(*from);
  const size_t added = sizes.size() - from->size();
  return pick_elements(*fact.values, sizes, [&](size_t axis, int64_t at) {
    return axis < added || (*from)[axis - added] == 1 ? 0 : at * strides[axis - added];
  });
}

Expr if_representable(ShapeContext& context, const Expr& value, DataType dtype) {
  if (value.is_unknown() || has_huge_part(value)) return {};
  if (dtype == DataType::kInt64) return value;
  if (!is_signed(dtype) && !context.proves_at_least(value, 0)) return {};
  int bits = 0;
  if (is_integer(dtype)) {
    bits = bit_width(dtype) - (is_signed(dtype) ? 1 : 0);
  } else if (dtype == DataType::kFloat || dtype == DataType::kDouble) {
    // One bit less than they hold, so that a rounded quotient still has the right whole part.
    bits = dtype == DataType::kFloat ? 23 : 52;
  } else if (dtype == DataType::kFloat16 || dtype == DataType::kBfloat16) {
    bits = dtype == DataType::kFloat16 ? 10 : 7;
  } else {
    return {};
  }
  if (bits >= 63) return value;
  const int64_t limit = (int64_t{1} << bits) - 1;
  if (bits >= 23) return context.sizes().assume_within(value, limit) ? value : Expr();
  return context.proves_at_least(value, -limit) && context.proves_at_least(limit, value) ? value
                                                                                         : Expr();
}

std::optional<Dims> sizes_from_input(ShapeContext& context, size_t index, std::string_view what) {
  // ONNX Runtime takes a scalar as the target of an Expand.
  const Dims* shape = context.shape(index);
  if (!shape || !shape->empty() || !context.node().op().is("Expand"))
    context.shape_of_rank(index, 1);
  std::optional<Dims> sizes = context.elements(index);
  if (!sizes || std::ranges::any_of(*sizes, &Expr::is_unknown)) {
    context.explain(strformat("{} cannot be known before it runs", what));
  }
  if (!sizes) return std::nullopt;
  for (const Expr& size : *sizes) context.require_at_least(size, 0, what);
  return sizes;
}

}  // namespace onnxkit

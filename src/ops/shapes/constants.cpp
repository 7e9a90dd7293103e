// Operators that make values from attributes, numbers or shapes.

#include <algorithm>
#include <cmath>

#include "ops/arguments.h"
#include "ops/facts.h"
#include "ops/shape_rules.h"
#include "ops/shapes/tracked_values.h"
#include "ops/size_knowledge.h"

namespace onnxkit {
namespace {

void constant_rule(ShapeContext& context) {
  const auto attrs = context.attrs();
  const Ref<Tensor> tensor = attrs.size() == 1 ? tensor_of_constant(*attrs.front()) : nullptr;
  if (!tensor) throw ShapeError("it needs exactly one of its value attributes");
  context.output() = fact_of_constant(*tensor);
}

void constant_of_shape_rule(ShapeContext& context) {
  Tensor* value = context.tensor_attr("value");
  Fact& result = context.output();
  result.dtype = value ? value->dtype() : DataType::kFloat;
  if (value && value->element_count() != 1) throw ShapeError("its value must have one element");
  result.shape = sizes_from_input(context, 0, "its sizes");
  const auto sizes = trackable_sizes(result.shape);
  if (!sizes || !value) return;
  const Fact element = fact_of_constant(*value);
  if (!element.values) return;
  result.values.emplace(element_count(*sizes), element.values->front());
  result.denominator = element.denominator;
}

// Runtimes subtract in the element type or in double, so the two have to agree.
Expr length_of_real_range(const OpCall& call) {
  constexpr double kLongest = 1e15;
  const auto start = call.reals(0);
  const auto limit = call.reals(1);
  const auto delta = call.reals(2);
  if (!start || !limit || !delta || start->size() != 1 || limit->size() != 1 ||
      delta->size() != 1) {
    return {};
  }
  const double span = limit->front() - start->front();
  const double length = std::ceil(span / delta->front());
  if (!(std::abs(length) < kLongest)) return {};
  if (call.dtype(0) != DataType::kDouble) {
    const auto narrow = static_cast<float>(span);
    if (std::ceil(narrow / delta->front()) != length ||
        std::ceil(narrow / static_cast<float>(delta->front())) != length) {
      return {};
    }
  }
  return std::max<int64_t>(static_cast<int64_t>(length), 0);
}

void range_rule(ShapeContext& context) {
  for (size_t i = 0; i < 3; ++i) {
    if (const Dims* dims = context.shape(i)) {
      context.require_equal(product(*dims), 1, "the element count of each input and 1");
    }
  }
  const Expr start = context.scalar(0);
  const Expr delta = context.scalar(2);
  if (delta == 0) throw ShapeError("its delta cannot be 0");
  Expr length = maximum(ceil_div(context.scalar(1) - start, delta), 0);
  if (length.is_unknown() && is_floating_point(context.dtype(0))) {
    length = length_of_real_range(context);
  }
  if (length.is_unknown()) context.explain("its bounds cannot be known before it runs");
  Fact& result = context.output();
  result.shape = Dims{context.simplify(length)};
  if (const auto sizes = trackable_sizes(result.shape); sizes && is_integer(context.dtype(0))) {
    result.values.emplace();
    for (int64_t i = 0; i < sizes->front(); ++i) result.values->push_back(start + delta * i);
  }
}

void shape_rule(ShapeContext& context) {
  const Dims* dims = context.shape(0);
  if (!dims) {
    context.output().shape = Dims(1);
    return;
  }
  const auto [first, last] = shape_axes(context, dims->size());
  context.output().shape = Dims{static_cast<int64_t>(last - first)};
  const auto sizes = std::span(*dims).subspan(first, last - first);
  context.output().values.emplace(sizes.begin(), sizes.end());
  for (const Expr& size : sizes) {
    if (size.bounds().lower < 0) context.sizes().note_at_least(size, 0);
  }
}

void size_rule(ShapeContext& context) {
  context.output().shape.emplace();
  if (const Dims* dims = context.shape(0)) context.output().values = Dims{product(*dims)};
}

}  // namespace

void add_constant_rules(ShapeRuleTable& table) {
  table.add({"Constant"}, constant_rule);
  table.add({"ConstantOfShape"}, constant_of_shape_rule);
  table.add({"Range"}, range_rule);
  table.add({"Shape"}, shape_rule);
  table.add({"Size"}, size_rule);
}

}  // namespace onnxkit

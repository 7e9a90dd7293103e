// The Reduce operators and CumSum. ONNX Runtime's int64 reductions are not exact, so each is taken
// one axis at a time by the Builder.

#include <algorithm>

#include "fixed/handlers/elementwise/groups.h"
#include "fixed/handlers/elementwise/integers.h"
#include "onnxkit/support/limits.h"
#include "ops/arguments.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

class Reduction {
 public:
  explicit Reduction(Layer& layer) : layer_(layer), shape_(layer.input_shape(0)) {
    const auto is_reduced = reduced_axes(layer.call());
    if (!is_reduced) throw Unsupported("its axes are not constant");
    for (size_t axis = 0; axis < shape_.size(); ++axis) {
      if ((*is_reduced)[axis]) axes_.push_back(axis);
    }
  }

  const Dims& shape() const { return shape_; }
  const std::vector<size_t>& axes() const { return axes_; }

  Term sum(Term x) const {
    for (const size_t axis : axes_) x = layer_.sum_along(x, shape_, axis);
    return x;
  }

  Term without_axes(const Term& x) const {
    if (axes_.empty() || layer_.call().int_attr("keepdims", 1) != 0) return x;
    const std::vector<int64_t> dropped(axes_.begin(), axes_.end());
    return layer_.move("Squeeze", {x, layer_.list(dropped)});
  }

  void finish(const Term& x) const { set_from_wide(layer_, without_axes(x)); }

 private:
  Layer& layer_;
  const Dims& shape_;
  std::vector<size_t> axes_;
};

void lower_reduce_sum(Layer& layer) {
  const Reduction reduction(layer);
  reduction.finish(reduction.sum(wide_input(layer, 0)));
}

void lower_reduce_l1(Layer& layer) {
  const Reduction reduction(layer);
  reduction.finish(reduction.sum(layer.abs(wide_input(layer, 0))));
}

void lower_reduce_sum_square(Layer& layer) {
  const Reduction reduction(layer);
  const Term sum = reduction.sum(layer.square(wide_input(layer, 0)));
  if (layer.is_real(0)) {
    layer.set_product(reduction.without_axes(sum));
  } else {
    reduction.finish(sum);
  }
}

void lower_reduce_mean(Layer& layer) {
  const Reduction reduction(layer);
  const Term x = wide_input(layer, 0);
  const Term sum = reduction.sum(x);
  const Term count = layer.count(x, reduction.shape(), reduction.axes());
  const auto is_filled = [&](size_t axis) { return reduction.shape()[axis].number() > 0; };
  // The mean of nothing is 0.
  const bool may_be_empty = !std::ranges::all_of(reduction.axes(), is_filled);
  const Term divisor = may_be_empty ? layer.maximum(count, 1) : count;
  const Term mean =
      layer.is_real(0) ? layer.divide(sum, divisor) : layer.truncated_div(sum, divisor);
  const bool may_wrap = !layer.is_real(0) && sum.range() == Range::of_type(DataType::kInt64);
  const Range between = may_be_empty ? hull(x.range(), Range::of(0)) : x.range();
  reduction.finish(may_wrap ? mean : layer.assume(mean, between));
}

template <Term (Builder::*kExtreme)(const Term&, size_t)>
void lower_reduce_extreme(Layer& layer) {
  const Reduction reduction(layer);
  Term x = wide_input(layer, 0);
  for (const size_t axis : reduction.axes()) {
    if (reduction.shape()[axis] == 0) throw Unsupported("it takes the extreme of no elements");
    x = (layer.*kExtreme)(x, axis);
  }
  reduction.finish(x);
}

Term product_along(Layer& layer, const Term& x, const Dims& shape, size_t axis) {
  const int64_t count = shape[axis].number().value_or(limits::kMaxProductFactors + 1);
  if (count > limits::kMaxProductFactors) {
    throw Unsupported(strformat("axis {} does not have a fixed size of at most {}", axis,
                                limits::kMaxProductFactors));
  }
  const int64_t one = layer.is_real(0) ? layer.scheme().scale() : 1;
  if (count == 0) return layer.add(layer.sum_along(x, shape, axis), one);
  const auto factor_at = [&](int64_t position) {
    return layer.move("Gather", {x, layer.list({position})},
                      {Attr::of_int("axis", static_cast<int64_t>(axis))});
  };
  Term product = factor_at(0);
  for (int64_t position = 1; position < count; ++position) {
    product = layer.divide(layer.mul(product, factor_at(position)), one);
  }
  return product;
}

void lower_reduce_prod(Layer& layer) {
  const Reduction reduction(layer);
  Term x = wide_input(layer, 0);
  for (const size_t axis : reduction.axes()) x = product_along(layer, x, reduction.shape(), axis);
  reduction.finish(x);
}

// The most elements that one sum of a CumSum has. Its axis need not be constant.
Wide longest_run(const Layer& layer) {
  const Dims& shape = layer.input_shape(0);
  if (const auto axis = layer.call().scalar(1).number()) {
    return layer.size_range(shape[normalize_axis(*axis, shape.size())]).upper;
  }
  Wide longest = 0;
  for (const Expr& size : shape) longest = std::max(longest, layer.size_range(size).upper);
  return longest;
}

void lower_cum_sum(Layer& layer) {
  const OpCall& call = layer.call();
  const Term x = wide_input(layer, 0);
  const auto constant_axis = call.scalar(1).number();
  const Term axis = constant_axis ? Term(*constant_axis) : layer.input(1);
  const Range range = x.range() * Range{0, longest_run(layer)};
  set_from_wide(layer, layer.emit("CumSum", {x, axis},
                                  {Attr::of_int("exclusive", call.int_attr("exclusive", 0)),
                                   Attr::of_int("reverse", call.int_attr("reverse", 0))},
                                  range));
}

}  // namespace

void add_reduction_handlers(std::vector<Handler>& handlers) {
  const auto add = [&](OpId op, ScalePlan plan, void (*lower)(Layer&)) {
    handlers.push_back({op, plan, lower, kAlsoIntegers});
  };
  add("ReduceSum", ScalePlan::kCommon, lower_reduce_sum);
  add("ReduceL1", ScalePlan::kCommon, lower_reduce_l1);
  add("ReduceMean", ScalePlan::kCommon, lower_reduce_mean);
  add("ReduceMax", ScalePlan::kCommon, lower_reduce_extreme<&Builder::max_along>);
  add("ReduceMin", ScalePlan::kCommon, lower_reduce_extreme<&Builder::min_along>);
  add("ReduceSumSquare", ScalePlan::kUnit, lower_reduce_sum_square);
  add("ReduceProd", ScalePlan::kUnit, lower_reduce_prod);
  add("CumSum", ScalePlan::kCommon, lower_cum_sum);
}

}  // namespace onnxkit::fixed

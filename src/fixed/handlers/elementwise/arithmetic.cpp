// Sums, differences and products.

#include <algorithm>

#include "fixed/handlers/elementwise/groups.h"
#include "fixed/handlers/elementwise/integers.h"
#include "fixed/handlers/elementwise/size_arithmetic.h"
#include "fixed/handlers/elementwise/size_origin.h"

namespace onnxkit::fixed {
namespace {

Range absolute_range(const Range& x) {
  return {std::max({x.lower, -x.upper, Wide{0}}), x.magnitude()};
}

Term sum_of_inputs(Layer& layer) {
  Term sum = layer.input(0);
  for (size_t i = 1; i < layer.call().input_count(); ++i) {
    const Term x = layer.input(i);
    sum = layer.is_real(0) ? layer.add(sum, x)
                           : emit_in_type(layer, "Add", {sum, x}, sum.range() + x.range());
  }
  return sum;
}

void lower_sum(Layer& layer) { layer.set_output(sum_of_inputs(layer)); }

void lower_mean(Layer& layer) {
  const auto count = static_cast<int64_t>(layer.call().input_count());
  layer.set_output(layer.divide(sum_of_inputs(layer), count));
}

void lower_sub(Layer& layer) {
  const Term a = layer.input(0);
  const Term b = layer.input(1);
  layer.set_output(layer.is_real(0) ? layer.sub(a, b)
                                    : emit_in_type(layer, "Sub", {a, b}, a.range() - b.range()));
}

void lower_neg(Layer& layer) {
  const Term x = layer.input(0);
  layer.set_output(layer.is_real(0) ? layer.neg(x) : emit_in_type(layer, "Neg", {x}, -x.range()));
}

void lower_abs(Layer& layer) {
  const Term x = layer.input(0);
  layer.set_output(layer.is_real(0) ? layer.abs(x)
                                    : emit_in_type(layer, "Abs", {x}, absolute_range(x.range())));
}

// Lowers a product of sizes with a constant such as 0.7, if it is one.
bool lower_scaled_size(Layer& layer) {
  for (size_t i = 0; i < 2; ++i) {
    const Tensor* factors = layer.call().input(1 - i).constant.get();
    if (factors && needs_float_product(*factors, layer.scheme()) &&
        size_fidelity(*layer.call().node().input(i), layer.scheme()) == Fidelity::kWhole) {
      layer.set_output(multiply_as_floats(layer, layer.input(i), *factors));
      return true;
    }
  }
  return false;
}

void lower_mul(Layer& layer) {
  if (lower_scaled_size(layer)) return;
  const Node& node = layer.call().node();
  const bool is_square = node.input(0) == node.input(1);
  const Term a = layer.input(0);
  const Term b = is_square ? a : layer.input(1);
  if (layer.is_real(0)) {
    layer.set_product(is_square ? layer.square(a) : layer.mul(a, b));
    return;
  }
  const Range exact =
      is_square ? absolute_range(a.range()) * absolute_range(a.range()) : a.range() * b.range();
  layer.set_output(emit_in_type(layer, "Mul", {a, b}, exact));
}

}  // namespace

void add_arithmetic_handlers(std::vector<Handler>& handlers) {
  handlers.push_back({"Add", ScalePlan::kCommon, lower_sum, kAlsoIntegers});
  handlers.push_back({"Sum", ScalePlan::kCommon, lower_sum});
  handlers.push_back({"Mean", ScalePlan::kCommon, lower_mean});
  handlers.push_back({"Sub", ScalePlan::kCommon, lower_sub, kAlsoIntegers});
  handlers.push_back({"Neg", ScalePlan::kCommon, lower_neg, kAlsoIntegers});
  handlers.push_back({"Abs", ScalePlan::kCommon, lower_abs, kAlsoIntegers});
  handlers.push_back({"Mul", ScalePlan::kUnit, lower_mul, kAlsoIntegers});
}

}  // namespace onnxkit::fixed

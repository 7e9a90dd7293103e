// Sums, differences and products.

#include "fixed/handlers/elementwise/groups.h"
#include "fixed/handlers/elementwise/size_arithmetic.h"
#include "fixed/handlers/elementwise/size_origin.h"

namespace onnxkit::fixed {
namespace {

Term sum_of_inputs(Layer& layer) {
  Term sum = layer.input(0);
  for (size_t i = 1; i < layer.call().input_count(); ++i) sum = layer.add(sum, layer.input(i));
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
  layer.set_output(layer.sub(a, b));
}

void lower_neg(Layer& layer) { layer.set_output(layer.neg(layer.input(0))); }

void lower_abs(Layer& layer) { layer.set_output(layer.abs(layer.input(0))); }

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
  const Term a = layer.input(0);
  const Term product =
      node.input(0) == node.input(1) ? layer.square(a) : layer.mul(a, layer.input(1));
  if (layer.is_real(0)) {
    layer.set_product(product);
  } else {
    layer.set_output(product);
  }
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

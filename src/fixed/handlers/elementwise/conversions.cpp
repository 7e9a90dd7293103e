// Cast, and the operators that round to a whole number.

#include "fixed/handlers/elementwise/division.h"
#include "fixed/handlers/elementwise/groups.h"
#include "fixed/handlers/elementwise/integers.h"
#include "fixed/handlers/elementwise/size_arithmetic.h"
#include "fixed/handlers/elementwise/size_origin.h"

namespace onnxkit::fixed {
namespace {

int64_t scaled_one(const Layer& layer) { return layer.scheme().scale(layer.power()); }

// Whether the input follows from sizes. If so, it warns unless that is at least as good as
// `needed`.
bool check_size(Layer& layer, Fidelity needed = Fidelity::kProduct) {
  const Value& input = *layer.call().node().input(0);
  const auto fidelity = size_fidelity(input, layer.scheme(), kLongReach);
  if (fidelity > needed || (fidelity > Fidelity::kExact && !size_fidelity(input, layer.scheme()))) {
    layer.warn("rounds a size that is computed inexactly, so it may differ from the float model's");
  }
  return fidelity.has_value();
}

void lower_floor(Layer& layer) {
  check_size(layer);
  const int64_t one = scaled_one(layer);
  layer.set_output(layer.mul(layer.floor_div(layer.input(0), one), one));
}

void lower_ceil(Layer& layer) {
  check_size(layer);
  const int64_t one = scaled_one(layer);
  layer.set_output(layer.mul(layer.floor_div(layer.neg(layer.input(0)), one), -one));
}

void lower_round(Layer& layer) {
  check_size(layer, halves_survive(layer.scheme()) ? Fidelity::kProduct : Fidelity::kExact);
  const int64_t one = scaled_one(layer);
  layer.set_output(layer.mul(divide_to_even(layer, layer.input(0), one), one));
}

Term real_to_integer(Layer& layer, const Term& x) {
  const Term whole = layer.truncated_div(x, scaled_one(layer));
  return check_size(layer) ? layer.as_index(whole) : whole;
}

Term integer_to_real(Layer& layer, const Term& x) {
  return layer.mul(layer.as_data(cast_integer(layer, x, DataType::kInt64)), scaled_one(layer));
}

void lower_cast(Layer& layer) {
  const DataType target = layer.call().dtype_attr("to");
  const Term x = layer.input(0);
  if (is_floating_point(target)) {
    layer.set_output(layer.is_real(0) ? x : integer_to_real(layer, x));
  } else if (is_integer(target)) {
    layer.set_output(cast_integer(layer, layer.is_real(0) ? real_to_integer(layer, x) : x, target));
  } else {
    layer.set_output(cast_integer(layer, x, DataType::kBool));
  }
}

}  // namespace

void add_conversion_handlers(std::vector<Handler>& handlers) {
  handlers.push_back({"Floor", ScalePlan::kCommon, lower_floor});
  handlers.push_back({"Ceil", ScalePlan::kCommon, lower_ceil});
  handlers.push_back({"Round", ScalePlan::kCommon, lower_round});
  handlers.push_back({"Cast", ScalePlan::kCommon, lower_cast, kAlsoIntegers});
}

}  // namespace onnxkit::fixed

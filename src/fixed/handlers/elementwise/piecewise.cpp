// Functions that are linear between a few points: extremes, Clip, Sign and the rectifiers.

#include <algorithm>
#include <cmath>
#include <optional>

#include "fixed/handlers/elementwise/division.h"
#include "fixed/handlers/elementwise/groups.h"
#include "fixed/handlers/elementwise/integers.h"
#include "onnxkit/tensor/elements.h"

namespace onnxkit::fixed {
namespace {

enum class Side : int8_t { kLower = -1, kUpper = 1 };

Term bounded(Builder& builder, const Term& x, const Term& bound, Side side) {
  return side == Side::kLower ? builder.maximum(x, bound) : builder.minimum(x, bound);
}

// Whether no value that fits can pass the bound. Exporters write "none" as the largest float.
bool is_out_of_reach(const Layer& layer, double bound, Side side) {
  const double scaled = bound * static_cast<double>(layer.scheme().scale(layer.power()));
  return scaled * static_cast<int>(side) >= std::ldexp(1.0, layer.scheme().max_bits - 1);
}

bool is_idle_bound(const Layer& layer, size_t index, Side side) {
  const Tensor* bounds = layer.call().input(index).constant.get();
  if (!bounds || !layer.is_real(index) || bounds->element_count() == 0) return false;
  return std::ranges::all_of(to_doubles(*bounds),
                             [&](double bound) { return is_out_of_reach(layer, bound, side); });
}

Term attribute_parameter(Layer& layer, std::string_view name, int power) {
  const auto value = static_cast<float>(layer.call().float_attr(name));
  return layer.parameter(name, Tensor::from_values<float>({}, {value}), power);
}

// An operand that is left out of a Max or a Min still takes part in broadcasting.
Term stretched(Builder& builder, const Term& x, const Tensor& operand) {
  if (operand.dims().empty()) return x;
  return builder.move("Expand", {x, builder.list(operand.dims())});
}

template <Side kSide>
void lower_extreme(Layer& layer) {
  const size_t count = layer.call().input_count();
  std::optional<Term> result;
  std::vector<const Tensor*> idle;
  for (size_t i = 0; i < count; ++i) {
    const bool is_needed = !result && i + 1 == count;
    if (!is_needed && is_idle_bound(layer, i, kSide)) {
      idle.push_back(layer.call().input(i).constant.get());
      continue;
    }
    const Term x = wide_input(layer, i);
    result = result ? bounded(layer, *result, x, kSide) : x;
  }
  if (!result) throw Unsupported("it has no inputs");
  for (const Tensor* operand : idle) result = stretched(layer, *result, *operand);
  set_from_wide(layer, *result);
}

// Before opset 11 the bounds are attributes.
Term clipped(Layer& layer, const Term& x, Side side) {
  const OpCall& call = layer.call();
  const size_t index = side == Side::kLower ? 1 : 2;
  const std::string_view name = side == Side::kLower ? "min" : "max";
  if (call.has_input(index) && !is_idle_bound(layer, index, side)) {
    return bounded(layer, x, wide_input(layer, index), side);
  }
  if (call.attr(name) && !is_out_of_reach(layer, call.float_attr(name), side)) {
    return bounded(layer, x, attribute_parameter(layer, name, layer.power()), side);
  }
  return x;
}

// The upper bound comes last, because it wins where the two cross.
void lower_clip(Layer& layer) {
  const Term raised = clipped(layer, wide_input(layer, 0), Side::kLower);
  set_from_wide(layer, clipped(layer, raised, Side::kUpper));
}

void lower_relu(Layer& layer) { set_from_wide(layer, layer.maximum(wide_input(layer, 0), 0)); }

void lower_thresholded_relu(Layer& layer) {
  const Term x = layer.input(0);
  const Term threshold = attribute_parameter(layer, "alpha", layer.power());
  const Range passing = clamp(x.range(), {threshold.range().lower, Range::kNoBound});
  const Term result = layer.where(layer.less(threshold, x), x, 0);
  layer.set_output(layer.assume(result, hull(passing, Range::of(0))));
}

void lower_sign(Layer& layer) {
  const Term sign = sign_of(layer, wide_input(layer, 0));
  set_from_wide(layer,
                layer.is_real(0) ? layer.mul(sign, layer.scheme().scale(layer.power())) : sign);
}

// x * one where x is positive, and x * slope elsewhere.
Term leaky_product(Builder& builder, const Term& x, int64_t one, const Term& slope) {
  const Range positive = clamp(x.range(), {0, Range::kNoBound}) * Range::of(one);
  const Range negative = clamp(x.range(), {-Range::kNoBound, 0}) * slope.range();
  const Term factor = builder.where(builder.less(x, 0), slope, one);
  return builder.emit("Mul", {x, factor}, {}, hull(positive, negative));
}

void lower_leaky_relu(Layer& layer) {
  const Term x = layer.input(0);
  const Term slope = attribute_parameter(layer, "alpha", 1);
  layer.set_product(leaky_product(layer, x, layer.scheme().scale(), slope));
}

void lower_prelu(Layer& layer) {
  const Term x = wide_input(layer, 0);
  const Term slope = wide_input(layer, 1);
  if (layer.is_real(0)) {
    layer.set_product(leaky_product(layer, x, layer.scheme().scale(), slope));
  } else {
    set_from_wide(layer, leaky_product(layer, x, 1, slope));
  }
}

}  // namespace

void add_piecewise_handlers(std::vector<Handler>& handlers) {
  handlers.push_back({"Max", ScalePlan::kCommon, lower_extreme<Side::kLower>, kAlsoIntegers});
  handlers.push_back({"Min", ScalePlan::kCommon, lower_extreme<Side::kUpper>, kAlsoIntegers});
  handlers.push_back({"Clip", ScalePlan::kCommon, lower_clip, kAlsoIntegers});
  handlers.push_back({"Relu", ScalePlan::kCommon, lower_relu, kAlsoIntegers});
  handlers.push_back({"ThresholdedRelu", ScalePlan::kCommon, lower_thresholded_relu});
  handlers.push_back({"Sign", ScalePlan::kCommon, lower_sign, kAlsoIntegers});
  handlers.push_back({"LeakyRelu", ScalePlan::kUnit, lower_leaky_relu});
  handlers.push_back({"PRelu", ScalePlan::kUnit, lower_prelu, kAlsoIntegers});
}

}  // namespace onnxkit::fixed

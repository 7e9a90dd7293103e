// Div, Reciprocal and Mod.

#include <algorithm>
#include <cmath>
#include <limits>

#include "fixed/handlers/elementwise/division.h"
#include "fixed/handlers/elementwise/groups.h"
#include "fixed/handlers/elementwise/integers.h"
#include "fixed/handlers/elementwise/size_arithmetic.h"
#include "fixed/handlers/elementwise/size_origin.h"
#include "onnxkit/tensor/elements.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

// --- Integers. ---

Range signed_range(Wide magnitude) { return {-magnitude, magnitude}; }

Range truncated_quotient_range(const Range& a, const Range& b) {
  if (b.lower < 0) return signed_range(a.magnitude());
  const Range divisor = clamp(b, {1, Range::kNoBound});
  const Range down = floor_div(a, divisor);
  const Range up = -floor_div(-a, divisor);
  return {a.lower < 0 ? up.lower : down.lower, a.upper < 0 ? up.upper : down.upper};
}

// A remainder is less than the divisor in magnitude, and is 0 or has the sign of `leader`.
Range remainder_range(const Range& leader, const Range& divisor) {
  const Wide limit =
      divisor.is_bounded() ? std::max<Wide>(divisor.magnitude() - 1, 0) : Range::kNoBound;
  return clamp(hull(leader, Range::of(0)), signed_range(limit));
}

bool is_one(const Tensor* tensor) {
  return tensor && tensor->element_count() == 1 && to_int64s(*tensor)[0] == 1;
}

Term integer_quotient(Layer& layer, const Term& a, const Term& b) {
  Term quotient =
      emit_in_type(layer, "Div", {a, b}, truncated_quotient_range(a.range(), b.range()));
  if (!is_one(layer.call().input(0).constant.get())) return quotient;
  // ONNX Runtime would turn (1 / b) * y into y / b, so something has to stand between the two.
  return is_signed(a.dtype()) ? layer.neg(layer.neg(quotient)) : layer.abs(quotient);
}

// With the sign of `a`. ONNX Runtime's own goes through doubles.
Term truncated_remainder(Builder& builder, const Term& a, const Term& b, const Term& quotient) {
  const Term multiple = emit_in_type(builder, "Mul", {b, quotient}, hull(a.range(), Range::of(0)));
  return emit_in_type(builder, "Sub", {a, multiple}, remainder_range(a.range(), b.range()));
}

// --- Reals. ---

// S / divisor, rounded as a constant is.
int64_t scaled_reciprocal(double divisor, const Scheme& scheme) {
  constexpr int kDigits = std::numeric_limits<double>::digits;
  const double estimate = static_cast<double>(scheme.scale()) / std::abs(divisor);
  if (!(estimate < std::ldexp(1.0, scheme.max_bits - 1) - 1)) {
    throw Unsupported(strformat("the reciprocal of its divisor {} does not fit in {} bits", divisor,
                                scheme.max_bits));
  }
  if (estimate < 0.25) return 0;
  int exponent = 0;
  const auto denominator =
      static_cast<int64_t>(std::ldexp(std::frexp(std::abs(divisor), &exponent), kDigits));
  const Wide numerator = Wide{scheme.scale()} << (kDigits - exponent);
  Wide quotient = numerator / denominator;
  if (scheme.rounding == RoundingMode::kNearest &&
      numerator % denominator * 2 + quotient % 2 > denominator) {
    ++quotient;
  }
  return static_cast<int64_t>(divisor < 0 ? -quotient : quotient);
}

Term reciprocal_parameter(Layer& layer, const Tensor& divisors) {
  const auto scale = static_cast<double>(layer.scheme().scale());
  std::vector<int64_t> reciprocals;
  double worst_error = 0;
  for (const double divisor : to_doubles(divisors)) {
    reciprocals.push_back(scaled_reciprocal(divisor, layer.scheme()));
    if (std::isinf(divisor)) continue;
    const double ratio = static_cast<double>(reciprocals.back()) * divisor / scale;
    worst_error = std::max(worst_error, std::abs(ratio - 1));
  }
  // Less than half of the scale's digits are left.
  if (worst_error > 1 / std::sqrt(scale)) {
    layer.warn(strformat("divides by a constant whose reciprocal is off by {:.3g}% at this scale",
                         worst_error * 100));
  }
  return layer.parameter("reciprocal", Tensor::from_values<int64_t>(divisors.dims(), reciprocals));
}

// 3 times the rounded reciprocal of 3 is not 1, which matters once it is rounded down. But a
// divisor that the scale rounds gains nothing from an exact division.
bool wants_exact_division(const Layer& layer, const Tensor* divisors) {
  const Value& result = *layer.call().node().output();
  if (!is_rounded_next(result) && !size_fidelity(result, layer.scheme())) return false;
  const auto scale = static_cast<double>(layer.scheme().scale());
  const auto is_held = [&](double divisor) {
    const double scaled = divisor * scale;
    return std::fma(divisor, scale, -std::round(scaled)) == 0 && std::abs(scaled) < 0x1p62;
  };
  return !divisors || std::ranges::all_of(to_doubles(*divisors), is_held);
}

void refuse_constant_zero(const Tensor* divisors) {
  if (divisors && std::ranges::count(to_doubles(*divisors), 0.0) > 0) {
    throw Unsupported("it divides by a constant 0");
  }
}

void lower_div(Layer& layer) {
  const Tensor* divisors = layer.call().input(1).constant.get();
  refuse_constant_zero(divisors);
  const Term a = layer.input(0);
  if (!layer.is_real(0)) {
    layer.set_output(integer_quotient(layer, a, layer.input(1)));
  } else if (wants_exact_division(layer, divisors)) {
    layer.set_output(divide_for_rounding(layer, a, layer.input(1)));
  } else if (divisors) {
    layer.set_product(layer.mul(a, reciprocal_parameter(layer, *divisors)));
  } else {
    layer.set_output(divide_reals(layer, a, layer.input(1)));
  }
}

void lower_reciprocal(Layer& layer) {
  layer.set_output(divide_reals(layer, layer.scheme().scale(), layer.input(0)));
}

Term real_remainder(Builder& builder, const Term& a, const Term& b, bool truncates) {
  const Term divisor = positive_divisor(builder, b);
  if (truncates) return truncated_remainder(builder, a, divisor, builder.truncated_div(a, divisor));
  const Term sign = sign_of(builder, b);
  return builder.mul(builder.mod(builder.mul(a, sign), divisor), sign);
}

void lower_mod(Layer& layer) {
  refuse_constant_zero(layer.call().input(1).constant.get());
  const bool truncates = layer.call().int_attr("fmod", 0) != 0;
  const Term a = layer.input(0);
  const Term b = layer.input(1);
  if (layer.is_real(0)) {
    layer.set_output(real_remainder(layer, a, b, truncates));
  } else if (truncates) {
    layer.set_output(truncated_remainder(layer, a, b, integer_quotient(layer, a, b)));
  } else {
    layer.set_output(emit_in_type(layer, "Mod", {a, b}, remainder_range(b.range(), b.range())));
  }
}

}  // namespace

void add_quotient_handlers(std::vector<Handler>& handlers) {
  handlers.push_back({"Div", ScalePlan::kUnit, lower_div, kAlsoIntegers});
  handlers.push_back({"Reciprocal", ScalePlan::kUnit, lower_reciprocal});
  handlers.push_back({"Mod", ScalePlan::kCommon, lower_mod, kAlsoIntegers});
}

}  // namespace onnxkit::fixed

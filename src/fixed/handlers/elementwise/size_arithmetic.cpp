#include "fixed/handlers/elementwise/size_arithmetic.h"

#include <cmath>
#include <limits>
#include <vector>

#include "fixed/handlers/elementwise/division.h"
#include "onnxkit/tensor/elements.h"

namespace onnxkit::fixed {
namespace {

constexpr int kFloatDigits = std::numeric_limits<float>::digits;

// x * S / divisor, rounded down, and then moved off a whole number or a half that it is not.
Term sticky_quotient(Builder& builder, const Term& x, const Term& divisor) {
  const int64_t scale = builder.scheme().scale();
  // The whole part is split off first, because x * S need not fit.
  const Term whole = builder.mul(builder.floor_div(x, divisor), scale);
  const Term rest = builder.mul(builder.mod(x, divisor), scale);
  const Term fraction = builder.assume(builder.floor_div(rest, divisor), {0, scale - 1});
  const Term lost = builder.minimum(builder.mod(rest, divisor), 1);
  const int64_t step = halves_survive(builder.scheme()) ? scale / 2 : scale;
  const Term nudge = builder.where(builder.equal(builder.mod(fraction, step), 0), lost, 0);
  return builder.add(whole, builder.add(fraction, nudge));
}

// The nearest integer that has no more digits than a float, for |x| below 2^55.
Term keep_float_digits(Builder& builder, const Term& x) {
  const Term magnitude = builder.abs(x);
  Term unit = 1;
  for (int shift = 16; shift > 0; shift /= 2) {
    const Term digits = builder.floor_div(magnitude, unit);
    const Term is_short = builder.less(digits, int64_t{1} << (kFloatDigits - 1 + shift));
    const Term factor = builder.where(is_short, 1, int64_t{1} << shift);
    unit = shift == 16 ? factor : builder.mul(unit, factor);
  }
  const Term units =
      builder.assume(divide_to_even(builder, x, unit), hull(x.range(), Range::of(0)));
  // It is within one unit of x, which the product of the two ranges would not show.
  const Range reach = x.range() + Range{-unit.range().upper, unit.range().upper};
  return builder.emit("Mul", {units, unit}, {}, reach);
}

}  // namespace

bool halves_survive(const Scheme& scheme) { return scheme.scale() % 2 == 0 && scheme.scale() > 2; }

Term divide_for_rounding(Builder& builder, const Term& a, const Term& b) {
  const Term dividend = builder.mul(a, sign_of(builder, b));
  return sticky_quotient(builder, dividend, positive_divisor(builder, b));
}

Term multiply_as_floats(Builder& builder, const Term& sizes, const Tensor& factors) {
  std::vector<int64_t> numerators;
  std::vector<int64_t> denominators;
  for (const double factor : to_doubles(factors)) {
    int exponent = 0;
    const double mantissa = std::frexp(factor, &exponent);
    numerators.push_back(static_cast<int64_t>(std::ldexp(mantissa, kFloatDigits)));
    denominators.push_back(int64_t{1} << (kFloatDigits - exponent));
  }
  const auto as_term = [&](const std::vector<int64_t>& values) {
    return builder.constant(Tensor::from_values<int64_t>(factors.dims(), values));
  };
  const Term whole = builder.truncated_div(sizes, builder.scheme().scale());
  const Term product = keep_float_digits(builder, builder.mul(whole, as_term(numerators)));
  return sticky_quotient(builder, product, as_term(denominators));
}

}  // namespace onnxkit::fixed

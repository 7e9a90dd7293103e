#include "fixed/handlers/nonlinear/exponential.h"

#include <algorithm>
#include <vector>

#include "fixed/handlers/nonlinear/curve.h"
#include "fixed/handlers/nonlinear/integers.h"
#include "fixed/handlers/nonlinear/nonlinear.h"

namespace onnxkit::fixed {
namespace {

// S e^k / 2^bits for consecutive whole k, each as mantissa / divisor * multiplier.
struct WholePowers {
  int64_t first = 0;
  std::vector<int64_t> mantissas;
  std::vector<int64_t> divisors;
  std::vector<int64_t> multipliers;
};

// They start where the result is 0, and end where it is sure to overflow.
WholePowers whole_powers(const Builder& builder, int bits) {
  const int width = magnitude_bits(builder);
  const auto power = [&](int64_t k) { return builder.scheme().scale() * reals::exp(k); };
  WholePowers powers;
  while (Real(1) < 4 * power(powers.first)) --powers.first;
  for (int64_t k = powers.first;; ++k) {
    const int shift = std::min(width - bits - 2 - power(k).floor_log2(), 4);
    powers.mantissas.push_back((power(k) * reals::power_of_two(shift)).rounded());
    powers.divisors.push_back(two_to(std::max(bits + shift, 0)));
    powers.multipliers.push_back(two_to(std::max(-bits - shift, 0)));
    if (power(k).floor_log2() > width) return powers;
  }
}

// What exponential() gives with the powers at `places`, if the other factor is up to `one`.
Range range_of_powers(const WholePowers& powers, const Range& places, int64_t one) {
  Range range = Range::of(0);
  for (auto i = static_cast<size_t>(places.lower); i <= places.upper; ++i) {
    const Wide product = Wide{powers.mantissas[i]} * one + powers.divisors[i] / 2;
    range = hull(range, Range::of(product / powers.divisors[i] * powers.multipliers[i]));
  }
  return range;
}

Real log_of_one_plus(Real t) { return reals::log(1 + t); }

void lower_exp(Layer& layer) { layer.set_output(exponential(layer, layer.input(0))); }

void lower_log(Layer& layer) {
  layer.set_output(logarithm(layer, layer.input(0), layer.scheme().scale()));
}

}  // namespace

Real falling_exp(Real t) { return reals::exp(-t); }

// e^x = e^k e^-r, where k is x rounded up.
Term exponential(Builder& builder, const Term& x) {
  const int64_t scale = builder.scheme().scale();
  const int bits = magnitude_bits(builder) / 2 - 1;
  const WholePowers powers = whole_powers(builder, bits);
  const int64_t last = powers.first + static_cast<int64_t>(powers.mantissas.size()) - 1;

  // The upper clamp hides nothing: the result overflows at `last` as it would beyond.
  const Term clamped = builder.clamp(x, powers.first * scale, last * scale);
  const Term above = builder.add(clamped, scale - 1 - powers.first * scale);
  const Term place = builder.truncated_div(above, scale);
  const Term rest = builder.sub(scale - 1, builder.mod(above, scale));
  const Term fraction =
      evaluate_up_to(builder, {falling_exp, scale, two_to(bits)}, rest, scale - 1);

  const Term product = builder.mul(look_up(builder, powers.mantissas, place), fraction);
  const Term quotient =
      nearest_quotient(builder, product, look_up(builder, powers.divisors, place));
  const Term result = builder.mul(quotient, look_up(builder, powers.multipliers, place));
  // The three entries are of one place.
  const auto one = static_cast<int64_t>(fraction.range().upper);
  return builder.assume(result, range_of_powers(powers, place.range(), one));
}

// log x = j log 2 + log m, where m is from 1 to 2.
Term logarithm(Builder& builder, const Term& x, int64_t scale) {
  const int width = magnitude_bits(builder);
  const int scale_bits = ceil_log2(builder.scheme().scale());
  const int guard = std::clamp(std::min(width / 2 + 1, width - 7) - scale_bits, 0, 4);
  const int bits = scale_bits + guard;
  const int64_t one = two_to(bits);
  const int64_t height = builder.scheme().scale() * two_to(guard);

  std::vector<int64_t> multipliers;
  std::vector<int64_t> divisors;
  std::vector<int64_t> offsets;
  for (int j = 0; j < width; ++j) {
    multipliers.push_back(two_to(std::max(bits - j, 0)));
    divisors.push_back(two_to(std::max(j - bits, 0)));
    const Real offset = height * reals::log(reals::power_of_two(j) / scale);
    offsets.push_back(offset.rounded() + two_to(guard) / 2);
  }

  const Term positive = builder.maximum(x, 1);
  const Term j = floor_log(builder, positive, 1);
  const Term shrunk = builder.truncated_div(positive, look_up(builder, divisors, j));
  Term mantissa = builder.mul(shrunk, look_up(builder, multipliers, j));
  // The highest bit of x is bit j, which this has moved to that of `one`.
  mantissa = builder.assume(mantissa, {one, 2 * one - 1});
  const Term fraction =
      evaluate_up_to(builder, {log_of_one_plus, one, height}, builder.sub(mantissa, one), one - 1);
  return builder.floor_div(builder.add(fraction, look_up(builder, offsets, j)), two_to(guard));
}

void add_exponential_handlers(std::vector<Handler>& handlers) {
  handlers.push_back({.op = "Exp", .lower = lower_exp});
  handlers.push_back({.op = "Log", .lower = lower_log});
}

}  // namespace onnxkit::fixed

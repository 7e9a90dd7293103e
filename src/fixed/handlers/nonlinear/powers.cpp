#include <algorithm>
#include <bit>
#include <cmath>

#include "fixed/handlers/elementwise/division.h"
#include "fixed/handlers/nonlinear/exponential.h"
#include "fixed/handlers/nonlinear/integers.h"
#include "fixed/handlers/nonlinear/nonlinear.h"

namespace onnxkit::fixed {
namespace {

double constant_exponent(const Layer& layer) {
  const std::optional<std::vector<double>> values = layer.call().reals(1);
  if (!values || values->empty()) throw Unsupported("its exponent is not a constant");
  const double exponent = values->front();
  if (!(std::abs(exponent) < 0x1p31)) throw Unsupported("its exponent is too large, or no number");
  if (std::ranges::any_of(*values, [&](double other) { return other != exponent; })) {
    throw Unsupported("its exponent is not the same for all elements");
  }
  return exponent;
}

// The base in the shape of the result, which the exponent may widen.
Term broadcast_base(Layer& layer) {
  const Term x = layer.input(0);
  const std::optional<std::vector<int64_t>> dims = layer.call().input(1).static_shape();
  if (!dims) throw Unsupported("the shape of its exponent is not known");
  return dims->empty() ? x : layer.move("Expand", {x, layer.list(*dims)});
}

// x^exponent, for an exponent from 2, by squaring. Each product but the last is divided by `scale`.
Term repeated_product(Layer& layer, const Term& x, uint64_t exponent, int64_t scale) {
  Term product = layer.square(x);
  for (int bit = 62 - std::countl_zero(exponent);; --bit) {
    if ((exponent >> bit) & 1) product = layer.mul(layer.divide(product, scale), x);
    if (bit == 0) return product;
    product = layer.square(layer.divide(product, scale));
  }
}

void set_whole_power(Layer& layer, const Term& x, uint64_t exponent) {
  const int64_t one = layer.is_real(0) ? layer.scheme().scale() : 1;
  if (exponent < 2) {
    layer.set_output(exponent == 1 ? x : layer.add(layer.mul(x, 0), one));
  } else if (layer.is_real(0)) {
    layer.set_product(repeated_product(layer, x, exponent, one));
  } else {
    layer.set_output(repeated_product(layer, x, exponent, one));
  }
}

// e^(exponent * log x), and 0 unless x is positive.
Term fractional_power(Layer& layer, const Term& x, double exponent) {
  const int64_t scale = layer.scheme().scale();
  const Term log = logarithm(layer, x, scale);
  // The logarithm is below W, which leaves room to take the exponent at a finer scale than S.
  const Real widest = (reals::abs(Real::of(exponent)) + 1) * scale * magnitude_bits(layer);
  const int64_t fine = two_to(std::max(magnitude_bits(layer) - 1 - widest.floor_log2(), 0));
  const Term product = layer.mul(log, (Real::of(exponent) * fine).rounded());
  // Where the result is dropped, it must not overflow.
  const Term is_zero = layer.less(x, 1);
  const Term argument = layer.where(is_zero, 0, layer.divide(product, fine));
  return layer.where(is_zero, 0, exponential(layer, argument));
}

void lower_pow(Layer& layer) {
  const double exponent = constant_exponent(layer);
  const double size = std::abs(exponent);
  const bool is_whole = size == std::floor(size);
  if (!layer.is_real(0) && (!is_whole || exponent < 0)) {
    throw Unsupported("its base is an integer, and its exponent is negative or a fraction");
  }
  const int64_t scale = layer.scheme().scale();
  Term x = broadcast_base(layer);
  if (!is_whole && size != 0.5) {
    layer.set_output(fractional_power(layer, x, exponent));
    return;
  }
  if (!is_whole) x = square_root(layer, x, scale);
  // The reciprocal comes before the products: a small power would have few digits to divide by.
  if (exponent < 0) x = divide_reals(layer, scale, x);
  set_whole_power(layer, x, is_whole ? static_cast<uint64_t>(size) : 1);
}

void lower_sqrt(Layer& layer) {
  layer.set_output(square_root(layer, layer.input(0), layer.scheme().scale()));
}

}  // namespace

void add_power_handlers(std::vector<Handler>& handlers) {
  handlers.push_back({.op = "Pow", .lower = lower_pow, .takes_integers = true});
  handlers.push_back({.op = "Sqrt", .lower = lower_sqrt});
}

}  // namespace onnxkit::fixed

// Activations that need no table.

#include <algorithm>

#include "fixed/handlers/nonlinear/integers.h"
#include "fixed/handlers/nonlinear/nonlinear.h"

namespace onnxkit::fixed {
namespace {

// With x clamped, there is room to take alpha and beta at a much finer scale than S.
void lower_hard_sigmoid(Layer& layer) {
  const int64_t scale = layer.scheme().scale();
  const Real alpha = real_attr(layer, "alpha");
  const Real beta = real_attr(layer, "beta");
  const Real reach = scale * (1 + reals::abs(beta));
  const Real widest = 2 * reach + reals::abs(alpha);
  const int64_t fine = two_to(std::max(magnitude_bits(layer) - 2 - widest.floor_log2(), 0));
  const int64_t slope = (alpha * fine).rounded();

  // From here on the line is outside 0 to 1.
  const int64_t limit = slope ? (reach * fine / reals::abs(slope)).rounded() + 1 : 0;
  const Term x = layer.clamp(layer.input(0), -limit, limit);
  const Term line = layer.add(layer.mul(x, slope), (beta * scale * fine).rounded());
  layer.set_output(layer.clamp(layer.divide(line, fine), 0, scale));
}

// max(x, 0) - t (3 - t) / 6, where t = min(|x|, 3).
void lower_hard_swish(Layer& layer) {
  const int64_t scale = layer.scheme().scale();
  const Wide peak = Wide{9} * scale * scale / 4;
  const int64_t shrink = peak + Wide{6} * scale > largest_value(layer) ? 3 : 1;
  const Term x = layer.input(0);
  const Term t = layer.abs(layer.clamp(x, -3 * scale, 3 * scale));
  const Term factor = shrink > 1 ? layer.truncated_div(t, shrink) : t;
  // The parabola has its peak at t = 3/2.
  const Term product =
      layer.assume(layer.mul(factor, layer.sub(t, 3 * scale)), {-peak / shrink, 0});
  layer.set_output(layer.add(layer.maximum(x, 0), layer.divide(product, 6 * scale / shrink)));
}

// The magnitude is 1 - 1 / (1 + |x|).
void lower_softsign(Layer& layer) {
  const int64_t scale = layer.scheme().scale();
  const int64_t square = layer.scheme().scale(2);
  const Term x = layer.input(0);
  const Term t = layer.abs(layer.clamp(x, scale - square, square - scale));
  // The quotient is rounded down, and at the clamp it is 1, so the magnitude stays below 1.
  const Term size = layer.sub(scale, layer.truncated_div(square, layer.add(t, scale)));
  layer.set_output(layer.where(layer.less(x, 0), layer.neg(size), size));
}

}  // namespace

void add_hard_activation_handlers(std::vector<Handler>& handlers) {
  handlers.push_back({.op = "HardSigmoid", .lower = lower_hard_sigmoid});
  handlers.push_back({.op = "HardSwish", .lower = lower_hard_swish});
  handlers.push_back({.op = "Softsign", .lower = lower_softsign});
}

}  // namespace onnxkit::fixed

// Each of these is a constant or a line on either side of 0, and a curve that decays away from 0.

#include <algorithm>

#include "fixed/handlers/nonlinear/curve.h"
#include "fixed/handlers/nonlinear/exponential.h"
#include "fixed/handlers/nonlinear/nonlinear.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

Real sigmoid_gap(Real t) { return falling_exp(t) / (1 + falling_exp(t)); }
Real tanh_gap(Real t) { return 2 * sigmoid_gap(2 * t); }
Real softplus_gap(Real t) { return reals::log(1 + falling_exp(t)); }
Real swish_gap(Real t) { return t * sigmoid_gap(t); }
Real gelu_gap(Real t) { return t * reals::erfc(t / reals::sqrt(2)) / 2; }

Real tanh_gelu_gap(Real t) {
  return t * sigmoid_gap(reals::sqrt(8 / reals::pi()) * (t + t * t * t * 44715 / 1000000));
}

Real mish_gap_below(Real t) { return t * (1 - tanh_gap(softplus_gap(t))); }
Real mish_gap_above(Real t) { return t * tanh_gap(t + softplus_gap(t)); }

// S * function(|x| / S).
Term gap_at(Layer& layer, Real (*function)(Real), const Term& x) {
  const Real scale = layer.scheme().scale();
  return Decay({function, scale, scale}).at_magnitude(layer, x);
}

Term choose_by_sign(Layer& layer, const Term& x, const Term& if_negative, const Term& otherwise) {
  return layer.where(layer.less(x, 0), if_negative, otherwise);
}

Real positive_attr(const Layer& layer, std::string_view name) {
  const Real value = real_attr(layer, name);
  if (Real(0) < value) return value;
  throw Unsupported(strformat("its {} is not positive", name));
}

void lower_sigmoid(Layer& layer) {
  const Term x = layer.input(0);
  const Term gap = gap_at(layer, sigmoid_gap, x);
  layer.set_output(choose_by_sign(layer, x, gap, layer.sub(layer.scheme().scale(), gap)));
}

// An odd function that rises to 1.
void lower_odd(Layer& layer, Real (*gap)(Real)) {
  const Term x = layer.input(0);
  const Term size = layer.sub(layer.scheme().scale(), gap_at(layer, gap, x));
  layer.set_output(choose_by_sign(layer, x, layer.neg(size), size));
}

void set_below_relu(Layer& layer, const Term& x, const Term& gap) {
  layer.set_output(layer.sub(layer.maximum(x, 0), gap));
}

void lower_gelu(Layer& layer) {
  const std::string_view form = layer.call().string_attr("approximate");
  if (form != "none" && form != "tanh") {
    throw Unsupported(strformat("its approximation {} is not known", quote(form)));
  }
  const Term x = layer.input(0);
  set_below_relu(layer, x, gap_at(layer, form == "tanh" ? tanh_gelu_gap : gelu_gap, x));
}

void lower_swish(Layer& layer) {
  const Real unit = layer.scheme().scale() / positive_attr(layer, "alpha");
  const Term x = layer.input(0);
  set_below_relu(layer, x, Decay({swish_gap, unit, unit}).at_magnitude(layer, x));
}

void lower_mish(Layer& layer) {
  const Term x = layer.input(0);
  const Term below = gap_at(layer, mish_gap_below, x);
  const Term above = gap_at(layer, mish_gap_above, x);
  set_below_relu(layer, x, choose_by_sign(layer, x, below, above));
}

void lower_softplus(Layer& layer) {
  const Real scale = layer.scheme().scale();
  const Decay decay({softplus_gap, scale, scale});
  const Term x = layer.input(0);
  const Term gap = decay.at_magnitude(layer, x);
  const Term sum = layer.add(layer.maximum(x, 0), gap);
  // The gap is 0 beyond its end.
  const Wide most = std::max(x.range().upper, decay.end() + gap.range().upper);
  layer.set_output(layer.assume(sum, {0, most}));
}

// height * (e^(x / unit) - 1) below 0, and `line` from there on.
void set_exponential_unit(Layer& layer, const Term& x, Real unit, Real height, const Term& line) {
  const Real size = reals::abs(height);
  const Term rest = Decay({falling_exp, unit, size}).at_magnitude(layer, x);
  const Term curve = height < 0 ? layer.sub(size.rounded(), rest) : layer.sub(rest, size.rounded());
  layer.set_output(layer.add(choose_by_sign(layer, x, curve, 0), line));
}

void lower_elu(Layer& layer) {
  const Real scale = layer.scheme().scale();
  const Term x = layer.input(0);
  set_exponential_unit(layer, x, scale, scale * real_attr(layer, "alpha"), layer.maximum(x, 0));
}

void lower_celu(Layer& layer) {
  const Real unit = layer.scheme().scale() * positive_attr(layer, "alpha");
  const Term x = layer.input(0);
  set_exponential_unit(layer, x, unit, unit, layer.maximum(x, 0));
}

void lower_selu(Layer& layer) {
  const int64_t scale = layer.scheme().scale();
  const Real slope = scale * real_attr(layer, "gamma");
  const Term x = layer.input(0);
  const Term line = layer.divide(layer.mul(layer.maximum(x, 0), slope.rounded()), scale);
  set_exponential_unit(layer, x, scale, slope * real_attr(layer, "alpha"), line);
}

}  // namespace

void add_activation_handlers(std::vector<Handler>& handlers) {
  handlers.insert(handlers.end(),
                  {
                      {.op = "Sigmoid", .lower = lower_sigmoid},
                      {.op = "Tanh", .lower = [](Layer& layer) { lower_odd(layer, tanh_gap); }},
                      {.op = "Erf", .lower = [](Layer& layer) { lower_odd(layer, reals::erfc); }},
                      {.op = "Gelu", .lower = lower_gelu},
                      {.op = "Swish", .lower = lower_swish},
                      {.op = "Mish", .lower = lower_mish},
                      {.op = "Softplus", .lower = lower_softplus},
                      {.op = "Elu", .lower = lower_elu},
                      {.op = "Celu", .lower = lower_celu},
                      {.op = "Selu", .lower = lower_selu},
                  });
}

}  // namespace onnxkit::fixed

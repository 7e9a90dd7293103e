#include <algorithm>

#include "fixed/handlers/nonlinear/curve.h"
#include "fixed/handlers/nonlinear/exponential.h"
#include "fixed/handlers/nonlinear/integers.h"
#include "fixed/handlers/nonlinear/nonlinear.h"
#include "fixed/handlers/nonlinear/rows.h"

namespace onnxkit::fixed {
namespace {

// The roundings of a row's exponentials add up, so they are this much finer than S.
constexpr int kSoftmaxGuardBits = 12;

Rows softmax_rows(Layer& layer) {
  const Dims& shape = layer.input_shape(0);
  const size_t axis = normalize_axis(layer.call().int_attr("axis"), shape.size());
  if (layer.call().opset() < 13) return Rows::from_axis(layer, shape, axis);
  return {layer, shape, {axis}};
}

// In floats a mask swallows the score that it is added to, so that masked positions tie.
Term softmax_scores(Layer& layer) {
  Term x = layer.input(0);
  if (!layer.is_masked(0)) return x;
  const int64_t limit = layer.mask_limit() * layer.scheme().scale();
  return layer.where(layer.less(x, -limit / 2), -limit, x);
}

// e^(x - max x), and its sum over each row.
struct Exponentials {
  int64_t scale;
  Term top;
  Term terms;
  Term sum;
};

// Both the sum and the product of a term with S have to fit.
int64_t scale_of_exponentials(const Layer& layer, const Rows& rows) {
  const int64_t scale = layer.scheme().scale();
  const int width = magnitude_bits(layer);
  const int64_t length = rows.static_length().value_or(two_to(width / 3));
  const int room = width - 1 - ceil_log2(std::max(scale, length));
  return two_to(std::clamp(room, 1, ceil_log2(scale) + kSoftmaxGuardBits));
}

Exponentials exponentials_of(Layer& layer, const Term& x) {
  const Rows rows = softmax_rows(layer);
  const int64_t scale = layer.scheme().scale();
  const int64_t one = scale_of_exponentials(layer, rows);
  // The polynomials' error is in proportion to the term, so it needs no guard.
  const Decay decay({falling_exp, scale, one, std::min(one, 4 * scale)});

  // Scores are raised to where their term is 0, so that no difference overflows.
  const Term top = rows.max(x);
  const Term bottom = layer.sub(layer.maximum(top, INT64_MIN + decay.end()), decay.end());
  // Both x and the bottom are at most the top, and the bottom is no further from it than this.
  const Term depth = layer.assume(layer.sub(top, layer.maximum(x, bottom)), {0, decay.end()});
  const Term terms = decay.at(layer, depth);
  // The top's own term is exactly `one`. The maximum is for an empty row.
  return {one, top, terms, layer.maximum(rows.sum(terms), one)};
}

void lower_softmax(Layer& layer) {
  const int64_t scale = layer.scheme().scale();
  const Exponentials powers = exponentials_of(layer, softmax_scores(layer));
  const Term share = layer.divide(layer.mul(powers.terms, scale), powers.sum);
  // No term is above the sum.
  layer.set_output(layer.assume(share, {0, scale}));
}

void lower_log_softmax(Layer& layer) {
  const Term x = softmax_scores(layer);
  const Exponentials powers = exponentials_of(layer, x);
  // No score is above the top.
  const Term below = layer.assume(layer.sub(x, powers.top), {-Range::kNoBound, 0});
  layer.set_output(layer.sub(below, logarithm(layer, powers.sum, powers.scale)));
}

}  // namespace

void add_softmax_handlers(std::vector<Handler>& handlers) {
  handlers.push_back({.op = "Softmax", .lower = lower_softmax});
  handlers.push_back({.op = "LogSoftmax", .lower = lower_log_softmax});
}

}  // namespace onnxkit::fixed

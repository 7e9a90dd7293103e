#include <algorithm>
#include <cmath>

#include "fixed/handlers/linear/dyadic.h"
#include "fixed/handlers/linear/lowerings.h"
#include "onnxkit/tensor/elements.h"
#include "support/strings.h"

namespace onnxkit::fixed::linear {
namespace {

void require_inference_mode(const OpCall& call) {
  bool is_training = call.int_attr("training_mode", 0) != 0;
  for (size_t i = 1; i < call.output_count(); ++i) is_training |= call.has_output(i);
  if (is_training) throw Unsupported("it is in training mode");
}

std::vector<double> statistic(const OpCall& call, size_t index, std::string_view name) {
  const Ref<Tensor>& tensor = call.input(index).constant;
  if (!tensor) throw Unsupported(strformat("its {} is not constant", name));
  if (!std::ranges::equal(tensor->dims(), call.input(1).constant->dims())) {
    throw Unsupported(strformat("its {} and its scale differ in shape", name));
  }
  std::vector<double> values = to_doubles(*tensor);
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
    throw Unsupported(strformat("its {} is not finite", name));
  }
  return values;
}

/// The sign of a / sqrt(v) - t, for a positive v. `a_squared` saves a product.
int sign_of_quotient_above(const Dyadic& a, const Dyadic& a_squared, const Dyadic& v,
                           const Dyadic& t) {
  if (a.sign() != t.sign()) return a.sign() > t.sign() ? 1 : -1;
  return a.sign() * (a_squared - t * t * v).sign();
}

struct NormalizedChannel {
  double scale;
  double variance;
  double epsilon;

  /// offset + factor * scale / sqrt(variance + epsilon), at S^power.
  int64_t rounded(double offset, double factor, const Scheme& scheme, int power) const {
    const Dyadic v = Dyadic::of_real(variance) + Dyadic::of_real(epsilon);
    if (v.sign() <= 0) throw Unsupported("its variance plus epsilon is not positive");
    const Dyadic unit = Dyadic::of_integer(scheme.scale(power));
    const Dyadic a = Dyadic::of_real(factor) * Dyadic::of_real(scale) * unit;
    const Dyadic a_squared = a * a;
    const Dyadic shift = Dyadic::of_real(offset) * unit;
    const double estimate = (offset + factor * scale / std::sqrt(variance + epsilon)) *
                            static_cast<double>(scheme.scale(power));
    const auto result = round_exactly(
        [&](const Dyadic& t) { return sign_of_quotient_above(a, a_squared, v, t - shift); },
        estimate, scheme.rounding);
    if (!result) throw Unsupported("its parameters do not fit in 64 bits at this scale");
    return *result;
  }
};

}  // namespace

void lower_batch_normalization(Layer& layer) {
  const OpCall& call = layer.call();
  require_inference_mode(call);
  const auto scale = statistic(call, 1, "scale");
  const auto bias = statistic(call, 2, "bias");
  const auto mean = statistic(call, 3, "mean");
  const auto variance = statistic(call, 4, "variance");
  // As a file holds it, also where the attribute is still a double in memory.
  const auto epsilon = static_cast<float>(call.float_attr("epsilon", 1e-5));
  if (!std::isfinite(epsilon)) throw Unsupported("its epsilon is not finite");

  std::vector<int64_t> mul;
  std::vector<int64_t> add;
  for (size_t i = 0; i < scale.size(); ++i) {
    const NormalizedChannel channel{scale[i], variance[i], epsilon};
    mul.push_back(channel.rounded(0, 1, layer.scheme(), 1));
    add.push_back(channel.rounded(bias[i], -mean[i], layer.scheme(), 2));
  }

  // The parameters start at the input's second axis. Before opset 9 they may span all the rest.
  const auto stated = call.input(1).constant->dims();
  std::vector<int64_t> dims(stated.begin(), stated.end());
  while (dims.size() + 1 < layer.input_shape(0).size()) dims.push_back(1);
  const Term x = layer.input(0);
  const Term scaled = layer.mul(x, layer.parameter("mul", Tensor::from_values<int64_t>(dims, mul)));
  layer.set_product(
      layer.add(scaled, layer.parameter("add", Tensor::from_values<int64_t>(dims, add), 2)));
}

}  // namespace onnxkit::fixed::linear

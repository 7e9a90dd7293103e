#include <cmath>
#include <numeric>

#include "fixed/handlers/linear/dyadic.h"
#include "fixed/handlers/linear/lowerings.h"
#include "fixed/handlers/linear/products.h"
#include "fixed/handlers/linear/size.h"
#include "onnxkit/tensor/elements.h"
#include "support/strings.h"

namespace onnxkit::fixed::linear {
namespace {

/// An input that is summed over its last axis, or over the one before if it has one.
Factor matrix_factor(const Layer& layer, size_t index, const Term& term, bool sums_last) {
  const Dims* known = layer.call().shape(index);
  Factor factor{term, known && !known->empty() ? *known : Dims(1), {}};
  const size_t rank = factor.shape.size();
  factor.is_summed.resize(rank);
  factor.is_summed[sums_last || rank == 1 ? rank - 1 : rank - 2] = true;
  return factor;
}

/// As a file holds it, also where the attribute is still a double in memory.
double gemm_coefficient(const OpCall& call, std::string_view name) {
  const auto value = static_cast<float>(call.float_attr(name, 1));
  if (!std::isfinite(value)) throw Unsupported(strformat("its {} is not finite", name));
  return value;
}

/// For doubles, whose product with a float is not always a double.
Ref<Tensor> rounded_multiple(const Tensor& tensor, double coefficient, const Scheme& scheme,
                             int power) {
  const Dyadic factor = Dyadic::of_real(coefficient) * Dyadic::of_integer(scheme.scale(power));
  const double rough_factor = coefficient * static_cast<double>(scheme.scale(power));
  std::vector<int64_t> integers;
  for (const double value : to_doubles(tensor)) {
    if (!std::isfinite(value)) throw Unsupported("one of its constants is not finite");
    const Dyadic exact = Dyadic::of_real(value) * factor;
    const auto rounded = round_exactly([&](const Dyadic& t) { return (exact - t).sign(); },
                                       value * rough_factor, scheme.rounding);
    if (!rounded) throw Unsupported("one of its constants does not fit in 64 bits at this scale");
    integers.push_back(*rounded);
  }
  return Tensor::from_values<int64_t>(tensor.dims(), integers);
}

/// A constant input times a coefficient, at S^power and rounded once.
Term folded_input(Layer& layer, size_t index, double coefficient, int power) {
  if (coefficient == 1) return layer.input_at(index, power);
  const Ref<Tensor> tensor = layer.call().input(index).constant;
  const std::string_view role = std::string_view("ABC").substr(index, 1);
  if (tensor->dtype() == DataType::kDouble) {
    return layer.parameter(role, rounded_multiple(*tensor, coefficient, layer.scheme(), power),
                           power);
  }
  const auto multiply = [tensor, coefficient] {
    std::vector<double> values = to_doubles(*tensor);
    for (double& value : values) value *= coefficient;
    return Tensor::from_values<double>(tensor->dims(), values);
  };
  return layer.parameter(role, Tensor::lazy(DataType::kDouble, tensor->dims(), multiply), power);
}

Term times_coefficient(Layer& layer, const Term& x, std::string_view name, double coefficient) {
  return layer.mul(x, layer.parameter(name, Tensor::from_values<double>({}, {coefficient})));
}

/// From opset 29 on, A may have any rank.
Term last_axes_swapped(Layer& layer, const Term& x) {
  std::vector<int64_t> permutation(layer.input_shape(0).size());
  std::iota(permutation.begin(), permutation.end(), 0);
  if (permutation.size() > 1) std::swap(permutation.back(), permutation[permutation.size() - 2]);
  return transposed(layer, x, permutation);
}

/// alpha * A * B at S².
Term gemm_product(Layer& layer) {
  const OpCall& call = layer.call();
  const double alpha = gemm_coefficient(call, "alpha");
  const bool folds_into_b = static_cast<bool>(call.input(1).constant);
  const bool folds_into_a = !folds_into_b && call.input(0).constant;
  const Term a = folded_input(layer, 0, folds_into_a ? alpha : 1, 1);
  const Term b = folded_input(layer, 1, folds_into_b ? alpha : 1, 1);
  const bool transposes_a = call.int_attr("transA", 0) != 0;
  const bool transposes_b = call.int_attr("transB", 0) != 0;
  const Range range = sum_range(layer, matrix_factor(layer, 0, a, !transposes_a),
                                matrix_factor(layer, 1, b, transposes_b));
  const Term left = transposes_a ? last_axes_swapped(layer, a) : a;
  const Term right = transposes_b ? transposed(layer, b, {1, 0}) : b;
  Term sums = matrix_product(layer, left, right, range);
  if (alpha == 1 || folds_into_a || folds_into_b) return sums;
  return times_coefficient(layer, layer.divide(sums, layer.scheme().scale()), "alpha", alpha);
}

/// beta * C at S².
Term gemm_bias(Layer& layer, double beta) {
  if (beta == 1 || layer.call().input(2).constant) return folded_input(layer, 2, beta, 2);
  return times_coefficient(layer, layer.input(2), "beta", beta);
}

}  // namespace

void lower_matmul(Layer& layer) {
  const Term a = layer.input(0);
  const Term b = layer.input(1);
  const Range range =
      sum_range(layer, matrix_factor(layer, 0, a, true), matrix_factor(layer, 1, b, false));
  set_matrix_product(layer, matrix_product(layer, a, b, range));
}

void lower_gemm(Layer& layer) {
  const Term sums = gemm_product(layer);
  const double beta = layer.call().has_input(2) ? gemm_coefficient(layer.call(), "beta") : 0;
  layer.set_product(beta == 0 ? sums : layer.add(sums, gemm_bias(layer, beta)));
}

}  // namespace onnxkit::fixed::linear

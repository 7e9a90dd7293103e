// Elementwise functions of real numbers, activations included.

#include <numbers>

#include "ops/kernels/numbers.h"
#include "ops/kernels/table.h"

namespace onnxkit::kernels {
namespace {

// The attributes of an activation; 0 for those that it lacks.
struct Parameters {
  double alpha;
  double beta;
  double gamma;
};

// Through a pointer, so that all the functions share one loop.
void map_reals(Context& context, double (*function)(double, const Parameters&)) {
  const Parameters parameters{context.float_attr("alpha", 0), context.float_attr("beta", 0),
                              context.float_attr("gamma", 0)};
  map_input<double>(context, [&](double x) { return function(x, parameters); });
}

template <double (*kFunction)(double, const Parameters&)>
void activation(Context& context) {
  map_reals(context, kFunction);
}

template <double (*kFunction)(double)>
void real(Context& context) {
  map_reals(context, [](double x, const Parameters& /*unused*/) { return kFunction(x); });
}

double reciprocal(double x) { return 1 / x; }
double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::fabs(x))); }
double softsign(double x) { return x / (1 + std::fabs(x)); }
double mish(double x) { return x * std::tanh(softplus(x)); }
double hard_swish(double x) { return x * std::clamp(x / 6 + 0.5, 0.0, 1.0); }
double exact_gelu(double x) { return x / 2 * std::erfc(-x / std::numbers::sqrt2); }

double tanh_gelu(double x) {
  return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
}

double celu(double x, const Parameters& p) {
  return std::max(x, 0.0) + std::min(p.alpha * std::expm1(x / p.alpha), 0.0);
}

double elu(double x, const Parameters& p) { return x < 0 ? p.alpha * std::expm1(x) : x; }
double selu(double x, const Parameters& p) { return p.gamma * elu(x, p); }
double leaky_relu(double x, const Parameters& p) { return x < 0 ? p.alpha * x : x; }
double swish(double x, const Parameters& p) { return x * sigmoid(p.alpha * x); }
double thresholded_relu(double x, const Parameters& p) { return x > p.alpha ? x : 0; }

double hard_sigmoid(double x, const Parameters& p) {
  return std::clamp(p.alpha * x + p.beta, 0.0, 1.0);
}

void gelu(Context& context) {
  const std::string_view approximate = context.string_attr("approximate");
  require(approximate == "none" || approximate == "tanh", "its approximation is not known");
  return approximate == "tanh" ? real<tanh_gelu>(context) : real<exact_gelu>(context);
}

void shrink(Context& context) {
  const double bias = context.float_attr("bias");
  const double lambda = context.float_attr("lambd");
  const bool is_whole = is_integer(context.dtype(0));
  map_input<double>(context, [=](double x) {
    require_defined(!is_whole || std::fabs(x) + std::fabs(bias) < 0x1p24,
                    "runtimes differ on how to shrink an integer that is this large");
    if (x < -lambda) return x + bias;
    return x > lambda ? x - bias : 0;
  });
}

}  // namespace

void add_function_kernels(Table& table) {
  table.add("Acos", real<std::acos>);
  table.add("Acosh", real<std::acosh>);
  table.add("Asin", real<std::asin>);
  table.add("Asinh", real<std::asinh>);
  table.add("Atan", real<std::atan>);
  table.add("Atanh", real<std::atanh>);
  table.add("Ceil", real<std::ceil>);
  table.add("Celu", activation<celu>);
  table.add("Cos", real<std::cos>);
  table.add("Cosh", real<std::cosh>);
  table.add("Elu", activation<elu>);
  table.add("Erf", real<std::erf>);
  table.add("Exp", real<std::exp>);
  table.add("Expm1", real<std::expm1>);
  table.add("Floor", real<std::floor>);
  table.add("Gelu", gelu);
  table.add("HardSigmoid", activation<hard_sigmoid>);
  table.add("HardSwish", real<hard_swish>);
  table.add("LeakyRelu", activation<leaky_relu>);
  table.add("Log", real<std::log>);
  table.add("Log1p", real<std::log1p>);
  table.add("Mish", real<mish>);
  table.add("Reciprocal", real<reciprocal>);
  table.add("Round", real<std::nearbyint>);
  table.add("Selu", activation<selu>);
  table.add("Shrink", shrink);
  table.add("Sigmoid", real<sigmoid>);
  table.add("Sin", real<std::sin>);
  table.add("Sinh", real<std::sinh>);
  table.add("Softplus", real<softplus>);
  table.add("Softsign", real<softsign>);
  table.add("Sqrt", real<std::sqrt>);
  table.add("Swish", activation<swish>);
  table.add("Tan", real<std::tan>);
  table.add("Tanh", real<std::tanh>);
  table.add("ThresholdedRelu", activation<thresholded_relu>);
}

}  // namespace onnxkit::kernels

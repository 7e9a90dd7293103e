// Gelu. Exporters order and group its factors in many ways, so they are compared as polynomials.

#include <array>
#include <numbers>

#include "passes/rules/fusion/matching.h"
#include "passes/rules/fusion/rules.h"

namespace onnxkit::fusion {
namespace {

constexpr int kDeepestPolynomial = 6;
constexpr double kTanhSlope = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
constexpr double kTanhCubic = 0.044715;

/// The coefficients, from the constant one up.
using Cubic = std::array<double, 4>;

std::optional<Cubic> multiplied(const Cubic& a, const Cubic& b) {
  Cubic result{};
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t j = 0; j < b.size(); ++j) {
      if (a[i] == 0 || b[j] == 0) continue;
      if (i + j >= result.size()) return std::nullopt;
      result[i + j] += a[i] * b[j];
    }
  }
  return result;
}

// `value` as a polynomial of `x`. Only positive constants count, so that no terms cancel.
std::optional<Cubic> cubic_of(const Value* value, const Value* x, int depth, Rewriter& rewriter) {
  if (value == x) return Cubic{0, 1};
  if (const auto number = scalar_beside(value, x, rewriter)) {
    return *number > 0 ? std::optional(Cubic{*number}) : std::nullopt;
  }
  const Node* node = depth < kDeepestPolynomial ? rewriter.producer(value) : nullptr;
  if (!node) return std::nullopt;
  const OpId op = node->op();
  if (!op.is("Add") && !op.is("Mul") && !op.is("Div") && !op.is("Pow")) return std::nullopt;
  auto a = cubic_of(node->input(0), x, depth + 1, rewriter);
  const auto b = a ? cubic_of(node->input(1), x, depth + 1, rewriter) : std::nullopt;
  if (!b) return std::nullopt;
  if (op.is("Mul")) return multiplied(*a, *b);
  if (op.is("Add")) {
    for (size_t i = 0; i < a->size(); ++i) (*a)[i] += (*b)[i];
    return a;
  }
  const double number = b->front();
  if (*b != Cubic{number}) return std::nullopt;
  if (op.is("Div")) return multiplied(*a, {1 / number});
  const auto square = multiplied(*a, *a);
  if (number == 2) return square;
  return square && number == 3 ? multiplied(*square, *a) : std::nullopt;
}

// The Erf or the Tanh, if coefficient * gate is (1 + that) / 2.
const Node* curve_in(const Value* gate, double coefficient, Rewriter& rewriter) {
  const Node* add = rewriter.sole_producer(gate, "Add");
  const auto sum = add ? split_scalar(*add, rewriter) : std::nullopt;
  if (!sum || sum->number * coefficient != 0.5) return nullptr;
  const Product term = product_of(sum->x, rewriter);
  if (!term.has(1, 0) || term.coefficient != sum->number) return nullptr;
  const Node* erf = rewriter.sole_producer(term.factors.front(), "Erf");
  return erf ? erf : rewriter.sole_producer(term.factors.front(), "Tanh");
}

}  // namespace

// x / 2 * (1 + Erf(x / sqrt(2))) -> Gelu(x)
// x / 2 * (1 + Tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))) -> Gelu<approximate = "tanh">(x)
bool fuse_gelu(const Node& node, Rewriter& rewriter) {
  const DataType dtype = rewriter.dtype(node.output());
  if (rewriter.opset() < 20 || !is_single_or_half(dtype)) return false;
  const Product product = product_of(node, rewriter);
  for (size_t i = 0; product.has(2, 0) && i < 2; ++i) {
    Value* x = product.factors[i];
    const Node* curve = curve_in(product.factors[1 - i], product.coefficient, rewriter);
    const auto cubic = curve ? cubic_of(curve->input(0), x, 0, rewriter) : std::nullopt;
    if (!cubic || (*cubic)[0] != 0 || (*cubic)[2] != 0) continue;
    if (curve->op().is("Erf")) {
      return rounds_to((*cubic)[1], 1 / std::numbers::sqrt2, dtype) && (*cubic)[3] == 0 &&
             rewriter.replace(node, "Gelu", {x});
    }
    return rounds_to((*cubic)[1], kTanhSlope, dtype) &&
           rounds_to((*cubic)[3], kTanhSlope * kTanhCubic, dtype, 3) &&
           rewriter.replace(node, "Gelu", {x}, {Attr::of_string("approximate", "tanh")});
  }
  return false;
}

}  // namespace onnxkit::fusion

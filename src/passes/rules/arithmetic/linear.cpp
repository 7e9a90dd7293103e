#include "passes/rules/arithmetic/linear.h"

#include <algorithm>

#include "ops/arguments.h"

namespace onnxkit::arithmetic {
namespace {

// Nothing unless it is a number, and so small that a factor for each position is affordable.
std::optional<size_t> small_size(const Expr& size) {
  const int64_t number = size.number().value_or(0);
  if (number < 1 || number > static_cast<int64_t>(kMostReadElements)) return std::nullopt;
  return static_cast<size_t>(number);
}

std::vector<Way> through_first(const AxisNumbers& scale) { return {Way{{0, scale}}}; }

std::vector<Way> through_transpose(const Node& node, const AxisNumbers& scale, Rewriter& rewriter) {
  const auto permutation = permutation_of(rewriter.call(node));
  if (!permutation) return {};
  const size_t last = permutation->size() - 1;
  const auto source = static_cast<size_t>((*permutation)[last - scale.trailing]);
  return through_first(scale.with_trailing(last - source));
}

// In row-major order the factors change every `run` elements, and repeat after `period`. An axis of
// the input can carry them if its stride divides the first and it spans whole periods.
std::vector<Way> through_reshape(const Node& node, const AxisNumbers& scale, Rewriter& rewriter) {
  const Dims* from = rewriter.shape(node.input(0));
  const auto run =
      small_size(product(Span<Expr>(*rewriter.shape(node.output())).last(scale.trailing)));
  if (!from || !run) return {};
  const size_t period = *run * scale.numbers.size();
  size_t stride = 1;
  for (size_t trailing = 0; trailing < from->size() && *run % stride == 0; ++trailing) {
    const auto size = small_size((*from)[from->size() - 1 - trailing]);
    if (!size) break;
    if (*size * stride % period == 0) {
      AxisNumbers spread{std::vector<double>(*size), trailing};
      for (size_t i = 0; i < *size; ++i)
        spread.numbers[i] = scale.numbers[i * stride % period / *run];
      return through_first(spread);
    }
    stride *= *size;
  }
  return {};
}

std::vector<Way> through_product(const Node& node, const AxisNumbers& scale, Rewriter& rewriter) {
  const bool is_division = node.op().is("Div");
  const Way first{{0, scale}};
  if (rewriter.constant(node.input(1))) {
    if (!factor_step(&node, rewriter)) return {};
    return {Way{{1, is_division ? scale.inverse() : scale}}, first};
  }
  if (is_division) return {first};
  if (rewriter.constant(node.input(0)) && !factor_step(&node, rewriter)) return {};
  return {first, Way{{1, scale}}};
}

std::vector<Way> through_matmul(const Node& node, const AxisNumbers& scale, Rewriter& rewriter) {
  const Way first{{0, scale}};
  const Way second{{1, scale}};
  if (scale.is_scalar()) {
    return rewriter.constant(node.input(1)) ? std::vector{second, first}
                                            : std::vector{first, second};
  }
  const Dims* right = rewriter.shape(node.input(1));
  if (scale.trailing > 0 || !right || right->size() < 2) return {};
  return {second};
}

// For the operators whose inputs are x, weights and perhaps a bias. `channel_trailing` places the
// channels in the output, and `weight_trailing` in the weights; the bias ends with them.
std::vector<Way> into_parameters(const Node& node, const AxisNumbers& scale,
                                 size_t channel_trailing, size_t weight_trailing) {
  if (!scale.is_scalar() && scale.trailing != channel_trailing) return {};
  Way way{{1, scale.with_trailing(weight_trailing)}};
  if (node.input(2)) way.push_back({2, scale.with_trailing(0)});
  return {way};
}

}  // namespace

AxisNumbers AxisNumbers::inverse() const {
  AxisNumbers result = *this;
  for (double& number : result.numbers) number = 1 / number;
  return result;
}

bool AxisNumbers::fits(const Value* value, const Rewriter& rewriter) const {
  if (is_scalar()) return true;
  const Dims* dims = rewriter.shape(value);
  return dims && dims->size() > trailing &&
         (*dims)[dims->size() - 1 - trailing] == static_cast<int64_t>(numbers.size());
}

Value* AxisNumbers::as_constant(const Value* like, Rewriter& rewriter) const {
  std::vector<int64_t> dims(is_scalar() ? 0 : trailing + 1, 1);
  if (!dims.empty()) dims.front() = std::ssize(numbers);
  return add_numbers(rewriter.dtype(like), dims, numbers, rewriter);
}

std::vector<Way> ways_to_scale(const Node& node, const AxisNumbers& scale, Rewriter& rewriter) {
  if (node.outputs().size() != 1) return {};
  if (node.op().is("Neg")) return through_first(scale);
  if (is_one_of(node, {"Relu", "LeakyRelu"})) {
    return std::ranges::min(scale.numbers) > 0 ? through_first(scale) : std::vector<Way>();
  }
  if (node.op().is("Transpose")) {
    return scale.is_scalar() ? through_first(scale) : through_transpose(node, scale, rewriter);
  }
  if (is_one_of(node, {"Reshape", "Flatten", "Squeeze", "Unsqueeze"})) {
    return scale.is_scalar() ? through_first(scale) : through_reshape(node, scale, rewriter);
  }
  if (is_one_of(node, {"Slice", "Expand", "Gather", "Tile", "ReduceSum", "ReduceMean",
                       "AveragePool", "GlobalAveragePool"})) {
    return scale.is_scalar() ? through_first(scale) : std::vector<Way>();
  }
  if (is_one_of(node, {"Add", "Sub", "Sum"}) || (node.op().is("Concat") && scale.is_scalar())) {
    Way way;
    for (size_t i = 0; i < node.inputs().size(); ++i) way.push_back({i, scale});
    return {way};
  }
  if (is_one_of(node, {"Mul", "Div"})) return through_product(node, scale, rewriter);
  if (node.op().is("MatMul")) return through_matmul(node, scale, rewriter);
  if (node.op().is("Gemm")) {
    return into_parameters(node, scale, 0, rewriter.call(node).int_attr("transB") != 0 ? 1 : 0);
  }
  if (is_one_of(node, {"LayerNormalization", "RMSNormalization"})) {
    return into_parameters(node, scale, 0, 0);
  }
  const Dims* dims = rewriter.shape(node.output());
  if (!dims || dims->size() < 2 || !is_one_of(node, {"Conv", "InstanceNormalization"})) return {};
  return into_parameters(node, scale, dims->size() - 2,
                         node.op().is("Conv") ? dims->size() - 1 : 0);
}

std::vector<Way> ways_to_scale_parts(const Node& split, Span<double> factors, Rewriter& rewriter) {
  if (std::ranges::count(factors, factors.front()) == std::ssize(factors)) {
    return through_first({{factors.front()}});
  }
  const Dims* whole = rewriter.shape(split.input(0));
  if (!whole) return {};
  const size_t axis = normalize_axis(rewriter.call(split).int_attr("axis", 0), whole->size());
  if (!small_size((*whole)[axis])) return {};
  AxisNumbers scale{{}, whole->size() - 1 - axis};
  for (size_t i = 0; i < factors.size(); ++i) {
    const Dims* part = rewriter.shape(split.output(i));
    const auto size = part && part->size() > axis ? small_size((*part)[axis]) : std::nullopt;
    if (!size) return {};
    scale.numbers.insert(scale.numbers.end(), *size, factors[i]);
  }
  return through_first(scale);
}

}  // namespace onnxkit::arithmetic

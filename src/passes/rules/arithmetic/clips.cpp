// Clip, Relu, Min and Max with constant bounds. All of them pass a NaN on.

#include <algorithm>
#include <cmath>
#include <limits>

#include "passes/rules/arithmetic/operands.h"
#include "passes/rules/arithmetic/rules.h"

namespace onnxkit::arithmetic {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kLargestFloat16 = 65504;
constexpr int64_t kFirstOpsetWithBoundInputs = 11;
constexpr int64_t kFirstOpsetWithAnyClipType = 12;

struct Interval {
  double low;
  double high;

  bool operator==(const Interval&) const = default;
};

struct Clamp {
  size_t operand;
  Interval bounds;
};

Interval around_zero(double high) { return {-high, high}; }

// Nothing for 64-bit integers, which ONNX Runtime compares wrongly from 2^31 on.
std::optional<Interval> finite_range(DataType dtype) {
  if (dtype == DataType::kFloat) return around_zero(std::numeric_limits<float>::max());
  if (dtype == DataType::kDouble) return around_zero(std::numeric_limits<double>::max());
  if (dtype == DataType::kFloat16) return around_zero(kLargestFloat16);
  if (!is_integer(dtype) || bit_width(dtype) > 32) return std::nullopt;
  const double count = std::ldexp(1, bit_width(dtype));
  return is_signed(dtype) ? Interval{-count / 2, count / 2 - 1} : Interval{0, count - 1};
}

Interval whole_range(DataType dtype) {
  return is_floating_point(dtype) ? around_zero(kInfinity) : *finite_range(dtype);
}

// A bound that is absent is the largest finite number, so it does change an infinity.
std::optional<Interval> clip_bounds(const Node& node, DataType dtype, Rewriter& rewriter) {
  const Interval finite = *finite_range(dtype);
  std::optional<double> low = finite.low;
  std::optional<double> high = finite.high;
  if (rewriter.opset() < kFirstOpsetWithBoundInputs) {
    if (dtype != DataType::kFloat) return std::nullopt;
    const OpCall& call = rewriter.call(node);
    if (call.attr("min")) low = call.float_attr("min");
    if (call.attr("max")) high = call.float_attr("max");
  }
  if (node.input(1)) low = uniform_value(node.input(1), rewriter);
  if (node.input(2)) high = uniform_value(node.input(2), rewriter);
  if (!low || !high || std::isnan(*low) || std::isnan(*high)) return std::nullopt;
  return Interval{std::min(*low, *high), *high};
}

std::optional<Clamp> clamp_of(const Node* node, Rewriter& rewriter) {
  if (!node || !is_one_of(*node, {"Clip", "Relu", "Min", "Max"})) return std::nullopt;
  const DataType dtype = rewriter.dtype(node->output());
  if (!finite_range(dtype)) return std::nullopt;
  const Interval whole = whole_range(dtype);
  if (node->op().is("Relu")) return Clamp{0, {0, whole.high}};
  if (node->op().is("Clip")) {
    const auto bounds = clip_bounds(*node, dtype, rewriter);
    return bounds ? std::optional(Clamp{0, *bounds}) : std::nullopt;
  }
  for (size_t side = 0; node->inputs().size() == 2 && side < 2; ++side) {
    const Value* other = node->input(1 - side);
    const auto bound = fill_value(other, rewriter);
    if (!bound || !broadcasts_into(other, node->input(side), rewriter)) continue;
    return Clamp{side,
                 node->op().is("Min") ? Interval{whole.low, *bound} : Interval{*bound, whole.high}};
  }
  return std::nullopt;
}

bool replace_with_clip(const Node& node, Value* x, Interval bounds, Rewriter& rewriter) {
  const DataType dtype = rewriter.dtype(node.output());
  if (dtype != DataType::kFloat && rewriter.opset() < kFirstOpsetWithAnyClipType) return false;
  if (rewriter.opset() < kFirstOpsetWithBoundInputs) {
    return rewriter.replace(
        node, "Clip", {x}, {Attr::of_float("min", bounds.low), Attr::of_float("max", bounds.high)});
  }
  return rewriter.replace(node, "Clip",
                          {x, add_numbers(dtype, {}, {bounds.low}, rewriter),
                           add_numbers(dtype, {}, {bounds.high}, rewriter)});
}

}  // namespace

// Clip(x, -inf, inf), Min(x, inf) -> x
bool remove_noop_clip(const Node& node, Rewriter& rewriter) {
  const auto clamp = clamp_of(&node, rewriter);
  return clamp && clamp->bounds == whole_range(rewriter.dtype(node.output())) &&
         bypass(node, rewriter, clamp->operand);
}

// Clip(Clip(x, a, b), c, d) -> Clip(x, Clip(a, c, d), Clip(b, c, d))
//
// That holds for ranges that do not overlap too.
bool merge_clips(const Node& node, Rewriter& rewriter) {
  const auto outer = clamp_of(&node, rewriter);
  const Node* before = outer ? rewriter.producer(node.input(outer->operand)) : nullptr;
  const auto inner = clamp_of(before, rewriter);
  if (!inner) return false;
  const auto [low, high] = outer->bounds;
  const Interval both{std::clamp(inner->bounds.low, low, high),
                      std::clamp(inner->bounds.high, low, high)};
  if (both == inner->bounds) return bypass(node, rewriter, outer->operand);
  if (!rewriter.has_one_use(before->output())) return false;
  Value* x = before->input(inner->operand);
  return both == outer->bounds ? update_input(node, rewriter, outer->operand, x)
                               : replace_with_clip(node, x, both, rewriter);
}

}  // namespace onnxkit::arithmetic

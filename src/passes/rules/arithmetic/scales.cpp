// Constant factors go into the neighbouring weights.

#include <algorithm>
#include <cmath>

#include "passes/rules/arithmetic/region.h"
#include "passes/rules/arithmetic/rules.h"

namespace onnxkit::arithmetic {
namespace {

constexpr size_t kMostScaledReaders = 16;

struct Scaling {
  Value* x;
  AxisNumbers scale;
};

// The constant of a step, if it varies along one axis at most and leaves the shape as it is.
std::optional<AxisNumbers> axis_numbers(const ConstantStep& step, const Rewriter& rewriter) {
  const Tensor& tensor = *rewriter.constant(step.constant);
  const auto dims = tensor.dims();
  const auto is_long = [](int64_t size) { return size != 1; };
  if (!is_wide_float(tensor.dtype()) || std::ranges::count_if(dims, is_long) > 1 ||
      !broadcasts_into(step.constant, step.x, rewriter)) {
    return std::nullopt;
  }
  auto numbers = small_numbers(step.constant, rewriter);
  if (!numbers) return std::nullopt;
  const auto trailing = std::find_if(dims.rbegin(), dims.rend(), is_long) - dims.rbegin();
  const AxisNumbers result =
      AxisNumbers{std::move(*numbers)}.with_trailing(static_cast<size_t>(trailing));
  return result.fits(step.x, rewriter) ? std::optional(result) : std::nullopt;
}

std::optional<Scaling> scaling_of(const Node* node, Rewriter& rewriter) {
  const auto step = factor_step(node, rewriter);
  const auto scale = step ? axis_numbers(*step, rewriter) : std::nullopt;
  if (!scale || !std::ranges::all_of(scale->numbers, is_moderate)) return std::nullopt;
  return Scaling{step->x, step->is_inverse ? scale->inverse() : *scale};
}

bool fold_backwards(const Node& node, bool is_scalar, Rewriter& rewriter) {
  const auto scaling = scaling_of(&node, rewriter);
  if (!scaling || scaling->scale.is_scalar() != is_scalar) return false;
  // The fusions decide about these.
  const Node* source = rewriter.producer(scaling->x);
  if (!source || is_one_of(*source, {"Conv", "Gemm"})) return false;
  Value* scaled = scaled_at_source(scaling->x, scaling->scale, node, rewriter);
  return scaled && rewriter.replace(node, scaled);
}

// Whether it multiplies its first input, along the last axis, by weights that only it reads.
bool has_own_weights(const Node& node, Rewriter& rewriter) {
  if (!is_one_of(node, {"MatMul", "Gemm"}) || !rewriter.can_match(node)) return false;
  const Value* weights = node.input(1);
  return rewriter.constant(weights) && rewriter.constant(weights)->dims().size() >= 2 &&
         rewriter.call(node).int_attr("transA", 0) == 0 && rewriter.has_one_use(weights) &&
         rewriter.affords_copy(weights) && can_scale_weights(weights, rewriter);
}

// This succeeds at the last of the readers, when all of them have been reached.
bool fold_forwards(const Node& node, bool is_norm_weight, Rewriter& rewriter) {
  const Value* scaled = node.input(0);
  const auto step = factor_step(rewriter.producer(scaled), rewriter);
  if (!step || is_normalized(step->x, rewriter) != is_norm_weight) return false;
  const auto scaling = scaling_of(rewriter.producer(scaled), rewriter);
  if (!scaling || scaling->scale.trailing > 0) return false;
  std::vector<const Node*> readers;
  size_t seen = 0;
  for (const Use use : scaled->uses()) {
    if (++seen > kMostScaledReaders) break;
    if (use.index == 0 && has_own_weights(*use.node, rewriter)) readers.push_back(use.node);
  }
  if (!rewriter.has_uses(scaled, readers.size())) return false;

  std::vector<Value*> weights;
  for (const Node* reader : readers) {
    const bool is_transposed = rewriter.call(*reader).int_attr("transB", 0) != 0;
    Value* factor =
        scaling->scale.with_trailing(is_transposed ? 0 : 1).as_constant(scaled, rewriter);
    weights.push_back(rewriter.fold("Mul", {reader->input(1), factor}));
    if (!weights.back()) return false;
  }
  bool has_changed = false;
  for (size_t i = 0; i < readers.size(); ++i) {
    rewriter.insert_before(*readers[i]);
    has_changed |= rewriter.update(*readers[i], {scaling->x, weights[i], readers[i]->input(2)});
  }
  return has_changed;
}

}  // namespace

// MatMul(Transpose(MatMul(x, w) + b), k) * s -> MatMul(Transpose(MatMul(x, w * s) + b * s), k)
bool fold_scalar_scale(const Node& node, Rewriter& rewriter) {
  return fold_backwards(node, true, rewriter);
}

// (MatMul(x, w) + b) * s[n] -> MatMul(x, w * s) + b * s
// LayerNormalization(x, w, b) * s[n] -> LayerNormalization(x, w * s, b * s)
bool fold_channel_scale(const Node& node, Rewriter& rewriter) {
  return fold_backwards(node, false, rewriter);
}

// MatMul(MatMul(x, w), k * s) -> MatMul(MatMul(x, w * s), k)
//
// For keys that come from a cache, or that the model returns.
bool fold_operand_scale(const Node& node, Rewriter& rewriter) {
  for (size_t side = 0; side < 2; ++side) {
    const auto scaling = scaling_of(rewriter.producer(node.input(side)), rewriter);
    if (!scaling || !scaling->scale.is_scalar() || !rewriter.has_one_use(node.input(side)))
      continue;
    Value* other = scaled_at_source(node.input(1 - side), scaling->scale, node, rewriter);
    if (!other) continue;
    // The operand is read anew, since it may have been a part of a Split that was rebuilt.
    Value* x = factor_step(node.input(side)->producer(), rewriter)->x;
    return rewriter.update(node, {side == 0 ? x : other, side == 0 ? other : x});
  }
  return false;
}

// MatMul(x * s[k], w) -> MatMul(x, s[k,1] * w), for all readers of the product at once
bool fold_input_scale(const Node& node, Rewriter& rewriter) {
  return fold_forwards(node, false, rewriter);
}

// The same after x / Sqrt(y). No default: ONNX Runtime fuses such a normalization only with its
// weight, and is slower without.
bool fold_normalization_weight(const Node& node, Rewriter& rewriter) {
  return fold_forwards(node, true, rewriter);
}

}  // namespace onnxkit::arithmetic

// LayerNormalization and RMSNormalization. The core is fused first, with a scale of ones. The
// Casts, the scale and the bias that follow it are then taken in one by one.
//
// Only float is matched, because that is what both operators compute in.

#include <algorithm>

#include "passes/rules/building.h"
#include "passes/rules/fusion/matching.h"
#include "passes/rules/fusion/parameters.h"
#include "passes/rules/fusion/rules.h"

namespace onnxkit::fusion {
namespace {

/// Sqrt(ReduceMean(x * x) + epsilon), over the axes from `axis` on.
struct RootMeanSquare {
  Value* x;
  size_t axis;
  double epsilon;
};

// The first axis of a mean over the last ones.
std::optional<size_t> first_averaged(const std::optional<Reduction>& mean) {
  if (!mean || !std::ranges::is_sorted(mean->is_reduced)) return std::nullopt;
  return static_cast<size_t>(std::ranges::count(mean->is_reduced, false));
}

// `root` is a Sqrt, or a Pow with the exponent given.
std::optional<RootMeanSquare> root_mean_square(const Value* root, double exponent,
                                               Rewriter& rewriter) {
  const Node* node = rewriter.producer(root);
  if (!node) return std::nullopt;
  const bool is_root = node->op().is("Pow")
                           ? scalar_beside(node->input(1), node->input(0), rewriter) == exponent
                           : node->op().is("Sqrt") && exponent > 0;
  if (!is_root || !rewriter.has_one_use(root)) return std::nullopt;
  const Node* add = rewriter.sole_producer(node->input(0), "Add");
  const auto sum = add ? split_scalar(*add, rewriter) : std::nullopt;
  if (!sum || sum->number <= 0) return std::nullopt;
  const auto mean = kept_reduction(rewriter.sole_producer(sum->x, "ReduceMean"), rewriter);
  const auto axis = first_averaged(mean);
  Value* x = axis ? squared_operand(mean->x, rewriter) : nullptr;
  if (rewriter.dtype(x) != DataType::kFloat) return std::nullopt;
  return RootMeanSquare{x, *axis, sum->number};
}

// Takes the division by a root mean square out of a product.
std::optional<RootMeanSquare> take_root(Product& product, Rewriter& rewriter) {
  if (product.divisors.size() == 1) {
    const auto root = root_mean_square(product.divisors.front(), 0.5, rewriter);
    if (root) product.divisors.clear();
    return root;
  }
  for (size_t i = 0; product.divisors.empty() && i < product.factors.size(); ++i) {
    if (const auto root = root_mean_square(product.factors[i], -0.5, rewriter)) {
      product.factors.erase(product.factors.begin() + static_cast<ptrdiff_t>(i));
      return root;
    }
  }
  return std::nullopt;
}

bool take_factor(Product& product, const Value* factor) {
  const auto found = std::ranges::find(product.factors, factor);
  if (found == product.factors.end()) return false;
  product.factors.erase(found);
  return true;
}

// The Sub, if `value` is x - ReduceMean(x) over the axes from `axis` on.
const Node* centering(const Value* value, size_t axis, Rewriter& rewriter) {
  const Node* sub = rewriter.producer(value, "Sub");
  if (!sub) return nullptr;
  const auto mean = kept_reduction(rewriter.producer(sub->input(1), "ReduceMean"), rewriter);
  return first_averaged(mean) == axis && mean->x == sub->input(0) ? sub : nullptr;
}

// The sizes of the axes from `axis` on. ONNX Runtime refuses to normalize nothing.
std::optional<std::vector<int64_t>> normalized_sizes(const Value* x, size_t axis,
                                                     const Rewriter& rewriter) {
  const Dims* dims = rewriter.shape(x);
  if (!dims) return std::nullopt;
  const Dims last(dims->begin() + static_cast<ptrdiff_t>(axis), dims->end());
  const int64_t count = product(last).number().value_or(0);
  if (count < 1 || count > kMostParameters) return std::nullopt;
  return Fact::tensor(DataType::kFloat, last).static_shape();
}

Value* filled(DataType dtype, const std::vector<int64_t>& sizes, double number,
              Rewriter& rewriter) {
  if (!rewriter.affords_reading(element_count(sizes))) return nullptr;
  return add_parameters(dtype, sizes, std::vector(element_count(sizes), number), "scale", rewriter);
}

// The normalization of `x`, times what is left of a product.
Value* add_normalization(OpId op, Value* x, const RootMeanSquare& root, const Product& rest,
                         Rewriter& rewriter) {
  const auto sizes = normalized_sizes(x, root.axis, rewriter);
  if (!sizes || rest.factors.size() > 1) return nullptr;
  Value* scale = filled(DataType::kFloat, *sizes, rest.coefficient, rewriter);
  if (!scale) return nullptr;
  Value* y = rewriter.add(op, {x, scale},
                          {Attr::of_int("axis", -static_cast<int64_t>(sizes->size())),
                           Attr::of_float("epsilon", root.epsilon)});
  return rest.factors.empty() ? y : rewriter.add("Mul", {y, rest.factors.front()});
}

// The operand of a binary node that is not `operand`; null if neither is.
Value* other_operand(const Node& node, const Value* operand) {
  if (node.input(0) == operand) return node.input(1);
  return node.input(1) == operand ? node.input(0) : nullptr;
}

// TensorFlow's form: x * r + (bias - mean * r), where r = scale / Sqrt(variance + epsilon).
Value* fuse_distributed(const Value* left, const Value* right, Rewriter& rewriter) {
  const Node* sub = rewriter.sole_producer(right, "Sub");
  const Node* of_x = sub ? rewriter.sole_producer(left, "Mul") : nullptr;
  const Node* of_mean = of_x ? rewriter.sole_producer(sub->input(1), "Mul") : nullptr;
  for (size_t i = 0; of_mean && i < 2; ++i) {
    const Value* r = of_x->input(i);
    const Value* mean = other_operand(*of_mean, r);
    if (!mean || !rewriter.producer(r) || !rewriter.has_uses(r, 2)) continue;
    Product rest = product_of(*rewriter.producer(r), rewriter);
    const auto root = take_root(rest, rewriter);
    const Node* centered = root ? centering(root->x, root->axis, rewriter) : nullptr;
    Value* x = of_x->input(1 - i);
    if (!centered || centered->input(0) != x || centered->input(1) != mean) continue;
    Value* y = add_normalization("LayerNormalization", x, *root, rest, rewriter);
    return y ? rewriter.add("Add", {y, sub->input(0)}) : nullptr;
  }
  return nullptr;
}

const Node* sole_normalization(const Value* value, Rewriter& rewriter) {
  const Node* node = rewriter.sole_producer(value, "LayerNormalization");
  if (!node) node = rewriter.sole_producer(value, "RMSNormalization");
  return node && node->outputs().size() == 1 && rewriter.shape(node->input(0)) &&
                 !reads_quantized(*node)
             ? node
             : nullptr;
}

size_t axis_of(const Node& normalization, Rewriter& rewriter) {
  return normalize_axis(rewriter.call(normalization).int_attr("axis"),
                        rewriter.shape(normalization.input(0))->size());
}

bool is_plain(const Node& normalization, const Rewriter& rewriter) {
  return !normalization.input(2) && uniform_value(normalization.input(1), rewriter) == 1;
}

// The scale and the bias of `normalization` once it also does what `node` does with `operand`.
// Empty if it cannot.
std::vector<Value*> merged_parameters(const Node& node, const Node& normalization, Value* operand,
                                      Rewriter& rewriter) {
  const Value* y = normalization.output();
  const size_t axis = axis_of(normalization, rewriter);
  const auto sizes = normalized_sizes(y, axis, rewriter);
  if (!sizes) return {};
  Value* old_scale = normalization.input(1);
  Value* old_bias = normalization.input(2);
  const bool takes_bias = normalization.op().is("LayerNormalization");
  if (rewriter.fact(operand).static_shape() == sizes) {
    if (node.op().is("Mul") && is_plain(normalization, rewriter)) return {operand, nullptr};
    if (node.op().is("Add") && takes_bias && !old_bias) return {old_scale, operand};
  }
  const size_t rank = axis + sizes->size();
  const auto affine = affine_of(node, axis, rank, rewriter);
  if (!affine || (affine->shifts() && !takes_bias)) return {};
  const auto scale = along_axes(old_scale, y, axis, rank, rewriter);
  const auto bias = parameters_of(old_bias, affine->scale.size(), rewriter);
  if (!scale || !bias || (old_bias && !along_axes(old_bias, y, axis, rank, rewriter))) return {};
  const DataType dtype = rewriter.dtype(y);
  std::vector<Value*> merged{
      add_parameters(dtype, *sizes, scaled(*scale, *affine), "scale", rewriter)};
  if (old_bias || affine->shifts()) {
    merged.push_back(add_parameters(dtype, *sizes, mapped(*bias, *affine), "bias", rewriter));
  }
  if (std::ranges::count(merged, nullptr) > 0) return {};
  merged.resize(2);
  return merged;
}

}  // namespace

// d / Sqrt(ReduceMean(d * d) + epsilon), where d = x - ReduceMean(x) -> LayerNormalization(x)
bool fuse_layer_normalization(const Node& node, Rewriter& rewriter) {
  if (rewriter.opset() < 17 || rewriter.dtype(node.output()) != DataType::kFloat) return false;
  Value* y = nullptr;
  if (node.op().is("Add")) {
    y = fuse_distributed(node.input(0), node.input(1), rewriter);
    if (!y) y = fuse_distributed(node.input(1), node.input(0), rewriter);
  } else {
    Product rest = product_of(node, rewriter);
    const auto root = take_root(rest, rewriter);
    const Node* centered = root ? centering(root->x, root->axis, rewriter) : nullptr;
    if (!centered || !take_factor(rest, root->x)) return false;
    y = add_normalization("LayerNormalization", centered->input(0), *root, rest, rewriter);
  }
  return y && rewriter.replace(node, y);
}

// x / Sqrt(ReduceMean(x * x) + epsilon) -> RMSNormalization(x)
bool fuse_rms_normalization(const Node& node, Rewriter& rewriter) {
  if (rewriter.opset() < 23) return false;
  Product rest = product_of(node, rewriter);
  const auto root = take_root(rest, rewriter);
  if (!root || !take_factor(rest, root->x)) return false;
  Value* y = add_normalization("RMSNormalization", root->x, *root, rest, rewriter);
  return y && rewriter.replace(node, y);
}

// LayerNormalization(x, s, b) * c -> LayerNormalization(x, s * c, b * c)
// LayerNormalization(x, s, b) + c -> LayerNormalization(x, s, b + c)
bool fuse_normalization_affine(const Node& node, Rewriter& rewriter) {
  for (size_t i = 0; i < 2; ++i) {
    const Node* normalization = sole_normalization(node.input(i), rewriter);
    if (!normalization) continue;
    const auto merged = merged_parameters(node, *normalization, node.input(1 - i), rewriter);
    if (merged.empty()) continue;
    const Node& heir =
        rewriter.add_like(*normalization, {normalization->input(0), merged[0], merged[1]});
    return rewriter.replace(node, heir.output());
  }
  return false;
}

// Cast<float16>(LayerNormalization(Cast<float>(x), ones)) -> LayerNormalization(x, ones)
//
// These Casts are what stash_type = 1 stands for. A scale or a bias between them would be rounded.
bool fuse_normalization_casts(const Node& node, Rewriter& rewriter) {
  if (rewriter.dtype(node.output()) != DataType::kFloat16) return false;
  const Node* normalization = sole_normalization(node.input(0), rewriter);
  const Node* cast = normalization ? rewriter.producer(normalization->input(0), "Cast") : nullptr;
  if (!cast || rewriter.dtype(cast->input(0)) != DataType::kFloat16 ||
      rewriter.dtype(cast->output()) != DataType::kFloat || !is_plain(*normalization, rewriter) ||
      rewriter.call(*normalization).dtype_attr("stash_type") != DataType::kFloat) {
    return false;
  }
  const auto sizes = normalized_sizes(cast->output(), axis_of(*normalization, rewriter), rewriter);
  if (!sizes) return false;
  Value* ones = filled(DataType::kFloat16, *sizes, 1, rewriter);
  return ones &&
         rewriter.replace(node, rewriter.add_like(*normalization, {cast->input(0), ones}).output());
}

}  // namespace onnxkit::fusion

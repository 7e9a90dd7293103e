// Inference has checked the arguments and given the shapes of the results, so neither is done
// again.

#include "ops/deferred/operator_recipes.h"

#include <algorithm>
#include <array>

#include "ops/arguments.h"
#include "tensor/recipes/concat.h"
#include "tensor/recipes/elementwise.h"
#include "tensor/recipes/view.h"

namespace onnxkit {
namespace {

struct RecipeCall {
  const OpCall& call;
  const std::function<StoragePtr(const Tensor&)>& storage_of;
  // Of the outputs, none of which is empty.
  DataType dtype;
  std::vector<std::vector<int64_t>> shapes;

  const Tensor& tensor(size_t input) const { return *call.input(input).constant; }
  StoragePtr storage(size_t input) const { return storage_of(tensor(input)); }
  View view(size_t input) const {
    return {storage(input), static_cast<size_t>(bit_width(dtype) / 8), tensor(input).dims()};
  }
  StoragePtr broadcast(size_t input) const {
    if (tensor(input).element_count() == element_count(shapes[0])) return storage(input);
    return view(input).broadcast(shapes[0]).storage();
  }
};

using Recipes = std::vector<StoragePtr>;

Recipes same_bytes_recipe(const RecipeCall& node) { return {node.storage(0)}; }

Recipes expand_recipe(const RecipeCall& node) { return {node.broadcast(0)}; }

Recipes transpose_recipe(const RecipeCall& node) {
  const auto permutation = permutation_of(node.call);
  if (!permutation) return {};
  return {node.view(0).transpose(*permutation).storage()};
}

Recipes slice_recipe(const RecipeCall& node) {
  const auto slices = slices_of(node.call);
  if (!slices) return {};
  View view = node.view(0);
  for (const AxisSlice& slice : *slices) {
    const auto range = slice_range(slice, node.tensor(0).dims()[slice.axis]);
    if (!range) return {};
    view.slice(slice.axis, range->first, range->step, range->count);
  }
  return {view.storage()};
}

Recipes split_recipe(const RecipeCall& node) {
  const size_t axis = normalize_axis(node.call.int_attr("axis", 0), node.shapes[0].size());
  const View whole = node.view(0);
  Recipes parts;
  int64_t first = 0;
  for (const std::vector<int64_t>& shape : node.shapes) {
    parts.push_back(View(whole).slice(axis, first, 1, shape[axis]).storage());
    first += shape[axis];
  }
  return parts;
}

Recipes concat_recipe(const RecipeCall& node) {
  if (!node.call.attr("axis")) return {};
  const size_t axis = normalize_axis(node.call.int_attr("axis"), node.shapes[0].size());
  Recipes parts;
  for (size_t i = 0; i < node.call.input_count(); ++i) {
    if (!node.call.has_input(i) || node.call.dtype(i) != node.dtype) return {};
    parts.push_back(node.storage(i));
  }
  return {concatenated(parts, element_count(std::span(node.shapes[0]).first(axis)))};
}

Recipes cast_recipe(const RecipeCall& node) {
  if (!has_vector_code(node.call.dtype(0))) return {};
  return {converted(node.storage(0), node.call.dtype(0), node.dtype)};
}

Recipes negation_recipe(const RecipeCall& node) {
  return {combined(FloatOp::kNeg, node.dtype, node.storage(0), nullptr)};
}

template <FloatOp kOp>
Recipes arithmetic_recipe(const RecipeCall& node) {
  // Before opset 7, attributes say how the operands are aligned.
  if (node.call.opset() < 7 || node.call.dtype(1) != node.dtype) return {};
  return {combined(kOp, node.dtype, node.broadcast(0), node.broadcast(1))};
}

bool has_byte_layout(DataType dtype) { return bit_width(dtype) > 0; }
bool is_movable(DataType dtype) { return bit_width(dtype) >= 8 && bit_width(dtype) <= 64; }
bool is_computable(DataType dtype) { return has_vector_code(dtype); }

struct RecipeRule {
  std::string_view op;
  bool (*covers)(DataType result);
  Recipes (*make)(const RecipeCall&);
};

constexpr auto kRecipeRules = std::to_array<RecipeRule>({
    {"Reshape", has_byte_layout, same_bytes_recipe},
    {"Squeeze", has_byte_layout, same_bytes_recipe},
    {"Unsqueeze", has_byte_layout, same_bytes_recipe},
    {"Flatten", has_byte_layout, same_bytes_recipe},
    {"Identity", has_byte_layout, same_bytes_recipe},
    {"Transpose", is_movable, transpose_recipe},
    {"Slice", is_movable, slice_recipe},
    {"Split", is_movable, split_recipe},
    {"Expand", is_movable, expand_recipe},
    {"Concat", is_movable, concat_recipe},
    {"Cast", is_computable, cast_recipe},
    {"CastLike", is_computable, cast_recipe},
    {"Neg", is_computable, negation_recipe},
    {"Add", is_computable, arithmetic_recipe<FloatOp::kAdd>},
    {"Sub", is_computable, arithmetic_recipe<FloatOp::kSub>},
    {"Mul", is_computable, arithmetic_recipe<FloatOp::kMul>},
    {"Div", is_computable, arithmetic_recipe<FloatOp::kDiv>},
});

}  // namespace

std::vector<Ref<Tensor>> recipes_for(const OpCall& call, Span<const Fact*> outputs,
                                     const std::function<StoragePtr(const Tensor&)>& inputs) {
  const OpId op = call.node().op();
  const auto rule = std::ranges::find(kRecipeRules, op.type(), &RecipeRule::op);
  if (!op.in_standard_domain() || rule == kRecipeRules.end() || outputs.empty() ||
      !call.has_input(0)) {
    return {};
  }
  RecipeCall node{call, inputs, outputs[0]->dtype, {}};
  if (!rule->covers(node.dtype)) return {};
  for (const Fact* output : outputs) {
    auto shape = output->container ? std::nullopt : output->static_shape();
    if (!shape || element_count(*shape) == 0) return {};
    node.shapes.push_back(std::move(*shape));
  }
  std::vector<Ref<Tensor>> results;
  for (StoragePtr& recipe : rule->make(node)) {
    const size_t index = results.size();
    results.push_back(call.has_output(index)
                          ? Tensor::create(node.dtype, node.shapes[index], std::move(recipe))
                          : nullptr);
  }
  return results;
}

}  // namespace onnxkit

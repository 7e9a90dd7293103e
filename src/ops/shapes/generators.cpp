#include "ops/shapes/operands.h"

namespace onnxkit {
namespace {

void random_rule(ShapeContext& context) {
  context.output() = Fact::tensor(context.dtype_attr("dtype"), sizes_attr(context, "shape"));
}

void generated_like_rule(ShapeContext& context) {
  const DataType dtype = context.attr("dtype") ? context.dtype_attr("dtype") : context.dtype(0);
  context.output() = Fact::tensor(dtype, context.input(0).shape);
}

void eye_like_rule(ShapeContext& context) {
  generated_like_rule(context);
  context.output().shape = context.shape_of_rank(0, 2);
}

void multinomial_rule(ShapeContext& context) {
  const Expr samples = context.int_attr("sample_size");
  context.require_at_least(samples, 0, "attribute 'sample_size'");
  context.output() =
      Fact::tensor(context.dtype_attr("dtype"), Dims{context.shape_of_rank(0, 2)[0], samples});
}

void one_hot_rule(ShapeContext& context) {
  match_shape(context, 2, {2}, "the off and on values and those given");
  // A depth with a fraction is cut to a whole number.
  const auto real = is_floating_point(context.dtype(1)) ? context.reals(1) : std::nullopt;
  const bool is_real = real && real->size() == 1 && real->front() >= 0 && real->front() < 0x1p62;
  const Expr depth =
      is_real ? Expr(static_cast<int64_t>(real->front())) : size_operand(context, 1, "depth");
  const Dims* indices = context.shape(0);
  if (!indices) return;
  Dims shape = *indices;
  shape.insert(shape.begin() + normalize_axis(context.int_attr("axis"), shape.size() + 1), depth);
  context.output().shape = std::move(shape);
}

}  // namespace

void add_generator_rules(ShapeRuleTable& table) {
  table.add({"RandomNormal", "RandomUniform"}, random_rule);
  table.add({"Bernoulli", "RandomNormalLike", "RandomUniformLike"}, generated_like_rule);
  table.add({"Multinomial"}, multinomial_rule);
  table.add({"EyeLike"}, eye_like_rule);
  table.add({"OneHot"}, one_hot_rule);
}

}  // namespace onnxkit

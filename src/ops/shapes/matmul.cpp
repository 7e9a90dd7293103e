#include <algorithm>
#include <utility>

#include "ops/shapes/operands.h"

namespace onnxkit {
namespace {

constexpr std::string_view kInnerSizes = "the inner sizes of the product";

/// By the rules of numpy.matmul. Neither is a scalar.
Dims matrix_product(ShapeContext& context, const Dims& a, const Dims& b) {
  const auto batch = [](const Dims& dims) {
    return Dims(dims.begin(), dims.end() - std::min<size_t>(dims.size(), 2));
  };
  context.require_equal(a.back(), b.size() == 1 ? b[0] : b[b.size() - 2], kInnerSizes);
  Dims shape = b.size() <= 2 ? batch(a) : context.broadcast(batch(a), batch(b));
  if (a.size() > 1) shape.push_back(a[a.size() - 2]);
  if (b.size() > 1) shape.push_back(b.back());
  return shape;
}

template <size_t B>
void matmul_rule(ShapeContext& context) {
  const Dims* a = ranked_shape(context, 0, 1);
  const Dims* b = ranked_shape(context, B, 1);
  if (a && b) context.output().shape = matrix_product(context, *a, *b);
}

Dims transposed_if(bool condition, Dims dims) {
  if (condition && dims.size() > 1) std::swap(dims[dims.size() - 2], dims.back());
  return dims;
}

template <size_t B, size_t C>
void gemm_rule(ShapeContext& context) {
  const bool takes_any_rank = context.schema() && context.opset() >= 29;
  const Dims b = transposed_if(context.int_attr("transB", 0), context.shape_of_rank(B, 2));
  if (takes_any_rank && !ranked_shape(context, 0, 1)) return;
  Dims shape = transposed_if(context.int_attr("transA", 0),
                             takes_any_rank ? *context.shape(0) : context.shape_of_rank(0, 2));
  context.require_equal(shape.back(), b[0], kInnerSizes);
  shape.back() = b[1];
  if (const Dims* bias = context.shape(C)) context.require_broadcastable(*bias, shape, "the bias");
  context.output().shape = std::move(shape);
}

void quantized_gemm_rule(ShapeContext& context) {
  context.output().dtype = context.has_input(8) ? context.dtype(8) : DataType::kFloat;
  gemm_rule<3, 6>(context);
}

void fused_matmul_rule(ShapeContext& context) {
  if (!ranked_shape(context, 0, 1) || !ranked_shape(context, 1, 1)) return;
  const auto operand = [&](size_t index, std::string_view batch_flag, std::string_view flag) {
    Dims dims = *context.shape(index);
    if (context.int_attr(batch_flag, 0)) {  // The rows come before the batch.
      ranked_shape(context, index, 3);
      std::rotate(dims.begin(), dims.begin() + 1, dims.end() - 1);
    }
    return transposed_if(context.int_attr(flag, 0), std::move(dims));
  };
  const Dims a = operand(0, "transBatchA", "transA");
  context.output().shape = matrix_product(context, a, operand(1, "transBatchB", "transB"));
}

void matmul_nbits_rule(ShapeContext& context) {
  const Dims weights{positive_attr(context, "K"), positive_attr(context, "N")};
  if (const Dims* a = ranked_shape(context, 0, 1)) {
    context.output().shape = matrix_product(context, *a, weights);
  }
}

void grouped_matmul_rule(ShapeContext& context) {
  const Dims tokens = context.shape_of_rank(0, 2);
  const Dims weights = transposed_if(context.int_attr("transB"), context.shape_of_rank(1, 3));
  context.require_equal(tokens[1], weights[1], kInnerSizes);
  const Dims groups = match_shape(context, 2, {tokens[0], {}}, "the tokens and their groups");
  const Dims bias = match_shape(context, 3, {weights[0], weights[2]}, "the weights and the bias");
  context.output().shape = Dims{groups[0], groups[1], bias[1]};
}

void det_rule(ShapeContext& context) {
  const Dims* shape = ranked_shape(context, 0, 2);
  if (!shape) return;
  context.require_equal((*shape)[shape->size() - 2], shape->back(), "the rows and the columns");
  context.output().shape = Dims(shape->begin(), shape->end() - 2);
}

}  // namespace

void add_matmul_rules(ShapeRuleTable& table) {
  table.add({"MatMul", "MatMulInteger"}, matmul_rule<1>);
  table.add({"QLinearMatMul"}, matmul_rule<3>);
  table.add({"Gemm"}, gemm_rule<1, 2>);
  table.add({"GroupedMatMul"}, grouped_matmul_rule);
  table.add({"Det"}, det_rule);

  table.add({"DynamicQuantizeMatMul"}, typed_like_input<matmul_rule<1>>, kMicrosoftDomain);
  table.add({"MatMulIntegerToFloat"}, typed_like_input<matmul_rule<1>, 2>, kMicrosoftDomain);
  table.add({"FusedMatMul"}, typed_like_input<fused_matmul_rule>, kMicrosoftDomain);
  table.add({"MatMulNBits"}, typed_like_input<matmul_nbits_rule>, kMicrosoftDomain);
  table.add({"FusedGemm"}, typed_like_input<gemm_rule<1, 2>>, kMicrosoftDomain);
  table.add({"QGemm"}, quantized_gemm_rule, kMicrosoftDomain);
  table.add({"MoE", "QMoE"}, typed_like_input<first_input_shape_rule>, kMicrosoftDomain);
}

}  // namespace onnxkit

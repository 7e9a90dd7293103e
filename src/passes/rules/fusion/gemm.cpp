// Products of two matrices.

#include <array>

#include "onnxkit/tensor/elements.h"
#include "ops/arguments.h"
#include "passes/rules/building.h"
#include "passes/rules/fusion/matching.h"
#include "passes/rules/fusion/rules.h"

namespace onnxkit::fusion {
namespace {

/// alpha * operands[0] * operands[1] + beta * addend.
struct Gemm {
  const Node* node;
  std::array<Value*, 2> operands;
  std::array<bool, 2> is_transposed;
  Value* addend;
  double alpha;
  double beta;
};

bool is_matrix(const Value* value, const Rewriter& rewriter) {
  const Dims* dims = rewriter.shape(value);
  return dims && dims->size() == 2;
}

// Of a Gemm, or of a MatMul that could be one. ONNX Runtime has no Gemm for integers.
std::optional<Gemm> gemm_of(const Node* node, Rewriter& rewriter) {
  if (!node || (!node->op().is("Gemm") && !node->op().is("MatMul"))) return std::nullopt;
  const DataType dtype = rewriter.dtype(node->output());
  if ((!is_single_or_half(dtype) && dtype != DataType::kDouble) || reads_quantized(*node) ||
      !is_matrix(node->input(0), rewriter) || !is_matrix(node->input(1), rewriter)) {
    return std::nullopt;
  }
  const OpCall& call = rewriter.call(*node);
  return Gemm{node,
              {node->input(0), node->input(1)},
              {call.int_attr("transA", 0) != 0, call.int_attr("transB", 0) != 0},
              node->input(2),
              call.float_attr("alpha", 1),
              call.float_attr("beta", 1)};
}

bool replace_with_gemm(const Node& node, const Gemm& gemm, Rewriter& rewriter) {
  std::vector<Ref<Attr>> attrs;
  if (gemm.alpha != 1) attrs.push_back(Attr::of_float("alpha", gemm.alpha));
  if (gemm.beta != 1) attrs.push_back(Attr::of_float("beta", gemm.beta));
  if (gemm.is_transposed[0]) attrs.push_back(Attr::of_int("transA", 1));
  if (gemm.is_transposed[1]) attrs.push_back(Attr::of_int("transB", 1));
  Value* addend = gemm.addend;
  if (!addend && rewriter.opset() < 11) {
    const std::vector<double> zero{0};
    addend = rewriter.add_constant(from_doubles(rewriter.dtype(node.output()), {}, zero), "zero");
  }
  return rewriter.replace(node, "Gemm", {gemm.operands[0], gemm.operands[1], addend}, attrs);
}

bool swaps_two_axes(const Node& transpose, Rewriter& rewriter) {
  return permutation_of(rewriter.call(transpose)) == std::vector<int64_t>{1, 0};
}

}  // namespace

// MatMul(a, b) + c -> Gemm(a, b, c)
//
// Unlike an Add, a Gemm cannot broadcast the product to the shape of c.
bool fuse_gemm(const Node& node, Rewriter& rewriter) {
  for (size_t i = 0; i < 2; ++i) {
    auto gemm = gemm_of(rewriter.producer(node.input(i)), rewriter);
    if (!gemm || (gemm->addend && uniform_value(gemm->addend, rewriter) != 0)) continue;
    gemm->addend = node.input(1 - i);
    gemm->beta = 1;
    if (broadcasts_into(gemm->addend, node.input(i), rewriter) &&
        rewriter.has_one_use(node.input(i))) {
      return replace_with_gemm(node, *gemm, rewriter);
    }
  }
  return false;
}

// MatMul(Transpose(a), b) -> Gemm<transA = 1>(a, b)
bool fuse_gemm_transposes(const Node& node, Rewriter& rewriter) {
  auto gemm = gemm_of(&node, rewriter);
  bool has_changed = false;
  for (size_t i = 0; gemm && i < 2; ++i) {
    const Node* transpose = rewriter.producer(node.input(i), "Transpose");
    if (!transpose || reads_quantized(*transpose) || !swaps_two_axes(*transpose, rewriter))
      continue;
    gemm->operands[i] = transpose->input(0);
    gemm->is_transposed[i] = !gemm->is_transposed[i];
    has_changed = true;
  }
  return has_changed && replace_with_gemm(node, *gemm, rewriter);
}

// Transpose(MatMul(a, b)) -> Gemm<transA = 1, transB = 1>(b, a)
//
// Constant weights stay the second operand, which is the one that runtimes pack in advance.
bool fuse_transposed_product(const Node& node, Rewriter& rewriter) {
  auto gemm = gemm_of(rewriter.producer(node.input(0)), rewriter);
  if (!gemm || rewriter.constant(gemm->operands[1]) || !swaps_two_axes(node, rewriter) ||
      !rewriter.has_one_use(node.input(0))) {
    return false;
  }
  const Dims* addend_dims = rewriter.shape(gemm->addend);
  if (gemm->addend && (!addend_dims || product(*addend_dims) != 1)) return false;
  gemm->operands = {gemm->operands[1], gemm->operands[0]};
  gemm->is_transposed = {!gemm->is_transposed[1], !gemm->is_transposed[0]};
  return replace_with_gemm(node, *gemm, rewriter);
}

// Reshape(Gemm(Reshape(x, [-1, k]), w, b), [..., n]) -> MatMul(x, w) + b
//
// Each row is multiplied on its own, so the leading axes need not be merged. If x has other leading
// axes than the result, one Reshape stays; that pays if it makes a computed target needless.
bool unflatten_gemm(const Node& node, Rewriter& rewriter) {
  const auto gemm = gemm_of(rewriter.producer(node.input(0)), rewriter);
  const Dims* dims = rewriter.shape(node.output());
  if (!gemm || !dims || dims->size() < 3 || gemm->is_transposed[0] || gemm->alpha != 1 ||
      gemm->beta != 1 || !rewriter.has_one_use(node.input(0))) {
    return false;
  }
  const Node* flatten = rewriter.producer(gemm->operands[0]);
  const Dims* bias_dims = rewriter.shape(gemm->addend);
  if (!flatten || (!flatten->op().is("Reshape") && !flatten->op().is("Flatten")) ||
      (gemm->addend && (!bias_dims || (bias_dims->size() == 2 && bias_dims->front() != 1)))) {
    return false;
  }
  Value* weights = gemm->operands[1];
  const Dims& weight_dims = *rewriter.shape(weights);
  const Expr& depth = weight_dims[gemm->is_transposed[1] ? 1 : 0];
  const Expr& width = weight_dims[gemm->is_transposed[1] ? 0 : 1];
  if (depth.number().value_or(0) < 1 || width.number().value_or(0) < 1 ||
      !rewriter.proves_equal(dims->back(), width)) {
    return false;
  }
  Dims rows = *dims;
  rows.back() = depth;
  Value* x = reshaped(flatten->input(0), rows, rewriter);
  const bool drops_a_target =
      !rewriter.constant(node.input(1)) && rewriter.has_one_use(flatten->output());
  if (!x || (x != flatten->input(0) && !drops_a_target)) return false;
  if (gemm->is_transposed[1]) {
    weights = rewriter.affords_copy(weights) ? rewriter.fold("Transpose", {weights}) : nullptr;
    if (!weights) return false;
  }
  Value* result = rewriter.add("MatMul", {x, weights});
  return rewriter.replace(node,
                          gemm->addend ? rewriter.add("Add", {result, gemm->addend}) : result);
}

}  // namespace onnxkit::fusion

#include "onnxkit/analysis/costs.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "onnxkit/format/text.h"

namespace onnxkit::costs_test {

class Costs : public testing::Test {
 protected:
  ModelCosts of(const std::string& text) {
    model_ = parse_model(
        R"(<ir_version: 10, opset_import: ["" : 23, "com.microsoft" : 1, "local" : 1]>)" + text);
    return compute_costs(*model_);
  }

  void expect_macs(const std::string& inputs, const std::string& nodes, std::string_view macs) {
    const ModelCosts costs = of("g (" + inputs + ") => () {" + nodes + "}");
    EXPECT_EQ(to_string(costs.macs), to_string(Expr::parse(macs))) << nodes;
    for (const UncountedNodes& entry : costs.uncounted) ADD_FAILURE() << nodes << entry.reason;
  }

  void expect_uncounted(const std::string& inputs, const std::string& nodes, const char* reason) {
    const ModelCosts costs = of("g (" + inputs + ") => () {" + nodes + "}");
    EXPECT_EQ(to_string(costs.macs), "0") << nodes;
    ASSERT_EQ(costs.uncounted.size(), 1U) << nodes;
    EXPECT_THAT(costs.uncounted[0].reason, testing::HasSubstr(reason));
  }

 private:
  Ref<Model> model_;
};

TEST_F(Costs, Convolutions) {
  expect_macs("float[n,4,9,9] x, float[6,2,3,3] w", "y = Conv<group = 2, strides = [2, 2]>(x, w)",
              "n*6*4*4 * 2*3*3");
  expect_macs("float[n,4,5] x, float[4,3,2] w", "y = ConvTranspose<strides = [2]>(x, w)",
              "n*4*5 * 3*2");
  expect_macs("uint8[1,2,5] x, uint8[3,2,2] w, float s, uint8 z",
              "y = QLinearConv(x, s, z, w, s, z, s, z)", "3*4 * 2*2");
}

TEST_F(Costs, MatrixProducts) {
  expect_macs("float[b,1,m,3] x, float[2,3,5] w", "y = MatMul(x, w)", "b*2*m*3*5");
  expect_macs("int8[7] x, int8[7] w", "y = MatMulInteger(x, w)", "7");
  expect_macs("float[3,m] x, float[5,3] w", "y = Gemm<transA = 1, transB = 1>(x, w)", "m*3*5");
  expect_macs("float[m,32] x, uint8[5,1,16] w, float[5] s",
              "y = com.microsoft.MatMulNBits<K = 32, N = 5, bits = 4, block_size = 32>(x, w, s)",
              "m*32*5");
}

TEST_F(Costs, Einsum) {
  expect_macs("float[b,2,3] x, float[1,3,5] w", R"(y = Einsum<equation = "...ij, ...jk">(x, w))",
              "b*2*3*5");
  expect_macs("float[2,3] x, float[3,5] v, float[5,7] w",
              R"(y = Einsum<equation = "ij,jk,kl->il">(x, v, w))", "2*3*5 + 2*5*7");
  expect_macs("float[2,3] x", R"(y = Einsum<equation = "ij->ji">(x))", "0");
}

TEST_F(Costs, RecurrentLayers) {
  expect_macs("float[s,b,3] x, float[2,20,3] w, float[2,20,5] r",
              R"(y = LSTM<hidden_size = 5, direction = "bidirectional">(x, w, r))",
              "s*b*2*4*5*(3 + 5)");
}

TEST_F(Costs, Attention) {
  expect_macs(
      "float[b,4,s,8] q, float[b,2,s,8] k, float[b,2,s,6] v, float[b,2,p,8] c, float[b,2,p,6] d",
      "y, e, f = Attention(q, k, v, , c, d)", "b*4*s*(p + s)*(8 + 6)");
  expect_macs("float[b,s,10] x, float[10,24] w, float[24] c",
              "y = com.microsoft.Attention<num_heads = 2>(x, w, c)", "b*s*10*24 + 2*b*s*s*8");
  expect_macs("float[b,s,8] q, float[b,t,8] k, float[b,t,6] v",
              "y = com.microsoft.MultiHeadAttention<num_heads = 2>(q, k, v)", "b*s*t*(8 + 6)");
  expect_macs("float[b,s,32] q, float[b,s,16] k, float[b,1,p,16] c, int32[b] l, int64[t] mask",
              R"(n = Size(mask)  total = Cast<to = 6>(n)
                 y, d, e = com.microsoft.GroupQueryAttention<num_heads = 2, kv_num_heads = 1>(
                   q, k, k, c, c, l, total))",
              "2*b*s*t*32");
}

TEST_F(Costs, FunctionsCountAtEachCall) {
  const ModelCosts costs = of(R"(
    g (float[2,2] x, float[3,3] z) => (b) { a = local.Square(x)  b = local.Square(z) }
    <domain: "local", opset_import: ["" : 23]> Square (v) => (r) { r = MatMul(v, v) })");
  EXPECT_EQ(costs.macs.number(), 8 + 27);
  EXPECT_EQ(costs.activation_bytes.number(), 16 + 36);
  EXPECT_EQ(costs.peak_bytes.number(), 36);
}

TEST_F(Costs, Loops) {
  const auto loop = [](const std::string& condition) {
    return "y = Loop(n, , x) <body = b (int64 i, bool c, s) => (d, t) { t = MatMul(s, s)  d = " +
           condition + " }>";
  };
  expect_macs("float[2,2] x, float[k] v", "n = Size(v) " + loop("Identity(c)"), "8*k");
  expect_uncounted("float[2,2] x, int64 n", loop("Identity(c)"), "how often");
  expect_uncounted("float[2,2] x, float[k] v, bool go", "n = Size(v) " + loop("Not(go)"),
                   "how often");
  expect_macs("float[k,2,2] x",
              "y = Scan<num_scan_inputs = 1, body = b (s) => (t) { t = MatMul(s, s) }>(x)", "8*k");
}

TEST_F(Costs, Branches) {
  const auto branches = [](const std::string& other) {
    return "y = If(c) <then_branch = t () => (a) { a = MatMul(x, x) }, "
           "else_branch = e () => (b) { b = " +
           other + "(x, x) }>";
  };
  expect_macs("float[2,2] x, bool c", branches("MatMul"), "8");
  expect_macs("float[2,2] x", "c = Constant<value = bool {1}>() " + branches("Add"), "8");
  expect_macs("float[2,2] x", "c = Constant<value = bool {0}>() " + branches("Add"), "0");
  expect_uncounted("float[2,2] x, bool c", branches("Add"), "branches differ");
}

TEST_F(Costs, SaysWhatItCannotCount) {
  expect_uncounted("float[?,2] x, float[2,2] w", "y = MatMul(x, w)  z = MatMul(y, w)", "not known");
  expect_uncounted("float[2] x", "y = local.Odd(x)", "no formula");
  expect_uncounted("float[2,3] x", "y = MatMul(x, x)", "cannot run");
}

TEST_F(Costs, AnActivationLivesUntilItsLastReader) {
  const ModelCosts costs = of(R"(g (float[n] x) => (d) {
    k = Constant<value_floats = [1.0]>()
    a = Neg(x)  b = Cast<to = 11>(a)  [top] c = Cast<to = 1>(b)  d = Add(a, c) })");
  EXPECT_EQ(to_string(costs.activation_bytes), "20*n");
  EXPECT_EQ(to_string(costs.peak_bytes), "16*n");
  EXPECT_EQ(costs.peak_node->name(), "top");
}

TEST_F(Costs, WhatALoopReadsLivesThroughIt) {
  const ModelCosts costs = of(R"(g (float[100] x, int64 n) => (y) { a = Neg(x)
    y = Loop(n, ) <body = b (int64 i, bool c) => (c, t) {
      p = Neg(a)  q = Neg(p)  t = ReduceSum<keepdims = 0>(q) }> })");
  EXPECT_EQ(costs.peak_bytes.number(), 1200);
}

TEST_F(Costs, PacksSmallTypesAndLeavesOutStrings) {
  const ModelCosts costs = of("g (float[5] x) => () { a = Cast<to = 22>(x)  b = Cast<to = 8>(x) }");
  EXPECT_EQ(costs.activation_bytes.number(), 3);
  EXPECT_EQ(costs.unsized_activations, 1U);
}

}  // namespace onnxkit::costs_test

#include "passes/pass_testing.h"

namespace onnxkit::test::eliminate_common_subexpressions_test {
namespace {

using P = EliminateCommonSubexpressionsPass;

std::string pair_of(const std::string& first, const std::string& second) {
  return "g (x, z) => (y) { a = " + first + "  b = " + second + "  y = Add(a, b) }";
}

// How many of two like nodes are merged, in a model with the given parts around them.
size_t merges(const std::string& node, const std::string& before = {},
              const std::string& after = {}, EliminateCommonSubexpressionsOptions options = {}) {
  return P(options).run(*model_of(before + pair_of(node, node) + after));
}

TEST(EliminateCommonSubexpressions, MergesWholeChainsInOneRun) {
  expect_change(P(), R"(
    g (x) => (y) { a = Neg(x)  b = Abs(a)  c = Neg(x)  d = Abs(c)  y = Add(b, d) }
    def F <k> (v) => (r) { a = Elu<alpha: float = @k>(v)  b = Elu<alpha: float = @k>(v)  r = Add(a, b) })",
                R"(
    g (x) => (y) { a = Neg(x)  b = Abs(a)  y = Add(b, b) }
    def F <k> (v) => (r) { a = Elu<alpha: float = @k>(v)  r = Add(a, a) })");
}

TEST(EliminateCommonSubexpressions, IgnoresTheOrderOfAttributes) {
  expect_change(P(),
                pair_of("Selu<alpha = nan, gamma = 2.0>(x)", "Selu<gamma = 2.0, alpha = nan>(x)"),
                "g (x, z) => (y) { a = Selu<alpha = nan, gamma = 2.0>(x)  y = Add(a, a) }");
}

TEST(EliminateCommonSubexpressions, TellsApartWhatDiffers) {
  const std::vector<std::pair<std::string, std::string>> pairs = {
      {"Sub(x, z)", "Sub(z, x)"},
      {"Clip(x, z)", R"(Clip(x, "", z))"},
      {"Neg(x)", "Abs(x)"},
      {"Elu<alpha = 0.0>(x)", "Elu<alpha = -0.0>(x)"},
      {"Elu<alpha = 1.0>(x)", "Elu(x)"},
      {"Selu<alpha = 1.0>(x)", "Selu<gamma = 1.0>(x)"},
      {"Constant<value_floats = [0.0]>()", "Constant<value_floats = [-0.0]>()"},
      {R"(Constant<value_strings = ["ab", "c"]>())", R"(Constant<value_strings = ["a", "bc"]>())"},
      {"Constant<value = float[1] {0}>()", "Constant<value = int32[1] {0}>()"},
      {"Constant<value = float[1] {0}>()", "Constant<value = float {0}>()"},
      {"Optional<type: type_proto = float[1]>()", "Optional<type: type_proto = float[2]>()"},
      {"Elu<alpha: float = @p>(x)", "Elu<alpha: float = @q>(x)"},
  };
  for (const auto& [first, second] : pairs) {
    expect_no_change(P(), pair_of(first, second));
    EXPECT_EQ(merges(first), 1U) << first;
  }
}

TEST(EliminateCommonSubexpressions, MindsWhichOutputsAreAskedFor) {
  expect_no_change(P(), "g (x) => (y) { a, b = Split(x)  c, d, e = Split(x)  y = Add(a, c) }");
  expect_no_change(P(), R"(g (x) => (y) { a, "" = Unique(x)  c, d = Unique(x)  y = Add(a, d) })");
}

TEST(EliminateCommonSubexpressions, NeverMergesRandomNodes) {
  for (const char* node :
       {"Bernoulli(x)", "Multinomial(x)", "RandomNormal<shape = [1]>()",
        "RandomUniform<shape = [1]>()", "RandomNormalLike(x)", "RandomUniformLike<seed = 1.0>(x)",
        "Future<seed = 1>(x)", "Dropout(x, z, z)"}) {
    expect_no_change(P(), pair_of(node, node));
  }
}

TEST(EliminateCommonSubexpressions, MergesDropoutOnlyInInferenceMode) {
  EXPECT_EQ(merges("Dropout(x)"), 1U);
  EXPECT_EQ(merges("Dropout(x)", R"(<ir_version: 6, opset_import: ["" : 10]>)"), 0U);
  EXPECT_EQ(merges("Dropout(x)", R"(<ir_version: 3, opset_import: ["" : 6]>)"), 0U);
  EXPECT_EQ(merges("Dropout<is_test = 1>(x)", R"(<ir_version: 3, opset_import: ["" : 6]>)"), 1U);

  const auto with_mode = [](const std::string& head, const std::string& node = {}) {
    return P().run(*model_of("g " + head + " { " + node +
                             R"( a = Dropout(x, "", m)  b = Dropout(x, "", m)  y = Add(a, b) })"));
  };
  EXPECT_EQ(with_mode("(x) => (y) <bool m = {0}>"), 1U);
  EXPECT_EQ(with_mode("(x) => (y)", "m = Constant<value = bool {0}>()"), 1U);
  EXPECT_EQ(with_mode("(x) => (y) <bool m = {1}>"), 0U);
  EXPECT_EQ(with_mode("(x, bool m = {0}) => (y)"), 0U);
}

TEST(EliminateCommonSubexpressions, LooksIntoFunctions) {
  const std::string outer = " def F (v) => (r) { r = local.G(v) } def G (v) => (r) ";
  EXPECT_EQ(merges("local.F(x)", "", outer + "{ r = Neg(v) }"), 1U);
  EXPECT_EQ(merges("local.F(x)", "", outer + "{ r = Bernoulli(v) }"), 0U);
  EXPECT_EQ(merges("local.F(x)", "", outer + "{ r = local.F(v) }"), 0U);
  EXPECT_EQ(merges("local.F(x)", "", outer + "{ r = local.Unknown(v) }"), 0U);
  EXPECT_EQ(merges("local.F(x)", "", outer + "{ r = If<then_branch: graph = @g>(v) }"), 0U);
  EXPECT_EQ(merges("local.F(x)", "",
                   outer + "{ r = If(v) <then_branch = t () => (q) { q = Bernoulli(v) }> }"),
            0U);
}

TEST(EliminateCommonSubexpressions, LeavesUnknownQuantizingAndControlFlowNodes) {
  EXPECT_EQ(merges("local.Counter(x)"), 0U);
  EXPECT_EQ(merges("local.Counter(x)", "", "", {.merge_unknown_operators = true}), 1U);
  EXPECT_EQ(merges("ai.onnx.ml.Binarizer(x)"), 1U);
  EXPECT_EQ(merges("QuantizeLinear(x, z)"), 0U);
  EXPECT_EQ(merges("DequantizeLinear(x, z)"), 0U);
  EXPECT_EQ(merges("DequantizeLinear(x, z)", "", "", {.merge_quantization = true}), 1U);
  EXPECT_EQ(merges("If(x) <then_branch = t () => (q) { q = Bernoulli(x) }>"), 0U);
}

TEST(EliminateCommonSubexpressions, LeavesCitedPlacedAndNewerNodes) {
  const std::vector<std::function<void(Model&, Node&)>> marks = {
      [](Model& model, Node& node) { cite(model, node.output()->name()); },
      [](Model&, Node& node) { node.set_device_configurations({{"mesh", {}, 1, {}}}); },
      [](Model&, Node& node) { node.set_residue({{}, "\xf8\x01\x01"}); },
  };
  for (const auto& mark : marks) {
    for (const char* name : {"a", "b"}) {
      const Ref<Model> model = model_of(pair_of("Neg(x)", "Neg(x)"));
      mark(*model, *value_named(*model, name).producer());
      expect_no_change(P(), *model);
    }
  }
}

TEST(EliminateCommonSubexpressions, LeavesWhatAGradientNames) {
  expect_no_change(P(), R"(<ir_version: 10, opset_import: ["" : 18, "ai.onnx.preview.training" : 1]>
    g (x) => (y) { a = Neg(x)  b = Neg(x)  s = Add(a, b)
    y = ai.onnx.preview.training.Gradient<xs = ["a"], y = "s">(a) })");
}

TEST(EliminateCommonSubexpressions, KeepsEachOutputUnderItsName) {
  expect_change(P(), "g (x) => (float[N] y, z) { a = Neg(x)  y = Neg(x)  z = Abs(a) }",
                "g (x) => (float[N] y, z) { y = Neg(x)  z = Abs(y) }");
  expect_change(P(), "g (x) => (float[N] b, float[M] a, z) { a = Neg(x)  b = Neg(x)  z = Abs(b) }",
                "g (x) => (float[N] b, float[M] a, z) { a = Neg(x)  b = Identity(a)  z = Abs(a) }");
}

TEST(EliminateCommonSubexpressions, AddsNoIdentityThatIsInvalidOrUseless) {
  expect_no_change(
      P(),
      "g (x) => (seq(float) a, seq(float) b) { a = SplitToSequence(x)  b = SplitToSequence(x) }");
  expect_no_change(P(), "g (x) => (a, b) { a = Neg(x)  b = Neg(x) }");
  expect_no_change(P(), "g (x) => (float a, float b) { a = Identity(x)  b = Identity(x) }");
  expect_no_change(
      P(), "g (x) => (float a, float b, float c, float d) { a, b = Split(x)  c, d = Split(x) }");
}

TEST(EliminateCommonSubexpressions, ReusesOnlyWhatHasRunAlready) {
  expect_change(P(), R"(g (x) => (y) { a = Neg(x)
      b = If(a) <then_branch = t () => (r) { n = Neg(x)  k = Abs(x)  r = Add(n, k) },
                 else_branch = e () => (float r) { k = Abs(x)  r = Neg(x) }>
      c = Abs(x)  y = Add(b, c) })",
                R"(g (x) => (y) { a = Neg(x)
      b = If(a) <then_branch = t () => (r) { k = Abs(x)  r = Add(a, k) },
                 else_branch = e () => (float r) { k = Abs(x)  r = Identity(a) }>
      c = Abs(x)  y = Add(b, c) })");
}

TEST(EliminateCommonSubexpressions, GivesAnUnknownOperatorsSubgraphNoOuterValue) {
  expect_no_change(P(), R"(g (x) => (y) { a = Constant<value_int = 1>()
      y = local.Search(a) <step = t () => (r) { k = Constant<value_int = 1>()  r = Neg(k) }> })");
}

TEST(EliminateCommonSubexpressions, RenamesWhatWouldCaptureARead) {
  expect_change(
      P(),
      "g (x) => (y) { a = Neg(x)  b = Neg(x)  y = Loop(a) <body = l (a) => (r) { r = Add(a, b) }> "
      "}",
      "g (x) => (y) { a = Neg(x)  y = Loop(a) <body = l (a_1) => (r) { r = Add(a_1, a) }> }");
}

TEST(EliminateCommonSubexpressions, ComparesLargeConstantsWhole) {
  const Ref<Model> model = model_of("g () => () {}");
  for (const int mark : {1, 2, 3, 2, 1}) {
    std::vector<int32_t> values(4000);
    values[500] = mark;  // Between the samples.
    model->graph()
        .add_node("Constant", {})
        .set_attr(Attr::of_tensor("value", Tensor::from_values<int32_t>({4000}, values)));
  }
  EXPECT_EQ(P({.max_elements = 3999}).run(*model), 0U);
  EXPECT_EQ(P().run(*model), 2U);
}

TEST(EliminateCommonSubexpressions, StaysInTheMainGraphOnRequest) {
  expect_no_change(P({.main_graph_only = true}), R"(
    g (x) => (y) { y = If(x) <then_branch = t () => (r) { a = Neg(x)  b = Neg(x)  r = Add(a, b) }> }
    def F (v) => (r) { a = Neg(v)  b = Neg(v)  r = Add(a, b) })");
}

}  // namespace
}  // namespace onnxkit::test::eliminate_common_subexpressions_test

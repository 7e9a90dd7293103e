#include "passes/pass_testing.h"

namespace onnxkit::test::inline_functions_test {
namespace {

using P = InlineFunctionsPass;
using testing::HasSubstr;

TEST(InlineFunctions, InlinesNestedCallsAndCallsInSubgraphsUnderUniqueNames) {
  expect_change(P(), R"(g (x) => (float[N] y) { t = local.F(x)
      y = If(t) <then_branch = b () => (r) { r = local.G(t) }> }
    def F (v) => (r) { t = local.G(v)  r = local.G(t) }
    def G (v) => (r) { [n] t = Neg(v)  r = Abs(t) })",
                R"(
    g (x) => (float[N] y) { [n] t_2 = Neg(x)  t_1 = Abs(t_2)  [n_1] t_3 = Neg(t_1)  t = Abs(t_3)
      y = If(t) <then_branch = b () => (r) { [n_2] t_4 = Neg(t)  r = Abs(t_4) }> })");
}

TEST(InlineFunctions, RenamesWhatABodysSubgraphDefines) {
  expect_change(P(), R"(g (x, k) => (y) { y = local.F(x, k) }
    def F (v, w) => (r) { r = Loop(v) <body = b (x) => (y) <float k = {1}, float k_1 = {2}> { y = Sum(x, v, w, k, k_1) }> })",
                "g (x, k) => (y) { y = Loop(x) <body = b (x_1) => (y_1) <float k_1 = {1}, float "
                "k_1_1 = {2}> { y_1 = Sum(x_1, x, k, k_1, k_1_1) }> }");
}

TEST(InlineFunctions, ResolvesAttributeReferences) {
  expect_change(P(), R"(g (x) => (a, b, c, d, e) {
      a = local.Leak<slope = 0.75>(x)  b = local.Leak(x)  c = local.Outer<rate = 0.25>(x)  d = local.Outer(x)  e = local.Bare(x) }
    def Leak <slope: float = 0.5> (v) => (r) { r = Elu<alpha: float = @slope>(v) }
    def Outer <rate> (v) => (r) { r = local.Leak<slope: float = @rate>(v) }
    def Bare <slope> (v) => (r) { r = Elu<alpha: float = @slope>(v) })",
                R"(g (x) => (a, b, c, d, e) {
      a = Elu<alpha = 0.75>(x)  b = Elu<alpha = 0.5>(x)  c = Elu<alpha = 0.25>(x)  d = Elu<alpha = 0.5>(x)  e = Elu(x) })");
}

TEST(InlineFunctions, CopiesAGraphAttributeForEachUse) {
  expect_change(P(), R"(g (x) => (y) { y = local.F<b = t () => (q) { q = local.G(x) }>(x) }
    def F <b> (v) => (r) { r = If<then_branch: graph = @b, else_branch: graph = @b>(v) }
    def G (v) => (r) { r = Neg(v) })",
                "g (x) => (y) { y = If<then_branch = t () => (q_1) { q_1 = Neg(x) }, else_branch = "
                "t () => (q_2) { q_2 = Neg(x) }>(x) }");
  expect_change(P(), R"(g (x) => (y) { y = local.F(x) }
    def F <b: graph = t (i) => (q) { q = Neg(i) }> (v) => (r) { r = Scan<body: graph = @b>(v) })",
                "g (x) => (y) { y = Scan<body = t (i) => (q) { q = Neg(i) }>(x) }");
}

TEST(InlineFunctions, BindsOmittedAndMissingOperands) {
  expect_change(
      P(), R"(g (x) => (y, z) { "", y = local.F(x, "", x)  z = local.F(x) }
    def F (v, low, high) => (r, s) { r = Clip(v, low, high)  s, "" = Dropout(r) })",
      R"(g (x) => (y, z) { r = Clip(x, "", x)  y, "" = Dropout(r)  z = Clip(x, "", "")  s, "" = Dropout(z) })");
}

TEST(InlineFunctions, HandlesOutputsThatAreInputsOrRepeats) {
  expect_change(
      P(), R"(g (x) => (a, b, c, y) { a, b, c = local.F(x)  d, e, f = local.F(a)  y = Sum(d, e, f) }
    def F (v) => (v, r, r) { r = Neg(v) })",
      "g (x) => (a, b, c, y) { b = Neg(x)  a = Identity(x)  c = Identity(b)  e = Neg(a)  y = "
      "Sum(a, e, e) }");
  expect_change(
      P(), R"(g (x) => (y) { a = local.F(x)  y = Loop(x) <body = b (x) => (r) { r = Add(x, a) }> }
    def F (v) => (v) {})",
      "g (x) => (y) { y = Loop(x) <body = b (x_1) => (r) { r = Add(x_1, x) }> }");
}

TEST(InlineFunctions, ChoosesTheOverloadAndMergesImports) {
  expect_change(
      P(), R"(<ir_version: 10, opset_import: ["local" : 1]> g (x) => (y) { y = local.F:b(x) }
    <domain: "local", overload: "a", opset_import: ["" : 18]> F (v) => (r) { r = Neg(v) }
    <domain: "local", overload: "b", opset_import: ["" : 18, "ai.onnx.ml" : 3]> F (v) => (r) { r = ai.onnx.ml.Scaler(v) })",
      R"(<ir_version: 10, opset_import: ["local" : 1, "ai.onnx.ml" : 3]> g (x) => (y) { y = ai.onnx.ml.Scaler(x) }
    <domain: "local", overload: "a", opset_import: ["" : 18]> F (v) => (r) { r = Neg(v) })");
}

TEST(InlineFunctions, LeavesCallsThatItCannotReplaceExactly) {
  const std::string call = "g (x) => (y) { y = local.F(x) }";
  expect_no_change(
      P(), call + R"(<domain: "local", opset_import: ["" : 12]> F (v) => (r) { r = Softmax(v) })");
  expect_no_change(P(), call + " def F () => (r) { r = Constant<value_int = 1>() }");
  expect_no_change(P(), call + " def F (v) => () {}");
  expect_no_change(P(), call + " def F (v) => (r) { r = Neg(nowhere) }");
  expect_no_change(P(), call + " def F (v) => (r) {}");
  expect_no_change(P(), call + " def F (v, w) => (w) {}");
  expect_no_change(P(), call + " def F (v) => (r) { r = Neg(v) } def F (v) => (r) { r = Abs(v) }");
  expect_no_change(P(), call +
                            " def F <b: graph = t () => (q) { q = Neg(v) }> (v) => (r) { r = "
                            "If<then_branch: graph = @b>(v) }");
  expect_no_change(P(), "g (x) => (map(int64, float) y) { y = local.F(x) } def F (v) => (v) {}");
}

TEST(InlineFunctions, LeavesAFunctionThatARuntimeWouldOverride) {
  const Ref<Model> model = model_of(R"(g (x) => (y) { y = Relu(x) }
    <domain: "", opset_import: ["" : 18]> Relu (v) => (r) { r = Neg(v) })");
  expect_no_change(P(), *model);
  EXPECT_EQ(P({.include_runtime_domains = true}).run(*model), 1U);
}

TEST(InlineFunctions, InlinesIntoAFunctionThatTheCriteriaKeep) {
  const auto not_outer = [](const Function& function) { return function.id().type() != "Outer"; };
  const std::string call = "g (x) => (y) { y = local.Outer(x) }";
  const std::string outer =
      " def Outer <rate> (v) => (r) { r = local.Leak<slope: float = @rate>(v) }";
  expect_change(P({.criteria = not_outer}),
                call + outer + " def Leak <slope> (v) => (r) { r = Elu<alpha: float = @slope>(v) }",
                call + " def Outer <rate> (v) => (r) { r = Elu<alpha: float = @rate>(v) }");
  // Without `rate`, only the call finds the default.
  expect_no_change(
      P({.criteria = not_outer}),
      call + outer + " def Leak <slope = 0.5> (v) => (r) { r = Elu<alpha: float = @slope>(v) }");
}

TEST(InlineFunctions, KeepsAFunctionThatATrainingGraphCalls) {
  const Ref<Model> model =
      model_of("g (x) => (y) { y = local.F(x) } def F (v) => (r) { r = Neg(v) }");
  model->training_info.emplace_back().algorithm = parse_graph("step () => (z) { z = local.F(y) }");
  EXPECT_EQ(P().run(*model), 1U);
  EXPECT_EQ(model->functions.size(), 1U);
}

TEST(InlineFunctions, DoesNotImposeTheFunctionsValueInfo) {
  constexpr std::string_view kBefore = R"(g (int64[5] x) => (y) { y = local.F(x) }
    def F (v) => (r) <float[2] t, float[2] r> { t = Neg(v)  r = Abs(t) })";
  expect_change(P(), kBefore, "g (int64[5] x) => (y) { t = Neg(x)  y = Abs(t) }");
  const Ref<Model> model = model_of(kBefore);
  P({.keep_value_info = true}).run(*model);
  EXPECT_EQ(value_named(*model, "t").dtype(), DataType::kFloat);
}

TEST(InlineFunctions, PassesOnTheCallsNotesAndCountsCalls) {
  const Ref<Model> model = model_of(R"(g (x) => (y) { y = local.F(x) }
    def F (v) => (r) { t = local.G(v)  r = local.G(t) } def G (v) => (r) { r = Neg(v) })");
  model->graph().first_node()->set_doc_string("layer");
  model->graph().first_node()->mutable_metadata_props().set("scope", "encoder");
  P pass;
  EXPECT_EQ(pass.run(*model), 3U);
  EXPECT_EQ(model->graph().last_node()->doc_string(), "layer");
  for (const Node& node : model->graph()) EXPECT_NE(node.metadata_props().find("scope"), nullptr);
  EXPECT_THAT(pass.call_counts(),
              testing::ElementsAre(testing::FieldsAre(OpId("local", "F"), 1, 1),
                                   testing::FieldsAre(OpId("local", "G"), 0, 2)));
}

TEST(InlineFunctions, CountsEachPassedAttributeByItsOwnCopies) {
  const auto level = [](int i, const std::string& callee) {
    return " def F" + std::to_string(i) + " <a, b, c, d> (v) => (r) { r = local." + callee +
           "<a: int = @a, b: int = @b, c: int = @c, d: int = @d>(v) }";
  };
  std::string text = "g (x) => (y) { y = local.F20<a = 1, b = 2, c = 3, d = 4>(x) }";
  for (int i = 0; i <= 20; ++i) text += level(i, i == 0 ? "Other" : "F" + std::to_string(i - 1));
  EXPECT_EQ(P().run(*model_of(text)), 21U);
}

TEST(InlineFunctions, RefusesRecursion) {
  const Ref<Model> model =
      model_of(R"(g (x) => (y) { y = local.E(x) } def E (v) => (r) { r = local.F(v) }
    def F (v) => (r) { r = local.G(v) } def G (v) => (r) { r = local.F(v) })");
  EXPECT_THAT(message_of<PreconditionError>([&] { P().run(*model); }),
              HasSubstr("function 'local.F' calls itself through 'local.G'"));
}

TEST(InlineFunctions, RefusesExponentialGrowthBeforeAnyChange) {
  std::string by_calls = "g (x) => (y) { y = local.F70(x) } def F0 (v) => (v) {}";
  std::string by_graphs = "q = Neg(x)";
  for (int i = 0; i < 70; ++i) {
    const std::string callee = "local.F" + std::to_string(i);
    by_calls += " def F" + std::to_string(i + 1) + " (v) => (r) { t = " + callee +
                "(v)  r = " + callee + "(t) }";
    if (i < 30) by_graphs = "q = local.F<b = t () => (q) { " + by_graphs + " }>(x)";
  }
  by_graphs =
      "g (x) => (q) { " + by_graphs +
      " } def F <b> (v) => (r) { r = If<then_branch: graph = @b, else_branch: graph = @b>(v) }";
  for (const std::string& text : {by_calls, by_graphs}) {
    const Ref<Model> model = model_of(text);
    const std::string before = to_text(*model);
    EXPECT_THAT(message_of<PassError>([&] { P().run(*model); }),
                HasSubstr("it would add more than"));
    EXPECT_EQ(to_text(*model), before);
  }
}

}  // namespace
}  // namespace onnxkit::test::inline_functions_test

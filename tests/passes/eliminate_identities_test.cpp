#include "passes/pass_testing.h"

namespace onnxkit::test::eliminate_identities_test {
namespace {

using P = EliminateIdentitiesPass;

TEST(EliminateIdentities, RemovesChainsInGraphsSubgraphsAndFunctions) {
  expect_change(P(), R"(
    g (x, c) => (y) {
      a = Identity(x)  b = Identity(a)
      y = If(c) <then_branch = t () => (r) { k = Identity(b)  r = Neg(k) }>
    }
    def F (v) => (r) { a = Neg(v)  r = Identity(a) })",
                R"(
    g (x, c) => (y) { y = If(c) <then_branch = t () => (r) { r = Neg(x) }> }
    def F (v) => (r) { r = Neg(v) })");
}

TEST(EliminateIdentities, KnowsBothSpellingsOfTheStandardDomain) {
  expect_change(P(), "g (x) => (y) { a = ai.onnx.Identity(x)  y = Neg(a) }",
                "g (x) => (y) { y = Neg(x) }");
}

TEST(EliminateIdentities, KeepsThoseThatAnInterfaceNeeds) {
  expect_no_change(P(), "g (x) => (y) { y = Identity(x) }");
  expect_no_change(P(), "g () => (y) <float w = {1}> { y = Identity(w) }");
  expect_no_change(P(), "g (x) => (a, y) { a = Neg(x)  y = Identity(a) }");
  expect_no_change(
      P(),
      "g (x) => (y) { a = Neg(x)  y = If(x) <then_branch = t () => (r) { r = Identity(a) }> }");
}

TEST(EliminateIdentities, LeavesWhatOnlyLooksLikeOne) {
  expect_no_change(P(), "g (x) => (y) { a = local.Identity(x)  y = Neg(a) }");
  expect_no_change(P(), R"(g (x) => (y) { a = Identity("")  y = Neg(a) })");
  expect_no_change(P(), "g (x) => (y) { a = Identity(a)  y = Neg(a) }");
  expect_no_change(P(), R"(g (x) => (y) { a = Identity(x)  y = Neg(a) }
                           <domain: ""> Identity (v) => (r) { r = Neg(v) })");
}

TEST(EliminateIdentities, LeavesCitedValuesAndPlacedNodes) {
  constexpr std::string_view kText = "g (x) => (y) { a = Neg(x)  b = Identity(a)  y = Abs(b) }";
  for (const char* name : {"a", "b"}) {
    const Ref<Model> model = model_of(kText);
    cite(*model, name);
    expect_no_change(P(), *model);
  }
  const Ref<Model> model = model_of(kText);
  value_named(*model, "b").producer()->set_device_configurations({{"mesh", {}, 1, {}}});
  expect_no_change(P(), *model);
}

TEST(EliminateIdentities, MergesTheMorePreciseDeclaration) {
  expect_change(P(),
                "g (x) => (y) <float[?,N,M,4] a, float[K,2,L,?] b> { a = Neg(x)  b = Identity(a)  "
                "y = Abs(b) }",
                "g (x) => (y) <float[K,2,M,4] a> { a = Neg(x)  y = Abs(a) }");
  expect_change(P(), "g (x) => (y) <int64[2] b> { a = Neg(x)  b = Identity(a)  y = Abs(b) }",
                "g (x) => (y) <int64[2] a> { a = Neg(x)  y = Abs(a) }");
}

TEST(EliminateIdentities, IgnoresADeclarationThatConflicts) {
  for (const std::string other : {"float[5,3]", "float[5]", "int64[5,2]"}) {
    expect_change(
        P(),
        "g (x) => (y) <float[?,2] a, " + other + " b> { a = Neg(x)  b = Identity(a)  y = Abs(b) }",
        "g (x) => (y) <float[?,2] a> { a = Neg(x)  y = Abs(a) }");
  }
}

TEST(EliminateIdentities, KeepsTheDeclarationsOfTheInterface) {
  expect_change(P(),
                "g (float[N] x) => (float[M,?] y) <float[3] a, float[3,4] b> { a = Identity(x)  b "
                "= Neg(a)  y = Identity(b) }",
                "g (float[N] x) => (float[M,?] y) <float[M,?] y> { y = Neg(x) }");
}

TEST(EliminateIdentities, RefinesAnOutputOnRequest) {
  const Ref<Model> model =
      model_of("g (x) => (float[2,?] y) <float[?,4] b> { b = Neg(x)  y = Identity(b) }");
  EXPECT_EQ(P({.refine_outputs = true}).run(*model), 1U);
  EXPECT_EQ(to_string(*model->graph().outputs()[0]->shape()), "[2,4]");
}

TEST(EliminateIdentities, TakesNoShapeOutOfABranch) {
  expect_change(P(), R"(g (x) => (y) <float[N] a> { a = Neg(x)
      y = If(x) <then_branch = t () => (r) <float[1] b> { b = Identity(a)  r = Abs(b) }> })",
                "g (x) => (y) <float[N] a> { a = Neg(x)  y = If(x) <then_branch = t () => (r) { r "
                "= Abs(a) }> }");
}

TEST(EliminateIdentities, LeavesASharedShapeAlone) {
  const Ref<Model> model =
      model_of("g (float[?] x) => (y) <float[3] b> { a = Neg(x)  b = Identity(a)  y = Abs(b) }");
  const Value& x = value_named(*model, "x");
  value_named(*model, "a").set_shape(x.shape());
  P().run(*model);
  EXPECT_EQ(to_string(*value_named(*model, "a").shape()), "[3]");
  EXPECT_EQ(to_string(*x.shape()), "[?]");
}

TEST(EliminateIdentities, KeepsTheNotesOfBothValues) {
  const Ref<Model> model = model_of("g (x) => (y) { a = Neg(x)  y = Identity(a) }");
  value_named(*model, "a").set_doc_string("inner");
  value_named(*model, "a").mutable_metadata_props().set("k", "1");
  value_named(*model, "y").set_doc_string("outer");
  P().run(*model);
  const Value& y = *model->graph().outputs()[0];
  EXPECT_EQ(y.doc_string(), "outer");
  EXPECT_NE(y.metadata_props().find("k"), nullptr);
}

TEST(EliminateIdentities, RenamesWhatWouldCaptureARead) {
  expect_change(
      P(), "g (x) => (y) { a = Identity(x)  y = Loop(x) <body = b (x) => (r) { r = Add(x, a) }> }",
      "g (x) => (y) { y = Loop(x) <body = b (x_1) => (r) { r = Add(x_1, x) }> }");
  // The output's name is now defined before the subgraph that uses it too.
  expect_change(
      P(), R"(g (x) => (y, z) { a = Neg(x)
      z = If(x) <then_branch = t () => (y) { y = Abs(a) }>  y = Identity(a) })",
      "g (x) => (y, z) { y = Neg(x)  z = If(x) <then_branch = t () => (y_1) { y_1 = Abs(y) }> }");
}

TEST(EliminateIdentities, ReplacesEachPlaceAmongManyOutputs) {
  std::string outputs = "y0";
  std::string before;
  std::string after;
  for (int i = 0; i < 40; ++i) {
    const std::string n = std::to_string(i);
    outputs += ", y" + n;
    before += " a" + n + " = Neg(x)  y" + n + " = Identity(a" + n + ")";
    after += " y" + n + " = Neg(x)";
  }
  expect_change(P(), "g (x) => (" + outputs + ") {" + before + "}",
                "g (x) => (" + outputs + ") {" + after + "}");
}

}  // namespace
}  // namespace onnxkit::test::eliminate_identities_test

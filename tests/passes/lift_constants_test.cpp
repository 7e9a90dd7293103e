#include "passes/pass_testing.h"

namespace onnxkit::test::lift_constants_test {
namespace {

using P = LiftConstantsPass;

TEST(LiftConstants, LiftsEveryForm) {
  expect_change(P(), R"(g () => (y) <int8[9] a> {
      a = Constant<value = float[2] {1, 2}>()  b = Constant<value_int = 3>()  c = Constant<value_ints = [4]>()
      d = Constant<value_float = -0.0>()  e = Constant<value_floats: floats = []>()
      f = Constant<value_string = "s">()  h = Constant<value_strings = ["t"]>()
      y = Sum(a, b, c, d, e, f, h) })",
                R"(
    g () => (y) <float[2] a = {1, 2}, int64 b = {3}, int64[1] c = {4}, float d = {-0.0}, float[0] e = {},
                 string f = {"s"}, string[1] h = {"t"}> { y = Sum(a, b, c, d, e, f, h) })");
}

TEST(LiftConstants, LiftsIntoSubgraphsButNotIntoAFunctionsBody) {
  constexpr std::string_view kBefore = R"(g () => () {}
    def F () => (y) { c = Constant<value_int = 1>()
      y = If(c) <then_branch = t () => (r) { k = Constant<value_int = 2>()  r = Neg(k) }> })";
  expect_no_change(P({.skip_functions = true}), kBefore);
  expect_change(P(), kBefore, R"(g () => () {}
    def F () => (y) { c = Constant<value_int = 1>()
      y = If(c) <then_branch = t () => (r) <int64 k = {2}> { r = Neg(k) }> })");
}

TEST(LiftConstants, LeavesWhatCannotBeAnInitializer) {
  expect_no_change(P(), "g () => (y) { y = Constant<value_int = 1>() }");
  expect_no_change(P(), "g () => () { k = local.Constant<value_int = 1>() }");
  expect_no_change(P(), "g () => () { k = Constant<value_int = 1, value_float = 1.0>() }");
  expect_no_change(P(), "g () => () { k = Constant<value_int = 1.5>() }");
  expect_no_change(P(), "g () => () { k = Constant<value: tensor = @t>() }");
  expect_no_change(P(), "g () => () <float k = {1}> { k = Constant<value_int = 1>() }");
  expect_no_change(
      P(),
      R"(<ir_version: 3, opset_import: ["" : 8]> g () => () { k = Constant<value = float {1}>() })");
  const Ref<Model> model = model_of("g () => () { k = Constant<value_int = 1>() }");
  cite(*model, "k");
  expect_no_change(P(), *model);
}

TEST(LiftConstants, HonoursItsOptions) {
  expect_no_change(P({.lift_all_constants = false}),
                   "g () => () { k = Constant<value_int = 1>() }");
  const Ref<Model> model = model_of("g () => () { k = Constant<value = int8[2] {1, 2}>() }");
  EXPECT_EQ(P({.min_elements = 3}).run(*model), 0U);
  EXPECT_EQ(P({.min_elements = 2}).run(*model), 1U);
}

TEST(LiftConstants, RenamesWhatTheEarlierDefinitionClashesWith) {
  expect_change(P(), R"(g (x) => (y) { a = If(x) <then_branch = t () => (k) { k = Neg(x) }>
      k = Constant<value_int = 1>()  y = Add(a, k) })",
                "g (x) => (y) <int64 k = {1}> { a = If(x) <then_branch = t () => (k_1) { k_1 = "
                "Neg(x) }>  y = Add(a, k) }");
}

TEST(LiftConstants, GivesEachNodeOfASharedAttributeItsOwnTensor) {
  const Ref<Model> model =
      model_of("g () => () { a = Constant<value = float {1}>()  b = Constant() }");
  model->graph().last_node()->set_attr(model->graph().first_node()->attrs()[0]);
  value_named(*model, "a").set_doc_string("kept");
  EXPECT_EQ(P().run(*model), 2U);
  EXPECT_EQ(value_named(*model, "a").const_value()->name(), "a");
  EXPECT_EQ(value_named(*model, "b").const_value()->name(), "b");
  EXPECT_EQ(value_named(*model, "a").doc_string(), "kept");
}

}  // namespace
}  // namespace onnxkit::test::lift_constants_test

#include "passes/pass_testing.h"

namespace onnxkit::test::lift_subgraph_initializers_test {
namespace {

using P = LiftSubgraphInitializersPass;

TEST(LiftSubgraphInitializers, LiftsFromAnyDepthUnderNamesOfTheirOwn) {
  expect_change(P(), R"(g (x) => (y) { y = If(x) <
      then_branch = t () => (r) <float k = {1}, float x = {2}, float y = {3}> { r = Sum(k, x, y) },
      else_branch = e () => (r) { r = If(x) <then_branch = u () => (q) <float k = {4}> { q = Neg(k) }> }> })",
                R"(
    g (x) => (y) <float k = {1}, float x_1 = {2}, float y_1 = {3}, float k_1 = {4}> { y = If(x) <
      then_branch = t () => (r) { r = Sum(k, x_1, y_1) },
      else_branch = e () => (r) { r = If(x) <then_branch = u () => (q) { q = Neg(k_1) }> }> })");
}

TEST(LiftSubgraphInitializers, RenamesASiblingsValueOfTheSameName) {
  expect_change(
      P(), R"(g (x) => (y) { y = If(x) <then_branch = t () => (r) <float k = {1}> { r = Neg(k) },
      else_branch = e () => (k) { k = Abs(x) }> })",
      R"(
    g (x) => (y) <float k = {1}> { y = If(x) <then_branch = t () => (r) { r = Neg(k) },
      else_branch = e () => (k_1) { k_1 = Abs(x) }> })");
}

TEST(LiftSubgraphInitializers, LeavesInputsOutputsAndCitedOnes) {
  expect_no_change(
      P(), "g (x) => (y) { y = If(x) <then_branch = t (float k = {1}) => (r) { r = Neg(k) }> }");
  expect_no_change(P(),
                   "g (x) => (y) { y = If(x) <then_branch = t () => (k) <float k = {1}> {}> }");
  const Ref<Model> model = model_of(
      "g (x) => (y) { y = If(x) <then_branch = t () => (r) <float k = {1}> { r = Neg(k) }> }");
  cite(*model, "k");
  expect_no_change(P(), *model);
}

TEST(LiftSubgraphInitializers, LeavesFunctionsAndUnknownOperators) {
  expect_no_change(P(),
                   "g () => () {} def F (x) => (y) { y = If(x) <then_branch = t () => (r) <float k "
                   "= {1}> { r = Neg(k) }> }");
  const Ref<Model> model = model_of(R"(g () => (y) { y = local.Search() <step = s (c) => (q) {
      q = If(c) <then_branch = t () => (r) <float k = {1}> { r = Neg(k) }> }> })");
  expect_no_change(P(), *model);
  EXPECT_EQ(P({.include_unknown_operators = true}).run(*model), 1U);
}

}  // namespace
}  // namespace onnxkit::test::lift_subgraph_initializers_test

#include "passes/pass_testing.h"

namespace onnxkit::test::remove_unused_functions_test {
namespace {

using P = RemoveUnusedFunctionsPass;

TEST(RemoveUnusedFunctions, KeepsOnlyWhatCanBeReached) {
  const std::string used =
      R"(g (x) => (y) { y = If(x) <then_branch = t () => (r) { r = local.F(x) }> }
    def F <b: graph = t () => (q) { q = local.H() }> (v) => (r) { r = local.G(v) }
    def G (v) => (r) { r = Neg(v) }
    def H () => (r) { r = Constant<value_int = 1>() })";
  expect_change(P(), used + R"( def Unused (v) => (r) { a = local.G(v)  r = local.Unused(a) }
    <domain: "local", overload: "other"> F (v) => (v) {})",
                used);
}

TEST(RemoveUnusedFunctions, KeepsThoseOfATrainingGraph) {
  const Ref<Model> model = model_of("g () => () {} def F (v) => (r) { r = Neg(v) }");
  model->training_info.emplace_back().algorithm = parse_graph("step (x) => (y) { y = local.F(x) }");
  expect_no_change(P(), *model);
}

TEST(RemoveUnusedFunctions, DoesNotChooseBetweenTwoDefinitions) {
  expect_no_change(P(),
                   "g (x) => (y) { y = local.F(x) } def F (v) => (r) { r = Neg(v) } def F (v) => "
                   "(r) { r = Abs(v) }");
}

}  // namespace
}  // namespace onnxkit::test::remove_unused_functions_test

#include "passes/pass_testing.h"

namespace onnxkit::test::sort_topologically_test {
namespace {

using P = SortTopologicallyPass;

TEST(SortTopologically, SortsGraphsAndFunctions) {
  expect_change(
      P(), "g (x) => (y) { y = Abs(a)  a = Neg(x) } def F (v) => (r) { r = Abs(a)  a = Neg(v) }",
      "g (x) => (y) { a = Neg(x)  y = Abs(a) } def F (v) => (r) { a = Neg(v)  r = Abs(a) }");
}

TEST(SortTopologically, RenamesWhatAMovedNodeClashesWith) {
  expect_change(
      P(), "g (x) => (y) { y = If(a) <then_branch = t () => (a) { a = Abs(x) }>  a = Neg(x) }",
      "g (x) => (y) { a = Neg(x)  y = If(a) <then_branch = t () => (a_1) { a_1 = Abs(x) }> }");
}

TEST(SortTopologically, FailsOnACycle) {
  const Ref<Model> model = model_of("g () => (a) { a = Neg(a) }");
  EXPECT_THAT(message_of<PassError>([&] { P().run(*model); }),
              testing::StartsWith("sort-topologically failed: graph 'g' has a cycle"));
}

}  // namespace
}  // namespace onnxkit::test::sort_topologically_test

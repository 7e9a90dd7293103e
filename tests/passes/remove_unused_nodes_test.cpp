#include "passes/pass_testing.h"

namespace onnxkit::test::remove_unused_nodes_test {
namespace {

using P = RemoveUnusedNodesPass;

TEST(RemoveUnusedNodes, RemovesChainsInGraphsSubgraphsAndFunctions) {
  expect_change(P(), R"(g (x) => (y) { a = Neg(x)  b = Abs(a)  c = Cos(x)  d = Sin(x)
      e = If(x) <then_branch = t () => (r) { r = Neg(b) }>
      y = If(x) <then_branch = t () => (r) { k = Neg(c)  r = Neg(d) }> }
    def F (v) => (r) { a = Abs(v)  r = Neg(v) })",
                R"(
    g (x) => (y) { d = Sin(x)  y = If(x) <then_branch = t () => (r) { r = Neg(d) }> }
    def F (v) => (r) { r = Neg(v) })");
}

TEST(RemoveUnusedNodes, KeepsWhatIsCitedByName) {
  expect_no_change(P(), "g (x) => (y) { a = Neg(x)  y = If(x) <then_branch = t () => (a) {}> }");
  expect_no_change(P(), R"(g () => () {}
    def F <b: graph = t () => (r) { r = Abs(a) }> (v) => (y) { a = Neg(v)  y = If<then_branch: graph = @b>(v) })");
  const Ref<Model> model = model_of("g (x) => () { a = Neg(x)  b = Abs(x) }");
  model->training_info.emplace_back().algorithm =
      parse_graph("step () => (loss) { loss = Abs(a) }");
  model->graph().quantization_annotations().emplace_back().parameter_tensor_names.set(
      "SCALE_TENSOR", "b");
  expect_no_change(P(), *model);
}

TEST(RemoveUnusedNodes, KeepsAnUnknownOperatorThatCanOnlyHaveAnEffect) {
  const Ref<Model> model = model_of(R"(g (x) => () { = local.Log(x, "") })");
  expect_no_change(P(), *model);
  EXPECT_EQ(P({.include_unknown_operators = true}).run(*model), 1U);
}

TEST(RemoveUnusedNodes, DropsTrailingOmittedInputs) {
  expect_change(P(), R"(g (x) => (y) { a = Clip(x, "", "")  y = Clip(a, "", x) })",
                R"(g (x) => (y) { a = Clip(x)  y = Clip(a, "", x) })");
  expect_no_change(P(), R"(g (n) => (y) { y = Loop(n, "") })");
}

TEST(RemoveUnusedNodes, DropsUnreadOptionalOutputs) {
  expect_change(
      P(),
      R"(g (x) => (a, e, h, p) <float[2] d> { a, b = Dropout(x)  c, d, e = LayerNormalization(x, x)
      f, h, i = LSTM(x, x, x)  p, q, r = BatchNormalization<training_mode = 0>(x) })",
      R"(g (x) => (a, e, h, p) { a = Dropout(x)  c, "", e = LayerNormalization(x, x)
      "", h = LSTM(x, x, x)  p = BatchNormalization<training_mode = 0>(x) })");
}

TEST(RemoveUnusedNodes, KeepsOutputsThatChangeTheMeaning) {
  expect_no_change(P(), "g (x) => (a) { a, b = Split(x) }");
  expect_no_change(P(), "g (x) => (a) { a, b = TopK(x, x) }");
  expect_no_change(P(), "g (x) => (a) { a, b = local.Dropout(x) }");
  expect_no_change(P(), "g (x) => (a) { a, b, c = BatchNormalization<training_mode = 1>(x) }");
  expect_no_change(P(),
                   "g () => () {} def F <m> (x) => (a) { a, b, c = "
                   "BatchNormalization<training_mode: int = @m>(x) }");
  expect_no_change(
      P(), R"(<opset_import: ["" : 13]> g (x) => (a) { a, b, c, d, e = BatchNormalization(x) })");
  expect_no_change(P(), R"(<opset_import: ["" : 1]> g (x) => (a) { a, b = GRU(x) })");
  expect_no_change(P(), R"(<opset_import: ["" : 99]> g (x) => (a) { a, b = Dropout(x) })");
}

TEST(RemoveUnusedNodes, DropsStaleValueInfo) {
  constexpr std::string_view kBefore =
      "g () => (y) <float[2] w = {1, 2}, float[3] w, float gone> { y = Neg(w) }";
  expect_no_change(P({.drop_stale_value_info = false}), kBefore);
  expect_change(P(), kBefore, "g () => (y) <float[2] w = {1, 2}, float[2] w> { y = Neg(w) }");
}

}  // namespace
}  // namespace onnxkit::test::remove_unused_nodes_test

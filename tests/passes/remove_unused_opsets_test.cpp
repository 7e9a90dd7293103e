#include "passes/pass_testing.h"

namespace onnxkit::test::remove_unused_opsets_test {
namespace {

using P = RemoveUnusedOpsetsPass;

TEST(RemoveUnusedOpsets, KeepsWhatNodesAndFunctionsNeed) {
  constexpr std::string_view kBefore =
      R"(<ir_version: 10, opset_import: ["ai.onnx" : 18, "a" : 1, "b" : 1, "c" : 1, "d" : 1]>
    g (x) => (y) { y = If(x) <then_branch = t () => (r) { r = a.Op(x) }> }
    <domain: "b", opset_import: ["" : 18, "a" : 1, "c" : 1]> F (v) => (r) { r = c.Op(v) })";
  expect_change(P(), kBefore,
                R"(<ir_version: 10, opset_import: ["ai.onnx" : 18, "a" : 1, "b" : 1, "c" : 1]>
    g (x) => (y) { y = If(x) <then_branch = t () => (r) { r = a.Op(x) }> }
    <domain: "b", opset_import: ["" : 18, "c" : 1]> F (v) => (r) { r = c.Op(v) })");
  EXPECT_EQ(P({.process_functions = false}).run(*model_of(kBefore)), 1U);
}

TEST(RemoveUnusedOpsets, NeverLeavesAModelWithoutImports) {
  expect_no_change(P(), R"(<ir_version: 10, opset_import: ["" : 18]> g (x) => (x) {})");
  expect_no_change(P(), R"(<ir_version: 10, opset_import: ["ai.onnx.ml" : 1]> g (x) => (x) {})");
}

TEST(RemoveUnusedOpsets, KeepsThoseOfTrainingGraphsAndOfGraphsPassedIn) {
  const Ref<Model> model = model_of("g () => () {}");
  model->training_info.emplace_back().algorithm =
      parse_graph("step (x) => (y) { y = local.Adam(x) }");
  expect_no_change(P(), *model);
  expect_no_change(P(),
                   "g () => () {} def F <b> (v) => (r) { r = If<then_branch: graph = @b>(v) }");
}

}  // namespace
}  // namespace onnxkit::test::remove_unused_opsets_test

#include "passes/pass_testing.h"

namespace onnxkit::test::add_initializers_to_inputs_test {
namespace {

using P = AddInitializersToInputsPass;

TEST(AddInitializersToInputs, AppendsThemWithTheirTensorsTypes) {
  expect_change(P(), "g (float a = {1}, x) => () <float[2] b = {2, 3}, int8[] b> {}",
                "g (float a = {1}, x, float[2] b = {2, 3}) => () <float[2] b> {}");
}

TEST(AddInitializersToInputs, ListsThoseOfSubgraphsOnlyUnderIrVersion3) {
  const std::string graph =
      "g (x) => (y) { y = Loop(x, x) <body = b (i, c) => (c) <float k = {1}> {}> }";
  const std::string header = R"(<ir_version: 3, opset_import: ["" : 8]>)";
  expect_no_change(P(), graph);
  expect_change(
      P(), header + graph,
      header + "g (x) => (y) { y = Loop(x, x) <body = b (i, c, float k = {1}) => (c) {}> }");
}

TEST(AddInitializersToInputs, LeavesSparseOnes) {
  const Ref<Model> model = model_of("g () => () {}");
  model->graph().add_initializer(
      "s", Tensor::from_sparse({4}, {Tensor::from_values<float>({1}, {2}),
                                     Tensor::from_values<int64_t>({1}, {3})}));
  expect_no_change(P(), *model);
}

}  // namespace
}  // namespace onnxkit::test::add_initializers_to_inputs_test

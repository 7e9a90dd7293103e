#include "passes/pass_testing.h"

namespace onnxkit::test::remove_initializers_from_inputs_test {
namespace {

using P = RemoveInitializersFromInputsPass;

TEST(RemoveInitializersFromInputs, KeepsTheOrderOfTheRest) {
  expect_change(P(), "g (x, float a = {1}, z) => (y) { y = Neg(a) }",
                "g (x, z) => (y) <float a = {1}> { y = Neg(a) }");
}

TEST(RemoveInitializersFromInputs, RaisesIrVersion3AndMendsTheSubgraphs) {
  expect_change(P(), R"(<ir_version: 3, opset_import: ["" : 8]> g (x, float a = {1}) => (y) {
      s = Scan("", x) <body = b (v, float k = {2}) => (v) {}>
      y = If(x) <then_branch = t (float k = {3}) => (float k) {}> })",
                R"(<ir_version: 4, opset_import: ["" : 8]> g (x) => (y) <float a = {1}> {
      s = Scan("", x) <body = b (v) => (v) <float k = {2}> {}>
      y = If(x) <then_branch = t () => (float k) <float k = {3}> {}> })");
  expect_no_change(P(), R"(<ir_version: 3, opset_import: ["" : 8]> g (x) => (x) {})");
}

TEST(RemoveInitializersFromInputs, KeepsAnInputThatALoopFeeds) {
  const std::string loop =
      " => (y) { y = Loop(x, x, x) <body = b (i, c, float v = {1}) => (c, v) {}> }";
  expect_no_change(P(), "g (x)" + loop);

  const Ref<Model> model =
      model_of(R"(<ir_version: 3, opset_import: ["" : 8]> g (x, float a = {1}))" + loop);
  EXPECT_THAT(message_of<PassError>([&] { P().run(*model); }),
              testing::HasSubstr("Loop node producing 'y' may feed"));
  EXPECT_EQ(model->graph().inputs().size(), 2U);
}

}  // namespace
}  // namespace onnxkit::test::remove_initializers_from_inputs_test

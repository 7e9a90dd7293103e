#include "passes/pass_testing.h"

namespace onnxkit::test::remove_unused_initializers_test {
namespace {

using P = RemoveUnusedInitializersPass;

TEST(RemoveUnusedInitializers, RemovesThemAtAnyDepth) {
  constexpr std::string_view kBefore = R"(g (x) => (y) <float a = {1}, float b = {2}> {
      y = If(x) <then_branch = t () => (r) <float c = {3}> { r = Neg(b) }> })";
  expect_change(
      P(), kBefore,
      "g (x) => (y) <float b = {2}> { y = If(x) <then_branch = t () => (r) { r = Neg(b) }> }");
  EXPECT_EQ(P({.main_graph_only = true}).run(*model_of(kBefore)), 1U);
}

TEST(RemoveUnusedInitializers, KeepsDefaultsOutputsAndCitedOnes) {
  const Ref<Model> model = model_of("g (float a = {1}) => (b) <float b = {2}, float c = {3}> {}");
  model->training_info.emplace_back().initialization_binding.set("c", "fresh");
  expect_no_change(P(), *model);
}

TEST(RemoveUnusedInitializers, RemovesTheInputTooUnderIrVersion3) {
  constexpr std::string_view kBefore = R"(<ir_version: 3, opset_import: ["" : 8]>
    g (x, float a = {1}, unread) => (y) { y = Loop(x, x) <body = b (i, c, float k = {2}) => (c) {}> })";
  expect_no_change(P({.keep_inputs = true}), kBefore);
  expect_change(P(), kBefore, R"(<ir_version: 3, opset_import: ["" : 8]>
    g (x, unread) => (y) { y = Loop(x, x) <body = b (i, c) => (c) {}> })");
}

TEST(RemoveUnusedInitializers, KeepsAnInputThatALoopFeeds) {
  expect_no_change(P(), R"(<ir_version: 3, opset_import: ["" : 8]>
    g (x) => (y) { y = Loop(x, x, x) <body = b (i, c, float k = {2}) => (c, i) {}> })");
}

}  // namespace
}  // namespace onnxkit::test::remove_unused_initializers_test

#include "passes/pass_testing.h"

namespace onnxkit::test::fix_outputs_test {
namespace {

using P = FixOutputsPass;

TEST(FixOutputs, CopiesAnOuterValue) {
  expect_change(
      P(), "g (x) => (y) { a = Neg(x)  y, z = If(x) <then_branch = t () => (float[2] a, a) {}> }",
      "g (x) => (y) { a = Neg(x)  y, z = If(x) <then_branch = t () => (float[2] a_1, float[2] a_2) "
      "{ a_1 = Identity(a)  a_2 = Identity(a) }> }");
}

TEST(FixOutputs, CopiesAnOuterValueThatIsListedDirectly) {
  const Ref<Model> model =
      model_of("g (x) => (y) { a = Neg(x)  y = If(x) <then_branch = t () => () {}> }");
  model->graph().last_node()->attrs()[0]->as_graph().append_output(value_named(*model, "a"));
  expect_change(
      P(), *model,
      "g (x) => (y) { a = Neg(x)  y = If(x) <then_branch = t () => (a_1) { a_1 = Identity(a) }> }");
}

TEST(FixOutputs, BindsANameToTheValueThatIsVisible) {
  expect_change(P(),
                "g (x) => (y) { y = Loop(x) <body = b (i) => (x) { x = If(i) <then_branch = t () "
                "=> (x) {}> }> }",
                "g (x) => (y) { y = Loop(x) <body = b (i) => (x_2) { x_2 = If(i) <then_branch = t "
                "() => (x_1) { x_1 = Identity(x) }> }> }");
}

TEST(FixOutputs, CopiesInputsInitializersAndRepeats) {
  expect_change(
      P(),
      R"(g (x) => (y) { y = Scan(x) <body = b (v) => (v, float k, r, r) <float k = {1}> { r = Neg(v) }> }
    def F (v) => (v) {})",
      R"(g (x) => (y) { y = Scan(x) <body = b (v) => (v_1, float k_1, r, r_alias_3) <float k = {1}> {
      r = Neg(v)  r_alias_3 = Identity(r)  v_1 = Identity(v)  k_1 = Identity(k) }> }
    def F (v) => (v_1) { v_1 = Identity(v) })");
}

TEST(FixOutputs, LeavesWhatRuntimesTake) {
  expect_no_change(P(), "g (x) => (x, y, y, k) <float k = {1}> { y = Neg(x) }");
  expect_no_change(P(), "g (x) => (y) { y = Loop(x, x, x) <body = b (i, c, v) => (c, v) {}> }");
  expect_no_change(P(),
                   "g (x) => (y) { y = If(x) <then_branch = t () => (k) <float k = {1}> {}> }");
}

TEST(FixOutputs, LeavesWhatItCannotCopy) {
  expect_no_change(P(), "g (x) => (y) { y = If(x) <then_branch = t () => (nowhere) {}> }");
  expect_no_change(P(), R"(<ir_version: 7, opset_import: ["" : 13]>
    g (x) => (y) { y = If(x) <then_branch = t () => (seq(float) x) {}> })");
}

TEST(FixOutputs, ImportsTheStandardDomainForItsIdentity) {
  expect_change(
      P(), R"(g () => () {} <domain: "local"> F (v) => (v) {})",
      R"(g () => () {} <domain: "local", opset_import: ["" : 18]> F (v) => (v_1) { v_1 = Identity(v) })");
}

TEST(FixOutputs, RenamesInputsOnRequest) {
  expect_change(P({.rename_inputs = true}), "g (float x) => (float x, y, y) { y = Neg(x) }",
                "g (float x_orig) => (float x, y, y_alias_2) { y = Neg(x_orig)  y_alias_2 = "
                "Identity(y)  x = Identity(x_orig) }");
}

}  // namespace
}  // namespace onnxkit::test::fix_outputs_test

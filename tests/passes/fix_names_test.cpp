#include "passes/pass_testing.h"

namespace onnxkit::test::fix_names_test {
namespace {

using P = FixNamesPass;

TEST(FixNames, RenamesDuplicatesAndLetsTheInterfaceKeepItsNames) {
  const Ref<Model> model =
      model_of("g (x) => (y) { [n] a = Neg(x)  [n] b = Abs(a)  [n_1] y_1 = Cos(b)  y = Sin(y_1) }");
  value_named(*model, "a").set_name("x");
  value_named(*model, "b").set_name("y");
  expect_change(P(), *model,
                "g (x) => (y) { [n] x_1 = Neg(x)  [n_2] y_2 = Abs(x_1)  [n_1] y_1 = Cos(y_2)  y = "
                "Sin(y_1) }");
}

TEST(FixNames, SeparatesSubgraphsFromEnclosingGraphsButNotFromSiblings) {
  constexpr std::string_view kBefore = R"(g () => () {} def F (x) => (y) {
      y = If(x) <then_branch = t () => (y) { [n] k = Neg(x)  y = Abs(k) }, else_branch = e (x) => (k) { [n] k = Abs(x) }> })";
  expect_change(P(), kBefore, R"(g () => () {} def F (x) => (y) {
      y = If(x) <then_branch = t () => (y_1) { [n] k = Neg(x)  y_1 = Abs(k) }, else_branch = e (x_1) => (k) { [n] k = Abs(x_1) }> })");
}

TEST(FixNames, KeepsLaterNamesOnRequest) {
  constexpr std::string_view kText =
      "g (x) => (y) { a = If(x) <then_branch = t () => (k) { k = Neg(x) }>  k = Abs(a)  y = Neg(k) "
      "}";
  expect_no_change(P({.keep_later_names = true}), kText);
  EXPECT_EQ(P().run(*model_of(kText)), 1U);
}

TEST(FixNames, NamesTheUnnamedButNotOmittedOutputs) {
  const Ref<Model> model =
      model_of(R"(g (x) => (y) { a, "" = Dropout(x)  b = Abs(a)  y = Neg(b) })");
  value_named(*model, "a").set_name("");
  value_named(*model, "b").clear_name();
  expect_change(P(), *model, R"(g (x) => (y) { v, "" = Dropout(x)  v_1 = Abs(v)  y = Neg(v_1) })");
}

TEST(FixNames, AsksTheGenerators) {
  expect_change(
      P({.value_name = [](Value& value) { return std::string(value.producer()->op().type()); },
         .node_name = [](Node&) { return "step"; },
         .name_all_nodes = true}),
      "g (x) => (y) { a = Neg(x)  a = Abs(a)  y = Cos(a) }",
      "g (x) => (y) { [step] a = Neg(x)  [step_1] Abs = Abs(a)  [step_2] y = Cos(Abs) }");
}

TEST(FixNames, RenamesTheInterfaceOnlyOnRequest) {
  expect_no_change(P(), "g (x) => (x) { x = Neg(x) }");
  expect_change(P({.rename_interface = true}), "g (x) => (x) { x = Neg(x) }",
                "g (x) => (x_1) { x_1 = Neg(x) }");
}

TEST(FixNames, TakesNoNameThatATrainingGraphHas) {
  const Ref<Model> model = model_of("g (x) => (y) { a = Neg(x)  a = Abs(a)  y = Cos(a) }");
  model->training_info.emplace_back().algorithm = parse_graph("step () => (a_1) { a_1 = Abs(y) }");
  P().run(*model);
  EXPECT_EQ(model->graph().last_node()->input(0)->name(), "a_2");
}

TEST(FixNames, UpdatesWhatCitesARenamedValueFromInside) {
  const Ref<Model> model = model_of(
      "g (x) => (y) { y = Loop(x) <body = b (x) => (r) { r = If(x) <then_branch = t () => (x) {}> "
      "}> }");
  Graph& inner = value_named(*model, "r").producer()->attrs()[0]->as_graph();
  inner.quantization_annotations().push_back({"x", {}, {}});
  EXPECT_EQ(P().run(*model), 1U);
  EXPECT_EQ(inner.outputs()[0]->name(), "x_1");
  EXPECT_EQ(inner.quantization_annotations()[0].tensor_name, "x_1");
}

}  // namespace
}  // namespace onnxkit::test::fix_names_test

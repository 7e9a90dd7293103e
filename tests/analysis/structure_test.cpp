#include "onnxkit/analysis/structure.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "onnxkit/format/text.h"

namespace onnxkit {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kFunction = R"( <domain: "local", opset_import: ["" : 18, "local" : 1]> )";

Ref<Model> model_of(const std::string& text) {
  return parse_model(
      text[0] == '<' ? text
                     : R"(<ir_version: 10, opset_import: ["ai.onnx" : 18, "local" : 1]>)" + text);
}

std::vector<std::string> problems_of(const Model& model) {
  std::vector<std::string> lines;
  for (const Problem& problem : check_structure(model))
    lines.push_back(problem.where + ": " + problem.message);
  return lines;
}

void expect_sound(const std::string& text) {
  EXPECT_THAT(problems_of(*model_of(text)), IsEmpty()) << text;
}

void expect_problem(const Model& model, const char* ending) {
  EXPECT_THAT(problems_of(model), ElementsAre(EndsWith(ending)));
}

void expect_problem(const std::string& text, const char* ending) {
  expect_problem(*model_of(text), ending);
}

Graph& subgraph_of(const Node* node) { return node->attrs()[0]->as_graph(); }

TEST(Structure, AcceptsWhatOnnxAllows) {
  expect_sound("g (x) => (x, y, y, k) <float k = {1}> { y = Neg(x) }");
  expect_sound(R"(g (x) => (y) { "", y, "" = LSTM(x, "", x) })");
  expect_sound(
      "g (x, z) => (y) { a = Loop(x) <body = b (x) => (y) <float z = {1}> { y = Add(x, z) }>  y = "
      "Add(x, z) }");
  expect_sound(
      "g (x) => (y) { [n] y = If(x) <then_branch = t () => (r) { [n] r = Neg(x) }, else_branch = e "
      "() => (r) { r = Abs(x) }> }");
  expect_sound("g (float[N] w) => () <float[2] w = {1, 2}> {}");
  expect_sound("<ir_version: 2> g (x) => (y) { y = Neg(x) }");
  expect_sound("g () => () {}" + kFunction +
               "F <b: graph = t () => (q) { q = Neg(v) }> (v) => (r) { r = If<then_branch: graph = "
               "@b>(v) }");
}

TEST(Structure, SaysWhereAProblemIs) {
  EXPECT_THAT(
      problems_of(*model_of(
          "g (x) => (y) { [a] y = If(x) <then_branch = t () => (r) { r = Neg(\"\x1b\") }> }")),
      ElementsAre("graph 'g' > If node 'a' > then_branch: Neg node producing 'r' reads value "
                  "'\\x1b', which nothing defines"));
}

TEST(Structure, FindsReadsWithoutADefinition) {
  expect_problem("g (x) => (y) { y = Abs(a)  a = Neg(x) }", "which is defined only later");
  expect_problem("g (x) => (y) { y = If(x) <b = t () => (r) { r = Neg(a) }>  a = Neg(x) }",
                 "which is defined only later");
  expect_problem("g (x) => (y) {}", "output 'y' is not defined here");
  expect_problem("g (x) => (y) { y = If(x) <b = t () => (x) {}> }", "so it needs an Identity node");
  EXPECT_THAT(problems_of(*model_of("g () => (a) { a = Abs(b)  b = Neg(a) }")),
              ElementsAre(EndsWith("only later"), HasSubstr("there is a cycle")));

  const Ref<Model> model =
      model_of("g (x) => (y) { a = If(x) <b = t () => (r) { r = Neg(x) }>  y = Abs(a) }");
  const Ref<Node> holder = model->graph().first_node();
  model->graph().last_node()->set_input(0, subgraph_of(holder.get()).outputs()[0]);
  expect_problem(*model, "which belongs to graph 't' and is out of scope");
  model->graph().last_node()->set_input(0, holder->output());
  model->graph().remove(*holder);
  expect_problem(*model, "whose producer is in no graph");
}

TEST(Structure, FindsNamesThatWouldNotReadBack) {
  expect_problem("g (x) => () { a = Neg(x)  a = Abs(a) }", "value 'a' is defined twice");
  expect_problem("g (x, x) => () {}", "value 'x' is defined twice");
  expect_problem(R"(g ("") => () {})", "input 0 has no name");
  expect_problem("g (x, z) => () { a = If(x) <b = t () => (z) { z = Neg(x) }> }",
                 "defined already by an enclosing graph");
  expect_problem("g (x) => () { [n] a = Neg(x)  [n] b = Neg(x) }", "two nodes are named 'n'");

  const Ref<Model> model =
      model_of("g (x) => () { a = Loop(x) <body = b (v) => (r) { r = Add(v, x) }> }");
  Graph& body = subgraph_of(model->graph().first_node());
  body.inputs()[0]->set_name("x");
  expect_problem(*model, "but here that name means a value of graph 'b'");
  body.inputs()[0]->set_name("v");
  body.outputs()[0]->clear_name();
  expect_problem(*model, "is in use but has no name");
}

TEST(Structure, ChecksInitializers) {
  expect_problem("g (float[3] w) => () <float[2] w = {1, 2}> {}",
                 "declared as float[3] but holds float[2]");
  expect_problem("g (int8[] w) => () <float[2] w = {1, 2}> {}",
                 "declared as int8[] but holds float[2]");
  expect_problem("g (float w) => () <float[1] w = {1}> {}", "declared as float but holds float[1]");
  expect_problem("g (seq(float) w) => () <float w = {1}> {}", "but holds float[]");
  expect_problem("<ir_version: 3> g () => () <float w = {1}> {}", "which IR version 3 requires");

  const Ref<Model> model = model_of("g () => () <float w = {1}> {}" + kFunction + "F () => () {}");
  model->functions[0]->body().add_initializer("k", Tensor::from_values<float>({}, {1}));
  model->graph().initializers()[0]->set_const_value(nullptr);
  EXPECT_THAT(problems_of(*model),
              ElementsAre(EndsWith("'w' has no data"), HasSubstr("cannot have initializers")));
}

TEST(Structure, ChecksOperatorsAndAttributes) {
  expect_problem("g (x) => () { a = other.Op(x)  b = other.Op(x) }",
                 "needs an opset import for domain 'other'");
  expect_problem(R"(g () => () {} <domain: "local"> F (v) => (r) { r = Neg(v) })", "for domain ''");
  expect_problem("g (x) => () { a = Elu<alpha = 1.0, alpha = 2.0>(x) }",
                 "two attributes named 'alpha'");
  expect_problem("g (x) => () { a = Elu<alpha: float = @k>(x) }", "but is not in a function");

  const Ref<Model> model = model_of("g (x) => () { a = Neg(x) }");
  Node& node = *model->graph().first_node();
  for (int i = 0; i < 40; ++i) node.set_attr(Attr::of_int(std::to_string(i), i));
  node.attrs().back()->set_name("0");
  node.set_op("");
  EXPECT_THAT(problems_of(*model),
              ElementsAre(EndsWith("has no operator type"), EndsWith("two attributes named '0'")));
}

TEST(Structure, ChecksFunctions) {
  const std::string start = "g () => () {}" + kFunction;
  expect_problem(start + "F () => () {}" + kFunction + "F () => () {}",
                 "function 'local.F': it is defined twice");
  expect_problem(start + "F <a, a = 1> () => () {}", "attribute 'a' is declared twice");
  expect_problem(start + "F (v) => (r, r) { r = Neg(v) }", "is listed twice as an output");
  expect_problem(start + "F (v) => (r) { r = local.F(v) }", "function 'local.F' calls itself");
  expect_problem(start + "F <b: graph = t () => (q) { q = Neg(nowhere) }> () => () {}",
                 "which nothing defines");
}

TEST(Structure, LetsATrainingGraphReadTheMainGraphByName) {
  const Ref<Model> model = model_of("g (x) => (y) <float w = {1}> { y = Mul(x, w) }");
  model->training_info.emplace_back().algorithm =
      parse_graph("step () => (next) { next = Sub(w, y) }");
  EXPECT_THAT(problems_of(*model), IsEmpty());
  model->graph().find_initializer("w")->set_name("renamed");
  expect_problem(*model, "reads value 'w', which nothing defines");
}

}  // namespace
}  // namespace onnxkit

#include "onnxkit/passes/rewrite.h"

#include "onnxkit/passes/optimize.h"
#include "passes/pass_testing.h"

namespace onnxkit::test::rewrite_test {

using testing::EndsWith;
using testing::HasSubstr;

std::string operators_of(const Graph& graph) {
  std::string text;
  for (const Node& node : graph) text += (text.empty() ? "" : " ") + std::string(node.op().type());
  return text;
}

Rule renaming(const char* from, const char* to) {
  return {std::string(from) + "-to-" + to, "", {from}, [to](const Node& node, Rewriter& rewriter) {
            return rewriter.replace(node, to, {node.input(0)});
          }};
}

RewriteOptions only(std::vector<Rule> rules) {
  RewriteOptions options{.rules = std::move(rules)};
  for (const Rule& rule : builtin_rules()) options.skip.push_back(rule.name);
  return options;
}

std::string chain_of(size_t count, std::string_view type) {
  std::string text = "g (float[N] v0) => (float[N] v" + std::to_string(count) + ") {";
  for (size_t i = 0; i < count; ++i) {
    text +=
        " v" + std::to_string(i + 1) + " = " + std::string(type) + "(v" + std::to_string(i) + ")";
  }
  return text + "}";
}

TEST(Rewrite, ANewNodeTakesTheNamesAndTheNotesOfTheOld) {
  const Ref<Model> model = model_of("g (float[N] x) => (float[N] z) { y = Sin(x)  z = Sin(y) }");
  model->graph().first_node()->set_name("first");
  model->graph().first_node()->set_doc_string("note");
  const OptimizeResult result = optimize(*model, {.rewrite = {.rules = {renaming("Sin", "Cos")}}});

  const Node& node = *model->graph().first_node();
  EXPECT_EQ(operators_of(model->graph()), "Cos Cos");
  EXPECT_EQ(node.name(), "first");
  EXPECT_EQ(node.doc_string(), "note");
  EXPECT_EQ(node.output()->name(), "y");
  EXPECT_EQ(model->graph().outputs()[0]->name(), "z");
  EXPECT_THAT(result.rewrite.rules, testing::ElementsAre(testing::FieldsAre("Sin-to-Cos", 2)));
}

TEST(Rewrite, ARuleCanMatchAnOperatorOfAnotherDomain) {
  const Rule rule{"lower", "", {{"local", "Act"}}, renaming("Sin", "Relu").apply};
  expect_change(RewritePass({.rules = {rule}}),
                "g (float[N] x) => (float[N] y) { y = local.Act(x) }",
                "g (float[N] x) => (float[N] y) { y = Relu(x) }");
}

TEST(Rewrite, StopsAfterSoManyRewritesAndNamesTheLast) {
  const Ref<Model> model = model_of(chain_of(4, "Sin"));
  const RewriteReport report =
      optimize(*model, {.rewrite = {.rules = {renaming("Sin", "Cos")}, .max_rewrites = 2}}).rewrite;
  EXPECT_EQ(operators_of(model->graph()), "Cos Cos Sin Sin");
  EXPECT_TRUE(report.stopped_early);
  EXPECT_EQ(report.last_rule, "Sin-to-Cos");
  EXPECT_THAT(report.last_node, HasSubstr("'v2'"));
}

TEST(Rewrite, RulesThatUndoEachOtherComeToAnEnd) {
  const Ref<Model> model = model_of(chain_of(1, "Sin"));
  RewritePass pass(only({renaming("Sin", "Cos"), renaming("Cos", "Sin")}));
  pass.run(*model);
  EXPECT_TRUE(pass.report().stopped_early);
  EXPECT_EQ(model->graph().node_count(), 1U);
}

TEST(Rewrite, WhatARuleBuildsAndGivesUpOnLeavesNoTrace) {
  const auto apply = [](const Node& node, Rewriter& rewriter) {
    rewriter.add("Reshape", {node.input(0), rewriter.add_ints({7})});
    EXPECT_TRUE(rewriter.proves_equal(Expr::symbol("N"), 7));
    return false;
  };
  const auto check = [](const Node& /*node*/, Rewriter& rewriter) {
    EXPECT_FALSE(rewriter.proves_equal(Expr::symbol("N"), 7));
    return false;
  };
  expect_no_change(RewritePass(only({{"try", "", {}, apply}, {"check", "", {}, check}})),
                   chain_of(2, "Sin"));
}

TEST(Rewrite, ARuleIsTriedAgainWhenAReaderGoes) {
  const auto fuse = [](const Node& node, Rewriter& rewriter) {
    const Node* sine = rewriter.sole_producer(node.input(0), "Sin");
    return sine && rewriter.replace(node, "Tan", {sine->input(0)});
  };
  const Ref<Model> model = model_of(
      "g (float[3] x) => (float[3] y, int64[1] n) { s = Sin(x)  y = Cos(s)  n = Shape(s) }");
  RewritePass({.rules = {{"fuse", "", {"Cos"}, fuse}}}).run(*model);
  EXPECT_EQ(operators_of(model->graph()), "Tan");
}

TEST(Rewrite, TheWorkFollowsTheChanges) {
  constexpr size_t kNodes = 2000;
  size_t visits = 0;
  const auto count = [&](const Node& /*node*/, Rewriter& /*rewriter*/) { return ++visits == 0; };
  const auto absorb = [](const Node& node, Rewriter& rewriter) {
    const Node* inner = rewriter.producer(node.input(0), "Abs");
    return inner && rewriter.update(node, {inner->input(0)});
  };
  const Ref<Model> model = model_of(chain_of(kNodes, "Abs"));
  RewritePass(only({{"count", "", {}, count}, {"absorb", "", {"Abs"}, absorb}})).run(*model);
  EXPECT_EQ(model->graph().node_count(), 1U);
  EXPECT_LE(visits, 2 * kNodes);
}

TEST(Rewrite, KeepsTheOrderThroughManyInsertionsAtOnePlace) {
  const auto expand = [](const Node& node, Rewriter& rewriter) {
    std::vector<const Node*> nodes = {&rewriter.add_node("Cos", {node.input(0)})};
    while (nodes.size() < 3000)
      nodes.push_back(&rewriter.add_node("Cos", {nodes.back()->output()}));
    for (size_t i = 1; i < nodes.size(); ++i)
      EXPECT_TRUE(rewriter.precedes(*nodes[i - 1], *nodes[i]));
    EXPECT_TRUE(rewriter.precedes(*nodes.back(), node));
    return rewriter.replace(node, nodes.back()->output());
  };
  const Ref<Model> model = model_of(chain_of(2, "Sin"));
  RewritePass(only({{"expand", "", {"Sin"}, expand}})).run(*model);
  EXPECT_EQ(model->graph().node_count(), 6000U);
}

TEST(Rewrite, LeavesWhatIsCitedOrMalformedOrOfAnUnknownOpset) {
  const auto pass = [] { return RewritePass(only({renaming("Sin", "Cos")})); };
  const Ref<Model> model = model_of(chain_of(1, "Sin"));
  cite(*model, "v1");
  expect_no_change(pass(), *model);
  expect_no_change(pass(), "g (float x) => (float y) { y = Sin(x, x) }");
  expect_no_change(pass(), "g (float x) => (float y) { y = Sin<degrees = 1>(x) }");
  expect_no_change(pass(), R"(<ir_version: 10, opset_import: ["" : 999]>)" + chain_of(1, "Sin"));
}

TEST(Rewrite, DropsADeclaredShapeThatIsFalse) {
  expect_change(RewritePass(),
                "g (float[N] x) => (float[N] z) <float[1] y> { y = Sin(x)  z = Cos(y) }",
                "g (float[N] x) => (float[N] z) <float[] y> { y = Sin(x)  z = Cos(y) }");
}

TEST(Rewrite, RefusesUnknownAndRepeatedNames) {
  EXPECT_THAT(message_of<ArgumentError>([] { RewritePass({.skip = {"fold-constant"}}); }),
              EndsWith("did you mean 'fold-constants'?"));
  const Rule rule = renaming("Sin", "Cos");
  EXPECT_EQ(message_of<ArgumentError>([&] { RewritePass({.rules = {rule, rule}}); }),
            "two rules are named 'Sin-to-Cos'");
}

}  // namespace onnxkit::test::rewrite_test

#include "onnxkit/passes/optimize.h"
#include "passes/pass_testing.h"

namespace onnxkit::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

constexpr std::string_view kUntidy = R"(g (x) => (y) <float unused = {9}> {
    y = Add(p, q)  p = local.Scale(i)  q = Mul(x, two)  i = Identity(x)
    two = Constant<value_float = 2.0>()  dead = Abs(x) }
  def Scale (v) => (r) { k = Constant<value = float {2}>()  r = Mul(v, k) })";

TEST(Optimize, RepairsAndCleansToAFixedPoint) {
  const Ref<Model> model = model_of(kUntidy);
  model->graph().first_node()->set_doc_string("kept");
  EXPECT_TRUE(optimize(*model).changed);
  EXPECT_EQ(to_text(*model), to_text(*model_of(R"(<ir_version: 10, opset_import: ["" : 18]>
    g (x) => (y) <float k = {2}> { p = Mul(x, k)  y = Add(p, p) })")));
  EXPECT_EQ(model->graph().last_node()->doc_string(), "kept");

  const OptimizeResult again = optimize(*model);
  EXPECT_FALSE(again.changed);
  for (const PassStatistics& pass : again.passes) EXPECT_EQ(pass.runs, 1U) << pass.name;
}

TEST(Optimize, CleansAgainAfterMergingLargeWeights) {
  const Ref<Model> model = model_of(
      "g (x) => (y) <float v = {0}, float w = {0}> { a = Pow(v, x)  b = Pow(w, x)  y = Add(a, b) "
      "}");
  for (Value* value : model->graph().initializers()) {
    value->set_const_value(Tensor::from_values<float>({2000}, std::vector<float>(2000)));
  }
  optimize(*model);
  EXPECT_EQ(model->graph().node_count(), 2U);
}

TEST(Optimize, SortsAfterBindingAnOutputThatNamesAnOuterValue) {
  const Ref<Model> model =
      model_of("g (x) => (y) { y = If(x) <then_branch = t () => (a) {}>  a = Neg(x) }");
  optimize(*model);
  EXPECT_EQ(model->graph().first_node()->op(), OpId("Neg"));
}

TEST(Optimize, RunsThePassesAskedFor) {
  const Ref<Model> model = model_of(kUntidy);
  const OptimizeResult result = optimize(
      *model,
      {{{"sort-topologically", "lift-constants", "remove-unused-nodes"}}, {"lift-constants"}});
  EXPECT_THAT(result.passes,
              testing::ElementsAre(testing::FieldsAre("sort-topologically", 2, 1, testing::_),
                                   testing::FieldsAre("remove-unused-nodes", 2, 1, testing::_)));
  optimize(*model, {.skip = {"inline-functions"}});
  EXPECT_EQ(model->functions.size(), 1U);
}

TEST(Optimize, RefusesAnUnknownPassBeforeAnyChange) {
  const Ref<Model> model = model_of(kUntidy);
  const std::string before = to_text(*model);
  EXPECT_THAT(
      message_of<ArgumentError>([&] { optimize(*model, {{{"lift-constants", "fix-nmaes"}}, {}}); }),
      EndsWith("'fix-nmaes'; did you mean 'fix-names'?"));
  EXPECT_THAT(message_of<ArgumentError>([&] { optimize(*model, {.skip = {"inline-fun"}}); }),
              EndsWith("'inline-functions'?"));
  EXPECT_EQ(message_of<ArgumentError>([] { make_pass("quantize"); }),
            "there is no pass named 'quantize'");
  EXPECT_EQ(to_text(*model), before);
}

TEST(Optimize, WarnsOfAFaultThatTheInputHad) {
  const Ref<Model> model = model_of(R"(g (float x) => (float y) {
    dead = Rellu(x)  i = Identity(nowhere)  y = Add(x, i) })");
  const OptimizeResult result = optimize(*model);
  ASSERT_EQ(result.warnings.size(), 1U);
  EXPECT_EQ(result.warnings[0].rule, "undefined-value");
}

TEST(Optimize, RefusesWhatCannotBeSavedAndQuotesOnlyTheFirstProblems) {
  const Ref<Model> model = model_of(R"(g (float x) => (float x) {
    a, b, c, d, e, f, h = Split(x)  a, b, c, d, e, f, h = Split(x) })");
  EXPECT_THAT(message_of<PassError>([&] { optimize(*model, {{{"lift-constants"}}, {}}); }),
              testing::AllOf(HasSubstr("value 'e'"), testing::Not(HasSubstr("value 'f'")),
                             EndsWith("and 2 more")));
}

TEST(Optimize, ListsEachPassUnderItsOwnName) {
  std::vector<std::string> defaults;
  for (const PassInfo& info : builtin_passes()) {
    EXPECT_EQ(make_pass(info.name)->name(), info.name);
    if (info.is_default) defaults.emplace_back(info.name);
  }
  std::vector<std::string> ran;
  for (const PassStatistics& pass : optimize(*model_of(kUntidy)).passes) ran.push_back(pass.name);
  EXPECT_EQ(ran, defaults);
}

}  // namespace
}  // namespace onnxkit::test

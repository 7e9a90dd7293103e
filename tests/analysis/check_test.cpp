// tests/python/test_check_verb.py breaks each rule. These are about where and how often one is
// reported.

#include "onnxkit/analysis/check.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "analysis/check/known_faults.h"
#include "onnxkit/format/text.h"
#include "onnxkit/ops/schema.h"

namespace onnxkit::check_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kFunction = R"( <domain: "local", opset_import: ["" : 18, "local" : 1]> )";

Ref<Model> model_of(const std::string& text) {
  return parse_model(R"(<ir_version: 10, opset_import: ["" : 18, "local" : 1]>)" + text);
}

std::vector<Problem> problems_of(const std::string& nodes, const std::string& function = "") {
  return check(*model_of("g (float[2] x) => (float[2] y) {" + nodes + "}" +
                         (function.empty() ? "" : kFunction + function)));
}

auto breaks(std::string_view rule, Severity severity = Severity::kError) {
  return testing::AllOf(testing::Field(&Problem::rule, rule),
                        testing::Field(&Problem::severity, severity));
}

TEST(Check, ReportsEveryProblem) {
  EXPECT_THAT(problems_of("a = Neg(nowhere)  b = Rellu(x)  c = Not(x)  y = Concat<axis = 0>(x, x)"),
              ElementsAre(breaks("undefined-value"), breaks("unknown-operator"),
                          breaks("unsupported-type"), breaks("declared-shape")));
}

TEST(Check, ReportsACauseWithoutItsEffects) {
  EXPECT_THAT(problems_of("y = Concat(x, x)"), ElementsAre(breaks("missing-attribute")));
  EXPECT_THAT(problems_of("y = And(x, x)"),
              ElementsAre(breaks("unsupported-type"), breaks("unsupported-type")));
}

TEST(Check, SaysWhichOpsetAnOperatorNeeds) {
  EXPECT_EQ(problems_of("y = Gelu(x)").at(0).message,
            "Gelu node producing 'y' needs opset 20, but opset 18 is imported");
}

TEST(Check, ReportsAFaultOfAFunctionOnceWithTheFirstCallThatShowsIt) {
  const std::vector<Problem> problems = problems_of(
      "i = Shape(x)  [good] y = local.F(x)  [bad] p = local.F(i)  [again] q = local.F(i)",
      "F (a) => (b) { [root] b = Sqrt(a) }");
  ASSERT_THAT(problems, ElementsAre(breaks("unsupported-type")));
  EXPECT_EQ(problems[0].where, "graph 'g' > local.F node 'bad' > function 'local.F'");
  EXPECT_EQ(problems[0].op, "Sqrt");
  EXPECT_EQ(problems[0].node, "root");
}

TEST(Check, ChecksAFunctionThatNothingCalls) {
  const std::vector<Problem> problems = problems_of("y = Abs(x)", "F (a) => (b) { b = Add(a) }");
  ASSERT_THAT(problems, ElementsAre(breaks("input-count")));
  EXPECT_EQ(problems[0].where, "function 'local.F'");
}

TEST(Check, FindsARequiredInputThatACallOmits) {
  EXPECT_THAT(problems_of("y = local.F(x)", "F (a, b) => (c) { c = Add(a, b) }"),
              ElementsAre(breaks("omitted-input")));
  EXPECT_THAT(problems_of("y = local.F(x)", "F (a, b) => (c) { c = Clip(a, b) }"), IsEmpty());
}

TEST(Check, OnlyWarnsOfAConflictInABranchThatNeverRuns) {
  EXPECT_THAT(problems_of(R"(never = Constant<value = bool {0}>()
      y = If(never) <then_branch = t () => (a) { a = Concat<axis = 3>(x, x) },
                     else_branch = e () => (b) { b = Neg(x) }>)"),
              ElementsAre(breaks("shape-conflict", Severity::kWarning)));
}

TEST(Check, UsesARegisteredSchema) {
  const std::string nodes = "i = Shape(x)  t = local.Twin(x, i)  y = local.Twin(x, x)";
  EXPECT_THAT(problems_of(nodes), ElementsAre(breaks("unchecked-operator", Severity::kWarning)));
  const OpId op("local", "Twin");
  register_operator({.op = op,
                     .inputs = {{"a", "T"}, {"b", "T"}},
                     .outputs = {{"c", "T"}},
                     .constraints = {{"T", {"tensor(float)", "tensor(int64)"}}}});
  const std::vector<Problem> problems = problems_of(nodes);
  unregister_operator(op);
  ASSERT_THAT(problems, ElementsAre(breaks("mixed-types")));
  EXPECT_THAT(problems[0].message,
              HasSubstr("input 'b' of type int64, which must be the type of 'a', float"));
}

TEST(Check, FindsWhatOnlyAModelInMemoryCanHave) {
  const Ref<Model> model = model_of("g (float x) => (float y) <float w = {1}> { y = Add(x, w) }");
  const Ref<Model> other = model_of("h (float v) => (float v) {}");
  model->graph().find_initializer("w")->set_const_value(nullptr);
  model->graph().first_node()->set_input(0, other->graph().inputs()[0]);
  EXPECT_THAT(check(*model), ElementsAre(breaks("unsavable-initializer"), breaks("out-of-scope")));
}

bool is_excused(const std::string& before, const std::string& after) {
  return checking::KnownFaults(problems_of(before)).excuses(problems_of(after).at(0));
}

TEST(KnownFaults, FollowAFaultThroughRenaming) {
  EXPECT_TRUE(is_excused("[old] y = Add(x)", "t = Add(x)  y = Abs(x)"));
  EXPECT_TRUE(is_excused("t = Shape(x)  y = Identity(t)", "y = Shape(x)"));
}

TEST(KnownFaults, DoNotCoverAnotherRuleOrOperator) {
  EXPECT_FALSE(is_excused("y = Abs(x)", "y = Add(x)"));
  EXPECT_FALSE(is_excused("y = Mul(x)", "y = Add(x)"));
  EXPECT_FALSE(is_excused("y = Add<k = 1>(x, x)", "y = Add(x)"));
  EXPECT_FALSE(is_excused("y = Mul(x)", "y = Not(x)"));
}

TEST(KnownFaults, DoNotCoverWhatCannotBeSaved) {
  const std::string clash = "t = Abs(x)  t = Neg(x)  y = Abs(t)";
  EXPECT_FALSE(is_excused(clash, clash));
}

}  // namespace
}  // namespace onnxkit::check_test

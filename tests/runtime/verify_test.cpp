#include "onnxkit/runtime/verify.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <limits>

#include "onnxkit/format/text.h"
#include "runtime/verify/divergence.h"
#include "support/strings.h"
#include "testing/errors.h"

namespace onnxkit::runtime::verify_test {
namespace {

using testing::HasSubstr;
using verifying::compare;
using verifying::Tolerance;

Ref<Model> model_of(const std::string& graph) {
  return parse_model("<ir_version: 10, opset_import: [\"\": 21]>\ng " + graph);
}

Ref<Model> unary(const std::string& body) {
  return model_of("(float[n,8] x) => (float[n,8] y) {" + body + "}");
}

template <typename T>
Datum list_of(const std::vector<T>& values) {
  return Array::from_values<T>({static_cast<int64_t>(values.size())}, values);
}

bool agree(const std::vector<float>& a, const std::vector<float>& b, Tolerance tolerance = {}) {
  return compare(list_of(a), list_of(b), tolerance).agrees();
}

TEST(VerifyTolerance, FollowsTheMagnitudeOfTheTensor) {
  EXPECT_TRUE(agree({100, 0}, {100.001F, 1e-4F}));
  EXPECT_FALSE(agree({1e-3F, 0}, {1e-3F, 1e-4F}));
  EXPECT_TRUE(agree({4e6F, 5e5F, 4e4F, 0}, {4e6F, 5e5F, 4e4F, 1}));
  EXPECT_FALSE(agree({1, 2}, {1.00005F, 2}));
}

TEST(VerifyTolerance, IsNotWidenedByMasks) {
  for (const float mask : {std::numeric_limits<float>::lowest(), -1e9F, -1e4F}) {
    EXPECT_FALSE(agree({mask, 1, 2}, {mask, 1.01F, 2})) << mask;
    EXPECT_FALSE(agree({mask, -1e9F, 1}, {mask, -1e9F, 1.01F})) << mask;
    EXPECT_FALSE(agree({mask, 0}, {mask, 0.01F})) << mask;
    EXPECT_TRUE(agree({mask, 1, 0}, {mask * 0.999999F, 1, 1e-6F})) << mask;
  }
}

TEST(VerifyTolerance, NeverCoversNanOrInfinity) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const Tolerance wide{.relative = 1e30, .absolute = 1e30};
  EXPECT_TRUE(agree({kNan, kInfinity, 1}, {-kNan, kInfinity, 2}, wide));
  EXPECT_FALSE(agree({kNan}, {1}, wide));
  EXPECT_FALSE(agree({1}, {kNan}, wide));
  EXPECT_FALSE(agree({kInfinity}, {-kInfinity}, wide));
  EXPECT_FALSE(agree({kInfinity}, {3e38F}, wide));
  EXPECT_FALSE(agree({kInfinity, 1}, {kInfinity, 1.01F}));
}

TEST(VerifyTolerance, FollowsTheCoarsestType) {
  EXPECT_TRUE(agree({1}, {1.002F}, {.precision = DataType::kFloat16}));
  EXPECT_FALSE(agree({1}, {1.01F}, {.precision = DataType::kFloat16}));
  EXPECT_TRUE(agree({1}, {1.01F}, {.precision = DataType::kBfloat16}));
  const Datum one = list_of<double>({1});
  const Datum near = list_of<double>({1 + 1e-7});
  EXPECT_FALSE(compare(one, near, {}).agrees());
  EXPECT_TRUE(compare(one, near, {.precision = DataType::kFloat}).agrees());
}

TEST(VerifyTolerance, LeavesOtherTypesExact) {
  const Tolerance wide{.relative = 1, .absolute = 10};
  constexpr int64_t kLarge = int64_t{1} << 60;
  EXPECT_THAT(
      compare(list_of<int64_t>({0, kLarge}), list_of<int64_t>({0, kLarge + 1}), wide).detail,
      HasSubstr("at [1], 1152921504606846976 became 1152921504606846977"));
  const auto texts = [](const char* text) {
    return Datum::sequence({Array::from_strings({1}, {text})});
  };
  EXPECT_TRUE(compare(texts("a"), texts("a"), wide).agrees());
  EXPECT_THAT(compare(texts("a"), texts("b"), wide).detail, HasSubstr("'a' became 'b'"));
}

Divergence divergence_of(const std::string& first, const std::string& second) {
  const VerifyResult result = verify(*unary(first), *unary(second));
  EXPECT_FALSE(result.is_same);
  EXPECT_TRUE(result.divergence);
  return result.divergence.value_or(Divergence());
}

constexpr const char* kChain = "a = Sin(x) b = Tanh(a) c = Add(b, x) y = Cos(c)";

TEST(VerifyDivergence, PairsByStructureWhereNamesDiffer) {
  const Divergence found = divergence_of(kChain, "p = Sin(x) q = Atan(p) r = Add(q, x) y = Cos(r)");
  EXPECT_EQ(found.value.name, "q");
  EXPECT_EQ(found.first_name, "b");
  EXPECT_THAT(found.first_node, HasSubstr("Tanh"));
  EXPECT_THAT(found.second_node, HasSubstr("Atan"));
}

TEST(VerifyDivergence, IsNotMisledByNamesThatMeanSomethingElse) {
  const Divergence found = divergence_of(kChain, "c = Sin(x) a = Tanh(c) b = Sub(a, x) y = Cos(b)");
  EXPECT_THAT(found.first_node, HasSubstr("Add"));
  EXPECT_THAT(found.second_node, HasSubstr("Sub"));
}

// `a` and `b` differ on purpose, and `a` is also read after the mistake.
TEST(VerifyDivergence, PassesOverValuesThatAgreeAgain) {
  const Divergence found = divergence_of(
      "a = Add(x, x) b = Sin(x) c = Mul(a, b) d = Tanh(c) e = Mul(a, d) y = Neg(e)",
      "a = Identity(x) s = Sin(x) b = Add(s, s) c = Mul(a, b) d = Atan(c) e = Mul(a, d) "
      "f = Add(e, e) y = Neg(f)");
  EXPECT_EQ(found.value.name, "d");
}

TEST(VerifyDivergence, IsTheSameInBatchesOfOneValue) {
  const Ref<Model> first = unary(kChain);
  const Ref<Model> second = unary("a = Sin(x) b = Tanh(a) c = Sub(b, x) y = Cos(c)");
  const auto found = verifying::find_divergence({*first,
                                                 *second,
                                                 verifying::Randomness(*first),
                                                 generate_inputs(*first),
                                                 SessionOptions(),
                                                 {},
                                                 {"y"},
                                                 1});
  ASSERT_TRUE(found);
  EXPECT_EQ(found->value.name, "c");
}

TEST(Verify, RefusesToCompareOnNothing) {
  const Ref<Model> model = unary(kChain);
  EXPECT_THAT(
      test::message_of<ArgumentError>([&] { verify(*model, *model, {.generated_sets = 0}); }),
      HasSubstr("no inputs"));
}

// Each step gives the built-in rules something to do, and one of them holds a Softsign.
Ref<Model> long_chain() {
  std::string body = "v0 = Sin(x)\n";
  for (int i = 0; i < 24; ++i) {
    body += strformat(
        "t{0} = Transpose<perm = [1, 0]>(v{0}) u{0} = Transpose<perm = [1, 0]>(t{0})\n"
        "[step{0}] w{0} = {2}(u{0}) v{1} = Add(w{0}, x)\n",
        i, i + 1, i == 15 ? "Softsign" : "Tanh");
  }
  return unary(body + "y = Neg(v24)");
}

TEST(OptimizeAndVerify, GivesAnOptimizedCopy) {
  const Ref<Model> model = long_chain();
  const size_t nodes = model->graph().node_count();
  const VerifiedOptimization result = optimize_and_verify(*model);
  ASSERT_TRUE(result.model);
  EXPECT_TRUE(result.verification.has_compared_values());
  EXPECT_FALSE(result.culprit);
  EXPECT_EQ(result.model->graph().node_count(), nodes - 48);
  EXPECT_EQ(model->graph().node_count(), nodes);
}

TEST(OptimizeAndVerify, NamesAWrongRuleAmongRightOnes) {
  const auto apply = [](const Node& node, Rewriter& rewriter) {
    return rewriter.replace(node, "Atan", {node.input(0)});
  };
  OptimizeOptions options;
  options.rewrite.rules.push_back({"softsign-is-atan", "", {"Softsign"}, apply});
  const VerifiedOptimization result = optimize_and_verify(*long_chain(), options);
  EXPECT_FALSE(result.model);
  ASSERT_TRUE(result.culprit && result.culprit->rewrite && result.verification.divergence);
  EXPECT_EQ(result.culprit->name, "softsign-is-atan");
  EXPECT_EQ(result.culprit->node, "Softsign node 'step15'");
  EXPECT_EQ(result.verification.divergence->value.name, "w15");

  const size_t number = *result.culprit->rewrite;
  EXPECT_GT(number, 15U);
  EXPECT_LT(number, result.optimization.rewrite.rewrites);
  options.rewrite.max_rewrites = number - 1;
  EXPECT_TRUE(optimize_and_verify(*long_chain(), options).model);
}

}  // namespace
}  // namespace onnxkit::runtime::verify_test

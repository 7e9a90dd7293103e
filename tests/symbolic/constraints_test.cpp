#include "symbolic/constraints.h"

#include <gtest/gtest.h>

#include "symbolic/work_limit.h"

namespace onnxkit::constraints_test {
namespace {

Expr of(std::string_view text) { return Expr::parse(text); }

TEST(Constraints, AnEquationWithAMinimumIsABound) {
  Constraints known;
  EXPECT_EQ(known.add_equal(of("min(512, seq)"), of("seq")), "seq <= 512");
  EXPECT_EQ(to_string(known.simplify(of("batch*min(1024, seq)"))), "batch*seq");
  EXPECT_EQ(known.add_at_least(512, of("seq")), "");
}

TEST(Constraints, SolvesForTheSizeThatStaysPositive) {
  Constraints known;
  EXPECT_EQ(known.add_equal(of("past + seq"), of("total")), "past + seq == total");
  EXPECT_EQ(to_string(known.simplify(of("total - seq"))), "past");
}

TEST(Constraints, ANamelessSizeGivesWay) {
  Constraints known;
  known.add_equal(Expr::symbol("?1"), of("n - 2"));
  EXPECT_EQ(to_string(known.simplify(Expr::symbol("?1"))), "n - 2");
  EXPECT_TRUE(known.proves_at_least(of("n"), 2));
}

TEST(Constraints, APositiveProductHasPositiveFactors) {
  Constraints known;
  EXPECT_FALSE(known.proves_at_least(of("batch*seq"), of("seq")));
  EXPECT_EQ(known.add_at_least(of("12*batch*seq"), 1), "batch*seq >= 1");
  EXPECT_TRUE(known.proves_at_least(of("batch*seq"), of("seq")));
}

TEST(Constraints, ABoundOnAQuotientIsOneOnItsDividend) {
  Constraints known;
  EXPECT_EQ(known.add_at_least(of("(h - 3)//2 + 1"), 1), "h >= 3");
}

TEST(Constraints, AQuestionTakesBoundedWork) {
  Constraints known;
  Expr size = of("a0");
  for (int i = 1; i <= 40; ++i) {
    const Expr next = Expr::symbol("a" + std::to_string(i % 8));
    const Expr larger = maximum(size + i, next * 2) * minimum(next, 1) + minimum(size, next + i);
    size = larger.is_unknown() ? next : larger;
    known.add_at_least(size * next + of("b"), of("a0*a1 + a2*a3") + i);
    const uint64_t before = WorkLimit::work_done();
    known.simplify(size);
    EXPECT_LT(WorkLimit::work_done() - before, 3 * WorkLimit::kPerQuestion);
  }
}

TEST(Constraints, ForgetsWhatCameLater) {
  Constraints known;
  known.add_at_least(of("a"), 1);
  const size_t size = known.size();
  known.add_equal(of("a"), 4);
  EXPECT_EQ(known.simplify(of("a")).number(), 4);
  known.truncate(size);
  EXPECT_EQ(known.bounds(of("a")).lower, 1);
}

}  // namespace
}  // namespace onnxkit::constraints_test

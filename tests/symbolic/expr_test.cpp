#include "onnxkit/symbolic/expr.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <limits>

#include "onnxkit/support/error.h"
#include "symbolic/prover.h"

namespace onnxkit::expr_test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string normal(std::string_view text) { return to_string(Expr::parse(text)); }

TEST(Expr, PrintsTheUsualForms) {
  for (const char* text : {"batch*seq", "past + seq", "(h + 1)//2", "min(512, seq)", "h % 7", "-3",
                           "w + 2*(h//2) - 1", "5 - seq", "-(h//2)", "a//(b + 1)", "`a b`*c"}) {
    EXPECT_EQ(normal(text), text);
  }
  EXPECT_EQ(to_string(Expr::symbol("a b")), "a b");
  EXPECT_EQ(to_string(Expr()), "?");
}

TEST(Expr, EqualSizesCompareEqual) {
  const std::vector<std::pair<const char*, const char*>> pairs = {
      {"seq*batch", "batch*seq"},
      {"(a + b)*(a - b)", "a**2 - b*b"},
      {"(h - 1)//2 + 1", "(h + 1)//2"},
      {"ceiling(h/2)", "(h + 1)//2"},
      {"((h + 1)//2 + 1)//2", "(h + 3)//4"},
      {"(2*h + 3)//4", "(h + 1)//2"},
      {"h + (7 - h % 7) % 7", "7*((h + 6)//7)"},
      {"(h % 7) % 7", "Mod(h, 7)"},
      {"(h % 7)//7", "0"},
      {"batch*seq*128/(batch*32)", "4*seq"},
      {"(batch*past + batch*seq)//(past + seq)", "batch"},
      {"(batch*seq)//(2*batch)", "seq//2"},
      {"min(seq, min(512, seq), 1024)", "min(512, seq)"},
      {"min(seq + 1, 513)", "min(512, seq) + 1"},
      {"min(2*seq, 1024)", "2*min(512, seq)"},
      {"max(-a, -b)", "-min(a, b)"},
      {"Max(past + seq, past + 3)", "past + max(3, seq)"},
      {"max(seq, 0)", "seq"},
      {"min(h, h//2)", "h//2"},
      {"min(a, a + b)", "a"},
      {"floor(h/2 - 1/2) + 1", "(h + 1)//2"},
  };
  for (const auto& [a, b] : pairs) {
    EXPECT_TRUE(Expr::parse(a) == Expr::parse(b)) << normal(a) << " and " << normal(b);
    EXPECT_EQ(Expr::parse(a).hash(), Expr::parse(b).hash()) << a;
  }
}

TEST(Expr, ASizeMayBeZero) {
  EXPECT_EQ(normal("min(1, seq)"), "min(1, seq)");
  EXPECT_EQ(normal("max(seq, batch*seq)"), "max(batch*seq, seq)");
  EXPECT_EQ(Expr::parse("3*seq + 2").bounds().lower, 2);
}

TEST(Expr, BoundsSeeThroughRemainders) {
  EXPECT_EQ(Prover().bounds(Expr::parse("h % 7")), (Bounds{0, 6}));
  EXPECT_TRUE(Prover().proves_at_least(Expr::parse("b - 1"), Expr::parse("a % b")));
}

TEST(Expr, ExactDivisionRefusesARemainder) {
  EXPECT_FALSE(exact_div(Expr::parse("2*a + 1"), 2));
  EXPECT_FALSE(exact_div(Expr::parse("a*b + 1"), Expr::symbol("a")));
  EXPECT_FALSE(exact_div(1, 0));
}

TEST(Expr, WhatCannotBeHeldIsUnknown) {
  constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
  const Expr n = Expr::symbol("n");
  EXPECT_TRUE((Expr(kLargest) + 1).is_unknown());
  EXPECT_TRUE((n * kLargest * 2).is_unknown());
  EXPECT_TRUE(floor_div(std::numeric_limits<int64_t>::min(), -1).is_unknown());
  EXPECT_TRUE(floor_div(n, 0).is_unknown());
  EXPECT_TRUE(minimum(Expr(), 1).is_unknown());
  EXPECT_FALSE(Expr() == Expr());

  Expr growing = n;
  for (int i = 0; i < 40; ++i) growing = growing * (growing + Expr::symbol("m"));
  EXPECT_TRUE(growing.is_unknown());
}

TEST(Expr, ItsBoundsHoldAtTheEndsOfInt64) {
  const Expr size = Expr::parse("min(-9223372036854775807, m % k % 1000000, 64, 65536 % 2 // n)");
  const int64_t value = size.evaluate({{"m", 7}, {"k", 8}, {"n", 9}}).value();
  EXPECT_EQ(value, -9223372036854775807);
  EXPECT_LE(size.bounds().lower, value);
  EXPECT_GE(size.bounds().upper, value);
}

TEST(Expr, Substitutes) {
  const Expr size = Expr::parse("min(512, past + seq)*batch");
  EXPECT_THAT(size.symbols(), testing::ElementsAre("batch", "past", "seq"));
  EXPECT_EQ(size.evaluate({{"batch", 2}, {"past", 510}, {"seq", 5}}), 1024);
  EXPECT_EQ(size.evaluate({{"batch", 2}}), std::nullopt);
  const auto no_past = [](std::string_view name) {
    return name == "past" ? std::optional<Expr>(0) : std::nullopt;
  };
  EXPECT_EQ(to_string(size.substitute(no_past)), "batch*min(512, seq)");
}

TEST(Expr, SaysWhyATextCannotBeRead) {
  const std::vector<std::pair<std::string, const char*>> cases = {
      {"", "expected a number"},
      {"a b", "column 3"},
      {"(a", "expected ')'"},
      {"a/2", "need not be whole"},
      {"sqrt(a)", "no function 'sqrt'"},
      {"a**b", "exponent"},
      {"a//0", "divides by 0"},
      {"99999999999999999999", "64 bits"},
      {"`a", "not closed"},
      {std::string(100000, '('), "nested too deeply"},
  };
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { Expr::parse(entry.first); },
                ThrowsMessage<FormatError>(HasSubstr(entry.second)));
  }
}

}  // namespace
}  // namespace onnxkit::expr_test

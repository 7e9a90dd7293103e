#include "onnxkit/fixed/range.h"

#include <gtest/gtest.h>

#include <random>

namespace onnxkit::fixed {
namespace {

Wide floor_of(Wide a, Wide b) { return (a - (((a % b) + b) % b)) / b; }

TEST(Range, EachOperationGivesTheTightestRangeOfItsResults) {
  std::mt19937 random(1);
  const auto any_range = [&](int least) {
    const Wide lower = least + static_cast<int>(random() % 13);
    return Range{lower, lower + static_cast<int>(random() % 9)};
  };
  const auto results = [](const Range& a, const Range& b, const auto& apply) {
    Range all = Range::of(apply(a.lower, b.lower));
    for (Wide x = a.lower; x <= a.upper; ++x) {
      for (Wide y = b.lower; y <= b.upper; ++y) all = hull(all, Range::of(apply(x, y)));
    }
    return to_string(all);
  };
  for (int i = 0; i < 2000; ++i) {
    const Range a = any_range(-10);
    const Range b = any_range(-10);
    const Range divisor = any_range(1);
    ASSERT_EQ(to_string(a + b), results(a, b, std::plus()));
    ASSERT_EQ(to_string(a - b), results(a, b, std::minus()));
    ASSERT_EQ(to_string(a * b), results(a, b, std::multiplies()));
    ASSERT_EQ(to_string(floor_div(a, divisor)), results(a, divisor, floor_of));
  }
}

TEST(Range, WhatGrowsTooLargeLosesItsBoundAndNeverRegainsIt) {
  const Range large{1, Wide{1} << 100};
  const Range lost = large * large;
  EXPECT_EQ(to_string(lost), "[1,inf]");
  EXPECT_EQ(to_string(lost - large).substr(to_string(lost - large).size() - 5), ",inf]");
  EXPECT_EQ(to_string(floor_div(lost, Range::of(Wide{1} << 90))), "[0,inf]");
  EXPECT_EQ(to_string(lost * Range{-1, 0}), "[-inf,0]");
  EXPECT_EQ(to_string(lost * Range::of(0)), "[0,0]");
  EXPECT_EQ(to_string(floor_div({-5, 5}, {1, Range::kNoBound})), "[-5,5]");
  EXPECT_EQ(to_string(clamp(Range(), {-3, 4})), "[-3,4]");

  const Range huge = Range::of(Wide{1} << 100) * Range::of(Wide{1} << 100);
  EXPECT_FALSE(huge.is_bounded());
  EXPECT_FALSE((huge - huge).is_bounded());
  EXPECT_TRUE((huge - huge).contains(Range::of(0)));
}

TEST(Range, BitsAreThoseOfTwosComplement) {
  EXPECT_EQ(Range::of(0).bits(), 1);
  EXPECT_EQ(Range::of(-1).bits(), 1);
  EXPECT_EQ((Range{-128, 127}.bits()), 8);
  EXPECT_EQ((Range{-129, 0}.bits()), 9);
  EXPECT_EQ(Range::of(128).bits(), 9);
  EXPECT_EQ(Range::of_type(DataType::kInt64).bits(), 64);
  EXPECT_EQ(Range::of_type(DataType::kUint64).bits(), 65);
  EXPECT_EQ(Range::of(Wide{1} << 100).bits(), 102);
}

}  // namespace
}  // namespace onnxkit::fixed

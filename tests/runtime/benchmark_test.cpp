#include "onnxkit/runtime/benchmark.h"

#include <gtest/gtest.h>

#include <string>

namespace onnxkit::runtime::benchmark_test {
namespace {

Timings counting_down_from(int first) {
  Timings timings;
  for (int seconds = first; seconds > 0; --seconds) timings.seconds.push_back(seconds);
  return timings;
}

TEST(Benchmark, PercentilesInterpolate) {
  const Timings timings{{4, 1, 10, 2}};
  EXPECT_DOUBLE_EQ(timings.mean(), 4.25);
  EXPECT_DOUBLE_EQ(timings.percentile(0), 1);
  EXPECT_DOUBLE_EQ(timings.percentile(50), 3);
  EXPECT_NEAR(timings.percentile(90), 8.2, 1e-12);
  EXPECT_DOUBLE_EQ(timings.percentile(100), 10);
  EXPECT_THROW(timings.percentile(101), ArgumentError);
  EXPECT_THROW(Timings().mean(), ArgumentError);
}

TEST(Benchmark, TheIntervalHasTheRanksOfTheSignTest) {
  for (const auto& [pairs, rank] : {std::pair(6, 1), {10, 2}, {20, 6}, {100, 40}, {10000, 4902}}) {
    const PairedRatio ratio =
        paired_ratio({std::vector<double>(pairs, 1)}, counting_down_from(pairs));
    EXPECT_EQ(ratio.lower, rank);
    EXPECT_EQ(ratio.upper, pairs + 1 - rank);
  }
  const PairedRatio few = paired_ratio({std::vector<double>(5, 2)}, counting_down_from(5));
  EXPECT_DOUBLE_EQ(few.median, 1.5);
  EXPECT_FALSE(few.lower || few.upper);
  EXPECT_THROW(paired_ratio(counting_down_from(2), counting_down_from(3)), ArgumentError);
}

TEST(Benchmark, PairsCancelADriftAndIgnoreAnOutlier) {
  EXPECT_DOUBLE_EQ(paired_ratio({{1, 2, 4, 8, 16}}, {{2, 4, 800, 16, 32}}).median, 2);
}

TEST(Benchmark, SubjectsTakeTurnsAtGoingFirst) {
  std::string order;
  const std::vector<std::function<void()>> subjects = {[&] { order += 'a'; },
                                                       [&] { order += 'b'; }};
  const std::vector<Timings> timings = time_interleaved(subjects, {.warmup = 1, .runs = 3});
  EXPECT_EQ(order, "ababbaab");
  EXPECT_EQ(timings.at(1).seconds.size(), 3U);
  EXPECT_EQ(time_interleaved(subjects, {.seconds = 0}).at(0).seconds.size(), 6U);
  EXPECT_THROW(time_interleaved(subjects, {.runs = 0}), ArgumentError);
}

}  // namespace
}  // namespace onnxkit::runtime::benchmark_test

#include "fixed/scaling.h"

#include <gmock/gmock.h>

#include <cmath>

#include "onnxkit/fixed/builder.h"
#include "onnxkit/support/error.h"
#include "onnxkit/tensor/elements.h"
#include "testing/errors.h"
#include "testing/recipes.h"

namespace onnxkit::fixed {
namespace {

using testing::HasSubstr;

std::string scaled_text(double real, int64_t scale, RoundingMode mode = RoundingMode::kNearest) {
  const std::optional<Wide> whole = scale_number(real, scale, mode);
  return whole ? to_string(*whole) : "nothing";
}

TEST(ScaleNumber, RoundsTheExactProductOnce) {
  EXPECT_EQ(scaled_text(0.625, 4), "2");
  EXPECT_EQ(scaled_text(0.875, 4), "4");
  EXPECT_EQ(scaled_text(-0.625, 4), "-2");
  EXPECT_EQ(scaled_text(-0.9, 4, RoundingMode::kTruncate), "-3");
  // The double nearest to 0.1 is 0.1000000000000000055511, and that to 0.3 is below 0.3.
  EXPECT_EQ(scaled_text(0.1, 1'000'000'000'000'000'000), "100000000000000006");
  EXPECT_EQ(scaled_text(0.3, 10, RoundingMode::kTruncate), "2");
  EXPECT_EQ(scaled_text(0.05, 10), "1");
  EXPECT_EQ(scaled_text(0x1p60, 1 << 20), "1208925819614629174706176");
  EXPECT_EQ(scaled_text(5e-324, INT64_MAX), "0");
  EXPECT_EQ(scaled_text(1e300, 2), "nothing");
  EXPECT_EQ(scaled_text(std::nan(""), 2), "nothing");
}

class ScaleTensor : public recipe_testing::RecipeTest {};
INSTANTIATE_TEST_SUITE_P(All, ScaleTensor, recipe_testing::all_instruction_sets());

TEST_P(ScaleTensor, StreamsWhatScalingEachNumberGives) {
  for (const DataType dtype : {DataType::kFloat, DataType::kDouble, DataType::kFloat16}) {
    for (const Scheme& scheme : {Scheme{2, 7}, Scheme{2, 7, RoundingMode::kTruncate}, Scheme{10, 4},
                                 Scheme{3, 17, RoundingMode::kTruncate}, Scheme{2, 27}}) {
      std::vector<double> reals(5000);
      for (double& real : reals) {
        real = std::ldexp(static_cast<double>(between(-4000, 4000)),
                          static_cast<int>(between(-20, -4)));
      }
      const Ref<Tensor> tensor = from_doubles(dtype, {5000}, reals);
      const int power = static_cast<int>(between(1, 2));
      std::vector<int64_t> expected;
      for (const double real : to_doubles(*tensor)) {
        expected.push_back(
            static_cast<int64_t>(*scale_number(real, scheme.scale(power), scheme.rounding)));
      }
      const Scaled scaled = scale_tensor(*tensor, scheme, power);
      expect_bytes(*scaled.tensor->storage(),
                   std::string(to_chars(std::as_bytes(std::span(expected)))));
      EXPECT_TRUE(scaled.range == (Range{std::ranges::min(expected), std::ranges::max(expected)}));
    }
  }
}

TEST_P(ScaleTensor, FindsOneBadNumberAnywhere) {
  for (const int64_t count : {3, 300'000}) {
    const auto refusal = [&](float bad) {
      std::vector<float> reals(count, 0.5F);
      reals[between(0, count - 1)] = bad;
      return test::message_of<ArgumentError>(
          [&] { scale_tensor(*Tensor::from_values<float>({count}, reals), {}, 1); });
    };
    EXPECT_THAT(refusal(NAN), HasSubstr("not finite"));
    EXPECT_THAT(refusal(-NAN), HasSubstr("not finite"));
    EXPECT_THAT(refusal(-INFINITY), HasSubstr("holds -inf"));
    EXPECT_THAT(refusal(0x1p45F), HasSubstr("does not fit in 64 bits at scale 262144"));
  }
}

TEST_P(ScaleTensor, DotRangeIsWhatTheWorstInputsGive) {
  for (int trial = 0; trial < 50; ++trial) {
    const std::vector<int64_t> shape{between(1, 3), between(1, trial == 0 ? 9000 : 9),
                                     between(1, 4), between(1, 40)};
    const int64_t largest = int64_t{1} << between(1, 61);
    std::vector<int64_t> weights(element_count(shape));
    for (int64_t& weight : weights) weight = between(-largest, largest);
    const Range x{between(-9, 0), between(0, 9)};

    std::vector<Range> sums(shape[0] * shape[2], Range::of(0));
    for (int64_t i = 0; i < std::ssize(weights); ++i) {
      const int64_t outer = i / (shape[1] * shape[2] * shape[3]);
      Range& sum = sums[(outer * shape[2]) + (i / shape[3] % shape[2])];
      sum.lower += std::min(x.lower * weights[i], x.upper * weights[i]);
      sum.upper += std::max(x.lower * weights[i], x.upper * weights[i]);
    }
    Range expected = Range::of(0);
    for (const Range& sum : sums) expected = hull(expected, sum);
    EXPECT_EQ(to_string(dot_range(x, *Tensor::from_values<int64_t>(shape, weights), shape)),
              to_string(expected));
  }
}

TEST(Scheme, RefusesAScaleWhoseSquareDoesNotFit) {
  const auto refusal = [](Scheme scheme) {
    return test::message_of<ArgumentError>([&] { scheme.validate(); });
  };
  EXPECT_NO_THROW((Scheme{2, 31}.validate()));
  EXPECT_THAT(refusal({2, 32}), HasSubstr("largest exponent for this base is 31"));
  EXPECT_THAT(refusal({10, INT32_MAX}), HasSubstr("largest exponent for this base is 9"));
  EXPECT_THAT(refusal({.max_bits = 32}), HasSubstr("largest exponent for this base is 15"));
  EXPECT_THAT(refusal({INT64_MAX, 1}), HasSubstr("too large"));
  EXPECT_THAT(refusal({1, 4}), HasSubstr("at least 2"));
  EXPECT_THAT(refusal({2, 0}), HasSubstr("at least 1"));
}

}  // namespace
}  // namespace onnxkit::fixed

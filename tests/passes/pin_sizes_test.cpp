#include "onnxkit/passes/optimize.h"
#include "onnxkit/passes/shapes.h"
#include "passes/pass_testing.h"

namespace onnxkit::test::pin_sizes_test {

using testing::HasSubstr;

void expect_pinned(std::string_view before, const SizePins& pins, std::string_view after) {
  const Ref<Model> model = model_of(before);
  EXPECT_GT(pin_sizes(*model, pins), 0U);
  EXPECT_EQ(to_text(*model), to_text(*model_of(after)));
}

std::string refusal(std::string_view text, const SizePins& pins) {
  const Ref<Model> model = model_of(text);
  std::string message = message_of<ArgumentError>([&] { pin_sizes(*model, pins); });
  EXPECT_EQ(to_text(*model), to_text(*model_of(text)));
  return message;
}

TEST(PinSizes, PinsANameEverywhere) {
  expect_pinned(R"(g (float[b,s] x, float[b] z) => (float[b,s] y) <float["b*s"] a> {
                     a = local.Flat(x)  y = Neg(x) })",
                {.input_shapes = {{"x", {2, -1}}}},
                R"(g (float[2,s] x, float[2] z) => (float[2,s] y) <float["2*s"] a> {
                     a = local.Flat(x)  y = Neg(x) })");
}

TEST(PinSizes, GivesAShapeToAnInputWithoutOne) {
  expect_pinned("g (float[] x, float[?,-1] z) => () {}",
                {.input_shapes = {{"x", {0, -1}}, {"z", {4, 5}}}},
                "g (float[0,?] x, float[4,5] z) => () {}");
}

TEST(PinSizes, EvaluatesAnInputsExpressionOnlyWhenWhollyPinned) {
  constexpr std::string_view kModel = R"(g (float[p,s] x, float["p + s"] m) => () {})";
  expect_pinned(kModel, {.dims = {{"p", 3}}}, R"(g (float[3,s] x, float["p + s"] m) => () {})");
  expect_pinned(kModel, {.dims = {{"p", 3}, {"s", 4}}}, "g (float[3,4] x, float[7] m) => () {}");
  expect_pinned(kModel, {.input_shapes = {{"m", {9}}}, .dims = {{"p", 3}, {"s", 4}}},
                "g (float[3,4] x, float[9] m) => () {}");
}

TEST(PinSizes, TurnsNoFalseNameIntoAFalseNumber) {
  expect_pinned(
      R"(g (float[p] c, float[s] x) => (float["p + 1"] y) { y = Concat<axis = 0>(c, x) })",
      {.dims = {{"p", 3}, {"s", 4}}},
      "g (float[3] c, float[4] x) => (float[7] y) { y = Concat<axis = 0>(c, x) }");
}

TEST(PinSizes, PutsNoMadeUpNameInPlaceOfAFalseOne) {
  expect_pinned("g (float[n] x) => (int64[1,n] y) { y = NonZero(x) }", {.dims = {{"n", 3}}},
                "g (float[3] x) => (int64[1,?] y) { y = NonZero(x) }");
}

TEST(PinSizes, LeavesASharedShapeAlone) {
  const Ref<Model> model = model_of("g (float[?] x, float[?] z) => () {}");
  value_named(*model, "z").set_shape(value_named(*model, "x").shape());
  const SizePins pins{.input_shapes = {{"x", {2}}}};
  EXPECT_EQ(pin_sizes(*model, pins), 1U);
  EXPECT_EQ(to_string(*value_named(*model, "z").shape()), "[?]");
  EXPECT_EQ(pin_sizes(*model, pins), 0U);
}

TEST(PinSizes, RefusesWhatContradicts) {
  constexpr std::string_view kModel =
      R"(g (float[n,3] image, float[n,"n - 2"] z, float[k] w, u) => ()
         <float[2] w = {1, 2}> {})";
  EXPECT_THAT(refusal(kModel, {.input_shapes = {{"imgae", {2, 3}}}}), HasSubstr("mean 'image'?"));
  EXPECT_THAT(refusal(kModel, {.input_shapes = {{"image", {2, 4}}}}), HasSubstr("axis 1 cannot"));
  EXPECT_THAT(refusal(kModel, {.input_shapes = {{"image", {2, 3}}}, .dims = {{"n", 5}}}),
              HasSubstr("'n' is pinned to 5, and to 2"));
  EXPECT_THAT(refusal(kModel, {.input_shapes = {{"u", {2}}}}), HasSubstr("holds no tensor"));
  EXPECT_THAT(refusal(kModel, {.dims = {{"n", -1}}}), HasSubstr("cannot have the size -1"));
  EXPECT_THAT(refusal(kModel, {.dims = {{"n", 1}}}), HasSubstr("give 'n - 2' the size -1"));
  EXPECT_THAT(refusal(kModel, {.dims = {{"n", 2}, {"k", 3}}}), HasSubstr("default of shape [2]"));
}

TEST(PinSizes, OptimizePinsOnlyOnceItKnowsThePasses) {
  const Ref<Model> model = model_of("g (float[n] x) => (float[n] y) { y = Neg(x) }");
  const SizePins pins{.dims = {{"n", 2}}};
  EXPECT_THROW(optimize(*model, {.passes = {{"no-such-pass"}}, .pins = pins}), ArgumentError);
  EXPECT_EQ(to_string(*value_named(*model, "x").shape()), "[n]");
  optimize(*model, {.pins = pins});
  EXPECT_EQ(to_string(*value_named(*model, "y").shape()), "[2]");
}

}  // namespace onnxkit::test::pin_sizes_test

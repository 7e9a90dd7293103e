#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <thread>

#include "fixed/engine_testing.h"
#include "onnxkit/fixed/quantize.h"
#include "testing/errors.h"

namespace onnxkit::fixed::engine_testing {
namespace {

using test::message_of;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

template <typename Kind>
std::string failure_of(const Ref<Model>& model, const Feeds& feeds) {
  return message_of<Kind>([&] { Engine(*model).run(feeds); });
}

Ints result_of(const Ref<Model>& model, const Feeds& feeds) {
  return values_of(first_output(Engine(*model), feeds));
}

TEST(Engine, FollowsNestedCallsAndAttributes) {
  const auto model =
      model_of("g (int64[2] x) => (int64[2] y) { a = f.Outer <k = 10> (x) y = f.Inner (a) }" +
               function_of("Outer <k> (p) => (q) { r = f.Inner <by = @k> (p) q = Neg(r) }") +
               function_of("Inner <by: int = 3> (p) => (q) {"
                           "  c = Constant <value_int: int = @by> () q = Mul(p, c) }"));
  EXPECT_THAT(result_of(model, {{"x", ints({1, -2})}}), ElementsAre(-30, 60));
}

TEST(Engine, RunsUnsortedGraphsAndOutlivesTheModel) {
  const Engine engine(*model_of("g (int64[1] x) => (int64[1] y) { y = Add(a, x) a = Mul(x, x) }"));
  EXPECT_THAT(values_of(first_output(engine, {{"x", ints({5})}})), ElementsAre(30));
}

TEST(Engine, TakesDefaultsAndFloats) {
  const auto model = model_of(
      "g (int64[1] x, int64[1] w) => (int64[1] y) <int64[1] w = {7}> {n = Neg(w) y = Add(x, n)}");
  EXPECT_THAT(result_of(model, {{"x", Array::from_values<float>({1}, {2.5})}}), ElementsAre(3));
  EXPECT_THAT(result_of(model, {{"x", ints({1})}, {"w", ints({2})}}), ElementsAre(-1));
}

TEST(Engine, RefusesInputsThatDoNotFit) {
  const auto model = model_of("g (int64[N] x, int64[N] w) => (int64[N] y) { y = Add(x, w) }", 8);
  const Array one = ints({1});
  EXPECT_THAT(failure_of<ArgumentError>(model, {{"x", one}}), HasSubstr("'w'"));
  EXPECT_THAT(failure_of<ArgumentError>(model, {{"x", one}, {"w", one}, {"v", one}}),
              HasSubstr("no input named 'v'"));
  EXPECT_THAT(failure_of<ArgumentError>(model, {{"x", one}, {"w", ints({1, 1}, {1})}}),
              HasSubstr("must be int64[N]"));
  EXPECT_THAT(failure_of<ArgumentError>(model, {{"x", one}, {"w", ints({1, 2})}}),
              HasSubstr("the size 'N'"));
  EXPECT_THAT(failure_of<OverflowError>(model, {{"x", ints({128})}, {"w", ints({-1})}}),
              HasSubstr("input 'x'"));
}

TEST(Engine, RefusesModelsThatItCannotRun) {
  const auto refusal = [](const std::string& nodes, const std::string& functions = "") {
    return message_of<Error>(
        [&] { Engine(*model_of("g (int64[1] x) => (int64[1] y) {" + nodes + "}" + functions)); });
  };
  EXPECT_THAT(refusal("a = Det(x) y = f.Lost(a)"), AllOf(HasSubstr("Det"), HasSubstr("f.Lost")));
  EXPECT_THAT(refusal("y = Add(x)"), HasSubstr("lacks its input 1"));
  EXPECT_THAT(refusal("y = Neg(x, x)"), HasSubstr("too many inputs"));
  EXPECT_THAT(refusal("y = Neg(z)"), HasSubstr("'z'"));
  EXPECT_THAT(refusal("y = f.F(x)", function_of("F (p) => (q) { q = f.F(p) }")),
              HasSubstr("calls of functions"));
  const auto plain = parse_model(R"(<ir_version: 9, opset_import: ["" : 18]> g () => () {})");
  EXPECT_THAT(message_of<ArgumentError>([&] { Engine{*plain}; }), HasSubstr("fixed point"));
}

TEST(Engine, NamesTheLayerOfAnError) {
  const std::string head = "g (int64[1] x) => (int64[1] y) <int64[1] c = {200}> {";
  const std::string square = function_of("F (p) => (q) { s = Mul(p, p) q = Div(s, p) }");
  const Engine engine(*model_of(head + "[dense] y = f.F(x) }" + square, 16));
  EXPECT_THAT(values_of(first_output(engine, {{"x", ints({181})}})), ElementsAre(181));
  try {
    engine.run({{"x", ints({182})}});
    ADD_FAILURE() << "182 * 182 does not fit in 16 bits";
  } catch (const OverflowError& error) {
    EXPECT_EQ(error.layer(), "dense");
    EXPECT_THAT(error.what(), HasSubstr("Mul gives a value of 17 bits"));
  }
  EXPECT_THAT(message_of<ArgumentError>([&] { engine.run({{"x", ints({0})}}); }),
              AllOf(HasSubstr("'dense'"), HasSubstr("divides by zero")));
  EXPECT_THAT(
      failure_of<ArgumentError>(model_of(head + "[pick] y = Gather(c, x) }"), {{"x", ints({-2})}}),
      AllOf(HasSubstr("'pick'"), HasSubstr("index -2")));
  EXPECT_THAT(
      failure_of<OverflowError>(model_of(head + "[folded] a = f.F(c) y = Add(a, x) }" + square, 16),
                                {{"x", ints({0})}}),
      HasSubstr("'folded'"));
}

TEST(Engine, DoesNotHoldPositionsToMaxBits) {
  const std::string cut = "n = Shape(x) end = Mul(n, far) zero = Sub(n, n) y = Slice(x, zero, end)";
  const std::string head = "g (int64[N] x) => (int64[N] y) <int64[1] far = {1000000}> {";
  const Feeds feeds{{"x", ints({1, 2})}};
  EXPECT_THAT(result_of(model_of(head + cut + "}", 8), feeds), ElementsAre(1, 2));
  const std::string function = function_of("F (x, far) => (y) {" + cut + "}");
  EXPECT_THAT(result_of(model_of(head + "y = f.F(x, far) }" + function, 8), feeds),
              ElementsAre(1, 2));
  // A size that is used as a number is held to it.
  EXPECT_THAT(failure_of<OverflowError>(
                  model_of(head + "n = Shape(x) m = Mul(n, far) y = Div(x, m) }", 8), feeds),
              HasSubstr("layer 'm'"));
}

TEST(Engine, LetsNoOtherOperatorWrap) {
  const Feeds large{{"x", ints({INT64_MAX / 2 + 1, INT64_MAX / 2 + 1})}};
  for (const std::string node :
       {"ReduceSum(x)", "ReduceProd(x)", "ReduceL1(x)", "ReduceSumSquare(x)", "Pow(x, two)",
        "Sum(x, x)", "Einsum <equation = \"i,i->i\"> (x, x)", "PRelu(x, x)", "Cast <to = 6> (x)",
        "ScatterElements <reduction = \"add\"> (x, at, x)",
        "ScatterElements <reduction = \"mul\"> (x, at, x)"}) {
    const auto model = model_of("g (int64[2] x) => (y) <int64 two = {2}, int64[2] at = {0, 0}> {" +
                                ("[last] y = " + node) + "}");
    EXPECT_THAT(failure_of<Error>(model, large), HasSubstr("layer 'last'")) << node;
  }
  const auto sum = model_of("g (int64[2] x) => (y) { s = Sum(x, x, x) y = ReduceSum(s) }");
  EXPECT_THAT(result_of(sum, {{"x", ints({1, 2})}}), ElementsAre(9));
  const auto narrow = model_of("g (int32[1] i) => (y) { s = Mul(i, i) y = Cast <to = 7> (s) }");
  const auto feed = [](int32_t i) { return Feeds{{"i", Array::from_values<int32_t>({1}, {i})}}; };
  EXPECT_THAT(result_of(narrow, feed(-46340)), ElementsAre(2147395600));
  EXPECT_THAT(failure_of<OverflowError>(narrow, feed(46341)), HasSubstr("int32"));
}

TEST(Engine, ChecksFloatsAtTheBoundary) {
  const auto model =
      model_of("g (double[1] x) => (y) { r = Round(x) y = Cast <to = 7> (r) }", 64, true);
  const auto feed = [](double x) { return Feeds{{"x", Array::from_values<double>({1}, {x})}}; };
  EXPECT_THAT(result_of(model, feed(2.5)), ElementsAre(2));
  EXPECT_THAT(result_of(model, feed(-0x1p63)), ElementsAre(INT64_MIN));
  EXPECT_THAT(failure_of<OverflowError>(model, feed(0x1p63)), HasSubstr("does not fit"));
  EXPECT_THAT(failure_of<OverflowError>(model, feed(NAN)), HasSubstr("NaN"));
}

TEST(Engine, SharesNoMemoryWithTheCaller) {
  const Engine engine(
      *model_of("g (int64[1] x) => (a, b, c, d) <int64[1] w = {7}> {"
                "  a = Neg(x) b = Identity(a) c = Identity(w) t = Neg(b) d = Neg(t) }"));
  const Feeds feeds{{"x", ints({1})}};
  for (int run = 0; run < 2; ++run) {
    Ints seen;
    for (const NamedDatum& output : engine.run(feeds)) {
      seen.push_back(std::exchange(output.datum.array.values<int64_t>()[0], 99));
    }
    EXPECT_THAT(seen, ElementsAre(-1, -1, 7, -1));
  }
}

TEST(Engine, GivesTheSameWitnessInlinedOrNot) {
  const auto source = parse_model(R"(<ir_version: 9, opset_import: ["" : 18]>
      g (float[2] x) => (float[2] y) { ["a::b"] s = Mul(x, x) [act] y = Relu(s) })");
  for (const bool is_inlined : {false, true}) {
    QuantizeOptions options;
    options.scheme.exponent = 2;
    options.inline_layers = is_inlined;
    const Engine engine(*quantize(*source, options).model);
    const Feeds feeds{{"x", ints({-5, 7})}};
    std::map<std::string, Ints> witness;
    for (const auto& [name, datum] : engine.witness(feeds)) {
      EXPECT_TRUE(witness.emplace(name, values_of(datum.array)).second) << name;
    }
    const std::map<std::string, Ints> expected{
        {"x", {-5, 7}}, {"a::b::dividend", {27, 51}}, {"a::b::remainder", {3, 3}},
        {"s", {6, 12}}, {"a::b::quotient", {6, 12}},  {"y", {6, 12}}};
    EXPECT_EQ(witness, expected);
    std::vector<std::pair<std::string, int>> widths;
    engine.run(feeds,
               [&](const LayerTrace& layer) { widths.emplace_back(layer.name, layer.bits); });
    EXPECT_THAT(widths, ElementsAre(std::pair("a::b", 7), std::pair("act", 5)));
  }
}

TEST(Engine, RunsFromSeveralThreadsAtOnce) {
  const Engine engine(*model_of("g (int64[N] x) => (y) { s = Mul(x, x) y = Sub(s, x) }"), {3});
  std::vector<std::jthread> callers;
  callers.reserve(3);
  for (int64_t start = 0; start < 3; ++start) {
    callers.emplace_back([engine, start] {
      Ints x(50'000);
      std::iota(x.begin(), x.end(), start);
      Ints expected = x;
      for (int64_t& value : expected) value *= value - 1;
      for (int run = 0; run < 10; ++run) {
        EXPECT_TRUE(values_of(first_output(engine, {{"x", ints(x)}})) == expected);
      }
    });
  }
}

}  // namespace
}  // namespace onnxkit::fixed::engine_testing

#include <gmock/gmock.h>

#include "onnxkit/analysis/check.h"
#include "onnxkit/fixed/engine.h"
#include "onnxkit/fixed/quantize.h"
#include "onnxkit/format/binary.h"
#include "onnxkit/format/text.h"
#include "testing/errors.h"

namespace onnxkit::fixed {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Ref<Model> float_model(const std::string& graph, int ir_version = 10) {
  return parse_model("<ir_version: " + std::to_string(ir_version) +
                     R"(, opset_import: ["" : 18, "my" : 1]> )" + graph);
}

QuantizeResult valid_result(const std::string& graph, const QuantizeOptions& options = {}) {
  QuantizeResult result = quantize(*float_model(graph), options);
  for (const Problem& problem : check(*result.model)) ADD_FAILURE() << to_string(problem);
  return result;
}

std::vector<double> reals_from(const QuantizeResult& result, Span<float> x, size_t output = 0) {
  const Feeds feeds{{"x", Array::from_values<float>({std::ssize(x)}, x)}};
  const Array reals = to_real(Engine(*result.model).run(feeds)[output].datum.array, result.scheme);
  return {reals.values<double>().begin(), reals.values<double>().end()};
}

std::vector<std::string> operators_of(const QuantizeResult& result) {
  std::vector<std::string> names;
  names.reserve(result.layers.size());
  for (const LayerInfo& layer : result.layers) names.push_back(layer.op);
  return names;
}

std::string refusal_of(const std::string& graph, const QuantizeOptions& options = {}) {
  return test::message_of<QuantizeError>([&] { quantize(*float_model(graph), options); });
}

TEST(Lowering, LeavesTheFloatModelAsItIs) {
  const Ref<Model> model = float_model(
      "g (float[n] x) => (float[n] y) { k = Constant<value = float {2}>()  y = Mul(x, k) }");
  const std::string before = encode(*model);
  const std::string first = encode(*quantize(*model).model);
  EXPECT_EQ(encode(*model), before);
  EXPECT_EQ(encode(*quantize(*model).model), first);
}

TEST(Lowering, GivesTheSameBytesInWhicheverOrderAHandlerWritesItsNodes) {
  const auto bytes = [](bool is_reversed, bool inline_layers) {
    const auto lower = [=](Layer& layer) {
      const Term x = layer.input(0);
      std::vector<Term> parts(3, 0);
      for (size_t turn = 0; turn < parts.size(); ++turn) {
        const size_t i = is_reversed ? parts.size() - 1 - turn : turn;
        parts[i] = layer.divide(layer.mul(x, 7), static_cast<int64_t>(i) + 3);
      }
      layer.set_output(layer.sub(parts[0], parts[2]));
    };
    return encode(*valid_result("g (float[n] x) => (float[n] y) { y = my.Parts(x) }",
                                {.inline_layers = inline_layers,
                                 .handlers = {{.op = OpId("my", "Parts"), .lower = lower}}})
                       .model);
  };
  for (const bool inline_layers : {false, true}) {
    EXPECT_EQ(bytes(true, inline_layers), bytes(false, inline_layers));
    // The rescale that nothing reads takes no number.
    EXPECT_THAT(bytes(true, inline_layers),
                AllOf(HasSubstr("remainder_1"), Not(HasSubstr("remainder_2"))));
  }
}

TEST(Lowering, StoresASharedConstantOnceForEachScaleAndRescalesOnceForAllReaders) {
  const QuantizeResult result = valid_result(R"(
    g (float[n] x) => (float[n] y, float[n] s) <float k = {1.5}> {
      p = Mul(x, k)  s = Add(p, k)  t = Sub(s, k)  u = Mul(s, k)  v = Mul(s, u)  y = Add(v, t) })",
                                             {.scheme = {2, 8}, .no_rescale = {"p"}});
  EXPECT_THAT(operators_of(result), ElementsAre("Mul", "Add", "Sub", "Rescale", "Mul", "Mul",
                                                "Rescale", "Add", "Rescale"));
  std::vector<int64_t> constants;
  for (const Value* value : result.model->graph().initializers()) {
    constants.push_back(value->const_value()->values<int64_t>().at(0));
  }
  EXPECT_THAT(constants, ElementsAre(384, 98304));
  EXPECT_THAT(reals_from(result, {1, -3}), ElementsAre(15, 9));
  EXPECT_THAT(reals_from(result, {1, -3}, 1), ElementsAre(3, -3));
}

TEST(Lowering, RefusesToSwitchOffARescaleThatIsNotThere) {
  const Ref<Model> model =
      float_model("g (float[n] x) => (float[n] y) { [square] p = Mul(x, x)  y = Relu(p) }");
  const auto refusal = [&](const std::string& name) {
    return test::message_of<ArgumentError>([&] { quantize(*model, {.no_rescale = {name}}); });
  };
  EXPECT_THAT(refusal("squar"), HasSubstr("did you mean 'square'"));
  EXPECT_THAT(refusal("y"), HasSubstr("no node with a rescale named 'y'"));
}

TEST(Lowering, GivesOutputsThatAreInputsOrConstantsTheirNames) {
  for (const bool float_io : {false, true}) {
    const QuantizeResult result = valid_result(R"(
      g (float[n] x) => (float[n] x, float[1] k, float[n] y) <float[1] k = {0.5}> {
        p = Mul(x, x)  y = Add(p, k) })",
                                               {.no_rescale = {"p"}, .float_io = float_io});
    const auto outputs = Engine(*result.model).run({{"x", Array::from_values<float>({1}, {2})}});
    std::vector<std::pair<std::string, double>> seen;
    seen.reserve(outputs.size());
    for (const auto& [name, datum] : outputs) {
      seen.emplace_back(name, float_io ? datum.array.values<float>()[0]
                                       : to_real(datum.array, {}).values<double>()[0]);
    }
    EXPECT_THAT(seen, ElementsAre(std::pair("x", 2), std::pair("k", 0.5), std::pair("y", 4.5)));
  }
}

TEST(Lowering, AnInitializerThatIsAnInputIsADefaultFromIrVersion4) {
  const std::string graph =
      "g (float[n] x, float[1] k) => (float[n] y) <float[1] k = {3}> { y = Mul(x, k) }";
  const QuantizeResult overridable = valid_result(graph);
  EXPECT_EQ(overridable.model->graph().inputs().size(), 2U);
  EXPECT_THAT(reals_from(overridable, {2}), ElementsAre(6));
  EXPECT_EQ(quantize(*float_model(graph, 3)).model->graph().inputs().size(), 1U);
}

TEST(Lowering, ALayerIsProvenOnlyIfAllBeforeItAre) {
  const std::string graph = R"(g (float[n] x) => (float[n] y, float[n] z) {
    a = Mul(x, x)  b = Mul(a, a)  y = Tanh(b)  z = Relu(a) })";
  const auto verdicts = [&](const QuantizeOptions& options) {
    std::vector<std::string_view> names;
    for (const LayerInfo& layer : valid_result(graph, options).layers) {
      names.push_back(to_string(layer.verdict));
    }
    return names;
  };
  EXPECT_THAT(verdicts({}), ElementsAre("unknown", "unknown", "unknown", "unknown"));
  EXPECT_THAT(verdicts({.input_range = {{-1000, 1000}}}),
              ElementsAre("proven", "unknown", "unknown", "proven"));
  EXPECT_THAT(verdicts({.input_range = {{-1000, 1000}}, .saturate = true, .cap = 5000}),
              ElementsAre("proven", "proven", "proven", "proven"));
}

TEST(Lowering, InfinityIsAllowedOnlyOnTheWayToASoftmax) {
  const std::string mask = "<float[3] m = {0, -inf, -3.4e38}>";
  EXPECT_THAT(reals_from(valid_result("g (float[3] x) => (float[3] y) " + mask +
                                          "{ s = Add(x, m)  y = Softmax(s) }",
                                      {.input_range = {{-9, 9}}, .saturate = true, .cap = 4}),
                         {-8, 8, 8}),
              ElementsAre(DoubleNear(1, 1e-5), 0, 0));
  EXPECT_THAT(refusal_of("g (float[3] x) => (float[3] y, float[3] s) " + mask +
                         "{ s = Add(x, m)  y = Softmax(s) }"),
              HasSubstr("its constant 'm' holds -inf, which is not finite"));
}

TEST(Lowering, ListsEveryNodeThatFailsAndNoneThatOnlyFollowsOne) {
  const std::string message = refusal_of(R"(
    g (float[2,2] x) => (float[2,2] y, float z) <float big = {1e20}> {
      [first] a = my.Odd(x)  [innocent] b = Softmax(a)  [second] y = my.Odd(b)
      [third] c = Mul(x, big)  [fourth] z = Det(c) })");
  EXPECT_THAT(message,
              AllOf(HasSubstr("4 nodes"), HasSubstr("'first', 'second'"), HasSubstr("'third'"),
                    HasSubstr("'fourth'"), Not(HasSubstr("innocent"))));
}

TEST(Lowering, AUsersHandlerGetsBoundsAndRunsOnTheEngine) {
  const std::string graph = "g (float[n] x) => (float[n] y) { c = my.Cube(x)  y = Relu(c) }";
  register_handler({.op = OpId("my", "Cube"), .lower = [](Layer& layer) {
                      const Term x = layer.input(0);
                      const Term square = layer.divide(layer.square(x), layer.scheme().scale());
                      layer.set_product(layer.mul(square, x));
                    }});
  const QuantizeResult result = valid_result(graph, {.input_range = {{-2, 2}}});
  EXPECT_TRUE(unregister_handler(OpId("my", "Cube")));
  EXPECT_TRUE(result.is_proven());
  EXPECT_EQ(result.layers[0].peak.bits(), 3 + 36 + 2);
  EXPECT_THAT(reals_from(result, {1.5, -2}), ElementsAre(3.375, 0));
  EXPECT_THAT(refusal_of(graph), HasSubstr("my.Cube"));
}

TEST(Lowering, AHandlersMistakeIsAnErrorThatNamesTheNode) {
  const auto refusal = [](std::function<void(Layer&)> lower) {
    return refusal_of("g (float[n] x) => (float[n] y) { [act] y = Relu(x) }",
                      {.handlers = {{.op = "Relu", .lower = std::move(lower)}}});
  };
  EXPECT_THAT(refusal([](Layer&) {}), AllOf(HasSubstr("'act'"), HasSubstr("output 0")));
  EXPECT_THAT(refusal([](Layer& layer) { layer.divide(1, layer.input(0)); }),
              HasSubstr("a divisor must be at least 1"));
  EXPECT_THAT(refusal([](Layer& layer) { layer.set_output(layer.less(layer.input(0), 0)); }),
              HasSubstr("must be int64"));
}

TEST(Description, RoundTripsAndRefusesDamage) {
  const Scheme scheme{10, 4, RoundingMode::kTruncate, 48};
  const Ref<Model> model =
      valid_result("g (float16[n] x, int64[n] i) => (float16[n] y) { y = Gather(x, i) }",
                   {.scheme = scheme})
          .model;
  const Description description = *read_description(*model);
  EXPECT_EQ(description.scheme, scheme);
  ASSERT_EQ(description.inputs.size(), 1U);
  EXPECT_EQ(description.inputs[0].dtype, DataType::kFloat16);
  EXPECT_THAT(test::message_of<QuantizeError>([&] { quantize(*model); }), HasSubstr("already"));

  const auto refusal = [&](const std::string& key, const std::string& value) {
    const std::string right = *model->metadata_props().find("onnxkit.fixed." + key);
    model->mutable_metadata_props().set("onnxkit.fixed." + key, value);
    std::string message = test::message_of<FormatError>([&] { read_description(*model); });
    model->mutable_metadata_props().set("onnxkit.fixed." + key, right);
    return message;
  };
  EXPECT_THAT(refusal("version", "2"), HasSubstr("version 2"));
  EXPECT_THAT(refusal("scale", "1000"), HasSubstr("'onnxkit.fixed.scale' cannot be '1000'"));
  EXPECT_THAT(refusal("scale_exponent", "4x"), HasSubstr("damaged"));
  EXPECT_THAT(refusal("input.x", "int8"), HasSubstr("damaged"));
}

}  // namespace
}  // namespace onnxkit::fixed

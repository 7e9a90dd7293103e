#include "onnxkit/runtime/session.h"

#include <gmock/gmock.h>

#include <thread>

#include "onnxkit/format/text.h"
#include "runtime/session_state.h"
#include "testing/errors.h"

namespace onnxkit::runtime::session_test {
namespace {

using test::message_of;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Ref<Model> model_of(const std::string& graph, int opset = 21) {
  return parse_model(R"(<ir_version: 11, opset_import: ["ai.onnx.ml" : 1, "" : )" +
                     std::to_string(opset) + "]> g " + graph);
}

Array floats(Span<int64_t> dims, Span<float> values) {
  return Array::from_values<float>(dims, values);
}

template <typename T = float>
std::vector<T> values_of(const Datum& datum) {
  return {datum.array.values<T>().begin(), datum.array.values<T>().end()};
}

const std::string kAdd =
    R"((float[N,2] left, float[N,2] right) => (float[N,2] sum, float[N,2] neg) {
  sum = Add(left, right)
  neg = Neg(left)
})";

TEST(Session, GivesAllOutputsOrThoseNamed) {
  const Session session(*model_of(kAdd));
  const Feeds feeds{{"left", floats({1, 2}, {1, 2})}, {"right", floats({1, 2}, {10, 20})}};
  const std::vector<Datum> all = session.run(feeds);
  EXPECT_THAT(values_of(all.at(0)), ElementsAre(11, 22));
  EXPECT_EQ(describe(all.at(1)), "float[1,2]");
  EXPECT_THAT(values_of(session.run(feeds, {"neg"}).at(0)), ElementsAre(-1, -2));
  EXPECT_THAT(message_of<ArgumentError>([&] { session.run(feeds, {"summ"}); }),
              HasSubstr("did you mean 'sum'"));
}

TEST(Session, NamesTheInputThatIsWrong) {
  const Session session(*model_of(kAdd));
  const Array good = floats({1, 2}, {1, 2});
  const auto error = [&](const std::string& name, const Datum& datum) {
    return message_of<ArgumentError>([&] { session.run({{"left", good}, {name, datum}}); });
  };
  EXPECT_THAT(error("rigth", good), HasSubstr("did you mean 'right'"));
  EXPECT_EQ(error("left", good), "input 'right' (float[N,2]) is missing");
  EXPECT_EQ(error("right", Array::allocate(DataType::kDouble, {1, 2})),
            "input 'right' must be float[N,2], not double[1,2]");
  EXPECT_THAT(error("right", floats({2}, {1, 2})), HasSubstr("not float[2]"));
  EXPECT_THAT(error("right", floats({1, 1}, {1})), HasSubstr("not float[1,1]"));
  EXPECT_EQ(error("right", Array::borrow(DataType::kFloat, {1, 2}, good.data(), {}, Place::cuda())),
            "input 'right' is on cuda:0, but the session runs on cpu");
  EXPECT_THAT(error("right", Datum()), HasSubstr("not nothing"));
  EXPECT_THAT(error("right", Datum::sequence({good})), HasSubstr("not a sequence of 1"));
  EXPECT_EQ(error("right", floats({2, 2}, {1, 2, 3, 4})),
            "the size 'N' is 1 in input 'left' (axis 0), but 2 in input 'right' (axis 0)");
}

TEST(Session, IsUnaffectedByLaterEdits) {
  const Ref<Model> model = model_of(kAdd);
  const Session session(*model);
  model->graph().inputs()[0]->shape()->set_dim(1, 7);
  model->graph().inputs()[0]->set_name("other");
  const Port& port = session.inputs()[session.input_index("left")];
  EXPECT_EQ(to_string(port.type.get(), port.shape.get()), "float[N,2]");
  EXPECT_EQ(session.state()->structure()->graph().inputs()[0]->name(), "left");
}

TEST(Session, TakesScalarsEmptyTensorsAndDefaults) {
  const Session session(
      *model_of("(float[N] x, float s) => (float[N] y) <float s = {2}> { y = Mul(x, s) }"));
  EXPECT_TRUE(session.inputs()[1].has_default);
  const Array x = floats({1}, {3});
  EXPECT_THAT(values_of(session.run({{"x", x}})[0]), ElementsAre(6));
  EXPECT_THAT(values_of(session.run({{"x", x}, {"s", floats({}, {5})}})[0]), ElementsAre(15));
  EXPECT_EQ(describe(session.run({{"x", Array::borrow(DataType::kFloat, {0}, nullptr)}})[0]),
            "float[0]");
}

TEST(Session, InitializersOfOldModelsAreNoInputs) {
  const Ref<Model> model =
      model_of("(float[1] x, float s) => (float[1] y) <float s = {2}> { y = Mul(x, s) }", 8);
  model->ir_version = 3;
  EXPECT_EQ(Session(*model).inputs().size(), 1);
}

TEST(Session, ResultsHaveMemoryOfTheirOwn) {
  const Session session(*model_of(R"((float[1] x) => (float[1] x, float[1] w, float[1] y)
      <float[1] w = {2}> { y = Identity(x) })"));
  const Array x = floats({1}, {3});
  for (const Datum& result : session.run({{"x", x}})) result.array.values<float>()[0] = 0;
  const std::vector<Datum> again = session.run({{"x", x}}, {"x", "w", "y", "y"});
  EXPECT_THAT(values_of(again[0]), ElementsAre(3));
  EXPECT_THAT(values_of(again[1]), ElementsAre(2));
  EXPECT_THAT(values_of(again[3]), ElementsAre(3));
  EXPECT_NE(again[2].array.data(), again[3].array.data());
}

TEST(Session, ResultsOutliveIt) {
  const Array x = floats({1, 2}, {1, 2});
  const std::vector<Datum> results = Session(*model_of(kAdd)).run({{"left", x}, {"right", x}});
  EXPECT_THAT(values_of(results[0]), ElementsAre(2, 4));
}

TEST(Session, KeepsEveryByteOfAString) {
  const Session session(*model_of("(string[N] x) => (string[N] y) { y = Identity(x) }"));
  const std::vector<std::string> strings{"", std::string("a\0b", 3), std::string(99, 'x')};
  const Array y = session.run({{"x", Array::from_strings({3}, strings)}})[0].array;
  EXPECT_EQ(std::vector(y.strings().begin(), y.strings().end()), strings);
}

TEST(Session, TakesAndGivesNarrowTypes) {
  struct Case {
    DataType dtype;
    std::string bytes;
    std::vector<float> values;
  };
  for (const Case& item :
       {Case{DataType::kInt4, "\xf1\x02", {1, -1, 2}},
        Case{DataType::kUint4, "\xf1\x02", {1, 15, 2}}, Case{DataType::kInt2, "\x1d", {1, -1, 1}},
        Case{DataType::kUint2, "\x1d", {1, 3, 1}},
        Case{DataType::kFloat8E5M2, "\x3c\x40\xbc", {1, 2, -1}},
        Case{DataType::kFloat8E8M0, "\x7f\x80\x81", {1, 2, 4}}}) {
    const std::string type(to_string(item.dtype));
    SCOPED_TRACE(type);
    const Session session(*model_of("(" + type + "[3] x) => (float[3] y, " + type +
                                        "[3] z) { y = Cast <to = 1> (x) z = Cast <to = " +
                                        std::to_string(static_cast<int>(item.dtype)) + "> (y) }",
                                    25),
                          {.optimization = GraphOptimization::kNone});
    const auto results =
        session.run({{"x", Array::from_bytes(item.dtype, {3}, to_bytes(item.bytes))}});
    EXPECT_EQ(values_of(results[0]), item.values);
    EXPECT_EQ(results[1].array.dtype(), item.dtype);
    EXPECT_EQ(to_chars(results[1].array.bytes()), item.bytes);
  }
}

TEST(Session, TakesAndGivesSequences) {
  const Session session(
      *model_of("(seq(float[]) s, float[] x) => (seq(float[]) t) { t = SequenceInsert(s, x) }"));
  const Array x = floats({1}, {7});
  const Datum first = session.run({{"s", Datum::sequence({})}, {"x", x}})[0];
  const Datum second = session.run({{"s", first}, {"x", floats({2}, {1, 2})}})[0];
  ASSERT_EQ(second.items.size(), 2);
  EXPECT_THAT(values_of(second.items[0]), ElementsAre(7));
  EXPECT_THAT(values_of(second.items[1]), ElementsAre(1, 2));
  EXPECT_NE(first.items.at(0).array.data(), x.data());
  const Datum mixed = Datum::sequence({x, Array::allocate(DataType::kInt8, {1})});
  EXPECT_THAT(message_of<ArgumentError>([&] { session.run({{"s", mixed}, {"x", x}}); }),
              AllOf(HasSubstr("input 's'"), HasSubstr("a sequence with int8[1]")));
}

TEST(Session, TakesAndGivesMaps) {
  const Session session(*model_of(R"((map(string, float) m) => (seq(map(int64, float)) z) {
    v = ai.onnx.ml.DictVectorizer <string_vocabulary = ["a", "b"]> (m)
    z = ai.onnx.ml.ZipMap <classlabels_int64s = [4, 9]> (v)
  })"));
  const Datum z =
      session.run({{"m", Datum::map(Array::from_strings({1}, {"b"}), floats({1}, {5}))}})[0];
  ASSERT_EQ(z.items.at(0).kind, Datum::Kind::kMap);
  EXPECT_THAT(values_of<int64_t>(z.items[0].items[0]), ElementsAre(4, 9));
  EXPECT_THAT(values_of(z.items[0].items[1]), ElementsAre(0, 5));
  const Datum wrong = Datum::map(floats({1}, {1}), floats({1}, {5}));
  EXPECT_THAT(message_of<ArgumentError>([&] { session.run({{"m", wrong}}); }),
              HasSubstr("not a map from float to float"));
}

TEST(Session, TakesAndGivesOptionals) {
  const Session session(*model_of(R"((optional(float[1]) x) => (bool has, optional(float[1]) y) {
    has = OptionalHasElement(x)
    y = Identity(x)
  })"));
  const auto full = session.run({{"x", floats({1}, {3})}});
  EXPECT_THAT(values_of<bool>(full[0]), ElementsAre(true));
  EXPECT_THAT(values_of(full[1]), ElementsAre(3));
  for (const Feeds& feeds : {Feeds(), Feeds{{"x", Datum()}}}) {
    const auto empty = session.run(feeds);
    EXPECT_THAT(values_of<bool>(empty[0]), ElementsAre(false));
    EXPECT_EQ(empty[1].kind, Datum::Kind::kNone);
  }
}

TEST(Session, ThrowsTheRuntimesErrorsAndPrintsNothing) {
  testing::internal::CaptureStderr();
  const std::string refused = message_of<RuntimeError>(
      [] { const Session unused(*model_of("(float x) => (float y) { y = Nope(x) }")); });
  const Session session(*model_of("(float[A] a, float[B] b) => (float[] y) { y = Add(a, b) }"));
  const std::string failed = message_of<RuntimeError>(
      [&] { session.run({{"a", floats({2}, {1, 2})}, {"b", floats({3}, {1, 2, 3})}}); });
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_THAT(refused, HasSubstr("Nope"));
  EXPECT_THAT(failed, HasSubstr("broadcast"));
}

TEST(Session, NeverFallsBackFromAProvider) {
  const Ref<Model> model = model_of(kAdd);
  const auto create = [&](const SessionOptions& options) { return Session(*model, options); };
  EXPECT_THAT(create({.providers = {{"Cpu"}}}).providers(), ElementsAre("CPUExecutionProvider"));
  EXPECT_THAT(message_of<UnavailableError>([&] { create({.providers = {{"abacus"}, {"cpu"}}}); }),
              AllOf(HasSubstr("'abacus' is not available"), HasSubstr("cpu")));
  EXPECT_THROW(create({.providers = {{"cpu", {{"a", "b"}}}}}), ArgumentError);
  EXPECT_THROW(create({.providers = {{"cpu"}, {"cpu"}}}), ArgumentError);
  int stream = 0;
  EXPECT_THROW(create({.cuda_stream = &stream}), ArgumentError);
}

TEST(Session, PassesOnItsOptions) {
  const Ref<Model> model = model_of(kAdd);
  const auto create = [&](const SessionOptions& options) { return Session(*model, options); };
  EXPECT_THROW(create({.intra_op_threads = -1}), ArgumentError);
  EXPECT_THAT(
      message_of<RuntimeError>([&] { create({.config = {{"session.load_model_format", "ORT"}}}); }),
      HasSubstr("ORT"));
  EXPECT_THAT(message_of<RuntimeError>([&] { create({.operator_libraries = {"absent.so"}}); }),
              HasSubstr("cannot load operators from 'absent.so'"));
}

TEST(Session, RunsFromSeveralThreads) {
  const Session session(*model_of(kAdd), {.intra_op_threads = 2, .inter_op_threads = 2});
  std::vector<std::jthread> threads;
  for (const float value : {1.F, 2.F, 3.F}) {
    threads.emplace_back([session, value] {
      const Array x = floats({1, 2}, {value, 0});
      for (int i = 0; i < 50; ++i) {
        EXPECT_THAT(values_of(session.run({{"left", x}, {"right", x}})[0]),
                    ElementsAre(2 * value, 0));
      }
    });
  }
}

}  // namespace
}  // namespace onnxkit::runtime::session_test

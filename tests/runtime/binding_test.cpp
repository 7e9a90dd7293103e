#include <thread>

#include "binding_testing.h"

namespace onnxkit::runtime::binding_testing {
namespace {

TEST(Binding, AllocatesOnceAndReadsItsInputAtEachRun) {
  Binding binding(session_of(kNegate));
  const Array x = floats({1, 2});
  binding.bind("x", x);
  const void* first = binding.run().array().data();
  x.values<float>()[0] = 7;
  const Results results = binding.run();
  EXPECT_THAT(content(results.array("y")), ElementsAre(-7, -2));
  EXPECT_EQ(results.array().data(), first);
  EXPECT_EQ(binding.statistics().allocations, 1);
  EXPECT_EQ(binding.statistics().runtime_allocations, 0);
}

TEST(Binding, FollowsInputsThatMove) {
  for (const int64_t size : {3, 3000}) {
    Binding binding(session_of(kNegate));
    const std::vector arrays{filled({size}, 0), filled({size}, 0), filled({size}, 0)};
    for (int step = 0; step < 12; ++step) {
      const Array& x = arrays[step / 2 % 3];
      binding.bind(0, x);
      x.values<float>().back() = static_cast<float>(step);
      EXPECT_EQ(content(binding.run().array()).back(), -step);
    }
  }
}

TEST(Binding, RereadsAnInputThatHasMoved) {
  Binding binding(session_of(kNegate));
  binding.run({{"x", floats({0})}});
  const Array x = floats({0});
  binding.bind("x", x);
  Results held;  // So that two sets of buffers take turns.
  for (const float value : {1.F, 2.F, 3.F, 4.F, 5.F}) {
    x.values<float>()[0] = value;
    held = binding.run();
    EXPECT_THAT(content(held.array()), ElementsAre(-value));
  }
}

TEST(Binding, RefusesSharedStateThatIsAlsoInASequence) {
  Binding binding(session_of(R"(g (float[1] sum, seq(float[]) list) => (float[1] next, int64 n) {
      next = Neg(sum) n = SequenceLength(list) })"),
                  sharing("sum", "next"));
  const Array sum = floats({1});
  EXPECT_THAT(refusal([&] { binding.run({{"sum", sum}, {"list", Datum::sequence({sum})}}); }),
              HasSubstr("also 'list'"));
}

TEST(Binding, KeepsTypesThatTheRuntimeNumbersDifferently) {
  for (const DataType dtype : {DataType::kInt2, DataType::kUint2, DataType::kFloat8E8M0}) {
    const std::string type = std::string(to_string(dtype)) + "[4]";
    const std::string to = std::to_string(static_cast<int>(dtype));
    Binding binding(session_of("g (" + type + " x, float[4] a) => (float[4] y, " + type +
                                   " b) { y = Cast <to = 1> (x) b = Cast <to = " + to + "> (a) }",
                               {}, 25));
    const Array x = Array::allocate(dtype, {4});
    std::ranges::fill(x.bytes(), std::byte{0});
    const Results first = binding.run({{"x", x}, {"a", filled({4}, 1)}});
    EXPECT_EQ(first.array("b").dtype(), dtype);
    EXPECT_THAT(content(binding.run({{"x", first["b"]}}).array()), ElementsAre(1, 1, 1, 1));
    EXPECT_EQ(binding.statistics().runtime_allocations, 0);
  }
}

TEST(Binding, KeepsAnInputAliveUntilItIsReplaced) {
  Binding binding(session_of(kNegate));
  std::weak_ptr<const void> watched;
  {
    const Array x = floats({1});
    watched = x.owner();
    binding.bind("x", x);
  }
  binding.run();
  EXPECT_FALSE(watched.expired());
  binding.unbind("x");
  EXPECT_TRUE(watched.expired());
  EXPECT_THAT(refusal([&] { binding.run(); }), HasSubstr("'x'"));
}

TEST(Binding, NeverWritesOverWhatIsHeld) {
  std::vector<Results> results;
  std::vector<Array> arrays;
  {
    Binding binding(session_of(kNegate), {.max_shapes = 2});
    for (int step = 0; step < 40; ++step) {
      binding.bind("x", filled({1 + step / 7 % 3}, static_cast<float>(step)));
      results.push_back(binding.run());
      arrays.push_back(binding.run().array());
    }
  }
  for (int step = 0; step < 40; ++step) {
    const std::vector<float> expected(1 + step / 7 % 3, static_cast<float>(-step));
    EXPECT_EQ(content(results[step].array()), expected);
    EXPECT_EQ(content(arrays[step]), expected);
  }
}

TEST(Binding, KeepsFewOfTheBuffersThatComeBack) {
  Binding binding(session_of(kNegate));
  binding.bind("x", floats({1}));
  std::vector<Results> held;
  std::vector<std::weak_ptr<const void>> watched(30);
  for (auto& owner : watched) owner = held.emplace_back(binding.run()).array().owner();
  held.clear();
  EXPECT_EQ(std::ranges::count(watched, false, &std::weak_ptr<const void>::expired), 4);
}

TEST(Binding, ReusesOnRequestButNeverAnInput) {
  Binding binding(session_of(R"(g (float[2,2] x) => (float[2,2] y) { y = Transpose(x) })"));
  const Results first = binding.run({{"x", filled({2, 2}, 5)}});
  binding.run({{"x", Array::from_values<float>({2, 2}, {1, 2, 3, 4})}}, {.reuse_outputs = true});
  EXPECT_THAT(content(first.array()), ElementsAre(1, 3, 2, 4));
  const Results back = binding.run({{"x", first[0]}}, {.reuse_outputs = true});
  EXPECT_THAT(content(back.array()), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(content(first.array()), ElementsAre(1, 3, 2, 4));
}

TEST(Binding, NamesWhatIsWrongAndChangesNothing) {
  Binding binding(session_of(kAccumulate));
  binding.run({{"x", floats({1})}, {"sum", floats({2})}});
  const Array integers = Array::from_values<int32_t>({1}, {1});
  EXPECT_THAT(refusal([&] { binding.bind("summ", floats({1})); }), HasSubstr("'sum'"));
  EXPECT_THAT(refusal([&] { binding.bind("x", integers); }), HasSubstr("int32"));
  EXPECT_THAT(refusal([&] { binding.bind("x", filled({1, 1}, 0)); }), HasSubstr("[1,1]"));
  EXPECT_THAT(refusal([&] { binding.bind(2, integers); }), HasSubstr("no input 2"));
  float far = 0;
  const Array on_gpu = Array::borrow(DataType::kFloat, {1}, &far, nullptr, Place::cuda());
  EXPECT_THAT(refusal([&] { binding.bind("x", on_gpu); }), HasSubstr("cuda:0"));
  EXPECT_THROW(binding.run({{"sum", floats({9})}, {"x", integers}}), ArgumentError);
  const Results results = binding.run();
  EXPECT_THAT(content(results.array()), ElementsAre(3));
  EXPECT_THAT(refusal([&] { results["nex"]; }), HasSubstr("'next'"));
  EXPECT_THROW(results[1], ArgumentError);
  EXPECT_THAT(refusal([&] { binding.run({{"x", floats({1, 2})}}); }), HasSubstr("'n'"));
}

TEST(Binding, TakesScalarsEmptyTensorsAndDefaults) {
  Binding binding(session_of(R"(g (float[n,2] x, float k) => (float[n,2] y, float twice)
      <float k = {10}> { y = Mul(x, k) twice = Add(k, k) })"));
  EXPECT_THAT(binding.run({{"x", filled({0, 2}, 0)}}).array().dims(), ElementsAre(0, 2));
  const Results given = binding.run({{"x", filled({1, 2}, 1)}, {"k", filled({}, 3)}});
  EXPECT_THAT(content(given.array()), ElementsAre(3, 3));
  EXPECT_THAT(content(given.array(1)), ElementsAre(6));
  binding.unbind("k");
  EXPECT_THAT(content(binding.run().array()), ElementsAre(10, 10));
  EXPECT_EQ(binding.statistics().runtime_allocations, 0);
}

TEST(Binding, LeavesSizesThatDependOnDataToTheRuntime) {
  Binding binding(session_of(R"(g (float[n] x, int64[1] size) => (int64[1,k] at, float[n] y,
      float[m] zeros) { at = NonZero(x) y = Neg(x) zeros = ConstantOfShape(size) })"));
  const auto run = [&](Span<float> x, int64_t size) {
    return binding.run({{"x", floats(x)}, {"size", Array::from_values<int64_t>({1}, {size})}},
                       {.reuse_outputs = true});
  };
  const Results first = run({1, 0, 0}, 2);
  const Results same_size = run({0, 0, 1}, 2);
  const Results larger = run({1, 1, 1}, 5);
  EXPECT_EQ(first.array().values<int64_t>()[0], 0);
  EXPECT_EQ(same_size.array().values<int64_t>()[0], 2);
  EXPECT_THAT(larger.array().dims(), ElementsAre(1, 3));
  EXPECT_THAT(larger.array("zeros").dims(), ElementsAre(5));
  EXPECT_EQ(binding.statistics().runtime_allocations, 6);
  EXPECT_EQ(binding.statistics().allocations, 1);
}

TEST(Binding, PredictsWithoutNamesRanksOrAssumptions) {
  for (const char* x : {"float[a,b]", "float[?,?]", "float[]"}) {
    Binding binding(session_of("g (" + std::string(x) + R"( x, float[c] t) => (float[] y, float[] z)
        <int64[2] flat = {1, -1}> { s = Shape(t) y = Reshape(x, flat) z = Tile(t, s) })"));
    const Results results = binding.run({{"x", filled({2, 3}, 1)}, {"t", filled({4}, 1)}});
    EXPECT_THAT(results.array().dims(), ElementsAre(1, 6));
    EXPECT_THAT(results.array(1).dims(), ElementsAre(16));
    EXPECT_EQ(binding.statistics().runtime_allocations, 0) << x;
  }
  // The 0 that `m` gives copies a size of x.
  Binding binding(session_of(R"(g (float[a,b] x, float[m,k] t) => (float[?,?] y) {
      s = Shape(t) y = Reshape(x, s) })"));
  const Results copied = binding.run({{"x", filled({2, 3}, 1)}, {"t", filled({0, 3}, 1)}});
  EXPECT_THAT(copied.array().dims(), ElementsAre(2, 3));
  EXPECT_EQ(binding.statistics().runtime_allocations, 0);
}

TEST(Binding, RecoversFromAShapeThatIsRefused) {
  // The operator has no rule here, so its wrong declaration is believed.
  Binding binding(session_of(R"(g (float[n] x) => (float[n] y, float[n] z) {
      y, at, counts = com.microsoft.Unique(x) z = Neg(x) })"));
  EXPECT_THAT(content(binding.run({{"x", floats({4, 5, 6})}}).array()), ElementsAre(4, 5, 6));
  ASSERT_EQ(binding.statistics().runtime_allocations, 0);
  EXPECT_THAT(content(binding.run({{"x", floats({4, 4, 6})}}).array()), ElementsAre(4, 6));
  const uint64_t left = binding.statistics().runtime_allocations;
  EXPECT_THAT(content(binding.run({{"x", floats({4, 4, 4})}}).array()), ElementsAre(4));
  EXPECT_THAT(content(binding.run({{"x", floats({4, 4})}}).array(1)), ElementsAre(-4, -4));
  EXPECT_EQ(binding.statistics().runtime_allocations, left + 2);
}

TEST(Binding, CopiesWhatIsPassedThrough) {
  Binding binding(session_of(R"(g (float[n] x) => (float[n] x, float[2] w, float[n] a, float[n] b,
      float[2] folded) <float[2] w = {8, 9}> { a = Identity(x) b = Identity(a) folded = Neg(w) })"));
  const Array x = floats({1});
  binding.bind("x", x);
  for (const float value : {1.F, 2.F, 3.F}) {
    x.values<float>()[0] = value;
    const Results results = binding.run();
    x.values<float>()[0] = 0;
    EXPECT_THAT(content(results.array("w")), ElementsAre(8, 9));
    EXPECT_THAT(content(results.array("folded")), ElementsAre(-8, -9));
    for (const char* name : {"x", "a", "b", "w", "folded"}) {
      if (results.array(name).element_count() == 1) {
        EXPECT_THAT(content(results.array(name)), ElementsAre(value)) << name;
      }
      results.array(name).values<float>()[0] = -1;
    }
  }
}

TEST(Binding, GivesTheOutputsThatAreAskedFor) {
  const Session session = session_of(
      "g (float[n] x) => (float[n] a, float[n] b, float[n] c) { a = Abs(x) b = Neg(x)"
      " c = Add(x, x) }");
  Binding binding(session, {.outputs = {"c", "b", "c"}});
  const Results results = binding.run({{"x", floats({3})}});
  EXPECT_THAT(binding.output_names(), ElementsAre("c", "b", "c"));
  EXPECT_THAT(content(results.array(1)), ElementsAre(-3));
  EXPECT_THAT(content(results.array(2)), ElementsAre(6));
  EXPECT_THROW(results["a"], ArgumentError);
  EXPECT_THROW(Binding(session, {.outputs = {"d"}}), ArgumentError);
}

TEST(Binding, TakesStringsSequencesAndOptionals) {
  Binding binding(session_of(R"(g (string[n] text, seq(float[]) list, float[m] x,
      optional(float[1]) maybe) => (string[n] twice, seq(float[]) longer, bool has,
      optional(float[1]) nothing) {
      twice = StringConcat(text, text) longer = SequenceInsert(list, x)
      has = OptionalHasElement(maybe) nothing = Optional <type = float[1]> () })"),
                  carrying("list", "longer"));
  const Array text = Array::from_strings({1}, {"a"});
  const Results first =
      binding.run({{"text", text}, {"list", Datum::sequence({})}, {"x", floats({1})}});
  text.strings()[0] = "b";
  const Results second = binding.run({{"x", floats({2})}, {"maybe", floats({0})}});
  EXPECT_EQ(first.array().strings()[0], "aa");
  EXPECT_EQ(second.array().strings()[0], "bb");
  ASSERT_EQ(second["longer"].items.size(), 2);
  EXPECT_THAT(content(second["longer"].items[0].array), ElementsAre(1));
  EXPECT_FALSE(first.array("has").values<bool>()[0]);
  EXPECT_TRUE(second.array("has").values<bool>()[0]);
  EXPECT_EQ(second["nothing"].kind, Datum::Kind::kNone);
  EXPECT_THAT(refusal([&] { second.array("longer"); }), HasSubstr("a sequence of 2"));
}

TEST(Binding, DropsTheShapesThatWereUsedLongestAgo) {
  Binding binding(session_of(kNegate), {.max_shapes = 2});
  for (const int64_t size : {1, 2, 1, 3, 1}) binding.run({{"x", filled({size}, 1)}});
  EXPECT_EQ(binding.statistics().misses, 3);
  EXPECT_THAT(content(binding.run({{"x", floats({1, 2})}}).array()), ElementsAre(-1, -2));
  EXPECT_EQ(binding.statistics().misses, 4);
  EXPECT_EQ(binding.statistics().cached_shapes, 2);

  Binding uncached(session_of(kNegate), {.max_shapes = 0});
  EXPECT_THAT(content(uncached.run({{"x", floats({1})}}).array()), ElementsAre(-1));
  EXPECT_EQ(uncached.statistics().cached_shapes, 0);
}

TEST(Binding, ThreadsShareASession) {
  const Session session = session_of(kAppend);
  const auto work = [&](float value) {
    Binding binding(session, carrying("past", "present"));
    binding.run({{"x", floats({value})}, {"past", floats({})}});
    for (int step = 2; step < 100; ++step) binding.run();
    EXPECT_EQ(content(binding.run().array()), std::vector(100, value));
  };
  const std::jthread other(work, 1.F);
  work(2);
}

}  // namespace
}  // namespace onnxkit::runtime::binding_testing

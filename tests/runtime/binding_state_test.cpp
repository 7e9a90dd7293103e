#include <random>

#include "binding_testing.h"

namespace onnxkit::runtime::binding_testing {
namespace {

Array seeded(DataType dtype, Span<int64_t> dims, std::mt19937& random) {
  const Array array = Array::allocate(dtype, dims);
  if (dtype == DataType::kBool) {
    for (bool& value : array.values<bool>()) value = random() % 2 == 0;
  } else {
    for (float& value : array.values<float>()) value = static_cast<float>(random() % 64 + 1) / 64;
  }
  return array;
}

// Twice, against plain runs on copies. The links are the session's outputs, in order.
void expect_same_in_place(const Session& session, const BindingOptions& options, Feeds feeds) {
  Binding binding(session, options);
  std::vector<Array> buffers;
  for (const auto& [name, datum] : feeds) binding.bind(name, datum);
  for (const StateLink& link : options.state) {
    binding.bind(link.input, buffers.emplace_back(feeds[link.input].array.clone()));
  }
  for (int step = 0; step < 2; ++step) {
    const std::vector<Datum> expected = session.run(feeds);
    const Results results = binding.run();
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_EQ(to_chars(results.array(i).bytes()), to_chars(expected[i].array.bytes())) << i;
    }
    for (size_t i = 0; i < buffers.size(); ++i) {
      EXPECT_EQ(results.array(i).data(), buffers[i].data());
      feeds[options.state[i].input] = expected[i];
    }
  }
}

TEST(SharedState, ElementwiseOperatorsWorkInPlace) {
  std::mt19937 random(1);
  const auto expect_all = [&](DataType dtype, Span<std::string> calls) {
    const std::string type(to_string(dtype));
    for (const std::string& call : calls) {
      SCOPED_TRACE(call);
      const Session session = session_of("g (" + type + "[a,b] s, " + type + "[] x) => (" + type +
                                         "[a,b] t) { t = " + call + " }");
      for (const std::vector<int64_t>& dims : {std::vector<int64_t>{}, {131}, {7, 1}, {7, 131}}) {
        expect_same_in_place(
            session, sharing("s", "t"),
            {{"s", seeded(dtype, {7, 131}, random)}, {"x", seeded(dtype, dims, random)}});
      }
    }
  };
  expect_all(DataType::kFloat, {"Add(s, x)", "Add(x, s)", "Sub(s, x)", "Sub(x, s)", "Mul(x, s)",
                                "Mul(s, s)", "Div(s, x)", "Div(x, s)", "Neg(s)", "Abs(s)",
                                "Relu(s)", "Sqrt(s)", "Exp(s)", "Tanh(s)", "Sigmoid(s)"});
  expect_all(DataType::kBool, {"And(s, x)", "Or(x, s)", "Xor(s, x)", "Xor(x, s)", "Not(s)"});
}

TEST(SharedState, ScattersWorkInPlace) {
  std::mt19937 random(2);
  for (const std::string reduction : {"none", "add"}) {
    expect_same_in_place(
        session_of(R"(g (float[4,3] s, float[2,3] x) => (float[4,3] t) <int64[2,1] at = {3, 1}> {
            t = ScatterND <reduction = ")" +
                   reduction + R"("> (s, at, x) })"),
        sharing("s", "t"),
        {{"s", seeded(DataType::kFloat, {4, 3}, random)}, {"x", filled({2, 3}, 9)}});
  }
  expect_same_in_place(
      session_of(R"(g (float[1,8,2] s, float[1,2,2] x) => (float[1,8,2] t) <int64[1] at = {3}> {
          t = TensorScatter(s, x, at) })",
                 {}, 24),
      sharing("s", "t"),
      {{"s", seeded(DataType::kFloat, {1, 8, 2}, random)}, {"x", filled({1, 2, 2}, 9)}});
}

TEST(SharedState, GroupQueryAttentionSharesBothCaches) {
  const Session session = session_of(R"(g (float[1,1,16] q, float[1,1,8] k, float[1,1,8] v,
      float[1,1,n,8] pk, float[1,1,n,8] pv, int32[1] last, int32 total)
      => (float[1,1,m,8] nk, float[1,1,m,8] nv, float[1,1,16] y) { y, nk, nv =
      com.microsoft.GroupQueryAttention <num_heads = 2, kv_num_heads = 1>
      (q, k, v, pk, pv, last, total) })");
  BindingOptions options = sharing("pk", "nk");
  EXPECT_THAT(refusal([&] { Binding(session, options); }), HasSubstr("only together"));
  options.state.push_back({"pv", "nv", StateLink::Mode::kShare});

  std::mt19937 random(3);
  Feeds feeds{{"q", seeded(DataType::kFloat, {1, 1, 16}, random)},
              {"k", seeded(DataType::kFloat, {1, 1, 8}, random)},
              {"v", seeded(DataType::kFloat, {1, 1, 8}, random)},
              {"last", Array::from_values<int32_t>({1}, {3})},
              {"total", Array::from_values<int32_t>({}, {4})}};
  for (const char* name : {"pk", "pv"}) {
    feeds[name] = seeded(DataType::kFloat, {1, 1, 6, 8}, random);
    std::ranges::fill(feeds[name].array.values<float>().subspan(3 * 8), 0.F);
  }
  expect_same_in_place(session, options, feeds);

  Binding binding(session, options);
  feeds["pv"] = feeds["pk"];
  EXPECT_THAT(refusal([&] { binding.run(feeds); }), HasSubstr("its memory is also 'pv'"));
}

TEST(SharedState, IsRefusedWithTheCause) {
  const auto cause = [](const std::string& body) {
    const Session session =
        session_of("g (float[n,n] s, float[n,n] x) => (float[?,?] t, float[] u) {" + body + "}");
    return refusal([&] { Binding(session, sharing("s", "t")); });
  };
  EXPECT_THAT(cause("t = MatMul(s, x) u = Neg(x)"), HasSubstr("MatMul node"));
  EXPECT_THAT(cause("t = Transpose(s) u = Neg(x)"), HasSubstr("in place"));
  EXPECT_THAT(cause("t = Concat <axis = 0> (s, x) u = Neg(x)"), HasSubstr("carry it instead"));
  EXPECT_THAT(cause("t = Add(s, x) u = Neg(s)"), HasSubstr("needs the old value"));
  EXPECT_THAT(cause("u = Neg(s) t = Neg(u)"), HasSubstr("does not read the input"));
  EXPECT_THAT(cause("p = MatMul(x, x) t = Add(s, p) u = Neg(x)"), HasSubstr("may merge"));
  EXPECT_THAT(cause(R"(t = Neg(s) c = Constant <value = bool {1}> ()
      u = If(c) <then_branch = a () => (float[] p) { p = Abs(s) },
                 else_branch = b () => (float[] q) { q = Abs(x) }>)"),
              HasSubstr("Abs node"));
}

TEST(SharedState, CannotGrowByBroadcast) {
  Binding binding(session_of("g (float[a] s, float[b] x) => (float[c] t) { t = Add(s, x) }"),
                  sharing("s", "t"));
  const Feeds feeds{{"s", floats({1})}, {"x", floats({1, 2})}};
  EXPECT_THAT(refusal([&] { binding.run(feeds); }), HasSubstr("would have the shape [2]"));
  for (const float start : {1.F, 5.F}) {
    const Array state = floats({start, 0});
    binding.run({{"s", state}});
    EXPECT_THAT(content(state), ElementsAre(start + 1, 2));
  }
}

TEST(CarriedState, TakesTurnsBetweenTwoBuffers) {
  Binding binding(session_of(kAccumulate), carrying("sum", "next"));
  const Array start = floats({100});
  Results results = binding.run({{"x", floats({1})}, {"sum", start}});
  for (int step = 1; step < 20; ++step) results = binding.run({.reuse_outputs = step % 3 == 0});
  EXPECT_THAT(content(results.array()), ElementsAre(120));
  EXPECT_THAT(content(start), ElementsAre(100));
  EXPECT_EQ(binding.statistics().allocations, 2);
}

TEST(CarriedState, GrowsInFewAllocationsAndOneEntry) {
  Binding binding(session_of(kAppend), carrying("past", "present"));
  binding.bind("past", floats({}));
  std::vector<float> expected;
  Array early;
  for (int step = 0; step < 1000; ++step) {
    expected.push_back(static_cast<float>(step));
    const Results results = binding.run({{"x", floats({expected.back()})}});
    ASSERT_EQ(content(results.array()), expected);
    if (step == 2) early = results.array();
  }
  EXPECT_THAT(content(early), ElementsAre(0, 1, 2));
  EXPECT_LT(binding.statistics().allocations, 40);
  EXPECT_EQ(binding.statistics().runtime_allocations, 0);
  EXPECT_EQ(binding.statistics().cached_shapes, 1);
}

TEST(CarriedState, SurvivesAFailedRunAndNeedNotBeAResult) {
  BindingOptions options = carrying("s", "t");
  options.outputs = {"picked"};
  Binding binding(session_of(R"(g (float[2] s, int64[1] at) => (float[2] t, float[1] picked) {
      t = Add(s, s) picked = Gather(t, at) })"),
                  options);
  const auto pick = [&](int64_t at) {
    return binding.run({{"at", Array::from_values<int64_t>({1}, {at})}});
  };
  binding.bind("s", floats({1, 3}));
  EXPECT_EQ(pick(0).size(), 1);
  EXPECT_THROW(pick(5), RuntimeError);
  EXPECT_THAT(content(pick(1).array()), ElementsAre(12));
  EXPECT_EQ(binding.statistics().runtime_allocations, 0);
}

TEST(CarriedState, NeedsOneOutputThatFits) {
  const Session session =
      session_of("g (float[2] s) => (int64[1] size, float[2] t) { size = Shape(s) t = Neg(s) }");
  EXPECT_THAT(refusal([&] { Binding(session, carrying("s", "size")); }), HasSubstr("int64[1]"));
  EXPECT_THAT(refusal([&] { Binding(session, {.state = {{"s", "t"}, {"s", "t"}}}); }),
              HasSubstr("linked already"));
  EXPECT_NO_THROW(Binding(session, sharing("s", "t")));
}

}  // namespace
}  // namespace onnxkit::runtime::binding_testing

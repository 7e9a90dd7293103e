// The policy for CUDA, on a device that only pretends; and on a real one, where there is one.

#include <map>
#include <thread>

#include "binding_testing.h"
#include "runtime/binding/runner.h"

namespace onnxkit::runtime::binding_testing {
namespace {

struct DeviceLog {
  std::vector<int> ids;
  int waits = 0;
  bool refuses_capture = false;
};

// Its memory is the host's. As ONNX Runtime does, it runs the model three times for a new id, and
// afterwards runs what was bound then.
class FakeDevice final : public Device {
 public:
  FakeDevice(const Session& session, DeviceLog& log) : Device(session), log_(log) {}

  Place place() const noexcept override { return Place::cuda(); }
  bool has_graphs() const noexcept override { return true; }
  const OrtMemoryInfo& memory_info(Place /*at*/) const override { return Device::memory_info({}); }
  void synchronize() override { ++log_.waits; }

  void run(OrtIoBinding& io, int graph_id, bool wait) override {
    log_.ids.push_back(graph_id);
    if (graph_id != kNoGraph && !graphs_.contains(graph_id)) {
      for (int warm_up = 0; warm_up < 2; ++warm_up) Device::run(io, graph_id, wait);
      if (log_.refuses_capture) throw RuntimeError("cannot capture");
      graphs_[graph_id] = &io;
    }
    Device::run(graph_id == kNoGraph ? io : *graphs_[graph_id], graph_id, wait);
  }

 private:
  DeviceLog& log_;
  std::map<int, OrtIoBinding*> graphs_;
};

class FakeCuda : public testing::Test {
 protected:
  Runner& start(std::string_view graph, const BindingOptions& options = {}) {
    const Session session = session_of(graph);
    runner = std::make_unique<Runner>(session, options, std::make_unique<FakeDevice>(session, log));
    return *runner;
  }

  Array on_device(const Array& array) const { return runner->copy_to(array, Place::cuda()); }
  std::vector<float> fetch(const Array& array) const { return content(runner->copy_to(array, {})); }

  Array run(const Array& x, const RunOptions& options = {}) const {
    runner->bind(0, x);
    return runner->run(options)->values[0].array;
  }

  DeviceLog log;
  std::unique_ptr<Runner> runner;
};

TEST_F(FakeCuda, EachShapeHasAGraphUpToTheLimit) {
  start(kNegate, {.max_shapes = 2});
  std::map<int64_t, int> ids;
  std::vector<std::pair<Array, std::vector<float>>> held;
  float value = 0;
  for (const int64_t size : {1, 2, 3, 4, 1, 3, 2, 1, 1}) {
    const Array x = filled({size}, ++value);
    held.emplace_back(run(size == 1 ? on_device(x) : x), std::vector(size, -value));
    EXPECT_EQ(ids.try_emplace(size, log.ids.back()).first->second, log.ids.back());
  }
  for (const auto& [array, expected] : held) {
    EXPECT_EQ(array.place(), Place::cuda());
    EXPECT_EQ(fetch(array), expected);
  }
  EXPECT_GT(ids[1], 0);
  EXPECT_GT(ids[2], ids[1]);
  EXPECT_EQ(ids[3], -1);
  EXPECT_EQ(ids[4], -1);
  EXPECT_EQ(runner->statistics().graph_runs, 6);
  EXPECT_EQ(runner->statistics().cached_shapes, 2);

  start(kNegate);
  run(floats({1}));
  EXPECT_GT(log.ids.back(), ids[2]);
}

TEST_F(FakeCuda, GoesWithoutAGraphOnRequest) {
  start(kNegate, {.output_place = Place()});
  EXPECT_THAT(content(run(floats({1}), {.use_graph = false})), ElementsAre(-1));
  EXPECT_THAT(log.ids, ElementsAre(-1));
  EXPECT_THAT(content(run(floats({2}))), ElementsAre(-2));
  EXPECT_THAT(content(run(floats({3}), {.use_graph = false})), ElementsAre(-3));
  EXPECT_EQ(log.ids.back(), -1);
  EXPECT_EQ(runner->statistics().graph_runs, 1);
}

TEST_F(FakeCuda, CapturesOnlyWhatCanBeReplayed) {
  for (const std::string body : {
           "y = Cast <to = 1> (at) at = NonZero(x)",
           "at = NonZero(x) f = Cast <to = 1> (at) y = ReduceSum(f)",
           "size = Cast <to = 7> (x) zeros = ConstantOfShape(size) y = ReduceSum(zeros)",
           "y = RandomUniformLike(x)",
           "axis = Cast <to = 7> (x) y = CumSum(x, axis)",
           R"(c = Cast <to = 9> (x) y = If(c) <then_branch = a () => (float[1] p) { p = Abs(x) },
                                               else_branch = b () => (float[1] q) { q = Neg(x) }>)",
       }) {
    start("g (float[1] x) => (float[] y) {" + body + "}");
    run(floats({0}));
    EXPECT_EQ(log.ids.back(), -1) << body;
  }
}

TEST_F(FakeCuda, WarmUpsLeaveSharedStateAlone) {
  for (const bool refuses : {false, true}) {
    log.refuses_capture = refuses;
    start(kAccumulate, sharing("sum", "next"));
    EXPECT_THAT(refusal([&] { runner->bind(1, floats({0})); }), HasSubstr("must be on cuda:0"));
    const Array sum = on_device(floats({10}));
    runner->bind(1, sum);
    for (const float x : {1.F, 2.F}) run(floats({x}));
    EXPECT_THAT(fetch(sum), ElementsAre(13));
    EXPECT_EQ(runner->statistics().graph_runs, refuses ? 0 : 2);
  }
}

TEST_F(FakeCuda, CapturesAgainForOtherStateOrAnotherThread) {
  BindingOptions options = sharing("sum", "next");
  options.max_shapes = 3;
  start(kAccumulate, options);
  std::vector<Array> sums;
  std::vector<int> ids;
  for (int i = 0; i < 3; ++i) {
    runner->bind(1, sums.emplace_back(on_device(floats({10}))));
    run(floats({1}));
    ids.push_back(log.ids.back());
    if (i > 0) continue;
    std::jthread([&] { run(floats({0})); }).join();
    ids.push_back(log.ids.back());
  }
  for (const Array& sum : sums) EXPECT_THAT(fetch(sum), ElementsAre(11));
  EXPECT_THAT(ids, ElementsAre(ids[0], ids[0] + 1, ids[0] + 2, -1));
}

TEST_F(FakeCuda, CarriedStateHasAGraphUnlessItGrows) {
  start(kAccumulate, carrying("sum", "next")).bind(1, floats({0}));
  for (const float x : {1.F, 2.F}) run(floats({x}));
  EXPECT_THAT(fetch(run(floats({3}))), ElementsAre(6));
  EXPECT_EQ(runner->statistics().graph_runs, 3);

  start(kAppend, carrying("past", "present")).bind(1, floats({}));
  for (const float x : {1.F, 2.F}) run(floats({x}));
  EXPECT_THAT(fetch(run(floats({3}))), ElementsAre(1, 2, 3));
  EXPECT_EQ(runner->statistics().graph_runs, 0);
}

TEST_F(FakeCuda, KeepsInputsAliveUntilItHasWaited) {
  start(kNegate);
  std::optional x = on_device(floats({1}));
  const Array other = on_device(floats({2}));
  const std::weak_ptr<const void> watched = x->owner();
  run(*x);
  log.waits = 0;
  run(*x, {.synchronize = false});
  x.reset();
  run(other, {.synchronize = false});
  EXPECT_EQ(log.waits, 0);
  EXPECT_FALSE(watched.expired());
  runner->synchronize();
  EXPECT_EQ(log.waits, 1);
  EXPECT_TRUE(watched.expired());
  run(other);
  EXPECT_EQ(log.waits, 2);
}

TEST(RealCuda, RunsWithAndWithoutGraphs) {
  for (const bool graphs : {false, true}) {
    std::optional<Session> session;
    try {
      session = session_of(kAccumulate, {.providers = {{"cuda"}}, .cuda_graphs = graphs});
    } catch (const UnavailableError& error) {
      GTEST_SKIP() << error.what();
    }
    for (BindingOptions options : {sharing("sum", "next"), carrying("sum", "next")}) {
      options.max_shapes = 1;
      Binding binding(*session, options);
      for (const int64_t size : {2, 3}) {
        binding.bind("sum", binding.copy_to(filled({size}, 10), session->place()));
        binding.run({{"x", filled({size}, 1)}}, {.synchronize = false});
        binding.run({{"x", filled({size}, 2)}}, {.use_graph = false});
        const Results results = binding.run({{"x", filled({size}, 3)}});
        EXPECT_EQ(content(binding.copy_to(results.array(), {})), std::vector(size, 16.F));
      }
      EXPECT_EQ(binding.statistics().graph_runs, graphs ? 2 : 0);
    }
  }
}

}  // namespace
}  // namespace onnxkit::runtime::binding_testing

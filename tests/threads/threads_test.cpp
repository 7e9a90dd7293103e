// Each path that starts threads, or that callers may take on several, with enough work to be shared
// out. `make test-threads` runs these under ThreadSanitizer.

#include <gmock/gmock.h>

#include <latch>
#include <thread>

#include "onnxkit/onnxkit.h"
#include "tensor/duplicates.h"
#include "testing/temp_dir.h"

namespace onnxkit::threads_test {
namespace {

constexpr int64_t kSide = 1024;
constexpr int kThreads = 3;

Ref<Model> model_of(const std::string& graph) {
  return parse_model(R"(<ir_version: 10, opset_import: ["" : 18]> )" + graph);
}

float element_at(int64_t index) { return static_cast<float>(index % 7) / 8; }

std::vector<float> elements(int64_t count) {
  std::vector<float> values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = element_at(i);
  return values;
}

/// Turns the last input into a constant matrix.
Ref<Model> with_weights(const std::string& graph, const std::vector<float>& values) {
  Ref<Model> model = model_of(graph);
  Graph& main = model->graph();
  const auto tensor = Tensor::from_values<float>({std::ssize(values) / kSide, kSide}, values);
  main.inputs().back()->replace_all_uses_with(main.add_initializer("weights", tensor));
  main.set_inputs(std::vector(main.inputs().begin(), main.inputs().end() - 1));
  return model;
}

void on_several_threads(const std::function<void(int)>& work) {
  std::latch start(kThreads);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int number = 0; number < kThreads; ++number) {
    threads.emplace_back([&, number] {
      start.arrive_and_wait();
      work(number);
    });
  }
}

// The tables of schemas, rules, kernels and handlers are made on first use, by whoever comes first.
TEST(Threads, WorkOnModelsOfTheirOwn) {
  const test::TempDir folder;
  on_several_threads([&](int number) {
    const Ref<Model> model = model_of(
        "g (float[n, 2] x) => (float[n, 2] y) <float[2] a = {1, 2}> {"
        " b = Neg(a)  c = Identity(x)  d = Add(c, b)  y = Softmax(d) }");
    const Ref<Model> other =
        model_of("g (float x) => (float y) { y = my.Op" + std::to_string(number) + "(x) }");
    EXPECT_EQ(count_errors(check(*model)), 0U);
    optimize(*model);
    EXPECT_EQ(model->graph().node_count(), 2U);
    const Ref<Model> quantized = fixed::quantize(*model).model;
    for (const char* suffix : {".onnx", ".onnxtxt", ".json", ".textproto"}) {
      const auto path = folder / (std::to_string(number) + suffix);
      save(*quantized, path);
      EXPECT_TRUE(diff(*quantized, *load(path)).is_same) << path;
    }
  });
}

TEST(Threads, ComputeWeightsAheadOfASave) {
  const test::TempDir folder;
  const int64_t rows = 2 * kSide;
  save(*with_weights("g (float[n, 1024] x, float[2048, 1024] w) => (float[n, 2048] y) {"
                     " t = Transpose(w)  y = MatMul(x, t) }",
                     elements(rows * kSide)),
       folder / "in.onnx");
  const Ref<Model> model = load(folder / "in.onnx");
  optimize(*model);
  save(*model, folder / "out.onnx");

  const Ref<Model> saved = load(folder / "out.onnx");
  const Tensor& transposed = *saved->graph().initializers().at(0)->const_value();
  ASSERT_EQ(transposed.dims()[0], kSide);
  const std::vector<float> values = transposed.values<float>();
  for (int64_t i = 0; i < rows * kSide; i += 101) {
    ASSERT_EQ(values[i], element_at((i % rows * kSide) + (i / rows))) << i;
  }
}

TEST(Threads, FindDuplicatesInAFileAndInMemory) {
  const test::TempDir folder;
  std::string bytes(3 << 20, 'a');
  const std::vector<int64_t> dims{std::ssize(bytes)};
  const auto in_file = Tensor::from_file(DataType::kUint8, dims, folder.write("w", bytes));
  const auto same = Tensor::from_buffer(DataType::kUint8, dims, Buffer::own(bytes));
  bytes[1'234'567] = 'b';
  const auto other = Tensor::from_buffer(DataType::kUint8, dims, Buffer::own(bytes));
  EXPECT_THAT(find_duplicates({in_file.get(), other.get(), same.get()}, kThreads),
              testing::ElementsAre(0, 1, 0));
}

TEST(Threads, MeasureADifference) {
  const std::string graph = "g (float[2048, 1024] w) => (float[2048, 1024] y) { y = Neg(w) }";
  std::vector<float> values = elements(2 * kSide * kSide);
  const Ref<Model> before = with_weights(graph, values);
  values.front() += 1;
  values.back() += 2;
  const ModelDiff found = diff(*before, *with_weights(graph, values), {.threads = kThreads});
  ASSERT_EQ(found.weights.size(), 1U);
  EXPECT_EQ(found.weights[0].differing, 2U);
  EXPECT_EQ(found.weights[0].largest_at, values.size() - 1);
}

TEST(Threads, QuantizeAndShareAnEngine) {
  const Ref<Model> model = with_weights(
      "g (float[4, 1, 16, 16] x, float[256, 1024] w) => (float[4, 1024] y, float[4, 64, 16, 16] z) "
      "{"
      " shape = Constant<value_ints = [64, 1, 3, 3]>()"
      " k = ConstantOfShape<value = float[1] {0.5}>(shape)"
      " c = Conv<pads = [1, 1, 1, 1]>(x, k)  z = Relu(c)  f = Flatten(x)  y = MatMul(f, w) }",
      elements(256 * kSide));
  const Ref<Model> quantized = fixed::quantize(*model).model;
  const Feeds feeds{{"x", Array::from_values<float>({4, 1, 16, 16}, elements(kSide))}};
  const auto results_of = [&](const fixed::Engine& engine) {
    std::vector<int64_t> all;
    for (const NamedDatum& output : engine.run(feeds)) {
      const auto values = output.datum.array.values<int64_t>();
      all.insert(all.end(), values.begin(), values.end());
    }
    return all;
  };
  const std::vector<int64_t> expected = results_of(fixed::Engine(*quantized, {.threads = 1}));
  const fixed::Engine engine(*quantized, {.threads = kThreads});
  on_several_threads([&](int /*number*/) { EXPECT_TRUE(results_of(engine) == expected); });
}

// ONNX Runtime is not instrumented, so it gets no threads of its own.
TEST(Threads, ShareASession) {
  const runtime::Session session(*model_of("g (float[n] x) => (float[n] y) { y = Add(x, x) }"),
                                 {.intra_op_threads = 1, .inter_op_threads = 1});
  on_several_threads([&](int number) {
    const auto value = static_cast<float>(number);
    const Feeds feeds{{"x", Array::from_values<float>({1}, {value})}};
    runtime::Binding binding(session);
    for (int run = 0; run < 10; ++run) {
      EXPECT_EQ(session.run(feeds)[0].array.values<float>()[0], 2 * value);
      EXPECT_EQ(binding.run(feeds).array().values<float>()[0], 2 * value);
    }
  });
}

}  // namespace
}  // namespace onnxkit::threads_test

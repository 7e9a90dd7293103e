#include <gmock/gmock.h>

#include <fstream>
#include <numeric>

#include "onnxkit/format/io.h"
#include "onnxkit/format/text.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/runtime/session.h"
#include "runtime/session_state.h"
#include "testing/errors.h"
#include "testing/temp_dir.h"

namespace onnxkit::runtime::handover_test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kHeader = R"(<ir_version: 10, opset_import: ["" : 21, "f" : 1]> )";
constexpr std::string_view kInMainGraph =
    "g (int64[1] i) => (float[1] y) <float[1] w = {0}> { y = Gather(w, i) }";
constexpr std::string_view kInConstant = R"(g (int64[1] i) => (float[1] y) {
  w = Constant <value = float[1] {0}> ()
  y = Gather(w, i)
})";
constexpr std::string_view kInSubgraph = R"(g (int64[1] i) => (float[1] y) {
  c = Cast <to = 9> (i)
  y = If(c) <then_branch = t () => (float[1] a) <float[1] w = {0}> { a = Gather(w, i) },
             else_branch = e () => (float[1] b) { b = Cast <to = 1> (i) }>
})";
constexpr std::string_view kInFunction = R"(g (int64[1] i) => (float[1] y) { y = f.pick(i) }
<domain: "f", opset_import: ["" : 21]> pick (i) => (y) {
  w = Constant <value = float[1] {0}> ()
  y = Gather(w, i)
})";

// With `weight` in the place of `w`.
Ref<Model> model_with(std::string_view text, const Ref<Tensor>& weight) {
  Ref<Model> model = parse_model(std::string(kHeader) + std::string(text));
  for_each_graph(*model, [&](const Graph& graph) {
    for (Value* value : graph.initializers()) {
      value->set_const_value(weight);
      value->set_shape(Shape::from_sizes(weight->dims()));
    }
  });
  for_each_node(*model, [&](Node& node) {
    if (node.inputs().empty()) node.set_attr(Attr::of_tensor("value", weight));
  });
  return model;
}

Ref<Tensor> counting(int64_t count, float first = 0) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), first);
  return Tensor::from_values<float>({count}, values);
}

float element(const Session& session, int64_t index) {
  return session.run({{"i", Array::from_values<int64_t>({1}, {index})}})[0]
      .array.values<float>()[0];
}

bool is_mapped(const fs::path& path) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.ends_with(fs::canonical(path).native())) return true;
  }
  return false;
}

TEST(Handover, EveryKindOfTensorRunsInEveryPlace) {
  const test::TempDir folder;
  // The larger one makes the weights move to the main graph.
  for (const int64_t count : {int64_t{5000}, int64_t{5'000'000}}) {
    const Ref<Tensor> memory = counting(count);
    const std::string bytes(to_chars(memory->load().bytes));
    const auto in_file = [&](size_t offset) {
      const fs::path path = folder.write(std::to_string(offset), std::string(offset, 'x') + bytes);
      return Tensor::from_file(DataType::kFloat, {count}, path, offset);
    };
    const Ref<Tensor> computed =
        Tensor::lazy(DataType::kFloat, {count}, [&] { return memory->clone(); });
    for (const Ref<Tensor>& weight : {memory, in_file(64), in_file(3), computed}) {
      weight->set_name("mine");
      for (const std::string_view text : {kInMainGraph, kInConstant, kInSubgraph, kInFunction}) {
        SCOPED_TRACE(text);
        const Session session(*model_with(text, weight));
        EXPECT_EQ(element(session, count - 1), static_cast<float>(count - 1));
        EXPECT_EQ(weight->name(), "mine");
        EXPECT_LT(session.state()->encoded_structure.bytes.size(), 1000);
      }
    }
  }
}

TEST(Handover, OneTensorMayBeInSeveralPlaces) {
  const Session session(*model_with(R"(g (int64[1] i) => (float[1] y) <float[1] w = {0}> {
    v = Constant <value = float[1] {0}> ()
    a = Gather(w, i)
    b = Gather(v, i)
    y = Add(a, b)
  })",
                                    counting(5000)));
  EXPECT_EQ(element(session, 4000), 8000);
}

TEST(Handover, LoadsEachFormat) {
  const test::TempDir folder;
  const Ref<Model> model = model_with(kInMainGraph, counting(5000));
  for (const char* name : {"m.onnx", "m.onnxtxt"}) {
    for (const auto mode : {ExternalDataMode::kNever, ExternalDataMode::kAlways}) {
      save(*model, folder / name, {.external_data = mode});
      EXPECT_EQ(element(Session(folder / name), 4321), 4321) << name;
    }
  }
}

TEST(Handover, RunsTheDataThatWasLoadedThoughItIsReplaced) {
  const test::TempDir folder;
  const SaveOptions external{.external_data = ExternalDataMode::kAlways};
  save(*model_with(kInMainGraph, counting(5000)), folder / "m.onnx", external);
  const Ref<Model> model = load(folder / "m.onnx");
  const Session before(*model);
  EXPECT_TRUE(is_mapped(folder / "m.onnx.data"));
  save(*model_with(kInMainGraph, counting(5000, 1)), folder / "m.onnx", external);
  EXPECT_EQ(element(before, 7), 7);
  EXPECT_EQ(element(Session(*model), 7), 7);
  EXPECT_EQ(element(Session(folder / "m.onnx"), 7), 8);
}

TEST(Handover, FollowsTheRulesForDataFiles) {
  const test::TempDir folder;
  const fs::path repository = folder / "models--a--b";
  const fs::path blobs = repository / "blobs";
  fs::create_directories(blobs);
  save(*model_with(kInMainGraph, counting(5000)), blobs / "m.onnx",
       {.external_data = ExternalDataMode::kAlways});
  fs::rename(blobs / "m.onnx.data", blobs / "0123");
  const fs::path snapshot = repository / "snapshots" / "abc";
  const fs::path elsewhere = folder / "elsewhere";
  for (const fs::path& place : {snapshot, elsewhere}) {
    fs::create_directories(place);
    fs::create_symlink(blobs / "m.onnx", place / "m.onnx");
    fs::create_symlink(blobs / "0123", place / "m.onnx.data");
  }
  EXPECT_EQ(element(Session(snapshot / "m.onnx"), 9), 9);
  EXPECT_THAT(test::message_of<IoError>([&] { const Session unused(elsewhere / "m.onnx"); }),
              HasSubstr("--trust-dir"));
  EXPECT_EQ(element(Session(elsewhere / "m.onnx", {.load = {.trusted_dirs = {blobs}}}), 9), 9);
}

constexpr int64_t kOver2GiB = 600'000'000;

// A sparse file of floats, all zero but the last, which is 42.
Ref<Tensor> huge_tensor(const test::TempDir& folder, size_t offset) {
  const fs::path path = folder.write("huge.data", "");
  fs::resize_file(path, offset + (kOver2GiB - 1) * sizeof(float));
  std::ofstream(path, std::ios::app | std::ios::binary) << to_chars(counting(1, 42)->load().bytes);
  return Tensor::from_file(DataType::kFloat, {kOver2GiB}, path, offset);
}

TEST(Handover, RunsAnEditedModelOver2GiB) {
  const test::TempDir folder;
  const Ref<Tensor> huge = huge_tensor(folder, 0);
  for (const std::string_view text : {kInMainGraph, kInSubgraph, kInConstant}) {
    EXPECT_EQ(element(Session(*model_with(text, huge)), kOver2GiB - 1), 42) << text;
  }
  EXPECT_THAT(folder.list(), ElementsAre("huge.data"));
}

// It takes 2.4 GB of memory, so `make test-models` runs it.
TEST(Handover, DISABLED_RunsATensorOver2GiBFromMemory) {
  const test::TempDir folder;
  const Ref<Tensor> unaligned = huge_tensor(folder, 1);
  EXPECT_EQ(element(Session(*model_with(kInSubgraph, unaligned)), kOver2GiB - 1), 42);
}

}  // namespace
}  // namespace onnxkit::runtime::handover_test

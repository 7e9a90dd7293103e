#include <map>
#include <random>
#include <thread>
#include "onnxkit/format/io.h"
#include "passes/pass_testing.h"
#include "tensor/duplicates.h"
#include "testing/temp_dir.h"

namespace onnxkit::test::deduplicate_initializers_test {
namespace {

using P = DeduplicateInitializersPass;
using Hashed = DeduplicateHashedInitializersPass;

TEST(DeduplicateInitializers, MergesNumbersStringsAndEmptyTensors) {
  constexpr std::string_view kBefore = R"(g () => (y) <float[2] a = {1, nan}, float[2] b = {1, nan},
      string[2] s = {"ab", "c"}, string[2] t = {"ab", "c"}, float[0] e = {}, float[0] f = {}> { y = Sum(a, b, s, t, e, f) })";
  constexpr std::string_view kAfter =
      R"(g () => (y) <float[2] a = {1, nan}, string[2] s = {"ab", "c"}, float[0] e = {}>
      { y = Sum(a, a, s, s, e, e) })";
  expect_change(P(), kBefore, kAfter);
  expect_change(Hashed(), kBefore, kAfter);
}

TEST(DeduplicateInitializers, WhatWasInlineStaysInline) {
  const TempDir dir;
  dir.write("data", "\x07");
  const Ref<Model> model = parse_model(
      R"(<ir_version: 10, opset_import: ["" : 18, "local" : 1]>
      g () => (y) <uint8[1] a = ["location": "data"], uint8[1] b = {7}> { y = Sum(a, b) })",
      {.data_dir = dir.path()});
  expect_change(P(), *model, "g () => (y) <uint8[1] a = {7}> { y = Sum(a, a) }");
}

TEST(DeduplicateInitializers, LeavesQuantizedWeightsAndTheirScales) {
  expect_no_change(
      P(),
      R"(g () => () <int8[2] a = {1, 2}, int8[2] b = {1, 2}, float[2] s = {1, 2}, float[2] t = {1, 2}> {
      y = DequantizeLinear(a, s)  z = DequantizeLinear(b, t) })");
}

TEST(DeduplicateInitializers, TellsApartWhatDiffers) {
  expect_no_change(
      P(),
      R"(g () => () <float[1] a = {0}, float[1] b = {-0.0}, int32[1] c = {0}, float[1,1] d = {0},
      string[2] s = {"ab", "c"}, string[2] t = {"a", "bc"}, string[4] u = {"", "", "", "a"}, string[4] v = {"", "", "", "b"}> {})");
}

TEST(DeduplicateInitializers, LeavesInputsOutputsAndCitedOnes) {
  expect_no_change(P(), "g (float a = {1}) => () <float b = {1}> {}");
  expect_no_change(P(), "g () => (a) <float a = {1}, float b = {1}> {}");
  expect_no_change(P(), "g () => (b) <float a = {1}, float b = {1}> {}");
  for (const char* name : {"a", "b"}) {
    const Ref<Model> model = model_of("g () => () <float a = {1}, float b = {1}> {}");
    model->training_info.emplace_back().update_binding.set(name, "next");
    expect_no_change(P(), *model);
  }
}

TEST(DeduplicateInitializers, LeavesTensorsFromANewerOnnx) {
  const Ref<Model> model = model_of("g () => () <float a = {1}, float b = {1}> {}");
  value_named(*model, "b").const_value()->set_residue({{}, "\xf8\x01\x01"});
  expect_no_change(P(), *model);
}

TEST(DeduplicateInitializers, HasASizeLimit) {
  const Ref<Model> model = model_of("g () => () {}");
  for (const int64_t size : {1024, 1025}) {
    for (const std::string name : {"a", "b"}) {
      model->graph().add_initializer(name + std::to_string(size),
                                     Tensor::from_values<float>({size}, std::vector<float>(size)));
    }
  }
  EXPECT_EQ(P().run(*model), 1U);
  EXPECT_EQ(Hashed({.max_elements = 1024}).run(*model), 0U);
  EXPECT_EQ(Hashed().run(*model), 1U);
}

TEST(DeduplicateInitializers, ReadsEnclosingGraphsButNotSiblings) {
  constexpr std::string_view kBefore = R"(g (x) => (y) <float a = {1}> {
      y = If(x) <then_branch = t () => (r) <float b = {1}, float a = {2}> { r = Add(b, a) },
                 else_branch = e () => (r) <float c = {2}> { r = Neg(c) }> })";
  expect_no_change(P({.across_graphs = false}), kBefore);
  expect_change(P(), kBefore, R"(g (x) => (y) <float a = {1}> {
      y = If(x) <then_branch = t () => (r) <float a_1 = {2}> { r = Add(a, a_1) },
                 else_branch = e () => (r) <float c = {2}> { r = Neg(c) }> })");
  expect_no_change(P(),
                   "g () => (y) <float a = {1}> { y = local.Search() <step = t () => (r) <float b "
                   "= {1}> { r = Neg(b) }> }");
}

TEST(DeduplicateInitializers, GoesIntoFunctions) {
  const Ref<Model> model = model_of(R"(g () => () {}
    def F (v) => (y) { y = If(v) <then_branch = t () => (r) <float a = {1}, float b = {1}> { r = Add(a, b) }> })");
  EXPECT_EQ(P({.skip_functions = true}).run(*model), 0U);
  EXPECT_EQ(P().run(*model), 1U);
}

TEST(DeduplicateInitializers, ReportsAMissingDataFileUnlessToldToSkipIt) {
  const TempDir dir;
  dir.write("w.bin", "12341234");
  LoadOptions options;
  options.defer_external_data = true;
  const Ref<Model> model = load(dir.write("m.onnxtxt", R"(<ir_version: 10> g () => () <
      float a = ["location": "w.bin", "length": "4"], float b = ["location": "w.bin", "offset": "4"],
      float c = ["location": "gone.bin"]> {})"),
                                options);
  EXPECT_THAT(message_of<IoError>([&] { Hashed().run(*model); }), testing::HasSubstr("gone.bin"));
  EXPECT_EQ(Hashed({.skip_missing_files = true}).run(*model), 1U);
}

TEST(FindDuplicates, ReadsNothingThatHasNoRival) {
  const auto unreadable = [](int64_t size) {
    return Tensor::lazy(DataType::kFloat, {size}, []() -> Ref<Tensor> { throw IoError("read"); });
  };
  EXPECT_THAT(find_duplicates({unreadable(1).get(), unreadable(2).get()}, 1),
              testing::ElementsAre(0, 1));
}

// Zeros with a few marks, at the edges of the pieces that are compared and between the samples.
TEST(FindDuplicates, AgreesWithComparingEveryPairAtAnyThreadCount) {
  constexpr int64_t kSize = (1 << 20) + 777;
  constexpr std::array<size_t, 6> kPlaces{200,     (1 << 17) - 1, 1 << 17,
                                          700'000, 1 << 20,       kSize - 200};
  const TempDir dir;
  std::mt19937 random(5);
  const std::thread::id caller = std::this_thread::get_id();
  for (const bool with_lazy : {false, true}) {
    std::vector<Ref<Tensor>> held;
    std::vector<const Tensor*> tensors;
    std::vector<size_t> expected;
    std::map<std::string, size_t> firsts;
    for (size_t i = 0; i < 48; ++i) {
      std::string bytes(kSize, '\0');
      for (size_t marks = random() % 3; marks > 0; --marks)
        bytes[kPlaces[random() % kPlaces.size()]] = 1;
      expected.push_back(firsts.try_emplace(bytes, i).first->second);
      Ref<Tensor> tensor =
          i % 2 == 0
              ? Tensor::from_file(DataType::kUint8, {kSize}, dir.write(std::to_string(i), bytes))
              : Tensor::from_buffer(DataType::kUint8, {kSize}, Buffer::own(bytes));
      if (with_lazy && i % 5 == 1) {
        tensor = Tensor::lazy(DataType::kUint8, {kSize}, [tensor, caller] {
          EXPECT_EQ(std::this_thread::get_id(), caller);
          return tensor;
        });
      }
      tensors.push_back(held.emplace_back(tensor).get());
    }
    ASSERT_GT(firsts.size(), 8U);
    for (const size_t threads : {1, 4}) EXPECT_EQ(find_duplicates(tensors, threads), expected);
  }
}

}  // namespace
}  // namespace onnxkit::test::deduplicate_initializers_test

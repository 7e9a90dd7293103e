#include <gmock/gmock.h>

#include <cerrno>

#include "format/data_layout.h"
#include "onnxkit/format/io.h"
#include "onnxkit/format/text.h"
#include "onnxkit/support/error.h"
#include "support/embedding.h"
#include "testing/temp_dir.h"

namespace onnxkit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Ref<Model> sample() {
  return parse_model(R"(<ir_version: 10> g () => ()
    <uint8[2] a = {1, 2}, uint8[3] b = {3, 4, 5}, uint8[1] c = {6}>
    { d = Constant <value = uint8[1] {7}> () })");
}

SaveOptions packed() {
  return {.external_data = ExternalDataMode::kAlways, .size_threshold = 0, .alignment = 1};
}

TEST(SaveOptions, ShardNumbersGoBeforeTheExtensions) {
  EXPECT_EQ(shard_name("m.onnx.data", 0, 1), "m.onnx.data");
  EXPECT_EQ(shard_name("m.onnx.data", 1, 3), "m-00002-of-00003.onnx.data");
  EXPECT_EQ(shard_name("a.b/m-0.5B.data", 0, 2), "a.b/m-0.5B-00001-of-00002.data");
  EXPECT_EQ(shard_name("a.b/.data", 0, 2), "a.b/.data-00001-of-00002");
}

TEST(SaveOptions, ShardsAreReportedAndReplaced) {
  const test::TempDir dir;
  SaveOptions options = packed();
  options.max_data_file_bytes = 4;
  options.external_attributes = false;
  std::vector<std::string> seen;
  options.before_external_tensor = [&](const DataPlacement& at) {
    seen.push_back(std::string(at.tensor->name()) + ' ' + std::to_string(at.index_in_file));
  };
  EXPECT_EQ(save(*sample(), dir / "m", options).data_file_count, 2);
  EXPECT_THAT(seen, ElementsAre("a 0", "b 0", "c 1"));
  save(*load(dir / "m"), dir / "m", options);
  EXPECT_THAT(dir.list(), ElementsAre("m", "m-00001-of-00002.data", "m-00002-of-00002.data"));
  EXPECT_EQ(dir.read("m-00002-of-00002.data"), "\3\4\5\6");
}

TEST(SaveOptions, OnlyTensorsOfTheThresholdAreAligned) {
  const test::TempDir dir;
  SaveOptions options = packed();
  options.alignment = 4;
  options.alignment_threshold = 3;
  save(*sample(), dir / "m", options);
  EXPECT_EQ(dir.read("m.data"), std::string("\1\2\0\0\3\4\5\6\7", 9));
}

TEST(SaveOptions, ReferencesAreKeptOnlyWhereTheyHold) {
  const test::TempDir dir;
  const SaveOptions keep{.external_data = ExternalDataMode::kKeep};
  save(*sample(), dir / "m", packed());
  const auto model = load(dir / "m");
  EXPECT_EQ(save(*model, dir / "copy", keep).data_file_count, 0);
  EXPECT_EQ(dir.read("copy"), dir.read("m"));

  dir.write("other/m.data", "another file");
  EXPECT_EQ(save(*model, dir / "other/copy", keep).data_path, dir / "other/copy.data");
}

TEST(SaveOptions, MissingInitializersAreSkippedOnRequest) {
  const test::TempDir dir;
  const auto model = sample();
  model->graph().initializers().at(0)->set_const_value(nullptr);
  EXPECT_THROW(save(*model, dir / "m"), FormatError);
  EXPECT_THAT(save(*model, dir / "m", {.skip_missing_initializers = true}).warnings,
              ElementsAre(HasSubstr("'a' has no data")));
  EXPECT_EQ(load(dir / "m")->graph().initializer_count(), 2);
}

TEST(Embedding, AnInterruptedSaveLeavesNothing) {
  const test::TempDir dir;
  const auto model = sample();
  {
    const Embedding embedding({.poll = [] { throw std::range_error("stop"); }});
    EXPECT_THROW(save(*model, dir / "m", packed()), std::range_error);
  }
  EXPECT_THAT(dir.list(), IsEmpty());
  save(*model, dir / "m", packed());
  EXPECT_THAT(dir.list(), ElementsAre("m", "m.data"));
}

TEST(Embedding, OnlyLongCallsSuspendAndTheyKeepErrno) {
  static int suspended = 0;
  const Embedding embedding({.suspend = []() noexcept -> void* { return &++suspended; },
                             .resume = [](void*) noexcept { errno = --suspended; }});
  {
    const BlockingCall brief(false);
    const BlockingCall lengthy;
    EXPECT_EQ(suspended, 1);
    errno = EIO;
  }
  EXPECT_EQ(errno, EIO);
  EXPECT_EQ(suspended, 0);
}

}  // namespace
}  // namespace onnxkit

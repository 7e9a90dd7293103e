#include <gmock/gmock.h>

#include "onnxkit/format/binary.h"
#include "onnxkit/format/io.h"
#include "onnxkit/format/text.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/support/error.h"
#include "testing/errors.h"
#include "testing/temp_dir.h"

namespace onnxkit {
namespace {

namespace fs = std::filesystem;
using test::message_of;
using testing::ElementsAre;
using testing::HasSubstr;

std::string bytes_of(const Tensor& tensor) { return std::string(to_chars(tensor.load().bytes)); }

Ref<Tensor> filled(int64_t size, char fill) {
  return Tensor::from_buffer(DataType::kUint8, {size}, Buffer::own(std::string(size, fill)));
}

Ref<Model> model_of(Span<Ref<Tensor>> tensors) {
  auto model = Model::create(Graph::create("g"), 10);
  for (const Ref<Tensor>& tensor : tensors) {
    model->graph().add_initializer("w" + std::to_string(model->graph().initializer_count()),
                                   tensor);
  }
  return model;
}

Tensor& weight(const Ref<Model>& model, size_t index = 0) {
  return *model->graph().initializers().at(index)->const_value();
}

SaveOptions always() { return {.external_data = ExternalDataMode::kAlways}; }

class Unreadable final : public Storage {
 public:
  using Storage::Storage;
  void read(uint64_t /*offset*/, MutableBytes /*out*/) const override { throw Error("unreadable"); }
};

class ExternalData : public testing::Test {
 protected:
  // A model whose one tensor is four bytes of `location`.
  fs::path citing(const std::string& location, const fs::path& name = "m/model.onnxtxt",
                  const std::string& more = "") const {
    return dir.write(
        name, "g () => () <uint8[4] w = [\"location\": \"" + location + '"' + more + "]> {}");
  }
  static std::string refusal(const fs::path& path) {
    return message_of<Error>([&] { load(path); });
  }

  test::TempDir dir;
};

TEST_F(ExternalData, GoesAnywhereATensorCanBe) {
  const auto model =
      parse_model(R"(<ir_version: 10> g () => () <uint8[2] a = {1, 2}, string[1] s = {"stays"}> {
      y = If () <then_branch = t () => () <int64[1] b = {3}> { c = Constant <value = float[1] {4}> () }> }
    F <d: tensor = uint8[1] {5}> () => () { e = Constant <value = uint8[1] {6}> () })");
  SaveOptions options = always();
  options.size_threshold = 0;
  EXPECT_EQ(save(*model, dir / "m.onnx", options).external_tensor_count, 4);  // Not the default.

  const auto contents = [](const Model& each) {
    std::string all;
    for_each_tensor(each, [&](const Tensor& tensor) {
      all += tensor.dtype() == DataType::kString ? tensor.strings()->front() : bytes_of(tensor);
    });
    return all;
  };
  EXPECT_EQ(contents(*load(dir / "m.onnx")), contents(*model));
  save(*load(dir / "m.onnx"), dir / "one.onnx", {.external_data = ExternalDataMode::kNever});
  EXPECT_EQ(contents(*decode_model(Source::memory(dir.read("one.onnx")))), contents(*model));
}

TEST_F(ExternalData, FollowsTheThresholdAndTheAlignment) {
  const auto model =
      model_of({filled(1023, 'a'), filled(1025, 'b'), filled(1024, 'c'), filled(70'000, 'd')});
  SaveOptions options = always();
  save(*model, dir / "m.onnx", options);
  auto read = load(dir / "m.onnx");
  EXPECT_EQ(weight(read, 0).external(), nullptr);
  EXPECT_EQ(weight(read, 2).external()->offset, 1088);
  EXPECT_EQ(weight(read, 3).external()->offset, 4096);

  options.alignment = 65536;
  EXPECT_EQ(save(*model, dir / "m.onnx", options).data_bytes, (2 * 65536) + 70'000);
  EXPECT_EQ(bytes_of(weight(load(dir / "m.onnx"), 2)), std::string(1024, 'c'));
  options.alignment = 48;
  EXPECT_THROW(save(*model, dir / "m.onnx", options), ArgumentError);
}

TEST_F(ExternalData, ByDefaultEachTensorStaysWhereItWas) {
  dir.write("m/data", "..abcd");
  const auto model = load(
      citing("data", "m/model.onnxtxt", R"(, "offset": "2", "checksum": "0", "note": "kept")"));
  model->graph().add_initializer("was inline",
                                 decode_tensor(Source::memory(encode(*filled(5000, 'i')))));
  model->graph().add_initializer("new", filled(5000, 'n'));
  EXPECT_EQ(save(*model, dir / "out.onnx").data_path, dir / "out.onnx.data");

  const auto read = load(dir / "out.onnx");
  EXPECT_EQ(bytes_of(weight(read, 0)), "abcd");
  EXPECT_EQ(*weight(read, 0).external()->entries.find("note"), "kept");
  EXPECT_EQ(weight(read, 0).external()->entries.find("checksum"), nullptr);
  EXPECT_EQ(weight(read, 1).external(), nullptr);
  EXPECT_NE(weight(read, 2).external(), nullptr);
}

TEST_F(ExternalData, TiedWeightsAreWrittenOnce) {
  const auto tensor = filled(4096, 't');
  save(*model_of({tensor, tensor->clone()}), dir / "a.onnx", always());
  EXPECT_EQ(save(*load(dir / "a.onnx"), dir / "b.onnx").data_bytes, 4096);
  EXPECT_EQ(bytes_of(weight(load(dir / "b.onnx"), 1)), bytes_of(*tensor));
}

TEST_F(ExternalData, IsUsedPastTwoGibibytes) {
  const auto model = model_of(
      {Tensor::create(DataType::kUint8, {1LL << 31}, std::make_shared<Unreadable>(1LL << 31))});
  EXPECT_THAT(message_of<LimitError>([&] {
                save(*model, dir / "m.onnx", {.external_data = ExternalDataMode::kNever});
              }),
              HasSubstr("2 GiB"));
  EXPECT_THROW(encode(*model), LimitError);
  // It gets as far as writing the data.
  EXPECT_EQ(message_of<Error>([&] { save(*model, dir / "m.onnx"); }), "unreadable");
  EXPECT_THAT(dir.list(), ElementsAre());
}

TEST_F(ExternalData, SavingInPlaceWorksAndLeavesTheLoadedModelUsable) {
  save(*model_of({filled(40'000, 'a'), filled(50'000, 'b')}), dir / "m.onnx", always());
  const auto model = load(dir / "m.onnx");
  model->graph().erase_initializer(*model->graph().initializers()[0]);
  for (int round = 0; round < 2; ++round) {
    save(*model, dir / "m.onnx");
    EXPECT_THAT(dir.list(), ElementsAre("m.onnx", "m.onnx.data"));
    EXPECT_EQ(dir.read("m.onnx.data"), std::string(50'000, 'b'));
    EXPECT_EQ(weight(load(dir / "m.onnx")).external()->location, "m.onnx.data");
  }
}

TEST_F(ExternalData, ASaveThatIsAbandonedAtAnyReportChangesNothing) {
  save(*model_of({filled(2000, 'o')}), dir / "m.onnx", always());
  const std::string old_model = dir.read("m.onnx");
  const auto model = model_of({filled(2 << 20, 'a'), filled(2 << 20, 'b')});
  std::vector<std::string> reported;
  for (size_t allowed = 0; allowed < 4; ++allowed) {
    SaveOptions options = always();
    reported.clear();
    options.progress = [&](const SaveProgress& progress) {
      if (reported.size() == allowed) throw std::runtime_error("stop");
      reported.emplace_back(progress.tensor ? progress.tensor->name() : "end");
      EXPECT_EQ(progress.bytes_written == progress.bytes_total, progress.tensor == nullptr);
    };
    EXPECT_EQ(dir.read("m.onnx"), old_model);
    EXPECT_EQ(dir.read("m.onnx.data"), std::string(2000, 'o'));
    if (allowed < 3) {
      EXPECT_THROW(save(*model, dir / "m.onnx", options), std::runtime_error);
    } else {
      save(*model, dir / "m.onnx", options);
    }
    EXPECT_THAT(dir.list(), ElementsAre("m.onnx", "m.onnx.data"));
  }
  EXPECT_THAT(reported, ElementsAre("w0", "w1", "end"));
}

TEST_F(ExternalData, ASaveNeverBreaksTheModelItCameFrom) {
  save(*model_of({filled(2000, 'o')}), dir / "m.onnx", always());
  fs::rename(dir / "m.onnx", dir / "backup.onnx");
  const auto model = load(dir / "backup.onnx");
  EXPECT_THAT(message_of<IoError>([&] { save(*model, dir / "m.onnx"); }), HasSubstr("--data-name"));
  EXPECT_THAT(message_of<IoError>([&] { save(*model, dir / "m.onnx.data"); }),
              HasSubstr("holds the data"));
  EXPECT_THROW(save(*model, dir / "m.onnx", {.data_name = "backup.onnx"}), IoError);
  EXPECT_THAT(dir.list(), ElementsAre("backup.onnx", "m.onnx.data"));
  save(*model, dir / "m.onnx", {.data_name = "other.data"});
  EXPECT_EQ(dir.read("other.data"), dir.read("m.onnx.data"));
}

TEST_F(ExternalData, ReplacingALinkNeverBreaksTheFileBehindIt) {
  save(*model_of({filled(2000, 'o')}), dir / "m.onnx", always());
  fs::create_hard_link(dir / "m.onnx", dir / "v1.onnx");
  EXPECT_THROW(save(*load(dir / "m.onnx"), dir / "m.onnx"), IoError);
  fs::remove(dir / "m.onnx");
  fs::create_symlink("v1.onnx", dir / "m.onnx");
  EXPECT_THAT(message_of<IoError>([&] { save(*load(dir / "m.onnx"), dir / "m.onnx"); }),
              HasSubstr("v1.onnx"));

  fs::create_directory(dir / "view");
  fs::create_symlink("../v1.onnx", dir / "view/m.onnx");
  fs::create_symlink("../m.onnx.data", dir / "view/m.onnx.data");
  const auto model = load(dir / "view/m.onnx", {.trusted_dirs = {dir.path()}});
  model->graph().initializers()[0]->set_const_value(filled(2000, 'n'));
  save(*model, dir / "view/m.onnx", always());
  EXPECT_EQ(bytes_of(weight(load(dir / "v1.onnx"))), std::string(2000, 'o'));
}

TEST_F(ExternalData, AListThatMayDecideAShapeStaysInline) {
  const std::vector<int64_t> sizes(300, 1);
  const auto model = model_of(
      {Tensor::from_values<int64_t>({300}, sizes), Tensor::from_values<int64_t>({1, 300}, sizes)});
  EXPECT_EQ(save(*model, dir / "m.onnx", always()).external_tensor_count, 1);
  EXPECT_EQ(weight(load(dir / "m.onnx")).external(), nullptr);
}

TEST_F(ExternalData, ANewDataFileIsAsPrivateAsTheModel) {
  const auto mode = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(dir.write("m.onnx", "old"), mode);
  save(*model_of({filled(2000, 'o')}), dir / "m.onnx", always());
  EXPECT_EQ(fs::status(dir / "m.onnx.data").permissions(), mode);
}

TEST_F(ExternalData, ADataFileNeverReplacesAOneFileSource) {
  save(*model_of({filled(2000, 'o')}), dir / "source.onnx");
  SaveOptions options = always();
  options.data_name = "source.onnx";
  EXPECT_THROW(save(*load(dir / "source.onnx"), dir / "m.onnx", options), IoError);
}

TEST_F(ExternalData, TheDataNameMustStayInTheFolder) {
  fs::create_directory(dir / "m");
  fs::create_directory_symlink(dir.path(), dir / "m/link");
  for (const char* name : {"../x", "/x", "link/x", "out.onnx", "./out.onnx"}) {
    EXPECT_THROW(save(*model_of({}), dir / "m/out.onnx", {.data_name = name}), ArgumentError)
        << name;
  }
}

TEST_F(ExternalData, MissingOrShortDataIsNamed) {
  EXPECT_THAT(refusal(citing("data")), HasSubstr("tensor 'w': cannot open"));
  const auto deferred = load(citing("data"), {.defer_external_data = true});
  EXPECT_THROW(weight(deferred).load(), IoError);
  dir.write("m/data", "abcd");
  EXPECT_EQ(bytes_of(weight(deferred)), "abcd");

  const auto with = [&](const char* more) {
    return refusal(citing("data", "m/model.onnxtxt", more));
  };
  EXPECT_THAT(with(R"(, "offset": "1")"), HasSubstr("too short"));
  EXPECT_THAT(with(R"(, "offset": "9223372036854775807")"), HasSubstr("too short"));
  EXPECT_THAT(with(R"(, "offset": "-1")"), HasSubstr("not a number"));
  EXPECT_THAT(with(R"(, "length": "3")"), HasSubstr("needs 4 bytes"));
}

TEST_F(ExternalData, ADeferredLoadKeepsTheDataThatItFound) {
  dir.write("m/data", "abcd");
  const auto model = load(citing("data"), {.defer_external_data = true});
  fs::rename(dir.write("other", "efgh"), dir / "m/data");
  EXPECT_EQ(bytes_of(weight(model)), "abcd");
}

TEST_F(ExternalData, StaysInsideTheFolderUnlessTrusted) {
  const fs::path outside = dir.write("mine/data", "abcd");
  fs::create_directory(dir / "m");
  fs::create_symlink(outside, dir / "m/link");
  fs::create_directory_symlink(dir / "mine", dir / "m/folder");
  for (const std::string& location : std::vector<std::string>{"../mine/data", "..\\\\mine\\\\data",
                                                              outside, "link", "folder/data"}) {
    EXPECT_THAT(refusal(citing(location)), HasSubstr("--trust-dir")) << location;
    EXPECT_EQ(bytes_of(weight(load(citing(location), {.trusted_dirs = {dir / "mine"}}))), "abcd");
  }
  dir.write("m/sub/data", "efgh");
  fs::create_symlink("sub/data", dir / "m/inner");
  for (const char* location : {"inner", "./sub/data", "sub\\\\data"}) {
    EXPECT_EQ(bytes_of(weight(load(citing(location)))), "efgh") << location;
  }
}

TEST_F(ExternalData, HardLinksMustBeAllowed) {
  const fs::path path = citing("data");
  fs::create_hard_link(dir.write("elsewhere", "abcd"), dir / "m/data");
  EXPECT_THAT(refusal(path), HasSubstr("--allow-hard-links"));
  EXPECT_EQ(bytes_of(weight(load(path, {.allow_hard_links = true}))), "abcd");
}

TEST_F(ExternalData, AHuggingFaceCacheJustWorks) {
  const fs::path blobs = dir / "hub/models--a--b/blobs";
  const fs::path snapshot = dir / "hub/models--a--b/snapshots/rev/onnx";
  fs::create_directories(snapshot);
  fs::create_symlink(citing("data", blobs / "1"), snapshot / "model.onnxtxt");
  dir.write(blobs / "2", "abcd");
  fs::create_symlink("../../../blobs/2", snapshot / "data");
  EXPECT_EQ(bytes_of(weight(load(snapshot / "model.onnxtxt"))), "abcd");

  fs::remove(blobs / "2");
  fs::create_symlink(dir.write("hub/blobs/ab/cd", "efgh"), blobs / "2");
  EXPECT_THAT(refusal(snapshot / "model.onnxtxt"), HasSubstr("--trust-dir"));
  dir.write("hub/blobs/.huggingface-shared-blobs", "1");
  EXPECT_EQ(bytes_of(weight(load(snapshot / "model.onnxtxt"))), "efgh");

  fs::remove(blobs / "2");
  fs::create_symlink(dir.write("hub/token", "1234"), blobs / "2");
  EXPECT_THAT(refusal(snapshot / "model.onnxtxt"), HasSubstr("--trust-dir"));
}

TEST_F(ExternalData, AStorageThatWritesTheWrongSizeIsCaught) {
  struct Short final : Storage {
    using Storage::Storage;
    void read(uint64_t /*offset*/, MutableBytes /*out*/) const override {}
    void write_to(Sink& sink) const override { sink.write(to_bytes("abc")); }
  };
  const auto model =
      model_of({Tensor::create(DataType::kUint8, {2000}, std::make_shared<Short>(2000))});
  EXPECT_THROW(save(*model, dir / "m.onnx"), Error);
  EXPECT_THROW(save(*model, dir / "m.onnx", always()), Error);
  EXPECT_THAT(dir.list(), ElementsAre());
}

}  // namespace
}  // namespace onnxkit

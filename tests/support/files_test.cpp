#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "onnxkit/support/error.h"
#include "support/hash.h"
#include "support/input_file.h"
#include "support/staged_file.h"
#include "testing/errors.h"
#include "testing/temp_dir.h"

namespace onnxkit {
namespace {

namespace fs = std::filesystem;
using test::message_of;
using test::TempDir;
using testing::ElementsAre;
using testing::HasSubstr;

std::string read_all(const InputFile& file) {
  StringSink sink;
  sink.write_file_range(file, 0, file.size());
  return sink.str();
}

std::string patterned(size_t size) {
  std::string text(size, '\0');
  for (size_t i = 0; i < size; ++i) text[i] = static_cast<char>(i % 251);
  return text;
}

TEST(InputFile, OutlivesBeingReplaced) {
  const TempDir dir;
  const InputFile file(dir.write("a", "old"));
  fs::rename(dir.write("b", "newer"), dir / "a");
  EXPECT_EQ(read_all(file), "old");
}

TEST(InputFile, RefusesToReadAfterAWrite) {
  const TempDir dir;
  const InputFile file(dir.write("a", "old"));
  dir.write("a", "longer");
  EXPECT_THAT(message_of<IoError>([&] { read_all(file); }), HasSubstr("changed while"));
}

TEST(InputFile, RefusesWhatIsNotARegularFile) {
  const TempDir dir;
  ASSERT_EQ(mkfifo((dir / "pipe").c_str(), 0600), 0);
  EXPECT_THAT(message_of<IoError>([&] { const InputFile file(dir / "pipe"); }),
              HasSubstr("not a regular file"));
  EXPECT_THAT(message_of<IoError>([&] { const InputFile file(dir.path()); }),
              HasSubstr("directory"));
}

TEST(InputFile, MoreFilesThanDescriptorsCanBeOpen) {
  const TempDir dir;
  rlimit before{};
  getrlimit(RLIMIT_NOFILE, &before);
  const rlimit tight{64, before.rlim_max};
  setrlimit(RLIMIT_NOFILE, &tight);
  std::vector<std::unique_ptr<InputFile>> files;
  files.reserve(200);
  for (int i = 0; i < 200; ++i) {
    files.push_back(std::make_unique<InputFile>(dir.write(std::to_string(i), std::to_string(i))));
  }
  for (int i = 0; i < 200; ++i) EXPECT_EQ(read_all(*files[i]), std::to_string(i));
  fs::rename(dir.write("other", "xyz"), dir / "199");
  EXPECT_THROW(read_all(*files[199]), IoError);
  setrlimit(RLIMIT_NOFILE, &before);
}

TEST(FileSink, KeepsTheOrderOfWritesAndCopies) {
  const TempDir dir;
  const std::string content = patterned(700'000);
  const InputFile source(dir.write("source", content));
  // The kernel refuses to copy to a file that is open for appending.
  for (const int flags : {0, O_APPEND}) {
    const Descriptor out(open((dir / "out").c_str(), O_WRONLY | O_CREAT | O_TRUNC | flags, 0600));
    FileSink sink(out.get(), "out");
    sink.write(to_bytes("head"));
    sink.write_file_range(source, 3, 600'000);
    sink.write_file_range(source, 10, 5);
    sink.write(to_bytes(content));
    sink.write(to_bytes("tail"));
    sink.flush();
    EXPECT_TRUE(dir.read("out") ==
                "head" + content.substr(3, 600'000) + content.substr(10, 5) + content + "tail");
  }
}

TEST(HashSink, DoesNotDependOnHowTheBytesAreDivided) {
  const std::string content = patterned(5000);
  HashSink sink;
  sink.write(to_bytes(content).first(17));
  sink.write(to_bytes(content).subspan(17));
  EXPECT_EQ(sink.digest(), hash_bytes(to_bytes(content)));
}

TEST(StagedFile, LeavesNothingUnlessCommitted) {
  const TempDir dir;
  dir.write("a", "old");
  {
    StagedFile file(dir / "a");
    file.sink().write(to_bytes("new"));
    file.seal(true);
  }
  EXPECT_THAT(dir.list(), ElementsAre("a"));
  EXPECT_EQ(dir.read("a"), "old");
}

TEST(StagedFile, KeepsThePermissionsOfWhatItReplaces) {
  const TempDir dir;
  const auto mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  fs::permissions(dir.write("a", "old"), mode);
  StagedFile(dir / "a").commit();
  EXPECT_EQ(fs::status(dir / "a").permissions(), mode);
}

TEST(StagedFile, ReplacesLinksInsteadOfWritingThroughThem) {
  const TempDir dir;
  fs::create_symlink(dir.write("precious", "keep"), dir / "soft");
  fs::create_hard_link(dir / "precious", dir / "hard");
  for (const char* name : {"soft", "hard"}) {
    StagedFile file(dir / name);
    file.sink().write(to_bytes("new"));
    file.commit();
    EXPECT_EQ(dir.read(name), "new");
  }
  EXPECT_EQ(dir.read("precious"), "keep");
}

TEST(StagedFile, RefusesTargetsThatAreNotFiles) {
  const TempDir dir;
  ASSERT_EQ(mkfifo((dir / "pipe").c_str(), 0600), 0);
  EXPECT_THAT(message_of<IoError>([&] { const StagedFile file(dir / "pipe"); }),
              HasSubstr("not a regular file"));
  EXPECT_THAT(message_of<IoError>([&] { const StagedFile file(dir.path()); }),
              HasSubstr("directory"));
  EXPECT_THAT(message_of<IoError>([&] { const StagedFile file(dir / "no/a"); }),
              HasSubstr("No such file"));
}

}  // namespace
}  // namespace onnxkit

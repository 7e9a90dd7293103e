#include "onnxkit/runtime/library.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <iostream>
#include <optional>

#include "onnxkit/format/text.h"
#include "onnxkit/runtime/session.h"
#include "runtime/library_search.h"
#include "runtime/ort.h"
#include "testing/temp_dir.h"

namespace onnxkit::runtime::library_test {
namespace {

namespace fs = std::filesystem;
using testing::ExitedWithCode;

// The library is opened once in a process, so each case starts another.
class Library : public testing::Test {
 protected:
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

void print_what_is_opened() {
  try {
    std::cerr << "opened " << library().path.native() << "\n";
  } catch (const UnavailableError& error) {
    std::cerr << error.what() << "\n";
  }
}

// Opens with a file that is no library in each place from number `first` on, in the order of the
// search. The error then says which one was chosen.
[[noreturn]] void open_among_decoys(int first) {
  {
    const test::TempDir folder;
    const std::string package = "/lib/python3.12/site-packages/onnxruntime";
    for (const std::string name : {"named", "embedded", "venv", "conda"}) {
      folder.write(name + package + "/capi/libonnxruntime.so.1.20.0", "not a library");
    }
    setenv("ONNXKIT_ORT_LIBRARY", first < 1 ? (folder / "named/absent.so").c_str() : "", 1);
    set_package_folder(folder / (first < 2 ? "embedded" + package : "empty"));
    setenv("VIRTUAL_ENV", (folder / (first < 3 ? "venv" : "empty")).c_str(), 1);
    setenv("CONDA_PREFIX", (folder / "conda").c_str(), 1);
    print_what_is_opened();
  }
  std::_Exit(0);
}

TEST_F(Library, SearchesInOrderAndStopsAtWhatItFinds) {
  EXPECT_EXIT(open_among_decoys(0), ExitedWithCode(0),
              "absent.so', which ONNXKIT_ORT_LIBRARY names.*pip install onnxruntime");
  EXPECT_EXIT(open_among_decoys(1), ExitedWithCode(0), "cannot use '.*/embedded/lib");
  EXPECT_EXIT(open_among_decoys(2), ExitedWithCode(0), "cannot use '.*/venv/lib");
  EXPECT_EXIT(open_among_decoys(3), ExitedWithCode(0), "cannot use '.*/conda/lib");
}

[[noreturn]] void fail_then_succeed() {
  const char* original = std::getenv("ONNXKIT_ORT_LIBRARY");
  const std::string kept = original ? original : "";
  setenv("ONNXKIT_ORT_LIBRARY", "libm.so.6", 1);
  const bool found_on_the_system = is_available();
  print_what_is_opened();
  setenv("ONNXKIT_ORT_LIBRARY", kept.c_str(), 1);
  print_what_is_opened();
  std::_Exit(found_on_the_system ? 1 : 0);
}

TEST_F(Library, TriesAgainAfterAFailure) {
  EXPECT_EXIT(fail_then_succeed(), ExitedWithCode(0),
              "cannot use 'libm.so.6'.*No such file.*\nopened .*libonnxruntime");
}

[[noreturn]] void exit_with_a_session() {
  // Made before the library is opened, so destroyed after the library's own static objects.
  static std::optional<Session> session;
  static std::vector<Datum> results;
  session.emplace(*parse_model(R"(<ir_version: 10, opset_import: ["" : 21]>
                                  g (float x) => (float y) { y = Neg(x) })"));
  results = session->run({{"x", Array::from_values<float>({}, {1})}});
  std::exit(0);
}

TEST_F(Library, ASessionMayLiveUntilTheProcessExits) {
  EXPECT_EXIT(exit_with_a_session(), ExitedWithCode(0), "^$");
}

TEST_F(Library, DescribesItself) {
  EXPECT_TRUE(fs::is_regular_file(library().path));
  EXPECT_THAT(library().providers, testing::Contains("CPUExecutionProvider"));
  EXPECT_NE(ort_since(kOrtApiVersion), nullptr);
  EXPECT_EQ(ort_since(1000), nullptr);
}

TEST_F(Library, PrefersThePackageOfAPrefixToItsOwnLibrary) {
  const test::TempDir prefix;
  prefix.write("lib/libonnxruntime.a", "");
  prefix.write("lib/libonnxruntime_providers_shared.so", "");
  EXPECT_EQ(library_in_prefix(prefix.path()), "");
  const fs::path own = prefix.write("lib/libonnxruntime.so.1", "");
  EXPECT_EQ(library_in_prefix(prefix.path()), own);
  const fs::path packaged =
      prefix.write("lib64/python3.13/site-packages/onnxruntime/capi/libonnxruntime.so.1.2.3", "");
  EXPECT_EQ(library_in_prefix(prefix.path()), packaged);
  EXPECT_EQ(library_in_prefix(fs::relative(prefix.path())), "");
  EXPECT_EQ(library_in_package(fs::relative(packaged.parent_path().parent_path())), "");
}

}  // namespace
}  // namespace onnxkit::runtime::library_test

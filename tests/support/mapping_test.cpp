#include <gmock/gmock.h>
#include <sys/mman.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "onnxkit/support/error.h"
#include "support/input_file.h"
#include "testing/errors.h"
#include "testing/temp_dir.h"

namespace onnxkit {
namespace {

namespace fs = std::filesystem;
using test::message_of;
using testing::ExitedWithCode;
using testing::HasSubstr;
using testing::KilledBySignal;

class Mapping : public testing::Test {
 protected:
  static constexpr size_t kSize = 1 << 18;
  static constexpr int kHandled = 42;

  static char last_byte(const void* start) {
    return static_cast<const volatile char*>(start)[kSize - 1];
  }

  static auto bus_handler() {
    struct sigaction action{};
    sigaction(SIGBUS, nullptr, &action);
    return action.sa_handler;
  }

  // Reads past the end of a file that someone else has mapped, while we have another one mapped.
  void fault_elsewhere(void (*handler)(int)) const {
    std::signal(SIGBUS, handler);
    const MappedFile ours(file);
    const InputFile empty(dir.write("empty", ""));
    last_byte(mmap(nullptr, kSize, PROT_READ, MAP_PRIVATE, empty.descriptor()->get(), 0));
  }

  std::string failure() const {
    return message_of<IoError>([&] { file.check_unchanged(*file.descriptor()); });
  }

  test::TempDir dir;
  InputFile file{dir.write("a", std::string(kSize, 'a'))};
};

TEST_F(Mapping, AFileThatIsCutShortIsAnErrorOnAnyThread) {
  const InputFile other(dir.write("b", std::string(kSize, 'b')));
  const MappedFile mapped(file);
  const MappedFile unharmed(other);
  fs::resize_file(file.path(), 0);
  std::thread([&] { last_byte(mapped.bytes().data()); }).join();
  EXPECT_THAT(failure(), HasSubstr("changed while it was in use"));
  EXPECT_EQ(last_byte(unharmed.bytes().data()), 'b');
  EXPECT_NO_THROW(other.check_unchanged(*other.descriptor()));
}

// As when a disk fails, which changes neither the size nor the time.
TEST_F(Mapping, LostPagesCountEvenIfTheFileLooksTheSame) {
  const auto modified = fs::last_write_time(file.path());
  const MappedFile mapped(file);
  fs::resize_file(file.path(), 0);
  last_byte(mapped.bytes().data());
  fs::resize_file(file.path(), kSize);
  fs::last_write_time(file.path(), modified);
  EXPECT_THAT(failure(), HasSubstr("Input/output error"));
}

TEST_F(Mapping, TheHandlerGoesWithTheLastMapping) {
  const auto before = bus_handler();
  std::optional<MappedFile> first(file);
  std::optional<MappedFile> second(file);
  first.reset();
  EXPECT_NE(bus_handler(), before);
  second.reset();
  EXPECT_EQ(bus_handler(), before);
}

using MappingDeathTest = Mapping;

TEST_F(MappingDeathTest, OtherSignalsGoWhereTheyWouldHave) {
  EXPECT_EXIT(fault_elsewhere(SIG_DFL), KilledBySignal(SIGBUS), "");
  EXPECT_EXIT(fault_elsewhere([](int) { std::_Exit(kHandled); }), ExitedWithCode(kHandled), "");
  const auto send = [&] {
    std::signal(SIGBUS, SIG_DFL);
    const MappedFile mapped(file);
    std::raise(SIGBUS);
  };
  EXPECT_EXIT(send(), KilledBySignal(SIGBUS), "");
}

}  // namespace
}  // namespace onnxkit

#include "support/staged_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <random>
#include <thread>

#include "onnxkit/support/error.h"
#include "support/embedding.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kNewFileMode = 0666;  // Less the umask.
constexpr uint64_t kSmallestReservation = 1 << 20;
constexpr std::chrono::seconds kLongestLockWait(120);

fs::path or_current(const fs::path& folder) { return folder.empty() ? "." : folder; }

Descriptor open_folder(const fs::path& folder) {
  return Descriptor(open(or_current(folder).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

fs::path temporary_path(const fs::path& target) {
  return target.parent_path() / (".onnxkit-" + random_suffix() + ".tmp");
}

// Such as /dev/stdout, which leads to a regular file when the output is redirected.
bool is_link_to_descriptor(const fs::path& path) {
  std::error_code not_a_link;
  const std::string text = fs::read_symlink(path, not_a_link);
  return text.starts_with("/proc/") || text.starts_with("/dev/fd/") || text.starts_with("fd/");
}

// Returns the permissions to pass on, if there are any.
std::optional<mode_t> check_replaceable(const fs::path& target) {
  if (target.empty()) throw_system_error("write", "", ENOENT);
  struct stat status{};
  const bool found = stat(target.c_str(), &status) == 0;
  if (!found && errno == ENAMETOOLONG) throw_system_error("write", target.native(), errno);
  if (!target.has_filename() || (found && S_ISDIR(status.st_mode))) {
    throw_system_error("write", target.native(), EISDIR);
  }
  if (!found) return std::nullopt;
  if (!S_ISREG(status.st_mode) || is_link_to_descriptor(target)) {
    throw IoError(strformat("cannot write {}: it is not a regular file", quote(target.native())));
  }
  std::error_code ignored;
  if (!fs::is_symlink(target, ignored) && access(target.c_str(), W_OK) != 0) {
    throw_system_error("write", target.native(), errno);
  }
  return status.st_mode & 0777U;
}

Descriptor open_unnamed([[maybe_unused]] const fs::path& folder, [[maybe_unused]] mode_t mode) {
#ifdef O_TMPFILE
  Descriptor file(open(or_current(folder).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode));
  if (file && access(proc_path(file).c_str(), F_OK) == 0) return file;  // Naming it takes /proc.
#endif
  return Descriptor();
}

}  // namespace

StagedFile::StagedFile(fs::path target) : target_(std::move(target)) {
  const std::optional<mode_t> inherited = check_replaceable(target_);
  const mode_t mode = inherited.value_or(kNewFileMode);
  descriptor_ = open_unnamed(target_.parent_path(), mode);
  if (!descriptor_) {
    const fs::path path = temporary_path(target_);
    descriptor_ = Descriptor(open(path.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode));
    if (!descriptor_) throw_system_error("write", target_.native(), errno);
    temporary_ = path;
  }
  if (inherited) fchmod(descriptor_.get(), *inherited);  // Undoes the umask, where modes exist.
  sink_.emplace(descriptor_.get(), target_.native());
}

StagedFile::~StagedFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void StagedFile::reserve([[maybe_unused]] uint64_t size) {
#ifdef __linux__
  // A failure is left for the writing to report: shared or compressed blocks may still fit.
  if (size >= kSmallestReservation) {
    fallocate(descriptor_.get(), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size));
  }
#endif
}

std::unique_ptr<InputFile> StagedFile::reopen() {
  if (sealed_) return std::make_unique<InputFile>(temporary_);
  sink_->flush();
  Descriptor copy(fcntl(descriptor_.get(), F_DUPFD_CLOEXEC, 0));
  if (!copy) throw_system_error("write", target_.native(), errno);
  return std::make_unique<InputFile>(std::move(copy), target_);
}

void StagedFile::copy_permissions_from(const StagedFile& other) {
  struct stat status{};
  const int failed = other.sealed_ ? stat(other.temporary_.c_str(), &status)
                                   : fstat(other.descriptor_.get(), &status);
  if (failed == 0) fchmod(descriptor_.get(), status.st_mode);
}

void StagedFile::sync() {
  if (sealed_) return;
  sink_->flush();
  const BlockingCall blocking;
  if (fsync(descriptor_.get()) != 0 && errno != EINVAL) {
    throw_system_error("write", target_.native(), errno);
  }
}

void StagedFile::seal(bool durable) {
  if (sealed_) return;
  sink_->flush();
  if (durable) sync();
  if (temporary_.empty()) {
    const fs::path path = temporary_path(target_);
    if (linkat(AT_FDCWD, proc_path(descriptor_).c_str(), AT_FDCWD, path.c_str(),
               AT_SYMLINK_FOLLOW) != 0) {
      throw_system_error("write", target_.native(), errno);
    }
    temporary_ = path;
  }
  // A network file system may report a failed write only now.
  if (descriptor_.close() != 0 && errno != EINTR)
    throw_system_error("write", target_.native(), errno);
  sealed_ = true;
  durable_ = durable;
}

void StagedFile::commit() {
  if (!sealed_) seal(entry_exists(target_));
  if (rename(temporary_.c_str(), target_.c_str()) != 0) {
    throw_system_error("replace", target_.native(), errno);
  }
  temporary_.clear();
  if (!durable_) return;
  const BlockingCall blocking;
  // The rename has happened, so a folder that cannot be synced is no reason to report a failure.
  if (const Descriptor folder = open_folder(target_.parent_path())) fsync(folder.get());
}

bool entry_exists(const fs::path& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0;
}

std::string random_suffix() {
  std::random_device random;
  return strformat("{:08x}{:08x}", random(), random());
}

FolderLock::FolderLock(const fs::path& folder, const std::function<void()>& while_waiting)
    : descriptor_(open_folder(folder)) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestLockWait;
  while (descriptor_ && flock(descriptor_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw IoError(strformat("cannot write in {}: another process has it locked",
                              quote(or_current(folder).native())),
                    EWOULDBLOCK);
    }
    while_waiting();
    const BlockingCall blocking;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

}  // namespace onnxkit

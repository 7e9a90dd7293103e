#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "onnxkit/support/sink.h"
#include "support/input_file.h"
#include "support/system.h"

namespace onnxkit {

/// A file that is written beside its target and then takes the target's place in one step.
///
/// Until then, destroying it leaves no trace. Where the file system allows, it has no name while it
/// is written, so that neither does a kill.
class StagedFile {
 public:
  /// Throws IoError unless the target is absent, a writable regular file, or a link that may be
  /// replaced. A file that is replaced passes on its permissions.
  explicit StagedFile(std::filesystem::path target);
  ~StagedFile();
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;

  const std::filesystem::path& target() const noexcept { return target_; }
  Sink& sink() noexcept { return *sink_; }

  /// Claims the space up front where that is possible, which makes writing quicker.
  void reserve(uint64_t size);

  /// What was written, to be read back.
  std::unique_ptr<InputFile> reopen();

  void copy_permissions_from(const StagedFile& other);

  /// Waits until the content is on the disk. seal() does so too, but this can come first, so that
  /// several files go without a name for as long as possible.
  void sync();

  /// Does all that can fail for lack of space: finishes writing and gives the file a temporary
  /// name. With `durable`, the content is on the disk when this returns, and so is the later
  /// rename. After that, neither this nor sync() does anything.
  void seal(bool durable);

  /// Renames the file to its target. If it is not sealed yet, it is sealed first, durably if it
  /// replaces something.
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path temporary_;  // Empty while the file has no name, and once it is committed.
  Descriptor descriptor_;
  std::optional<FileSink> sink_;
  bool sealed_ = false;
  bool durable_ = false;
};

/// Whether anything has this name, a dangling link included.
bool entry_exists(const std::filesystem::path& path);

/// A few random characters for a file name.
std::string random_suffix();

/// Keeps other processes that take this lock out of a folder. Without support from the file system,
/// it does nothing. Throws IoError if the wait is very long.
class FolderLock {
 public:
  /// `while_waiting` is called now and then, and may throw to give up.
  FolderLock(const std::filesystem::path& folder, const std::function<void()>& while_waiting);

 private:
  Descriptor descriptor_;
};

}  // namespace onnxkit

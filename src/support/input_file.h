#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "onnxkit/support/span.h"
#include "support/mapping_guard.h"
#include "support/system.h"

namespace onnxkit {

/// A regular file, as it was when opened. Renaming another file over it does not disturb readers,
/// and a change to its content is an error, never wrong data. Safe to share between threads.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);
  /// Takes over a file that is open already. `path` only names it in errors.
  InputFile(Descriptor descriptor, std::filesystem::path path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  const std::filesystem::path& path() const noexcept { return path_; }
  /// Where the file that was opened really is, with every link followed.
  const std::filesystem::path& real_path() const noexcept { return real_path_; }
  uint64_t size() const noexcept { return stamp_.size; }
  uint64_t link_count() const noexcept { return link_count_; }

  /// Whether both are one file, with the same content.
  bool is_same_as(const InputFile& other) const noexcept { return stamp_ == other.stamp_; }

  void read(uint64_t offset, MutableBytes out) const;

  /// The open file. Some models have a data file for each tensor, so once half of the process's
  /// descriptors are held this way, further files are opened anew for each use.
  std::shared_ptr<const Descriptor> descriptor() const;

  /// Throws IoError if the file was written to since it was opened, or if a mapping of it failed.
  void check_unchanged(const Descriptor& descriptor) const;

 private:
  friend class MappedFile;

  struct Stamp {
    uint64_t device = 0;
    uint64_t inode = 0;
    uint64_t size = 0;
    int64_t seconds = 0;
    int64_t nanoseconds = 0;
    bool operator==(const Stamp&) const = default;
  };

  Stamp stamp_of(const Descriptor& descriptor, uint64_t* link_count) const;
  [[noreturn]] void throw_changed() const;

  std::filesystem::path path_;
  std::filesystem::path real_path_;
  Stamp stamp_;
  uint64_t link_count_ = 0;
  std::shared_ptr<const Descriptor> held_;
  mutable std::atomic<bool> has_failed_mapping_ = false;
};

/// The whole of a file in the address space, for parsing. Only the pages touched are read.
///
/// The bytes can change at any moment, and turn to zeros if the file is cut short. So a reader must
/// stay in bounds and come to an end even if a byte differs when it is read again, and nothing that
/// was read counts until InputFile::check_unchanged() has passed afterwards.
class MappedFile {
 public:
  /// `file` must outlive it.
  explicit MappedFile(const InputFile& file);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  Bytes bytes() const noexcept { return {static_cast<const std::byte*>(address_), size_}; }

  /// Takes the touched pages out of resident memory. The bytes stay readable.
  void drop_pages() const noexcept;

 private:
  void* address_ = nullptr;
  size_t size_;
  std::optional<MappingGuard> guard_;
};

}  // namespace onnxkit

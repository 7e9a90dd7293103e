#include "support/input_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

namespace fs = std::filesystem;

std::atomic<uint64_t> held_descriptors = 0;

uint64_t descriptor_budget() {
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur / 2 : 0;
}

void require_regular(const struct stat& status, const fs::path& path) {
  if (S_ISDIR(status.st_mode)) throw_system_error("read", path.native(), EISDIR);
  if (!S_ISREG(status.st_mode)) {
    throw IoError(strformat("cannot read {}: it is not a regular file", quote(path.native())));
  }
}

Descriptor open_for_reading(const fs::path& path) {
  // Opening a device can have effects of its own, and opening a pipe can wait for ever.
  struct stat status{};
  if (stat(path.c_str(), &status) == 0) require_regular(status, path);
  Descriptor descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (!descriptor) throw_system_error("open", path.native(), errno);
  return descriptor;
}

}  // namespace

InputFile::InputFile(fs::path path) : path_(std::move(path)) {
  auto opened = std::make_shared<const Descriptor>(open_for_reading(path_));
  stamp_ = stamp_of(*opened, &link_count_);

  // Asking the descriptor leaves no moment at which a link could be swapped.
  std::error_code error;
  real_path_ = fs::read_symlink(proc_path(*opened), error);
  if (error) {
    real_path_ = fs::canonical(path_, error);
    if (error) throw_system_error("open", path_.native(), error.value());
    check_unchanged(open_for_reading(real_path_));
  }

  if (held_descriptors < descriptor_budget()) {
    held_ = std::move(opened);
    ++held_descriptors;
  }
}

InputFile::InputFile(Descriptor descriptor, fs::path path)
    : path_(std::move(path)), real_path_(path_) {
  stamp_ = stamp_of(descriptor, &link_count_);
  held_ = std::make_shared<const Descriptor>(std::move(descriptor));
  ++held_descriptors;
}

InputFile::~InputFile() {
  if (held_) --held_descriptors;
}

InputFile::Stamp InputFile::stamp_of(const Descriptor& descriptor, uint64_t* link_count) const {
  struct stat status{};
  if (fstat(descriptor.get(), &status) != 0) throw_system_error("read", path_.native(), errno);
  require_regular(status, path_);
  if (link_count) *link_count = status.st_nlink;
#ifdef __APPLE__
  const timespec modified = status.st_mtimespec;
#else
  const timespec modified = status.st_mtim;
#endif
  return {static_cast<uint64_t>(status.st_dev), status.st_ino,
          static_cast<uint64_t>(status.st_size), modified.tv_sec, modified.tv_nsec};
}

std::shared_ptr<const Descriptor> InputFile::descriptor() const {
  if (held_) return held_;
  auto opened = std::make_shared<const Descriptor>(open_for_reading(real_path_));
  check_unchanged(*opened);
  return opened;
}

void InputFile::check_unchanged(const Descriptor& descriptor) const {
  if (stamp_of(descriptor, nullptr) != stamp_) throw_changed();
  if (has_failed_mapping_) throw_system_error("read", path_.native(), EIO);
}

void InputFile::throw_changed() const {
  throw IoError(strformat("{} changed while it was in use", quote(path_.native())));
}

void InputFile::read(uint64_t offset, MutableBytes out) const {
  const auto source = descriptor();
  while (!out.empty()) {
    const ssize_t count = pread(source->get(), out.data(), out.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw_system_error("read", path_.native(), errno);
    if (count == 0) throw_changed();
    out = out.subspan(static_cast<size_t>(count));
    offset += static_cast<uint64_t>(count);
  }
  check_unchanged(*source);
}

MappedFile::MappedFile(const InputFile& file) : size_(file.size()) {
  if (size_ == 0) return;
  address_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.descriptor()->get(), 0);
  if (address_ == MAP_FAILED) throw_system_error("map", file.path().native(), errno);
  guard_.emplace(address_, size_, file.has_failed_mapping_);
}

MappedFile::~MappedFile() {
  guard_.reset();
  if (address_) munmap(address_, size_);
}

void MappedFile::drop_pages() const noexcept {
  if (address_) madvise(address_, size_, MADV_DONTNEED);
}

}  // namespace onnxkit

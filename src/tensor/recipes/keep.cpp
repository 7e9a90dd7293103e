#include "tensor/recipes/keep.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <string>

#include "onnxkit/support/error.h"
#include "support/strings.h"
#include "support/system.h"
#include "tensor/storages.h"

namespace onnxkit {
namespace {

// A file takes tensors until it has this size, and is gone when all of them are.
constexpr uint64_t kFullSpillBytes = 256 << 20;

// /tmp comes last because it is often in memory.
std::string spill_folder() {
  const char* chosen = std::getenv("TMPDIR");
  if (chosen && *chosen != '\0') return chosen;
  return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

class SpillFile {
 public:
  SpillFile() : folder_(spill_folder()), process_(getpid()) {
    std::string path = folder_ + "/onnxkit-XXXXXX";
    descriptor_ = Descriptor(mkostemp(path.data(), O_CLOEXEC));
    if (!descriptor_) fail(errno);
    unlink(path.c_str());
  }

  // A file with `size` bytes set aside, and where they start.
  static std::pair<std::shared_ptr<const SpillFile>, uint64_t> reserve(uint64_t size) {
    static std::mutex mutex;
    static std::weak_ptr<SpillFile> latest;
    const std::scoped_lock lock(mutex);
    std::shared_ptr<SpillFile> file = latest.lock();
    // After a fork, only the parent goes on adding to it.
    if (!file || file->size_ >= kFullSpillBytes || file->process_ != getpid()) {
      latest = file = std::make_shared<SpillFile>();
    }
    file->size_ += size;
    return {file, file->size_ - size};
  }

  void write(uint64_t offset, Bytes bytes) const { transfer(pwrite, offset, bytes); }
  void read(uint64_t offset, MutableBytes out) const { transfer(pread, offset, out); }

 private:
  template <typename Call, typename Range>
  void transfer(Call call, uint64_t offset, Range bytes) const {
    while (!bytes.empty()) {
      const ssize_t count =
          call(descriptor_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) fail(count == 0 ? EIO : errno);
      bytes = bytes.subspan(static_cast<size_t>(count));
      offset += static_cast<uint64_t>(count);
    }
  }

  [[noreturn]] void fail(int code) const {
    throw IoError(strformat("cannot keep folded weights in {}: {}; set TMPDIR to another folder",
                            quote(folder_), std::generic_category().message(code)),
                  code);
  }

  std::string folder_;
  pid_t process_;
  Descriptor descriptor_;
  uint64_t size_ = 0;
};

class SpillSink final : public Sink {
 public:
  SpillSink(const SpillFile& file, uint64_t offset) : file_(file), offset_(offset) {}

  void write(Bytes bytes) override {
    file_.write(offset_, bytes);
    offset_ += bytes.size();
  }

 private:
  const SpillFile& file_;
  uint64_t offset_;
};

class KeptInFile final : public Recipe {
 public:
  KeptInFile(const Storage& source, const ReadTraits& traits) : Recipe(source.size(), 1, traits) {
    std::tie(file_, start_) = SpillFile::reserve(size());
    SpillSink sink(*file_, start_);
    write_exactly(source, sink);
  }

 private:
  void compute(uint64_t offset, MutableBytes out) const override {
    file_->read(start_ + offset, out);
  }

  std::shared_ptr<const SpillFile> file_;
  uint64_t start_ = 0;
};

std::atomic<uint64_t> kept_in_memory = 0;

class KeptInMemory final : public Recipe {
 public:
  KeptInMemory(const Storage& source, const ReadTraits& traits)
      : Recipe(source.size(), 1, traits), buffer_(source.load()) {
    kept_in_memory += size();
  }
  ~KeptInMemory() override { kept_in_memory -= size(); }

  void write_to(Sink& sink) const override { sink.write(buffer_.bytes); }
  Buffer load() const override { return buffer_; }
  bool is_plain_copy() const noexcept override { return true; }

 private:
  void compute(uint64_t offset, MutableBytes out) const override {
    std::ranges::copy(buffer_.bytes.subspan(offset, out.size()), out.begin());
  }

  Buffer buffer_;
};

}  // namespace

StoragePtr keep(const Storage& storage, bool from_data_file) {
  const ReadTraits traits{.from_data_file = from_data_file};
  if (kept_in_memory + storage.size() <= kKeptMemoryBytes) {
    return std::make_shared<KeptInMemory>(storage, traits);
  }
  return std::make_shared<KeptInFile>(storage, traits);
}

}  // namespace onnxkit

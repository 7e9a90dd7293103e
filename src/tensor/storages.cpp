#include "tensor/storages.h"

#include <algorithm>
#include <array>

#include "onnxkit/support/error.h"
#include "support/chunks.h"
#include "support/strings.h"

namespace onnxkit {

namespace {

class CountingSink final : public Sink {
 public:
  explicit CountingSink(Sink& target) : target_(target) {}

  void write(Bytes bytes) override {
    count += bytes.size();
    target_.write(bytes);
  }
  void write_file_range(const InputFile& file, uint64_t offset, uint64_t size) override {
    count += size;
    target_.write_file_range(file, offset, size);
  }

  uint64_t count = 0;

 private:
  Sink& target_;
};

template <size_t kCapacity>
struct SmallBuffer {
  alignas(16) std::array<std::byte, kCapacity> content{};
};

template <size_t kCapacity>
class SmallStorage final : private SmallBuffer<kCapacity>, public MemoryStorage {
 public:
  explicit SmallStorage(Bytes bytes)
      : MemoryStorage({Bytes(this->content).first(bytes.size()), nullptr}) {
    std::copy(bytes.begin(), bytes.end(), this->content.begin());
  }
  Buffer load() const override { return {MemoryStorage::load().bytes, shared_from_this()}; }
};

}  // namespace

std::shared_ptr<const Storage> MemoryStorage::copy_of(Bytes bytes) {
  if (bytes.size() <= 16) return std::make_shared<SmallStorage<16>>(bytes);
  if (bytes.size() <= 64) return std::make_shared<SmallStorage<64>>(bytes);
  return std::make_shared<MemoryStorage>(Buffer::own(std::string(to_chars(bytes))));
}

void write_exactly(const Storage& storage, Sink& sink) {
  CountingSink counter(sink);
  storage.write_to(counter);
  if (counter.count != storage.size()) {
    throw Error(strformat("a tensor of {} bytes wrote {}", storage.size(), counter.count));
  }
}

void Storage::write_to(Sink& sink) const {
  const auto source = for_random_access();
  for_each_chunk(size_, [&](uint64_t offset, MutableBytes chunk) {
    source->read(offset, chunk);
    sink.write(chunk);
  });
}

Buffer Storage::load() const {
  Scratch memory(size_);
  read(0, memory.bytes());
  return std::move(memory).share();
}

void MemoryStorage::read(uint64_t offset, MutableBytes out) const {
  std::copy_n(buffer_.bytes.data() + offset, out.size(), out.data());
}

FileStorage::FileStorage(std::shared_ptr<const InputFile> file, uint64_t offset, uint64_t size)
    : Storage(size), file_(std::move(file)), offset_(offset) {
  if (offset > file_->size() || size > file_->size() - offset) {
    throw IoError(strformat("{} is too short: it has {} bytes, and {} are needed from offset {}",
                            quote(file_->path().native()), file_->size(), size, offset));
  }
}

std::shared_ptr<const Storage> DeferredStorage::resolve() const {
  if (!cache_) return make_();
  {
    const std::scoped_lock lock(mutex_);
    if (cached_) return cached_;
  }
  // Made without the lock, because the maker may take locks of its own, such as Python's.
  auto made = make_();
  const std::scoped_lock lock(mutex_);
  if (!cached_) cached_ = std::move(made);
  return cached_;
}

void DeferredStorage::share_cache_with(const DeferredStorage& other) {
  const std::scoped_lock lock(mutex_, other.mutex_);
  cached_ = other.cached_;
}

void DeferredStorage::forget() const {
  const std::scoped_lock lock(mutex_);
  cached_.reset();
}

ExternalStorage::ExternalStorage(ExternalData reference, uint64_t size,
                                 std::shared_ptr<DataFolder> folder)
    : DeferredStorage(
          size,
          [this] {
            return std::make_shared<const FileStorage>(this->folder()->open(reference_.location),
                                                       reference_.offset, this->size());
          },
          true),
      reference_(std::move(reference)),
      folder_(std::move(folder)) {}

std::shared_ptr<DataFolder> ExternalStorage::folder() const {
  const std::scoped_lock lock(mutex());
  return folder_;
}

void ExternalStorage::set_folder(std::shared_ptr<DataFolder> folder) const {
  {
    const std::scoped_lock lock(mutex());
    folder_.swap(folder);
  }
  forget();
}

}  // namespace onnxkit

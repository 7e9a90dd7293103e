#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "onnxkit/tensor/storage.h"
#include "onnxkit/tensor/tensor.h"
#include "support/input_file.h"

namespace onnxkit {

/// Storage::write_to(), but throws Error if a storage from elsewhere writes more or less than its
/// size, which would shift everything after it in a file.
void write_exactly(const Storage& storage, Sink& sink);

struct TensorAccess {
  /// Tensor::storage(), for strings too.
  static const std::shared_ptr<const Storage>& storage(const Tensor& tensor) noexcept {
    return tensor.storage_;
  }
};

class MemoryStorage : public Storage {
 public:
  explicit MemoryStorage(Buffer buffer)
      : Storage(buffer.bytes.size()), buffer_(std::move(buffer)) {}

  void read(uint64_t offset, MutableBytes out) const override;
  void write_to(Sink& sink) const override { sink.write(buffer_.bytes); }
  Buffer load() const override { return buffer_; }

  /// A storage with its own copy of the bytes, in a single allocation if they are few.
  static std::shared_ptr<const Storage> copy_of(Bytes bytes);

 private:
  Buffer buffer_;
};

class FileStorage final : public Storage {
 public:
  /// Throws IoError if the file does not hold the whole range.
  FileStorage(std::shared_ptr<const InputFile> file, uint64_t offset, uint64_t size);

  const InputFile& file() const noexcept { return *file_; }
  uint64_t offset() const noexcept { return offset_; }

  void read(uint64_t offset, MutableBytes out) const override {
    file_->read(offset_ + offset, out);
  }
  void write_to(Sink& sink) const override { sink.write_file_range(*file_, offset_, size()); }

 private:
  std::shared_ptr<const InputFile> file_;
  uint64_t offset_;
};

/// Strings have no byte layout, so this one reports none.
class StringStorage final : public Storage {
 public:
  explicit StringStorage(std::vector<std::string> strings)
      : Storage(0), strings_(std::move(strings)) {}

  const std::vector<std::string>& strings() const noexcept { return strings_; }
  void read(uint64_t /*offset*/, MutableBytes /*out*/) const override {}

 private:
  std::vector<std::string> strings_;
};

/// Stands for another storage, which is made only when it is needed.
class DeferredStorage : public Storage {
 public:
  using Maker = std::function<std::shared_ptr<const Storage>()>;

  DeferredStorage(uint64_t size, Maker make, bool cache)
      : Storage(size), make_(std::move(make)), cache_(cache) {}

  std::shared_ptr<const Storage> resolve() const;
  /// Takes what `other`, which must stand for the same bytes, has made so far.
  void share_cache_with(const DeferredStorage& other);

  void read(uint64_t offset, MutableBytes out) const override { resolve()->read(offset, out); }
  void write_to(Sink& sink) const override { resolve()->write_to(sink); }
  Buffer load() const override { return resolve()->load(); }
  std::shared_ptr<const Storage> for_random_access() const override {
    return resolve()->for_random_access();
  }

 protected:
  /// Drops what was cached. Readers that have it keep it.
  void forget() const;
  std::mutex& mutex() const noexcept { return mutex_; }

 private:
  Maker make_;
  bool cache_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Storage> cached_;
};

/// What the locations of external data are relative to.
class DataFolder {
 public:
  DataFolder() = default;
  DataFolder(const DataFolder&) = delete;
  DataFolder& operator=(const DataFolder&) = delete;
  virtual ~DataFolder() = default;

  /// As it was given.
  virtual std::string name() const = 0;
  /// Throws IoError with the cause and the way out.
  virtual std::shared_ptr<const InputFile> open(const std::string& location) = 0;
};

/// A range of a data file that a model names.
class ExternalStorage final : public DeferredStorage {
 public:
  ExternalStorage(ExternalData reference, uint64_t size, std::shared_ptr<DataFolder> folder);

  const ExternalData& reference() const noexcept { return reference_; }

  /// Opens the file, unless it is open.
  std::shared_ptr<const FileStorage> range() const {
    return std::static_pointer_cast<const FileStorage>(resolve());
  }

  std::shared_ptr<DataFolder> folder() const;
  /// Lets go of the file, and looks for it in `folder` when it is next needed. The one way in which
  /// a storage's bytes can change, for a model that was decoded without knowing where it is.
  void set_folder(std::shared_ptr<DataFolder> folder) const;

 private:
  ExternalData reference_;
  mutable std::shared_ptr<DataFolder> folder_;
};

/// Null unless the tensor is external.
inline const ExternalStorage* external_storage_of(const Tensor& tensor) noexcept {
  return tensor.external()
             ? static_cast<const ExternalStorage*>(TensorAccess::storage(tensor).get())
             : nullptr;
}

/// The dense form of a sparse tensor.
class SparseStorage final : public DeferredStorage {
 public:
  /// Throws ArgumentError if the parts do not fit each other. The indices are checked when read.
  SparseStorage(Span<int64_t> dims, SparseData data);

  const SparseData& data() const noexcept { return data_; }

 private:
  SparseData data_;
};

}  // namespace onnxkit

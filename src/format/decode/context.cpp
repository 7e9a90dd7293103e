#include "format/decode/context.h"

#include <functional>

#include "onnxkit/support/error.h"
#include "tensor/storages.h"

namespace onnxkit {
namespace {

// Up to this size a copy takes about as much memory as a description, and spares a system call.
constexpr size_t kLargestCopy = 256;

void add_both_paths(std::vector<std::string>& paths, const std::filesystem::path& path) {
  paths.push_back(entry_path(path));
  std::error_code missing;
  const std::filesystem::path real = std::filesystem::canonical(path, missing);
  if (!missing) paths.push_back(real);
}

}  // namespace

Source Source::memory(Buffer buffer) {
  Source source;
  source.buffer_ = std::move(buffer);
  return source;
}

Source Source::file(std::filesystem::path path) {
  Source source;
  source.path_ = std::move(path);
  return source;
}

DecodeContext::DecodeContext(const Source& source, const LoadOptions& options)
    : buffer_(source.buffer_), options_(options) {
  if (!source.path_) return;
  file_ = std::make_shared<InputFile>(*source.path_);
  buffer_.bytes = mapping_.emplace(*file_).bytes();
  if (!options_.data_dir) options_.data_dir = source.path_->parent_path();
}

void DecodeContext::substitute(std::string bytes) {
  buffer_ = Buffer::own(std::move(bytes));
  mapping_.reset();
}

void DecodeContext::check_unchanged() const {
  if (!file_) return;
  file_->check_unchanged(*file_->descriptor());
  // Data files are opened by name, after the model. A save replaces the model before its data, so
  // they are this model's as long as it still has its name.
  if (!locations_.empty() && !InputFile(file_->path()).is_same_as(*file_)) {
    throw IoError("it was replaced while it was in use, so its data may be another model's");
  }
}

std::shared_ptr<const Storage> DecodeContext::storage_for(std::string_view data) const {
  const std::string_view all = bytes();
  const bool in_source = std::greater_equal()(data.data(), all.data()) &&
                         std::less()(data.data(), all.data() + all.size());
  const bool copies_all = mapping_ && all.size() <= options_.copy_up_to;
  if (in_source && !copies_all && data.size() > kLargestCopy) {
    if (mapping_)
      return std::make_shared<FileStorage>(file_, data.data() - all.data(), data.size());
    if (buffer_.owner)
      return std::make_shared<MemoryStorage>(Buffer{to_bytes(data), buffer_.owner});
  }
  return MemoryStorage::copy_of(to_bytes(data));
}

std::shared_ptr<const Storage> DecodeContext::external_storage(ExternalData reference,
                                                               uint64_t size) {
  if (!data_files_) data_files_ = std::make_shared<DataFiles>(options_.data_dir, options_);
  locations_.insert(reference.location);
  auto storage = std::make_shared<ExternalStorage>(std::move(reference), size, data_files_);
  // Opened now if at all possible: by the time it is needed, another file may have taken its name.
  try {
    if (options_.data_dir) storage->resolve();
  } catch (const IoError&) {
    if (!options_.defer_external_data) throw;
  }
  return storage;
}

std::shared_ptr<const IrAccess::ModelOrigin> DecodeContext::origin() const {
  if (!options_.data_dir) return nullptr;
  auto origin = std::make_shared<IrAccess::ModelOrigin>();
  if (file_) add_both_paths(origin->model_paths, file_->path());
  for (const std::string& location : locations_) {
    add_both_paths(origin->data_paths, data_files_->path_of(location));
  }
  return origin;
}

}  // namespace onnxkit

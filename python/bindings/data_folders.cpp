#include "data_folders.h"

#include <map>
#include <mutex>

#include "format/data_files.h"
#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit::python {
namespace {

std::shared_ptr<const InputFile> shared(std::shared_ptr<const InputFile> file) {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<const InputFile>> open_files;
  static size_t next_sweep = 0;
  const std::scoped_lock lock(mutex);
  if (open_files.size() > next_sweep) {
    std::erase_if(open_files, [](const auto& entry) { return entry.second.expired(); });
    next_sweep = 2 * open_files.size();
  }
  std::weak_ptr<const InputFile>& known = open_files[file->real_path()];
  if (auto earlier = known.lock(); earlier && earlier->is_same_as(*file)) return earlier;
  known = file;
  return file;
}

class NamedFolder final : public DataFolder {
 public:
  explicit NamedFolder(const std::string& name)
      : name_(name), path_(std::filesystem::absolute(name.empty() ? "." : name)) {}

  std::string name() const override { return name_; }
  std::shared_ptr<const InputFile> open(const std::string& location) override {
    return shared(DataFiles(path_, {}).open(location));
  }

 private:
  std::string name_;
  std::filesystem::path path_;
};

class InvalidFolder final : public DataFolder {
 public:
  explicit InvalidFolder(std::string name) : name_(std::move(name)) {}

  std::string name() const override { return name_; }
  std::shared_ptr<const InputFile> open(const std::string& location) override {
    // Not an IoError, which would let a save keep the reference.
    throw ArgumentError(strformat("the external tensor in {} was invalidated", quote(location)));
  }

 private:
  std::string name_;
};

}  // namespace

std::shared_ptr<DataFolder> named_folder(const std::string& name) {
  return std::make_shared<NamedFolder>(name);
}

std::shared_ptr<DataFolder> invalid_folder(const std::string& name) {
  return std::make_shared<InvalidFolder>(name);
}

bool is_invalid(const DataFolder& folder) noexcept {
  return typeid(folder) == typeid(InvalidFolder);
}

}  // namespace onnxkit::python

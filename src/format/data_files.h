#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/format/options.h"
#include "support/input_file.h"
#include "tensor/storages.h"

namespace onnxkit {

/// Whether a location is relative and free of "..", with either kind of slash.
bool is_plain_location(std::string_view location);

/// Whether `path` lies in `folder`, going by their text alone.
bool is_inside(const std::filesystem::path& path, const std::filesystem::path& folder);

/// The absolute path of a directory entry: the links on the way are followed, the entry's own is
/// not.
std::filesystem::path entry_path(const std::filesystem::path& path);

/// Opens the data files of one model, each once, under the rules of LoadOptions. Thread-safe.
class DataFiles final : public DataFolder {
 public:
  DataFiles(const std::optional<std::filesystem::path>& folder, const LoadOptions& options);

  std::string name() const override { return name_; }
  std::shared_ptr<const InputFile> open(const std::string& location) override;

  /// Where a location leads, whether or not there is such a file; empty without a folder.
  std::filesystem::path path_of(const std::string& location) const;

 private:
  void require_allowed(const std::string& location, const std::filesystem::path& real_path) const;

  std::string name_;
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> blob_stores_;
  std::vector<std::filesystem::path> trusted_;
  bool allow_hard_links_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const InputFile>> opened_;
};

}  // namespace onnxkit

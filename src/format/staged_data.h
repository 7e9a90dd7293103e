#pragma once

#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "format/data_layout.h"
#include "format/save_progress.h"
#include "support/staged_file.h"

namespace onnxkit {

/// Throws ArgumentError unless a data file of this name is inside `folder` and is not `model`.
void check_data_name(const std::string& name, const std::filesystem::path& folder,
                     const std::filesystem::path& model = {});

/// The data files of a layout, each of them a StagedFile.
class StagedData {
 public:
  /// A file that replaces nothing takes the permissions of `model`, if there is one.
  void write(const DataLayout& layout, const std::filesystem::path& folder,
             const SaveOptions& options, ProgressSink& progress, const StagedFile* model = nullptr);
  /// Writes the content of `other` under the names that the layout has now.
  void copy(StagedData& other, const DataLayout& layout, const std::filesystem::path& folder,
            ProgressSink& progress);

  void sync();
  void seal(bool durable);
  void commit();
  /// Removes the committed files that did not replace anything.
  void remove_new_files();

 private:
  void finish_last();

  std::deque<StagedFile> files_;
  std::vector<std::filesystem::path> created_;
};

}  // namespace onnxkit

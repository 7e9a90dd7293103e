#include "format/staged_data.h"

#include "format/data_files.h"
#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

// A file without a name has to stay open, so only this many do without one.
constexpr size_t kMostOpenFiles = 32;

}  // namespace

void check_data_name(const std::string& name, const std::filesystem::path& folder,
                     const std::filesystem::path& model) {
  const std::filesystem::path data = entry_path(folder / name);
  if (!is_plain_location(name) || !is_inside(data, entry_path(folder / "").parent_path()) ||
      data == entry_path(model)) {
    throw ArgumentError(
        strformat("the data file's name, {}, must be a relative path that stays inside the "
                  "model's folder and is not the model's own",
                  quote(name)));
  }
}

void StagedData::write(const DataLayout& layout, const std::filesystem::path& folder,
                       const SaveOptions& options, ProgressSink& progress,
                       const StagedFile* model) {
  for (size_t i = 0; i < layout.file_count(); ++i) {
    StagedFile& file = files_.emplace_back(folder / layout.location(i));
    if (model && !entry_exists(file.target())) file.copy_permissions_from(*model);
    file.reserve(layout.size(i));
    progress.set_target(file.sink());
    layout.write_to(i, progress, [&](const DataPlacement& placement) {
      if (options.before_external_tensor) options.before_external_tensor(placement);
      progress.begin_tensor(*placement.tensor, placement.tensor->byte_size());
    });
    finish_last();
  }
}

void StagedData::copy(StagedData& other, const DataLayout& layout,
                      const std::filesystem::path& folder, ProgressSink& progress) {
  for (size_t i = 0; i < layout.file_count(); ++i) {
    StagedFile& file = files_.emplace_back(folder / layout.location(i));
    file.copy_permissions_from(other.files_[i]);
    progress.set_target(file.sink());
    progress.write_file_range(*other.files_[i].reopen(), 0, layout.size(i));
    finish_last();
  }
}

void StagedData::finish_last() {
  if (files_.size() > kMostOpenFiles) files_.back().seal(true);
}

void StagedData::sync() {
  for (StagedFile& file : files_) file.sync();
}

void StagedData::seal(bool durable) {
  for (StagedFile& file : files_) file.seal(durable);
}

void StagedData::commit() {
  for (StagedFile& file : files_) {
    const bool is_new = !entry_exists(file.target());
    file.commit();
    if (is_new) created_.push_back(file.target());
  }
}

void StagedData::remove_new_files() {
  std::error_code ignored;
  for (const std::filesystem::path& path : created_) std::filesystem::remove(path, ignored);
}

}  // namespace onnxkit

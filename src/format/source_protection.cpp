#include "format/source_protection.h"

#include <algorithm>
#include <set>

#include "format/data_files.h"
#include "format/data_layout.h"
#include "ir/origins.h"
#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

namespace fs = std::filesystem;

bool contains(const std::vector<std::string>& paths, const fs::path& path) {
  return std::find(paths.begin(), paths.end(), entry_path(path).native()) != paths.end();
}

std::shared_ptr<const FileStorage> try_to_open(const ExternalStorage& storage) {
  try {
    return storage.range();
  } catch (const IoError&) {
    return nullptr;
  }
}

// Replacing a link leaves the file behind it, which still names the data file. That is harmless
// only as in a Hugging Face cache, where the file is in another folder and the data is a link too.
bool source_survives_elsewhere(const fs::path& path, const fs::path& data_path) {
  std::error_code error;
  if (!fs::is_symlink(path, error)) return fs::hard_link_count(path, error) > 1 && !error;
  return !fs::is_symlink(data_path, error) ||
         fs::canonical(path, error).parent_path() == entry_path(path).parent_path();
}

// A copy of a model's file still names the original's data file, so a save under the original's
// name would pull that data out from under the copy.
void protect_source(const IrAccess::ModelOrigin& origin, const fs::path& path,
                    const std::vector<fs::path>& data_paths) {
  if (contains(origin.data_paths, path)) {
    throw IoError(strformat("cannot write {}: it holds the data of the model being saved",
                            quote(path.native())));
  }
  if (origin.model_paths.empty()) return;
  const bool in_place = contains(origin.model_paths, path);
  for (const fs::path& data_path : data_paths) {
    if (in_place && !source_survives_elsewhere(path, data_path)) continue;
    if (contains(origin.data_paths, data_path) || contains(origin.model_paths, data_path)) {
      throw IoError(strformat(
          "cannot write {}: that would break {}, which uses that file; choose another output, or "
          "another name for its data with --data-name",
          quote(data_path.native()), quote(origin.model_paths.back())));
    }
  }
}

}  // namespace

bool references_hold(const Model& model, const fs::path& path) {
  const DataFiles target(path.parent_path(), {});
  std::set<std::pair<std::string_view, const InputFile*>> checked;
  for (const Tensor* tensor : dense_tensors_of(model)) {
    const ExternalStorage* external = external_storage_of(*tensor);
    if (!external) continue;
    const std::string& location = external->reference().location;
    const auto range = try_to_open(*external);
    if (!checked.emplace(location, range ? &range->file() : nullptr).second) continue;
    const fs::path cited = target.path_of(location);
    if (std::error_code missing; entry_path(cited) == entry_path(path) ||
                                 fs::canonical(cited, missing) == entry_path(path)) {
      throw IoError("it holds the data of the model being saved");
    }
    try {
      if (range && !InputFile(cited).is_same_as(range->file())) return false;
    } catch (const IoError&) {
      return false;
    }
  }
  return true;
}

void protect_sources(const Model& model, const fs::path& path,
                     const std::vector<fs::path>& data_paths) {
  for (const auto* origin : origins_of(model)) protect_source(*origin, path, data_paths);
}

}  // namespace onnxkit

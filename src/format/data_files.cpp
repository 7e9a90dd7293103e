#include "format/data_files.h"

#include <strings.h>

#include <algorithm>

#include "format/foreign_files.h"
#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

namespace fs = std::filesystem;

std::string with_forward_slashes(std::string_view location) {
  std::string text(location);
  std::replace(text.begin(), text.end(), '\\', '/');
  return text;
}

bool has_drive(std::string_view text) { return text.size() > 2 && text.substr(1, 2) == ":/"; }

bool is_absolute_on_windows(std::string_view location) {
  return has_drive(with_forward_slashes(location)) || location.starts_with("\\\\");
}

// The file in `folder` that Windows would take for `location`. Empty if there is none. It follows
// no link, so it tells nothing of other folders.
fs::path find_in_any_case(const fs::path& folder, const fs::path& location) {
  fs::path found;
  for (const fs::path& part : location.lexically_normal()) {
    std::error_code error;
    fs::directory_iterator entry(folder / found, error);
    const fs::directory_iterator end;
    while (entry != end && strcasecmp(entry->path().filename().c_str(), part.c_str()) != 0) {
      entry.increment(error);
    }
    if (entry == end || entry->is_symlink(error)) return {};
    found /= entry->path().filename();
  }
  return found;
}

void refuse_other_case(const fs::path& folder, const std::string& location) {
  const fs::path found = find_in_any_case(folder, with_forward_slashes(location));
  if (found.empty()) return;
  throw IoError(
      strformat("its data file {} does not exist, but {} does; rename that, since case matters "
                "here, unlike on Windows",
                quote(location), quote(found.native())));
}

fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path.empty() ? "." : path, error);
  const fs::path real = fs::weakly_canonical(absolute, error);
  return error ? absolute.lexically_normal() : real;
}

// A Hugging Face cache keeps `<cache>/models--<name>/snapshots/<revision>/...` as links into the
// `blobs` of that repository, which may in turn link into a store shared by the whole cache. The
// stores' own paths are not resolved, so a link named `blobs` grants nothing.
std::vector<fs::path> blob_stores_for(const fs::path& folder) {
  for (fs::path path = folder; path.has_relative_path(); path = path.parent_path()) {
    const fs::path repository = path.parent_path();
    const std::string name = repository.filename();
    if (path.filename() != "snapshots" ||
        !(name.starts_with("models--") || name.starts_with("datasets--") ||
          name.starts_with("spaces--"))) {
      continue;
    }
    std::vector<fs::path> stores{repository / "blobs"};
    const fs::path shared = repository.parent_path() / "blobs";
    std::error_code ignored;
    if (fs::exists(shared / ".huggingface-shared-blobs", ignored)) stores.push_back(shared);
    return stores;
  }
  return {};
}

bool is_inside_any(const fs::path& path, const std::vector<fs::path>& folders) {
  return std::any_of(folders.begin(), folders.end(),
                     [&](const fs::path& folder) { return is_inside(path, folder); });
}

// Small tensors would fit inside the pointer's text, and large ones would only call it too short.
void refuse_lfs_pointer(const InputFile& file) {
  constexpr uint64_t kLongestPointer = 1024;
  if (file.size() > kLongestPointer) return;
  std::string text(file.size(), '\0');
  file.read(0, std::as_writable_bytes(std::span(text)));
  if (text.starts_with(kLfsPointerStart)) {
    throw IoError(strformat("its data file {} is {}", quote(file.path().native()),
                            *identify_foreign_file(text)));
  }
}

}  // namespace

bool is_plain_location(std::string_view location) {
  const std::string text = with_forward_slashes(location);
  return !text.empty() && !text.starts_with('/') && !has_drive(text) &&
         text.find('\0') == std::string::npos &&
         ('/' + text + '/').find("/../") == std::string::npos;
}

bool is_inside(const fs::path& path, const fs::path& folder) {
  return (path / "").native().starts_with((folder / "").native());
}

fs::path entry_path(const fs::path& path) { return resolved(path.parent_path()) / path.filename(); }

DataFiles::DataFiles(const std::optional<fs::path>& folder, const LoadOptions& options)
    : name_(folder.value_or("")), allow_hard_links_(options.allow_hard_links) {
  if (folder) folder_ = resolved(*folder);
  blob_stores_ = blob_stores_for(folder_);
  for (const fs::path& path : options.trusted_dirs) trusted_.push_back(resolved(path));
}

fs::path DataFiles::path_of(const std::string& location) const {
  if (folder_.empty()) return {};
  // A backslash is a separator that was written on Windows, unless a file really has that name.
  std::error_code ignored;
  const bool literal =
      location.find('\\') == std::string::npos || fs::exists(folder_ / location, ignored);
  return folder_ / (literal ? location : with_forward_slashes(location));
}

void DataFiles::require_allowed(const std::string& location, const fs::path& real_path) const {
  if (is_inside_any(real_path, trusted_)) return;
  if (is_absolute_on_windows(location)) {
    throw IoError(
        strformat("its data location {} is absolute, and a path on Windows; save the model again "
                  "there, with a location that is relative to its folder",
                  quote(location)));
  }
  const bool plain = is_plain_location(location);
  if (plain && (is_inside(real_path, folder_) || is_inside_any(real_path, blob_stores_))) return;
  throw IoError(strformat(
      "its data location {} {}; if you trust the model, pass --trust-dir {}", quote(location),
      plain ? "is a link that leads outside the model's folder"
            : "is absolute or holds '..', so it may be outside the model's folder",
      quote(real_path.parent_path().native())));
}

std::shared_ptr<const InputFile> DataFiles::open(const std::string& location) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = opened_.find(location); found != opened_.end()) return found->second;
  if (folder_.empty()) {
    throw IoError(strformat("its data is in {}, but no folder was given to look for that in",
                            quote(location)));
  }

  // Checked before, so that nothing forbidden is opened, and after, since links can change.
  const fs::path path = path_of(location);
  require_allowed(location, resolved(path));
  if (std::error_code error; is_plain_location(location) && !fs::exists(path, error) && !error) {
    refuse_other_case(folder_, location);
  }
  auto file = std::make_shared<const InputFile>(path);
  require_allowed(location, file->real_path());
  if (file->link_count() > 1 && !allow_hard_links_) {
    throw IoError(strformat(
        "its data file {} is a hard link, so it could be any file on this disk; if you trust the "
        "model, pass --allow-hard-links",
        quote(path.native())));
  }
  refuse_lfs_pointer(*file);
  return opened_[location] = std::move(file);
}

}  // namespace onnxkit

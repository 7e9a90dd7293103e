#include "runtime/library_search.h"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>

namespace onnxkit::runtime {
namespace {

namespace fs = std::filesystem;

// Sorted, so that the choice among several does not depend on the file system.
std::vector<fs::path> entries_starting_with(const fs::path& folder, std::string_view start) {
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().filename().native().starts_with(start)) found.push_back(entry->path());
  }
  std::ranges::sort(found);
  return found;
}

fs::path library_in_folder(const fs::path& folder) {
  if (!folder.is_absolute()) return {};
  for (const fs::path& path : entries_starting_with(folder, "libonnxruntime.")) {
    const std::string name = path.filename();
    const bool is_shared = name.starts_with("libonnxruntime.so") || name.ends_with(".dylib");
    if (std::error_code error; is_shared && fs::is_regular_file(path, error)) return path;
  }
  return {};
}

}  // namespace

fs::path library_in_package(const fs::path& folder) { return library_in_folder(folder / "capi"); }

fs::path library_in_prefix(const fs::path& prefix) {
  if (!prefix.is_absolute()) return {};
  for (const char* libraries : {"lib", "lib64"}) {
    for (const fs::path& python : entries_starting_with(prefix / libraries, "python3")) {
      for (const char* packages : {"site-packages", "dist-packages"}) {
        fs::path path = library_in_package(python / packages / "onnxruntime");
        if (!path.empty()) return path;
      }
    }
  }
  return library_in_folder(prefix / "lib");
}

std::vector<fs::path> environment_prefixes() {
  std::vector<fs::path> prefixes;
  std::error_code error;
  const fs::path folder = fs::read_symlink("/proc/self/exe", error).parent_path();
  // Not /tmp/bin: anyone could put a library beside that.
  if (folder.filename() == "bin" && (fs::status(folder.parent_path(), error).permissions() &
                                     fs::perms::others_write) == fs::perms::none) {
    prefixes.push_back(folder.parent_path());
  }
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const char* value = std::getenv(variable); value && *value) prefixes.emplace_back(value);
  }
  return prefixes;
}

}  // namespace onnxkit::runtime

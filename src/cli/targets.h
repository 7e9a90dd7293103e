#pragma once

#include <filesystem>
#include <string_view>

// Checks of the files that a verb is going to write, for before any long work. Each passes over an
// empty path.

namespace onnxkit::cli {

/// Throws UsageError if `target`, which `option` gave, is the file `other`, which holds `content`.
void refuse_to_replace(const std::filesystem::path& target, std::string_view option,
                       const std::filesystem::path& other, std::string_view content);

/// Throws IoError unless a file can be put there. It leaves no trace.
void check_writable(const std::filesystem::path& target);

/// Throws UsageError unless the name ends in `extension`.
void require_extension(const std::filesystem::path& target, std::string_view extension);

}  // namespace onnxkit::cli

#pragma once

#include <filesystem>
#include <vector>

// Where ONNX Runtime's library may be. Relative folders are ignored, so that what gets loaded never
// depends on the current directory.

namespace onnxkit::runtime {

/// In the folder of the Python package `onnxruntime`. Empty if it is not there.
std::filesystem::path library_in_package(const std::filesystem::path& folder);

/// In a virtual or conda environment: that of its Python package, else its own. Empty if none.
std::filesystem::path library_in_prefix(const std::filesystem::path& prefix);

/// The environment that this program is installed in, then those that are active.
std::vector<std::filesystem::path> environment_prefixes();

}  // namespace onnxkit::runtime

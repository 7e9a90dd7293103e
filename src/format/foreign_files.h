#pragma once

#include <optional>
#include <string_view>

namespace onnxkit {

inline constexpr std::string_view kLfsPointerStart = "version https://git-lfs";

/// What a file that is not a binary ONNX model appears to be, going by how it starts: a phrase such
/// as "a Git LFS pointer", with the way out where there is one.
std::optional<std::string_view> identify_foreign_file(std::string_view content);

}  // namespace onnxkit

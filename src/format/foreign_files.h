#pragma once

#include <optional>
#include <string_view>

namespace onnxkit {

inline constexpr std::string_view kLfsPointerStart = "version https://git-lfs";

/// Whether it starts as text in UTF-16 or UTF-32 does, with or without a byte order mark.
bool is_wide_text(std::string_view content) noexcept;

/// What a file that is not a binary ONNX model appears to be, going by how it starts: a phrase such
/// as "a Git LFS pointer", with the way out where there is one.
std::optional<std::string_view> identify_foreign_file(std::string_view content);

}  // namespace onnxkit

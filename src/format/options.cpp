#include "onnxkit/format/options.h"

#include <algorithm>
#include <array>

#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit {

Format format_of(const std::filesystem::path& path) {
  std::string extension = path.extension();
  for (char& c : extension) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  if (extension == ".onnxtxt" || extension == ".onnxtext") return Format::kText;

  // Other tools would take a binary model under one of these names for text, and fail to read it.
  constexpr auto kUnsupported = std::to_array<std::string_view>(
      {".json", ".onnxjson", ".textproto", ".txtpb", ".prototxt", ".pbtxt"});
  if (std::find(kUnsupported.begin(), kUnsupported.end(), extension) != kUnsupported.end()) {
    throw FormatError(strformat("{}: the {} format is not supported; use .onnx or .onnxtxt",
                                quote(path.native()), extension));
  }
  return Format::kBinary;
}

}  // namespace onnxkit

#include "onnxkit/format/options.h"

#include <algorithm>
#include <array>

#include "format/format_names.h"
#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

struct FormatSpelling {
  std::string_view text;
  Format format;
};

constexpr auto kFormatNames = std::to_array<FormatSpelling>({
    {"protobuf", Format::kBinary},
    {"onnxtxt", Format::kText},
    {"json", Format::kJson},
    {"textproto", Format::kTextProto},
});

constexpr auto kFormatExtensions = std::to_array<FormatSpelling>({
    {".onnxtxt", Format::kText},
    {".onnxtext", Format::kText},
    {".json", Format::kJson},
    {".onnxjson", Format::kJson},
    {".txtpb", Format::kTextProto},
    {".textproto", Format::kTextProto},
    {".prototxt", Format::kTextProto},
    {".pbtxt", Format::kTextProto},
});

}  // namespace

Format format_of(const std::filesystem::path& path) {
  std::string extension = path.extension();
  for (char& c : extension) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  const auto* found = std::ranges::find(kFormatExtensions, extension, &FormatSpelling::text);
  return found == kFormatExtensions.end() ? Format::kBinary : found->format;
}

Format format_named(std::string_view name) {
  const auto* found = std::ranges::find(kFormatNames, name, &FormatSpelling::text);
  if (found != kFormatNames.end()) return found->format;
  throw ArgumentError(strformat(
      "the format {} is not supported; use protobuf, onnxtxt, json or textproto", quote(name)));
}

std::string_view format_name(Format format) noexcept {
  return std::ranges::find(kFormatNames, format, &FormatSpelling::format)->text;
}

}  // namespace onnxkit

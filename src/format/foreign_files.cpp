#include "format/foreign_files.h"

#include <algorithm>
#include <array>

#include "format/syntax_error.h"

namespace onnxkit {
namespace {

struct Signature {
  size_t offset;
  std::string_view magic;
  std::string_view description;
};

constexpr std::string_view kWebPage = "a web page, perhaps from a download that failed";

constexpr auto kSignatures = std::to_array<Signature>({
    {0, kLfsPointerStart, "a Git LFS pointer; run 'git lfs pull' to fetch the real file"},
    {0, "PK\x03\x04", "a zip archive, as PyTorch checkpoints are; unpack it or export it to ONNX"},
    {0, "\x1F\x8B", "a gzip archive; unpack it first"},
    {0, "GGUF", "a GGUF file"},
    {0, "\x89HDF", "an HDF5 file"},
    {0, "\x93NUMPY", "a NumPy array"},
    {4, "TFL3", "a TensorFlow Lite model"},
    {4, "ORTM", "a model in ONNX Runtime's own format"},
    {8, "{\"", "a safetensors file, which holds weights but no graph"},
    {0, "<!DOCTYPE", kWebPage},
    {0, "<!doctype", kWebPage},
    {0, "<html", kWebPage},
});

bool is_text(std::string_view head) {
  return std::none_of(head.begin(), head.end(), [](char c) {
    return static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\r' && c != '\t';
  });
}

}  // namespace

bool is_wide_text(std::string_view content) noexcept {
  if (content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF")) return true;
  constexpr size_t kSample = 8;
  if (content.size() < kSample) return false;
  const size_t zero = content[0] == '\0' ? 0 : 1;
  for (size_t i = 0; i < kSample; i += 2) {
    if (content[i + zero] != '\0' || !is_text(content.substr(i + 1 - zero, 1))) return false;
  }
  return true;
}

std::optional<std::string_view> identify_foreign_file(std::string_view content) {
  const std::string_view head = content.substr(0, 512);
  if (head.empty() || head.starts_with('\x08')) return std::nullopt;  // How models start.
  for (const Signature& signature : kSignatures) {
    if (head.substr(std::min(signature.offset, head.size())).starts_with(signature.magic)) {
      return signature.description;
    }
  }
  if (is_wide_text(head)) return "text in UTF-16 or UTF-32; the text formats are read as UTF-8";
  if (!is_text(head)) return std::nullopt;
  if (without_byte_order_mark(head).starts_with('{')) {
    return "text; if it is a model in JSON, give it the extension .json";
  }
  if (head.starts_with("ir_version") || head.find("graph {") != std::string_view::npos) {
    return "text; if it is a model in textproto, give it the extension .textproto";
  }
  if (head.find("ir_version") != std::string_view::npos ||
      head.find("=>") != std::string_view::npos) {
    return "text; if it is in the ONNX text syntax, give it the extension .onnxtxt";
  }
  return "text";
}

}  // namespace onnxkit

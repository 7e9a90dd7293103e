#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/support/span.h"
#include "onnxkit/tensor/data_type.h"

// A safetensors file is the length of a header in 8 bytes, the header, which is JSON, and the bytes
// of the tensors, with no gap and no overlap.

namespace onnxkit {
class InputFile;
}

namespace onnxkit::safetensors {

inline constexpr std::string_view kExtension = ".safetensors";
/// Follows the name that the data would have as one file.
inline constexpr std::string_view kIndexSuffix = ".index.json";
/// The one key of a header that is no tensor.
inline constexpr std::string_view kMetadataKey = "__metadata__";
inline constexpr size_t kLengthBytes = 8;

struct Entry {
  std::string name;
  DataType dtype = DataType::kUndefined;
  std::vector<int64_t> dims;
  uint64_t size = 0;
  /// From the start of the file.
  uint64_t offset = 0;
};

/// Empty for a type that the format lacks.
std::string_view type_name(DataType dtype) noexcept;
std::optional<DataType> type_named(std::string_view name) noexcept;

/// The bytes of such a tensor. Nothing if they are too many, or if the last would be partly filled,
/// which the format does not allow.
std::optional<uint64_t> size_of(DataType dtype, Span<int64_t> dims) noexcept;

/// Whether a tensor can have this name.
bool is_key(std::string_view name) noexcept;
/// `text` must be UTF-8.
std::string json_string(std::string_view text);

/// Gives each entry its offset, and returns all that comes before the first. The widest types go
/// first, so that every element is aligned.
std::string lay_out(std::vector<Entry>& entries);

/// In the header's order. Throws FormatError or LimitError unless they tile the rest of the file.
std::vector<Entry> read_header(const InputFile& file);

}  // namespace onnxkit::safetensors

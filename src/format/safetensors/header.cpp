#include "format/safetensors/header.h"

#include <algorithm>
#include <array>
#include <utility>

#include "onnxkit/support/error.h"
#include "onnxkit/support/limits.h"
#include "support/endian.h"
#include "support/strings.h"
#include "support/utf8.h"

namespace onnxkit::safetensors {
namespace {

constexpr auto kTypeNames = std::to_array<std::pair<DataType, std::string_view>>({
    {DataType::kBool, "BOOL"},
    {DataType::kUint8, "U8"},
    {DataType::kUint16, "U16"},
    {DataType::kUint32, "U32"},
    {DataType::kUint64, "U64"},
    {DataType::kInt8, "I8"},
    {DataType::kInt16, "I16"},
    {DataType::kInt32, "I32"},
    {DataType::kInt64, "I64"},
    {DataType::kFloat4E2M1, "F4"},
    {DataType::kFloat6E2M3, "F6_E2M3"},
    {DataType::kFloat6E3M2, "F6_E3M2"},
    {DataType::kFloat8E4M3FN, "F8_E4M3"},
    {DataType::kFloat8E4M3FNUZ, "F8_E4M3FNUZ"},
    {DataType::kFloat8E5M2, "F8_E5M2"},
    {DataType::kFloat8E5M2FNUZ, "F8_E5M2FNUZ"},
    {DataType::kFloat8E8M0, "F8_E8M0"},
    {DataType::kBfloat16, "BF16"},
    {DataType::kFloat16, "F16"},
    {DataType::kFloat, "F32"},
    {DataType::kDouble, "F64"},
    {DataType::kComplex64, "C64"},
});

void assign_offsets(std::vector<Entry>& entries) {
  std::vector<Entry*> order;
  order.reserve(entries.size());
  for (Entry& entry : entries) order.push_back(&entry);
  std::ranges::stable_sort(order, std::greater(),
                           [](const Entry* entry) { return bit_width(entry->dtype); });
  uint64_t end = 0;
  for (Entry* entry : order) entry->offset = std::exchange(end, end + entry->size);
}

}  // namespace

std::string_view type_name(DataType dtype) noexcept {
  for (const auto& [type, name] : kTypeNames) {
    if (type == dtype) return name;
  }
  return {};
}

std::optional<DataType> type_named(std::string_view name) noexcept {
  for (const auto& [type, own_name] : kTypeNames) {
    if (own_name == name) return type;
  }
  return std::nullopt;
}

std::optional<uint64_t> size_of(DataType dtype, Span<int64_t> dims) noexcept {
  uint64_t count = 1;
  for (const int64_t dim : dims) {
    const auto length = static_cast<uint64_t>(dim);
    if (length != 0 && count > limits::kMaxTensorElements / length) return std::nullopt;
    count *= length;
  }
  const uint64_t bits = count * static_cast<uint64_t>(bit_width(dtype));
  if (bits % 8 != 0) return std::nullopt;
  return bits / 8;
}

bool is_key(std::string_view name) noexcept { return name != kMetadataKey && is_utf8(name); }

std::string json_string(std::string_view text) {
  std::string json = "\"";
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ') {
      json += strformat("\\u{:04x}", static_cast<int>(c));
      continue;
    }
    if (c == '"' || c == '\\') json += '\\';
    json += c;
  }
  return json + '"';
}

std::string lay_out(std::vector<Entry>& entries) {
  assign_offsets(entries);
  std::string header = std::string(kLengthBytes, '\0') + '{';
  for (const Entry& entry : entries) {
    if (&entry != entries.data()) header += ',';
    header += strformat(R"({}:{{"dtype":"{}","shape":[)", json_string(entry.name),
                        type_name(entry.dtype));
    for (size_t i = 0; i < entry.dims.size(); ++i) {
      header += strformat("{}{}", i == 0 ? "" : ",", entry.dims[i]);
    }
    header += strformat(R"(],"data_offsets":[{},{}]}})", entry.offset, entry.offset + entry.size);
  }
  header += '}';
  header.append((kLengthBytes - header.size() % kLengthBytes) % kLengthBytes, ' ');
  const uint64_t length = header.size() - kLengthBytes;
  if (length > limits::kMaxSafetensorsHeader) {
    throw LimitError(
        strformat("a safetensors header cannot pass {} bytes; put fewer tensors in a file",
                  limits::kMaxSafetensorsHeader));
  }
  store_little_endian(length, std::as_writable_bytes(std::span(header)).first(kLengthBytes));
  for (Entry& entry : entries) entry.offset += header.size();
  return header;
}

}  // namespace onnxkit::safetensors

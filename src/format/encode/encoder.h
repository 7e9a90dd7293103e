#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/tensor_placement.h"
#include "format/wire_writer.h"
#include "ir/access.h"
#include "onnxkit/format/binary.h"

namespace onnxkit {

/// Writes the IR as protobuf, with the fields in the order of their numbers as protobuf itself
/// does. So a file that protobuf wrote comes back byte for byte.
class Encoder {
 public:
  Encoder(WireWriter& out, const TensorPlacement& placement) : out_(out), placement_(placement) {}

  /// Makes an initializer without a tensor add a warning instead of being an error.
  void skip_missing_initializers(std::vector<std::string>& warnings) { warnings_ = &warnings; }

  /// Each of these writes the fields of one message, without a tag or a length.
  void write(Message message);
  void write(const Model& model);
  void write(const Function& function);
  void write(const Graph& graph);
  void write(const Node& node);
  void write(const Attr& attr);
  void write(const Tensor& tensor);
  void write(const Value& value);
  void write(const TypeAndShape& type) { write_type(type.type.get(), type.shape.get()); }
  void write(const SequenceData& data);
  void write(const OptionalData& data);
  void write(const MapData& data);

 private:
  void write(const TrainingInfo& step);
  void write(const Shape& shape);
  void write(const Metadata::Entry& entry);
  void write(const OpsetImport& opset);
  void write(const QuantizationAnnotation& annotation);
  void write(const DeviceConfiguration& configuration);
  void write(const NodeDeviceConfiguration& configuration);
  void write(const ShardingSpec& spec);
  void write(const DeviceGroup& group);
  void write(const ShardedDim& dim);
  void write(const SimpleShardedDim& dim);
  template <typename T>
  void write(const Ref<T>& object) {
    if (!object) throw_null();
    write(*object);
  }

  void write_type(const Type* type, const Shape* shape);
  void write_inner_type(const Type& type, const Shape* shape);
  void write_dim(uint32_t number_field, uint32_t name_field, const Dim& dim);
  void write_tensor(const Tensor& tensor, std::optional<std::string_view> name);
  void write_dense_tensor(const Tensor& tensor, std::optional<std::string_view> name);
  void write_attr_value(const Attr& attr, uint32_t field);
  void write_nodes(uint32_t field, const Graph& graph);
  void write_initializers(uint32_t field, const Graph& graph, bool sparse);
  void write_interface(uint32_t field, const Graph& graph, Listing listing);
  void write_value_info(uint32_t field, const Graph& graph, bool is_function_body);
  [[noreturn]] static void throw_null();

  template <typename T>
  void nested(uint32_t field, const T& item) {
    out_.message(field, [&] { write(item); });
  }
  template <typename List>
  void repeated(uint32_t field, const List& items) {
    for (const auto& item : items) nested(field, item);
  }
  void integers(uint32_t field, Span<int64_t> values) {
    for (const int64_t value : values) out_.integer(field, value);
  }
  void strings(uint32_t field, Span<std::string> values) {
    for (const std::string& value : values) out_.bytes(field, value);
  }
  void optional_string(uint32_t field, const std::optional<std::string>& value) {
    if (value) out_.bytes(field, *value);
  }

  /// Whether to spell out a field that holds its default value: as the message did if it was
  /// decoded, and otherwise as ONNX's own tools usually do.
  enum class Usually : uint8_t { kOmitted, kWritten };
  static bool spells_out(uint32_t field, FieldPresence presence, Usually usually) {
    return presence.was_decoded() ? presence.has(field) : usually == Usually::kWritten;
  }
  void string(uint32_t field, std::string_view value, FieldPresence presence, Usually usually) {
    if (!value.empty() || spells_out(field, presence, usually)) out_.bytes(field, value);
  }
  template <typename Integer>
  void integer(uint32_t field, Integer value, FieldPresence presence, Usually usually) {
    if (value != Integer() || spells_out(field, presence, usually)) {
      out_.integer(field, static_cast<int64_t>(value));
    }
  }

  WireWriter& out_;
  const TensorPlacement& placement_;
  std::vector<std::string>* warnings_ = nullptr;
  size_t depth_ = 0;
};

/// A value's ValueInfoProto.
std::string encode_value_info(const Value& value);

/// Throws LimitError if protobuf could not read a message of this size. `advice` ends the message.
void require_readable_size(const WireWriter& message, std::string_view advice);

}  // namespace onnxkit

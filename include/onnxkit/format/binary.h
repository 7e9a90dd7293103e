#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "onnxkit/format/options.h"
#include "onnxkit/ir/data.h"
#include "onnxkit/ir/model.h"
#include "onnxkit/support/sink.h"
#include "onnxkit/support/span.h"

// Single messages. In the protobuf wire format, one that is decoded and encoded again is equal to
// the original, unknown fields and explicit defaults included.

namespace onnxkit {

/// Where a message is read from. Weights are not copied: tensors keep a share in the source.
class Source {
 public:
  /// Bytes without an owner are copied where a tensor needs them.
  static Source memory(Buffer buffer);
  static Source memory(std::string bytes) { return memory(Buffer::own(std::move(bytes))); }
  static Source file(std::filesystem::path path);

 private:
  friend class DecodeContext;
  Source() = default;

  Buffer buffer_;
  std::optional<std::filesystem::path> path_;
};

/// The format is that of the options, or else that of a file's extension, or else binary.
///
/// These throw FormatError, IoError or LimitError. Where a message reads a name that it does not
/// define, the result has a value of that name that nothing defines.
Ref<Model> decode_model(const Source& source, const LoadOptions& options = {});
Ref<Function> decode_function(const Source& source, const LoadOptions& options = {});
Ref<Graph> decode_graph(const Source& source, const LoadOptions& options = {});
Ref<Node> decode_node(const Source& source, const LoadOptions& options = {});
Ref<Attr> decode_attr(const Source& source, const LoadOptions& options = {});
Ref<Tensor> decode_tensor(const Source& source, const LoadOptions& options = {});
Ref<Tensor> decode_sparse_tensor(const Source& source, const LoadOptions& options = {});
Ref<Value> decode_value_info(const Source& source, const LoadOptions& options = {});
TypeAndShape decode_type(const Source& source, const LoadOptions& options = {});
SequenceData decode_sequence(const Source& source, const LoadOptions& options = {});
MapData decode_map(const Source& source, const LoadOptions& options = {});
OptionalData decode_optional(const Source& source, const LoadOptions& options = {});

/// Something to encode. It refers to its argument, which must outlive it. A Value becomes a
/// ValueInfoProto, and a sparse Tensor a SparseTensorProto.
class Message {
 public:
  Message(const Model& model) noexcept : subject_(&model) {}
  Message(const Function& function) noexcept : subject_(&function) {}
  Message(const Graph& graph) noexcept : subject_(&graph) {}
  Message(const Node& node) noexcept : subject_(&node) {}
  Message(const Attr& attr) noexcept : subject_(&attr) {}
  Message(const Tensor& tensor) noexcept : subject_(&tensor) {}
  Message(const Value& value) noexcept : subject_(&value) {}
  Message(const TypeAndShape& type) noexcept : subject_(&type) {}
  Message(const SequenceData& sequence) noexcept : subject_(&sequence) {}
  Message(const MapData& map) noexcept : subject_(&map) {}
  Message(const OptionalData& optional) noexcept : subject_(&optional) {}

 private:
  friend struct MessageAccess;

  std::variant<const Model*, const Function*, const Graph*, const Node*, const Attr*, const Tensor*,
               const Value*, const TypeAndShape*, const SequenceData*, const MapData*,
               const OptionalData*>
      subject_;
};

/// These leave external tensors as references to where they are now; save() is what moves them.
/// They throw FormatError for what ONNX cannot express, and LimitError past 2 GiB.
std::string encode(Message message);
/// Returns a warning for each kind of thing that the format has no way to hold.
std::vector<std::string> encode(Message message, Sink& sink, Format format = Format::kBinary);
/// The same, and replaces the file atomically. By default the format is that of the extension.
std::vector<std::string> encode_to_file(Message message, const std::filesystem::path& path,
                                        std::optional<Format> format = std::nullopt);

}  // namespace onnxkit

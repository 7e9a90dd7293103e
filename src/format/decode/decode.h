#pragma once

#include <string_view>

#include "format/decode/context.h"
#include "format/wire_reader.h"
#include "onnxkit/ir/data.h"
#include "onnxkit/ir/model.h"
#include "support/hash_map.h"

// One function for each message. They take the message's bytes, without a tag or a length.

namespace onnxkit::decoding {

/// The values that a graph defines, by name.
struct Scope {
  Scope* outer = nullptr;
  size_t depth = 0;
  /// The keys are the values' own names.
  HashMap<std::string_view, Value*> values;
};

// records.cpp
Metadata::Entry read_entry(std::string_view bytes);
OpsetImport read_opset_import(std::string_view bytes);
QuantizationAnnotation read_quantization_annotation(std::string_view bytes);
DeviceConfiguration read_device_configuration(std::string_view bytes);
NodeDeviceConfiguration read_node_device_configuration(std::string_view bytes);
/// For a field that the message's own reader has no case for: it is the doc string, an entry of the
/// metadata, or else unknown.
void read_annotation(WireReader& in, uint32_t doc_field, uint32_t metadata_field,
                     Annotated& object);

// type.cpp
TypeAndShape read_type(std::string_view bytes, size_t depth = 0);
std::string_view value_info_name(std::string_view bytes);
/// Sets everything but the name.
void read_value_info(std::string_view bytes, Value& value);

// tensor.cpp
Ref<Tensor> read_tensor(std::string_view bytes, DecodeContext& context);
Ref<Tensor> read_sparse_tensor(std::string_view bytes, DecodeContext& context);

// attr.cpp. `scope` is that of the node, or null if there is none.
Ref<Attr> read_attr(std::string_view bytes, DecodeContext& context, Scope* scope);

// graph.cpp
Ref<Graph> read_graph(std::string_view bytes, DecodeContext& context, Scope* outer);
Ref<Function> read_function(std::string_view bytes, DecodeContext& context);
Ref<Node> read_lone_node(std::string_view bytes, DecodeContext& context);

// model.cpp
Ref<Model> read_model(std::string_view bytes, DecodeContext& context);

// data.cpp
SequenceData read_sequence(std::string_view bytes, DecodeContext& context, size_t depth = 0);
OptionalData read_optional(std::string_view bytes, DecodeContext& context, size_t depth = 0);
MapData read_map(std::string_view bytes, DecodeContext& context, size_t depth = 0);

}  // namespace onnxkit::decoding

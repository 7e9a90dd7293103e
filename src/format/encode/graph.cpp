// Graphs, functions and models.

#include "format/encode/encoder.h"
#include "format/fields.h"
#include "format/value_info_list.h"
#include "onnxkit/support/error.h"
#include "support/nesting.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

// A name that was empty in the file is written back; one that was never given is a mistake.
void require_interface_name(const Graph& graph, const Value& value) {
  if (!value.has_name()) {
    throw FormatError(strformat("an input or an output of {} has no name", describe(graph)));
  }
}

}  // namespace

void Encoder::write_nodes(uint32_t field, const Graph& graph) {
  check_nesting(depth_++, "graphs");
  for (const Node* node = graph.first_node(); node; node = node->next()) nested(field, *node);
  --depth_;
}

void Encoder::write_initializers(uint32_t field, const Graph& graph, bool sparse) {
  for (const Value* value : graph.initializers()) {
    const Tensor* tensor = value->const_value();
    if (!tensor) {
      const std::string problem = strformat("initializer {} has no data", quote(value->name()));
      if (!warnings_) throw FormatError(problem);
      if (!sparse) warnings_->push_back(problem + ", and is left out");
      continue;
    }
    if ((tensor->sparse() != nullptr) != sparse) continue;
    // Under the value's name, since values may share a tensor.
    out_.message(field, [&] { write_tensor(*tensor, value->name()); });
  }
}

void Encoder::write_interface(uint32_t field, const Graph& graph, Listing listing) {
  const auto values = listing == Listing::kInput ? graph.inputs() : graph.outputs();
  const std::vector<const StrayValueInfo*> strays = stray_declarations(graph, listing);
  for (size_t i = 0; i < values.size(); ++i) {
    require_interface_name(graph, *values[i]);
    if (const StrayValueInfo* stray = strays[i]) {
      out_.bytes(field, stray->encoded);
    } else {
      nested(field, *values[i]);
    }
  }
}

void Encoder::write_value_info(uint32_t field, const Graph& graph, bool is_function_body) {
  for (const ValueInfoEntry& entry : value_info_list(graph, is_function_body)) {
    if (entry.stray) {
      out_.bytes(field, entry.stray->encoded);
    } else {
      nested(field, *entry.value);
    }
  }
}

void Encoder::write(const Graph& graph) {
  namespace f = field::graph;
  write_nodes(f::kNode, graph);
  if (graph.has_name()) out_.bytes(f::kName, graph.name());
  write_initializers(f::kInitializer, graph, false);
  optional_string(f::kDocString, graph.doc_string());
  write_interface(f::kInput, graph, Listing::kInput);
  write_interface(f::kOutput, graph, Listing::kOutput);
  write_value_info(f::kValueInfo, graph, false);
  repeated(f::kQuantizationAnnotation, graph.quantization_annotations());
  write_initializers(f::kSparseInitializer, graph, true);
  repeated(f::kMetadataProps, graph.metadata_props());
  out_.raw(graph.unknown_fields());
}

void Encoder::write(const Function& function) {
  namespace f = field::function;
  const Graph& body = function.body();
  if (body.initializer_count() > 0) {
    throw FormatError(
        strformat("function {} has initializers, which ONNX cannot store; use Constant nodes",
                  quote(to_string(function.id()))));
  }
  const auto write_names = [&](uint32_t field, std::span<Value* const> values) {
    for (const Value* value : values) {
      require_interface_name(body, *value);
      out_.bytes(field, value->name());
    }
  };
  const auto is_bare_name = [](const Attr& attr) {
    return !attr.has_value() && !attr.is_reference() && !attr.presence().was_decoded();
  };

  string(f::kName, function.id().type(), body.presence(), Usually::kWritten);
  write_names(f::kInput, body.inputs());
  write_names(f::kOutput, body.outputs());
  for (const Ref<Attr>& attr : function.attrs()) {
    if (is_bare_name(*attr)) out_.bytes(f::kAttribute, attr->name());
  }
  write_nodes(f::kNode, body);
  optional_string(f::kDocString, body.doc_string());
  repeated(f::kOpsetImport, body.opset_imports());
  string(f::kDomain, function.id().domain(), body.presence(), Usually::kWritten);
  for (const Ref<Attr>& attr : function.attrs()) {
    if (!is_bare_name(*attr)) nested(f::kAttributeProto, attr);
  }
  write_value_info(f::kValueInfo, body, true);
  string(f::kOverload, function.id().overload(), body.presence(), Usually::kOmitted);
  repeated(f::kMetadataProps, body.metadata_props());
  out_.raw(body.unknown_fields());
}

void Encoder::write(const Model& model) {
  namespace f = field::model;
  integer(f::kIrVersion, model.ir_version, model.presence(), Usually::kWritten);
  optional_string(f::kProducerName, model.producer_name);
  optional_string(f::kProducerVersion, model.producer_version);
  optional_string(f::kDomain, model.domain);
  if (model.model_version) out_.integer(f::kModelVersion, *model.model_version);
  optional_string(f::kDocString, model.doc_string());
  nested(f::kGraph, model.graph());
  repeated(f::kOpsetImport, model.graph().opset_imports());
  repeated(f::kMetadataProps, model.metadata_props());
  repeated(f::kTrainingInfo, model.training_info);
  repeated(f::kFunctions, model.functions);
  repeated(f::kConfiguration, model.device_configurations);
  out_.raw(model.unknown_fields());
}

}  // namespace onnxkit

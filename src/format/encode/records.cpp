// The messages that are plain structs in the IR.

#include "format/encode/encoder.h"
#include "format/fields.h"
#include "onnxkit/support/error.h"
#include "support/nesting.h"

namespace onnxkit {

void Encoder::write(const Metadata::Entry& entry) {
  string(field::entry::kKey, entry.key, entry.residue.presence, Usually::kWritten);
  string(field::entry::kValue, entry.value, entry.residue.presence, Usually::kWritten);
  out_.raw(entry.residue.unknown_fields);
}

void Encoder::write(const OpsetImport& opset) {
  string(field::opset::kDomain, opset.domain, opset.residue.presence, Usually::kWritten);
  integer(field::opset::kVersion, opset.version, opset.residue.presence, Usually::kWritten);
  out_.raw(opset.residue.unknown_fields);
}

void Encoder::write(const QuantizationAnnotation& annotation) {
  namespace f = field::annotation;
  string(f::kTensorName, annotation.tensor_name, annotation.residue.presence, Usually::kWritten);
  repeated(f::kParameterTensorNames, annotation.parameter_tensor_names);
  out_.raw(annotation.residue.unknown_fields);
}

void Encoder::write(const DeviceConfiguration& configuration) {
  namespace f = field::device_configuration;
  const FieldPresence presence = configuration.residue.presence;
  string(f::kName, configuration.name, presence, Usually::kWritten);
  integer(f::kNumDevices, configuration.num_devices, presence, Usually::kWritten);
  strings(f::kDevice, configuration.devices);
  out_.raw(configuration.residue.unknown_fields);
}

void Encoder::write(const NodeDeviceConfiguration& configuration) {
  namespace f = field::node_device;
  string(f::kConfigurationId, configuration.configuration_id, configuration.residue.presence,
         Usually::kWritten);
  repeated(f::kShardingSpec, configuration.sharding_specs);
  if (configuration.pipeline_stage) out_.integer(f::kPipelineStage, *configuration.pipeline_stage);
  out_.raw(configuration.residue.unknown_fields);
}

void Encoder::write(const ShardingSpec& spec) {
  namespace f = field::sharding;
  string(f::kTensorName, spec.tensor_name, spec.residue.presence, Usually::kWritten);
  integers(f::kDevice, spec.devices);
  repeated(f::kDeviceGroups, spec.device_groups);
  repeated(f::kShardedDim, spec.sharded_dims);
  out_.raw(spec.residue.unknown_fields);
}

void Encoder::write(const DeviceGroup& group) {
  integer(field::device_group::kKey, group.key, group.residue.presence, Usually::kWritten);
  integers(field::device_group::kValue, group.devices);
  out_.raw(group.residue.unknown_fields);
}

void Encoder::write(const ShardedDim& dim) {
  integer(field::sharded_dim::kAxis, dim.axis, dim.residue.presence, Usually::kWritten);
  repeated(field::sharded_dim::kSimpleSharding, dim.simple_shardings);
  out_.raw(dim.residue.unknown_fields);
}

void Encoder::write(const SimpleShardedDim& dim) {
  namespace f = field::simple_sharding;
  write_dim(f::kDimValue, f::kDimParam, dim.dim);
  integer(f::kNumShards, dim.num_shards, dim.residue.presence, Usually::kWritten);
  out_.raw(dim.residue.unknown_fields);
}

void Encoder::write(const TrainingInfo& step) {
  namespace f = field::training;
  if (step.initialization) nested(f::kInitialization, step.initialization);
  if (step.algorithm) nested(f::kAlgorithm, step.algorithm);
  repeated(f::kInitializationBinding, step.initialization_binding);
  repeated(f::kUpdateBinding, step.update_binding);
  out_.raw(step.residue.unknown_fields);
}

void Encoder::write(const SequenceData& data) {
  namespace f = field::sequence;
  check_nesting(depth_++, "sequences, maps and optionals");
  for (const Ref<Tensor>& tensor : data.tensors) {
    if (tensor && tensor->sparse()) throw FormatError("a sparse tensor is listed as a dense one");
  }
  for (const Ref<Tensor>& tensor : data.sparse_tensors) {
    if (tensor && !tensor->sparse()) throw FormatError("a dense tensor is listed as a sparse one");
  }
  optional_string(f::kName, data.name);
  integer(f::kElemType, data.kind, data.residue.presence, Usually::kWritten);
  repeated(f::kTensors, data.tensors);
  repeated(f::kSparseTensors, data.sparse_tensors);
  repeated(f::kSequences, data.sequences);
  repeated(f::kMaps, data.maps);
  repeated(f::kOptionals, data.optionals);
  out_.raw(data.residue.unknown_fields);
  --depth_;
}

void Encoder::write(const OptionalData& data) {
  if (std::max({data.tensors.size(), data.sparse_tensors.size(), data.sequences.size(),
                data.maps.size(), data.optionals.size()}) > 1) {
    throw FormatError("an optional holds more than one element");
  }
  write(static_cast<const SequenceData&>(data));
}

void Encoder::write(const MapData& data) {
  namespace f = field::map;
  optional_string(f::kName, data.name);
  integer(f::kKeyType, data.key_type, data.residue.presence, Usually::kWritten);
  integers(f::kKeys, data.keys);
  strings(f::kStringKeys, data.string_keys);
  if (data.values) nested(f::kValues, *data.values);
  out_.raw(data.residue.unknown_fields);
}

}  // namespace onnxkit

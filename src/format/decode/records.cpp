// The small messages that become plain structs.

#include "format/decode/decode.h"
#include "format/fields.h"

namespace onnxkit::decoding {
namespace {

SimpleShardedDim read_simple_sharded_dim(std::string_view bytes) {
  namespace f = field::simple_sharding;
  SimpleShardedDim result;
  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case varint_key(f::kDimValue):
        result.dim = in.integer();
        break;
      case bytes_key(f::kDimParam):
        result.dim = in.bytes();
        break;
      case varint_key(f::kNumShards):
        result.num_shards = in.integer();
        break;
      default:
        in.keep();
    }
  }
  result.residue = in.take_residue();
  return result;
}

ShardedDim read_sharded_dim(std::string_view bytes) {
  namespace f = field::sharded_dim;
  ShardedDim result;
  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case varint_key(f::kAxis):
        result.axis = in.integer();
        break;
      case bytes_key(f::kSimpleSharding):
        result.simple_shardings.push_back(read_simple_sharded_dim(in.bytes()));
        break;
      default:
        in.keep();
    }
  }
  result.residue = in.take_residue();
  return result;
}

DeviceGroup read_device_group(std::string_view bytes) {
  namespace f = field::device_group;
  DeviceGroup result;
  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case varint_key(f::kKey):
        result.key = in.integer();
        break;
      case varint_key(f::kValue):
      case bytes_key(f::kValue):
        in.append_integers(result.devices);
        break;
      default:
        in.keep();
    }
  }
  result.residue = in.take_residue();
  return result;
}

ShardingSpec read_sharding_spec(std::string_view bytes) {
  namespace f = field::sharding;
  ShardingSpec result;
  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case bytes_key(f::kTensorName):
        result.tensor_name = in.bytes();
        break;
      case varint_key(f::kDevice):
      case bytes_key(f::kDevice):
        in.append_integers(result.devices);
        break;
      case bytes_key(f::kDeviceGroups):
        result.device_groups.push_back(read_device_group(in.bytes()));
        break;
      case bytes_key(f::kShardedDim):
        result.sharded_dims.push_back(read_sharded_dim(in.bytes()));
        break;
      default:
        in.keep();
    }
  }
  result.residue = in.take_residue();
  return result;
}

}  // namespace

Metadata::Entry read_entry(std::string_view bytes) {
  Metadata::Entry result;
  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case bytes_key(field::entry::kKey):
        result.key = in.bytes();
        break;
      case bytes_key(field::entry::kValue):
        result.value = in.bytes();
        break;
      default:
        in.keep();
    }
  }
  result.residue = in.take_residue();
  return result;
}

OpsetImport read_opset_import(std::string_view bytes) {
  OpsetImport result;
  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case bytes_key(field::opset::kDomain):
        result.domain = in.bytes();
        break;
      case varint_key(field::opset::kVersion):
        result.version = in.integer();
        break;
      default:
        in.keep();
    }
  }
  result.residue = in.take_residue();
  return result;
}

QuantizationAnnotation read_quantization_annotation(std::string_view bytes) {
  namespace f = field::annotation;
  QuantizationAnnotation result;
  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case bytes_key(f::kTensorName):
        result.tensor_name = in.bytes();
        break;
      case bytes_key(f::kParameterTensorNames):
        result.parameter_tensor_names.append(read_entry(in.bytes()));
        break;
      default:
        in.keep();
    }
  }
  result.residue = in.take_residue();
  return result;
}

DeviceConfiguration read_device_configuration(std::string_view bytes) {
  namespace f = field::device_configuration;
  DeviceConfiguration result;
  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case bytes_key(f::kName):
        result.name = in.bytes();
        break;
      case varint_key(f::kNumDevices):
        result.num_devices = in.int32();
        break;
      case bytes_key(f::kDevice):
        result.devices.emplace_back(in.bytes());
        break;
      default:
        in.keep();
    }
  }
  result.residue = in.take_residue();
  return result;
}

NodeDeviceConfiguration read_node_device_configuration(std::string_view bytes) {
  namespace f = field::node_device;
  NodeDeviceConfiguration result;
  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case bytes_key(f::kConfigurationId):
        result.configuration_id = in.bytes();
        break;
      case bytes_key(f::kShardingSpec):
        result.sharding_specs.push_back(read_sharding_spec(in.bytes()));
        break;
      case varint_key(f::kPipelineStage):
        result.pipeline_stage = in.int32();
        break;
      default:
        in.keep();
    }
  }
  result.residue = in.take_residue();
  return result;
}

}  // namespace onnxkit::decoding

// The small messages that become plain structs.

#include "format/decode/decode.h"
#include "format/fields.h"

namespace onnxkit::decoding {
namespace {

// Each take() stores the current field and returns true, if it has that number and fits the target.

bool take(const WireReader& in, uint32_t field, std::string& target) {
  if (in.key() != bytes_key(field)) return false;
  target = in.bytes();
  return true;
}

bool take(const WireReader& in, uint32_t field, std::vector<std::string>& target) {
  if (in.key() != bytes_key(field)) return false;
  target.emplace_back(in.bytes());
  return true;
}

template <std::integral Integer>
bool take(const WireReader& in, uint32_t field, Integer& target) {
  if (in.key() != varint_key(field)) return false;
  target = static_cast<Integer>(in.integer());
  return true;
}

bool take(const WireReader& in, uint32_t field, std::optional<int32_t>& target) {
  return in.key() == varint_key(field) && take(in, field, target.emplace());
}

bool take(const WireReader& in, uint32_t field, std::vector<int64_t>& target) {
  if (in.key() != varint_key(field) && in.key() != bytes_key(field)) return false;
  in.append_integers(target);
  return true;
}

bool take(const WireReader& in, uint32_t field, Metadata& target) {
  if (in.key() != bytes_key(field)) return false;
  target.append(read_entry(in.bytes()));
  return true;
}

template <typename Record>
bool take(const WireReader& in, uint32_t field, std::vector<Record>& target,
          Record (*read)(std::string_view)) {
  if (in.key() != bytes_key(field)) return false;
  target.push_back(read(in.bytes()));
  return true;
}

bool take(const WireReader& in, uint32_t number_field, uint32_t name_field, Dim& target) {
  if (in.key() != varint_key(number_field) && in.key() != bytes_key(name_field)) return false;
  target = in.field() == name_field ? Dim(in.bytes()) : Dim(in.integer());
  return true;
}

// The fields that `take_field` leaves become the residue.
template <typename Record, typename TakeField>
Record read_record(std::string_view bytes, const TakeField& take_field) {
  Record record;
  WireReader in(bytes);
  while (in.next()) {
    if (!take_field(in, record)) in.keep();
  }
  record.residue = in.take_residue();
  return record;
}

SimpleShardedDim read_simple_sharded_dim(std::string_view bytes) {
  namespace f = field::simple_sharding;
  return read_record<SimpleShardedDim>(bytes, [](const WireReader& in, auto& sharding) {
    return take(in, f::kDimValue, f::kDimParam, sharding.dim) ||
           take(in, f::kNumShards, sharding.num_shards);
  });
}

ShardedDim read_sharded_dim(std::string_view bytes) {
  namespace f = field::sharded_dim;
  return read_record<ShardedDim>(bytes, [](const WireReader& in, auto& dim) {
    return take(in, f::kAxis, dim.axis) ||
           take(in, f::kSimpleSharding, dim.simple_shardings, read_simple_sharded_dim);
  });
}

DeviceGroup read_device_group(std::string_view bytes) {
  namespace f = field::device_group;
  return read_record<DeviceGroup>(bytes, [](const WireReader& in, auto& group) {
    return take(in, f::kKey, group.key) || take(in, f::kValue, group.devices);
  });
}

ShardingSpec read_sharding_spec(std::string_view bytes) {
  namespace f = field::sharding;
  return read_record<ShardingSpec>(bytes, [](const WireReader& in, auto& spec) {
    return take(in, f::kTensorName, spec.tensor_name) || take(in, f::kDevice, spec.devices) ||
           take(in, f::kDeviceGroups, spec.device_groups, read_device_group) ||
           take(in, f::kShardedDim, spec.sharded_dims, read_sharded_dim);
  });
}

}  // namespace

Metadata::Entry read_entry(std::string_view bytes) {
  namespace f = field::entry;
  return read_record<Metadata::Entry>(bytes, [](const WireReader& in, auto& entry) {
    return take(in, f::kKey, entry.key) || take(in, f::kValue, entry.value);
  });
}

OpsetImport read_opset_import(std::string_view bytes) {
  namespace f = field::opset;
  return read_record<OpsetImport>(bytes, [](const WireReader& in, auto& opset) {
    return take(in, f::kDomain, opset.domain) || take(in, f::kVersion, opset.version);
  });
}

QuantizationAnnotation read_quantization_annotation(std::string_view bytes) {
  namespace f = field::annotation;
  return read_record<QuantizationAnnotation>(bytes, [](const WireReader& in, auto& annotation) {
    return take(in, f::kTensorName, annotation.tensor_name) ||
           take(in, f::kParameterTensorNames, annotation.parameter_tensor_names);
  });
}

DeviceConfiguration read_device_configuration(std::string_view bytes) {
  namespace f = field::device_configuration;
  return read_record<DeviceConfiguration>(bytes, [](const WireReader& in, auto& devices) {
    return take(in, f::kName, devices.name) || take(in, f::kNumDevices, devices.num_devices) ||
           take(in, f::kDevice, devices.devices);
  });
}

NodeDeviceConfiguration read_node_device_configuration(std::string_view bytes) {
  namespace f = field::node_device;
  return read_record<NodeDeviceConfiguration>(bytes, [](const WireReader& in, auto& placement) {
    return take(in, f::kConfigurationId, placement.configuration_id) ||
           take(in, f::kShardingSpec, placement.sharding_specs, read_sharding_spec) ||
           take(in, f::kPipelineStage, placement.pipeline_stage);
  });
}

void read_annotation(WireReader& in, uint32_t doc_field, uint32_t metadata_field,
                     Annotated& object) {
  if (in.key() == bytes_key(doc_field)) {
    object.set_doc_string(std::string(in.bytes()));
  } else if (in.key() == bytes_key(metadata_field)) {
    object.mutable_metadata_props().append(read_entry(in.bytes()));
  } else {
    in.keep();
  }
}

}  // namespace onnxkit::decoding

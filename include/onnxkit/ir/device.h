#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "onnxkit/ir/shape.h"
#include "onnxkit/support/annotated.h"

// How a model is spread over devices. These are plain copies of the messages in onnx.proto.

namespace onnxkit {

struct DeviceConfiguration {
  std::string name;
  int32_t num_devices = 0;
  std::vector<std::string> devices;
  Residue residue;
};

struct SimpleShardedDim {
  Dim dim;
  int64_t num_shards = 0;
  Residue residue;
};

struct ShardedDim {
  int64_t axis = 0;
  std::vector<SimpleShardedDim> simple_shardings;
  Residue residue;
};

struct DeviceGroup {
  int64_t key = 0;
  std::vector<int64_t> devices;
  Residue residue;
};

struct ShardingSpec {
  /// An input or an output of the node. It follows that value when it is renamed or replaced.
  std::string tensor_name;
  std::vector<int64_t> devices;
  std::vector<DeviceGroup> device_groups;
  std::vector<ShardedDim> sharded_dims;
  Residue residue;
};

struct NodeDeviceConfiguration {
  /// The name of one of the model's DeviceConfigurations.
  std::string configuration_id;
  std::vector<ShardingSpec> sharding_specs;
  std::optional<int32_t> pipeline_stage;
  Residue residue;
};

}  // namespace onnxkit

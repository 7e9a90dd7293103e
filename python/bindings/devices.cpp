#include "define.h"
#include "onnxkit/ir/traversal.h"

// Device configurations cross as nested tuples, with the fields in the order of the native structs.

namespace onnxkit::python {
namespace {

nb::object spec_to_python(const ShardingSpec& spec) {
  const auto group = [](const DeviceGroup& each) {
    return nb::make_tuple(each.key, to_tuple(each.devices));
  };
  const auto part = [](const SimpleShardedDim& each) {
    return nb::make_tuple(to_python(each.dim), each.num_shards);
  };
  const auto axis = [&](const ShardedDim& each) {
    return nb::make_tuple(each.axis, to_tuple(each.simple_shardings, part));
  };
  return nb::make_tuple(to_python(spec.tensor_name), to_tuple(spec.devices),
                        to_tuple(spec.device_groups, group), to_tuple(spec.sharded_dims, axis));
}

// A list of records, each of which `fill` reads from a tuple.
template <typename Record, typename Fill>
std::vector<Record> as_records(nb::handle items, const Fill& fill) {
  return as_vector(as_tuple(items), [&](nb::handle item) {
    Record record;
    fill(record, as_tuple(item));
    return record;
  });
}

void fill_axis(ShardedDim& axis, const nb::tuple& fields) {
  axis.axis = as_integer(fields[0]);
  axis.simple_shardings =
      as_records<SimpleShardedDim>(fields[1], [](SimpleShardedDim& part, const nb::tuple& pair) {
        part.dim = as_dim(pair[0]);
        part.num_shards = as_integer(pair[1]);
      });
}

void fill_spec(ShardingSpec& spec, const nb::tuple& fields) {
  spec.tensor_name = as_text(fields[0]);
  spec.devices = as_vector(as_tuple(fields[1]), as_integer);
  spec.device_groups =
      as_records<DeviceGroup>(fields[2], [](DeviceGroup& group, const nb::tuple& pair) {
        group.key = as_integer(pair[0]);
        group.devices = as_vector(as_tuple(pair[1]), as_integer);
      });
  spec.sharded_dims = as_records<ShardedDim>(fields[3], fill_axis);
}

void fill_node_entry(NodeDeviceConfiguration& entry, const nb::tuple& fields) {
  entry.configuration_id = as_text(fields[0]);
  entry.sharding_specs = as_records<ShardingSpec>(fields[1], fill_spec);
  if (!fields[2].is_none()) entry.pipeline_stage = as_int32(fields[2]);
}

void fill_model_entry(DeviceConfiguration& entry, const nb::tuple& fields) {
  entry.name = as_text(fields[0]);
  entry.num_devices = as_int32(fields[1]);
  entry.devices = as_vector(as_tuple(fields[2]), as_text);
}

}  // namespace

void bind_devices(nb::module_& module) {
  module.def("node_devices", [](nb::handle node) {
    return to_tuple(read<Node>(node).device_configurations(),
                    [](const NodeDeviceConfiguration& entry) {
                      return nb::make_tuple(to_python(entry.configuration_id),
                                            to_tuple(entry.sharding_specs, spec_to_python),
                                            to_python(entry.pipeline_stage));
                    });
  });
  module.def("set_node_devices", [](nb::handle node, nb::handle items) {
    auto entries = as_records<NodeDeviceConfiguration>(items, fill_node_entry);
    edit<Node>(node).set_device_configurations(std::move(entries));
  });
  module.def("model_devices", [](nb::handle model) {
    return to_tuple(read<Model>(model).device_configurations, [](const DeviceConfiguration& entry) {
      return nb::make_tuple(to_python(entry.name), entry.num_devices, to_tuple(entry.devices));
    });
  });
  module.def("set_model_devices", [](nb::handle model, nb::handle items) {
    auto entries = as_records<DeviceConfiguration>(items, fill_model_entry);
    edit<Model>(model).device_configurations = std::move(entries);
  });
  module.def("nodes_with_devices", [](nb::handle model) {
    std::vector<const Node*> found;
    for_each_node(read<Model>(model), [&](Node& node) {
      if (!node.device_configurations().empty()) found.push_back(&node);
    });
    return to_tuple(found);
  });
}

}  // namespace onnxkit::python

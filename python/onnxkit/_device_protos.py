"""Device configurations to and from their messages, one at a time."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from onnxkit._devices import (
    IndexToDeviceGroupMapEntry,
    ModelConfiguration,
    NodeDeviceConfiguration,
    ShardedDim,
    ShardingSpec,
    SimpleShardedDim,
)
from onnxkit._symbolic_dim import SymbolicDim
from onnxkit._value import Value

if TYPE_CHECKING:
    import onnx

    DimProto = onnx.TensorShapeProto.Dimension | onnx.SimpleShardedDimProto


def read_dim(proto: DimProto) -> int | SymbolicDim:
    """The dimension in a message that has `dim_value` and `dim_param`."""
    if proto.HasField("dim_value"):
        return int(proto.dim_value)
    return SymbolicDim(proto.dim_param if proto.HasField("dim_param") else None)


def write_dim(proto: DimProto, dim: int | SymbolicDim) -> None:
    """The reverse of read_dim()."""
    if isinstance(dim, int):
        proto.dim_value = dim
    elif dim.value is not None:
        proto.dim_param = str(dim.value)


def deserialize_model_configuration(proto: onnx.DeviceConfigurationProto) -> ModelConfiguration:
    """Convert a model's device configuration."""
    return ModelConfiguration(proto.name, proto.num_devices, tuple(proto.device))


def serialize_model_configuration(
    configuration: ModelConfiguration,
) -> onnx.DeviceConfigurationProto:
    """Convert a model's device configuration."""
    import onnx  # noqa: PLC0415

    return onnx.DeviceConfigurationProto(
        name=configuration.name,
        num_devices=configuration.num_devices,
        device=configuration.device_names,
    )


def _read_spec(proto: onnx.ShardingSpecProto, values: Mapping[str, Value]) -> ShardingSpec:
    name = proto.tensor_name
    return ShardingSpec(
        (values[name] if name in values else Value(name=name)) if name else None,
        tuple(proto.device),
        tuple(
            IndexToDeviceGroupMapEntry(group.key, tuple(group.value))
            for group in proto.index_to_device_group_map
        ),
        tuple(
            ShardedDim(
                cut.axis,
                tuple(
                    SimpleShardedDim(read_dim(each), each.num_shards)
                    for each in cut.simple_sharding
                ),
            )
            for cut in proto.sharded_dim
        ),
    )


def _write_spec(proto: onnx.ShardingSpecProto, spec: ShardingSpec) -> None:
    if spec.value is None or not spec.value.name:
        raise ValueError("a sharding spec needs a value with a name")
    proto.tensor_name = spec.value.name
    proto.device.extend(spec.device)
    for group in spec.index_to_device_group_map:
        proto.index_to_device_group_map.add(key=group.key, value=group.value)
    for cut in spec.sharded_dims:
        shardings = proto.sharded_dim.add(axis=cut.axis).simple_sharding
        for each in cut.simple_shardings:
            write_dim(shardings.add(num_shards=each.num_shards), each.dim)


def deserialize_node_device_configuration(
    proto: onnx.NodeDeviceConfigurationProto, values: Mapping[str, Value] | None = None
) -> NodeDeviceConfiguration:
    """Convert a node's device configuration. What it cites outside `values` is a placeholder."""
    return NodeDeviceConfiguration(
        ModelConfiguration(proto.configuration_id, 0) if proto.configuration_id else None,
        tuple(_read_spec(spec, values or {}) for spec in proto.sharding_spec),
        proto.pipeline_stage if proto.HasField("pipeline_stage") else None,
    )


def serialize_node_device_configuration(
    node_device_configuration: NodeDeviceConfiguration,
) -> onnx.NodeDeviceConfigurationProto:
    """Convert a node's device configuration."""
    import onnx  # noqa: PLC0415

    given = node_device_configuration
    if given.configuration is None or not given.configuration.name:
        raise ValueError("a node's device configuration must cite one that has a name")
    proto = onnx.NodeDeviceConfigurationProto(
        configuration_id=given.configuration.name, pipeline_stage=given.pipeline_stage
    )
    for spec in given.sharding_specs:
        _write_spec(proto.sharding_spec.add(), spec)
    return proto

"""How a model is spread over devices.

The native IR refers to configurations and values by name. A node or a model keeps the Python
objects of its configurations in `_configurations`, so that it hands the same ones back.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from onnxkit import _native
from onnxkit._shape import dim_from_native, dim_to_native
from onnxkit._symbolic_dim import SymbolicDim
from onnxkit._value import Value

if TYPE_CHECKING:
    from onnxkit._node import Node


@dataclass(frozen=True)
class ModelConfiguration:
    """A set of devices that a model can run on. Nodes refer to a device by its index."""

    name: str
    num_devices: int
    device_names: tuple[str, ...] = ()


@dataclass(frozen=True)
class IndexToDeviceGroupMapEntry:
    """Where `key` appears in ShardingSpec.device, each device in `value` gets that shard."""

    key: int
    value: tuple[int, ...] = ()


@dataclass(frozen=True)
class SimpleShardedDim:
    """A dimension of size `dim`, cut into `num_shards` equal parts."""

    dim: int | SymbolicDim = field(default_factory=lambda: SymbolicDim(None))
    num_shards: int = 0


@dataclass(frozen=True)
class ShardedDim:
    """How one axis is cut. It has several entries if it was fused from several axes."""

    axis: int
    simple_shardings: tuple[SimpleShardedDim, ...] = ()


@dataclass(frozen=True)
class ShardingSpec:
    """How an input or an output of a node is cut, and which device gets each shard."""

    value: Value | None = None
    device: tuple[int, ...] = ()
    index_to_device_group_map: tuple[IndexToDeviceGroupMapEntry, ...] = ()
    sharded_dims: tuple[ShardedDim, ...] = ()


@dataclass(frozen=True)
class NodeDeviceConfiguration:
    """How a node runs under one of the model's configurations."""

    configuration: ModelConfiguration | None = None
    sharding_specs: tuple[ShardingSpec, ...] = ()
    pipeline_stage: int | None = None


def _spec_to_native(spec: ShardingSpec) -> tuple[Any, ...]:
    if spec.value is not None and not spec.value.name:
        raise ValueError("a value needs a name before it can be sharded")
    groups = [(entry.key, entry.value) for entry in spec.index_to_device_group_map]
    dims = [
        (cut.axis, [(dim_to_native(part.dim), part.num_shards) for part in cut.simple_shardings])
        for cut in spec.sharded_dims
    ]
    return "" if spec.value is None else spec.value.name, spec.device, groups, dims


def _spec_from_native(fields: tuple[Any, ...], node: Node) -> ShardingSpec:
    name, devices, groups, dims = fields
    own = (v for v in (*node.inputs, *node.outputs) if v is not None and v.name == name)
    return ShardingSpec(
        (next(own, None) or Value(name=name)) if name else None,
        devices,
        tuple(IndexToDeviceGroupMapEntry(*group) for group in groups),
        tuple(
            ShardedDim(axis, tuple(SimpleShardedDim(dim_from_native(d), n) for d, n in parts))
            for axis, parts in dims
        ),
    )


def _with_axis(spec: ShardingSpec, cut: ShardedDim, devices: Sequence[int]) -> ShardingSpec:
    rank = len(spec.value.shape) if spec.value and spec.value.shape is not None else None
    axes = [each.axis % rank if rank else each.axis for each in (*spec.sharded_dims, cut)]
    if axes[-1] in axes[:-1]:
        raise ValueError(f"the value is sharded along axis {cut.axis} already")
    return replace(
        spec,
        device=(*spec.device, *(device for device in devices if device not in spec.device)),
        sharded_dims=(*spec.sharded_dims, cut),
    )


class NodeDevices:
    """The part of Node that deals with devices."""

    # One for each native entry, or none at all if they have not been looked up.
    _configurations: tuple[ModelConfiguration | None, ...] = ()

    @property
    def device_configurations(self: Any) -> tuple[NodeDeviceConfiguration, ...]:
        """How the node runs under each configuration. A sharded value must have a name."""
        entries = _native.node_devices(self)
        if not entries:
            return ()
        if len(self._configurations) != len(entries):
            self._bind_configurations({})
        return tuple(
            NodeDeviceConfiguration(known, tuple(_spec_from_native(s, self) for s in specs), stage)
            for known, (_, specs, stage) in zip(self._configurations, entries, strict=True)
        )

    @device_configurations.setter
    def device_configurations(self: Any, value: Iterable[NodeDeviceConfiguration]) -> None:
        entries = tuple(value)
        fields = [
            (
                "" if entry.configuration is None else entry.configuration.name,
                [_spec_to_native(spec) for spec in entry.sharding_specs],
                entry.pipeline_stage,
            )
            for entry in entries
        ]
        _native.set_node_devices(self, fields)
        self._configurations = tuple(entry.configuration for entry in entries)

    def _bind_configurations(self: Any, declared: dict[str, ModelConfiguration]) -> None:
        self._configurations = tuple(
            declared.get(name, ModelConfiguration(name, 0)) if name else None
            for name, _, _ in _native.node_devices(self)
        )

    def _entry(self, configuration: ModelConfiguration) -> NodeDeviceConfiguration:
        own = (e for e in self.device_configurations if e.configuration is configuration)
        return next(own, NodeDeviceConfiguration(configuration))

    def _put_entry(self, entry: NodeDeviceConfiguration) -> None:
        entries = list(self.device_configurations)
        own = (i for i, e in enumerate(entries) if e.configuration is entry.configuration)
        index = next(own, len(entries))
        entries[index : index + 1] = [entry]
        self.device_configurations = entries

    def shard(
        self: Any,
        value: Value,
        *,
        configuration: ModelConfiguration,
        axis: int,
        num_shards: int,
        device_indices: Sequence[int] = (),
        pipeline_stage: int | None = None,
    ) -> None:
        """Record that an input or an output is cut along an axis. Call it again for another axis.

        Raises ValueError if an argument is out of range, or contradicts what is recorded.
        """
        if value is None or value not in (*self.inputs, *self.outputs):
            raise ValueError(f"{value!r} is neither an input nor an output of this node")
        if num_shards < 1:
            raise ValueError(f"num_shards must be at least 1, not {num_shards}")
        shape = value.shape
        if shape is not None and not -len(shape) <= axis < len(shape):
            raise ValueError(f"the shape {shape} has no axis {axis}")
        entry = self._entry(configuration)
        if pipeline_stage is not None:
            _check_stage(pipeline_stage)
            if entry.pipeline_stage not in (None, pipeline_stage):
                raise ValueError(f"the node is in pipeline stage {entry.pipeline_stage} already")
            entry = replace(entry, pipeline_stage=pipeline_stage)

        size = SymbolicDim(None) if shape is None else shape[axis]
        cut = ShardedDim(axis, (SimpleShardedDim(size, num_shards),))
        specs = list(entry.sharding_specs)
        index = next((i for i, spec in enumerate(specs) if spec.value is value), None)
        if index is None:
            specs.append(ShardingSpec(value, tuple(device_indices), sharded_dims=(cut,)))
        else:
            specs[index] = _with_axis(specs[index], cut, tuple(device_indices))
        self._put_entry(replace(entry, sharding_specs=tuple(specs)))

    def sharding_of(self, value: Value) -> tuple[ShardingSpec, ...]:
        """How a value is cut, under any configuration."""
        specs = (spec for entry in self.device_configurations for spec in entry.sharding_specs)
        return tuple(spec for spec in specs if spec.value is value)

    def set_pipeline_stage(self, configuration: ModelConfiguration, stage: int) -> None:
        """Put the node in a stage of a configuration's pipeline. Its shardings stay."""
        _check_stage(stage)
        self._put_entry(replace(self._entry(configuration), pipeline_stage=stage))


def _check_stage(stage: int) -> None:
    if stage < 0:
        raise ValueError(f"a pipeline stage cannot be negative, as {stage} is")


class ModelDevices:
    """The part of Model that deals with devices."""

    _configurations: tuple[ModelConfiguration, ...] = ()

    @property
    def device_configurations(self: Any) -> tuple[ModelConfiguration, ...]:
        """The sets of devices that the model can run on."""
        current = tuple(ModelConfiguration(*fields) for fields in _native.model_devices(self))
        if [c.name for c in current] != [c.name for c in self._configurations]:
            self._configurations = current
        kept: tuple[ModelConfiguration, ...] = self._configurations
        return kept

    @device_configurations.setter
    def device_configurations(self: Any, value: Iterable[ModelConfiguration]) -> None:
        given = tuple(value)
        _native.set_model_devices(self, [(c.name, c.num_devices, c.device_names) for c in given])
        self._configurations = given

    def _bind_device_configurations(self: Any) -> None:
        """Link the nodes that native code has made to the model's configuration objects."""
        declared = {each.name: each for each in self.device_configurations}
        for node in _native.nodes_with_devices(self) if declared else ():
            if not node._configurations:
                node._bind_configurations(declared)

    def add_device_configuration(
        self, name: str, *, num_devices: int | None = None, device_names: Sequence[str] = ()
    ) -> ModelConfiguration:
        """Declare a set of devices, and return it for Node.shard().

        Give their number, their names, or both. Raises ValueError if these disagree, or if the
        name is empty or taken.
        """
        if not name or any(each.name == name for each in self.device_configurations):
            raise ValueError(f"a device configuration needs a name of its own, not {name!r}")
        names = tuple(device_names)
        count = len(names) if num_devices is None else num_devices
        if count < 1:
            raise ValueError(f"a configuration needs at least one device, not {count}")
        if names and len(names) != count:
            raise ValueError(f"{count} devices cannot have {len(names)} names")
        added = ModelConfiguration(name, count, names)
        self.device_configurations = (*self.device_configurations, added)
        return added

    def remove_device_configuration(
        self: Any, configuration: ModelConfiguration | str, *, cascade: bool = False
    ) -> ModelConfiguration:
        """Remove a configuration, given as itself or by name, and return it.

        With `cascade`, what the nodes record for it goes too.
        """

        def matches(each: ModelConfiguration | None) -> bool:
            return each is not None and (each is configuration or each.name == configuration)

        declared: tuple[ModelConfiguration, ...] = self.device_configurations
        removed = next(filter(matches, declared), None)
        if removed is None:
            raise ValueError(f"the model has no device configuration {configuration!r}")
        self.device_configurations = [each for each in declared if each is not removed]
        for node in _native.nodes_with_devices(self) if cascade else ():
            entries = node.device_configurations
            if any(matches(entry.configuration) for entry in entries):
                node.device_configurations = [e for e in entries if not matches(e.configuration)]
        return removed

"""From messages and text to the IR."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, overload

from onnxkit import _native
from onnxkit._device_protos import read_dim
from onnxkit._shape import Shape
from onnxkit._symbolic_dim import SymbolicDim
from onnxkit._types import Type, TypeAndShape

if TYPE_CHECKING:
    import onnx

    from onnxkit._attr import Attr
    from onnxkit._function import Function
    from onnxkit._graph import Graph
    from onnxkit._model import Model
    from onnxkit._native_tensors import SparseTensor
    from onnxkit._node import Node
    from onnxkit._paths import PathLike
    from onnxkit._protocols import TensorProtocol
    from onnxkit._value import Value


def _kind(proto: Any) -> str | None:
    name: str | None = getattr(getattr(proto, "DESCRIPTOR", None), "name", None)
    return name


def _decode(kind: str, proto: Any, base_dir: PathLike = "") -> Any:
    if _kind(proto) != kind:
        raise TypeError(f"expected an onnx.{kind}, but got {type(proto).__name__}")
    return _native.decode(kind, proto.SerializeToString(), base_dir)


def completed(model: Model) -> Model:
    """Give a model that native code has read what only Python holds."""
    model._bind_device_configurations()
    return model


def deserialize_model(proto: onnx.ModelProto) -> Model:
    """Convert a model. To find its data files, see external_data.set_base_dir()."""
    return completed(_decode("ModelProto", proto))


def deserialize_function(proto: onnx.FunctionProto) -> Function:
    """Convert a function."""
    function: Function = _decode("FunctionProto", proto)
    return function


def deserialize_graph(proto: onnx.GraphProto) -> Graph:
    """Convert a graph. A name that it reads but does not define gets a value of its own."""
    graph: Graph = _decode("GraphProto", proto)
    return graph


def deserialize_node(proto: onnx.NodeProto) -> Node:
    """Convert a node, with new values for its inputs."""
    node: Node = _decode("NodeProto", proto)
    return node


def deserialize_attribute(proto: onnx.AttributeProto) -> Attr:
    """Convert an attribute."""
    attr: Attr = _decode("AttributeProto", proto)
    return attr


def deserialize_tensor(proto: onnx.TensorProto, base_path: PathLike = "") -> TensorProtocol:
    """Convert a tensor. The location of an external one is relative to `base_path`."""
    tensor: TensorProtocol = _decode("TensorProto", proto, base_path)
    return tensor


def deserialize_value_info_proto(proto: onnx.ValueInfoProto, value: Value | None) -> Value:
    """Give `value` the type, the shape and the notes in the message, or make a new value."""
    described: Value = _decode("ValueInfoProto", proto)
    if value is None:
        return described
    value.type = described.type
    value.shape = described.shape
    value.doc_string = described.doc_string
    value.metadata_props.update(described.metadata_props)
    return value


def _deserialize_type(proto: onnx.TypeProto) -> TypeAndShape:
    return TypeAndShape(*_decode("TypeProto", proto))


def deserialize_type_proto_for_type(proto: onnx.TypeProto) -> Type | None:
    """The type without its shape, or None if the message is empty."""
    return _deserialize_type(proto).type


def deserialize_type_proto_for_shape(proto: onnx.TypeProto) -> Shape | None:
    """The shape of the innermost tensor type, if it has one."""
    return _deserialize_type(proto).shape


def deserialize_dimension(
    proto: onnx.TensorShapeProto.Dimension,
) -> tuple[int | SymbolicDim, str | None]:
    """The dimension and its denotation."""
    return read_dim(proto), proto.denotation if proto.HasField("denotation") else None


def deserialize_tensor_shape(proto: onnx.TensorShapeProto) -> Shape:
    """Convert a shape. The result is frozen."""
    pairs = [deserialize_dimension(dim) for dim in proto.dim]
    return Shape([dim for dim, _ in pairs], [meaning for _, meaning in pairs], frozen=True)


def deserialize_opset_import(protos: Sequence[onnx.OperatorSetIdProto]) -> dict[str, int]:
    """The versions by domain."""
    return {proto.domain: proto.version for proto in protos}


def deserialize_metadata_props(
    proto: Sequence[onnx.StringStringEntryProto],
) -> dict[str, str] | None:
    """The entries, or None if there are none."""
    return {entry.key: entry.value for entry in proto} or None


_READERS: dict[str | None, Callable[[Any], Any]] = {
    "ModelProto": deserialize_model,
    "FunctionProto": deserialize_function,
    "GraphProto": deserialize_graph,
    "NodeProto": deserialize_node,
    "AttributeProto": deserialize_attribute,
    "TensorProto": deserialize_tensor,
    "SparseTensorProto": lambda proto: _decode("SparseTensorProto", proto),
    "ValueInfoProto": lambda proto: deserialize_value_info_proto(proto, None),
    "TypeProto": _deserialize_type,
    "TensorShapeProto": deserialize_tensor_shape,
    "Dimension": deserialize_dimension,
}


@overload
def from_proto(proto: onnx.ModelProto) -> Model: ...
@overload
def from_proto(proto: onnx.FunctionProto) -> Function: ...
@overload
def from_proto(proto: onnx.GraphProto) -> Graph: ...
@overload
def from_proto(proto: onnx.NodeProto) -> Node: ...
@overload
def from_proto(proto: onnx.AttributeProto) -> Attr: ...
@overload
def from_proto(proto: onnx.TensorProto) -> TensorProtocol: ...
@overload
def from_proto(proto: onnx.SparseTensorProto) -> SparseTensor: ...
@overload
def from_proto(proto: onnx.ValueInfoProto) -> Value: ...
@overload
def from_proto(proto: onnx.TypeProto) -> TypeAndShape: ...
@overload
def from_proto(proto: onnx.TensorShapeProto) -> Shape: ...
@overload
def from_proto(proto: onnx.TensorShapeProto.Dimension) -> tuple[int | SymbolicDim, str | None]: ...
@overload
def from_proto(proto: Sequence[onnx.OperatorSetIdProto]) -> dict[str, int]: ...
@overload
def from_proto(proto: Sequence[onnx.StringStringEntryProto]) -> dict[str, str]: ...
def from_proto(proto: object) -> object:
    """Convert any of ONNX's messages, or a list of opset imports or of metadata entries."""
    if reader := _READERS.get(_kind(proto)):
        return reader(proto)
    if isinstance(proto, Sequence):
        kinds = set(map(_kind, proto))
        if kinds <= {"OperatorSetIdProto"}:
            return deserialize_opset_import(proto)
        if kinds == {"StringStringEntryProto"}:
            return deserialize_metadata_props(proto)
    raise NotImplementedError(f"from_proto() cannot convert a {type(proto).__name__}")


def from_onnx_text(
    model_text: str, /, initializers: Iterable[TensorProtocol] | None = None
) -> Model:
    """Parse a model in ONNX's text syntax. A mistake in it is a SerdeError.

    Each of `initializers` becomes the initializer of the main graph's value of the same name.
    """
    model = completed(_native.parse_model(model_text))
    tensors = list(initializers or ())
    if not tensors:
        return model
    graph = model.graph
    found = [*graph.inputs, *graph.initializers.values(), *graph.outputs]
    for node in graph.all_nodes():
        found += [value for value in (*node.inputs, *node.outputs) if value is not None]
    values = {value.name: value for value in reversed(found)}
    for tensor in tensors:
        if not tensor.name or tensor.name not in values:
            raise ValueError(f"the model has no value for the initializer named {tensor.name!r}")
        values[tensor.name].const_value = tensor
        graph.register_initializer(values[tensor.name])
    return model

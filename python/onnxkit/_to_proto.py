"""From the IR to messages and text."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, overload

from onnxkit import _native
from onnxkit._attr import Attr
from onnxkit._device_protos import write_dim
from onnxkit._errors import SerdeError
from onnxkit._function import Function
from onnxkit._graph import Graph, GraphView
from onnxkit._model import Model
from onnxkit._native_tensors import SparseTensor
from onnxkit._node import Node
from onnxkit._types import Type
from onnxkit._value import Value

if TYPE_CHECKING:
    import onnx

    from onnxkit._protocols import TensorProtocol
    from onnxkit._shape import Shape
    from onnxkit._symbolic_dim import SymbolicDim


def log_warnings(problems: Iterable[str]) -> None:
    """Report what was left out of a message or a file."""
    for problem in problems:
        import logging  # noqa: PLC0415 (slow to import)

        logging.getLogger("onnxkit.serde").warning("%s", problem)


def _new(kind: str) -> Any:
    import onnx  # noqa: PLC0415

    return getattr(onnx, kind)()


def _merge(proto: Any, item: Any, expected: type = object) -> Any:
    if not isinstance(item, expected):
        raise SerdeError(f"expected a {expected.__name__}, but got {type(item).__name__}")
    try:
        message, problems = (
            _native.encode_type(item) if isinstance(item, Type) else _native.encode(item)
        )
    except (SerdeError, MemoryError):
        raise
    except Exception as error:  # From a tensor's own code, or its file.
        raise SerdeError(f"cannot serialize the {type(item).__name__}: {error}") from error
    log_warnings(problems)
    proto.MergeFromString(message)
    return proto


def serialize_model(model: Model) -> onnx.ModelProto:
    """Convert a model of up to 2 GiB. External tensors stay references to their files.

    An initializer that has no `const_value` is left out, with a warning in the log.
    """
    return serialize_model_into(_new("ModelProto"), model)


def serialize_model_into(model_proto: onnx.ModelProto, from_: Model) -> onnx.ModelProto:
    """Fill in `model_proto`, and return it."""
    _merge(model_proto, from_, Model)
    return model_proto


def serialize_function(function: Function, *, create_value_info: bool = True) -> onnx.FunctionProto:
    """Convert a function, with the types of its values if `create_value_info` is set."""
    proto: onnx.FunctionProto = _new("FunctionProto")
    serialize_function_into(proto, function, create_value_info=create_value_info)
    return proto


def serialize_function_into(
    function_proto: onnx.FunctionProto,
    from_: Function,
    *,
    create_value_info: bool = True,
    model_ir_version: int | None = None,
) -> None:
    """Fill in `function_proto`. Nothing is left out for the sake of `model_ir_version`."""
    count = len(function_proto.value_info)
    _merge(function_proto, from_, Function)
    if not create_value_info:
        del function_proto.value_info[count:]


def serialize_graph(graph: Graph | GraphView) -> onnx.GraphProto:
    """Convert a graph or a view."""
    proto: onnx.GraphProto = _new("GraphProto")
    serialize_graph_into(proto, graph)
    return proto


def serialize_graph_into(
    graph_proto: onnx.GraphProto, from_: Graph | GraphView, *, model_ir_version: int | None = None
) -> None:
    """Fill in `graph_proto`. Nothing is left out for the sake of `model_ir_version`."""
    if isinstance(from_, GraphView):
        _merge_view(graph_proto, from_)
    else:
        _merge(graph_proto, from_, Graph)


def _merge_view(proto: onnx.GraphProto, view: GraphView) -> None:
    if view.name:
        proto.name = view.name
    if view.doc_string:
        proto.doc_string = view.doc_string
    for key, text in view.metadata_props.items():
        proto.metadata_props.add(key=key, value=text)
    for value in view.inputs:
        _merge(proto.input.add(), value)
    for value in view.outputs:
        _merge(proto.output.add(), value)
    for name, value in view.initializers.items():
        if value.const_value is None:
            log_warnings([f"initializer {name!r} has no data, and is left out"])
        elif isinstance(value.const_value, SparseTensor):
            _merge(proto.sparse_initializer.add(), value.const_value).values.name = value.name
        else:
            _merge(proto.initializer.add(), value.const_value).name = value.name
    inner = list(view.initializers.values())
    for node in view:
        _merge(proto.node.add(), node)
        inner += node.outputs
    listed = {*view.inputs, *view.outputs}
    for value in inner:
        is_described = value.type is not None or value.doc_string or value.metadata_props
        if value.name and is_described and value not in listed:
            _merge(proto.value_info.add(), value)


def serialize_node(node: Node) -> onnx.NodeProto:
    """Convert a node."""
    proto: onnx.NodeProto = _merge(_new("NodeProto"), node, Node)
    return proto


def serialize_node_into(
    node_proto: onnx.NodeProto, from_: Node, *, model_ir_version: int | None = None
) -> None:
    """Fill in `node_proto`. Nothing is left out for the sake of `model_ir_version`."""
    _merge(node_proto, from_, Node)


def serialize_attribute(attribute: Attr) -> onnx.AttributeProto:
    """Convert an attribute."""
    proto: onnx.AttributeProto = _merge(_new("AttributeProto"), attribute, Attr)
    return proto


def serialize_attribute_into(attribute_proto: onnx.AttributeProto, from_: Attr) -> None:
    """Fill in `attribute_proto`."""
    _merge(attribute_proto, from_, Attr)


def serialize_reference_attribute(attr: Attr) -> onnx.AttributeProto:
    """The same as serialize_attribute()."""
    return serialize_attribute(attr)


def serialize_reference_attribute_into(attribute_proto: onnx.AttributeProto, from_: Attr) -> None:
    """The same as serialize_attribute_into()."""
    _merge(attribute_proto, from_, Attr)


def serialize_tensor(tensor: TensorProtocol) -> onnx.TensorProto:
    """Convert a tensor that is not sparse. An external one stays a reference to its file."""
    proto: onnx.TensorProto = _new("TensorProto")
    serialize_tensor_into(proto, tensor)
    return proto


def serialize_tensor_into(tensor_proto: onnx.TensorProto, from_: TensorProtocol) -> None:
    """Fill in `tensor_proto`."""
    if isinstance(from_, SparseTensor) or not hasattr(from_, "tobytes"):
        raise SerdeError(f"a {type(from_).__name__} is no TensorProto; use to_proto()")
    _merge(tensor_proto, from_)


def serialize_value(value: Value, *, name: str = "") -> onnx.ValueInfoProto:
    """Describe a value, under `name` if one is given."""
    proto: onnx.ValueInfoProto = _new("ValueInfoProto")
    serialize_value_into(proto, value, name=name)
    return proto


def serialize_value_into(
    value_info_proto: onnx.ValueInfoProto, from_: Value, *, name: str = ""
) -> None:
    """Fill in `value_info_proto`."""
    _merge(value_info_proto, from_, Value)
    if name:
        value_info_proto.name = name


def serialize_type(type_protocol: Type) -> onnx.TypeProto:
    """Convert a type. See serialize_shape_into() for its shape."""
    proto: onnx.TypeProto = _merge(_new("TypeProto"), type_protocol, Type)
    return proto


def serialize_type_into(type_proto: onnx.TypeProto, from_: Type) -> None:
    """Fill in `type_proto`."""
    _merge(type_proto, from_, Type)


def serialize_shape_into(type_proto: onnx.TypeProto, from_: Shape) -> None:
    """Set the shape of the innermost tensor type in `type_proto`."""
    while (kind := type_proto.WhichOneof("value")) in (
        "sequence_type",
        "optional_type",
        "map_type",
    ):
        inner = getattr(type_proto, kind)
        type_proto = inner.value_type if kind == "map_type" else inner.elem_type
    if kind is None:
        log_warnings([f"the shape {from_} is left out, since there is no type to hold it"])
        return
    if kind not in ("tensor_type", "sparse_tensor_type"):
        raise SerdeError(f"the shape {from_} cannot be given to an {kind}")
    shape = getattr(type_proto, kind).shape
    shape.SetInParent()
    del shape.dim[:]
    for axis, dim in enumerate(from_):
        serialize_dimension_into(shape.dim.add(), dim, from_.get_denotation(axis))


def serialize_dimension_into(
    dim_proto: onnx.TensorShapeProto.Dimension,
    dim: int | SymbolicDim,
    denotation: str | None = None,
) -> None:
    """Fill in `dim_proto`."""
    write_dim(dim_proto, dim)
    if denotation:
        dim_proto.denotation = denotation


_MESSAGES: dict[type, str] = {
    Model: "ModelProto",
    Function: "FunctionProto",
    Node: "NodeProto",
    Attr: "AttributeProto",
    Value: "ValueInfoProto",
    Type: "TypeProto",
    SparseTensor: "SparseTensorProto",
}


@overload
def to_proto(ir_object: Model) -> onnx.ModelProto: ...
@overload
def to_proto(ir_object: Function) -> onnx.FunctionProto: ...
@overload
def to_proto(ir_object: Graph | GraphView) -> onnx.GraphProto: ...
@overload
def to_proto(ir_object: Node) -> onnx.NodeProto: ...
@overload
def to_proto(ir_object: Attr) -> onnx.AttributeProto: ...
@overload
def to_proto(ir_object: Value) -> onnx.ValueInfoProto: ...
@overload
def to_proto(ir_object: Type) -> onnx.TypeProto: ...
@overload
def to_proto(ir_object: SparseTensor) -> onnx.SparseTensorProto: ...
@overload
def to_proto(ir_object: TensorProtocol) -> onnx.TensorProto: ...
def to_proto(ir_object: Any) -> object:
    """Convert any part of a model to its message."""
    if isinstance(ir_object, Graph | GraphView):
        return serialize_graph(ir_object)
    for expected, kind in _MESSAGES.items():
        if isinstance(ir_object, expected):
            return _merge(_new(kind), ir_object, expected)
    if hasattr(ir_object, "tobytes") and isinstance(getattr(ir_object, "dtype", None), int):
        return serialize_tensor(ir_object)
    raise NotImplementedError(f"to_proto() cannot convert a {type(ir_object).__name__}")


def to_onnx_text(model: Model, /, exclude_initializers: bool = False) -> str:
    """A model in ONNX's text syntax, without its main graph's initializers if so asked."""
    if exclude_initializers:
        model = _native.clone_model(model)[0]
        model.graph.initializers.clear()
    return _native.model_to_text(model)

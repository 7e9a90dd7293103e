"""Looks things up in a graph."""

from __future__ import annotations

import logging

from onnxkit._attr import Attr
from onnxkit._function import Function
from onnxkit._graph import Graph, GraphView
from onnxkit._lazy import np
from onnxkit._native_tensors import StringTensor
from onnxkit._protocols import TensorProtocol
from onnxkit._shape import Shape
from onnxkit._tensors import Tensor
from onnxkit._types import TensorType
from onnxkit._value import Value
from onnxkit.traversal import RecursiveGraphIterator

logger = logging.getLogger(__name__)


def create_value_mapping(
    graph: Graph | GraphView | Function, *, include_subgraphs: bool = True
) -> dict[str, Value]:
    """The values that a graph lists, reads or produces, by name. The first with a name wins."""
    found = {} if isinstance(graph, Function) else dict(graph.initializers.items())
    for value in graph.inputs:
        if value.name:
            found.setdefault(value.name, value)
    for node in RecursiveGraphIterator(graph) if include_subgraphs else graph:
        for each in (*node.inputs, *node.outputs):
            if each is not None and each.name:
                found.setdefault(each.name, each)
    return found


def _tensor_in(attr: Attr) -> TensorProtocol:
    content = attr.value
    if attr.name == "value":
        return attr.as_tensor()
    if attr.name in ("value_int", "value_ints"):
        return Tensor(np.array(content, dtype=np.int64))
    if attr.name in ("value_float", "value_floats"):
        return Tensor(np.array(content, dtype=np.float32))
    if attr.name in ("value_string", "value_strings"):
        texts, dims = ([content], []) if attr.name == "value_string" else (content, [len(content)])
        data = [t if isinstance(t, bytes) else t.encode(errors="surrogateescape") for t in texts]
        return StringTensor(data, shape=Shape(dims))
    raise ValueError(f"a Constant's attribute {attr.name!r} holds no dense tensor")


def _constant_output(value: Value) -> TensorProtocol | None:
    node = value.producer()
    if node is None or node.op_type != "Constant" or node.domain:
        return None
    attrs = node._attrs()
    if len(attrs) != 1 or len(node.outputs) != 1:
        raise ValueError(f"the Constant node {node.name!r} needs one attribute and one output")
    if attrs[0].is_ref():
        return None
    tensor = _tensor_in(attrs[0])
    tensor.name = value.name
    return tensor


def get_const_tensor(value: Value, propagate_shape_type: bool = False) -> TensorProtocol | None:
    """The value's `const_value`, else the tensor of the Constant that produces it, else None.

    With `propagate_shape_type`, the value takes the tensor's shape and type.
    """
    tensor = value.const_value
    if tensor is None:
        tensor = _constant_output(value)
    if tensor is not None and propagate_shape_type:
        for field, actual in (("shape", tensor.shape), ("type", TensorType(tensor.dtype))):
            declared = getattr(value, field)
            if declared is not None and declared != actual:
                logger.warning("%r had the %s %s, not %s", value.name, field, declared, actual)
            setattr(value, field, actual)
    return tensor

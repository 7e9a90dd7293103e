"""Short ways to make tensors, nodes and values."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from typing import Any

from onnxkit._convenience._attributes import (
    SupportedAttrTypes,
    convert_attributes,
    is_proto,
    is_tensor,
)
from onnxkit._enums import DataType
from onnxkit._function import Function
from onnxkit._graph import Graph
from onnxkit._lazy import np
from onnxkit._native_tensors import StringTensor
from onnxkit._node import Node
from onnxkit._protocols import TensorProtocol
from onnxkit._shape import DimLike, Shape
from onnxkit._tensors import Tensor
from onnxkit._types import TensorType, Type
from onnxkit._value import Value


def _from_python(
    value: Any, dtype: DataType | None, name: str | None, doc_string: str | None
) -> TensorProtocol:
    if dtype is not None and not isinstance(dtype, DataType):
        raise TypeError(f"dtype must be a DataType, not {dtype!r}")
    is_list = isinstance(value, Sequence) and not isinstance(value, str | bytes)
    items = value if is_list else [value]
    if not items and dtype is None:
        raise ValueError("an empty list needs a dtype")
    is_text = bool(items) and all(isinstance(item, str | bytes) for item in items)
    if dtype == DataType.STRING or is_text:
        texts = np.array(value, dtype=object)
        data = [text.encode() if isinstance(text, str) else text for text in texts.flat]
        return StringTensor(data, shape=Shape(texts.shape), name=name, doc_string=doc_string)

    if dtype is None and all(isinstance(item, float) for item in items):
        dtype = DataType.FLOAT
    elif dtype is None and all(isinstance(i, int) and not isinstance(i, bool) for i in items):
        dtype = DataType.INT64
    array = np.array(value, dtype=None if dtype is None else dtype.numpy())
    return Tensor(array, dtype=dtype, name=name, doc_string=doc_string)


def tensor(
    value: Any,
    dtype: DataType | None = None,
    name: str | None = None,
    doc_string: str | None = None,
) -> TensorProtocol:
    """A tensor from an array, a PyTorch tensor, a TensorProto, or Python numbers or strings.

    An array is not copied or converted. An int or a flat list of them becomes INT64, and floats
    become FLOAT. What is a tensor already is returned as it is.
    """
    result: TensorProtocol
    if is_tensor(value):
        result = value
    elif is_proto(value, "TensorProto"):
        from onnxkit import serde  # noqa: PLC0415 (only a user of onnx pays for it)

        result = serde.deserialize_tensor(value)
        if name is not None:
            result.name = name
        if doc_string is not None:
            result.doc_string = doc_string
    elif isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ())):
        from onnxkit.tensor_adapters import TorchTensor  # noqa: PLC0415 (likewise)

        return TorchTensor(value, name=name, doc_string=doc_string)
    elif hasattr(value, "__array__") or hasattr(value, "__dlpack__"):
        return Tensor(value, dtype=dtype, name=name, doc_string=doc_string)
    else:
        return _from_python(value, dtype, name, doc_string)
    if dtype is not None and dtype != result.dtype:
        raise ValueError(f"the tensor's element type is {result.dtype}, not {dtype}")
    return result


def node(
    op_type: str,
    inputs: Sequence[Value | None],
    attributes: Mapping[str, SupportedAttrTypes] | None = None,
    *,
    domain: str = "",
    overload: str = "",
    num_outputs: int | None = None,
    outputs: Sequence[Value] | None = None,
    version: int | None = None,
    graph: Graph | Function | None = None,
    name: str | None = None,
    doc_string: str | None = None,
    metadata_props: dict[str, str] | None = None,
) -> Node:
    """Like Node(), with plain values for the attributes: `node("Concat", [a, b], {"axis": 0})`."""
    return Node(
        domain,
        op_type,
        inputs,
        convert_attributes(attributes) if attributes else (),
        overload=overload,
        num_outputs=num_outputs,
        outputs=outputs,
        version=version,
        graph=graph,
        name=name,
        doc_string=doc_string,
        metadata_props=metadata_props,
    )


def val(
    name: str | None,
    dtype: DataType | None = None,
    shape: Shape | Sequence[DimLike] | None = None,
    *,
    type: Type | None = None,
    const_value: TensorProtocol | None = None,
    metadata_props: dict[str, str] | None = None,
) -> Value:
    """Like Value(), with an element type and a list: `val("x", DataType.FLOAT, ["N", 3])`.

    `const_value` sets the type and the shape. ValueError is raised if others are given.
    """
    if shape is not None and not isinstance(shape, Shape):
        shape = Shape(shape)
    declared = type
    if const_value is not None:
        declared = TensorType(const_value.dtype)
        for given, own in (
            (type, declared),
            (dtype, const_value.dtype),
            (shape, const_value.shape),
        ):
            if given is not None and given != own:
                raise ValueError(f"{given} is given for {name!r}, but its tensor has {own}")
        shape = Shape(const_value.shape)
    elif type is None and dtype is not None:
        declared = TensorType(dtype)
    return Value(
        name=name,
        type=declared,
        shape=shape,
        const_value=const_value,
        metadata_props=metadata_props,
    )

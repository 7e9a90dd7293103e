"""Types as ONNX's schemas write them."""

from __future__ import annotations

from typing import Any

from onnxkit._enums import DataType
from onnxkit._types import (
    MapType,
    OpaqueType,
    OptionalType,
    SequenceType,
    SparseTensorType,
    TensorType,
    Type,
)


def parse_type(text: str) -> Type:
    """From ONNX's notation, such as "seq(tensor(float))". A bare element type is a tensor."""
    kind, _, rest = text.strip().partition("(")
    inner = rest.removesuffix(")")
    match kind:
        case "tensor":
            return TensorType(DataType[inner.upper()])
        case "sparse_tensor":
            return SparseTensorType(DataType[inner.upper()])
        case "seq":
            return SequenceType(parse_type(inner))
        case "optional":
            return OptionalType(parse_type(inner))
        case "map":
            key, _, item = inner.partition(",")
            return MapType(DataType[key.upper()], parse_type(item))
        case "opaque":
            domain, _, name = inner.rpartition(",")
            return OpaqueType(domain, name)
    if rest:
        raise ValueError(f"{text!r} is not a type")
    return TensorType(DataType[kind.upper()])


def spell_type(item: Any) -> str:
    """The inverse of parse_type()."""
    match item:
        case SparseTensorType():
            return f"sparse_tensor({item.dtype.name.lower()})"
        case TensorType():
            return f"tensor({item.dtype.name.lower()})"
        case SequenceType():
            return f"seq({spell_type(item.elem_type)})"
        case OptionalType():
            return f"optional({spell_type(item.elem_type)})"
        case MapType():
            return f"map({item.key_type.name.lower()}, {spell_type(item.value_type)})"
        case OpaqueType():
            return f"opaque({item.domain},{item.name})"
    raise TypeError(f"expected a type, such as TensorType, but got {type(item).__name__}")

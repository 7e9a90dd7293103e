"""Attributes from plain Python values."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from onnxkit._attr import Attr
from onnxkit._enums import AttributeType
from onnxkit._graph import Graph
from onnxkit._protocols import GraphProtocol, TensorProtocol, TypeProtocol
from onnxkit._tensors import TensorBase
from onnxkit._types import Type, TypeAndShape

logger = logging.getLogger(__name__)

# onnx.TensorProto and onnx.GraphProto are taken too.
SupportedAttrTypes = int | float | str | Attr | TensorProtocol | Graph | Type | Sequence[Any] | None


def is_proto(item: object, class_name: str) -> bool:
    """Whether it is that message of the onnx package, which this does not import."""
    return isinstance(item, getattr(sys.modules.get("onnx"), class_name, ()))


def is_tensor(item: object) -> bool:
    """Whether it has the members of a tensor. Those of our own are not touched: one may load."""
    return isinstance(item, TensorBase) or (
        hasattr(item, "metadata_props") and isinstance(item, TensorProtocol)
    )


# In the order in which they are tried: the type for one such item, the type for several, the test.
_KINDS: tuple[tuple[AttributeType, AttributeType, Callable[[Any], bool]], ...] = (
    (AttributeType.INT, AttributeType.INTS, lambda item: isinstance(item, int)),
    (AttributeType.FLOAT, AttributeType.FLOATS, lambda item: isinstance(item, float)),
    (AttributeType.STRING, AttributeType.STRINGS, lambda item: isinstance(item, str)),
    (
        AttributeType.TENSOR,
        AttributeType.TENSORS,
        lambda item: is_tensor(item) or is_proto(item, "TensorProto"),
    ),
    (
        AttributeType.GRAPH,
        AttributeType.GRAPHS,
        lambda item: is_proto(item, "GraphProto") or isinstance(item, Graph | GraphProtocol),
    ),
    (
        AttributeType.TYPE_PROTO,
        AttributeType.TYPE_PROTOS,
        lambda item: isinstance(item, Type | TypeProtocol),
    ),
)
_SINGLE = {single for single, _, _ in _KINDS}
_ITEM_TYPE = {several: single for single, several, _ in _KINDS}


def _infer_type(name: str, content: Any) -> AttributeType:
    if not isinstance(content, list | tuple):
        for single, _, fits in _KINDS:
            if fits(content):
                return single
    if isinstance(content, Sequence):
        if not content:
            logger.warning("attribute %r is empty and has no type, so it is taken as INTS", name)
        for _, several, fits in _KINDS:
            if all(map(fits, content)):
                return several
    raise TypeError(f"no type of attribute fits {name!r}, a {type(content).__name__}")


def _convert_item(item: Any, kind: AttributeType) -> Any:
    if kind == AttributeType.TYPE_PROTO and isinstance(item, Type):
        return TypeAndShape(item, None)
    if is_proto(item, "TensorProto") or is_proto(item, "GraphProto"):
        from onnxkit import serde  # noqa: PLC0415 (only a user of onnx pays for it)

        return serde.from_proto(item)
    return item


def convert_attribute(
    name: str, attr: SupportedAttrTypes, attr_type: AttributeType | None = None
) -> Attr:
    """An attribute with that value. Its type is inferred unless it is given.

    An Attr is returned as it is, if its name and type agree. None makes one without a value.
    """
    if isinstance(attr, Attr):
        if attr.name != name or attr_type not in (None, attr.type):
            raise ValueError(f"{attr!r} does not have the name {name!r} or the type asked for")
        return attr
    if attr is None:
        if attr_type is None:
            raise ValueError(f"attribute {name!r} has no value, so it needs an attr_type")
        return Attr(name, attr_type, None)
    content: Any = attr
    kind = _infer_type(name, content) if attr_type is None else attr_type
    if kind in _SINGLE:
        return Attr(name, kind, _convert_item(content, kind))
    if kind in _ITEM_TYPE:
        return Attr(name, kind, [_convert_item(item, _ITEM_TYPE[kind]) for item in content])
    raise TypeError(f"an attribute of type {kind} must be made with Attr()")


def convert_attributes(attrs: Mapping[str, SupportedAttrTypes]) -> list[Attr]:
    """convert_attribute() for each entry. Those that are None are left out."""
    return [convert_attribute(name, item) for name, item in attrs.items() if item is not None]

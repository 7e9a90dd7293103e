"""Attributes of nodes and functions."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from onnxkit import _native
from onnxkit._display import Printable
from onnxkit._enums import AttributeType
from onnxkit._metadata import HasMeta
from onnxkit._types import TypeAndShape

if TYPE_CHECKING:
    from onnxkit._graph import Graph
    from onnxkit._protocols import SparseTensorProtocol, TensorProtocol


def _pair(item: TypeAndShape) -> tuple[Any, Any]:
    return item.type, item.shape


def _sparse(item: Any) -> Any:
    if isinstance(item, _native.Tensor):
        return item
    from onnxkit._native_tensors import SparseTensor  # noqa: PLC0415 (it imports this module)

    return SparseTensor(item.values, item.indices, item.dims)


def _each(convert: Callable[[Any], Any]) -> Callable[[Any], list[Any]]:
    return lambda items: [convert(item) for item in items]


_TO_NATIVE: dict[AttributeType, Callable[[Any], Any]] = {
    AttributeType.INT: int,
    AttributeType.FLOAT: float,
    AttributeType.INTS: _each(int),
    AttributeType.FLOATS: _each(float),
    AttributeType.STRINGS: tuple,
    AttributeType.TYPE_PROTO: _pair,
    AttributeType.TYPE_PROTOS: _each(_pair),
    AttributeType.SPARSE_TENSOR: _sparse,
    AttributeType.SPARSE_TENSORS: _each(_sparse),
}


class Attr(_native.Attr, HasMeta, Printable):
    """A named constant of a node, or a reference to an attribute of the enclosing function.

    Its value cannot change: give the node another attribute. A float stays a double until it is
    saved. Each as_...() method raises TypeError unless the attribute is of that type.
    """

    # Strings that were given as bytes are handed back as bytes.
    _given: Any = None

    def __init__(
        self,
        name: str,
        type: AttributeType,
        value: Any,
        ref_attr_name: str | None = None,
        *,
        doc_string: str | None = None,
    ) -> None:
        if value is not None and type in _TO_NATIVE:
            value = _TO_NATIVE[type](value)
        self._init(name, type, value, ref_attr_name)
        if doc_string is not None:
            self.doc_string = doc_string
        strings = value if type == AttributeType.STRINGS and value else (value,)
        if any(isinstance(item, bytes) for item in strings):
            self._given = value

    @property
    def value(self) -> Any:
        """The value, with a tuple for a list. None for a reference or a bare declaration."""
        if self._given is not None:
            return self._given
        value = self._value
        if value is None or self.type < AttributeType.TYPE_PROTO:
            return value
        if self.type == AttributeType.TYPE_PROTO:
            return TypeAndShape(*value)
        return tuple(TypeAndShape(*pair) for pair in value)

    def _as(self, wanted: AttributeType, required: bool = False) -> Any:
        if self.type != wanted:
            raise TypeError(f"attribute {self.name!r} is of type {self.type}, not {wanted}")
        value = self.value
        if required and value is None:
            raise TypeError(f"attribute {self.name!r} has no value of its own")
        return value

    def as_float(self) -> float:
        """The value of a FLOAT attribute."""
        value: float = self._as(AttributeType.FLOAT)
        return value

    def as_int(self) -> int:
        """The value of an INT attribute."""
        value: int = self._as(AttributeType.INT)
        return value

    def as_string(self) -> str:
        """The value of a STRING attribute, which must be text and not bytes."""
        value = self._as(AttributeType.STRING, required=True)
        if not isinstance(value, str):
            raise TypeError(f"attribute {self.name!r} holds bytes; read them from `value`")
        return value

    def as_tensor(self) -> TensorProtocol:
        """The value of a TENSOR attribute."""
        value: TensorProtocol = self._as(AttributeType.TENSOR, required=True)
        return value

    def as_graph(self) -> Graph:
        """The value of a GRAPH attribute."""
        value: Graph = self._as(AttributeType.GRAPH, required=True)
        return value

    def as_floats(self) -> Sequence[float]:
        """The value of a FLOATS attribute."""
        value: Sequence[float] = self._as(AttributeType.FLOATS)
        return value

    def as_ints(self) -> Sequence[int]:
        """The value of an INTS attribute."""
        value: Sequence[int] = self._as(AttributeType.INTS)
        return value

    def as_strings(self) -> Sequence[str]:
        """The value of a STRINGS attribute."""
        value: Sequence[str] = self._as(AttributeType.STRINGS)
        return value

    def as_tensors(self) -> Sequence[TensorProtocol]:
        """The value of a TENSORS attribute."""
        return tuple(self._as(AttributeType.TENSORS, required=True))

    def as_graphs(self) -> Sequence[Graph]:
        """The value of a GRAPHS attribute."""
        return tuple(self._as(AttributeType.GRAPHS, required=True))

    def _fields(self) -> tuple[Any, ...]:
        return self.name, self.type, self.value, self.ref_attr_name, self.doc_string

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Attr) and self._fields() == other._fields()

    __hash__ = None  # type: ignore[assignment]

    def __reduce__(self) -> tuple[Any, ...]:
        return Attr, self._fields()[:4], (vars(self), {"doc_string": self.doc_string})

    def __str__(self) -> str:
        if self.is_ref():
            return f"@{self.ref_attr_name}"
        if self.type == AttributeType.GRAPH:
            return textwrap.indent(f"\n{self.value}", "    ")
        return repr(self.value)

    def __repr__(self) -> str:
        content = f"ref_attr_name={self.ref_attr_name!r}" if self.is_ref() else repr(self.value)
        return f"{type(self).__name__}({self.name!r}, {self.type!r}, {content})"


def RefAttr(
    name: str, ref_attr_name: str, type: AttributeType, doc_string: str | None = None
) -> Attr:
    """An attribute that stands for the enclosing function's attribute `ref_attr_name`."""
    return Attr(name, type, None, ref_attr_name, doc_string=doc_string)


def AttrFloat32(name: str, value: float, doc_string: str | None = None) -> Attr:
    """An attribute of type FLOAT."""
    return Attr(name, AttributeType.FLOAT, value, doc_string=doc_string)


def AttrFloat32s(name: str, value: Sequence[float], doc_string: str | None = None) -> Attr:
    """An attribute of type FLOATS."""
    return Attr(name, AttributeType.FLOATS, value, doc_string=doc_string)


def AttrInt64(name: str, value: int, doc_string: str | None = None) -> Attr:
    """An attribute of type INT."""
    return Attr(name, AttributeType.INT, value, doc_string=doc_string)


def AttrInt64s(name: str, value: Sequence[int], doc_string: str | None = None) -> Attr:
    """An attribute of type INTS."""
    return Attr(name, AttributeType.INTS, value, doc_string=doc_string)


def AttrString(name: str, value: str, doc_string: str | None = None) -> Attr:
    """An attribute of type STRING."""
    return Attr(name, AttributeType.STRING, value, doc_string=doc_string)


def AttrStrings(name: str, value: Sequence[str], doc_string: str | None = None) -> Attr:
    """An attribute of type STRINGS."""
    return Attr(name, AttributeType.STRINGS, value, doc_string=doc_string)


def AttrTensor(name: str, value: TensorProtocol, doc_string: str | None = None) -> Attr:
    """An attribute of type TENSOR."""
    return Attr(name, AttributeType.TENSOR, value, doc_string=doc_string)


def AttrTensors(name: str, value: Sequence[TensorProtocol], doc_string: str | None = None) -> Attr:
    """An attribute of type TENSORS."""
    return Attr(name, AttributeType.TENSORS, value, doc_string=doc_string)


def AttrGraph(name: str, value: Graph, doc_string: str | None = None) -> Attr:
    """An attribute of type GRAPH."""
    return Attr(name, AttributeType.GRAPH, value, doc_string=doc_string)


def AttrGraphs(name: str, value: Sequence[Graph], doc_string: str | None = None) -> Attr:
    """An attribute of type GRAPHS."""
    return Attr(name, AttributeType.GRAPHS, value, doc_string=doc_string)


def AttrSparseTensor(name: str, value: SparseTensorProtocol, doc_string: str | None = None) -> Attr:
    """An attribute of type SPARSE_TENSOR."""
    return Attr(name, AttributeType.SPARSE_TENSOR, value, doc_string=doc_string)


def AttrSparseTensors(
    name: str, value: Sequence[SparseTensorProtocol], doc_string: str | None = None
) -> Attr:
    """An attribute of type SPARSE_TENSORS."""
    return Attr(name, AttributeType.SPARSE_TENSORS, value, doc_string=doc_string)


def AttrTypeProto(name: str, value: TypeAndShape, doc_string: str | None = None) -> Attr:
    """An attribute of type TYPE_PROTO."""
    return Attr(name, AttributeType.TYPE_PROTO, value, doc_string=doc_string)


def AttrTypeProtos(name: str, value: Sequence[TypeAndShape], doc_string: str | None = None) -> Attr:
    """An attribute of type TYPE_PROTOS."""
    return Attr(name, AttributeType.TYPE_PROTOS, value, doc_string=doc_string)


_native.register("Attr", Attr)

"""Values: the edges of a graph."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from onnxkit import _native, _printing
from onnxkit._display import Printable
from onnxkit._metadata import HasMetadata
from onnxkit._shape import Shape
from onnxkit._symbolic_dim import SymbolicDim

if TYPE_CHECKING:
    from onnxkit._node import Node
    from onnxkit._protocols import TensorProtocol
    from onnxkit._types import Type


class Usage(NamedTuple):
    """One place where a value is read: input number `idx` of `node`."""

    node: Node
    idx: int


class _Arithmetic:
    """Python's operators, which build nodes by way of set_value_magic_handler()."""

    _magic_handler: ClassVar[Any] = None

    def _apply(self, op_type: str, *operands: Any) -> Any:
        if self._magic_handler is None:
            raise ValueError("arithmetic on values needs a handler; see set_value_magic_handler()")
        return getattr(self._magic_handler, op_type)(*operands)

    def __add__(self, other: Any, /) -> Any:
        return self._apply("Add", self, other)

    def __radd__(self, other: Any, /) -> Any:
        return self._apply("Add", other, self)

    def __sub__(self, other: Any, /) -> Any:
        return self._apply("Sub", self, other)

    def __rsub__(self, other: Any, /) -> Any:
        return self._apply("Sub", other, self)

    def __mul__(self, other: Any, /) -> Any:
        return self._apply("Mul", self, other)

    def __rmul__(self, other: Any, /) -> Any:
        return self._apply("Mul", other, self)

    def __truediv__(self, other: Any, /) -> Any:
        return self._apply("Div", self, other)

    def __rtruediv__(self, other: Any, /) -> Any:
        return self._apply("Div", other, self)

    def __neg__(self) -> Any:
        return self._apply("Neg", self)


def set_value_magic_handler(handler: Any) -> Any:
    """Set what `+`, `-`, `*` and `/` on values call, and return the previous handler.

    The handler has the methods Add, Sub, Mul, Div and Neg. None switches the operators off.
    """
    previous, _Arithmetic._magic_handler = _Arithmetic._magic_handler, handler
    return previous


def _more_precise(own: int | SymbolicDim, other: int | SymbolicDim) -> int | SymbolicDim:
    if isinstance(own, int):
        if isinstance(other, int) and other != own:
            raise ValueError(f"the sizes {own} and {other} conflict")
        return own
    return other if isinstance(other, int) or own.value is None else own


class Value(_native.Value, _Arithmetic, HasMetadata, Printable):
    """A graph input, an initializer or an output of a node. It can also exist on its own.

    Edges are references, so names matter only in a saved model. To give a value a producer, pass
    it to Node() in `outputs`.
    """

    def __init__(
        self,
        producer: Node | None = None,
        *,
        index: int | None = None,
        name: str | None = None,
        shape: Shape | None = None,
        type: Type | None = None,
        doc_string: str | None = None,
        const_value: TensorProtocol | None = None,
        metadata_props: Mapping[str, str] | None = None,
    ) -> None:
        self._init(name, type, shape, const_value)
        self._init_notes(doc_string, metadata_props)
        # The node does not list such a value, so there is no edge: it is only what is reported.
        if producer is not None:
            vars(self).update(producer=lambda: producer, index=lambda: index)

    def replace_all_uses_with(
        self, replacement: Value, /, replace_graph_outputs: bool = False
    ) -> None:
        """Make every reader read `replacement`. No name changes.

        Raises ValueError for a graph output, unless `replace_graph_outputs` is set.
        """
        self._replace_all_uses(replacement, replace_graph_outputs)

    def merge_shapes(self, other: Shape | None, /) -> None:
        """Add what `other` knows to the shape: a size beats a name, and a name beats nothing.

        Raises ValueError, and changes nothing, if the ranks or two sizes differ.
        """
        if other is None:
            return
        own = self.shape
        if own is None:
            self.shape = other.copy()
            return
        if len(own) != len(other):
            raise ValueError(f"the shapes {own} and {other} differ in rank")
        dims = [_more_precise(*pair) for pair in zip(own, other, strict=True)]
        merged = own.copy() if own.frozen else own
        for axis, dim in enumerate(dims):
            merged[axis] = dim
        self.shape = merged

    def __str__(self) -> str:
        return _printing.value_text(self)

    def __repr__(self) -> str:
        return _printing.value_repr(self)


def Input(
    name: str | None = None,
    shape: Shape | None = None,
    type: Type | None = None,
    doc_string: str | None = None,
) -> Value:
    """Deprecated: use val()."""
    warnings.warn("Input() is deprecated; use val()", DeprecationWarning, stacklevel=2)
    return Value(name=name, shape=shape, type=type, doc_string=doc_string)


_native.register("Value", Value)
_native.register("Usage", Usage)

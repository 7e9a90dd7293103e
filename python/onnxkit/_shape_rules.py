"""Shape rules that are written in Python.

Native code holds no reference to a rule, and asks for it here each time. So one that is replaced is
freed, and nothing is left to release after the interpreter has shut down.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, overload

from onnxkit import _native
from onnxkit._enums import DataType

if TYPE_CHECKING:
    from onnxkit._node import Node

Size = int | _native.Expr


class ShapeContext:
    """What a shape rule reads and writes. It raises RuntimeError once the rule has returned.

    A size is an int or a `symbolic.Expr`, which may be unknown. Inputs are numbered from 0, and of
    one that is omitted nothing is known. A `require_` method raises ShapeError if what it asks
    cannot hold, and records a condition if it may not; `what` names the sizes in those texts.
    """

    __slots__ = ("_call",)

    def __init__(self, _call: _native.RuleCall, /) -> None:
        self._call = _call

    @property
    def node(self) -> Node:
        """The node, which cannot be edited meanwhile."""
        return self._call.node()

    @property
    def opset(self) -> int:
        """The version of the operator's domain that is imported."""
        return self._call.opset()

    def has_input(self, index: int) -> bool:
        """False for an input that is omitted or past the last."""
        return self._call.has_input(index)

    def dtype(self, index: int) -> DataType | None:
        """The element type of an input, if it is known."""
        return self._call.dtype(index) or None

    @overload
    def shape(self, index: int) -> tuple[Size, ...] | None: ...
    @overload
    def shape(self, index: int, *, rank: int) -> tuple[Size, ...]: ...
    def shape(self, index: int, *, rank: int | None = None) -> tuple[Size, ...] | None:
        """The shape of an input; None if its rank is not known.

        With `rank`, another rank raises ShapeError, and an unknown one gives unknown sizes.
        """
        return self._call.shape(index, rank)

    def elements(self, index: int) -> tuple[Size, ...] | None:
        """The elements of a small input of integers, flattened. Some may be unknown."""
        return self._call.elements(index)

    def floats(self, index: int) -> tuple[float, ...] | None:
        """The elements of a small input, flattened; None unless each is a known number."""
        return self._call.floats(index)

    def attr(self, name: str, default: Any = None) -> Any:
        """The value of an attribute, else the schema's default for it, else `default`.

        References are resolved. ShapeError is raised if the node lacks one that the schema
        requires, or has it with another type.
        """
        attr = self._call.attr(name)
        return default if attr is None else attr.value

    def set_output(
        self, index: int, shape: Iterable[Size | None] | None, dtype: DataType | None = None
    ) -> None:
        """State what is certain of an output. None is unknown.

        An element type that follows from the schema need not be given. An output that the node
        lacks is passed over.
        """
        self._call.set_output(index, shape, dtype or DataType.UNDEFINED)

    def require_equal(self, a: Size, b: Size, what: str = "the sizes") -> Size:
        """Returns the better known of the two."""
        return self._call.require_equal(a, b, what)

    def require_at_least(self, a: Size, least: Size, what: str = "the size") -> None:
        """Requires `a >= least`."""
        self._call.require_at_least(a, least, what)

    def require_divisible(self, a: Size, divisor: Size, what: str = "the size") -> Size:
        """Returns the quotient."""
        return self._call.require_divisible(a, divisor, what)

    def broadcast(self, *shapes: Iterable[Size] | None) -> tuple[Size, ...] | None:
        """The shape that these give by the rules of NumPy; None if one of them is."""
        result: tuple[Size, ...] = ()
        for shape in shapes:
            if shape is not None:
                result = self._call.broadcast(result, shape)
        return None if any(shape is None for shape in shapes) else result

    def fresh_size(self, hint: str) -> Size:
        """A size that depends on the data, under a new name that starts with `hint`."""
        return self._call.fresh_size(hint)

    def explain(self, reason: str) -> None:
        """Tell the user why something is left unknown: "its scales are not constant"."""
        self._call.explain(reason)


ShapeRule = Callable[[ShapeContext], None]

# By domain, name and overload, then by version.
rules: dict[tuple[str, str, str], dict[int, ShapeRule | None]] = {}


def run(op: tuple[str, str, str], version: int, call: _native.RuleCall) -> None:
    """Native code calls this. The rule may have been unregistered since inference began."""
    rule: Callable[[ShapeContext], object] | None = rules.get(op, {}).get(version)
    if rule is not None and rule(ShapeContext(call)) is not None:
        raise TypeError(f"the shape rule of {op[1]} returned something; use set_output()")


_native.register("RuleBridge", sys.modules[__name__])

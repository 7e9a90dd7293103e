"""Dimensions that are not numbers, with onnx_ir's arithmetic."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Mapping
from typing import Any

from onnxkit._display import Printable
from onnxkit._lazy import dim_parser, sympy


class SymbolicDim(Printable):
    """A dimension that is not a number: a name, an expression, or None if nothing is known.

    It is immutable. Arithmetic is done by SymPy, which is imported on first use and takes each name
    for a positive integer. It raises ValueError for a text that is no expression. What is computed
    from an unknown dimension is unknown.
    """

    __slots__ = ("_parsed", "_value")

    def __init__(self, value: Any) -> None:
        """Take a str, None or a SymPy expression."""
        self._parsed: Any = None
        if value is not None and not isinstance(value, str):
            if "sympy" not in sys.modules or not isinstance(value, sympy.Expr):
                raise TypeError(
                    f"a symbolic dimension is a str or None, not {type(value).__name__}; "
                    "a known size goes into a Shape as a plain int"
                )
            self._parsed, value = value, str(value)
        self._value: str | None = value

    @property
    def value(self) -> str | None:
        """The name, the text of the expression, or None."""
        return self._value

    @property
    def _expr(self) -> Any:
        if self._parsed is None and self._value is not None:
            self._parsed = dim_parser.parse(self._value)
        return self._parsed

    def evaluate(self, bindings: Mapping[str, int]) -> int | SymbolicDim:
        """Put sizes in the place of names. The result is an int if it is a whole number."""
        if self._value is None:
            return SymbolicDim(None)
        names = {symbol: dim_parser.name_of(symbol) for symbol in self._expr.free_symbols}
        result = self._expr.subs({s: bindings[n] for s, n in names.items() if n in bindings})
        return int(result) if result.is_number and result.is_integer else SymbolicDim(result)

    def simplify(self) -> SymbolicDim:
        """The same size, as `sympy.simplify` writes it."""
        return self._map(sympy.simplify)

    def free_symbols(self) -> frozenset[str]:
        """The names in it."""
        symbols = () if self._value is None else self._expr.free_symbols
        return frozenset(dim_parser.name_of(symbol) for symbol in symbols)

    def _map(self, function: Callable[[Any], Any]) -> SymbolicDim:
        return SymbolicDim(None if self._value is None else function(self._expr))

    def _combine(self, other: object, function: Callable[[Any, Any], Any]) -> SymbolicDim:
        if isinstance(other, SymbolicDim):
            return self._map(lambda a: None if other._value is None else function(a, other._expr))
        if isinstance(other, int):
            return self._map(lambda a: function(a, int(other)))
        return NotImplemented  # type: ignore[no-any-return]

    def __add__(self, other: int | SymbolicDim) -> SymbolicDim:
        return self._combine(other, operator.add)

    def __radd__(self, other: int) -> SymbolicDim:
        return self._combine(other, operator.add)

    def __sub__(self, other: int | SymbolicDim) -> SymbolicDim:
        return self._combine(other, operator.sub)

    def __rsub__(self, other: int) -> SymbolicDim:
        return self._combine(other, lambda a, b: b - a)

    def __mul__(self, other: int | SymbolicDim) -> SymbolicDim:
        return self._combine(other, operator.mul)

    def __rmul__(self, other: int) -> SymbolicDim:
        return self._combine(other, operator.mul)

    def __floordiv__(self, other: int | SymbolicDim) -> SymbolicDim:
        return self._combine(other, operator.floordiv)

    def __truediv__(self, other: int | SymbolicDim) -> SymbolicDim:
        return self._combine(other, operator.truediv)

    def __rtruediv__(self, other: int) -> SymbolicDim:
        return self._combine(other, lambda a, b: b / a)

    def __mod__(self, other: int | SymbolicDim) -> SymbolicDim:
        return self._combine(other, operator.mod)

    def __neg__(self) -> SymbolicDim:
        return self._map(operator.neg)

    def __ceil__(self) -> SymbolicDim:
        return self._map(sympy.ceiling)

    def __floor__(self) -> SymbolicDim:
        return self._map(sympy.floor)

    def __trunc__(self) -> SymbolicDim:
        return self._map(lambda expr: sympy.sign(expr) * sympy.floor(abs(expr)))

    def __eq__(self, other: object) -> bool:
        name = other._value if isinstance(other, SymbolicDim) else other
        return (name is None or isinstance(name, str)) and name == self._value

    def __hash__(self) -> int:
        return hash(self._value)

    def __str__(self) -> str:
        return str(self._value)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._value!r})"

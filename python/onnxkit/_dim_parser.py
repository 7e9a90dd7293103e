"""Reads the text of a SymbolicDim as a SymPy expression. Importing this imports SymPy.

The text comes from a model, so it is never handed to `eval` or `sympify`.
"""

from __future__ import annotations

import functools
import operator
import re
from collections.abc import Callable
from typing import Any, NoReturn

import sympy

_MAX_NESTING = 64
# SymPy works a power of numbers out at once, however large it is.
_MAX_POWER_BITS = 4096

_NAME = re.compile(r"[^\W\d][\w.]*|`(?:[^`]|``)+`")
_TOKEN = re.compile(rf"\d+|{_NAME.pattern}|\*\*|//|\S")

_FUNCTIONS = {
    **dict.fromkeys(("max", "Max"), sympy.Max),
    **dict.fromkeys(("min", "Min"), sympy.Min),
    **dict.fromkeys(("mod", "Mod"), sympy.Mod),
    **{name: getattr(sympy, name) for name in ("floor", "ceiling", "sqrt", "sign", "Abs")},
}
_SUMS = {"+": operator.add, "-": operator.sub}
_PRODUCTS: dict[str, Callable[[Any, Any], Any]] = {
    "*": operator.mul,
    "/": operator.truediv,
    "//": lambda a, b: sympy.floor(a / b),
    "%": sympy.Mod,
}


def _symbol(spelling: str) -> Any:
    # A name keeps its backquotes, so that what SymPy prints can be read again.
    return sympy.Symbol(spelling, integer=True, positive=True)


def name_of(symbol: Any) -> str:
    """The name of the size that a symbol stands for."""
    spelling = str(symbol)
    return spelling[1:-1].replace("``", "`") if spelling.startswith("`") else spelling


class _Parser:
    """Operators bind as they do in Python."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._pending: list[str] = ["", *reversed(_TOKEN.findall(text))]
        self._depth = 0

    def parse(self) -> Any:
        result = self._sum()
        self._expect("")
        return result

    def _fail(self, reason: str) -> NoReturn:
        raise ValueError(f"the dimension {self._text!r} is no expression: {reason}")

    def _unexpected(self, token: str) -> NoReturn:
        self._fail(f"{token!r} is out of place" if token else "it ends too early")

    def _take(self, token: str) -> bool:
        found = self._pending[-1] == token
        if found:
            self._pending.pop()
        return found

    def _expect(self, token: str) -> None:
        if not self._take(token):
            self._unexpected(self._pending[-1])

    def _chain(self, operators: dict[str, Any], operand: Callable[[], Any]) -> Any:
        result = operand()
        while self._pending[-1] in operators:
            result = operators[self._pending.pop()](result, operand())
        return result

    def _sum(self) -> Any:
        return self._chain(_SUMS, lambda: self._chain(_PRODUCTS, self._factor))

    def _factor(self) -> Any:
        self._depth += 1
        if self._depth > _MAX_NESTING:
            self._fail("it is nested too deeply")
        result = -self._factor() if self._take("-") else self._power()
        self._depth -= 1
        return result

    def _power(self) -> Any:
        base = self._atom()
        if not self._take("**"):
            return base
        exponent = self._factor()
        numbers = base.atoms(sympy.Rational)
        bits = max((max(abs(n.p), n.q).bit_length() for n in numbers), default=1)
        if any(abs(n) * bits > _MAX_POWER_BITS for n in exponent.atoms(sympy.Rational)):
            self._fail("a power in it is too large")
        return base**exponent

    def _atom(self) -> Any:
        token = self._pending.pop()
        if token.isdecimal():
            return sympy.Integer(int(token))
        if token == "(":
            inner = self._sum()
            self._expect(")")
            return inner
        if not _NAME.fullmatch(token):
            self._unexpected(token)
        if not self._take("("):
            return _symbol(token)
        if token not in _FUNCTIONS:
            self._fail(f"{token!r} is not one of the functions {', '.join(sorted(_FUNCTIONS))}")
        arguments = [self._sum()]
        while self._take(","):
            arguments.append(self._sum())
        self._expect(")")
        try:
            return _FUNCTIONS[token](*arguments)
        except TypeError:
            self._fail(f"{token} does not take {len(arguments)} arguments")


@functools.lru_cache(maxsize=1024)
def parse(text: str) -> Any:
    """Each name stands for a positive integer. Raises ValueError."""
    return _symbol(text) if text.isidentifier() else _Parser(text).parse()

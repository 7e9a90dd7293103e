"""Replaces members of the IR's classes, for a while, with ones that report their use."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any

from onnxkit._attr import Attr
from onnxkit._containers import Attributes, GraphInitializers, GraphInterface
from onnxkit._function import Function
from onnxkit._graph import Graph
from onnxkit._model import Model
from onnxkit._native_tensors import ExternalTensor, StringTensor
from onnxkit._node import Node
from onnxkit._tensors import LazyTensor, PackedTensor, Tensor
from onnxkit._value import Value

Record = Callable[[Any, str, str | None], None]

# How each new object is described. Showing a tensor could load it.
_CONSTRUCTORS: dict[type, Callable[[Any], str | None]] = {
    **dict.fromkeys((Node, Value, Attr, Function, Model), repr),
    **dict.fromkeys(
        (Tensor, LazyTensor, PackedTensor, ExternalTensor, StringTensor), lambda _: None
    ),
    Graph: lambda graph: str(graph.name),
}
_PROPERTIES: dict[type, tuple[str, ...]] = {
    Node: ("name", "domain", "version", "op_type", "overload", "graph"),
    Value: ("name", "type", "shape", "const_value"),
    Function: ("name", "domain", "overload"),
}
_METHODS: dict[type, tuple[str, ...]] = {
    Node: ("resize_inputs", "resize_outputs", "prepend", "append"),
    Value: ("replace_all_uses_with", "merge_shapes"),
    Graph: (
        "register_initializer",
        "append",
        "extend",
        "remove",
        "insert_after",
        "insert_before",
        "sort",
    ),
}
# A view's edit is recorded for its owner: (class, where it has the owner, method, operation).
_VIEW_METHODS = (
    *(
        (GraphInterface, "_graph", name, f"{name}_io")
        for name in ("append", "extend", "insert", "pop", "remove", "clear")
    ),
    (GraphInterface, "_graph", "__setitem__", "set_io"),
    (GraphInitializers, "_graph", "__setitem__", "set_initializer"),
    (GraphInitializers, "_graph", "__delitem__", "delete_initializer"),
    (Attributes, "_owner", "__setitem__", "set_attribute"),
)


def _tap_constructor(original: Any, record: Record, describe: Callable[[Any], str | None]) -> Any:
    @functools.wraps(original)
    def construct(self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        record(self, "init", describe(self))

    return construct


def _tap_property(original: Any, record: Record, name: str) -> property:
    def show(item: Any) -> str:
        return repr(item.name if isinstance(item, Graph) else item)

    def assign(self: Any, value: Any) -> None:
        record(self, f"set_{name}", f"{show(original.__get__(self))} -> {show(value)}")
        original.__set__(self, value)

    return property(original.__get__, assign, doc=original.__doc__)


def _tap_method(original: Any, record: Record, operation: str, owner: str | None = None) -> Any:
    @functools.wraps(original)
    def call(self: Any, *args: Any, **kwargs: Any) -> Any:
        details = ", ".join([*map(repr, args), *(f"{k}={v!r}" for k, v in kwargs.items())])
        if owner is None:
            record(self, operation, details or None)
        else:
            record(getattr(self, owner), operation, f"[{type(self).__name__}] {details}".rstrip())
        return original(self, *args, **kwargs)

    return call


def _taps(record: Record) -> Iterator[tuple[type, str, Any]]:
    member = inspect.getattr_static
    for cls, describe in _CONSTRUCTORS.items():
        yield cls, "__init__", _tap_constructor(member(cls, "__init__"), record, describe)
    for cls, names in _PROPERTIES.items():
        yield from ((cls, name, _tap_property(member(cls, name), record, name)) for name in names)
    for cls, names in _METHODS.items():
        yield from ((cls, name, _tap_method(member(cls, name), record, name)) for name in names)
    for cls, owner, name, operation in _VIEW_METHODS:
        yield cls, name, _tap_method(member(cls, name), record, operation, owner)


def tapped(record: Record) -> contextlib.ExitStack:
    """Report each edit to `record` until the result is closed."""
    undo = contextlib.ExitStack()
    for cls, name, tap in list(_taps(record)):
        if name in vars(cls):
            undo.callback(setattr, cls, name, vars(cls)[name])
        else:
            undo.callback(delattr, cls, name)
        setattr(cls, name, tap)
    return undo

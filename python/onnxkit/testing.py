"""Helpers for tests of code that makes or changes models."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

__all__ = ["assert_onnx_proto_equal"]

# The lists whose order means nothing, with what identifies an entry.
_KEYS: dict[str, Callable[[Any], Any]] = {
    "opset_import": lambda opset: (opset.domain, opset.version),
    "value_info": lambda info: info.name,
    "functions": lambda function: (function.domain, function.name, function.overload),
}
_LONGEST_SHOWN = 200


def _items(message: Any, field: str, skip_initializers: bool) -> list[Any]:
    items = list(getattr(message, field))
    if field == "value_info" and skip_initializers:
        names = {tensor.name for tensor in getattr(message, "initializer", ())}
        items = [info for info in items if info.name not in names]
    return sorted(items, key=_KEYS[field]) if field in _KEYS else items


def _differences(actual: Any, expected: Any, path: str, skip_initializers: bool) -> Iterator[str]:
    if not hasattr(actual, "ListFields"):
        if actual != expected and (actual == actual or expected == expected):  # NaNs are equal.
            yield f"{path}: {repr(actual)[:_LONGEST_SHOWN]} != {repr(expected)[:_LONGEST_SHOWN]}"
        return
    for field in sorted({each.name for each, _ in actual.ListFields() + expected.ListFields()}):
        where = f"{path}.{field}"
        own, other = getattr(actual, field), getattr(expected, field)
        if not hasattr(own, "extend"):
            yield from _differences(own, other, where, skip_initializers)
            continue
        own, other = (_items(each, field, skip_initializers) for each in (actual, expected))
        key = _KEYS.get(field)
        if key and list(map(key, own)) != list(map(key, other)):
            yield f"{where}: {list(map(key, own))} != {list(map(key, other))}"
        elif len(own) != len(other):
            yield f"{where}: {len(own)} entries != {len(other)}"
        else:
            for index, (left, right) in enumerate(zip(own, other, strict=True)):
                yield from _differences(left, right, f"{where}[{index}]", skip_initializers)


def assert_onnx_proto_equal(
    actual: Any, expected: Any, ignore_initializer_value_proto: bool = False
) -> None:
    """Raise AssertionError, with the path of each difference, unless two messages are equal.

    A field that is absent equals one that holds its default, and the order of opset imports,
    functions and `value_info` does not count. `ignore_initializer_value_proto` also passes over the
    `value_info` of initializers.
    """
    kind = type(actual).__name__
    if type(actual) is not type(expected):
        raise AssertionError(f"{kind} != {type(expected).__name__}")
    if differences := list(_differences(actual, expected, kind, ignore_initializer_value_proto)):
        raise AssertionError("\n".join(["the messages differ:", *differences]))

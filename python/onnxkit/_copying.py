"""Completes a native copy with what only Python holds."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Any, TypeVar

T = TypeVar("T")
Twins = Iterable[tuple[Any, Any]]

# What the classes of this package keep in an instance, other than `meta`.
_CARRIED = ("_version", "_configurations")


def copy_python_state(twins: Twins, deep: bool) -> None:
    """Give the second of each pair the `meta` and the notes of the first."""
    for original, twin in twins:
        if original._meta:
            original._meta._copy_into(twin.meta, deep)
        for name in _CARRIED:
            if note := getattr(original, name, None):
                setattr(twin, name, note)


def deep_copy(cloned: tuple[T, Twins], memo: dict[int, Any]) -> T:
    """For __deepcopy__: where `meta` refers to a part of the original, the copy's gets its twin."""
    result, twins = cloned
    memo.update((id(original), twin) for original, twin in twins)
    copy_python_state(twins, deep=False)
    for original, twin in twins:
        if original._meta:
            twin._meta = copy.deepcopy(original._meta, memo)
    return result

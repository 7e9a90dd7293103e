"""Journals and their entries."""

from __future__ import annotations

import contextlib
import dataclasses
import datetime
import textwrap
import time
import traceback
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

from onnxkit.journaling._taps import tapped

_PACKAGE = Path(__file__).parent.parent
_LINE_WIDTH = 100

_open_journals: list[Journal] = []


@dataclasses.dataclass(frozen=True)
class JournalEntry:
    """One operation on one object, which it does not keep alive."""

    timestamp: float
    operation: str
    class_: type
    class_name: str
    ref: weakref.ref[Any] | None
    object_id: int
    stack_trace: list[traceback.FrameSummary]
    details: str | None

    @property
    def obj(self) -> Any:
        """The object, or None if it is gone."""
        return None if self.ref is None else self.ref()

    def _heading(self) -> str:
        when = datetime.datetime.fromtimestamp(self.timestamp).isoformat(" ")
        outside = (f for f in self.stack_trace[::-1] if _PACKAGE not in Path(f.filename).parents)
        frame = next(outside, None)
        where = "" if frame is None else f" at {frame.filename}:{frame.lineno} in {frame.name}"
        return f"[{when}] {self.operation} on {self.class_name}(id={self.object_id}){where}"

    def _parts(self) -> list[str]:
        subject = self.obj
        parts = [f"Object: {'<gone>' if subject is None else repr(subject)}"]
        return [*parts, f"Details: {self.details}"] if self.details else parts

    def display(self) -> None:
        """Print everything about it, with the stack."""
        stack = "".join(traceback.format_list(self.stack_trace))
        print(self._heading())
        print(textwrap.indent("\n".join([*self._parts(), "Stack:", stack]), "  "))


class Journal:
    """Records edits while its `with` block runs, in every thread. Outside one they cost nothing.

    What native code does, such as a built-in pass or the loader, is not recorded.
    """

    def __init__(self) -> None:
        self._entries: list[JournalEntry] = []
        self._hooks: list[Callable[[JournalEntry], None]] = []
        self._taps: list[contextlib.ExitStack] = []

    def __enter__(self) -> Self:
        self._taps.append(tapped(self.record))
        _open_journals.append(self)
        return self

    def __exit__(self, exc_type: object, exc_value: object, exc_tb: object) -> None:
        _open_journals.pop()
        self._taps.pop().close()

    @property
    def entries(self) -> Sequence[JournalEntry]:
        """The entries so far, oldest first."""
        return self._entries

    def record(self, obj: Any, operation: str, details: str | None = None) -> None:
        """Add an entry, and pass it to each hook."""
        stack = traceback.extract_stack()
        while stack and Path(stack[-1].filename).parent == Path(__file__).parent:
            stack.pop()
        ref = None if obj is None else weakref.ref(obj)
        entry = JournalEntry(
            time.time(), operation, type(obj), type(obj).__name__, ref, id(obj), stack, details
        )
        self._entries.append(entry)
        for hook in self._hooks:
            hook(entry)

    def add_hook(self, hook: Callable[[JournalEntry], None]) -> None:
        """Have `hook` called with each new entry."""
        self._hooks.append(hook)

    def clear_hooks(self) -> None:
        """Remove every hook."""
        self._hooks.clear()

    def display(self) -> None:
        """Print each entry in short."""
        for entry in self._entries:
            print(entry._heading())
            for part in entry._parts():
                line = " ".join(part.split())
                print(f"  {line[:_LINE_WIDTH]}{'...' if len(line) > _LINE_WIDTH else ''}")


def get_current_journal() -> Journal | None:
    """The innermost journal that is recording, or None."""
    return _open_journals[-1] if _open_journals else None

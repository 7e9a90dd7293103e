"""Edits of a model's interface and description."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from onnxkit import _native

if TYPE_CHECKING:
    from onnxkit._model import Model


@dataclass(frozen=True)
class EditNote:
    """A node that a change of sizes bears on, and what was done or is wrong."""

    node: str
    message: str


@dataclass(frozen=True)
class EditResult:
    """What `edit` did. `unrepaired` is empty unless it was forced."""

    repaired: tuple[EditNote, ...]
    unrepaired: tuple[EditNote, ...]
    warnings: tuple[str, ...]


def _names(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def edit(
    model: Model,
    *,
    rename: Mapping[str, str] | None = None,
    add_outputs: str | Iterable[str] = (),
    drop_outputs: str | Iterable[str] = (),
    metadata: Mapping[str, str | None] | None = None,
    strip_docs: bool = False,
    input_shapes: Mapping[str, Sequence[int | str | None]] | None = None,
    dims: Mapping[str, int | str] | None = None,
    batch: int | str | None = None,
    force: bool = False,
) -> EditResult:
    """Change a model's inputs, outputs, sizes or metadata, as `onnxkit edit` does.

    Every name is the one from before the edit. When a fixed batch size changes, the nodes that
    rely on it are repaired.

    Args:
        model: What to edit, in place.
        rename: New names for inputs and outputs, given all at once.
        add_outputs: Values of the main graph to make outputs.
        drop_outputs: Outputs to drop, with what only they need.
        metadata: Entries of the model's metadata. None removes one.
        strip_docs: Clear doc strings, and all metadata but the model's own.
        input_shapes: Numbers or names, by the name of an input. None leaves an axis as it is.
        dims: A number or a name for each dimension of that name.
        batch: A number or a name for the first axis of every input.
        force: Edit the model even if some nodes cannot be repaired.

    Raises:
        ValueError: A name is unknown, the arguments contradict each other, or nodes cannot be
            repaired. Nothing changed.
    """
    applied, repaired, unrepaired, warnings = _native.edit_model(
        model,
        {
            "rename": dict(rename or {}).items(),
            "add_outputs": _names(add_outputs),
            "drop_outputs": _names(drop_outputs),
            "metadata": dict(metadata or {}).items(),
            "strip_docs": strip_docs,
            "input_shapes": dict(input_shapes or {}).items(),
            "dims": dict(dims or {}).items(),
            "batch": batch,
            "force": force,
        },
    )
    if not applied:
        faults = "".join(f"\n  {node}: {message}" for node, message in unrepaired)
        raise ValueError(f"these nodes cannot be repaired; force=True edits anyway:{faults}")
    return EditResult(
        tuple(EditNote(*note) for note in repaired),
        tuple(EditNote(*note) for note in unrepaired),
        warnings,
    )

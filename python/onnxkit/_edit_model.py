"""Edits of a model's interface and description."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from onnxkit import _native
from onnxkit._shape import dim_to_native

if TYPE_CHECKING:
    from onnxkit._model import Model
    from onnxkit._symbolic_dim import SymbolicDim

    Size = int | str | SymbolicDim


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


def _size(size: Size | None) -> int | str | None:
    if isinstance(size, float):  # A Shape would cut it to an int.
        raise TypeError(f"a size is a whole number or a name, not {size}")
    return dim_to_native(size)


def _sizes(shape: Iterable[Size | None]) -> list[int | str | None]:
    if isinstance(shape, str):
        raise TypeError(f"a shape is a list of sizes, not the string {shape!r}")
    return [_size(size) for size in shape]


def edit(
    model: Model,
    *,
    rename: Mapping[str, str] | None = None,
    add_outputs: str | Iterable[str] = (),
    drop_outputs: str | Iterable[str] = (),
    metadata: Mapping[str, str | None] | None = None,
    strip_docs: bool = False,
    input_shapes: Mapping[str, Iterable[Size | None]] | None = None,
    dims: Mapping[str, Size] | None = None,
    batch: Size | None = None,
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
            "input_shapes": [
                (name, _sizes(shape)) for name, shape in dict(input_shapes or {}).items()
            ],
            "dims": [(name, _size(size)) for name, size in dict(dims or {}).items()],
            "batch": _size(batch),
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

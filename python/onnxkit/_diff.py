"""What differs between two models."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

from onnxkit import _native
from onnxkit._io import as_model
from onnxkit._model import Model
from onnxkit._paths import PathLike

_Change: TypeAlias = Literal["added", "removed", "changed"]


@dataclasses.dataclass(frozen=True)
class PropertyDiff:
    """One property, such as "input x" or "attribute axis". A side that lacks it has None."""

    change: _Change
    what: str
    a: str | None
    b: str | None


@dataclasses.dataclass(frozen=True)
class NodeDiff:
    """A node that one model lacks, or whose `details` differ.

    `where` is empty in the main graph. A name is the node's, or else its first output's.
    """

    change: _Change
    where: str
    op_a: str | None
    name_a: str | None
    op_b: str | None
    name_b: str | None
    details: tuple[PropertyDiff, ...]


@dataclasses.dataclass(frozen=True)
class WeightDiff:
    """An initializer, or the tensor in a node's attribute.

    Of the `elements` that were compared, `differing` are beyond the tolerance. `largest_at` counts
    in the flattened tensor. `largest_difference` is infinite where only one side is NaN, and None
    for strings and if nothing could be compared.
    """

    change: _Change
    where: str
    name_a: str | None
    type_a: str | None
    name_b: str | None
    type_b: str | None
    elements: int
    differing: int
    largest_difference: float | None
    largest_at: int | None


@dataclasses.dataclass(frozen=True)
class ModelDiff:
    """What diff() found. Its texts are not escaped."""

    same: bool
    signature: tuple[PropertyDiff, ...]
    properties: tuple[PropertyDiff, ...]
    nodes: tuple[NodeDiff, ...]
    weights: tuple[WeightDiff, ...]
    metadata: tuple[PropertyDiff, ...]
    same_nodes: int
    same_weights: int
    tolerated_weights: int
    largest_difference: float

    def __bool__(self) -> bool:
        """True if the models differ, as a list of differences would be."""
        return not self.same


def _properties(entries: Iterable[Any]) -> tuple[PropertyDiff, ...]:
    return tuple(PropertyDiff(*entry) for entry in entries)


def _node(entry: Any) -> NodeDiff:
    change, where, op_a, name_a, op_b, name_b, details = entry
    return NodeDiff(change, where, op_a, name_a, op_b, name_b, _properties(details))


def diff(
    a: Model | PathLike, b: Model | PathLike, *, atol: float | None = None, metadata: bool = False
) -> ModelDiff:
    """List what differs between two models, as `onnxkit diff` does.

    Nodes and weights are matched by structure, so inner names and the order of nodes do not count.

    Args:
        a: A model, which is not changed, or its file.
        b: The other. What only this one has is "added".
        atol: Weights count as equal if no element differs by more.
        metadata: Whether doc strings and metadata make the models differ. They are always listed.
    """
    same, signature, properties, nodes, weights, notes, *totals = _native.diff(
        as_model(a), as_model(b), atol, metadata
    )
    return ModelDiff(
        same,
        _properties(signature),
        _properties(properties),
        tuple(map(_node, nodes)),
        tuple(WeightDiff(*entry) for entry in weights),
        _properties(notes),
        *totals,
    )

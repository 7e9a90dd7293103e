"""Type and shape inference."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping

from onnxkit import _native
from onnxkit._model import Model
from onnxkit._node import Node
from onnxkit._symbolic_dim import SymbolicDim
from onnxkit._value import Value

InputShapes = Mapping[str, Iterable[int | SymbolicDim | None]]


@dataclasses.dataclass(frozen=True)
class SizeCondition:
    """Something that the sizes must satisfy, such as "seq <= 512", and the first node to need it.

    The model fails at sizes that break it. If it `is_assumed`, the model may run there instead,
    with other shapes than those inferred.
    """

    text: str
    node: Node | None
    is_assumed: bool


@dataclasses.dataclass(frozen=True)
class ShapeGap:
    """A place where knowledge was lost: an output of `node`, or without one an input of the model.

    `affected` counts the activations that are unresolved because of it.
    """

    value: Value | None
    node: Node | None
    reason: str
    affected: int


@dataclasses.dataclass(frozen=True)
class ShapeConflict:
    """A node that cannot run at any size. In a function, `calls` lead to it, outermost first."""

    node: Node | None
    calls: tuple[Node, ...]
    message: str


@dataclasses.dataclass(frozen=True)
class InferenceResult:
    """What infer_shapes() found.

    The activations are the outputs of the nodes of the main graph and its subgraphs. One is
    resolved if its type and rank are known and each dimension is a number or an expression of
    names. `fresh_names` were made up for sizes that depend on data.
    """

    modified: bool
    activation_count: int
    resolved_count: int
    conditions: tuple[SizeCondition, ...]
    gaps: tuple[ShapeGap, ...]
    conflicts: tuple[ShapeConflict, ...]
    fresh_names: tuple[str, ...]


def _pin(size: int | SymbolicDim | None) -> int:
    if not isinstance(size, SymbolicDim):
        return -1 if size is None else size
    if size.value is not None:
        raise TypeError(f"a size is pinned to a number, not to {size.value!r}")
    return -1


def pins_to_native(
    input_shapes: InputShapes | None, dims: Mapping[str, int] | None
) -> _native._Pins:
    """The sizes in the form that native code takes."""
    shapes = [(name, list(map(_pin, shape))) for name, shape in dict(input_shapes or {}).items()]
    return shapes, list(dict(dims or {}).items())


def infer_shapes(
    model: Model, *, input_shapes: InputShapes | None = None, dims: Mapping[str, int] | None = None
) -> InferenceResult:
    """Infer types and shapes, and declare them in the model, as `onnxkit shapes` does.

    Only the declared inputs are trusted, and only small tensors are read. A node that cannot run is
    listed in the result, and raises nothing.

    Args:
        model: What to annotate, in place.
        input_shapes: Sizes to pin, by the name of an input. None or -1 leaves a dimension open.
        dims: Sizes to pin, by the name of a dimension.

    Raises:
        ValueError: A pin names nothing, or contradicts the model or another pin. Nothing changed.
    """
    modified, total, resolved, conditions, gaps, conflicts, fresh_names = _native.infer_shapes(
        model, pins_to_native(input_shapes, dims)
    )
    return InferenceResult(
        modified,
        total,
        resolved,
        tuple(SizeCondition(*entry) for entry in conditions),
        tuple(ShapeGap(*entry) for entry in gaps),
        tuple(ShapeConflict(*entry) for entry in conflicts),
        fresh_names,
    )

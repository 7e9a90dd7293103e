"""The whole native pipeline."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping

from onnxkit import _native
from onnxkit._check import Problem
from onnxkit._inference import InputShapes, pins_to_native
from onnxkit._model import Model
from onnxkit.passes import PassResult


@dataclasses.dataclass(frozen=True)
class PassStatistics:
    """What one pass did, summed over the times that it ran."""

    name: str
    runs: int
    changes: int
    seconds: float


@dataclasses.dataclass
class OptimizeResult(PassResult):
    """The model, whether it changed, and an entry for each pass in the order of their first run.

    `warnings` are the errors that check() finds in the result, and that the input had already.
    """

    statistics: tuple[PassStatistics, ...]
    warnings: tuple[Problem, ...]


def optimize(
    model: Model,
    *,
    passes: Iterable[str] | None = None,
    skip: Iterable[str] = (),
    input_shapes: InputShapes | None = None,
    dims: Mapping[str, int] | None = None,
) -> OptimizeResult:
    """Clean a model in place, keeping its interface and its results, as `onnxkit optimize` does.

    Args:
        model: What to clean.
        passes: Names of passes to repeat in order until nothing changes, in place of the defaults.
        skip: Names of passes to leave out.
        input_shapes: Sizes to pin, by the name of an input. None or -1 leaves a dimension open.
        dims: Sizes to pin, by the name of a dimension.

    Raises:
        ValueError: A pass is unknown or a pin is wrong. Nothing changed.
        PassError: A pass failed or the result is not valid. The model must then not be used.
    """
    if isinstance(passes, str) or isinstance(skip, str):
        raise TypeError("`passes` and `skip` are lists of names, not single strings")
    modified, statistics, warnings = _native.optimize(
        model, passes, skip, pins_to_native(input_shapes, dims)
    )
    model._bind_device_configurations()
    return OptimizeResult(
        model,
        modified,
        tuple(PassStatistics(*entry) for entry in statistics),
        tuple(Problem(*entry) for entry in warnings),
    )

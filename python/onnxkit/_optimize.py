"""The whole native pipeline."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable

from onnxkit import _native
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
    """The model, whether it changed, and an entry for each pass in the order of their first run."""

    statistics: tuple[PassStatistics, ...]


def optimize(
    model: Model, *, passes: Iterable[str] | None = None, skip: Iterable[str] = ()
) -> OptimizeResult:
    """Clean a model in place, keeping its interface and its results, as `onnxkit optimize` does.

    `passes` names those to run, in order and until nothing changes, in place of the defaults.
    `skip` names those to leave out. An unknown name raises ValueError before any change. PassError
    is raised if a pass fails or the result is not valid, and the model must then not be used.
    """
    if isinstance(passes, str) or isinstance(skip, str):
        raise TypeError("`passes` and `skip` are lists of names, not single strings")
    modified, statistics = _native.optimize(model, passes, skip, ([], []))[:2]
    model._bind_device_configurations()
    return OptimizeResult(model, modified, tuple(PassStatistics(*entry) for entry in statistics))

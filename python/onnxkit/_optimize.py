"""The whole native pipeline."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from onnxkit import _native
from onnxkit._check import Problem
from onnxkit._inference import InputShapes, pins_to_native
from onnxkit._model import Model
from onnxkit.passes import PassResult

if TYPE_CHECKING:
    from onnxkit.runtime import VerifyOptions, VerifyResult


@dataclasses.dataclass(frozen=True)
class PassStatistics:
    """What one pass did, summed over the times that it ran."""

    name: str
    runs: int
    changes: int
    seconds: float


@dataclasses.dataclass(frozen=True)
class UnfoldedNode:
    """A node that has only constant inputs, and why it stays."""

    node: str
    reason: str


@dataclasses.dataclass(frozen=True)
class RewriteReport:
    """How often each rule applied. The last rule and node are set if rewriting stopped early."""

    rules: Mapping[str, int]
    unfolded: tuple[UnfoldedNode, ...]
    stopped_early: bool
    last_rule: str | None
    last_node: str | None


@dataclasses.dataclass
class OptimizeResult(PassResult):
    """The model, whether it changed, and an entry for each pass in the order of their first run.

    `warnings` are the errors that check() finds in the result, and that the input had already.
    `verification` is None unless it was asked for.
    """

    statistics: tuple[PassStatistics, ...]
    warnings: tuple[Problem, ...]
    rewrite: RewriteReport
    verification: VerifyResult | None = None


def optimize(
    model: Model,
    *,
    passes: Iterable[str] | None = None,
    skip: Iterable[str] = (),
    enable: Iterable[str] = (),
    fold_limit: int | None = None,
    max_rewrites: int | None = None,
    input_shapes: InputShapes | None = None,
    dims: Mapping[str, int] | None = None,
    verify: bool | VerifyOptions = False,
) -> OptimizeResult:
    """Simplify a model in place, keeping its interface and its results, like `onnxkit optimize`.

    Args:
        model: What to simplify.
        passes: Names of passes to repeat in order until nothing changes, in place of the defaults.
        skip: Names of passes and of rules to leave out.
        enable: Names of rules to apply that are no default.
        fold_limit: How many bytes new constants may add to the model.
        max_rewrites: Stops after this many rewrites, to find a wrong one.
        input_shapes: Sizes to pin, by the name of an input. None or -1 leaves a dimension open.
        dims: Sizes to pin, by the name of a dimension.
        verify: Whether to try it on a copy first, and compare the two on ONNX Runtime. A dict has
            the options of runtime.verify().

    Raises:
        ValueError: A name is unknown or a pin is wrong. Nothing changed.
        runtime.VerificationError: The results would differ. Nothing changed.
        PassError: A pass failed or the result is not valid. The model must then not be used.
    """
    if any(isinstance(names, str) for names in (passes, skip, enable)):
        raise TypeError("`passes`, `skip` and `enable` are lists of names, not single strings")
    pins = pins_to_native(input_shapes, dims)
    chosen = None if passes is None else tuple(passes)
    arguments = (chosen, tuple(skip), pins, tuple(enable), fold_limit, max_rewrites)
    verification = None
    if verify or isinstance(verify, Mapping):
        # The pipeline is deterministic. Running it again keeps the caller's nodes and values.
        from onnxkit.runtime._verify import verify_optimization  # noqa: PLC0415

        options: VerifyOptions = verify if isinstance(verify, Mapping) else {}
        verification = verify_optimization(model, arguments, options)
    modified, statistics, warnings, rewrite = _native.optimize(model, arguments)
    rules, unfolded, stopped_early, last_rule, last_node = rewrite
    model._bind_device_configurations()
    return OptimizeResult(
        model,
        modified,
        tuple(PassStatistics(*entry) for entry in statistics),
        tuple(Problem(*entry) for entry in warnings),
        RewriteReport(
            dict(rules),
            tuple(UnfoldedNode(*entry) for entry in unfolded),
            stopped_early,
            last_rule,
            last_node,
        ),
        verification,
    )

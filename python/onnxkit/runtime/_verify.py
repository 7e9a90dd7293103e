"""Made-up inputs, and comparing models by running them. All texts are safe to print."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict, Unpack

from onnxkit import _native
from onnxkit._errors import PassError
from onnxkit._inference import InputShapes, pins_to_native
from onnxkit._io import as_model
from onnxkit._model import Model
from onnxkit._paths import PathLike
from onnxkit.runtime import _session
from onnxkit.runtime._library import library
from onnxkit.runtime._session import Feeds, Providers


class VerifyOptions(TypedDict, total=False):
    """How models are compared.

    Attributes:
        inputs: One set of inputs, or several. Without any, they are made up.
        sets: How many sets to make up, at different sizes. By default 3.
        seed: For those that are made up.
        input_shapes: Sizes for them, by the name of an input.
        dims: Sizes for them, by the name of a dimension.
        rtol: Floats agree if |a - b| <= atol + rtol * |a|. By default it follows from the type.
        atol: By default it follows from the type and from the magnitude of the tensor.
        providers: As for a Session.
        threads: As for a Session.
    """

    inputs: Feeds | Iterable[Feeds]
    sets: int
    seed: int
    input_shapes: InputShapes
    dims: Mapping[str, int]
    rtol: float
    atol: float
    providers: Providers
    threads: int


@dataclasses.dataclass(frozen=True)
class Comparison:
    """One value of both models, on one set of inputs. `detail` says how they differ.

    It is not compared `by_value` if it is random, empty or all NaN, or if rounding alone moves it.
    """

    name: str
    agrees: bool
    largest_difference: float
    detail: str
    by_value: bool


@dataclasses.dataclass(frozen=True)
class VerifiedRun:
    """One set of inputs. `failure` is why the second model did not run where the first did."""

    sizes: str
    outputs: tuple[Comparison, ...]
    failure: str | None


@dataclasses.dataclass(frozen=True)
class Divergence:
    """The first value that differs, and its producer in each model.

    `first_name` is what the first model calls it. If both nodes have one operator, `constant` is
    one that only the second reads.
    """

    value: Comparison
    first_node: str
    second_node: str
    first_name: str
    constant: str | None


@dataclasses.dataclass(frozen=True)
class VerifyResult:
    """What verify() found. It is true if the interfaces and all that was compared agree.

    Without `compared_values` that says nothing of the numbers. `notes` are changes that are no
    difference, such as a weight that moves no output beyond the tolerance.
    """

    is_same: bool
    interface_differences: tuple[str, ...]
    runs: tuple[VerifiedRun, ...]
    divergence: Divergence | None
    not_compared: tuple[str, ...]
    notes: tuple[str, ...]
    compared_values: bool

    def __bool__(self) -> bool:
        return self.is_same

    def __str__(self) -> str:
        lines = ["the models agree" if self else "the models differ", *self.interface_differences]
        for run in self.runs:
            place = f" (at {run.sizes})" if run.sizes else ""
            if run.failure:
                lines.append(f"the second does not run{place}: {run.failure}")
            lines += [f"{o.name}{place}: {o.detail}" for o in run.outputs if not o.agrees]
        if first := self.divergence:
            lines.append(f"the first value to differ is {first.value.name}, of {first.second_node}")
        lines += [*self.notes, *(f"not compared: {each}" for each in self.not_compared)]
        if self and not self.compared_values:
            lines.append("no values were compared")
        return "\n  ".join(lines)


@dataclasses.dataclass(frozen=True)
class Culprit:
    """A pass, or a rule with its node and the number of the rewrite, as `max_rewrites` counts."""

    name: str
    rewrite: int | None
    node: str | None


class VerificationError(PassError):
    """Optimizing would have changed the model's results, so it was left as it was."""

    def __init__(self, result: VerifyResult, culprit: Culprit | None) -> None:
        super().__init__(result, culprit)
        self.result = result
        self.culprit = culprit

    def __str__(self) -> str:
        cause = self.culprit.name if self.culprit else "optimizing"
        place = f" at {self.culprit.node}" if self.culprit and self.culprit.node else ""
        return f"after {cause}{place}, {self.result}"


class Settings:
    """What native code reads."""

    def __init__(self, options: VerifyOptions) -> None:
        if unknown := options.keys() - VerifyOptions.__annotations__.keys():
            raise TypeError(f"unknown options of verification: {', '.join(sorted(unknown))}")
        inputs = options.get("inputs", ())
        self.inputs = [inputs] if isinstance(inputs, Mapping) else inputs
        self.sets = options.get("sets", 3)
        self.seed = options.get("seed", 0)
        self.pins = pins_to_native(options.get("input_shapes"), options.get("dims"))
        self.rtol = _tolerance(options.get("rtol"))
        self.atol = _tolerance(options.get("atol"))
        providers = _session.providers_to_native(options.get("providers"))
        self.session = _session.Settings(providers, options.get("threads", 0))


def _tolerance(number: float | None) -> float | None:
    if number is not None and not number >= 0:
        raise ValueError(f"a tolerance is 0 or more, not {number}")
    return number


def _result(verdict: _native._Verdict) -> VerifyResult:
    is_same, interface_differences, runs, first, not_compared, notes, compared_values = verdict
    return VerifyResult(
        is_same,
        interface_differences,
        tuple(
            VerifiedRun(sizes, tuple(Comparison(*each) for each in outputs), failure)
            for sizes, outputs, failure in runs
        ),
        None if first is None else Divergence(Comparison(*first[0]), *first[1:]),
        not_compared,
        notes,
        compared_values,
    )


def generate_inputs(
    model: Model | PathLike,
    *,
    seed: int = 0,
    variant: int = 0,
    input_shapes: InputShapes | None = None,
    dims: Mapping[str, int] | None = None,
    given: Feeds | None = None,
) -> dict[str, Any]:
    """Valid values for the inputs that have no default. It does not need ONNX Runtime.

    Indices lie within the table that they select from, and masks are ones.

    Args:
        model: A model or its file.
        seed: The same one gives the same values on every machine.
        variant: Each number gives other sizes for those that are open.
        input_shapes: Sizes to use, by the name of an input. None or -1 leaves a dimension open.
        dims: Sizes to use, by the name of a dimension.
        given: Values to keep. The others are made to fit them.
    """
    pins, kept = pins_to_native(input_shapes, dims), dict(given or {})
    return kept | _native.generate_inputs(as_model(model), seed, pins, variant, kept)


def verify(
    first: Model | PathLike, second: Model | PathLike, **options: Unpack[VerifyOptions]
) -> VerifyResult:
    """Compare two models' interfaces and results, as `onnxkit verify` does.

    Raises OnnxRuntimeError if the first model runs on none of the inputs.
    """
    settings = Settings(options)
    library()
    return _result(_native.verify(as_model(first), as_model(second), settings))


def verify_optimization(
    model: Model, arguments: _native._OptimizeArguments, options: VerifyOptions
) -> VerifyResult:
    """Optimize a copy, and raise VerificationError if it differs."""
    settings = Settings(options)
    library()
    verdict, found = _native.verify_optimization(model, arguments, settings)
    result = _result(verdict)
    if not result:
        culprit = None if found is None else Culprit(*found)
        raise VerificationError(result, culprit)
    return result

"""The checker."""

from __future__ import annotations

import dataclasses
from typing import Literal

from onnxkit import _native
from onnxkit._io import as_model
from onnxkit._model import Model
from onnxkit._paths import PathLike


@dataclasses.dataclass(frozen=True)
class Problem:
    """One thing that is wrong with a model. Its texts are escaped, so they are safe to print.

    `path` is the way to it, such as "graph 'main' > If node 'a' > then_branch". `rule` and
    `category` never change, unlike `message`. If it is about a node, `op` is the operator and
    `node` the name of the node or else of its first output.
    """

    path: str
    message: str
    severity: Literal["error", "warning"]
    rule: str
    category: str
    op: str | None
    node: str | None

    def __str__(self) -> str:
        return f"{self.path}: {self.message} [{self.rule}]"


@dataclasses.dataclass(frozen=True)
class CheckResult:
    """What check() found. It is true if the model is valid."""

    problems: tuple[Problem, ...]

    @property
    def errors(self) -> tuple[Problem, ...]:
        """The problems that make the model invalid."""
        return tuple(each for each in self.problems if each.severity == "error")

    @property
    def warnings(self) -> tuple[Problem, ...]:
        """The parts that are doubtful or could not be checked."""
        return tuple(each for each in self.problems if each.severity == "warning")

    @property
    def valid(self) -> bool:
        """Whether there are no errors."""
        return not self.errors

    def __bool__(self) -> bool:
        return self.valid


def check(
    model: Model | PathLike, *, types_and_shapes: bool = True, external_data: bool = True
) -> CheckResult:
    """List every problem of a model, as `onnxkit check` does. It reads no weights.

    Args:
        model: A model, which is not changed, or its file. For a file that cannot be loaded at all,
            this raises what load() does.
        types_and_shapes: Whether to infer them, to check the nodes and declarations against them.
        external_data: Whether to see that each data file is allowed and long enough.
    """
    found = _native.check(as_model(model), types_and_shapes, external_data)
    return CheckResult(tuple(Problem(*entry) for entry in found))

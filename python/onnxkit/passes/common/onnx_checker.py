"""Checks a model against the ONNX specification."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Any, Literal

from onnxkit._check import Problem, check
from onnxkit._model import Model
from onnxkit.passes import PassBase, PassResult

__all__ = ["CheckerPass", "ValidationError"]

_MOST_QUOTED = 5


class ValidationError(Exception):
    """CheckerPass refuses a model, for the `problems` listed here.

    Where the onnx package is installed, what the pass raises is also an
    `onnx.checker.ValidationError` and an `onnx.shape_inference.InferenceError`.
    """

    # The onnx package's name for the rule. Ours are in `problems`.
    code = None

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        lines = ["the model is not valid:", *map(str, self.problems[:_MOST_QUOTED])]
        if len(self.problems) > _MOST_QUOTED:
            lines.append(f"and {len(self.problems) - _MOST_QUOTED} more")
        super().__init__("\n  ".join(lines))

    def __reduce__(self) -> tuple[Any, ...]:
        return _refusal, (self.problems,)


@functools.cache
def _error_class() -> type[ValidationError]:
    try:
        import onnx  # noqa: PLC0415 (it is optional, and slow to import)
    except ImportError:
        return ValidationError
    bases = ValidationError, onnx.checker.ValidationError, onnx.shape_inference.InferenceError
    return type(ValidationError.__name__, bases, {"__module__": __name__})


def _refusal(problems: Iterable[Problem]) -> ValidationError:
    return _error_class()(problems)


class CheckerPass(PassBase):
    """Runs `onnxkit.check`, and raises ValidationError if it finds errors.

    As in onnx_ir, nodes may share a name, and data files are not looked for.

    Args:
        full_check: Whether to infer types and shapes, and check against them.
        skip_opset_compatibility_check: Whether an operator in a function may differ between the
            function's opset and the model's.
        check_custom_domain: Whether to refuse an operator of another domain that has no schema.
    """

    def __init__(
        self,
        full_check: bool = False,
        skip_opset_compatibility_check: bool = False,
        check_custom_domain: bool = False,
    ) -> None:
        self.full_check = full_check
        self.skip_opset_compatibility_check = skip_opset_compatibility_check
        self.check_custom_domain = check_custom_domain

    @property
    def in_place(self) -> Literal[True]:
        """Always."""
        return True

    @property
    def changes_input(self) -> Literal[False]:
        """Never."""
        return False

    def call(self, model: Model) -> PassResult:
        """Check the model."""
        result = check(model, types_and_shapes=self.full_check, external_data=False)
        if refused := [problem for problem in result.problems if self._refuses(problem)]:
            raise _refusal(refused)
        return PassResult(model, False)

    def _refuses(self, problem: Problem) -> bool:
        match problem.rule:
            case "node-name":
                return False
            case "function-opset":
                return not self.skip_opset_compatibility_check
            case "unchecked-operator":
                return self.check_custom_domain
        return problem.severity == "error"

"""Replaces calls of functions with their bodies."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

from onnxkit import _native
from onnxkit._containers import OperatorIdentifier
from onnxkit._copying import copy_python_state
from onnxkit._function import Function
from onnxkit._model import Model
from onnxkit.passes import InPlacePass, PassResult

__all__ = ["InlinePass", "InlinePassResult"]


@dataclasses.dataclass
class InlinePassResult(PassResult):
    """`id_count` has how often each function was called by the main graph or a kept function."""

    id_count: dict[OperatorIdentifier, int]


class InlinePass(InPlacePass):
    """Inlines the functions that `criteria` accepts, by default all, and removes them.

    `criteria` is asked once for each function, and cannot edit the model. A call stays if inlining
    could change its meaning, as under another opset version. Recursion is a PreconditionError.
    """

    def __init__(self, criteria: Callable[[Function], bool] | None = None) -> None:
        self.criteria = criteria

    def call(self, model: Model) -> InlinePassResult:
        """Run the native pass."""
        modified, heirs, counts = _native.inline_functions(model, self.criteria)
        copy_python_state(heirs, deep=False)
        model._bind_device_configurations()
        called = {function: count for function, count in counts if count}
        return InlinePassResult(model, modified, called)

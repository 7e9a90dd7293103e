"""Moves constants between nodes, initializers and inputs."""

from __future__ import annotations

from onnxkit import _native
from onnxkit._copying import copy_python_state
from onnxkit._model import Model
from onnxkit.passes import InPlacePass, PassResult
from onnxkit.passes.common._limits import as_count

__all__ = [
    "AddInitializersToInputsPass",
    "LiftConstantsToInitializersPass",
    "LiftSubgraphInitializersToMainGraphPass",
    "RemoveInitializersFromInputsPass",
]


class LiftConstantsToInitializersPass(InPlacePass):
    """Turns Constant nodes of at least `size_limit` elements into initializers.

    Those given as `value_int`, `value_floats` and the like need `lift_all_constants`. It leaves out
    functions, graph outputs, and models before IR version 4, whose initializers must be inputs.
    """

    def __init__(self, lift_all_constants: bool = False, size_limit: int = 16) -> None:
        self.lift_all_constants = lift_all_constants
        self.size_limit = size_limit

    def call(self, model: Model) -> PassResult:
        """Run the native pass."""
        limit = as_count(self.size_limit)
        modified, heirs = _native.lift_constants(model, self.lift_all_constants, limit)
        copy_python_state(heirs, deep=False)
        return PassResult(model, modified)


class LiftSubgraphInitializersToMainGraphPass(InPlacePass):
    """Moves initializers from subgraphs to the main graph, and renames those whose names clash."""

    def call(self, model: Model) -> PassResult:
        """Run the native pass."""
        return PassResult(model, _native.lift_subgraph_initializers(model))


class AddInitializersToInputsPass(InPlacePass):
    """Lists the main graph's initializers as inputs, so that a caller can override them."""

    def call(self, model: Model) -> PassResult:
        """Run the native pass."""
        return PassResult(model, _native.run_pass(model, "add-initializers-to-inputs"))


class RemoveInitializersFromInputsPass(InPlacePass):
    """Takes initializers out of the inputs, and raises the IR version to 4 if that needs it."""

    def call(self, model: Model) -> PassResult:
        """Run the native pass."""
        return PassResult(model, _native.run_pass(model, "remove-initializers-from-inputs"))

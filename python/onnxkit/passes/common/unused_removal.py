"""Removes what nothing uses."""

from __future__ import annotations

from onnxkit import _native
from onnxkit._model import Model
from onnxkit.passes import InPlacePass, PassResult

__all__ = ["RemoveUnusedFunctionsPass", "RemoveUnusedNodesPass", "RemoveUnusedOpsetsPass"]


class RemoveUnusedNodesPass(InPlacePass):
    """Removes nodes, optional outputs and initializers of the main graph that nothing reads."""

    def call(self, model: Model) -> PassResult:
        """Run the native pass."""
        return PassResult(model, _native.remove_unused_nodes(model))


class RemoveUnusedFunctionsPass(InPlacePass):
    """Removes functions that the main graph does not reach."""

    def call(self, model: Model) -> PassResult:
        """Run the native pass."""
        return PassResult(model, _native.run_pass(model, "remove-unused-functions"))


class RemoveUnusedOpsetsPass(InPlacePass):
    """Removes opset imports that no node needs; with `process_functions`, in functions too."""

    def __init__(self, process_functions: bool = True) -> None:
        self.process_functions = process_functions

    def call(self, model: Model) -> PassResult:
        """Run the native pass."""
        return PassResult(model, _native.remove_unused_opsets(model, self.process_functions))

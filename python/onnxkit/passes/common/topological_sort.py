"""Puts nodes in order."""

from __future__ import annotations

from onnxkit import _native
from onnxkit._model import Model
from onnxkit.passes import InPlacePass, PassResult

__all__ = ["TopologicalSortPass"]


class TopologicalSortPass(InPlacePass):
    """Puts each node after those that it reads, in every graph. A cycle raises ValueError."""

    def call(self, model: Model) -> PassResult:
        """Run the native pass."""
        return PassResult(model, _native.run_pass(model, "sort-topologically"))

"""Removes nodes that only copy."""

from __future__ import annotations

from onnxkit import _native
from onnxkit._model import Model
from onnxkit.passes import InPlacePass, PassResult

__all__ = ["IdentityEliminationPass"]


class IdentityEliminationPass(InPlacePass):
    """Removes Identity nodes, except those that the names of a graph's interface need."""

    def call(self, model: Model) -> PassResult:
        """Run the native pass."""
        return PassResult(model, _native.eliminate_identities(model))

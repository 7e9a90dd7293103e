"""Merges repeated computations."""

from __future__ import annotations

from onnxkit import _native
from onnxkit._model import Model
from onnxkit.passes import InPlacePass, PassResult
from onnxkit.passes.common._limits import as_count

__all__ = ["CommonSubexpressionEliminationPass"]


class CommonSubexpressionEliminationPass(InPlacePass):
    """Merges nodes of the main graph that compute the same thing from the same values.

    A node with a tensor of more than `size_limit` elements in an attribute is left alone.
    """

    def __init__(self, size_limit: int = 10) -> None:
        self.size_limit = size_limit

    def call(self, model: Model) -> PassResult:
        """Run the native pass."""
        return PassResult(
            model, _native.eliminate_common_subexpressions(model, as_count(self.size_limit))
        )

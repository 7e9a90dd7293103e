"""Repairs the outputs of graphs."""

from __future__ import annotations

from onnxkit import _native
from onnxkit._model import Model
from onnxkit.passes import InPlacePass, PassResult

__all__ = ["OutputFixPass"]


class OutputFixPass(InPlacePass):
    """Adds an Identity node where a graph returns an input, or one value twice.

    Such an input is renamed to `NAME_orig`, and the output keeps the name.
    """

    def call(self, model: Model) -> PassResult:
        """Run the native pass."""
        return PassResult(model, _native.fix_outputs(model))

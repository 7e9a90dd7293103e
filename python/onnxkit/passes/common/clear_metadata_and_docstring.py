"""Clears notes that a deployed model does not need."""

from __future__ import annotations

from onnxkit import _native
from onnxkit._model import Model
from onnxkit.passes import InPlacePass, PassResult

__all__ = ["ClearMetadataAndDocStringPass"]


class ClearMetadataAndDocStringPass(InPlacePass):
    """Clears the doc strings and `metadata_props` of nodes, graphs and functions."""

    def call(self, model: Model) -> PassResult:
        """Run the native pass."""
        return PassResult(model, _native.clear_metadata(model))

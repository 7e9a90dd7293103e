"""Spells out default attributes."""

from __future__ import annotations

from onnxkit import _native
from onnxkit._model import Model
from onnxkit.passes import InPlacePass, PassResult

__all__ = ["AddDefaultAttributesPass"]


class AddDefaultAttributesPass(InPlacePass):
    """Gives each node the attributes that it omits and that have a default."""

    def call(self, model: Model) -> PassResult:
        """Add them, going by the node's `version`, or else by the opset that is imported."""
        return PassResult(model, _native.add_default_attributes(model))

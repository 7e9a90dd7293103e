"""Merges equal initializers."""

from __future__ import annotations

from onnxkit import _native
from onnxkit._model import Model
from onnxkit.passes import InPlacePass, PassResult
from onnxkit.passes.common._limits import as_count

__all__ = ["DeduplicateHashedInitializersPass", "DeduplicateInitializersPass"]


class DeduplicateInitializersPass(InPlacePass):
    """Merges the initializers of each graph that have the same type, dimensions and bytes.

    It leaves out inputs, outputs, and those of more than `size_limit` elements.
    """

    def __init__(self, size_limit: int = 1024) -> None:
        self.size_limit = size_limit

    def call(self, model: Model) -> PassResult:
        """Run the native pass."""
        return PassResult(model, _native.deduplicate_initializers(model, as_count(self.size_limit)))


class DeduplicateHashedInitializersPass(InPlacePass):
    """DeduplicateInitializersPass with a limit that takes in large weights."""

    def __init__(self, size_limit: int = 4 * 1024**3) -> None:
        self.size_limit = size_limit

    def call(self, model: Model) -> PassResult:
        """Run the native pass."""
        return PassResult(model, _native.deduplicate_initializers(model, as_count(self.size_limit)))

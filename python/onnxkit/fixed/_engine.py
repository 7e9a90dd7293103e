"""Runs quantized models without ONNX Runtime."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from onnxkit import _native
from onnxkit._io import as_model
from onnxkit._model import Model
from onnxkit._paths import PathLike
from onnxkit.fixed._scheme import dense_feeds, description_from_native

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


class Engine:
    """A quantized model on onnxkit's own kernels, which check every sum and product for overflow.

    Threads may share one, and later edits of the model do not affect it.

    Attributes:
        description: The model's scheme, and its real inputs and outputs.
    """

    def __init__(self, model: Model | PathLike, *, threads: int = 0) -> None:
        """With 0 threads it takes every processor. The results do not depend on that."""
        self._native = _native.open_engine(as_model(model), threads)
        self.description = description_from_native(self._native.description())

    def run(self, inputs: Mapping[str, ArrayLike]) -> dict[str, NDArray[Any]]:
        """The outputs by name, in order. A real input may be given as floats.

        Raises:
            LayerOverflowError: A value does not fit in the scheme's `max_bits`.
            ValueError: The model cannot run on these inputs.
        """
        return self._native.run(dense_feeds(inputs), False)

    def witness(self, inputs: Mapping[str, ArrayLike]) -> dict[str, NDArray[Any]]:
        """As run(), but gives the inputs and then each layer's divisions and outputs."""
        return self._native.run(dense_feeds(inputs), True)

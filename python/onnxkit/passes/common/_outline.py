"""A model in a form that is cheap to hand to the onnx package."""

from __future__ import annotations

from typing import TYPE_CHECKING

from onnxkit import _native, serde
from onnxkit._model import Model
from onnxkit._native_tensors import ExternalTensor, SparseTensor
from onnxkit._tensors import Tensor
from onnxkit._types import TensorType

if TYPE_CHECKING:
    import onnx

# Shapes, axes and the other operands whose content inference reads are smaller than this.
_MOST_BYTES = 1000


def without_weights(model: Model) -> onnx.ModelProto:
    """A copy in which the main graph's initializers are inputs, and only small ones have data."""
    outline, _ = _native.clone_model(model)
    graph = outline.graph
    for value in graph.initializers.values():
        tensor = value.const_value
        if isinstance(tensor, SparseTensor):
            continue
        if not value.is_graph_input():
            graph.inputs.append(value)
        if tensor is not None and value.type is None:
            value.type = TensorType(tensor.dtype)
        if tensor is not None and value.shape is None:
            value.shape = tensor.shape
        if tensor is not None and tensor.nbytes <= _MOST_BYTES:
            if not isinstance(tensor, ExternalTensor):
                continue
            try:  # The onnx package would not find the file.
                value.const_value = Tensor(tensor.numpy(), tensor.dtype, name=value.name)
                continue
            except FileNotFoundError:
                pass
        graph._remove_initializer(value)
    return serde.serialize_model(outline)

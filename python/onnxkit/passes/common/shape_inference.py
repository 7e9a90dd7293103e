"""Fills in types and shapes."""

from __future__ import annotations

import logging
from collections.abc import Iterator

from onnxkit import serde
from onnxkit._graph import Graph
from onnxkit._model import Model
from onnxkit._value import Value
from onnxkit.passes import InPlacePass, PassResult
from onnxkit.passes.common._outline import without_weights

__all__ = ["ShapeInferencePass", "infer_shapes"]

logger = logging.getLogger(__name__)


def _pairs(graph: Graph, inferred: Graph) -> Iterator[tuple[Value, Value]]:
    # The copy has more inputs, and may lack a node's trailing omitted outputs.
    yield from zip(graph.inputs, inferred.inputs, strict=False)
    named = {value.name: value for value in (*inferred.initializers.values(), *inferred.inputs)}
    yield from ((value, named[name]) for name, value in graph.initializers.items() if name in named)
    for node, twin in zip(graph, inferred, strict=True):
        yield from zip(node.outputs, twin.outputs, strict=False)
        for inner in zip(node._subgraphs(), twin._subgraphs(), strict=True):
            yield from _pairs(*inner)


def _learn(value: Value, inferred: Value) -> bool:
    modified = False
    if inferred.shape is not None and value.shape != inferred.shape:
        value.shape, modified = inferred.shape, True
    if inferred.type is not None and (
        value.type is None or inferred.dtype not in (None, value.dtype)
    ):
        value.type, modified = inferred.type, True
    return modified


class ShapeInferencePass(InPlacePass):
    """Runs `onnx.shape_inference` with these options on the main graph and its subgraphs.

    If that fails, a warning is logged and the model stays as it was.
    """

    def __init__(
        self, check_type: bool = True, strict_mode: bool = True, data_prop: bool = True
    ) -> None:
        self.check_type = check_type
        self.strict_mode = strict_mode
        self.data_prop = data_prop

    def call(self, model: Model) -> PassResult:
        """Infer, and copy the findings to the model's values."""
        import onnx  # noqa: PLC0415 (it is optional)

        try:
            proto = onnx.shape_inference.infer_shapes(
                without_weights(model),
                check_type=self.check_type,
                strict_mode=self.strict_mode,
                data_prop=self.data_prop,
            )
        except Exception as error:
            logger.warning("shape inference failed, so the model is unchanged: %s", error)
            return PassResult(model, False)
        inferred = serde.deserialize_model(proto)
        learned = [_learn(*pair) for pair in _pairs(model.graph, inferred.graph)]
        return PassResult(model, any(learned))


def infer_shapes(
    model: Model, *, check_type: bool = True, strict_mode: bool = True, data_prop: bool = True
) -> Model:
    """Run ShapeInferencePass, and return the model."""
    return ShapeInferencePass(check_type, strict_mode, data_prop)(model).model

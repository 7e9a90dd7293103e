"""Fills in types and shapes."""

from __future__ import annotations

import logging

from onnxkit import _native
from onnxkit._model import Model
from onnxkit.passes import InPlacePass, PassResult

__all__ = ["ShapeInferencePass", "infer_shapes"]

logger = logging.getLogger(__name__)


class ShapeInferencePass(InPlacePass):
    """Declares what `onnxkit.infer_shapes` finds, and keeps a declared size where it finds none.

    With `strict_mode`, a node that cannot run is logged as a warning and the model stays as it was.
    `check_type` and `data_prop` have no effect: types and values are always followed.
    """

    def __init__(
        self, check_type: bool = True, strict_mode: bool = True, data_prop: bool = True
    ) -> None:
        self.check_type = check_type
        self.strict_mode = strict_mode
        self.data_prop = data_prop

    def call(self, model: Model) -> PassResult:
        """Run the native inference."""
        modified, conflict = _native.refine_shapes(model, self.strict_mode)
        if conflict is not None:
            logger.warning("shape inference failed, so the model is unchanged: %s", conflict)
        return PassResult(model, modified)


def infer_shapes(
    model: Model, *, check_type: bool = True, strict_mode: bool = True, data_prop: bool = True
) -> Model:
    """Run ShapeInferencePass, and return the model."""
    return ShapeInferencePass(check_type, strict_mode, data_prop)(model).model

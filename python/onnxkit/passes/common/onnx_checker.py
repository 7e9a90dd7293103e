"""Checks a model against the ONNX specification."""

from __future__ import annotations

from typing import Literal

from onnxkit._model import Model
from onnxkit.passes import PassBase, PassResult
from onnxkit.passes.common._outline import without_weights

__all__ = ["CheckerPass"]


class CheckerPass(PassBase):
    """Runs `onnx.checker.check_model` with these options, and raises what that does.

    The content of large initializers is not read.
    """

    def __init__(
        self,
        full_check: bool = False,
        skip_opset_compatibility_check: bool = False,
        check_custom_domain: bool = False,
    ) -> None:
        self.full_check = full_check
        self.skip_opset_compatibility_check = skip_opset_compatibility_check
        self.check_custom_domain = check_custom_domain

    @property
    def in_place(self) -> Literal[True]:
        """Always."""
        return True

    @property
    def changes_input(self) -> Literal[False]:
        """Never."""
        return False

    def call(self, model: Model) -> PassResult:
        """Check the model."""
        import onnx  # noqa: PLC0415 (it is optional)

        onnx.checker.check_model(
            without_weights(model),
            full_check=self.full_check,
            skip_opset_compatibility_check=self.skip_opset_compatibility_check,
            check_custom_domain=self.check_custom_domain,
        )
        return PassResult(model, False)

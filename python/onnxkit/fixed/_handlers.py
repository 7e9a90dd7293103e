"""Handlers that are written in Python.

Native code holds no reference to a registered one, and asks for it here each time. So one that is
replaced is freed, and nothing is left to release after the interpreter has shut down.
"""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Callable
from typing import Literal

from onnxkit import _native
from onnxkit._errors import UnsupportedError
from onnxkit.fixed._layer import Layer


@dataclasses.dataclass(frozen=True)
class Handler:
    """How one operator, in all its versions, becomes integer arithmetic.

    Attributes:
        lower: Writes the layer, and thereby its bounds. It raises UnsupportedError for a node that
            it cannot lower, and may be called several times for one node.
        plan: The scale at which it takes real inputs: "unit" is S, and "common" is the largest at
            which any of them arrives.
        takes_integers: Whether it also takes nodes with no float input or output.
    """

    op_type: str
    lower: Callable[[Layer], None]
    _: dataclasses.KW_ONLY
    domain: str = ""
    plan: Literal["unit", "common"] = "unit"
    takes_integers: bool = False

    def __post_init__(self) -> None:
        if not callable(self.lower):
            raise TypeError(f"`lower` must be callable, and is {type(self.lower).__name__}")
        if self.plan not in ("unit", "common"):
            raise ValueError(f"`plan` is 'unit' or 'common', not {self.plan!r}")


_registered: dict[tuple[str, str], Handler] = {}


def _key(op_type: str, domain: str) -> tuple[str, str]:
    return ("" if domain == "ai.onnx" else domain, op_type)


def register_handler(handler: Handler) -> None:
    """Add a handler for all later calls of quantize(). It hides any other of that operator."""
    _native.register_handler(handler)
    _registered[_key(handler.op_type, handler.domain)] = handler


def unregister_handler(op_type: str, domain: str = "") -> bool:
    """Forget it, which brings back the built-in one. False if none was registered."""
    _registered.pop(_key(op_type, domain), None)
    return _native.unregister_handler(domain, op_type)


def supported_operators() -> tuple[str, ...]:
    """Those that have a handler, sorted, such as "Conv" and "my.domain.Op"."""
    return _native.supported_operators()


def run(which: Handler | tuple[str, str], call: _native.LayerCall) -> None:
    """Native code calls this. The handler may have been unregistered since quantize() began."""
    handler = _registered.get(which) if isinstance(which, tuple) else which
    if handler is None:
        raise UnsupportedError("its handler was unregistered")
    lower: Callable[[Layer], object] = handler.lower
    if lower(Layer(call)) is not None:
        raise TypeError(f"the handler of {handler.op_type} returned something; use set_output()")


_native.register("HandlerBridge", sys.modules[__name__])

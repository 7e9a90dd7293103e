"""Turn a model into exact integer arithmetic, bound its values, and run it."""

from onnxkit._errors import LayerOverflowError, QuantizeError, UnsupportedError
from onnxkit.fixed._engine import Engine
from onnxkit.fixed._handlers import (
    Handler,
    register_handler,
    supported_operators,
    unregister_handler,
)
from onnxkit.fixed._layer import Layer, Term
from onnxkit.fixed._quantize import export_layers, quantize
from onnxkit.fixed._result import Argument, LayerInfo, Operand, QuantizeResult
from onnxkit.fixed._scheme import Description, Range, RealPort, Scheme, describe, to_fixed, to_real

__all__ = [
    "Argument",
    "Description",
    "Engine",
    "Handler",
    "Layer",
    "LayerInfo",
    "LayerOverflowError",
    "Operand",
    "QuantizeError",
    "QuantizeResult",
    "Range",
    "RealPort",
    "Scheme",
    "Term",
    "UnsupportedError",
    "describe",
    "export_layers",
    "quantize",
    "register_handler",
    "supported_operators",
    "to_fixed",
    "to_real",
    "unregister_handler",
]

"""Run and verify models on ONNX Runtime, which is opened when it is first needed."""

from onnxkit._errors import OnnxRuntimeError, UnavailableError
from onnxkit._native import DeviceArray
from onnxkit.runtime._binding import Binding, BindingStatistics
from onnxkit.runtime._library import Library, is_available, library
from onnxkit.runtime._session import Port, Session
from onnxkit.runtime._types import (
    DLPackType,
    data_type,
    dlpack_type,
    numpy_type,
    ort_type,
    parse_ort_type,
    torch_type,
)
from onnxkit.runtime._verify import (
    Comparison,
    Culprit,
    Divergence,
    VerificationError,
    VerifiedRun,
    VerifyOptions,
    VerifyResult,
    generate_inputs,
    verify,
)

__all__ = [
    "Binding",
    "BindingStatistics",
    "Comparison",
    "Culprit",
    "DLPackType",
    "DeviceArray",
    "Divergence",
    "Library",
    "OnnxRuntimeError",
    "Port",
    "Session",
    "UnavailableError",
    "VerificationError",
    "VerifiedRun",
    "VerifyOptions",
    "VerifyResult",
    "data_type",
    "dlpack_type",
    "generate_inputs",
    "is_available",
    "library",
    "numpy_type",
    "ort_type",
    "parse_ort_type",
    "torch_type",
    "verify",
]

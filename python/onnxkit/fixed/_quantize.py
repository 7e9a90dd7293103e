"""Making integer models."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from onnxkit import _native
from onnxkit._io import as_model
from onnxkit._model import Model
from onnxkit._paths import PathLike
from onnxkit.fixed._handlers import Handler
from onnxkit.fixed._result import QuantizeResult, result_from_native
from onnxkit.fixed._scheme import Rounding, Scheme, dense_feeds
from onnxkit.runtime import is_available

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    Data = PathLike | Mapping[str, ArrayLike]

Interval = tuple[float, float]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    """What native code reads."""

    scheme: Scheme
    auto_exponent: bool
    max_error: float | None
    no_rescale: Iterable[str]
    float_io: bool
    inline: bool
    input_ranges: Mapping[str, Interval]
    input_range: Interval | None
    max_sizes: Mapping[str, int]
    calibration: list[Any]
    saturate: bool
    headroom: float
    cap: float | None
    require_proof: bool
    handlers: Iterable[Handler]


def _calibration_sources(data: Data | Iterable[Data] | None) -> list[Any]:
    if data is None:
        return []
    sources: list[Any] = [data] if isinstance(data, str | os.PathLike | Mapping) else list(data)
    if not sources:
        raise ValueError("`calibration` is empty")
    is_available()  # Tells native code where the onnxruntime package keeps its library.
    return [each if isinstance(each, str | os.PathLike) else dense_feeds(each) for each in sources]


def quantize(
    model: Model | PathLike,
    *,
    scale_base: int = 2,
    scale_exponent: int | Literal["auto"] = 18,
    max_error: float | None = None,
    rounding: Rounding = "nearest",
    max_bits: int = 64,
    no_rescale: Iterable[str] = (),
    float_io: bool = False,
    inline: bool = False,
    input_range: Interval | Mapping[str, Interval] | None = None,
    max_sizes: Mapping[str, int] | None = None,
    calibration: Data | Iterable[Data] | None = None,
    saturate: bool = False,
    headroom: float = 8,
    cap: float | None = None,
    require_proof: bool = False,
    handlers: Iterable[Handler] = (),
) -> QuantizeResult:
    """Make an integer model, like `onnxkit quantize`, and leave `model` as it is.

    Args:
        model: A model or its file. Its weights are scaled only when they are read or saved.
        scale_base: The scale is scale_base ** scale_exponent.
        scale_exponent: With "auto", the smallest that meets `max_error`.
        max_error: The most that an output may be off on the calibration data.
        rounding: "truncate" cuts constants toward zero, and rounds quotients down.
        max_bits: The width, with the sign, that every value has to fit in.
        no_rescale: Names of nodes whose product stays at the scale squared.
        float_io: Keeps the float inputs and outputs, and converts them in the model.
        inline: Puts each layer's operators in the main graph, with no functions.
        input_range: What the bounds assume of all float inputs, or of each by name.
        max_sizes: What they assume of named dimensions.
        calibration: Inputs of the float model: a .npz or .npy file, a dict of arrays, or a list of
            those. Errors are measured with ONNX Runtime.
        saturate: Clamps results where a proof needs it.
        headroom: The clamps lie at this multiple of the calibrated magnitudes.
        cap: Or at this magnitude.
        require_proof: Raises QuantizeError unless every layer is proven.
        handlers: For this call only. They come before the registered and the built-in ones.

    Raises:
        ValueError: An option is wrong, or the calibration data does not fit the model.
        QuantizeError: The model cannot be quantized as asked.
    """
    if isinstance(no_rescale, str):
        raise TypeError("`no_rescale` is a list of names, not a single string")
    exponent = 1 if scale_exponent == "auto" else scale_exponent
    settings = Settings(
        scheme=Scheme(scale_base, exponent, rounding, max_bits),
        auto_exponent=scale_exponent == "auto",
        max_error=max_error,
        no_rescale=no_rescale,
        float_io=float_io,
        inline=inline,
        input_ranges=input_range if isinstance(input_range, Mapping) else {},
        input_range=None if isinstance(input_range, Mapping) else input_range,
        max_sizes=max_sizes or {},
        calibration=_calibration_sources(calibration),
        saturate=saturate,
        headroom=headroom,
        cap=cap,
        require_proof=require_proof,
        handlers=handlers,
    )
    return result_from_native(_native.quantize(as_model(model), settings))


def export_layers(result: QuantizeResult, path: PathLike) -> None:
    """Write the layers and their weights as JSON, replacing the file as a whole or not at all."""
    result._native.export_layers(path)

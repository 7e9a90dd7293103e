"""What quantize() gives."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any, Literal

from onnxkit import _native
from onnxkit._enums import DataType
from onnxkit._model import Model
from onnxkit._protocols import TensorProtocol
from onnxkit._shape_rules import Size
from onnxkit.fixed._scheme import Range, Scheme


@dataclasses.dataclass(frozen=True)
class Operand:
    """An input or an output of a layer.

    Attributes:
        name: In the quantized model.
        power: It is at scale S ** power; 0 for what is no real number in fixed point.
        constant: The content of an initializer.
        role: For an input, its name in the node's schema, such as "W".
    """

    name: str
    dtype: DataType
    shape: tuple[Size, ...] | None
    power: int
    range: Range
    constant: TensorProtocol | None = dataclasses.field(repr=False)
    role: str


@dataclasses.dataclass(frozen=True)
class Argument:
    """What became of an input of a node of the float model.

    Attributes:
        input: Its position among the layer's inputs, which hold each value once, in any order.
        constant: If it is none of them, and a constant of up to 64 elements: its content there.
    """

    role: str
    input: int | None
    constant: TensorProtocol | None


@dataclasses.dataclass(frozen=True)
class LayerInfo:
    """One layer, and what is known of its values.

    Attributes:
        op: The operator in the float model, or one of "Rescale", "ToFixed" and "ToReal".
        opset: The version of its domain there, which `attributes` and `arguments` follow.
        peak: Holds for all the data in it, accumulators included. See its `bits`.
        is_index: Whether it deals only in indices, shapes and bools.
        rescale: What its result is divided by at the end; 1 if it is not rescaled.
        clamp: The magnitude that its result is clamped to after that, as an integer.
        verdict: "proven" if nothing up to here overflows for any input that meets the assumptions.
            Else "observed", which is no proof, if nothing did on the calibration data.
        observed_bits: Of its widest value on the calibration data.
        error: The largest difference of its outputs from the float model's, on that data.
    """

    name: str
    op: str
    opset: int
    attributes: Mapping[str, Any]
    arguments: tuple[Argument, ...]
    inputs: tuple[Operand, ...]
    outputs: tuple[Operand, ...]
    peak: Range
    is_index: bool
    rescale: int
    clamp: int | None
    verdict: Literal["proven", "observed", "unknown"]
    observed_bits: int | None
    error: float | None


@dataclasses.dataclass(frozen=True)
class QuantizeResult:
    """An integer model and its report.

    Attributes:
        scheme: With the exponent that was chosen.
        layers: In the order of the graph.
        is_proven: Whether every layer is, given `input_ranges` and `max_sizes`.
        error: The largest difference of an output from the float model's, on the calibration data.
    """

    model: Model = dataclasses.field(repr=False)
    scheme: Scheme
    layers: tuple[LayerInfo, ...] = dataclasses.field(repr=False)
    is_proven: bool
    input_ranges: Mapping[str, tuple[float, float]]
    max_sizes: Mapping[str, int]
    error: float | None
    warnings: tuple[str, ...]
    _native: _native.Quantized = dataclasses.field(repr=False)


def _operand(fields: tuple[Any, ...]) -> Operand:
    name, dtype, shape, power, bounds, constant, role = fields
    return Operand(name, dtype, shape, power, Range(*bounds), constant, role)


def _layer(fields: tuple[Any, ...]) -> LayerInfo:
    name, op, opset, attrs, arguments, inputs, outputs, peak, *rest = fields
    return LayerInfo(
        name,
        op,
        opset,
        {attr.name: attr.value for attr in attrs},
        tuple(Argument(*each) for each in arguments),
        tuple(map(_operand, inputs)),
        tuple(map(_operand, outputs)),
        Range(*peak),
        *rest,
    )


def result_from_native(native: _native.Quantized) -> QuantizeResult:
    """The public form of what native code gives."""
    model, scheme, layers, is_proven, ranges, sizes, error, warnings = native.fields()
    records = tuple(map(_layer, layers))
    return QuantizeResult(
        model, Scheme(*scheme), records, is_proven, ranges, sizes, error, warnings, native
    )

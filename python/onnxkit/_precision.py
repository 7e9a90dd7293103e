"""Converting a model to another floating-point type."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable

from onnxkit import _native
from onnxkit._enums import DataType
from onnxkit._model import Model

_DTYPES = {"float16": DataType.FLOAT16, "bfloat16": DataType.BFLOAT16, "float32": DataType.FLOAT}


@dataclasses.dataclass(frozen=True)
class KeptNodes:
    """Nodes of one operator that keep their types for one reason."""

    op: str
    reason: str
    count: int


@dataclasses.dataclass(frozen=True)
class OutOfRangeTensor:
    """How many elements of a constant would round to infinity, and how many to zero."""

    name: str
    overflow: int
    underflow: int
    converted: bool


@dataclasses.dataclass(frozen=True)
class PrecisionResult:
    """What convert_dtype() changed, and what it left."""

    converted_nodes: int
    converted_tensors: int
    casts_added: int
    casts_removed: int
    kept: tuple[KeptNodes, ...]
    out_of_range: tuple[OutOfRangeTensor, ...]
    warnings: tuple[str, ...]


def convert_dtype(
    model: Model,
    dtype: DataType | str,
    *,
    convert_io: bool = False,
    keep_float32: Iterable[str] = (),
) -> PrecisionResult:
    """Make a model compute in another type, in place, like `onnxkit convert --dtype`.

    Args:
        model: What to convert. Its functions are inlined.
        dtype: "float16", "bfloat16" or "float32", or the DataType of one.
        convert_io: Whether the inputs and the outputs change their types too.
        keep_float32: Operators, functions and names of nodes that keep their types.

    Raises:
        ValueError: The type does not suit the model, or a name is unknown. Nothing changed.
    """
    if isinstance(keep_float32, str):
        raise TypeError("`keep_float32` is a list of names, not a single string")
    if not isinstance(dtype, int):
        if dtype not in _DTYPES:
            raise ValueError(
                f"the type must be float16, bfloat16 or float32, by name, not {dtype!r}"
            )
        dtype = _DTYPES[dtype]
    nodes, tensors, added, removed, kept, out_of_range, warnings = _native.convert_dtype(
        model, dtype, convert_io, tuple(keep_float32)
    )
    model._bind_device_configurations()
    return PrecisionResult(
        nodes,
        tensors,
        added,
        removed,
        tuple(KeptNodes(*entry) for entry in kept),
        tuple(OutOfRangeTensor(*entry) for entry in out_of_range),
        warnings,
    )

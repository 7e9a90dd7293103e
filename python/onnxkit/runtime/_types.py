"""The names that ONNX Runtime, NumPy, DLPack and PyTorch have for ONNX's types.

Each function takes a type in any of these forms, and raises TypeError if it has no counterpart.
"""

from __future__ import annotations

import importlib
from typing import Any, NamedTuple

from onnxkit import _native
from onnxkit._enums import DataType
from onnxkit._lazy import np
from onnxkit._protocols import TypeProtocol
from onnxkit._types import TensorType


class DLPackType(NamedTuple):
    """A DLDataType of one lane."""

    code: int
    bits: int


def parse_ort_type(name: str) -> TypeProtocol:
    """The type that ONNX Runtime calls, for example, "seq(tensor(float))"."""
    found = _native.parse_ort_type_name(name)
    if found is None:
        raise TypeError(f"{name!r} is not one of ONNX Runtime's types")
    return found


def data_type(type: Any) -> DataType:
    """The element type for a DataType or its number, a name such as "tensor(float)", an IR type, a
    DLPackType, a torch.dtype, or what numpy.dtype() takes.
    """
    found: DataType | None
    if isinstance(type, int):
        found = next((each for each in DataType if each == type), None)
    elif isinstance(type, DLPackType):
        found = _native.from_dlpack_type(*type)
    elif isinstance(type, str) and type.endswith(")"):
        found = parse_ort_type(type).dtype
    elif isinstance(type, _native.Type):
        found = type._dtype
    elif type.__class__.__module__ == "torch":
        found = _native.from_torch_name(str(type).removeprefix("torch."))
    else:  # To NumPy, None means float64.
        found = None if type is None else DataType.from_numpy(type)
    if not found:
        raise TypeError(f"ONNX has no element type for {type!r}")
    return found


def ort_type(type: Any) -> str:
    """ONNX Runtime's name. That of an element type is the tensor's, such as "tensor(float)"."""
    if isinstance(type, str) and type.endswith(")"):
        return ort_type(parse_ort_type(type))
    is_whole = isinstance(type, _native.Type)
    return _native.ort_type_name(type if is_whole else TensorType(data_type(type)))


def numpy_type(type: Any) -> np.dtype[Any]:
    """NumPy's type, from ml_dtypes where NumPy has none. Strings are objects."""
    return data_type(type).numpy()


def dlpack_type(type: Any) -> DLPackType:
    """DLPack's code and number of bits."""
    found = _native.dlpack_type(data_type(type))
    if found is None:
        raise TypeError(f"DLPack has no type for {type!r}")
    return DLPackType(*found)


def torch_type(type: Any) -> Any:
    """The torch.dtype. Only this function imports PyTorch."""
    name = _native.torch_name(data_type(type))
    found = name and getattr(importlib.import_module("torch"), name, None)
    if found is None:
        raise TypeError(f"PyTorch has no type for {type!r}")
    return found

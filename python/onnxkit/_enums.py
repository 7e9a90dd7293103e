"""Element types and attribute types, numbered as in onnx.proto."""

from __future__ import annotations

import enum
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np

from onnxkit import _native


class _Named(enum.IntEnum):
    def __repr__(self) -> str:
        return self.name

    def __str__(self) -> str:
        return self.name

    def __format__(self, format_spec: str) -> str:
        return format(self.name, format_spec)


class AttributeType(_Named):
    """What an attribute holds."""

    UNDEFINED = 0
    FLOAT = 1
    INT = 2
    STRING = 3
    TENSOR = 4
    GRAPH = 5
    FLOATS = 6
    INTS = 7
    STRINGS = 8
    TENSORS = 9
    GRAPHS = 10
    SPARSE_TENSOR = 11
    SPARSE_TENSORS = 12
    TYPE_PROTO = 13
    TYPE_PROTOS = 14


class DataType(_Named):
    """The type of a tensor's elements. A question that does not apply to one raises TypeError."""

    UNDEFINED = 0
    FLOAT = 1
    UINT8 = 2
    INT8 = 3
    UINT16 = 4
    INT16 = 5
    INT32 = 6
    INT64 = 7
    STRING = 8
    BOOL = 9
    FLOAT16 = 10
    DOUBLE = 11
    UINT32 = 12
    UINT64 = 13
    COMPLEX64 = 14
    COMPLEX128 = 15
    BFLOAT16 = 16
    FLOAT8E4M3FN = 17
    FLOAT8E4M3FNUZ = 18
    FLOAT8E5M2 = 19
    FLOAT8E5M2FNUZ = 20
    UINT4 = 21
    INT4 = 22
    FLOAT4E2M1 = 23
    FLOAT8E8M0 = 24
    UINT2 = 25
    INT2 = 26
    FLOAT6E2M3 = 27
    FLOAT6E3M2 = 28

    @classmethod
    def from_numpy(cls, dtype: np.dtype[Any]) -> DataType:
        """The element type that a NumPy or ml_dtypes type stands for, in either byte order."""
        dtype = np.dtype(dtype)
        if dtype.kind in "SUT":
            return cls.STRING
        # Old releases of onnx gave the small types as records with one field of that name.
        field = dtype.names[0].replace("_", "") if dtype.names and len(dtype.names) == 1 else None
        if field in _BY_FIELD_NAME:
            return _BY_FIELD_NAME[field]
        found = _BY_NUMPY.get(dtype if dtype.isnative else dtype.newbyteorder("="))
        if found is None:
            raise TypeError(f"ONNX has no element type for NumPy's {dtype}")
        return found

    @classmethod
    def from_short_name(cls, short_name: str) -> DataType:
        """The inverse of short_name()."""
        for dtype, traits in _TRAITS.items():
            if traits.short_name == short_name:
                return dtype
        raise TypeError(f"no element type has the short name {short_name!r}")

    def short_name(self) -> str:
        """Such as "f32" or "i64"."""
        return _TRAITS[self].short_name

    def numpy(self) -> np.dtype[Any]:
        """The NumPy type, from ml_dtypes where NumPy has none. Strings are objects."""
        scalar = _TRAITS[self].scalar
        if scalar is None:
            raise TypeError(f"NumPy has no type for {self}")
        return np.dtype(scalar)

    @property
    def bitwidth(self) -> int:
        """The size of an element in bits."""
        bits = _TRAITS[self].bits
        if bits == 0:
            raise TypeError(f"elements of {self} have no fixed size")
        return bits

    @property
    def itemsize(self) -> float:
        """The size of an element in bytes, which may be a fraction."""
        return self.bitwidth / 8

    def is_floating_point(self) -> bool:
        """Whether it is a real floating-point type."""
        return _TRAITS[self].short_name.startswith(("f", "bf"))

    def is_integer(self) -> bool:
        """Whether it is an integer type. BOOL is not."""
        return self.name.startswith(("INT", "UINT"))

    def is_signed(self) -> bool:
        """Whether it is a floating-point, complex or signed integer type."""
        return self.is_floating_point() or self.name.startswith(("INT", "COMPLEX"))

    def is_string(self) -> bool:
        """Whether it is STRING."""
        return self is DataType.STRING

    def _float_info(self) -> Any:
        if not self.is_floating_point():
            raise TypeError(f"{self} is not a floating-point type")
        return ml_dtypes.finfo(self.numpy())

    def _limits(self) -> Any:
        return ml_dtypes.iinfo(self.numpy()) if self.is_integer() else self._float_info()

    @property
    def exponent_bitwidth(self) -> int:
        """The bits in the exponent."""
        return int(self._float_info().nexp)

    @property
    def mantissa_bitwidth(self) -> int:
        """The bits in the mantissa, not counting the implied one."""
        return int(self._float_info().nmant)

    @property
    def min(self) -> Any:
        """The lowest finite value."""
        return self._limits().min

    @property
    def max(self) -> Any:
        """The highest finite value."""
        return self._limits().max

    @property
    def eps(self) -> Any:
        """The step from 1 to the next value."""
        return 1 if self.is_integer() else self._float_info().eps

    @property
    def tiny(self) -> Any:
        """The smallest positive value that is not subnormal."""
        return 1 if self.is_integer() else self._float_info().tiny

    @property
    def precision(self) -> int:
        """About how many decimal places it holds."""
        return 0 if self.is_integer() else int(self._float_info().precision)

    @property
    def resolution(self) -> Any:
        """10 ** -precision."""
        return 1 if self.is_integer() else self._float_info().resolution


class _Traits(NamedTuple):
    short_name: str
    bits: int
    scalar: Any


_TRAITS = {
    DataType.UNDEFINED: _Traits("undefined", 0, None),
    DataType.STRING: _Traits("s", 0, object),
    DataType.BOOL: _Traits("b8", 8, np.bool_),
    DataType.INT2: _Traits("i2", 2, ml_dtypes.int2),
    DataType.INT4: _Traits("i4", 4, ml_dtypes.int4),
    DataType.INT8: _Traits("i8", 8, np.int8),
    DataType.INT16: _Traits("i16", 16, np.int16),
    DataType.INT32: _Traits("i32", 32, np.int32),
    DataType.INT64: _Traits("i64", 64, np.int64),
    DataType.UINT2: _Traits("u2", 2, ml_dtypes.uint2),
    DataType.UINT4: _Traits("u4", 4, ml_dtypes.uint4),
    DataType.UINT8: _Traits("u8", 8, np.uint8),
    DataType.UINT16: _Traits("u16", 16, np.uint16),
    DataType.UINT32: _Traits("u32", 32, np.uint32),
    DataType.UINT64: _Traits("u64", 64, np.uint64),
    DataType.FLOAT4E2M1: _Traits("f4e2m1", 4, ml_dtypes.float4_e2m1fn),
    DataType.FLOAT6E2M3: _Traits("f6e2m3", 6, ml_dtypes.float6_e2m3fn),
    DataType.FLOAT6E3M2: _Traits("f6e3m2", 6, ml_dtypes.float6_e3m2fn),
    DataType.FLOAT8E4M3FN: _Traits("f8e4m3fn", 8, ml_dtypes.float8_e4m3fn),
    DataType.FLOAT8E4M3FNUZ: _Traits("f8e4m3fnuz", 8, ml_dtypes.float8_e4m3fnuz),
    DataType.FLOAT8E5M2: _Traits("f8e5m2", 8, ml_dtypes.float8_e5m2),
    DataType.FLOAT8E5M2FNUZ: _Traits("f8e5m2fnuz", 8, ml_dtypes.float8_e5m2fnuz),
    DataType.FLOAT8E8M0: _Traits("f8e8m0", 8, ml_dtypes.float8_e8m0fnu),
    DataType.BFLOAT16: _Traits("bf16", 16, ml_dtypes.bfloat16),
    DataType.FLOAT16: _Traits("f16", 16, np.float16),
    DataType.FLOAT: _Traits("f32", 32, np.float32),
    DataType.DOUBLE: _Traits("f64", 64, np.float64),
    DataType.COMPLEX64: _Traits("c64", 64, np.complex64),
    DataType.COMPLEX128: _Traits("c128", 128, np.complex128),
}
_BY_NUMPY = {dtype.numpy(): dtype for dtype, traits in _TRAITS.items() if traits.scalar}
_BY_FIELD_NAME = {
    dtype.name.lower().removeprefix("float8") + ("fn" if traits.bits == 6 else ""): dtype
    for dtype, traits in _TRAITS.items()
    if traits.scalar and traits.scalar.__module__ == "ml_dtypes"
}

_native.register("DataType", tuple(DataType))
_native.register("AttributeType", tuple(AttributeType))

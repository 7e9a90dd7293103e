"""Element types and attribute types, numbered as in onnx.proto."""

from __future__ import annotations

import enum
import functools
from typing import Any, NamedTuple

from onnxkit import _native
from onnxkit._lazy import ml_dtypes, np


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
        return _from_numpy(np.dtype(dtype))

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
        name = _TRAITS[self].numpy_name
        if not name:
            raise TypeError(f"NumPy has no type for {self}")
        return _numpy_type(name)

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
    numpy_name: str


def _needs_ml_dtypes(numpy_name: str) -> bool:
    return "_" in numpy_name or numpy_name in ("bfloat16", "int2", "int4", "uint2", "uint4")


@functools.cache
def _numpy_type(name: str) -> np.dtype[Any]:
    dtype: np.dtype[Any] = np.dtype(getattr(ml_dtypes, name) if _needs_ml_dtypes(name) else name)
    return dtype


@functools.cache
def _from_numpy(dtype: np.dtype[Any]) -> DataType:
    if dtype.kind in "SUT":
        return DataType.STRING
    # Old releases of onnx gave the small types as records with one field of that name.
    if dtype.names and len(dtype.names) == 1:
        found = _BY_FIELD_NAME.get(dtype.names[0].replace("_", ""))
    else:
        found = _BY_NUMPY_NAME.get(dtype.name)
    if found is None:
        raise TypeError(f"ONNX has no element type for NumPy's {dtype}")
    return found


_TRAITS = {
    DataType.UNDEFINED: _Traits("undefined", 0, ""),
    DataType.STRING: _Traits("s", 0, "object"),
    DataType.BOOL: _Traits("b8", 8, "bool"),
    DataType.INT2: _Traits("i2", 2, "int2"),
    DataType.INT4: _Traits("i4", 4, "int4"),
    DataType.INT8: _Traits("i8", 8, "int8"),
    DataType.INT16: _Traits("i16", 16, "int16"),
    DataType.INT32: _Traits("i32", 32, "int32"),
    DataType.INT64: _Traits("i64", 64, "int64"),
    DataType.UINT2: _Traits("u2", 2, "uint2"),
    DataType.UINT4: _Traits("u4", 4, "uint4"),
    DataType.UINT8: _Traits("u8", 8, "uint8"),
    DataType.UINT16: _Traits("u16", 16, "uint16"),
    DataType.UINT32: _Traits("u32", 32, "uint32"),
    DataType.UINT64: _Traits("u64", 64, "uint64"),
    DataType.FLOAT4E2M1: _Traits("f4e2m1", 4, "float4_e2m1fn"),
    DataType.FLOAT6E2M3: _Traits("f6e2m3", 6, "float6_e2m3fn"),
    DataType.FLOAT6E3M2: _Traits("f6e3m2", 6, "float6_e3m2fn"),
    DataType.FLOAT8E4M3FN: _Traits("f8e4m3fn", 8, "float8_e4m3fn"),
    DataType.FLOAT8E4M3FNUZ: _Traits("f8e4m3fnuz", 8, "float8_e4m3fnuz"),
    DataType.FLOAT8E5M2: _Traits("f8e5m2", 8, "float8_e5m2"),
    DataType.FLOAT8E5M2FNUZ: _Traits("f8e5m2fnuz", 8, "float8_e5m2fnuz"),
    DataType.FLOAT8E8M0: _Traits("f8e8m0", 8, "float8_e8m0fnu"),
    DataType.BFLOAT16: _Traits("bf16", 16, "bfloat16"),
    DataType.FLOAT16: _Traits("f16", 16, "float16"),
    DataType.FLOAT: _Traits("f32", 32, "float32"),
    DataType.DOUBLE: _Traits("f64", 64, "float64"),
    DataType.COMPLEX64: _Traits("c64", 64, "complex64"),
    DataType.COMPLEX128: _Traits("c128", 128, "complex128"),
}
_BY_NUMPY_NAME = {traits.numpy_name: dtype for dtype, traits in _TRAITS.items()}
# By the name of the field, less its underscores.
_BY_FIELD_NAME = {
    dtype.name.lower().removeprefix("float8") + ("fn" if traits.bits == 6 else ""): dtype
    for dtype, traits in _TRAITS.items()
    if _needs_ml_dtypes(traits.numpy_name)
}

_native.register("DataType", tuple(DataType))
_native.register("AttributeType", tuple(AttributeType))

"""Between arrays and ONNX's bytes: row-major, little-endian, and packed from the lowest bit up."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, TypeAlias

from onnxkit._enums import DataType
from onnxkit._lazy import np

Array: TypeAlias = "np.ndarray[Any, np.dtype[Any]]"

# A multiple of 4, so that a piece of packed elements ends on a byte.
PIECE_SIZE = 4 << 20


def _places(bits: int) -> tuple[int, list[tuple[int, int]]]:
    """The bytes in the shortest whole run of elements, and the byte and bit where each starts."""
    run = math.lcm(bits, 8)
    return run // 8, [divmod(start, 8) for start in range(0, run, bits)]


def _rows(items: Array, width: int) -> Array:
    if missing := -items.size % width:
        items = np.concatenate([items, np.zeros(missing, np.uint8)])
    return items.reshape(-1, width)


def pack(codes: Array, bits: int) -> Array:
    """Pack the low `bits` of each byte of a flat array."""
    width, places = _places(bits)
    columns = _rows(codes, len(places))
    packed = np.zeros((len(columns), width), np.uint8)
    for index, (byte, bit) in enumerate(places):
        column = columns[:, index] & np.uint8((1 << bits) - 1)
        packed[:, byte] |= column << np.uint8(bit)
        if bit + bits > 8:
            packed[:, byte + 1] |= column >> np.uint8(8 - bit)
    return packed.reshape(-1)[: (codes.size * bits + 7) // 8]


def unpack(packed: Array, bits: int, count: int) -> Array:
    """The reverse of pack(), in an array that owns its memory."""
    width, places = _places(bits)
    rows = _rows(packed, width)
    codes = np.empty(count, np.uint8)
    for index, (byte, bit) in enumerate(places):
        column = rows[:, byte] >> np.uint8(bit)
        if bit + bits > 8:
            column |= rows[:, byte + 1] << np.uint8(8 - bit)
        target = codes[index :: len(places)]
        np.bitwise_and(column[: target.size], np.uint8((1 << bits) - 1), out=target)
    return codes


def require_bytes(dtype: DataType) -> None:
    """Raise ValueError for a type whose elements have no layout in bytes."""
    if dtype in (DataType.STRING, DataType.UNDEFINED):
        raise ValueError(f"a tensor of type {dtype} has no raw bytes")


def _carriers(dtype: DataType) -> tuple[Any, ...]:
    """The other array types that may hold the bits of a type that NumPy itself lacks."""
    if dtype.name.startswith("FLOAT8"):
        return np.uint8, *(each.numpy() for each in DataType if each.name.startswith("FLOAT8"))
    if dtype is DataType.BFLOAT16:
        return (np.uint16,)
    if dtype in (DataType.STRING, DataType.UNDEFINED) or dtype.bitwidth >= 8:
        return ()
    return (np.uint8, np.int8) if dtype.name.startswith("INT") else (np.uint8,)


def as_type(array: Array, dtype: DataType) -> Array:
    """View `array` as elements of `dtype`. Raises TypeError if it holds something else."""
    if DataType.from_numpy(array.dtype) != dtype and array.dtype not in _carriers(dtype):
        raise TypeError(f"an array of {array.dtype} cannot hold a tensor of type {dtype}")
    if dtype is DataType.STRING or not array.dtype.isnative or array.dtype == dtype.numpy():
        return array
    return array.view(dtype.numpy())


def to_buffer(array: Array, dtype: DataType) -> Array:
    """The bytes of the elements, without a copy if the array has them as they are."""
    require_bytes(dtype)
    array = as_type(np.asarray(array), dtype)
    if array.dtype.itemsize > 1 and array.dtype.str.startswith(">"):
        array = array.byteswap()
    flat = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    return pack(flat, dtype.bitwidth) if dtype.bitwidth < 8 else flat


def pieces(array: Array, dtype: DataType) -> Iterator[Array]:
    """to_buffer(), with no more than a few megabytes copied at a time."""
    require_bytes(dtype)
    if array.nbytes <= PIECE_SIZE:
        yield to_buffer(array, dtype)
    elif array.flags.c_contiguous or dtype.bitwidth < 8:
        flat = np.asarray(array).reshape(-1) if array.flags.c_contiguous else array.flat
        step = PIECE_SIZE // array.itemsize
        for start in range(0, array.size, step):
            yield to_buffer(flat[start : start + step], dtype)
    elif rows := PIECE_SIZE // (array.nbytes // len(array)):
        for start in range(0, len(array), rows):
            yield to_buffer(array[start : start + rows], dtype)
    else:
        for row in np.asarray(array):
            yield from pieces(row, dtype)


def from_buffer(data: Array, dtype: DataType, count: int) -> Array:
    """Bytes that can be viewed as `count` elements of `dtype`: `data` itself where possible."""
    if dtype.bitwidth < 8:
        return unpack(data, dtype.bitwidth, count)
    elements = data.view(dtype.numpy())
    if not np.little_endian:
        return elements.byteswap().view(np.uint8).copy()
    # A tensor can start at any byte of a message, and code outside NumPy assumes alignment.
    return data if elements.flags.aligned else data.copy()


def convert(array: Array, dtype: Any, copy: bool | None) -> Array:
    """What __array__ returns."""
    if copy is False and dtype is not None and np.dtype(dtype) != array.dtype:
        raise ValueError(f"an array of {array.dtype} cannot become {dtype} without a copy")
    return np.array(array, dtype) if copy else np.asarray(array, dtype)


def to_dlpack(array: Any, stream: Any, options: dict[str, Any]) -> Any:
    """What __dlpack__ returns."""
    # Before version 1, the protocol cannot say that memory is read-only.
    is_old = (options.get("max_version") or (0,))[0] < 1
    is_read_only = isinstance(array, np.ndarray) and not array.flags.writeable
    if is_old and is_read_only and options.get("copy") is not False:
        array = array.copy()
    return array.__dlpack__(stream=stream, **options)

"""Tensors whose content Python holds. Native code reads them through _tensor_bridge."""

from __future__ import annotations

import abc
import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from onnxkit import _elements, _streams, _tensor_bridge
from onnxkit._display import Printable, show
from onnxkit._elements import Array
from onnxkit._enums import DataType
from onnxkit._lazy import np
from onnxkit._metadata import HasMeta
from onnxkit._shape import Shape
from onnxkit._tensor_summary import summarize

if TYPE_CHECKING:
    from onnxkit._protocols import TensorProtocol

Raw = TypeVar("Raw")


def one_line(item: object) -> str:
    """A repr without its line breaks."""
    return " ".join(line.strip() for line in repr(item).splitlines())


def frozen_shape(shape: Shape | Sequence[int] | None, value: Any = None) -> Shape:
    """`shape`, or else that of `value`. A Shape that is given is itself frozen."""
    if shape is None:
        if not hasattr(value, "shape"):
            raise ValueError(f"a {type(value).__name__} has no shape, so pass one")
        shape = value.shape
    if not isinstance(shape, Shape):
        return Shape(shape, frozen=True)
    shape.freeze()
    return shape


def _require_array_like(value: object) -> None:
    if not hasattr(value, "__array__") and not hasattr(value, "__dlpack__"):
        raise TypeError(f"expected an array, but got {type(value).__name__}; see onnxkit.tensor()")


def _to_array(value: Any) -> Array:
    if isinstance(value, np.ndarray):
        return value
    return np.asarray(value.__array__()) if hasattr(value, "__array__") else np.from_dlpack(value)


class TensorBase(HasMeta, Printable, abc.ABC):
    """What all tensors share. A subclass adds `dtype`, `shape`, numpy() and tobytes()."""

    _name: str | None = None
    _doc_string: str | None = None
    _metadata_props: dict[str, str] | None = None

    if TYPE_CHECKING:

        @property
        def dtype(self) -> DataType: ...
        @property
        def shape(self) -> Shape: ...
        def numpy(self) -> Array: ...
        def tobytes(self) -> bytes: ...

    def __init__(
        self,
        name: str | None = None,
        doc_string: str | None = None,
        metadata_props: dict[str, str] | None = None,
    ) -> None:
        self._name = name
        self._doc_string = doc_string
        self._metadata_props = metadata_props

    @property
    def name(self) -> str | None:
        """The name, or None."""
        return self._name

    @name.setter
    def name(self, value: str | None) -> None:
        self._name = value

    @property
    def doc_string(self) -> str | None:
        """The documentation, or None."""
        return self._doc_string

    @doc_string.setter
    def doc_string(self, value: str | None) -> None:
        self._doc_string = value

    @property
    def metadata_props(self) -> dict[str, str]:
        """Strings by name, which are saved with the model."""
        if self._metadata_props is None:
            self._metadata_props = {}
        return self._metadata_props

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape.numpy())

    @property
    def nbytes(self) -> int:
        """The size of the data in bytes."""
        return (self.size * self.dtype.bitwidth + 7) // 8

    def tofile(self, file: Any) -> None:
        """Write what tobytes() returns to anything with a `write` method."""
        _streams.write_all(file, _tensor_bridge.content(self))

    def display(self, *, page: bool = False) -> None:
        """Print a summary of the elements, through a pager if `page` is set."""
        summary = [] if self.dtype == DataType.STRING else summarize(self.numpy())
        show("\n".join([repr(self), "", *summary]), page)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return _elements.convert(self.numpy(), dtype, copy)

    def __dlpack__(self, *, stream: Any = None, **options: Any) -> Any:
        return _elements.to_dlpack(self._dlpack_source(), stream, options)

    def __dlpack_device__(self) -> tuple[int, int]:
        device: tuple[int, int] = self._dlpack_source().__dlpack_device__()
        return device

    def _dlpack_source(self) -> Any:
        return self.numpy()

    def _repr_base(self) -> str:
        return f"{type(self).__name__}<{self.dtype},{self.shape}>"


class _OverRaw(TensorBase, Generic[Raw]):
    """A tensor whose type and shape are given, and whose elements come from `raw`."""

    _dtype: DataType
    _shape: Shape
    _raw: Raw

    @property
    def dtype(self) -> DataType:
        """The element type."""
        return self._dtype

    @property
    def shape(self) -> Shape:
        """The dimensions."""
        return self._shape

    @property
    def raw(self) -> Raw:
        """What holds or makes the elements."""
        return self._raw

    def _dlpack_source(self) -> Any:
        return self._raw if hasattr(self._raw, "__dlpack__") else self.numpy()


class Tensor(_OverRaw[Raw]):
    """A tensor over an array, which is not copied.

    `value` is a NumPy array, or anything with `__array__` or `__dlpack__`, in which case `dtype` is
    needed and the content is not touched until it is read. A type that NumPy lacks is given as an
    ml_dtypes array, or as unsigned integers that hold the bits of one element each.
    """

    def __init__(
        self,
        value: Raw,
        dtype: DataType | None = None,
        *,
        shape: Shape | None = None,
        name: str | None = None,
        doc_string: str | None = None,
        metadata_props: dict[str, str] | None = None,
    ) -> None:
        super().__init__(name=name, doc_string=doc_string, metadata_props=metadata_props)
        _require_array_like(value)
        self._shape = frozen_shape(shape, value)
        raw: Any = np.array(value) if isinstance(value, np.generic) else value
        if isinstance(raw, np.ndarray):
            dtype = DataType.from_numpy(raw.dtype) if dtype is None else DataType(dtype)
            raw = _elements.as_type(raw, dtype)
            if dtype.name.startswith("FLOAT6") and raw.view(np.uint8).max(initial=0) >> 6:
                raise ValueError(f"the array has an element that does not fit in a {dtype}")
        elif dtype is None:
            raise ValueError(f"pass a dtype for a {type(value).__name__}, which is no NumPy array")
        self._dtype = DataType(dtype)
        self._raw = raw

    @property
    def nbytes(self) -> int:
        """The size of the data in bytes."""
        if self.dtype is DataType.STRING:
            texts = _tensor_bridge.strings(self)
            return sum(len(text.encode() if isinstance(text, str) else text) for text in texts)
        return super().nbytes

    def numpy(self) -> Array:
        """The elements, with a byte for each where the type is narrower than that."""
        if isinstance(self._raw, np.ndarray):
            return self._raw
        array = _to_array(self._raw)
        try:
            return _elements.as_type(array, self._dtype)
        except TypeError:  # The mismatch is an error only once bytes are asked for.
            return array

    def tobytes(self) -> bytes:
        """The elements as ONNX stores them: little-endian, and packed if narrower than a byte."""
        return _elements.to_buffer(self.numpy(), self.dtype).tobytes()

    def tofile(self, file: Any) -> None:
        """Write what tobytes() returns, a piece at a time, to anything with a `write` method."""
        # A subclass may know better than numpy() what its bytes are.
        if type(self).tobytes is not Tensor.tobytes:
            super().tofile(file)
            return
        for piece in _elements.pieces(self.numpy(), self.dtype):
            _streams.write_all(file, piece)

    def _buffer(self) -> Array:
        return _elements.to_buffer(self.numpy(), self.dtype)

    def __repr__(self) -> str:
        return f"{self._repr_base()}({one_line(self._raw)}, name={self.name!r})"


class LazyTensor(_OverRaw[Callable[[], "TensorProtocol"]]):
    """A tensor that `func` makes each time that it is read, or only once with `cache`."""

    def __init__(
        self,
        func: Callable[[], TensorProtocol],
        dtype: DataType,
        shape: Shape,
        *,
        cache: bool = False,
        name: str | None = None,
        doc_string: str | None = None,
        metadata_props: dict[str, str] | None = None,
    ) -> None:
        super().__init__(name=name, doc_string=doc_string, metadata_props=metadata_props)
        self._raw = func
        self._dtype = DataType(dtype)
        self._shape = shape if isinstance(shape, Shape) else Shape(shape)
        self._tensor: TensorProtocol | None = None
        self.cache = cache

    def numpy(self) -> Array:
        """The elements."""
        return self._evaluate().numpy()

    def tobytes(self) -> bytes:
        """The elements as ONNX stores them."""
        return self._evaluate().tobytes()

    def tofile(self, file: Any) -> None:
        """Write what tobytes() returns to anything with a `write` method."""
        tensor: Any = self._evaluate()
        if _tensor_bridge.can_stream(tensor):
            tensor.tofile(file)
        else:
            _streams.write_all(file, tensor.tobytes())

    def _evaluate(self) -> TensorProtocol:
        if not self.cache:
            return self._raw()
        if self._tensor is None:
            self._tensor = self._raw()
        return self._tensor

    def _buffer(self) -> Any:
        return _tensor_bridge.content(self._evaluate())

    def _dlpack_source(self) -> Any:
        return self._evaluate()

    def __repr__(self) -> str:
        return f"{self._repr_base()}(func={self._raw!r}, name={self.name!r})"


class PackedTensor(_OverRaw[Raw]):
    """A tensor of 2-, 4- or 6-bit elements over a flat uint8 or uint32 array that packs them."""

    def __init__(
        self,
        value: Raw,
        dtype: DataType,
        *,
        shape: Shape | Sequence[int],
        name: str | None = None,
        doc_string: str | None = None,
        metadata_props: dict[str, str] | None = None,
    ) -> None:
        super().__init__(name=name, doc_string=doc_string, metadata_props=metadata_props)
        _require_array_like(value)
        self._dtype = DataType(dtype)
        if self._dtype.bitwidth >= 8:
            raise TypeError(f"{self._dtype} is not narrower than a byte; use Tensor")
        self._shape = Shape(shape, frozen=True)
        self._raw = value
        self._check(value)

    def numpy(self) -> Array:
        """A copy of the elements, with a byte for each."""
        codes = _elements.unpack(self.numpy_packed(), self.dtype.bitwidth, self.size)
        return codes.view(self.dtype.numpy()).reshape(self.shape.numpy())

    def numpy_packed(self) -> Array:
        """The packed elements, as uint8."""
        array = _to_array(self._raw)
        self._check(array)
        if array.dtype != np.uint8:
            array = _elements.to_buffer(array, DataType.UINT32)
        used = self.size * self.dtype.bitwidth % 8
        if self.dtype.bitwidth == 6 and used and array[-1] >> used:
            raise ValueError("the bits after the last 6-bit element must be zero")
        return array

    def tobytes(self) -> bytes:
        """The packed elements."""
        return self.numpy_packed().tobytes()

    def _check(self, value: Any) -> None:
        is_array = isinstance(value, np.ndarray)
        if is_array and value.dtype not in (np.uint8, np.uint32):
            raise TypeError(f"packed elements come as uint8 or uint32, not {value.dtype}")
        if hasattr(value, "shape") and len(value.shape) != 1:
            raise ValueError(f"packed elements come in a flat array, not one of {value.shape}")
        if is_array and value.nbytes != self.nbytes:
            raise ValueError(f"{self._repr_base()} needs {self.nbytes} bytes, not {value.nbytes}")

    def _buffer(self) -> Array:
        return np.ascontiguousarray(self.numpy_packed())

    def __repr__(self) -> str:
        return f"{self._repr_base()}({self._raw!r}, name={self.name!r})"

"""Tensors whose content native code holds. It makes instances of these without calling __init__."""

from __future__ import annotations

import copy
import os
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from onnxkit import _elements, _native, _streams
from onnxkit._elements import Array
from onnxkit._enums import DataType
from onnxkit._lazy import np
from onnxkit._metadata import HasMetadata
from onnxkit._paths import PathLike
from onnxkit._shape import Shape
from onnxkit._tensors import Tensor, TensorBase, frozen_shape, one_line

if TYPE_CHECKING:
    import onnx

    from onnxkit._protocols import TensorProtocol

_MOST_ELEMENTS_SHOWN = 10
_CPU = (1, 0)  # As DLPack numbers devices.

# External tensors that will look for their file by name when they are first read.
_unopened: weakref.WeakSet[ExternalTensor] = weakref.WeakSet()


def open_tensors_in(folder: Path) -> None:
    """Before files in `folder` are replaced, let the tensors that cite them get hold of them."""
    real_folder = folder.resolve()
    is_there: dict[str, bool] = {}
    for tensor in list(_unopened):
        path = tensor._absolute_path
        if path not in is_there:
            is_there[path] = Path(os.path.realpath(path)).is_relative_to(real_folder)
        if is_there[path]:
            try:
                tensor._open()
            except (OSError, ValueError):
                continue  # It has no data to lose.
            _unopened.discard(tensor)


class _NativeTensor(_native.Tensor, HasMetadata, TensorBase):
    _array: weakref.ref[Array] | None = None

    @property
    def shape(self) -> Shape:
        """The dimensions, frozen."""
        return Shape(self._dims(), frozen=True)

    def numpy(self) -> Array:
        """The elements, read-only. Calls share one copy of them for as long as any is in use."""
        dtype = self.dtype
        if dtype is DataType.STRING:
            return np.array(self._strings(), dtype=object).reshape(self._dims())
        _elements.require_bytes(dtype)
        data = self._array() if self._array else None
        if data is None:
            data = _elements.from_buffer(np.frombuffer(self._content(), np.uint8), dtype, self.size)
            data.flags.writeable = False
            self._array = weakref.ref(data)  # Each view of it keeps it alive.
        return data.view(dtype.numpy()).reshape(self._dims())

    def tobytes(self) -> bytes:
        """The elements as ONNX stores them: little-endian, and packed if narrower than a byte."""
        _elements.require_bytes(self.dtype)
        return self._bytes()

    def tofile(self, file: Any) -> None:
        """Write what tobytes() returns, a piece at a time, to anything with a `write` method."""
        _elements.require_bytes(self.dtype)
        descriptor = _streams.plain_descriptor(file)
        if descriptor is None:
            self._write_to_function(lambda piece: _streams.write_all(file, piece))
            return
        file.flush()
        try:
            self._write_to_descriptor(descriptor, str(file.name))
        finally:
            file.seek(os.lseek(descriptor, 0, os.SEEK_CUR))

    def _describe(
        self, name: str | None, doc_string: str | None, metadata_props: dict[str, str] | None
    ) -> None:
        self.name = name
        self._init_notes(doc_string, metadata_props)
        TensorBase.__init__(self)

    def _buffer(self) -> memoryview:
        return self._content()

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CPU

    def __getstate__(self) -> dict[str, Any]:
        return {key: item for key, item in vars(self).items() if key != "_array"}

    def __copy__(self) -> Self:
        twin = type(self).__new__(type(self))
        twin._init_copy(self)
        vars(twin).update(self.__getstate__())
        if isinstance(twin, ExternalTensor) and self in _unopened:
            _unopened.add(twin)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = self.__copy__()  # The content cannot change, so it is shared.
        vars(twin).update(copy.deepcopy(self.__getstate__(), memo))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (type(self), _native.encode(self)[0]), self.__getstate__()


def _unpickle(cls: type[_NativeTensor], message: bytes, base_dir: str = "") -> _NativeTensor:
    tensor = cls.__new__(cls)
    kind = "SparseTensorProto" if issubclass(cls, SparseTensor) else "TensorProto"
    tensor._init_copy(_native.decode(kind, message, base_dir))
    return tensor


def _empty_if_absent(name: str) -> Any:
    """A property that reads as a protobuf field does."""
    field = getattr(_native.Tensor, name)
    return property(
        lambda self: field.__get__(self) or "", field.__set__, doc=f"The {name}, or ''."
    )


class TensorProtoTensor(_NativeTensor):
    """A tensor that a model holds inline. Its content stays in the model's file until it is read.

    One that is made from a `proto` is a copy of it.
    """

    name = _empty_if_absent("name")
    doc_string = _empty_if_absent("doc_string")

    def __init__(self, proto: onnx.TensorProto) -> None:
        self._init_encoded(proto.SerializeToString())
        TensorBase.__init__(self)

    @property
    def raw(self) -> onnx.TensorProto:
        """A copy of the tensor as a message."""
        from onnxkit import serde  # noqa: PLC0415 (it imports this module)

        return serde.serialize_tensor(self)

    def __repr__(self) -> str:
        is_shown = self.size <= _MOST_ELEMENTS_SHOWN and self.dtype is not DataType.UNDEFINED
        elements = f"{one_line(self.numpy())}, " if is_shown else ""
        return f"{self._repr_base()}({elements}name={self.name!r})"


class ExternalTensor(_NativeTensor):
    """A tensor in a data file, at `location` from `base_dir`.

    The file is opened by load(), or else when the tensor is first read. From then on it may be
    replaced or deleted, but writing into it makes reads fail.
    """

    raw = None
    _base_dir: PathLike | None = None
    _absolute_path = ""

    def __init__(
        self,
        location: PathLike,
        offset: int | None,
        length: int | None,
        dtype: DataType,
        *,
        shape: Shape,
        name: str,
        doc_string: str | None = None,
        metadata_props: dict[str, str] | None = None,
        base_dir: PathLike = "",
    ) -> None:
        self._init_external(dtype, frozen_shape(shape).numpy(), location, offset, length, base_dir)
        self._note_base_dir(base_dir)
        self._describe(name, doc_string, metadata_props)

    @property
    def base_dir(self) -> PathLike:
        """The folder that `location` is relative to. Setting another lets go of the file."""
        return self._folder() if self._base_dir is None else self._base_dir

    @base_dir.setter
    def base_dir(self, value: PathLike) -> None:
        if os.fspath(value) != self._folder():
            self._set_folder(value, self.valid())
            self._note_base_dir(value)
            self.release()

    @property
    def location(self) -> str:
        """The data file, as the model names it."""
        return self._external_entry("location") or ""

    @property
    def path(self) -> str:
        """`base_dir` and `location`, joined."""
        return os.path.join(self.base_dir, self.location)  # noqa: PTH118 (Path would normalize it)

    @property
    def offset(self) -> int | None:
        """Where the data starts in the file, if that is stated."""
        return self._number("offset")

    @property
    def length(self) -> int | None:
        """The size of the data, if that is stated."""
        return self._number("length")

    def valid(self) -> bool:
        """False after invalidate()."""
        return self._is_valid()

    def invalidate(self) -> None:
        """Close the file, and make every later read raise ValueError."""
        self._set_folder(self._folder(), False)
        self.release()

    def release(self) -> None:
        """Stop sharing memory with earlier arrays. The data file stays open as it was."""
        self._array = None

    def _number(self, key: str) -> int | None:
        text = self._external_entry(key)
        return None if text is None else int(text)

    def _note_base_dir(self, base_dir: PathLike) -> None:
        self._base_dir = base_dir
        self._absolute_path = str(Path(self.path).absolute())
        _unopened.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        if not self.valid():
            raise ValueError("an external tensor that was invalidated cannot be pickled")
        make, arguments, state = super().__reduce__()
        return make, (*arguments, self._folder()), state

    def __repr__(self) -> str:
        return (
            f"{self._repr_base()}(location='{self.location}', name={self.name!r}, "
            f"offset={self.offset!r}, length={self.length!r}, base_dir={self.base_dir!r})"
        )


class StringTensor(_NativeTensor):
    """A tensor of strings, which are copied. `shape` is needed unless `value` is an array."""

    _raw: Sequence[bytes] | Array | None = None

    def __init__(
        self,
        value: Sequence[bytes] | Array,
        *,
        shape: Shape | None = None,
        name: str | None = None,
        doc_string: str | None = None,
        metadata_props: dict[str, str] | None = None,
    ) -> None:
        dims = frozen_shape(shape, value).numpy()
        self._init_strings(dims, value.flat if isinstance(value, np.ndarray) else value)
        self._raw = value
        self._describe(name, doc_string, metadata_props)

    @property
    def raw(self) -> Sequence[bytes] | Array:
        """What it was made from."""
        return self.string_data() if self._raw is None else self._raw

    def numpy(self) -> Array:
        """The array that it was made from, or else one of bytes objects."""
        return self._raw if isinstance(self._raw, np.ndarray) else super().numpy()

    def string_data(self) -> Sequence[bytes]:
        """The elements in row-major order."""
        return list(self._strings())

    def __dlpack__(self, *, stream: Any = None, **options: Any) -> Any:
        raise TypeError("DLPack has no type for strings")

    def __dlpack_device__(self) -> tuple[int, int]:
        raise TypeError("DLPack has no type for strings")

    def __repr__(self) -> str:
        return f"{self._repr_base()}({self.raw!r}, name={self.name!r})"


class SparseTensor(_NativeTensor):
    """A tensor of shape `dims` that is zero except at `indices`, and is saved that way.

    `values` has the shape [N]. `indices` has the shape [N], for positions in the flattened tensor,
    or [N, rank]. Each is a tensor or an array. Reading the sparse tensor gives its dense form.
    """

    raw = None

    def __init__(
        self,
        values: TensorProtocol | Array,
        indices: TensorProtocol | Array,
        dims: Shape | Sequence[int],
    ) -> None:
        parts = [
            Tensor(each) if isinstance(each, np.ndarray) else each for each in (values, indices)
        ]
        self._init_sparse(Shape(dims).numpy(), *parts)
        TensorBase.__init__(self)

    @property
    def values(self) -> TensorProtocol:
        """The elements that are stored."""
        return self._parts()[0]

    @property
    def indices(self) -> TensorProtocol:
        """Where they are."""
        indices = self._parts()[1]
        return Tensor(np.empty(0, np.int64)) if indices is None else indices

    @property
    def dims(self) -> list[int]:
        """The dimensions of the dense form."""
        return list(self._dims())

    def _parts(self) -> tuple[TensorProtocol, TensorProtocol | None]:
        parts = self._sparse_parts()
        if parts is None:
            raise TypeError("the tensor is not sparse")
        return parts

    def __repr__(self) -> str:
        parts = f"values={self.values!r}, indices={self.indices!r}"
        return f"{self._repr_base()}({parts}, name={self.name!r})"


for _class in (TensorProtoTensor, ExternalTensor, StringTensor, SparseTensor):
    _native.register(_class.__name__, _class)

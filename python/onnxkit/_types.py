"""The types of values. Values can share one, and then see each other's changes."""

from __future__ import annotations

import dataclasses
from typing import Any, ClassVar

from onnxkit import _native
from onnxkit._display import Printable
from onnxkit._enums import DataType
from onnxkit._shape import Shape


class Type(_native.Type, Printable):
    """The base of all types. On its own, it is one that was left empty or is from a newer ONNX."""

    # The number of the native TypeKind.
    _kind: ClassVar[int] = 0

    def __init__(self, *, denotation: str | None = None) -> None:
        self._create(None, None, denotation)

    def _create(self, first: Any, second: Any, denotation: str | None) -> None:
        self._init(self._kind, first, second)
        self.denotation = denotation

    def _arguments(self) -> tuple[Any, ...]:
        return ()

    @property
    def dtype(self) -> Any:
        """The element type of the tensor inside, or None if there is none."""
        return None if self._element is None else self._element.dtype

    @dtype.setter
    def dtype(self, value: DataType) -> None:
        if self._element is None:
            raise TypeError(f"{self} has no element type")
        self._element.dtype = value

    @property
    def elem_type(self) -> Any:
        """What it holds: an element type, another type, or None."""
        return self._element

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Type)
            and type(other) is type(self)
            and other._arguments() == self._arguments()
        )

    def __hash__(self) -> int:
        return hash((self._kind, *self._arguments()))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments(), (None, {"denotation": self.denotation})

    def __repr__(self) -> str:
        name = type(self).__name__.removesuffix("Type") or "Unknown"
        return f"{name}({', '.join(map(repr, self._arguments()))})"


class _TypeOfTensor(Type):
    def __init__(self, dtype: DataType, *, denotation: str | None = None) -> None:
        self._create(dtype, None, denotation)

    def _arguments(self) -> tuple[Any, ...]:
        return (self._dtype,)

    @property
    def dtype(self) -> DataType:
        """The element type."""
        return self._dtype

    @dtype.setter
    def dtype(self, value: DataType) -> None:
        self._dtype = value

    @property
    def elem_type(self) -> DataType:
        """The same as `dtype`."""
        return self._dtype


class TensorType(_TypeOfTensor):
    """A dense tensor. Its shape is kept on the value."""

    _kind = 1

    def __str__(self) -> str:
        return str(self._dtype)


class SparseTensorType(_TypeOfTensor):
    """A sparse tensor."""

    _kind = 2


class _TypeOfContainer(Type):
    def __init__(self, elem_type: Type, *, denotation: str | None = None) -> None:
        self._create(elem_type, None, denotation)

    def _arguments(self) -> tuple[Any, ...]:
        return (self._element,)


class SequenceType(_TypeOfContainer):
    """Any number of values of one type."""

    _kind = 3


class OptionalType(_TypeOfContainer):
    """A value of one type, or nothing."""

    _kind = 4


class MapType(Type):
    """Values of one type, by integer or string keys."""

    _kind = 5

    def __init__(
        self, key_type: DataType, value_type: Type, *, denotation: str | None = None
    ) -> None:
        self._create(key_type, value_type, denotation)

    def _arguments(self) -> tuple[Any, ...]:
        return self._key_type, self._element

    @property
    def key_type(self) -> DataType:
        """The type of the keys."""
        return self._key_type

    @property
    def value_type(self) -> Type | None:
        """The type of the values."""
        return self._element


class OpaqueType(Type):
    """A type that only the operators of its domain understand."""

    _kind = 6

    def __init__(
        self, domain: str | None = None, name: str | None = None, *, denotation: str | None = None
    ) -> None:
        self._create(domain or "", name or "", denotation)

    def _arguments(self) -> tuple[Any, ...]:
        return self.domain, self.name

    @property
    def domain(self) -> str | None:
        """The domain that defines it."""
        return self._opaque_domain or None

    @domain.setter
    def domain(self, value: str | None) -> None:
        self._opaque_domain = value or ""

    @property
    def name(self) -> str | None:
        """Its name in that domain."""
        return self._opaque_name or None

    @name.setter
    def name(self, value: str | None) -> None:
        self._opaque_name = value or ""

    def __repr__(self) -> str:
        return f"Opaque(domain={self.domain!r}, name={self.name!r})"


@dataclasses.dataclass
class TypeAndShape:
    """The value of a TYPE_PROTO attribute."""

    type: Type | None
    shape: Shape | None


_native.register("UnknownType", Type)
for _class in (TensorType, SparseTensorType, SequenceType, OptionalType, MapType, OpaqueType):
    _native.register(_class.__name__, _class)

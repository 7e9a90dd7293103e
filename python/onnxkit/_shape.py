"""Shapes and their dimensions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, SupportsInt, overload

from onnxkit import _native
from onnxkit._display import Printable
from onnxkit._symbolic_dim import SymbolicDim

DimLike = int | SupportsInt | SymbolicDim | str | None


def dim_to_native(dim: DimLike) -> int | str | None:
    """A dimension in the form that native code takes."""
    if dim is None or isinstance(dim, str):
        return dim
    if isinstance(dim, SymbolicDim):
        return dim.value
    if hasattr(dim, "__int__"):
        return int(dim)
    raise TypeError(
        f"a dimension is an int, a str, None or a SymbolicDim, not {type(dim).__name__}"
    )


def dim_from_native(dim: int | str | None) -> int | SymbolicDim:
    """The inverse of dim_to_native()."""
    return dim if isinstance(dim, int) else SymbolicDim(dim)


class Shape(_native.Shape, Printable):
    """A list of dimensions, each an int or a SymbolicDim.

    Values can share one, and then see each other's changes. The shapes of a loaded model are
    frozen: change a copy() and assign that.
    """

    _frozen = True

    def __init__(
        self,
        dims: Iterable[DimLike],
        /,
        denotations: Iterable[str | None] | None = None,
        frozen: bool = False,
    ) -> None:
        self._init([dim_to_native(dim) for dim in dims])
        self._frozen = frozen
        if denotations is None:
            return
        meanings = list(denotations)
        if len(meanings) != self.rank():
            raise ValueError(f"{self.rank()} dimensions cannot have {len(meanings)} denotations")
        for axis, meaning in enumerate(meanings):
            self._set_denotation(axis, meaning)

    @property
    def dims(self) -> tuple[int | SymbolicDim, ...]:
        """All the dimensions."""
        return tuple([dim_from_native(dim) for dim in self._dims()])

    @property
    def frozen(self) -> bool:
        """Whether assigning to a dimension is refused."""
        return self._frozen

    def freeze(self) -> None:
        """Refuse assignments from now on."""
        self._frozen = True

    def copy(self, frozen: bool = False) -> Shape:
        """A shape of its own with the same dimensions and denotations."""
        return Shape(self._dims(), self._denotations(), frozen)

    def numpy(self) -> tuple[int, ...]:
        """The sizes. Raises ValueError if one is symbolic."""
        sizes = tuple([dim for dim in self._dims() if isinstance(dim, int)])
        if len(sizes) != self.rank():
            raise ValueError(f"the shape {self} has symbolic dimensions")
        return sizes

    def get_denotation(self, index: int) -> str | None:
        """What a dimension means, such as "DATA_BATCH"."""
        return self._denotation(self._axis(index))

    def set_denotation(self, index: int, denotation: str | None) -> None:
        """Say what a dimension means."""
        self._set_denotation(self._axis(index), denotation)

    def is_static(self, dim: int | None = None) -> bool:
        """Whether that dimension, or by default each one, is a number."""
        dims = self._dims()
        return all(isinstance(each, int) for each in (dims if dim is None else [dims[dim]]))

    def is_dynamic(self, dim: int | None = None) -> bool:
        """The opposite of is_static()."""
        return not self.is_static(dim)

    def is_unknown_dim(self, dim: int) -> bool:
        """Whether that dimension has neither a size nor a name."""
        return self._dims()[dim] is None

    def has_unknown_dim(self) -> bool:
        """Whether any dimension has neither a size nor a name."""
        return None in self._dims()

    def evaluate(self, bindings: Mapping[str, int]) -> Shape:
        """A new shape, with sizes in the place of these names."""
        return self._map(lambda dim: dim.evaluate(bindings))

    def simplify(self) -> Shape:
        """A new shape, with each expression simplified."""
        return self._map(SymbolicDim.simplify)

    def free_symbols(self) -> frozenset[str]:
        """The names in its dimensions."""
        symbolic = (dim for dim in self.dims if isinstance(dim, SymbolicDim))
        return frozenset(name for dim in symbolic for name in dim.free_symbols())

    def _map(self, function: Callable[[SymbolicDim], int | SymbolicDim]) -> Shape:
        dims = [dim if isinstance(dim, int) else function(dim) for dim in self.dims]
        return Shape(dims, self._denotations())

    def _axis(self, index: int) -> int:
        return range(self.rank())[index]

    def _denotations(self) -> list[str | None]:
        return [self._denotation(axis) for axis in range(self.rank())]

    def __len__(self) -> int:
        return self.rank()

    def __iter__(self) -> Iterator[int | SymbolicDim]:
        return iter(self.dims)

    @overload
    def __getitem__(self, index: int) -> int | SymbolicDim: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[int | SymbolicDim, ...]: ...
    def __getitem__(self, index: int | slice) -> Any:
        return self.dims[index]

    def __setitem__(self, index: int, value: DimLike) -> None:
        if self._frozen:
            raise TypeError("this shape is frozen; change a copy() of it")
        dim = dim_to_native(value)
        self._set_dim(self._axis(index), dim)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Shape):
            return self._dims() == other._dims()
        return isinstance(other, Iterable) and self.dims == tuple(other)

    __hash__ = None  # type: ignore[assignment]

    def __reduce__(self) -> tuple[Any, ...]:
        return Shape, (self._dims(), self._denotations(), self._frozen)

    def __str__(self) -> str:
        return f"[{','.join(map(str, self._dims()))}]"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self.dims)!r})"


_native.register("Shape", Shape)

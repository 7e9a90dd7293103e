"""Live views of what a graph, a node, a function or a model lists.

A view holds nothing but its owner. copy() and copy.copy() give a plain list or dict.
"""

from __future__ import annotations

from collections.abc import (
    Callable,
    ItemsView,
    Iterable,
    Iterator,
    MutableMapping,
    MutableSequence,
    Sequence,
    ValuesView,
)
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, overload

from onnxkit import _native
from onnxkit._attr import Attr
from onnxkit._metadata import LiveDict
from onnxkit._value import Value

if TYPE_CHECKING:
    from onnxkit._function import Function
    from onnxkit._graph import Graph
    from onnxkit._protocols import TensorProtocol

K = TypeVar("K")
V = TypeVar("V")
T = TypeVar("T")
OperatorIdentifier = tuple[str, str, str]


class GraphInterface(MutableSequence[Value]):
    """The inputs or the outputs of a graph. A value of another graph is refused."""

    __slots__ = ("_graph",)
    _is_outputs: ClassVar[bool]

    def __init__(self, graph: _native.Graph) -> None:
        self._graph = graph

    def copy(self) -> list[Value]:
        """The values as they are now."""
        return list(self._graph._listed(self._is_outputs))

    __copy__ = copy

    def _edit(self, change: Callable[[list[Value]], T]) -> T:
        values = self.copy()
        result = change(values)
        self._graph._set_listed(self._is_outputs, values)
        return result

    def __len__(self) -> int:
        return self._graph._listed_count(self._is_outputs)

    def __iter__(self) -> Iterator[Value]:
        index = 0
        while index < len(self):  # As with a list, an edit during the loop shows.
            yield self._graph._listed_at(self._is_outputs, index)
            index += 1

    def __contains__(self, value: object) -> bool:
        if not isinstance(value, Value) or value.graph is not self._graph:
            return False
        return value.is_graph_output() if self._is_outputs else value.is_graph_input()

    @overload
    def __getitem__(self, i: int) -> Value: ...
    @overload
    def __getitem__(self, i: slice) -> list[Value]: ...
    def __getitem__(self, i: int | slice) -> Value | list[Value]:
        return (
            self.copy()[i] if isinstance(i, slice) else self._graph._listed_at(self._is_outputs, i)
        )

    def __setitem__(self, i: Any, item: Any) -> None:
        if self._is_outputs and isinstance(i, int):
            self._graph._set_output(range(len(self))[i], item)
        else:
            self._edit(lambda values: values.__setitem__(i, item))

    def __delitem__(self, i: int | slice) -> None:
        self._edit(lambda values: values.__delitem__(i))

    def append(self, item: Value) -> None:
        """Add a value at the end."""
        self._graph._append_listed(self._is_outputs, item)

    def extend(self, other: Iterable[Value]) -> None:
        """Add values at the end."""
        added = list(other)
        self._edit(lambda values: values.extend(added))

    def insert(self, i: int, item: Value) -> None:
        """Add a value before position `i`."""
        self._edit(lambda values: values.insert(i, item))

    def pop(self, i: int = -1) -> Value:
        """Take out the value at position `i`."""
        return self._edit(lambda values: values.pop(i))

    def remove(self, item: Value) -> None:
        """Take out the first listing of a value."""
        for index, value in enumerate(self.copy()):
            if value is item:
                del self[index]
                return
        raise ValueError(f"{item!r} is not listed")

    def clear(self) -> None:
        """Take out every value."""
        self._edit(list.clear)

    def reverse(self) -> None:
        """Reverse the order in place."""
        self._edit(list.reverse)

    def sort(self, /, *, key: Callable[[Value], Any], reverse: bool = False) -> None:
        """Sort in place."""
        self._edit(lambda values: values.sort(key=key, reverse=reverse))

    def __eq__(self, other: object) -> bool:
        return self.copy() == (other.copy() if isinstance(other, GraphInterface) else other)

    __hash__ = None  # type: ignore[assignment]

    def _refuse_arithmetic(self, _other: object) -> Any:
        raise RuntimeError("use extend() to change this list, or copy() to get a plain one")

    __add__ = __radd__ = __iadd__ = __mul__ = __rmul__ = _refuse_arithmetic

    def __repr__(self) -> str:
        return repr(self.copy())


class GraphInputs(GraphInterface):
    """The inputs of a graph. A value with a producer is refused."""

    __slots__ = ()
    _is_outputs = False


class GraphOutputs(GraphInterface):
    """The outputs of a graph."""

    __slots__ = ()
    _is_outputs = True


class _Values(ValuesView[V]):
    _mapping: _Table[Any, V]

    def __iter__(self) -> Iterator[V]:
        return iter(self._mapping._all())


class _Items(ItemsView[K, V]):
    _mapping: _Table[K, V]

    def __iter__(self) -> Iterator[tuple[K, V]]:
        return iter(self._mapping.copy().items())


class _Table(MutableMapping[K, V]):
    """Objects that carry their own keys. A loop goes over the entries as they were at its start."""

    __slots__ = ()

    def _all(self) -> tuple[V, ...]:
        raise NotImplementedError

    def _key_of(self, item: V) -> K:
        raise NotImplementedError

    def _find(self, key: Any) -> V | None:
        raise NotImplementedError

    def _discard(self, item: V) -> None:
        raise NotImplementedError

    def copy(self) -> dict[K, V]:
        """The entries as they are now."""
        return {self._key_of(item): item for item in self._all()}

    def __copy__(self) -> dict[K, V]:
        return self.copy()

    def values(self) -> ValuesView[V]:
        """The objects, in order."""
        return _Values(self)

    def items(self) -> ItemsView[K, V]:
        """Each key with its object, in order."""
        return _Items(self)

    def get(self, key: K, default: Any = None) -> Any:
        """The object with that key, or `default`."""
        item = self._find(key)
        return default if item is None else item

    def clear(self) -> None:
        """Take out every entry."""
        for item in self._all():
            self._discard(item)

    def __getitem__(self, key: K) -> V:
        item = self._find(key)
        if item is None:
            raise KeyError(key)
        return item

    def __delitem__(self, key: K) -> None:
        self._discard(self[key])

    def __contains__(self, key: object) -> bool:
        return self._find(key) is not None

    def __iter__(self) -> Iterator[K]:
        return map(self._key_of, self._all())

    def __reversed__(self) -> Iterator[K]:
        return map(self._key_of, reversed(self._all()))

    def __len__(self) -> int:
        return len(self._all())

    def __or__(self, other: Any) -> dict[K, V]:
        return {**self.copy(), **other}

    def __ror__(self, other: Any) -> dict[K, V]:
        return {**other, **self.copy()}

    def __repr__(self) -> str:
        return repr(self.copy())


class GraphInitializers(_Table[str, Value]):
    """The initializers of a graph, by name. Renaming one changes its key."""

    __slots__ = ("_graph",)

    def __init__(self, graph: _native.Graph) -> None:
        self._graph = graph

    def _all(self) -> tuple[Value, ...]:
        return self._graph._initializers()

    def _key_of(self, item: Value) -> str:
        return item.name or ""

    def _find(self, key: Any) -> Value | None:
        return self._graph._find_initializer(key) if isinstance(key, str) else None

    def _discard(self, item: Value) -> None:
        self._graph._remove_initializer(item)

    def __iter__(self) -> Iterator[str]:
        return iter(self._graph._initializer_names())

    def __len__(self) -> int:
        return self._graph._initializer_count()

    def __setitem__(self, key: str, value: Value) -> None:
        if not isinstance(value, Value) or not isinstance(key, str):
            raise TypeError("initializers are Values, under names that are str")
        if not key or value.name not in (key, None, ""):
            raise ValueError(f"a value named {value.name!r} cannot go under the key {key!r}")
        if value.producer() is not None:
            raise ValueError(f"{key!r} is the output of a node, so it cannot be an initializer")
        if value.graph is not None and value.graph is not self._graph:
            raise ValueError(f"{key!r} belongs to another graph; remove it there first")
        value.name = key
        self._graph._put_initializer(value)

    def add(self, value: Value) -> None:
        """Add a value under its own name, in place of any other of that name."""
        self[value.name] = value  # type: ignore[index]

    def tensor_items(self) -> Iterator[tuple[str, TensorProtocol]]:
        """Each name with its tensor. Raises ValueError on reaching one without a tensor."""
        for name, value in self.items():
            if value.const_value is None:
                raise ValueError(f"initializer {name!r} has no tensor")
            yield name, value.const_value

    def tensors(self) -> Iterator[TensorProtocol]:
        """The tensors of tensor_items()."""
        return (tensor for _, tensor in self.tensor_items())

    def get_tensor(self, name: str, default: Any = None) -> Any:
        """The tensor of that initializer, or `default` if there is none."""
        value = self._find(name)
        return default if value is None or value.const_value is None else value.const_value


class Attributes(_Table[str, Attr]):
    """The attributes of a node or a function, each under its own name.

    Each get_...() method returns `default` if there is no such attribute, and otherwise what the
    attribute's as_...() does.
    """

    __slots__ = ("_owner",)

    def __init__(self, owner: _native.Node | _native.Function) -> None:
        self._owner = owner

    def _all(self) -> tuple[Attr, ...]:
        return self._owner._attrs()

    def _key_of(self, item: Attr) -> str:
        return item.name

    def _find(self, key: Any) -> Attr | None:
        return self._owner._find_attr(key) if isinstance(key, str) else None

    def _discard(self, item: Attr) -> None:
        self._owner._remove_attr(item.name)

    def __setitem__(self, key: str, value: Attr) -> None:
        if not isinstance(value, Attr) or not isinstance(key, str):
            raise TypeError("attributes are Attrs, under names that are str")
        self._owner._set_attr(value)
        if key != value.name:
            self._owner._remove_attr(key)

    def add(self, value: Attr) -> None:
        """Add an attribute, in place of any other of its name."""
        self[value.name] = value

    def _get_as(self, key: str, default: T, read: Callable[[Attr], V]) -> V | T:
        attr = self._find(key)
        return default if attr is None else read(attr)

    def get_int(self, key: str, default: int | None = None) -> int | None:
        """The value of an attribute of type INT."""
        return self._get_as(key, default, Attr.as_int)

    def get_ints(self, key: str, default: Sequence[int] | None = None) -> Sequence[int] | None:
        """The value of an attribute of type INTS."""
        return self._get_as(key, default, Attr.as_ints)

    def get_float(self, key: str, default: float | None = None) -> float | None:
        """The value of an attribute of type FLOAT."""
        return self._get_as(key, default, Attr.as_float)

    def get_floats(
        self, key: str, default: Sequence[float] | None = None
    ) -> Sequence[float] | None:
        """The value of an attribute of type FLOATS."""
        return self._get_as(key, default, Attr.as_floats)

    def get_string(self, key: str, default: str | None = None) -> str | None:
        """The value of an attribute of type STRING."""
        return self._get_as(key, default, Attr.as_string)

    def get_strings(self, key: str, default: Sequence[str] | None = None) -> Sequence[str] | None:
        """The value of an attribute of type STRINGS."""
        return self._get_as(key, default, Attr.as_strings)

    def get_tensor(self, key: str, default: TensorProtocol | None = None) -> TensorProtocol | None:
        """The value of an attribute of type TENSOR."""
        return self._get_as(key, default, Attr.as_tensor)

    def get_tensors(
        self, key: str, default: Sequence[TensorProtocol] | None = None
    ) -> Sequence[TensorProtocol] | None:
        """The value of an attribute of type TENSORS."""
        return self._get_as(key, default, Attr.as_tensors)

    def get_graph(self, key: str, default: Graph | None = None) -> Graph | None:
        """The value of an attribute of type GRAPH."""
        return self._get_as(key, default, Attr.as_graph)

    def get_graphs(
        self, key: str, default: Sequence[Graph] | None = None
    ) -> Sequence[Graph] | None:
        """The value of an attribute of type GRAPHS."""
        return self._get_as(key, default, Attr.as_graphs)


class Functions(_Table[OperatorIdentifier, "Function"]):
    """The functions of a model, each under its own identifier."""

    __slots__ = ("_model",)

    def __init__(self, model: _native.Model) -> None:
        self._model = model

    def _all(self) -> tuple[Function, ...]:
        return self._model._functions()

    def _key_of(self, item: Function) -> OperatorIdentifier:
        return item.identifier()

    def _find(self, key: Any) -> Function | None:
        try:
            return self._model._find_function(key) if isinstance(key, tuple) else None
        except TypeError:
            return None

    def _discard(self, item: Function) -> None:
        self._model._remove_function(item)

    def __len__(self) -> int:
        return self._model._function_count()

    def __setitem__(self, key: OperatorIdentifier, value: Function) -> None:
        previous = self._find(key)
        self._model._put_function(value)
        if previous is not None and previous is not value:
            self._discard(previous)


class OpsetImports(LiveDict[int]):
    """The version of each domain that a graph uses. The standard domain is ""."""

    __slots__ = ("_graph",)

    def __init__(self, graph: _native.Graph) -> None:
        self._graph = graph
        self.copy()

    def _read(self) -> dict[str, int]:
        return self._graph._opsets()

    def __setitem__(self, key: str, value: int) -> None:
        self._graph._set_opset(key, value)
        self.copy()

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        self._graph._remove_opset(key)
        self.copy()

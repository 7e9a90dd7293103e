"""The two kinds of notes on an IR object: `metadata_props`, which are saved, and `meta`."""

from __future__ import annotations

import copy
from collections import UserDict
from collections.abc import Iterator, Mapping, MutableMapping
from typing import TYPE_CHECKING, Any, Self, TypeVar

if TYPE_CHECKING:
    from onnxkit import _native

V = TypeVar("V")


class MetadataStore(UserDict[str, Any]):
    """Any Python objects, by name. An entry can be marked as out of date without removing it."""

    def __init__(self, data: Mapping[str, Any] | None = None, /) -> None:
        self._invalid_keys: set[str] = set()
        super().__init__(data)

    def __setitem__(self, key: str, item: Any) -> None:
        self._invalid_keys.discard(key)
        self.data[key] = item

    def invalidate(self, key: str) -> None:
        """Mark an entry as out of date until it is set again."""
        self._invalid_keys.add(key)

    def is_valid(self, key: str) -> bool:
        """Whether the entry is not marked as out of date. One that was never set is not."""
        return key not in self._invalid_keys

    def _copy_into(self, other: MetadataStore, deep: bool) -> None:
        other.update({key: copy.deepcopy(item) if deep else item for key, item in self.items()})
        other._invalid_keys |= self._invalid_keys

    def __bool__(self) -> bool:
        return bool(self.data or self._invalid_keys)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.data!r}, invalid_keys={self._invalid_keys!r})"


class HasMeta:
    """Adds `meta`, which costs nothing until it is used."""

    _meta: MetadataStore | None = None

    @property
    def meta(self) -> MetadataStore:
        """Notes for passes to leave for each other. They are not saved."""
        if self._meta is None:
            self._meta = MetadataStore()
        return self._meta


if TYPE_CHECKING:
    _DictView = dict
else:

    class _DictView(MutableMapping, dict):
        """A dict whose methods all go through the five that a mutable mapping defines."""

        __slots__ = ()


class LiveDict(_DictView[str, V]):
    """A view of a small native table.

    It is a dict as well, so that json and isinstance() take it. The dict's own entries are only
    what the table held when the view was last used.
    """

    __slots__ = ()

    def _read(self) -> dict[str, V]:
        raise NotImplementedError

    def copy(self) -> dict[str, V]:
        """The entries as they are now, in a plain dict."""
        entries = self._read()
        dict.clear(self)
        dict.update(self, entries)
        return entries

    def __getitem__(self, key: str) -> V:
        return self._read()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.copy())

    def __reversed__(self) -> Iterator[str]:
        return reversed(self.copy())

    def __len__(self) -> int:
        return len(self.copy())

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __or__(self, other: Any) -> dict[str, V]:  # type: ignore[override]
        return {**self, **other}

    def __ior__(self, other: Any) -> Self:  # type: ignore[override]
        self.update(other)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self.copy(),)

    def __repr__(self) -> str:
        return repr(self.copy())


class MetadataProps(LiveDict[str]):
    """The `metadata_props` of an object."""

    __slots__ = ("_owner",)

    def __init__(self, owner: _native.Annotated) -> None:
        self._owner = owner
        self.copy()

    def _read(self) -> dict[str, str]:
        return self._owner._metadata()

    def __setitem__(self, key: str, value: str) -> None:
        self._owner._set_metadata(key, value)
        dict.__setitem__(self, key, value)

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        self._owner._remove_metadata(key)
        dict.pop(self, key, None)


class HasMetadata(HasMeta):
    """Adds `metadata_props` and `meta` to a class whose native object has metadata."""

    @property
    def metadata_props(self: Any) -> dict[str, str]:
        """Strings by name, which are saved with the model."""
        return MetadataProps(self)

    def _init_notes(
        self: Any, doc_string: str | None, metadata_props: Mapping[str, str] | None
    ) -> None:
        if doc_string is not None:
            owner: Any = self
            owner.doc_string = doc_string
        if metadata_props:
            self.metadata_props.update(metadata_props)


def check_notes(doc_string: object, metadata_props: Mapping[str, str] | None) -> None:
    """Raise what _init_notes() would, for a constructor that must not fail once it has linked."""
    texts = [] if doc_string is None else [doc_string]
    if metadata_props:
        texts += [*metadata_props, *metadata_props.values()]
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(f"doc strings and metadata must be str, not {type(text).__name__}")

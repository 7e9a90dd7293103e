"""Functions: operators that a model defines with a graph."""

from __future__ import annotations

import typing
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from onnxkit import _copying, _native, _printing
from onnxkit._attr import Attr
from onnxkit._containers import Attributes, GraphInputs, GraphOutputs
from onnxkit._display import Printable
from onnxkit._graph import Graph
from onnxkit._metadata import MetadataStore
from onnxkit._node import Node


class Function(_native.Function, Printable, Sequence[Node]):
    """An operator defined by a graph, to which it passes on everything about nodes.

    Several models can share one. Its body can have no initializers when it is saved.
    """

    def __init__(
        self,
        domain: str,
        name: str,
        overload: str = "",
        *,
        graph: Graph,
        attributes: Iterable[Attr] | Mapping[str, Attr],
    ) -> None:
        """`attributes` are those that it takes. One whose value is None has no default."""
        self._init((domain, name, overload), graph)
        for attr in attributes.values() if isinstance(attributes, Mapping) else attributes:
            self._set_attr(attr)

    @property
    def domain(self) -> str:
        """The domain by which nodes call it."""
        return self.identifier()[0]

    @domain.setter
    def domain(self, value: str) -> None:
        self._set_identifier((value, self.name, self.overload))

    @property
    def name(self) -> str:
        """The `op_type` by which nodes call it."""
        return self.identifier()[1]

    @name.setter
    def name(self, value: str) -> None:
        self._set_identifier((self.domain, value, self.overload))

    @property
    def overload(self) -> str:
        """What tells it from other functions of that name."""
        return self.identifier()[2]

    @overload.setter
    def overload(self, value: str) -> None:
        self._set_identifier((self.domain, self.name, value))

    @property
    def attributes(self) -> Attributes:
        """The attributes that it takes, by name."""
        return Attributes(self)

    @property
    def inputs(self) -> GraphInputs:
        """The body's inputs."""
        return self.graph.inputs

    @property
    def outputs(self) -> GraphOutputs:
        """The body's outputs."""
        return self.graph.outputs

    @property
    def doc_string(self) -> str | None:
        """The body's documentation."""
        return self.graph.doc_string

    @doc_string.setter
    def doc_string(self, value: str | None) -> None:
        self.graph.doc_string = value

    @property
    def opset_imports(self) -> dict[str, int]:
        """The body's opset imports."""
        return self.graph.opset_imports

    @property
    def meta(self) -> MetadataStore:
        """The body's `meta`."""
        return self.graph.meta

    @property
    def metadata_props(self) -> dict[str, str]:
        """The body's `metadata_props`."""
        return self.graph.metadata_props

    def all_nodes(self) -> Iterator[Node]:
        """See Graph.all_nodes()."""
        return self.graph.all_nodes()

    def subgraphs(self) -> Iterator[Graph]:
        """See Graph.subgraphs()."""
        return self.graph.subgraphs()

    def clone(self, deep_copy: bool = False) -> Function:
        """See Graph.clone()."""
        result, twins = _native.clone_function(self)
        _copying.copy_python_state(twins, deep_copy)
        return result

    def append(self, node: Node, /) -> None:
        """See Graph.append()."""
        self.graph.append(node)

    def extend(self, nodes: Iterable[Node], /) -> None:
        """See Graph.extend()."""
        self.graph.extend(nodes)

    def insert_after(self, node: Node, new_nodes: Iterable[Node] | Node, /) -> None:
        """See Graph.insert_after()."""
        self.graph.insert_after(node, new_nodes)

    def insert_before(self, node: Node, new_nodes: Iterable[Node] | Node, /) -> None:
        """See Graph.insert_before()."""
        self.graph.insert_before(node, new_nodes)

    def remove(self, nodes: Node | Iterable[Node], /, safe: bool = False) -> None:
        """See Graph.remove()."""
        self.graph.remove(nodes, safe=safe)

    def sort(self) -> None:
        """See Graph.sort()."""
        self.graph.sort()

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        """The position of a node."""
        return self.graph.index(value, start, stop)

    def __len__(self) -> int:
        return len(self.graph)

    def __iter__(self) -> Iterator[Node]:
        return iter(self.graph)

    def __reversed__(self) -> Iterator[Node]:
        return reversed(self.graph)

    def __contains__(self, value: object) -> bool:
        return value in self.graph

    @typing.overload
    def __getitem__(self, index: int) -> Node: ...
    @typing.overload
    def __getitem__(self, index: slice) -> Sequence[Node]: ...
    def __getitem__(self, index: int | slice) -> Node | Sequence[Node]:
        return self.graph[index]

    def __deepcopy__(self, memo: dict[int, Any]) -> Function:
        return _copying.deep_copy(_native.clone_function(self), memo)

    def __str__(self) -> str:
        return _printing.function_text(self)

    def __repr__(self) -> str:
        return _printing.function_repr(self)


_native.register("Function", Function)

"""Graphs, and views of their parts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, overload

from onnxkit import _copying, _native, _printing
from onnxkit._containers import GraphInitializers, GraphInputs, GraphOutputs, OpsetImports
from onnxkit._display import Printable
from onnxkit._metadata import HasMeta, HasMetadata, check_notes
from onnxkit._node import Node
from onnxkit._value import Value


def _as_nodes(nodes: Node | Iterable[Node]) -> Iterable[Node]:
    return (nodes,) if isinstance(nodes, Node) else nodes


class Graph(_native.Graph, HasMetadata, Printable, Sequence[Node]):
    """An ordered list of nodes, with inputs, outputs and initializers.

    A loop over it survives edits: a node inserted ahead is visited, and after the current node is
    removed the loop goes on at the one that followed. Whatever joins it without a name is given
    one. An edit that is refused changes nothing.
    """

    def __init__(
        self,
        inputs: Sequence[Value],
        outputs: Sequence[Value],
        *,
        nodes: Iterable[Node],
        initializers: Sequence[Value] = (),
        doc_string: str | None = None,
        opset_imports: Mapping[str, int] | None = None,
        name: str | None = None,
        metadata_props: Mapping[str, str] | None = None,
    ) -> None:
        check_notes(doc_string, metadata_props)
        self._init(inputs, outputs, initializers, nodes)
        self.name = name
        self._init_notes(doc_string, metadata_props)
        if opset_imports:
            self.opset_imports.update(opset_imports)

    @property
    def inputs(self) -> GraphInputs:
        """The inputs, as a list that can be edited."""
        return GraphInputs(self)

    @property
    def outputs(self) -> GraphOutputs:
        """The outputs, as a list that can be edited."""
        return GraphOutputs(self)

    @property
    def initializers(self) -> GraphInitializers:
        """The initializers, sparse ones included, as a mapping that can be edited."""
        return GraphInitializers(self)

    @property
    def opset_imports(self) -> dict[str, int]:
        """The version of each domain. Those of a subgraph are not saved."""
        return OpsetImports(self)

    def register_initializer(self, value: Value) -> None:
        """Add an initializer. It needs a tensor, and a name that no other initializer has."""
        if not value.name or value.const_value is None:
            raise ValueError(f"an initializer needs a name and a const_value: {value!r}")
        if self.initializers.get(value.name, value) is not value:
            raise ValueError(f"there is an initializer named {value.name!r} already")
        self.initializers.add(value)

    def node(self, index_or_name: int | str, /) -> Node:
        """The node at an index, or the first with a name. Takes linear time."""
        if isinstance(index_or_name, int):
            return self[index_or_name]
        found = self._find_node(index_or_name)
        if found is None:
            raise ValueError(f"there is no node named {index_or_name!r}")
        return found

    def all_nodes(self) -> Iterator[Node]:
        """Each node, followed by those of its subgraphs."""
        from onnxkit.traversal import RecursiveGraphIterator  # noqa: PLC0415 (it imports this)

        return RecursiveGraphIterator(self)

    def subgraphs(self) -> Iterator[Graph]:
        """The subgraphs at any depth, outer ones first, each once."""
        yield from self._subgraphs()

    def clone(self, allow_outer_scope_values: bool = False, deep_copy: bool = False) -> Graph:
        """A copy that shares only tensors and plain attributes with this graph.

        Reading a value from outside the graph raises RuntimeError, unless
        `allow_outer_scope_values` lets the copy read it too. `deep_copy` copies what `meta` holds.
        """
        try:
            result, twins = _native.clone_graph(self, bool(allow_outer_scope_values))
        except ValueError as error:
            raise RuntimeError(f"{error}; see allow_outer_scope_values") from error
        _copying.copy_python_state(twins, deep_copy)
        return result

    def append(self, node: Node, /) -> None:
        """Add a node at the end, or move it there. One of another graph raises ValueError."""
        self._insert(None, False, (node,))

    def extend(self, nodes: Iterable[Node], /) -> None:
        """append() for several nodes."""
        self._insert(None, False, nodes)

    def insert_after(self, node: Node, new_nodes: Iterable[Node] | Node, /) -> None:
        """Add nodes right after `node`, or move them there."""
        self._insert(_require_anchor(node), False, _as_nodes(new_nodes))

    def insert_before(self, node: Node, new_nodes: Iterable[Node] | Node, /) -> None:
        """Add nodes right before `node`, or move them there."""
        self._insert(_require_anchor(node), True, _as_nodes(new_nodes))

    def remove(self, nodes: Node | Iterable[Node], /, safe: bool = False) -> None:
        """Take nodes out of the graph. They go on reading their inputs.

        With `safe` they are disconnected from their inputs too, and ValueError is raised if an
        output is a graph output or is read by a node that stays.
        """
        self._remove(_as_nodes(nodes), safe)

    def sort(self) -> None:
        """Put each node after those that it reads, in subgraphs too. A cycle raises ValueError."""
        self._sort()

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        """The position of a node."""
        return tuple(self).index(value, start, len(self) if stop is None else stop)

    def __len__(self) -> int:
        return self.num_nodes()

    def __iter__(self) -> Iterator[Node]:
        return _native.iterate(self, False)

    def __reversed__(self) -> Iterator[Node]:
        return _native.iterate(self, True)

    def __contains__(self, value: object) -> bool:
        return isinstance(value, Node) and value.graph is self

    @overload
    def __getitem__(self, index: int) -> Node: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Node]: ...
    def __getitem__(self, index: int | slice) -> Node | Sequence[Node]:
        return tuple(self)[index] if isinstance(index, slice) else self._node_at(index)

    def __deepcopy__(self, memo: dict[int, Any]) -> Graph:
        return _copying.deep_copy(_native.clone_graph(self, None), memo)

    def __str__(self) -> str:
        return _printing.graph_text(self)

    def __repr__(self) -> str:
        return _printing.graph_repr(self)


def _require_anchor(node: Node) -> Node:
    if not isinstance(node, Node):
        raise ValueError(f"{node!r} is not a node of this graph")
    return node


class GraphView(HasMeta, Printable, Sequence[Node]):
    """Some nodes and values of a graph, treated as a graph of their own.

    It owns nothing and changes nothing, so the nodes stay where they are. It can be saved, and
    clone() makes a real graph of it.
    """

    def __init__(
        self,
        inputs: Sequence[Value],
        outputs: Sequence[Value],
        *,
        nodes: Iterable[Node],
        initializers: Sequence[Value] = (),
        doc_string: str | None = None,
        opset_imports: dict[str, int] | None = None,
        name: str | None = None,
        metadata_props: dict[str, str] | None = None,
    ) -> None:
        self.initializers: dict[str, Value] = {}
        for value in initializers:
            if not value.name:
                raise ValueError(f"an initializer needs a name: {value!r}")
            self.initializers[value.name] = value
        self.inputs = tuple(inputs)
        self.outputs = tuple(outputs)
        self.name = name
        self.doc_string = doc_string
        self.opset_imports = opset_imports or {}
        self.nodes = tuple(nodes)
        self._metadata_props = {} if metadata_props is None else metadata_props

    @property
    def metadata_props(self) -> dict[str, str]:
        """Strings by name, which are saved with the view."""
        return self._metadata_props

    def clone(self, deep_copy: bool = False) -> Graph:
        """A graph with copies of the nodes and values. `deep_copy` copies what `meta` holds."""
        from onnxkit._cloner import Cloner  # noqa: PLC0415 (it imports this module)

        cloner = Cloner(attr_map={}, value_map={}, metadata_props={})
        return cloner.clone_graph(self, deep_copy=deep_copy)

    def __len__(self) -> int:
        return len(self.nodes)

    def __iter__(self) -> Iterator[Node]:
        return iter(self.nodes)

    @overload
    def __getitem__(self, index: int) -> Node: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Node]: ...
    def __getitem__(self, index: int | slice) -> Node | Sequence[Node]:
        return self.nodes[index]

    def __str__(self) -> str:
        return _printing.graph_text(self)

    def __repr__(self) -> str:
        return _printing.graph_repr(self)


_native.register("Graph", Graph)

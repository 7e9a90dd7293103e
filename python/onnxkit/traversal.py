"""Walks over a graph and its subgraphs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Reversible
from typing import Self

from onnxkit._enums import AttributeType
from onnxkit._function import Function
from onnxkit._graph import Graph, GraphView
from onnxkit._node import Node

__all__ = ["RecursiveGraphIterator"]

GraphLike = Graph | Function | GraphView


def _subgraphs_backwards(node: Node) -> Iterator[Graph]:
    """The attributes keep their order. Only the graphs within one are reversed."""
    for attr in node.attributes.values():
        if attr.type == AttributeType.GRAPH and not attr.is_ref():
            yield attr.as_graph()
        elif attr.type == AttributeType.GRAPHS and not attr.is_ref():
            yield from reversed(attr.as_graphs())


class RecursiveGraphIterator(Iterator[Node], Reversible[Node]):
    """Each node of a graph, followed by the nodes of its subgraphs. Edits on the way are allowed.

    `recursive` is asked, after a node was visited, whether to go into its subgraphs. `enter_graph`
    and `exit_graph` are called round the nodes of each graph: once for the outermost one and, as in
    onnx_ir, twice for a subgraph. iter() starts the walk again.
    """

    def __init__(
        self,
        graph_like: GraphLike,
        *,
        recursive: Callable[[Node], bool] | None = None,
        reverse: bool = False,
        enter_graph: Callable[[GraphLike], None] | None = None,
        exit_graph: Callable[[GraphLike], None] | None = None,
    ) -> None:
        self._root = graph_like
        self._recursive = recursive
        self._reverse = reverse
        self._enter = enter_graph
        self._exit = exit_graph
        self._nodes: Iterator[Node] | None = None

    def __iter__(self) -> Self:
        self._nodes = None
        return self

    def __next__(self) -> Node:
        if self._nodes is None:
            self._nodes = _walk(self._root, self._recursive, self._reverse, self._enter, self._exit)
        return next(self._nodes)

    def __reversed__(self) -> Iterator[Node]:
        return RecursiveGraphIterator(
            self._root,
            recursive=self._recursive,
            reverse=not self._reverse,
            enter_graph=self._enter,
            exit_graph=self._exit,
        )


# Not a method, so that an abandoned walk is no cycle, which would keep the graph alive.
def _walk(
    graph: GraphLike,
    recursive: Callable[[Node], bool] | None,
    reverse: bool,
    enter: Callable[[GraphLike], None] | None,
    leave: Callable[[GraphLike], None] | None,
) -> Iterator[Node]:
    if enter is not None:
        enter(graph)
    for node in reversed(graph) if reverse else graph:
        yield node
        if (recursive is not None and not recursive(node)) or not (subgraphs := node._subgraphs()):
            continue
        for subgraph in _subgraphs_backwards(node) if reverse else subgraphs:
            if enter is not None:
                enter(subgraph)
            yield from _walk(subgraph, recursive, reverse, enter, leave)
            if leave is not None:
                leave(subgraph)
    if leave is not None:
        leave(graph)

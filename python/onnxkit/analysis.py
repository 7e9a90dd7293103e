"""Questions about a graph that take a walk over it."""

from __future__ import annotations

from onnxkit._graph import Graph
from onnxkit._value import Value

__all__ = ["analyze_implicit_usage"]


def analyze_implicit_usage(graph: Graph) -> dict[Graph, set[Value]]:
    """For each subgraph at any depth, the outer values that its nodes or its subgraphs' read."""
    captured: dict[Graph, set[Value]] = {}

    def visit(subgraph: Graph) -> set[Value]:
        own = captured.setdefault(subgraph, set())
        for node in subgraph:
            nested = (value for inner in node._subgraphs() for value in visit(inner))
            reads = (*node.inputs, *nested)
            own.update(v for v in reads if v is not None and v.graph is not subgraph)
        return own

    for node in graph:
        for subgraph in node._subgraphs():
            visit(subgraph)
    return captured

"""Cuts a part out of a graph."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from onnxkit._convenience._queries import create_value_mapping
from onnxkit._function import Function
from onnxkit._graph import Graph, GraphView
from onnxkit._node import Node
from onnxkit._value import Value


def _reads(node: Node) -> Iterator[Value]:
    """Its inputs, and what its subgraphs take from outside."""
    yield from filter(None, node.inputs)
    for subgraph in node._subgraphs():
        inside = {subgraph, *subgraph.subgraphs()}
        for inner in subgraph.all_nodes():
            yield from (v for v in inner.inputs if v is not None and v.graph not in inside)


def extract(
    graph_like: Graph | Function | GraphView,
    /,
    inputs: Sequence[Value | str],
    outputs: Sequence[Value | str],
) -> Graph:
    """A copy of the nodes and initializers that compute `outputs` from `inputs`.

    Values can be given by name. Raises ValueError if one is not in the graph, or if the outputs
    need more than these inputs.
    """
    graph = graph_like.graph if isinstance(graph_like, Function) else graph_like
    named = create_value_mapping(graph, include_subgraphs=False)

    def resolve(item: Value | str) -> Value:
        if not isinstance(item, Value):
            if item not in named:
                raise ValueError(f"the graph has no value named {item!r}")
            return named[item]
        if isinstance(graph, Graph) and item.graph is not graph:
            raise ValueError(f"{item.name!r} is not a value of graph {graph.name!r}")
        return item

    sources, results = [resolve(item) for item in inputs], [resolve(item) for item in outputs]
    if not results:
        raise ValueError("there must be at least one output")

    position = {node: index for index, node in enumerate(graph)}
    nodes: set[Node] = set()
    initializers = [value for value in dict.fromkeys(sources) if value.is_initializer()]
    missing = []
    seen, pending = set(sources), results[::-1]
    while pending:
        value = pending.pop()
        if value in seen:
            continue
        seen.add(value)
        producer = value.producer()
        if value.is_initializer():
            initializers.append(value)
        elif producer not in position:
            missing.append(value.name or "")
        elif producer not in nodes:
            nodes.add(producer)
            pending += _reads(producer)
    if missing:
        raise ValueError(f"the outputs also depend on {sorted(missing)}; add those to the inputs")

    return GraphView(
        sources,
        results,
        nodes=sorted(nodes, key=position.__getitem__),
        initializers=initializers,
        doc_string=graph_like.doc_string,
        opset_imports=graph_like.opset_imports,
        name=graph_like.name,
        metadata_props=graph_like.metadata_props,
    ).clone()

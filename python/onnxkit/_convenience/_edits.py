"""Edits of several steps. Each checks everything first, so one that is refused changes nothing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from onnxkit._function import Function
from onnxkit._graph import Graph
from onnxkit._node import Node
from onnxkit._value import Value


def _pairs(values: Any, others: Any, other_class: type) -> list[tuple[Value, Any]]:
    sides = [
        side if isinstance(side, Sequence) and not isinstance(side, str) else (side,)
        for side in (values, others)
    ]
    if len(sides[0]) != len(sides[1]):
        raise ValueError(f"the lists differ in length: {len(sides[0])} and {len(sides[1])}")
    for side, wanted in zip(sides, (Value, other_class), strict=True):
        for item in side:
            if not isinstance(item, wanted):
                raise TypeError(f"expected a {wanted.__name__}, but got {type(item).__name__}")
    return list(zip(*sides, strict=True))


def _check_outputs(pairs: list[tuple[Value, Value]], replace_graph_outputs: bool) -> None:
    for value, replacement in pairs:
        if not value.is_graph_output():
            continue
        if not replace_graph_outputs:
            raise ValueError(f"{value.name!r} is a graph output; see replace_graph_outputs")
        is_listed = (
            replacement.is_graph_input()
            or replacement.is_graph_output()
            or replacement.is_initializer()
        )
        if is_listed and replacement.graph is not value.graph:
            raise ValueError(f"{replacement.name!r} belongs to another graph than {value.name!r}")


def replace_all_uses_with(
    values: Value | Sequence[Value],
    replacements: Value | Sequence[Value],
    replace_graph_outputs: bool = False,
) -> None:
    """Value.replace_all_uses_with() for each pair in turn."""
    pairs = _pairs(values, replacements, Value)
    _check_outputs(pairs, replace_graph_outputs)
    for value, replacement in pairs:
        value.replace_all_uses_with(replacement, replace_graph_outputs=replace_graph_outputs)


def rename_values(values: Value | Sequence[Value], names: str | Sequence[str]) -> None:
    """Rename values all at once, so that initializers can swap names.

    Raises ValueError if two initializers of a graph would have the same name.
    """
    wanted: dict[Value, str] = {}
    for value, name in _pairs(values, names, str):
        if wanted.setdefault(value, name) != name:
            raise ValueError(f"{value.name!r} cannot become both {wanted[value]!r} and {name!r}")

    moved = [(v, v.graph) for v in wanted if v.is_initializer() and v.graph is not None]
    claimed: set[tuple[Graph, str]] = set()
    for value, graph in moved:
        name = wanted[value]
        if not name:
            raise ValueError(f"initializer {value.name!r} cannot have an empty name")
        if (graph, name) in claimed or graph.initializers.get(name, value) not in wanted:
            raise ValueError(f"two initializers would be named {name!r}")
        claimed.add((graph, name))

    for value, graph in moved:
        graph._remove_initializer(value)
    for value, name in wanted.items():
        value.name = name
    for value, graph in moved:
        graph.initializers.add(value)


def _check_removal(old_nodes: Sequence[Node], pairs: list[tuple[Value, Value]]) -> None:
    leaving = set(old_nodes)

    def is_needed(value: Value) -> bool:
        return value.is_graph_output() or not leaving.issuperset(value.consumers())

    needed = {value: is_needed(value) for pair in pairs for value in pair}
    for old, new in pairs:
        if old is not new:
            needed[new], needed[old] = needed[new] or needed[old], False
    for node in old_nodes:
        for value in node.outputs:
            if needed[value] if value in needed else is_needed(value):
                raise ValueError(f"{value.name!r} is still in use, so its node cannot be removed")


def replace_nodes_and_values(
    graph_or_function: Graph | Function,
    /,
    insertion_point: Node,
    old_nodes: Sequence[Node],
    new_nodes: Sequence[Node],
    old_values: Sequence[Value],
    new_values: Sequence[Value],
) -> None:
    """Put `new_nodes` after `insertion_point`, and remove `old_nodes`.

    Each new value takes over the readers of an old one, and its name, type, shape and constant as
    far as it has them. Nothing else that the old nodes produce may still be in use.
    """
    graph = (
        graph_or_function.graph if isinstance(graph_or_function, Function) else graph_or_function
    )
    leaving, joining = (
        (nodes,) if isinstance(nodes, Node) else tuple(nodes) for nodes in (old_nodes, new_nodes)
    )
    pairs = _pairs(old_values, new_values, Value)
    if any(node not in graph for node in (insertion_point, *leaving)):
        raise ValueError("the insertion point and the old nodes must be in the graph")
    if any(node.graph is not None and node.graph is not graph for node in joining):
        raise ValueError("a new node is in another graph; remove it there first")
    _check_outputs(pairs, replace_graph_outputs=True)
    _check_removal(leaving, pairs)
    for old, new in pairs:
        owner = new.graph if new.is_initializer() and old.name is not None else None
        if owner is not None and (not old.name or owner.initializers.get(old.name, new) is not new):
            raise ValueError(f"initializer {new.name!r} cannot take the name {old.name!r}")

    for old, new in pairs:
        for field in ("type", "shape", "const_value", "name"):
            if (inherited := getattr(old, field)) is not None:
                setattr(new, field, inherited)
    for old, new in pairs:
        old.replace_all_uses_with(new, replace_graph_outputs=True)
    graph_or_function.insert_after(insertion_point, joining)
    graph_or_function.remove(leaving, safe=True)

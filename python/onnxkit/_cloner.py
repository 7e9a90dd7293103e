"""Copies nodes and graphs one by one, with substitutions. onnxscript inlines functions with it."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping
from typing import TypeVar

from onnxkit._attr import Attr
from onnxkit._devices import NodeDeviceConfiguration
from onnxkit._enums import AttributeType
from onnxkit._graph import Graph, GraphView
from onnxkit._metadata import HasMeta, MetadataStore
from onnxkit._node import Node
from onnxkit._value import Value

T = TypeVar("T")


def _explained(what: str, action: Callable[[], T]) -> T:
    try:
        return action()
    except Exception as error:
        raise RuntimeError(f"cannot clone {what}: {error}") from error


class Cloner:
    """Makes copies that read what `value_map` gives for the originals' inputs.

    `value_map` gains each value that is copied. An input that it lacks is refused, unless
    `allow_outer_scope_values` lets the copy read it too. With `resolve_ref_attrs`, a reference
    attribute becomes what `attr_map` has for it, or is dropped. Each new node starts with
    `metadata_props`, and is passed to `post_process`. Any failure is raised as a RuntimeError.
    """

    def __init__(
        self,
        *,
        attr_map: Mapping[str, Attr],
        value_map: dict[Value, Value | None],
        metadata_props: dict[str, str],
        post_process: Callable[[Node], None] = lambda _: None,
        resolve_ref_attrs: bool = False,
        allow_outer_scope_values: bool = False,
    ) -> None:
        self._attr_map = attr_map
        self._value_map = value_map
        self._metadata_props = metadata_props
        self._post_process = post_process
        self._resolve_ref_attrs = resolve_ref_attrs
        self._allow_outer_scope_values = allow_outer_scope_values

    def clone_graph(self, graph: Graph | GraphView, deep_copy: bool = False) -> Graph:
        """A copy of a graph. `deep_copy`, here and below, copies what `meta` holds."""
        return _explained(f"graph {graph.name!r}", lambda: self._graph(graph, deep_copy))

    def clone_node(self, node: Node, deep_copy: bool = False) -> Node:
        """A copy of a node, in no graph."""
        return _explained(f"node {node.name!r}", lambda: self._node(node, deep_copy))

    def clone_attr(self, key: str, attr: Attr, deep_copy: bool = False) -> Attr | None:
        """What a copied node gets for an attribute. A plain one is shared."""
        return _explained(f"attribute {key!r}", lambda: self._attr(key, attr, deep_copy))

    def clone_meta(
        self, old_meta: MetadataStore, new_meta: MetadataStore, deep_copy: bool = False
    ) -> None:
        """Add the entries of one `meta` to another."""
        _explained("meta", lambda: old_meta._copy_into(new_meta, deep_copy))

    def _carry_meta(self, original: HasMeta, twin: HasMeta, deep: bool) -> None:
        if original._meta:
            self.clone_meta(original._meta, twin.meta, deep)

    def _value(self, value: Value, deep: bool) -> Value:
        shape = value.shape
        twin = Value(
            name=value.name,
            type=value.type,
            shape=None if shape is None else shape.copy(),
            const_value=value.const_value,
            doc_string=value.doc_string,
            metadata_props=value._metadata(),
        )
        self._carry_meta(value, twin, deep)
        return twin

    def _declared(self, value: Value, deep: bool) -> Value:
        if value not in self._value_map:
            self._value_map[value] = self._value(value, deep)
        return self._required(value)

    def _required(self, value: Value) -> Value:
        twin = self._value_map.get(value)
        if twin is None:
            raise ValueError(f"{value.name!r} is listed by the graph, but has no copy")
        return twin

    def _input(self, value: Value | None) -> Value | None:
        if value in self._value_map:
            return self._value_map[value]
        if value is None or self._allow_outer_scope_values:
            return value
        raise ValueError(
            f"it reads {value.name!r}, which comes from outside or from a later node; "
            "see allow_outer_scope_values and Graph.sort()"
        )

    def _attr(self, key: str, attr: Attr, deep: bool) -> Attr | None:
        if attr.ref_attr_name is not None:
            if not self._resolve_ref_attrs:
                return attr
            given = self._attr_map.get(attr.ref_attr_name)
            if given is None:
                return None
            return Attr(
                key, given.type, given.value, given.ref_attr_name, doc_string=given.doc_string
            )
        content: Graph | list[Graph]
        if attr.type == AttributeType.GRAPH:
            content = self.clone_graph(attr.as_graph(), deep)
        elif attr.type == AttributeType.GRAPHS:
            content = [self.clone_graph(graph, deep) for graph in attr.as_graphs()]
        else:
            return attr
        return Attr(key, attr.type, content, doc_string=attr.doc_string)

    def _devices(self, entry: NodeDeviceConfiguration) -> NodeDeviceConfiguration:
        specs = []
        for spec in entry.sharding_specs:
            if spec.value not in self._value_map:
                specs.append(spec)
            elif (twin := self._value_map[spec.value]) is not None:
                specs.append(dataclasses.replace(spec, value=twin))
        return dataclasses.replace(entry, sharding_specs=tuple(specs))

    def _node(self, node: Node, deep: bool) -> Node:
        inputs = [self._input(value) for value in node.inputs]
        attrs = [self.clone_attr(attr.name, attr, deep) for attr in node._attrs()]
        twin = Node(
            node.domain,
            node.op_type,
            inputs,
            [attr for attr in attrs if attr is not None],
            overload=node.overload,
            outputs=[self._value(value, deep) for value in node.outputs],
            version=node.version,
            name=node.name,
            doc_string=node.doc_string,
            metadata_props={**self._metadata_props, **node._metadata()},
        )
        self._value_map.update(zip(node.outputs, twin.outputs, strict=True))
        self._carry_meta(node, twin, deep)
        if entries := node.device_configurations:
            twin.device_configurations = [self._devices(entry) for entry in entries]
        self._post_process(twin)
        return twin

    def _graph(self, graph: Graph | GraphView, deep: bool) -> Graph:
        inputs = [self._declared(value, deep) for value in graph.inputs]
        initializers = [self._declared(value, deep) for value in graph.initializers.values()]
        nodes = [self.clone_node(node, deep) for node in graph]
        twin = Graph(
            inputs,
            [self._required(value) for value in graph.outputs],
            nodes=nodes,
            initializers=initializers,
            doc_string=graph.doc_string,
            opset_imports=graph.opset_imports,
            name=graph.name,
            metadata_props=graph.metadata_props,
        )
        self._carry_meta(graph, twin, deep)
        return twin

"""Nodes: calls of operators and functions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from onnxkit import _native, _printing
from onnxkit._attr import Attr
from onnxkit._containers import Attributes
from onnxkit._devices import NodeDevices
from onnxkit._display import Printable
from onnxkit._metadata import HasMetadata, check_notes

if TYPE_CHECKING:
    from onnxkit._devices import NodeDeviceConfiguration
    from onnxkit._function import Function
    from onnxkit._graph import Graph
    from onnxkit._value import Value

# Construction is not a renaming, so it goes past any property that a journal or a subclass adds.
_set_name = vars(_native.Node)["name"].__set__


class Node(_native.Node, NodeDevices, HasMetadata, Printable):
    """A call of an operator or a function.

    It can exist outside any graph, and counts as a use of its inputs even then. An edit that is
    refused changes nothing.
    """

    _version: int | None = None

    def __init__(
        self,
        domain: str,
        op_type: str,
        inputs: Iterable[Value | None],
        attributes: Iterable[Attr] | Mapping[str, Attr] = (),
        *,
        overload: str = "",
        num_outputs: int | None = None,
        outputs: Sequence[Value] | None = None,
        version: int | None = None,
        graph: Graph | Function | None = None,
        name: str | None = None,
        doc_string: str | None = None,
        metadata_props: Mapping[str, str] | None = None,
        device_configurations: tuple[NodeDeviceConfiguration, ...] = (),
    ) -> None:
        """Create a node with `outputs`, or else with `num_outputs` new ones (by default one).

        None among the inputs is an omitted optional input. With `graph`, it is appended there.
        """
        if outputs is not None and num_outputs not in (None, len(outputs)):
            raise ValueError(f"num_outputs is {num_outputs}, but {len(outputs)} outputs are given")
        if name is not None and not isinstance(name, str):
            raise TypeError(f"a node's name is a str, not {type(name).__name__}")
        check_notes(doc_string, metadata_props)
        count = 1 if num_outputs is None else num_outputs
        self._init(
            (domain, op_type, overload),
            inputs,
            attributes.values() if isinstance(attributes, Mapping) else attributes,
            count if outputs is None else tuple(outputs),
        )
        _set_name(self, name)
        self._init_notes(doc_string, metadata_props)
        if version is not None:
            self._version = version
        if device_configurations:
            self.device_configurations = device_configurations
        if graph is not None:
            graph.append(self)

    @property
    def version(self) -> int | None:
        """The opset version that it was made for, if one was noted. This is not saved."""
        return self._version

    @version.setter
    def version(self, value: int | None) -> None:
        self._version = value

    @property
    def attributes(self) -> Attributes:
        """The attributes, by name."""
        return Attributes(self)

    def replace_input_with(self, index: int, value: Value | None) -> None:
        """Read `value` as input number `index`, which must exist and not be negative."""
        self._replace_input(index, value)

    def resize_inputs(self, new_size: int, /) -> None:
        """Drop inputs from the end, or add omitted ones."""
        self._resize_inputs(new_size)

    def resize_outputs(self, new_size: int, /) -> None:
        """Add unnamed outputs, or drop some from the end; ValueError if those are in use."""
        self._resize_outputs(new_size)

    def prepend(self, /, nodes: Node | Iterable[Node]) -> None:
        """Insert nodes before this one in its graph."""
        self._require_graph().insert_before(self, nodes)

    def append(self, /, nodes: Node | Iterable[Node]) -> None:
        """Insert nodes after this one in its graph."""
        self._require_graph().insert_after(self, nodes)

    def _require_graph(self) -> Graph:
        graph = self.graph
        if graph is None:
            raise ValueError(f"this {self.op_type} node is in no graph")
        return graph

    def __str__(self) -> str:
        return _printing.node_text(self)

    def __repr__(self) -> str:
        return _printing.node_repr(self)


_native.register("Node", Node)

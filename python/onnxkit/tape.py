"""Builds nodes one after another, and remembers them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from onnxkit._convenience import SupportedAttrTypes, _constructors
from onnxkit._function import Function
from onnxkit._graph import Graph
from onnxkit._node import Node
from onnxkit._protocols import TensorProtocol
from onnxkit._value import Value

__all__ = ["Tape"]

UsedOpsets = set[tuple[str, int | None]]


class Tape:
    """Records the nodes and initializers that it makes, and adds them to `graph_like` if given."""

    def __init__(self, graph_like: Graph | Function | None = None) -> None:
        self.graph_like = graph_like
        self._nodes: list[Node] = []
        self._initializers: list[Value] = []
        self._used_opsets: UsedOpsets = set()

    @property
    def nodes(self) -> Sequence[Node]:
        """The nodes so far, in order."""
        return tuple(self._nodes)

    @property
    def initializers(self) -> Sequence[Value]:
        """The initializers so far, in order."""
        return tuple(self._initializers)

    @property
    def used_opsets(self) -> UsedOpsets:
        """The (domain, version) of each node."""
        return self._used_opsets

    def _record(
        self, *arguments: Any, graph: Graph | None, domain: str, **options: Any
    ) -> Sequence[Value]:
        target = self.graph_like if graph is None else graph
        node = _constructors.node(*arguments, graph=target, domain=domain, **options)
        self._nodes.append(node)
        self._used_opsets.add((domain, node.version))
        return node.outputs

    def op(
        self,
        op_type: str,
        inputs: Sequence[Value | None],
        attributes: Mapping[str, SupportedAttrTypes] | None = None,
        *,
        domain: str = "",
        overload: str = "",
        version: int | None = None,
        graph: Graph | None = None,
        name: str | None = None,
        doc_string: str | None = None,
        metadata_props: dict[str, str] | None = None,
        output: Value | None = None,
    ) -> Value:
        """Make a node with one output, as onnxkit.node() does, and return that output."""
        return self._record(
            op_type,
            inputs,
            attributes,
            outputs=None if output is None else [output],
            domain=domain,
            overload=overload,
            version=version,
            graph=graph,
            name=name,
            doc_string=doc_string,
            metadata_props=metadata_props,
        )[0]

    def op_multi_out(
        self,
        op_type: str,
        inputs: Sequence[Value | None],
        attributes: Mapping[str, SupportedAttrTypes] | None = None,
        *,
        num_outputs: int | None = None,
        outputs: Sequence[Value] | None = None,
        domain: str = "",
        overload: str = "",
        version: int | None = None,
        graph: Graph | None = None,
        name: str | None = None,
        doc_string: str | None = None,
        metadata_props: dict[str, str] | None = None,
    ) -> Sequence[Value]:
        """Make a node with either `num_outputs` or `outputs`, and return its outputs."""
        if (num_outputs is None) == (outputs is None):
            raise ValueError("give exactly one of num_outputs and outputs")
        return self._record(
            op_type,
            inputs,
            attributes,
            num_outputs=num_outputs,
            outputs=outputs,
            domain=domain,
            overload=overload,
            version=version,
            graph=graph,
            name=name,
            doc_string=doc_string,
            metadata_props=metadata_props,
        )

    def initializer(self, tensor: TensorProtocol, name: str | None = None) -> Value:
        """Make an initializer, by default with the tensor's name. A function does not get it."""
        name = name or tensor.name
        if name is None:
            raise ValueError("an initializer needs a name, and the tensor has none")
        value = _constructors.val(name, const_value=tensor)
        if isinstance(self.graph_like, Graph):
            self.graph_like.register_initializer(value)
        self._initializers.append(value)
        return value

    def __repr__(self) -> str:
        return f"Tape(nodes={self._nodes}, initializers={self._initializers})"


class Builder(Tape):
    """A tape with a method for any operator: `builder.Concat(a, b, axis=0)`.

    The keywords `_domain` and `_version` choose the opset. `_outputs` is a count, or the names.
    """

    def __getattr__(self, op_type: str) -> Callable[..., Any]:
        if op_type.startswith("__"):
            raise AttributeError(op_type)

        def build(
            *inputs: Value | None,
            _domain: str = "",
            _version: int | None = None,
            _outputs: int | Sequence[str] = 1,
            **attributes: SupportedAttrTypes,
        ) -> Value | Sequence[Value]:
            count = _outputs if isinstance(_outputs, int) else len(_outputs)
            values = self.op_multi_out(
                op_type, inputs, attributes, num_outputs=count, domain=_domain, version=_version
            )
            if not isinstance(_outputs, int):
                for value, name in zip(values, _outputs, strict=True):
                    value.name = name
            return values[0] if count == 1 else values

        return build

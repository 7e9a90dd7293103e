"""The str() and repr() of values, nodes, graphs, functions and models.

They are for people, so they show the content of only the smallest tensors and never fail on a
graph that is unfinished. For text that can be read back, see to_onnx_text().
"""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from onnxkit._function import Function
    from onnxkit._graph import Graph, GraphView
    from onnxkit._model import Model
    from onnxkit._node import Node
    from onnxkit._value import Value

_MOST_ELEMENTS_SHOWN = 10
_INDENT = "    "


def _safe(text: str) -> str:
    """Names come from files, so they must not reach a terminal as control characters."""
    return text if text.isprintable() else repr(text)[1:-1]


def _reference(value: Value | None) -> str:
    if value is None:
        return "None"
    return f'%"{_safe(value.name)}"' if value.name is not None else f"%anonymous:{id(value)}"


def _constant(value: Value) -> str:
    tensor = value.const_value
    if tensor is None:
        return ""
    try:
        if tensor.size <= _MOST_ELEMENTS_SHOWN:
            return f"{{{tensor.numpy().tolist()}}}"
    except Exception:  # Its file may be missing, or it may be a stand-in without data.
        return "{?}"
    return "{...}"


def _block(label: str, items: Iterable[object]) -> str:
    lines = "".join(textwrap.indent(f"{item},\n", _INDENT) for item in items)
    return f"{label}=(\n{lines})" if lines else f"{label}=()"


def _call(name: str, arguments: Iterable[str], brackets: str = "()") -> str:
    lines = "".join(textwrap.indent(f"{argument},\n", _INDENT) for argument in arguments)
    return f"{name}{brackets[0]}\n{lines}{brackets[1]}"


def _operator(domain: str, name: str, overload: str) -> str:
    return _safe(f"{domain}::{name}" + (f":{overload}" if overload else ""))


def _body(graph: Graph | GraphView | Function) -> str:
    width = len(str(len(graph)))
    lines = []
    for index, node in enumerate(graph):
        lines.append(f"{index:>{width}} |  # {_safe(node.name or 'anonymous')}")
        lines.append(textwrap.indent(str(node), " " * (width + 4)))
    lines.append("return " + ", ".join(map(str, graph.outputs)))
    return "{\n" + textwrap.indent("\n".join(lines), _INDENT) + "\n}"


def value_text(value: Value) -> str:
    described = ",".join("?" if part is None else str(part) for part in (value.type, value.shape))
    return f"{_reference(value)}<{_safe(described)}>{_constant(value)}"


def value_repr(value: Value) -> str:
    producer = value.producer()
    fields = {
        "type": value.type,
        "shape": value.shape,
        "producer": None if producer is None else producer.name or producer.op_type,
        "index": value.index(),
    }
    known = "".join(f", {key}={item!r}" for key, item in fields.items() if item is not None)
    constant = "" if value.const_value is None else f", const_value={_constant(value)}"
    return f"{type(value).__name__}(name={value.name!r}{known}{constant})"


def node_text(node: Node) -> str:
    inputs = (
        _reference(value) + ("" if value is None else _constant(value)) for value in node.inputs
    )
    attributes = ", ".join(f"{_safe(name)}={attr}" for name, attr in node.attributes.items())
    text = f"{', '.join(map(str, node.outputs))} = {_operator(*node.op_identifier())}"
    return f"{text}({', '.join(inputs)})" + (f" {{{attributes}}}" if attributes else "")


def node_repr(node: Node) -> str:
    names = (
        "name",
        "domain",
        "op_type",
        "inputs",
        "attributes",
        "overload",
        "outputs",
        "version",
        "doc_string",
    )
    return (
        f"{type(node).__name__}({', '.join(f'{name}={getattr(node, name)!r}' for name in names)})"
    )


def _interface(graph: Graph | GraphView) -> list[str]:
    parts = [
        f"name={graph.name!r}",
        _block("inputs", graph.inputs),
        _block("outputs", graph.outputs),
    ]
    if graph.initializers:
        parts.append(_block("initializers", graph.initializers.values()))
    return parts


def graph_text(graph: Graph | GraphView) -> str:
    return f"{_call('graph', _interface(graph))} {_body(graph)}"


def graph_repr(graph: Graph | GraphView) -> str:
    return _call(type(graph).__name__, [*_interface(graph), f"len()={len(graph)}"])


def function_text(function: Function) -> str:
    attributes = [
        f"{_safe(attr.name)}: {attr.type}" + ("" if attr.value is None else f" = {attr}")
        for attr in function.attributes.values()
    ]
    header = _call("", [f"opset_imports={function.opset_imports!r}"], "<>")
    parts = [
        _block("inputs", function.inputs),
        _block("attributes", attributes),
        _block("outputs", function.outputs),
    ]
    return f"{header}\n{_call('def ' + _operator(*function.identifier()), parts)} {_body(function)}"


def function_repr(function: Function) -> str:
    identifier = ", ".join(map(repr, function.identifier()))
    return (
        f"{type(function).__name__}({identifier}, inputs={function.inputs!r}, "
        f"attributes={function.attributes!r}, outputs={function.outputs!r})"
    )


def _description(model: Model) -> list[str]:
    names = (
        "ir_version",
        "opset_imports",
        "producer_name",
        "producer_version",
        "domain",
        "model_version",
    )
    return [f"{name}={getattr(model, name)!r}" for name in names]


def model_text(model: Model) -> str:
    main = f"{_call('', _description(model), '<>')}\n{model.graph}"
    return "\n\n".join([main, *map(str, model.functions.values())])


def model_repr(model: Model) -> str:
    parts = [*_description(model), f"functions={model.functions!r}", f"graph={model.graph!r}"]
    return _call(type(model).__name__, parts)

"""Spells out default attributes."""

from __future__ import annotations

import functools
from typing import Any

from onnxkit import serde
from onnxkit._model import Model
from onnxkit.passes import InPlacePass, PassResult

__all__ = ["AddDefaultAttributesPass"]


def _defaults(domain: str, op_type: str, version: int) -> list[Any]:
    import onnx  # noqa: PLC0415 (it is optional)

    try:
        schema = onnx.defs.get_schema(op_type, version, domain)
    except onnx.defs.SchemaError:
        return []
    optional = (attr for attr in schema.attributes.values() if not attr.required)
    return [attr.default_value for attr in optional if attr.default_value.type]


class AddDefaultAttributesPass(InPlacePass):
    """Gives each node the attributes that it omits and that have a default. Needs `onnx`."""

    def call(self, model: Model) -> PassResult:
        """Add them, going by the node's `version`, or else by the opset that is imported."""
        defaults = functools.cache(_defaults)
        modified = False
        for graph in (model.graph, *(function.graph for function in model.functions.values())):
            versions = {**model.opset_imports, **graph.opset_imports}
            for node in graph.all_nodes():
                version = versions.get(node.domain) if node.version is None else node.version
                for proto in (
                    () if version is None else defaults(node.domain, node.op_type, version)
                ):
                    if proto.name not in node.attributes:
                        node.attributes.add(serde.deserialize_attribute(proto))
                        modified = True
        return PassResult(model, modified)

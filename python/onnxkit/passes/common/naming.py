"""Makes names unique."""

from __future__ import annotations

from typing import Protocol

from onnxkit import _native
from onnxkit._model import Model
from onnxkit._node import Node
from onnxkit._value import Value
from onnxkit.passes import InPlacePass, PassResult

__all__ = ["NameFixPass", "NameGenerator", "SimpleNameGenerator"]


class NameGenerator(Protocol):
    """Proposes names, to which a number is added if they are taken. It cannot edit the model."""

    def generate_node_name(self, node: Node) -> str:
        """A name for a node that needs a new one."""

    def generate_value_name(self, value: Value) -> str:
        """A name for a value that needs a new one."""


class SimpleNameGenerator(NameGenerator):
    """Proposes the present name, if there is one."""

    def generate_node_name(self, node: Node) -> str:
        """Its name, or "node"."""
        return node.name or "node"

    def generate_value_name(self, value: Value) -> str:
        """Its name, or "v"."""
        return value.name or "v"


class NameFixPass(InPlacePass):
    """Gives each node and value a name that is unique in its scope.

    Inputs keep their names first, then outputs, then initializers. Omitted outputs stay omitted.
    """

    def __init__(self, name_generator: NameGenerator | None = None) -> None:
        self._name_generator = name_generator

    def call(self, model: Model) -> PassResult:
        """Run the native pass."""
        return PassResult(model, _native.fix_names(model, self._name_generator))

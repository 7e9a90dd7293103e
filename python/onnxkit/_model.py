"""Models."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from onnxkit import _copying, _native, _printing
from onnxkit._containers import Functions
from onnxkit._devices import ModelDevices
from onnxkit._display import Printable
from onnxkit._function import Function
from onnxkit._graph import Graph, GraphView
from onnxkit._metadata import HasMetadata

if TYPE_CHECKING:
    from onnxkit._devices import ModelConfiguration


class Model(_native.Model, ModelDevices, HasMetadata, Printable):
    """A graph with its functions and its description."""

    def __init__(
        self,
        graph: Graph,
        *,
        ir_version: int,
        producer_name: str | None = None,
        producer_version: str | None = None,
        domain: str | None = None,
        model_version: int | None = None,
        doc_string: str | None = None,
        functions: Sequence[Function] = (),
        metadata_props: Mapping[str, str] | None = None,
        device_configurations: tuple[ModelConfiguration, ...] = (),
    ) -> None:
        """A GraphView in place of `graph` is cloned."""
        given: Graph | GraphView = graph
        self._init(given.clone() if isinstance(given, GraphView) else given, ir_version)
        self.producer_name = producer_name
        self.producer_version = producer_version
        self.domain = domain
        self.model_version = model_version
        self._init_notes(doc_string, metadata_props)
        for function in functions:
            self._put_function(function)
        if device_configurations:
            self.device_configurations = device_configurations

    @property
    def functions(self) -> Functions:
        """The functions, by (domain, name, overload)."""
        return Functions(self)

    @property
    def opset_imports(self) -> dict[str, int]:
        """The main graph's opset imports."""
        return self.graph.opset_imports

    def graphs(self) -> Iterator[Graph]:
        """The main graph, then its subgraphs. Functions are not included."""
        yield self.graph
        yield from self.graph.subgraphs()

    def clone(self, deep_copy: bool = False) -> Model:
        """A copy that shares only tensors and plain attributes with this model.

        `deep_copy` copies what `meta` holds.
        """
        result, twins = _native.clone_model(self)
        _copying.copy_python_state([(self, result), *twins], deep_copy)
        return result

    def __copy__(self) -> Model:
        result = _native.share_model(self)
        _copying.copy_python_state([(self, result)], deep=False)
        return result

    def __deepcopy__(self, memo: dict[int, Any]) -> Model:
        result, twins = _native.clone_model(self)
        return _copying.deep_copy((result, [(self, result), *twins]), memo)

    def __str__(self) -> str:
        return _printing.model_text(self)

    def __repr__(self) -> str:
        return _printing.model_repr(self)


_native.register("Model", Model)

"""Moving tensors between memory and data files.

A data file is written beside its target and renamed into place. Tensors that read the file that it
replaces go on reading the old content. To write a model and its data together, use save().
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from onnxkit import _data_options, _native
from onnxkit._attr import Attr
from onnxkit._data_options import (
    ALIGN_THRESHOLD,
    MAX_IN_FLIGHT_BYTES,
    Callback,
    CallbackInfo,
    DataOptions,
)
from onnxkit._enums import AttributeType, DataType
from onnxkit._errors import DataFileError
from onnxkit._native_tensors import ExternalTensor, SparseTensor, open_tensors_in
from onnxkit._paths import PathLike
from onnxkit._tensors import Tensor

if TYPE_CHECKING:
    from onnxkit._function import Function
    from onnxkit._graph import Graph, GraphView
    from onnxkit._model import Model
    from onnxkit._protocols import TensorProtocol
    from onnxkit._value import Value

__all__ = [
    "CallbackInfo",
    "DataFileError",
    "convert_tensors_from_external",
    "convert_tensors_to_external",
    "load_to_model",
    "set_base_dir",
    "unload_from_model",
]

_SINGLE = (AttributeType.TENSOR, AttributeType.SPARSE_TENSOR)
_LISTS = (AttributeType.TENSORS, AttributeType.SPARSE_TENSORS)


def _tensors_of(attr: Attr) -> Sequence[TensorProtocol]:
    if attr.type not in _SINGLE + _LISTS or attr.value is None:
        return ()
    tensors: Sequence[TensorProtocol] = attr.value if attr.type in _LISTS else [attr.value]
    return tensors


def _with_parts(tensors: Iterable[TensorProtocol]) -> Iterator[TensorProtocol]:
    for tensor in tensors:
        yield from (tensor.values, tensor.indices) if isinstance(tensor, SparseTensor) else [tensor]


class _Places:
    """The initializers and the attributes that hold tensors, at any depth."""

    def __init__(self, root: Graph | GraphView, functions: Iterable[Function] = ()) -> None:
        self._values: list[Value] = []
        self._attrs: list[tuple[Any, Attr]] = []
        self._graphs: list[Graph | GraphView] = [root]
        for function in functions:
            self._graphs.append(function.graph)
            self._add_attrs(function)
        for graph in self._graphs:  # The list grows meanwhile.
            self._values += graph.initializers.values()
            for node in graph:
                self._add_attrs(node)

    def _add_attrs(self, holder: Any) -> None:
        for attr in holder._attrs():
            if _tensors_of(attr):
                self._attrs.append((holder, attr))
            elif attr.type is AttributeType.GRAPH and attr.value is not None:
                self._graphs.append(attr.value)
            elif attr.type is AttributeType.GRAPHS and attr.value is not None:
                self._graphs += attr.value

    def initializers(self) -> list[TensorProtocol]:
        return [value.const_value for value in self._values if value.const_value is not None]

    def attributes(self) -> list[TensorProtocol]:
        return [tensor for _, attr in self._attrs for tensor in _tensors_of(attr)]

    def external(self) -> list[ExternalTensor]:
        tensors = _with_parts(self.initializers() + self.attributes())
        return _distinct(tensor for tensor in tensors if isinstance(tensor, ExternalTensor))

    def replace(self, old: Sequence[TensorProtocol], new: Sequence[TensorProtocol]) -> None:
        substitutes = dict(zip(map(id, old), new, strict=True))

        def substitute(tensor: Any) -> Any:
            if isinstance(tensor, SparseTensor):
                parts = tensor.values, tensor.indices
                if any(id(part) in substitutes for part in parts):
                    rebuilt = SparseTensor(substitute(parts[0]), substitute(parts[1]), tensor.dims)
                    rebuilt.name = tensor.name
                    return rebuilt
            return substitutes.get(id(tensor), tensor)

        for value in self._values:
            if (tensor := substitute(value.const_value)) is not value.const_value:
                value.const_value = tensor
        for holder, attr in self._attrs:
            _replace_attr(holder, attr, substitute)


def _replace_attr(holder: Any, attr: Attr, substitute: Callable[[Any], Any]) -> None:
    old = _tensors_of(attr)
    new = [substitute(tensor) for tensor in old]
    if all(one is other for one, other in zip(old, new, strict=True)):
        return
    value = new if attr.type in _LISTS else new[0]
    replacement = Attr(attr.name, attr.type, value, doc_string=attr.doc_string)
    replacement.meta.update(attr.meta)
    holder.attributes[attr.name] = replacement


def _distinct(tensors: Iterable[Any]) -> list[Any]:
    return list({id(tensor): tensor for tensor in tensors}.values())


def _notes(tensor: Any) -> dict[str, Any]:
    return {
        "name": tensor.name,
        "doc_string": getattr(tensor, "doc_string", None),
        "metadata_props": dict(getattr(tensor, "metadata_props", None) or {}),
    }


def _write(
    tensors: Sequence[TensorProtocol], base_dir: PathLike, options: DataOptions
) -> list[ExternalTensor]:
    open_tensors_in(Path(base_dir))
    places = _native.write_data(tensors, base_dir, options)
    folder = os.path.normpath(base_dir)
    written = [
        ExternalTensor(
            location, offset, old.nbytes, old.dtype, shape=old.shape, base_dir=folder, **_notes(old)
        )
        for old, (location, offset) in zip(tensors, places, strict=True)
    ]
    open_tensors_in(Path(base_dir))
    return written


def set_base_dir(graph: Graph | GraphView, base_dir: PathLike) -> None:
    """Tell each external tensor in a graph and its subgraphs which folder its file is in."""
    for tensor in _Places(graph).external():
        tensor.base_dir = base_dir


def convert_tensors_from_external(tensors: Sequence[TensorProtocol]) -> list[TensorProtocol]:
    """Copies of external tensors, in memory."""
    for tensor in tensors:
        if not isinstance(tensor, ExternalTensor):
            raise TypeError(f"expected an ExternalTensor, but got {type(tensor).__name__}")
    return [Tensor(tensor.numpy().copy(), tensor.dtype, **_notes(tensor)) for tensor in tensors]


def convert_tensors_to_external(
    tensors: Sequence[TensorProtocol],
    base_dir: PathLike,
    relative_path: PathLike,
    callback: Callback | None = None,
    max_workers: int | None = None,
    max_in_flight_bytes: int = MAX_IN_FLIGHT_BYTES,
    alignment: int | None = None,
    align_threshold: int = ALIGN_THRESHOLD,
) -> list[ExternalTensor]:
    """Write tensors to one data file, and return tensors that read it. See save() for the rest."""
    options = _data_options.data_options(
        relative_path,
        max_shard_size_bytes=None,
        callback=callback,
        max_workers=max_workers,
        max_in_flight_bytes=max_in_flight_bytes,
        alignment=alignment,
        align_threshold=align_threshold,
    )
    return _write(list(tensors), base_dir, options)


def load_to_model(model: Model) -> Model:
    """Replace each external tensor with a copy in memory, and return the same model."""
    places = _Places(model.graph, model.functions.values())
    external = places.external()
    places.replace(external, convert_tensors_from_external(external))
    return model


def unload_from_model(
    model: Model,
    base_dir: PathLike,
    relative_path: PathLike,
    *,
    size_threshold_bytes: int = 0,
    convert_attributes: bool = False,
    max_shard_size_bytes: int | None = None,
    callback: Callback | None = None,
    max_workers: int | None = None,
    max_in_flight_bytes: int = MAX_IN_FLIGHT_BYTES,
    alignment: int | None = None,
    align_threshold: int = ALIGN_THRESHOLD,
) -> Model:
    """Move a model's tensors to a data file, and return the same model. See save() for the options.

    External tensors below the threshold are brought into memory. After a failure the model is
    unchanged. Several shards cannot be replaced in one step, so if one exists already this raises
    FileExistsError.
    """
    options = _data_options.data_options(
        relative_path,
        max_shard_size_bytes=max_shard_size_bytes,
        callback=callback,
        max_workers=max_workers,
        max_in_flight_bytes=max_in_flight_bytes,
        alignment=alignment,
        align_threshold=align_threshold,
    )
    places = _Places(model.graph, model.functions.values())
    outgoing = [
        tensor
        for tensor in places.initializers() + (places.attributes() if convert_attributes else [])
        if tensor.dtype != DataType.STRING
        and not isinstance(tensor, SparseTensor)
        and tensor.nbytes >= size_threshold_bytes
    ]
    if not convert_attributes:
        outgoing += [tensor for tensor in places.attributes() if isinstance(tensor, ExternalTensor)]
    outgoing = _distinct(outgoing)
    leaving = set(map(id, outgoing))
    incoming = [tensor for tensor in places.external() if id(tensor) not in leaving]
    in_memory = convert_tensors_from_external(incoming)
    places.replace([*incoming, *outgoing], [*in_memory, *_write(outgoing, base_dir, options)])
    return model

"""Cutting and joining models."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from onnxkit import _native
from onnxkit._model import Model


def extract(
    model: Model,
    inputs: Iterable[str] | None = None,
    outputs: Iterable[str] | None = None,
    *,
    allow_unknown_rank: bool = False,
) -> Model:
    """The part of a model between named values, like `onnxkit extract`.

    The result shares its tensors with `model`, which does not change.

    Args:
        model: What to cut.
        inputs: Names in the main graph. By default, those of the model's inputs that are needed.
        outputs: Names in the main graph. By default, the model's outputs.
        allow_unknown_rank: Whether to cut even where the rank cannot be inferred.

    Raises:
        ValueError: A name is unknown, the cut is not closed, or a type cannot be inferred.
    """
    if isinstance(inputs, str) or isinstance(outputs, str):
        raise TypeError("`inputs` and `outputs` are lists of names, not single strings")
    part = _native.extract(model, inputs, outputs, allow_unknown_rank)
    part._bind_device_configurations()
    return part


def merge(
    first: Model,
    second: Model,
    connect: Mapping[str, str] | Iterable[tuple[str, str]] | None = None,
    *,
    keep_connected: bool = False,
    share_inputs: bool = True,
) -> Model:
    """A model that runs `first` and then `second`, like `onnxkit merge`.

    The result shares its tensors with the two models, which do not change.

    Args:
        first: The model whose outputs are connected.
        second: The model whose inputs are connected.
        connect: Names of outputs, each with the input that it feeds. By default equal names are
            connected. An empty list puts the models side by side.
        keep_connected: Whether the connected outputs stay outputs.
        share_inputs: Whether unconnected inputs of one name become one input.

    Raises:
        ValueError: A name is unknown, or types, sizes or opsets do not match.
    """
    pairs: list[tuple[str, str]] | None = None
    if connect is not None:
        pairs = list(connect.items() if isinstance(connect, Mapping) else connect)
        if any(not isinstance(pair, tuple | list) for pair in pairs):
            raise TypeError("`connect` is a dict or a list of (output, input) pairs")
    merged = _native.merge(first, second, pairs, keep_connected, share_inputs)
    merged._bind_device_configurations()
    return merged

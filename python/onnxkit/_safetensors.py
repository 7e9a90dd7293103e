"""Saving a model with its weights in safetensors files."""

from __future__ import annotations

import os
from pathlib import Path

from onnxkit._data_options import Callback
from onnxkit._io import save
from onnxkit._model import Model
from onnxkit._paths import PathLike


def save_safetensors(
    model: Model,
    path: PathLike,
    /,
    *,
    format: str | None = None,
    size_threshold_bytes: int = 256,
    max_shard_size_bytes: int | None = None,
    callback: Callback | None = None,
    convert_attributes: bool = False,
) -> None:
    """Save a model as `save` does, with its weights in "m.safetensors" beside "m.onnx".

    Args:
        model: What to save. It is not changed, and stays readable.
        path: The model's file.
        format: The format of that file. By default it follows from the extension.
        size_threshold_bytes: Smaller tensors stay in the model's file, as do strings and
            complex128, which safetensors cannot hold.
        max_shard_size_bytes: Splits the weights into "m-00001-of-00003.safetensors" and so on, with
            at most this many bytes of them in each, and lists them in "m.safetensors.index.json".
            A larger tensor gets a file to itself.
        callback: Is called before each tensor is written. If it raises, nothing is saved.
        convert_attributes: Whether tensors in attributes go there too. Those that are external
            already do so in any case.
    """
    save(
        model,
        path,
        format,
        external_data=Path(os.fsdecode(path)).stem + ".safetensors",
        size_threshold_bytes=size_threshold_bytes,
        max_shard_size_bytes=max_shard_size_bytes,
        callback=callback,
        convert_attributes=convert_attributes,
    )

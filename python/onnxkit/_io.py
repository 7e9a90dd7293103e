"""Loading and saving models."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from onnxkit import _data_options, _native
from onnxkit._data_options import ALIGN_THRESHOLD, MAX_IN_FLIGHT_BYTES, Callback, DataOptions
from onnxkit._from_proto import completed
from onnxkit._messages import COPY_UP_TO, chosen_format, save_message
from onnxkit._model import Model
from onnxkit._native_tensors import open_tensors_in
from onnxkit._paths import PathLike, as_paths
from onnxkit._to_proto import log_warnings


def load(
    path: PathLike,
    format: str | None = None,
    *,
    trusted_dirs: Iterable[PathLike] = (),
    allow_hard_links: bool = False,
    copy_up_to: int = COPY_UP_TO,
) -> Model:
    """Open a model. External weights, and those of a large file, stay there until they are read.

    Such files may then be replaced or deleted, but not written into. A data file that is missing
    or forbidden is an error only when its bytes are needed.

    Args:
        path: The model's file.
        format: "protobuf", "onnxtxt", "json" or "textproto". By default, that of the extension.
        trusted_dirs: Folders, other than the model's own, that its data files may be in.
        allow_hard_links: Whether to read a data file that has other hard links.
        copy_up_to: A file of up to this many bytes has its weights copied into memory, and can
            then be overwritten by any means.
    """
    folders = as_paths(trusted_dirs)
    return completed(
        _native.load(path, chosen_format(path, format), folders, allow_hard_links, copy_up_to)
    )


def as_model(source: Model | PathLike) -> Model:
    """The model itself, or the one in that file, whose weights stay there."""
    if isinstance(source, Model):
        return source
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"expected a Model or a path, not {type(source).__name__}")
    return load(source, copy_up_to=0)


def _write_to_open_file(model: Model, file: IO[bytes], format: str | None) -> None:
    if chosen_format(file, format) != "protobuf":
        save_message(model, file, format)
        return
    content, problems = _native.encode(model)
    log_warnings(problems)
    file.write(content)


def save(
    model: Model,
    path: PathLike | IO[bytes],
    format: str | None = None,
    external_data: PathLike | None = None,
    size_threshold_bytes: int = 256,
    max_shard_size_bytes: int | None = None,
    callback: Callback | None = None,
    max_workers: int | None = None,
    max_in_flight_bytes: int = MAX_IN_FLIGHT_BYTES,
    alignment: int | None = None,
    align_threshold: int = ALIGN_THRESHOLD,
    *,
    convert_attributes: bool = False,
) -> None:
    """Save a model, streaming its weights. The model is not changed, and stays readable.

    Whatever happens, `path` and its data are afterwards the whole old model or the whole new one.

    Args:
        model: What to save.
        path: The file, which may be the one that the model was loaded from. An open binary file
            gets the model as it is, which cannot be atomic.
        format: "protobuf", "onnxtxt", "json" or "textproto". By default, that of the extension.
        external_data: The data file, relative to the model's folder. Without one, each tensor stays
            where it is. If the saved model could not find its data that way, or would pass 2 GiB,
            the data goes to `path` with ".data" added, and there is a warning.
        size_threshold_bytes: Smaller tensors stay in the model's file.
        max_shard_size_bytes: Splits the data into numbered files of at most this size. A larger
            tensor gets a file to itself.
        callback: Is called before each tensor goes to a data file. If it raises, nothing is saved.
        max_workers: Has no effect: one thread does the writing.
        max_in_flight_bytes: Has no effect: no more than one tensor is in memory at a time.
        alignment: A power of two, of which the offsets of large tensors are multiples. It counts as
            at least 4096. By default there are no gaps between tensors.
        align_threshold: Tensors of more bytes than this are the large ones.
        convert_attributes: Whether tensors in attributes go to the data file too. Those that are
            external already do so in any case.
    """
    if not isinstance(path, str | bytes | os.PathLike):
        if external_data is not None or max_shard_size_bytes is not None:
            raise ValueError("external data needs a path to save to, not an open file")
        _write_to_open_file(model, path, format)
        return
    path = os.fsdecode(path)
    chosen = chosen_format(path, format)
    if external_data is not None:
        options = _data_options.data_options(
            external_data,
            max_shard_size_bytes=max_shard_size_bytes,
            callback=callback,
            max_workers=max_workers,
            max_in_flight_bytes=max_in_flight_bytes,
            alignment=alignment,
            align_threshold=align_threshold,
        )._replace(attributes=convert_attributes)
    elif max_shard_size_bytes is None:
        options = DataOptions(callback=_data_options.reporter(callback))
    else:
        raise ValueError("max_shard_size_bytes needs external_data, to name the files")
    options = options._replace(size_threshold=max(int(size_threshold_bytes), 0))

    open_tensors_in(Path(path).parent)
    data_path, is_too_large, problems = _native.save(model, path, chosen, options)
    log_warnings(problems)
    if data_path and external_data is None:
        cause = (
            "the model passes 2 GiB"
            if is_too_large
            else "the model's data files cannot be found from there"
        )
        message = f"saved {path!r} with its data in {data_path!r}, since {cause}"
        warnings.warn(message, stacklevel=2)

"""How tensors are written to data files, in the form that native code takes."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from onnxkit._paths import PathLike
    from onnxkit._protocols import TensorProtocol

MAX_IN_FLIGHT_BYTES = 1 << 30
ALIGN_THRESHOLD = 1 << 20
_PAGE_SIZE = 4096


@dataclass
class CallbackInfo:
    """Where a tensor is about to be written.

    It is number `index` of `total`, and number `shard_index` of the `shard_total` in its file.
    """

    total: int
    index: int
    offset: int
    filename: str
    shard_total: int | None = None
    shard_index: int | None = None


Callback = Callable[["TensorProtocol", CallbackInfo], None]


class DataOptions(NamedTuple):
    """See SaveOptions in the C++ library. Without a name, tensors stay where they are."""

    name: str | None = None
    size_threshold: int = 0
    attributes: bool = True
    max_file_size: int = 0
    alignment: int = 0
    alignment_threshold: int = 0
    callback: Callable[..., None] | None = None


def reporter(callback: Callback | None) -> Callable[..., None] | None:
    """Adapt a callback to the arguments that native code passes."""
    if callback is None:
        return None

    def report(tensor: Any, location: str, offset: int, *numbers: int) -> None:
        index, total, shard_index, shard_total = numbers
        filename = location.rpartition("/")[2]
        callback(tensor, CallbackInfo(total, index, offset, filename, shard_total, shard_index))

    return report


def data_options(
    name: PathLike,
    *,
    max_shard_size_bytes: int | None,
    callback: Callback | None,
    max_workers: int | None,
    max_in_flight_bytes: int,
    alignment: int | None,
    align_threshold: int,
) -> DataOptions:
    """Check the arguments that the writers share."""
    for parameter, value in (
        ("max_shard_size_bytes", max_shard_size_bytes),
        ("max_workers", max_workers),
        ("max_in_flight_bytes", max_in_flight_bytes),
        ("alignment", alignment),
    ):
        if value is not None and value <= 0:
            raise ValueError(f"{parameter} must be positive, not {value}")
    if align_threshold < 0:
        raise ValueError(f"align_threshold must not be negative, but is {align_threshold}")
    return DataOptions(
        os.path.normpath(name),
        max_file_size=int(max_shard_size_bytes or 0),
        alignment=1 if alignment is None else max(alignment, _PAGE_SIZE),
        alignment_threshold=align_threshold + 1,
        callback=reporter(callback),
    )

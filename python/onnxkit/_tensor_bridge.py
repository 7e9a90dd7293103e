"""What native code calls to read a tensor that is implemented in Python.

Such a tensor needs `dtype`, `shape` and `tobytes()`. Its content is asked for only when it is saved
or compared, and whatever it raises then reaches the caller.
"""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Iterable
from typing import Any

from onnxkit import _native


def signature(tensor: Any) -> tuple[int, tuple[int, ...]]:
    """The element type and the dimensions."""
    if not all(hasattr(tensor, name) for name in ("dtype", "shape", "tobytes")) or not isinstance(
        tensor.dtype, int
    ):
        raise TypeError(f"expected a tensor, but got {type(tensor).__name__}; see onnxkit.tensor()")
    dims = tuple(tensor.shape)
    if not all(isinstance(dim, int) for dim in dims):
        raise ValueError(f"a tensor cannot have the symbolic shape {tensor.shape}")
    return tensor.dtype, dims


def notes(tensor: Any) -> tuple[str | None, str | None, Iterable[tuple[str, str]]]:
    """The name, the doc string and the metadata."""
    metadata = getattr(tensor, "metadata_props", None) or {}
    return getattr(tensor, "name", None), getattr(tensor, "doc_string", None), metadata.items()


def strings(tensor: Any) -> Iterable[str | bytes]:
    """The elements of a tensor of strings."""
    has_list = hasattr(tensor, "string_data")
    elements: Iterable[str | bytes] = tensor.string_data() if has_list else tensor.numpy().flat
    return elements


def _depth(tensor: Any, method: str) -> int:
    return next(
        (i for i, base in enumerate(type(tensor).__mro__) if method in vars(base)), sys.maxsize
    )


def can_stream(tensor: Any) -> bool:
    """Whether tofile() writes what tobytes() returns."""
    # A subclass that overrides only tobytes() has left behind a tofile() that knows nothing of it.
    return hasattr(tensor, "tofile") and _depth(tensor, "tofile") <= _depth(tensor, "tobytes")


class _Writer(io.RawIOBase):
    def __init__(self, write: Callable[[Any], None]) -> None:
        self._write = write
        self.count = 0

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self.count

    def write(self, data: Any) -> int:
        self._write(data)
        size = memoryview(data).nbytes
        self.count += size
        return size


def stream(tensor: Any, write: Callable[[Any], None]) -> None:
    """Pass the content to `write`, in as many pieces as the tensor likes."""
    if can_stream(tensor):
        writer = _Writer(write)
        try:
            tensor.tofile(writer)
            return
        except io.UnsupportedOperation:  # It insists on a file descriptor.
            if writer.count > 0:
                raise
    write(tensor.tobytes())


def content(tensor: Any) -> Any:
    """The content in one buffer. One of this package's own tensors lends its array."""
    return (
        tensor._buffer()
        if _depth(tensor, "_buffer") <= _depth(tensor, "tobytes")
        else tensor.tobytes()
    )


_native.register("TensorBridge", sys.modules[__name__])

"""Writing to whatever a caller passes as a file."""

from __future__ import annotations

import errno
import io
import os
import stat
from typing import Any

from onnxkit._elements import PIECE_SIZE


def write_all(file: Any, data: Any) -> None:
    """Write a flat buffer in pieces, to a file that may take less than it is offered."""
    view = memoryview(data).cast("B") if len(data) else memoryview(b"")
    while view:
        is_whole = isinstance(data, bytes) and len(view) == len(data) <= PIECE_SIZE
        piece = data if is_whole else view[:PIECE_SIZE]
        count = file.write(piece)
        if not isinstance(file, io.RawIOBase):  # What others return need not be a count.
            count = len(piece)
        elif not count:
            raise BlockingIOError(errno.EAGAIN, "the file is not ready for more of the tensor")
        view = view[count:]


def plain_descriptor(file: Any) -> int | None:
    """The descriptor of a regular file, if that is exactly where `file.write` puts its bytes.

    Having fileno() is not enough: a GzipFile has one.
    """
    raw = file.raw if type(file) in (io.BufferedWriter, io.BufferedRandom) else file
    if type(raw) is not io.FileIO or not raw.writable():
        return None
    return raw.fileno() if stat.S_ISREG(os.fstat(raw.fileno()).st_mode) else None

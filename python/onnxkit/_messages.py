"""Files that hold a single message, in any format."""

from __future__ import annotations

import os
from typing import IO, TYPE_CHECKING, Any

from onnxkit import _native
from onnxkit._from_proto import completed
from onnxkit._to_proto import log_warnings
from onnxkit._types import TypeAndShape

if TYPE_CHECKING:
    from onnxkit._paths import PathLike
    from onnxkit._protocols import TensorProtocol

COPY_UP_TO = 256 << 20


def chosen_format(file: PathLike | IO[bytes], format: str | None) -> str:
    """The format that was asked for, or else that of the file's name."""
    name = file if isinstance(file, str | bytes | os.PathLike) else getattr(file, "name", "")
    return format or _native.format_of(
        os.fsdecode(name) if isinstance(name, str | bytes | os.PathLike) else ""
    )


def load_message(file: PathLike | IO[bytes], kind: str, format: str | None = None) -> Any:
    """Read a file that holds one message, and return its object in the IR.

    Args:
        file: A path, or an open binary file.
        kind: "ModelProto", "FunctionProto", "GraphProto", "NodeProto", "AttributeProto",
            "TensorProto", "SparseTensorProto", "ValueInfoProto" or "TypeProto".
        format: "protobuf", "onnxtxt", "json" or "textproto". By default, that of the extension.
    """
    chosen = chosen_format(file, format)
    if isinstance(file, str | bytes | os.PathLike):
        item = _native.decode_file(kind, file, chosen, COPY_UP_TO)
    else:
        item = _native.decode(kind, file.read(), "", chosen)
    if kind == "TypeProto":
        return TypeAndShape(*item)
    return completed(item) if kind == "ModelProto" else item


def save_message(item: object, file: PathLike | IO[bytes], format: str | None = None) -> None:
    """Write a model, a function, a graph, a node, an attribute, a tensor or a value to a file.

    A path is replaced atomically. External tensors stay references to where they are now.
    """
    target = file if isinstance(file, str | bytes | os.PathLike) else file.write
    log_warnings(_native.write_message(item, target, chosen_format(file, format)))


def load_tensor(f: PathLike | IO[bytes], format: str | None = None) -> TensorProtocol:
    """Read a tensor from a file such as onnx.save_tensor() writes."""
    tensor: TensorProtocol = load_message(f, "TensorProto", format)
    return tensor


def save_tensor(tensor: TensorProtocol, f: PathLike | IO[bytes], format: str | None = None) -> None:
    """Write a tensor to a file that onnx.load_tensor() reads."""
    save_message(tensor, f, format)

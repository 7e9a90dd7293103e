"""Finding ONNX Runtime."""

import dataclasses
import importlib.util
from pathlib import Path

from onnxkit import _native
from onnxkit._errors import UnavailableError


@dataclasses.dataclass(frozen=True)
class Library:
    """The ONNX Runtime that is in use, and the providers that it was built with."""

    path: Path
    version: str
    providers: tuple[str, ...]


def library() -> Library:
    """Open ONNX Runtime, or raise UnavailableError.

    It is the file that ONNXKIT_ORT_LIBRARY names, else that of the `onnxruntime` package, which is
    not imported, else the system's.
    """
    try:
        spec = importlib.util.find_spec("onnxruntime")
    except ValueError:  # Something else stands in sys.modules under that name.
        spec = None
    if spec and spec.origin:
        _native.set_runtime_folder(Path(spec.origin).parent)
    path, version, providers = _native.runtime_library()
    return Library(Path(path), version, providers)


def is_available() -> bool:
    """Whether ONNX Runtime can be opened."""
    try:
        library()
    except UnavailableError:
        return False
    return True

"""Lets code that imports onnx_ir run on this package."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

_ALIAS = "onnx_ir"

# Private modules of onnx_ir whose classes live under another name here.
_MOVED = {
    "._core": "._onnx_ir_core",
    "._graph_containers": "._containers",
    "._multi_device": "._devices",
    "._tape": ".tape",
}


def _own_name(alias: str) -> str:
    path = alias.removeprefix(_ALIAS)
    return "onnxkit" + _MOVED.get(path, path)


class _Importer:
    """Answers for the submodules, which would otherwise be run again under a second name."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.partition(".")[0] != _ALIAS or importlib.util.find_spec(_own_name(name)) is None:
            return None
        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        # An import yields what it finds in sys.modules afterwards, not the module that it made.
        sys.modules[module.__name__] = importlib.import_module(_own_name(module.__name__))


_IMPORTER = _Importer()


def install_as_onnx_ir() -> None:
    """Make `import onnx_ir`, and the import of its submodules, give this package's modules.

    Call it before importing onnxscript or exporting from PyTorch. It lasts for the process, and can
    be called again. Raises RuntimeError if the real onnx_ir has been imported.
    """
    package = sys.modules["onnxkit"]
    if sys.modules.get(_ALIAS) not in (None, package):
        raise RuntimeError(
            "onnx_ir has been imported already; call install_as_onnx_ir() before importing "
            "anything that uses it, such as onnxscript"
        )
    if _IMPORTER not in sys.meta_path:
        sys.meta_path.insert(0, _IMPORTER)
    sys.modules[_ALIAS] = package
    # For `from onnx_ir import _core`, which looks under the package's own name.
    for path in _MOVED:
        importlib.import_module(_ALIAS + path)

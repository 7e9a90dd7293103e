"""NumPy, ml_dtypes and SymPy, imported on first use.

They take many times as long to import as this package, and work on a graph needs none of them.
"""

import importlib
from typing import TYPE_CHECKING, Any

__all__ = ["dim_parser", "ml_dtypes", "np", "sympy"]


class _LazyModule:
    def __init__(self, name: str) -> None:
        self._module_name = name

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # Introspection, as by pytest and inspect, is not a use.
            raise AttributeError(name)
        member = getattr(importlib.import_module(self._module_name), name)
        setattr(self, name, member)
        return member


ml_dtypes: Any = _LazyModule("ml_dtypes")
sympy: Any = _LazyModule("sympy")

if TYPE_CHECKING:
    import numpy as np

    from onnxkit import _dim_parser as dim_parser
else:
    dim_parser = _LazyModule("onnxkit._dim_parser")
    np = _LazyModule("numpy")

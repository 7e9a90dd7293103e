"""NumPy and ml_dtypes, imported on first use.

Together they take many times as long to import as this package, and work on a graph needs neither.
"""

import importlib
from typing import TYPE_CHECKING, Any

__all__ = ["ml_dtypes", "np"]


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

if TYPE_CHECKING:
    import numpy as np
else:
    np = _LazyModule("numpy")

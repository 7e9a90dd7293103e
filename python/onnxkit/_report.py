"""A model as one HTML page."""

from __future__ import annotations

from onnxkit import _native
from onnxkit._model import Model


def html_report(model: Model, *, title: str = "") -> str:
    """Return the page that `onnxkit info --report` writes. Save it as UTF-8.

    Args:
        model: A model, which is not changed and need not be valid.
        title: The page's heading. The default is the graph's name.
    """
    return _native.html_report(model, title)

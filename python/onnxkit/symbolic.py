"""The expressions that shape inference computes with, as a shape rule sees them.

A size is an int or an Expr. These need no SymPy, and a name stands for any size, 0 included.
"""

from onnxkit._native import Expr, ceil_div, exact_div, maximum, minimum

__all__ = ["Expr", "ceil_div", "exact_div", "maximum", "minimum"]

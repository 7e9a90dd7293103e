"""Size limits, in the form that native code takes."""

import sys


def as_count(limit: float) -> int:
    """The nearest count of elements. Callers pass numbers such as `1e6` and `math.inf`."""
    return int(min(max(limit, 0), sys.maxsize))

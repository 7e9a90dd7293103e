"""What display() shows of a tensor's elements."""

from __future__ import annotations

import math

from onnxkit._elements import Array
from onnxkit._lazy import np

_BARS = " ▁▂▃▄▅▆▇█"
_HISTOGRAM_BINS = 64
_NEAR_ZERO = 1e-6


def summarize(array: Array) -> list[str]:
    """Lines with the range, the sparsity and a histogram of the elements."""
    numbers = (np.abs(array) if array.dtype.kind == "c" else array).astype(np.float64).reshape(-1)
    finite = numbers[np.isfinite(numbers)]
    lines = [f"NaN count: {np.isnan(numbers).sum()}, Inf count: {np.isinf(numbers).sum()}"]
    if not finite.size:
        return lines
    low, high = finite.min(), finite.max()
    scaled = finite / (max(-low, high) or 1)  # The range of doubles is itself no double.
    bins = (scaled - scaled.min()) / (np.ptp(scaled) or 1) * (_HISTOGRAM_BINS - 1)
    counts = np.bincount(bins.astype(np.int64), minlength=_HISTOGRAM_BINS)
    bars = "".join(_BARS[math.ceil(count / counts.max() * (len(_BARS) - 1))] for count in counts)
    return [
        f"Min: {low}, Max: {high}, {lines[0]}",
        f"Sparsity (abs<{_NEAR_ZERO}): {np.mean(np.abs(numbers) < _NEAR_ZERO):.2f}",
        f"Histogram: {low:.4g} |{bars}| {high:.4g}",
    ]

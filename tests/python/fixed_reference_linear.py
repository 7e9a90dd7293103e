"""The linear operators on Python integers, written from their definitions.

Arguments are object arrays. Products are returned at S², before their rescale.
"""

import decimal
import math
from fractions import Fraction

import numpy as np


def _per_axis(attrs, rank):
    pads = attrs.get("pads", [0] * 2 * rank)
    ones = [1] * rank
    return attrs.get("strides", ones), attrs.get("dilations", ones), pads[:rank], pads[rank:]


def _axis_windows(size, kernel, stride, dilation, before, after, attrs):
    """For each output position: what its taps read, and how many are in the padded input."""
    extent = (kernel - 1) * dilation + 1
    mode = attrs.get("auto_pad", "NOTSET")
    if mode.startswith("SAME"):
        count = math.ceil(Fraction(size, stride))
        total = max((count - 1) * stride + extent - size, 0)
        before = total // 2 if mode == "SAME_UPPER" else total - total // 2
        after = total - before
    elif attrs.get("ceil_mode"):
        count = math.ceil(Fraction(size + before + after - extent, stride)) + 1
        count -= (count - 1) * stride >= size + before
    else:
        count = math.trunc(Fraction(size + before + after - extent, stride)) + 1
    reads = [[o * stride + k * dilation - before for k in range(kernel)] for o in range(count)]
    return [(taps, sum(at < size + after for at in taps)) for taps in reads]


def _windows(sizes, kernel, attrs):
    """The output's sizes, and for each position its (tap, input position)s and padded count."""
    settings = zip(sizes, kernel, *_per_axis(attrs, len(sizes)), strict=True)
    axes = [_axis_windows(*setting, attrs) for setting in settings]
    shape = tuple(map(len, axes))
    windows = {}
    for position in np.ndindex(shape):
        taps, counts = zip(*(axis[o] for axis, o in zip(axes, position, strict=True)), strict=True)
        reads = [(tap, tuple(taps[i][k] for i, k in enumerate(tap))) for tap in np.ndindex(*kernel)]
        windows[position] = [read for read in reads if _is_in(read[1], sizes)], math.prod(counts)
    return shape, windows


def _is_in(position, sizes):
    return all(0 <= at < size for at, size in zip(position, sizes, strict=True))


def _with_bias(y, bias):
    return y if bias is None else y + bias.reshape(-1, *[1] * (y.ndim - 2))


def conv(x, w, bias=None, **attrs):
    shape, windows = _windows(x.shape[2:], w.shape[2:], attrs)
    y = np.zeros((len(x), len(w), *shape), object)
    depth, filters = w.shape[1], len(w) // attrs.get("group", 1)
    for n, m in np.ndindex(y.shape[:2]):
        image = x[n, m // filters * depth :]
        for position, (reads, _) in windows.items():
            y[n, m][position] = sum(
                image[c][at] * w[m, c][tap] for c in range(depth) for tap, at in reads
            )
    return _with_bias(y, bias)


def conv_transpose(x, w, bias=None, **attrs):
    rank = x.ndim - 2
    strides, dilations, before, after = map(np.array, _per_axis(attrs, rank))
    sizes, kernel = np.array(x.shape[2:]), np.array(w.shape[2:])
    full = (sizes - 1) * strides + (kernel - 1) * dilations + 1 + attrs.get("output_padding", 0)
    shape = full - before - after
    mode = attrs.get("auto_pad", "NOTSET")
    if "output_shape" in attrs or mode.startswith("SAME"):
        shape = np.array(attrs.get("output_shape", sizes * strides))
        total = np.maximum(full - shape, 0)
        before = total // 2 if mode == "SAME_UPPER" else total - total // 2
    groups, filters = attrs.get("group", 1), w.shape[1]
    y = np.zeros((len(x), groups * filters, *shape), object)
    for source in np.ndindex(*sizes):
        for tap in np.ndindex(*kernel):
            target = tuple(source * strides + tap * dilations - before)
            if not _is_in(target, shape):
                continue
            for n, c, m in np.ndindex(len(x), len(w), filters):
                channel = c // (len(w) // groups) * filters + m
                y[n, channel][target] += x[n, c][source] * w[c, m][tap]
    return _with_bias(y, bias)


def max_pool(x, **attrs):
    """The maxima and their indices."""
    sizes = x.shape[2:]
    shape, windows = _windows(sizes, attrs["kernel_shape"], attrs)
    y, indices = np.zeros((2, *x.shape[:2], *shape), object)
    order = "F" if attrs.get("storage_order") else "C"
    for number, plane in enumerate(np.ndindex(x.shape[:2])):
        for position, (reads, _) in windows.items():
            best = max((at for _, at in reads), key=x[plane].__getitem__)
            y[plane][position] = x[plane][best]
            offset = int(np.ravel_multi_index(best, sizes, order=order))
            indices[plane][position] = number * math.prod(sizes) + offset
    return [y, indices]


def average_pool(scheme, x, **attrs):
    shape, windows = _windows(x.shape[2:], attrs["kernel_shape"], attrs)
    sums, counts = np.zeros((2, *x.shape[:2], *shape), object)
    for plane in np.ndindex(x.shape[:2]):
        for position, (reads, padded) in windows.items():
            sums[plane][position] = sum(x[plane][at] for _, at in reads)
            counts[plane][position] = padded if attrs.get("count_include_pad") else len(reads) or 1
    return scheme.divide(sums, counts)


def fractions(floats):
    return np.vectorize(Fraction, [object])(np.asarray(floats, np.float64))


def batch_norm_constants(scheme, scale, bias, mean, variance, epsilon):
    """mul at S and add at S². A root that is not rational is taken to 400 digits."""

    def root(value):
        with decimal.localcontext(prec=400):
            return Fraction(decimal.Decimal(value.numerator * value.denominator).sqrt())

    sums = fractions(variance) + Fraction(float(np.float32(epsilon)))
    mul = fractions(scale) / np.vectorize(lambda v: root(v) / v.denominator, [object])(sums)
    return scheme.constant(mul), scheme.constant(fractions(bias) - fractions(mean) * mul, 2)

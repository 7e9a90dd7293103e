"""The operators that move data, element by element from their definitions."""

import itertools
import math
from fractions import Fraction

import numpy as np


def tabulate(shape, element, like):
    result = np.empty(shape, like.dtype)
    for at in np.ndindex(*shape):
        result[at] = element(*at)
    return result


def replaced(at, axis, position):
    at = list(at)
    at[axis] = position
    return tuple(at)


def gather_elements(x, indices, axis):
    return tabulate(indices.shape, lambda *at: x[replaced(at, axis, indices[at])], x)


def gather_nd(x, indices, batch_dims=0):
    outer = indices.ndim - 1
    shape = indices.shape[:-1] + x.shape[batch_dims + indices.shape[-1] :]
    return tabulate(shape, lambda *at: x[*at[:batch_dims], *indices[at[:outer]], *at[outer:]], x)


REDUCTIONS = {
    "none": lambda _, update: update,
    "add": lambda old, update: old + update,
    "mul": lambda old, update: old * update,
    "max": max,
    "min": min,
}


def scatter_elements(x, indices, updates, axis, reduction="none"):
    result = x.copy()
    for at in np.ndindex(*indices.shape):
        target = replaced(at, axis, indices[at])
        result[target] = REDUCTIONS[reduction](result[target], updates[at])
    return result


def scatter_nd(x, indices, updates, reduction="none"):
    result, outer = x.copy(), indices.ndim - 1
    for at in np.ndindex(*updates.shape):
        target = (*indices[at[:outer]], *at[outer:])
        result[target] = REDUCTIONS[reduction](result[target], updates[at])
    return result


def pad(x, pads, mode="constant", value=0):
    def source(position, size):
        if mode == "reflect":
            return size - 1 - abs(size - 1 - abs(position))
        return position % size if mode == "wrap" else min(max(position, 0), size - 1)

    def element(*at):
        places = [i - before for i, before in zip(at, pads, strict=False)]
        inside = [source(*pair) for pair in zip(places, x.shape, strict=True)]
        return value if mode == "constant" and inside != places else x[*inside]

    shape = [size + pads[axis] + pads[axis + x.ndim] for axis, size in enumerate(x.shape)]
    return tabulate(shape, element, x)


def trilu(x, k=0, upper=True):
    def element(*at):
        offset = at[-1] - at[-2]
        return x[at] if (offset >= k if upper else offset <= k) else 0

    return tabulate(x.shape, element, x)


def deep_channel(channel, row, column, channels, block, mode):
    """The channel that holds a pixel of a block, in the deep one of the two layouts."""
    pixel = row % block * block + column % block
    return pixel * channels + channel if mode == "DCR" else channel * block**2 + pixel


def depth_to_space(x, block, mode="DCR"):
    batch, channels, height, width = x.shape
    channels //= block**2

    def element(n, c, row, column):
        return x[
            n, deep_channel(c, row, column, channels, block, mode), row // block, column // block
        ]

    return tabulate((batch, channels, height * block, width * block), element, x)


def space_to_depth(x, block):
    batch, channels, height, width = x.shape
    result = np.empty((batch, channels * block**2, height // block, width // block), x.dtype)
    for n, c, row, column in np.ndindex(*x.shape):
        deep = deep_channel(c, row, column, channels, block, "DCR")
        result[n, deep, row // block, column // block] = x[n, c, row, column]
    return result


def reverse_sequence(x, lengths, batch_axis, time_axis):
    def element(*at):
        length, time = lengths[at[batch_axis]], at[time_axis]
        return x[replaced(at, time_axis, length - 1 - time if time < length else time)]

    return tabulate(x.shape, element, x)


def one_hot(indices, depth, values, axis=-1):
    def element(*at):
        return values[int(indices[at[:-1]] in (at[-1], at[-1] - depth))]

    return np.moveaxis(tabulate((*indices.shape, depth), element, values), -1, axis)


def real_range(scheme, start, limit, step, step_power=1):
    """`start` and `limit` are at S, and `step` at S^step_power."""
    finer = scheme.scale ** (step_power - 1)
    count = math.ceil(Fraction((limit - start) * finer, step)) if step else 0
    return np.array([start + scheme.divide(i * step, finer) for i in range(count)], object)


def picked_like(session, feeds, x, outside=0):
    """What a float model that only picks elements of its input "x" would pick from `x`.

    It is run on the numbers 1, 2, 3 and so on. Whatever else it gives stands for `outside`.
    """
    numbers = np.arange(1, x.size + 1, dtype=np.float32).reshape(x.shape)
    pool = np.array(list(itertools.chain([outside], x.flat)), object)
    return [pool[y.astype(np.int64).clip(0)] for y in session.run(None, feeds | {"x": numbers})]

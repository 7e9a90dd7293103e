"""Motifs of operators that move elements."""

import math

import numpy as np

from pattern_graphs import operators as ops
from pattern_graphs.builder import F32, FLOATS, I32, I64, NUMBERS, is_number, motif, require


def transposed(g, x, perm=None):
    if perm is None and g.chance(0.1):
        return g.op("Transpose", x)
    return g.op("Transpose", x, perm=perm or g.shuffled(range(x.rank)))


def inverse(perm):
    return np.argsort(perm).tolist()


def regrouped(g, x):
    """A Reshape to a constant target, which cuts one axis in two or merges two."""
    axis = g.between(0, x.rank - 1)
    dims, size = x.dims[:], x.dims[axis]
    if is_number(size) and size and g.chance(0.5):
        factor = g.pick([each for each in range(1, size + 1) if size % each == 0])
        dims[axis : axis + 1] = [factor, size // factor]
    else:
        pair = dims[axis : axis + 2]
        dims[axis : axis + 2] = [math.prod(pair) if all(map(is_number, pair)) else None]
    target = [
        0 if i < axis and (not is_number(dim) or g.chance(0.2)) else dim if is_number(dim) else -1
        for i, dim in enumerate(dims)
    ]
    if -1 not in target and g.chance(0.3):
        target[g.between(0, len(target) - 1)] = -1
    require(target.count(-1) <= 1)
    allowzero = 1 if g.opset >= 14 and 0 not in target and g.chance(0.3) else None
    return g.op("Reshape", x, target, allowzero=allowzero, dims=dims)


def viewed(g, x):
    ones = [ops.spelled(g, axis, x.rank) for axis, dim in enumerate(x.dims) if dim == 1]
    kind = g.between(0, 5)
    if kind == 0 or x.rank == 0:
        return ops.with_axes(g, "Unsqueeze", x, [ops.spelled(g, g.between(0, x.rank), x.rank + 1)])
    if kind == 1:
        return g.op("Flatten", x, axis=g.usually(ops.some_axis(g, x), x.rank))
    if kind <= 3 and ones:
        axes = g.shuffled(ones)[: g.between(1, len(ones))]
        if all(map(is_number, x.dims)) and g.chance(0.2):
            return g.op("Squeeze", x)
        return ops.with_axes(g, "Squeeze", x, axes)
    return regrouped(g, x)


def cut(g, x):
    axes = ops.some_axes(g, x)
    steps = [g.usually(g.pick([1, 1, 2]), -1, -2, 3) if g.opset >= 10 else 1 for _ in axes]
    starts = [g.pick([0, 0, 0, 1, 1, 2, -1, -2, -9]) for _ in axes]
    ends = [g.usually(g.pick([ops.END, 99, 2, 3, 4, -1]), 0, 1, -2, -ops.END) for _ in axes]
    for i, step in enumerate(steps):
        if step < 0:
            # onnxruntime reads the largest end as "to the front" when it steps backwards.
            starts[i], ends[i] = g.pick([-1, -1, 99, 1]), g.pick([-ops.END, -99, 0, -3])
    return ops.sliced(
        g, x, starts, ends, axes, g.pick([steps, None]) if set(steps) == {1} else steps
    )


def gathered(g, x):
    axis = ops.some_axis(g, x)
    size = x.dims[axis] if is_number(x.dims[axis]) else 1
    index = g.between(-size if g.opset >= 11 else 0, size - 1)
    indices = g.pick(
        [index, index, [index], [[index, 0]], list(range(size)), g.shuffled(range(size))]
    )
    return g.op("Gather", x, g.constant(indices, g.usually(I64, I32)), axis=axis)


def reduced(g, x):
    axes = g.usually(ops.some_axes(g, x), None)
    return ops.with_axes(g, g.pick(ops.REDUCTIONS), x, axes, keepdims=g.pick([None, 0, 1]))


def some_pad(g, x, mode=None, fill=None):
    pads = [g.pick([0, 0, 1, 2]) for _ in range(2 * x.rank)]
    if mode == "reflect":
        pads = [
            min(pad, dim - 1) if is_number(dim) and dim else 0
            for pad, dim in zip(pads, x.dims * 2, strict=True)
        ]
    axis = g.between(0, x.rank - 1)
    if mode is None and is_number(x.dims[axis]) and x.dims[axis] > 2 and g.chance(0.2):
        pads[axis] = -1
    return ops.padded(g, x, pads, mode, fill)


def expanded(g, x):
    repeats = [g.pick([1, 2, 3]) if dim == 1 else 1 for dim in x.dims]
    if g.chance(0.25):
        return g.op("Tile", x, g.usually(repeats, [g.pick([1, 2]) for _ in repeats]))
    return g.op("Expand", x, g.pick([[], [], [1], [2]]) + repeats)


def per_axis(g, x):
    if g.chance(0.5):
        other = x if None in x.dims else g.shaped(x.dtype, x.dims)
        return g.op("Concat", x, other, axis=ops.some_axis(g, x))
    return g.op(g.pick(["Softmax", "LogSoftmax"]), x, axis=ops.some_axis(g, x))


def chain(g, x, steps, length):
    for _ in range(length):
        x = next(iter(g.attempt(g.pick(steps), x)), x)
    return x


MOVES = (transposed, viewed, viewed, cut, gathered, reduced, some_pad, expanded, ops.pointwise)


@motif
def moves(g):
    return chain(g, g.value(), MOVES, g.between(2, 5))


@motif
def repeated_moves(g):
    steps = g.pick([[transposed], [viewed], [cut], [expanded], [gathered, viewed], [cut, viewed]])
    return chain(g, g.value(), steps, g.between(2, 3))


@motif
def slices_of_slices(g):
    x = g.value(ranks=(2, 3, 4))
    for _ in range(2):
        start, end = g.usually(g.between(0, 1), -2), g.pick([ops.END, ops.END, 4, 3, -1])
        x = ops.sliced(g, x, [start], [end], [ops.some_axis(g, x)], [g.usually(1, 2, 3)])
    return x


@motif
def expands(g):
    x = g.input(g.pick(NUMBERS), g.shuffled([1, 1, g.dim()]))
    return expanded(g, expanded(g, x))


@motif
def shuffles(g):
    x = g.value(ranks=(3, 4), where=lambda x: sum(not is_number(dim) for dim in x.dims) < 2)
    for _ in range(g.between(2, 3)):
        x = chain(g, transposed(g, x), [regrouped, viewed], 1)
    return x


@motif
def nothing_done(g):
    x = g.value()
    axis = ops.some_axis(g, x)
    end = x.dims[axis] if is_number(x.dims[axis]) else ops.END
    amount = g.usually(1, 2)
    return g.pick([
        lambda: g.op("Concat", x, axis=axis),
        lambda: g.op("Tile", x, [amount] + [1] * (x.rank - 1)),
        lambda: g.op("Expand", x, [1] * g.between(1, x.rank + 1)),
        lambda: ops.padded(g, x, [amount - 1] + [0] * (2 * x.rank - 1), g.pick([None, "edge"])),
        lambda: ops.sliced(g, x, [g.usually(0, 1, -3)], [g.usually(end, -1, 3)], [axis], [amount]),
        lambda: transposed(g, x, list(range(x.rank))),
        lambda: ops.reshaped_like(g, x, x),
    ])()  # fmt: skip


@motif
def resize(g):
    x = g.value(FLOATS, ranks=(4,))
    scales = g.constant([1, 1, 1, g.pick([1, 1, 1, 1.1, 2])], F32)
    mode = g.pick(["nearest", "linear"])
    if g.opset < 11:
        return g.op("Resize" if g.opset == 10 else "Upsample", x, scales, mode=mode)
    transform = g.pick([None, "asymmetric", "align_corners", "pytorch_half_pixel"])
    roi = g.constant([], F32)
    return g.op("Resize", x, roi, scales, mode=mode, coordinate_transformation_mode=transform)


@motif
def transposes_around(g):
    x = g.value(NUMBERS, ranks=(2, 3, 4))
    perm = g.shuffled(range(x.rank))
    steps = [ops.pointwise] * 4 + [cut, reduced, some_pad, per_axis]
    y = chain(g, transposed(g, x, perm), steps, g.between(1, 3))
    return transposed(g, y, g.usually(inverse(perm), None) if y.rank == x.rank else None)


@motif
def transposed_operands(g):
    x = g.value(NUMBERS, ranks=(2, 3, 4))
    perm = g.shuffled(range(x.rank))
    a = transposed(g, x, perm)
    if None not in x.dims and g.chance(0.3):
        b = transposed(g, g.shaped(x.dtype, x.dims), perm)
        return g.op("Concat", a, b, axis=ops.some_axis(g, a))
    other = g.shaped(x.dtype, [g.usually(dim, 1) for dim in x.dims])
    b = transposed(g, other, g.usually(perm, None))
    return g.op(g.pick(["Add", "Sub", "Mul", "Less"]), a, b)


@motif
def transpose_dropped(g):
    x = g.value(NUMBERS, ranks=(2, 3, 4))
    return g.pick([reduced, gathered])(g, transposed(g, x))


@motif
def reshapes_around(g):
    x = g.value(NUMBERS)
    y = viewed(g, x)
    z = chain(g, y, [ops.pointwise], g.between(1, 2))
    if g.chance(0.2):
        z = g.op("Softmax", z, axis=g.usually(z.rank - 1, 0))
    return ops.reshaped_like(g, z, x) if z.dims == y.dims and g.chance(0.7) else viewed(g, z)


def divisible(g):
    """A value, an axis of it, and the sizes of its parts."""
    if g.chance(0.4):
        x = g.input(g.pick(NUMBERS), [g.dim(), 4, 32])
        axis = 1
    else:
        x = g.value(where=lambda x: any(is_number(dim) and dim > 1 for dim in x.dims))
        axis = g.pick([i for i, dim in enumerate(x.dims) if is_number(dim) and dim > 1])
    return x, ops.spelled(g, axis, x.rank), ops.partition(g, x.dims[axis])


def slices(g, x, axis, sizes):
    ends = np.cumsum(sizes).tolist()
    starts = [g.usually(start, start + 1, start - ends[-1]) for start in [0, *ends[:-1]]]
    ends[-1] = g.pick([ends[-1], ops.END])
    return [ops.sliced(g, x, [a], [b], [axis]) for a, b in zip(starts, ends, strict=True)]


@motif
def parts_rejoined(g):
    x, axis, sizes = divisible(g)
    parts = g.pick([ops.split, ops.split, slices])(g, x, axis, sizes)
    parts = g.pick([parts, parts[::-1], parts[::-1], [x, *parts], [*parts, parts[0]]])
    if all(part.dims == parts[0].dims and None not in part.dims for part in parts):
        axis = g.pick([axis, axis, ops.some_axis(g, x)])
    return g.op("Concat", *parts, axis=axis)


@motif
def halves_rejoined(g):
    x = g.value()
    axis, at = ops.some_axis(g, x), g.pick([1, 2, -1, -3])
    first = ops.sliced(g, x, [0], [at], [axis])
    second = ops.sliced(g, x, [g.usually(at, 1, -1)], [g.usually(ops.END, 4)], [axis])
    return g.op("Concat", first, second, axis=axis)


@motif
def siblings(g):
    x, axis, sizes = divisible(g)
    if g.chance(0.5) or x.dims[axis] > 4:
        return slices(g, x, axis, sizes)
    parts = [
        g.op("Gather", x, g.constant(g.usually(i, 0, [i])), axis=axis) for i in range(x.dims[axis])
    ]
    return [viewed(g, part) for part in parts] if g.chance(0.6) else parts


@motif
def transposes_around_split(g):
    x, axis, sizes = divisible(g)
    perm = g.shuffled(range(x.rank))
    parts = ops.split(g, transposed(g, x, perm), perm.index(axis % x.rank), sizes)
    back = g.pick([inverse(perm), g.shuffled(perm)])
    return [transposed(g, part, g.usually(back, None)) for part in parts]


def neighbour(g, x, axis):
    dims = x.dims[:]
    dims[axis] = g.pick([0, 1, 2, g.dim()])
    return g.pick([g.shaped, g.weights] if all(map(is_number, dims)) else [g.shaped])(x.dtype, dims)


def joinable(g):
    x = g.value(where=lambda x: None not in x.dims)
    axis = ops.some_axis(g, x)
    return [x, *(neighbour(g, x, axis) for _ in range(g.between(1, 3)))], axis


@motif
def concats(g):
    parts, axis = joinable(g)
    inner = g.op("Concat", *g.shuffled(parts), axis=axis)
    if g.chance(0.2):
        return g.op("Concat", inner, inner, axis=ops.some_axis(g, inner))
    return g.op("Concat", *g.shuffled([inner, neighbour(g, parts[0], axis)]), axis=axis)


@motif
def parts_taken(g):
    parts, axis = joinable(g)
    whole = g.op("Concat", *parts, axis=axis)
    sizes = [part.dims[axis] for part in parts]
    if not all(map(is_number, sizes)):
        end = ops.size_of(g, parts[0], axis)
        return g.op(
            "Slice",
            whole,
            *g.pick([([0], end), (end, [ops.END])]),
            [axis],
            dims=[None] * whole.rank,
        )
    if g.chance(0.2):
        return g.op("Gather", whole, g.constant(g.between(0, sum(sizes) - 1)), axis=axis)
    return g.pick([ops.split, slices])(g, whole, axis, g.usually(sizes, sizes[::-1]))


@motif
def pads(g):
    x = g.value(NUMBERS)
    mode, fill = g.pick([None, None, "edge", "reflect"]), g.pick([None, 0, 1])
    x = some_pad(g, x, mode, fill)
    return some_pad(g, x, g.usually(mode, None, "edge"), g.usually(fill, 2))


@motif
def broadcast_by_hand(g):
    x = g.value(NUMBERS)
    small = ops.operand(g, x)
    wide = (
        g.op("Expand", small, g.op("Shape", x), dims=[None] * max(x.rank, small.rank))
        if g.chance(0.6)
        else expanded(g, small)
    )
    if g.chance(0.2):
        return g.op("Where", ops.mask(g, x), wide, ops.operand(g, x))
    other = g.usually(x, ops.operand(g, x))
    return ops.either_way(g, g.pick(["Add", "Mul", "Sub", "Min", "Sum", "Greater"]), wide, other)

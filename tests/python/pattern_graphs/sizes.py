"""Motifs of arithmetic on shapes, and of the operators that read it."""

import numpy as np
from onnx import numpy_helper

from pattern_graphs import layout
from pattern_graphs import operators as ops
from pattern_graphs.builder import F32, I32, I64, NUMBERS, is_number, motif, numpy_type


def changed(g, size):
    """Arithmetic on a size, which may make it negative."""
    op_type = g.pick(
        ["Add", "Sub", "Sub", "Mul", "Div", "Mod", "Min", "Max", "Neg", "Cast", "Where"]
    )
    if op_type == "Neg":
        return g.op("Neg", size)
    if op_type == "Cast":
        if g.chance(0.5):
            return g.op("Cast", g.op("Cast", size, to=I32), to=I64)
        factor = g.pick([0.5, 2, 1.5])
        y = g.op("Mul", g.op("Cast", size, to=F32), factor)
        return g.op("Cast", g.op(g.pick(["Floor", "Ceil", "Identity"]), y), to=I64)
    if op_type == "Where":
        test = g.op(g.pick(["Equal", "Less", "Greater"]), size, g.between(-1, 2))
        return g.op("Where", test, g.constant(1), size)
    if op_type in ("Div", "Mod"):
        return g.op(op_type, size, g.usually(g.between(1, 3), -2))
    return ops.either_way(g, op_type, size, g.between(0, 2) if g.chance(0.7) else some_size(g))


def some_size(g, x=None):
    x = x or g.value()
    return layout.chain(g, ops.size_of(g, x, ops.some_axis(g, x)), [changed], g.pick([0, 0, 1, 2]))


def some_count(g):
    return g.op("Abs", some_size(g)) if g.chance(0.5) else ops.size_of(g, g.value(), 0)


@motif
def size_arithmetic(g):
    sizes = ops.joined(g, [some_size(g) for _ in range(g.between(1, 3))])
    steps = [changed, layout.cut, layout.gathered, layout.viewed]
    return layout.chain(g, sizes, steps, g.between(0, 2))


@motif
def sizes_picked(g):
    x = layout.chain(g, g.value(), layout.MOVES, g.between(0, 2))
    if g.chance(0.2):
        return g.op("Size", x)
    return ops.joined(g, [ops.size_of(g, x, ops.some_axis(g, x)) for _ in range(g.between(1, 3))])


@motif
def computed_reshape(g):
    x = g.value(ranks=(2, 3, 4))
    pairs = list(zip(ops.sizes_of(g, x), x.dims, strict=True))
    if g.chance(0.3):
        pairs = g.shuffled(pairs)
    at = g.between(0, x.rank - 2)
    if g.chance(0.4):
        a, b = (ops.joined(g, [size]) for size, _ in pairs[at : at + 2])
        pairs[at : at + 2] = [(g.op("Mul", a, b), None)]
    if g.chance(0.3):
        pairs[at] = (-1, pairs[at][1])
    if g.chance(0.4):
        pairs.insert(g.between(0, len(pairs)), (1, 1))
    target = ops.joined(g, [size for size, _ in pairs])
    allowzero = 1 if g.opset >= 14 and g.chance(0.3) else None
    return g.op("Reshape", x, target, allowzero=allowzero, dims=[dim for _, dim in pairs])


@motif
def computed_expand(g):
    x = g.value(ranks=(1, 2, 3))
    target = [g.pick([2, some_count(g)]) if size == 1 else size for size in ops.sizes_of(g, x)]
    target = g.pick([[], [2], [some_count(g)]]) + target
    shape = ops.joined(g, target)
    if g.chance(0.3):
        shape = g.op("Where", g.op("Equal", shape, -1), [1] * len(target), shape)
    return g.op("Expand", x, shape, dims=[None] * len(target))


@motif
def computed_slice(g):
    x = g.value()
    axis = ops.some_axis(g, x)
    size = ops.size_of(g, x, axis)
    start, end = (
        g.pick([
            lambda: [g.between(-1, 1)],
            lambda: size,
            lambda: g.op("Sub", size, 1),
            lambda: g.op("Sub", size, g.between(1, 3)),
            lambda: some_size(g, x),
        ])()
        for _ in range(2)
    )  # fmt: skip
    if g.chance(0.5):
        start, end = g.pick([([g.between(0, 1)], size), (start, size), ([0], end)])
    dims = [None if i == axis % x.rank else dim for i, dim in enumerate(x.dims)]
    return g.op("Slice", x, start, end, [axis], g.usually(None, [2], [-1]), dims=dims)


@motif
def slice_to_the_end(g):
    x = g.value(where=lambda x: not all(map(is_number, x.dims)))
    axis = g.pick([i for i, dim in enumerate(x.dims) if not is_number(dim)])
    end = g.op("Add", ops.size_of(g, x, axis), g.usually(g.between(0, 1), -1, -2))
    dims = [None if i == axis else dim for i, dim in enumerate(x.dims)]
    return g.op("Slice", x, [g.between(-2, 2)], end, [axis], dims=dims)


@motif
def computed_range(g):
    limit = ops.with_axes(g, "Squeeze", some_size(g), [0])
    start = g.pick([0, 0, 1, -2, ops.with_axes(g, "Squeeze", some_size(g), [0])])
    y = g.op("Range", start, limit, g.usually(1, 2, -1))
    return [y, g.op("Shape", y)]


def filled(g, x, number):
    value = numpy_helper.from_array(np.array([number]).astype(numpy_type(x.dtype)))
    return g.op("ConstantOfShape", g.op("Shape", x), value=value, dims=x.dims)


@motif
def computed_filling(g):
    x = g.value(NUMBERS)
    y = filled(g, x, g.between(0, 2))
    if g.chance(0.5):
        return ops.either_way(g, g.pick(["Add", "Mul", "Sub"]), y, g.usually(x, ops.operand(g, x)))
    return layout.chain(g, y, layout.MOVES, g.between(0, 2))


@motif
def computed_growth(g):
    x = g.value(NUMBERS, ranks=(1, 2))
    op_type, length, neutral = g.pick([("Pad", 2 * x.rank, 0), ("Tile", x.rank, 1)])
    amounts = ops.joined(g, g.shuffled([some_count(g)] + [neutral] * (length - 1)))
    y = g.op(op_type, x, amounts, dims=[None] * x.rank)
    return [y, some_size(g, y)]


@motif
def sizes_from_data(g):
    x = g.value()
    first, second = (g.op("NonZero", ops.mask(g, x)) for _ in range(2))
    return [
        g.op("Equal", ops.size_of(g, first, 1), ops.size_of(g, second, 1)),
        layout.viewed(g, first),
    ]

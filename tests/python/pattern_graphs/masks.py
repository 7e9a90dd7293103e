"""Motifs of expanded values and of grids of indices, as attention masks have them."""

from pattern_graphs import operators as ops
from pattern_graphs.builder import BOOL, FLOATS, NUMBERS, motif


@motif
def expanded_early(g):
    x = g.value(NUMBERS)
    small = ops.operand(g, x)
    y = g.op("Expand", small, g.op("Shape", x), dims=[None] * max(x.rank, small.rank))
    for _ in range(g.between(1, 3)):
        if g.chance(0.4):
            y = g.op(g.pick(["Neg", "Abs", "Relu", "Tanh"]), y)
        else:
            other = g.usually(g.between(1, 3), small, x)
            y = ops.either_way(g, g.pick(["Add", "Mul", "Sub", "Max"]), y, other)
    return g.op("Add", y, x) if g.chance(0.5) else y


def length_of(g, x, axis):
    return g.op("Gather", g.op("Shape", x), g.constant(axis))


def positions(g, x, axis):
    """A Range along one axis of a matrix."""
    start, step = g.constant(g.usually(0, 1, -1)), g.constant(g.usually(1, 2))
    line = g.op("Range", start, length_of(g, x, axis), step)
    return ops.with_axes(g, "Unsqueeze", line, [1 - axis])


@motif
def gathered_by_a_grid(g):
    x = g.value(ranks=(2,))
    rows, columns = positions(g, x, 0), positions(g, x, 1)
    if g.chance(0.5):
        starts = g.op("Mul", rows, length_of(g, x, g.usually(1, 0)))
        return g.op("Gather", g.op("Reshape", x, [-1]), ops.either_way(g, "Add", starts, columns))
    shape = g.op("Shape", g.op("Add", rows, columns))
    parts = [
        ops.with_axes(g, "Unsqueeze", g.op("Expand", each, shape, dims=[None] * 2), [2])
        for each in g.usually((rows, columns), (columns, rows))
    ]
    return g.op("GatherND", x, g.op("Concat", *parts, axis=-1), dims=[None] * 2)


@motif
def positions_tested(g):
    x = g.value(FLOATS, ranks=(2,))
    places = positions(g, x, g.between(0, 1))
    if g.chance(0.3):
        places = g.op("Add", places, g.pick([1, -1, length_of(g, x, 0)]))
    op_type, bound = g.pick([("GreaterOrEqual", 0), ("Greater", -1)])
    test = g.op(op_type, places, g.usually(bound, bound + 1))
    if g.chance(0.25):
        return g.op("Expand", test, g.op("Shape", x), dims=[None] * 2)
    if g.chance(0.6):
        test = ops.either_way(g, "And", test, g.input(BOOL, [g.pick([1, d]) for d in x.dims]))
    return g.op("Add", x, g.op("Where", test, g.constant(1, x.dtype), g.constant(-9, x.dtype)))


@motif
def reduced_axes_reshaped(g):
    x = g.value(FLOATS)
    axes, keeps = [ops.some_axis(g, x)], g.between(0, 1)
    y = ops.with_axes(g, g.pick(["ReduceSum", "ReduceMean", "ReduceMax"]), x, axes, keepdims=keeps)
    return ops.with_axes(g, "Squeeze" if keeps else "Unsqueeze", y, g.usually(axes, [0]))


@motif
def sizes_patched(g):
    x = g.value(where=lambda x: isinstance(x.dims[0], str))
    sizes = g.op("Concat", ops.size_of(g, x, 0), [-1, g.between(-1, 2)], axis=0)
    if g.chance(0.5):
        return g.op("Mul", sizes, [g.usually(1, 2), 2, 3])
    return g.op("Where", g.constant([g.usually(0, 1), 1, 0], BOOL), [1, 1, 1], sizes)

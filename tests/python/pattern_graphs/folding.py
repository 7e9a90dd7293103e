"""Motifs of constants, and of work that is done twice."""

from pattern_graphs import layout
from pattern_graphs import operators as ops
from pattern_graphs.builder import FLOATS, NUMBERS, TYPES, motif


def converted(g, x):
    return ops.cast(g, x, g.pick(TYPES))


def summed_up(g, x):
    axis = g.constant(ops.some_axis(g, x))
    return g.op("CumSum", x, axis, exclusive=g.between(0, 1), reverse=g.between(0, 1))


def triangle(g, x):
    return g.op("Trilu", x, g.constant(g.between(-2, 2)), upper=g.between(0, 1))


def multiplied(g, x):
    return g.op("MatMul", x, g.weights(x.dtype, [x.dims[-1] if x.rank else 1, g.size()]))


def selected(g, x):
    return g.op("Where", ops.mask(g, x), x, ops.operand(g, x))


def divided(g, x):
    return ops.scaled(g, x, ops.broadcast_dims(g, x), ["Div"])


STEPS = (*layout.MOVES, converted, summed_up, triangle, multiplied, selected, divided)


@motif
def constant_subgraph(g):
    x = g.weights(g.pick(NUMBERS), [g.size() for _ in range(g.between(1, 3))])
    y = layout.chain(g, x, STEPS, g.between(1, 5))
    return ops.pointwise(g, y)


@motif
def large_weights(g):
    """Above 4 KB they are folded into recipes."""
    x = g.weights(g.pick(FLOATS + TYPES), g.shuffled([g.between(33, 40), g.pick([32, 36]), 2]))
    steps = [layout.transposed, layout.viewed, layout.cut, ops.pointwise, converted, divided]
    return layout.chain(g, x, [*steps, layout.gathered, layout.per_axis], g.between(1, 4))


@motif
def twins(g):
    x = g.value(FLOATS)
    axis, alpha = ops.some_axis(g, x), g.pick([0.5, 0.25])
    return [
        g.op("Concat", g.op("LeakyRelu", x, alpha=g.usually(alpha, 0.1)), x, axis=axis)
        for _ in range(2)
    ]

"""Motifs of elementwise algebra, and of scales beside weights."""

import math

import numpy as np

from pattern_graphs import fusion, layout, sizes
from pattern_graphs import operators as ops
from pattern_graphs.builder import BOOL, F32, FLOATS, I32, I64, NUMBERS, TYPES, U8, motif


def uniform(g, x, number):
    """A value that broadcasts with `x`, and usually holds nothing but that number."""
    if g.chance(0.15):
        return sizes.filled(g, x, number)
    dims = [dim if isinstance(dim, int) else 1 for dim in ops.broadcast_dims(g, x)]
    array = np.full(dims, number)
    array.flat[-1:] = g.usually(number, number + 1)
    return g.constant(array, x.dtype)


@motif
def casts(g):
    x = g.value()
    for _ in range(g.between(1, 3)):
        x = ops.cast(g, x, g.pick([x.dtype, I64, *set(TYPES)]))
    if g.opset >= 15 and g.chance(0.4):
        return g.op("CastLike", x, g.value(FLOATS))
    return x


@motif
def neutral_operand(g):
    x = g.value(NUMBERS)
    op_type, number = g.pick(
        [("Add", 0), ("Sub", 0), ("Mul", 1), ("Mul", 0), ("Div", 1), ("Pow", 1)]
    )
    if g.chance(0.2):
        return g.op(g.pick(["Sum", "Mean", "Min", "Max"]), *[x] * g.between(1, 2))
    if x.dtype in FLOATS or op_type not in ("Div", "Pow"):
        return g.op(op_type, *g.usually(list, g.shuffled)([x, uniform(g, x, number)]))
    return g.op(op_type, x, uniform(g, x, number))


@motif
def repeated_operators(g):
    x = g.value(NUMBERS)
    op_types = g.pick(
        [
            ["Neg"],
            ["Neg", "Abs", "Relu"],
            ["Floor", "Ceil", "Round", "Sign"],
            ["Relu", "Abs", "Sigmoid"],
        ]
    )
    for _ in range(g.between(2, 3)):
        x = g.op(g.pick(op_types), x)
    return x


@motif
def inverse_operand(g):
    x = g.value(NUMBERS)
    if x.dtype not in FLOATS or g.chance(0.5):
        return ops.either_way(g, g.pick(["Add", "Sub"]), ops.operand(g, x), g.op("Neg", x))
    y = g.shaped(x.dtype, ops.broadcast_dims(g, x))
    y = g.op("Add", g.op("Abs", y), 0.5)
    inverse = g.op("Reciprocal", y) if g.chance(0.5) else g.op("Div", uniform(g, y, 1), y)
    return ops.either_way(g, "Mul", x, inverse)


@motif
def logic(g):
    x = g.value((I64, I32, F32, U8))
    comparison = g.pick(["Less", "Greater", "Equal", "LessOrEqual", "GreaterOrEqual"])
    y = g.op(comparison, x, x if g.chance(0.2) else ops.operand(g, x))
    for _ in range(g.between(1, 2)):
        op_type = g.pick(["Not", "Not", "And", "Or", "Xor", "Equal"])
        if op_type == "Not":
            y = g.op("Not", y)
        else:
            y = ops.either_way(g, op_type, y, g.usually(uniform(g, y, g.between(0, 1)), y))
    return y


@motif
def selection(g):
    x = g.value(NUMBERS)
    test = ops.mask(g, x)
    return g.pick([
        lambda: g.op("Where", uniform(g, test, g.between(0, 1)), x, ops.operand(g, x)),
        lambda: g.op("Where", test, x, x),
        lambda: g.op("Where", g.op("Not", test), x, ops.operand(g, x)),
        lambda: g.op("Where", test, uniform(g, test, 1), uniform(g, test, 0)),
    ])()  # fmt: skip


@motif
def dropout(g):
    x = g.value(FLOATS)
    if g.opset < 12:
        return g.op("Dropout", x, ratio=0.3)
    training = g.chance(0.3)
    ratio = g.constant(0 if training else 0.5, F32, overridable=False)
    return g.op("Dropout", x, ratio, g.constant(training, BOOL), outputs=g.usually(1, 2))


@motif
def recurrence(g):
    op_type, gates = g.pick([("RNN", 1), ("GRU", 3), ("LSTM", 4)])
    g.takes_special_values = False  # onnxruntime loses a NaN if there is a bias.
    # It crashes on an empty sequence or batch.
    batch, hidden = g.between(1, 2), g.between(1, 3)
    x = g.input(F32, [2, batch, 3])

    def state(*dims):
        return g.pick([None, g.weights(F32, dims), *[g.constant(np.zeros(dims), F32)] * 2])

    weights = [g.weights(F32, [1, gates * hidden, size]) for size in (3, hidden)]
    states = [state(1, 2 * gates * hidden), None, state(1, batch, hidden)]
    if op_type == "LSTM":
        states += [state(1, batch, hidden), state(1, 3 * hidden)]
    return g.op(op_type, x, *weights, *states, hidden_size=hidden, dims=[2, 1, batch, hidden])


@motif
def clips(g):
    x = g.value(NUMBERS)
    limits = np.iinfo(np.int32) if x.dtype == I32 else None
    lowest, highest = (limits.min, limits.max) if limits else (0, 127)
    if x.dtype in FLOATS:
        lowest, highest = -math.inf, math.inf
    for _ in range(g.between(1, 3)):
        low, high = g.pick([lowest, lowest, 0, 1, 3]), g.pick([highest, highest, 0, 2, 6])
        op_type = g.pick(["Clip", "Clip", "Relu", "Min", "Max"])
        if op_type == "Clip":
            x = ops.clipped(g, x, g.usually(low, None), g.usually(high, None))
        elif op_type == "Relu":
            x = g.op("Relu", x)
        else:
            x = ops.either_way(g, op_type, x, uniform(g, x, high if op_type == "Min" else low))
    return x


@motif
def constant_chain(g):
    x = g.value(NUMBERS)
    op_types = g.pick([("Mul", "Div"), ("Add", "Sub"), ("Add", "Sub", "Mul", "Div")])
    for _ in range(g.between(2, 3)):
        x = ops.scaled(g, x, g.pick([[], ops.broadcast_dims(g, x)]), op_types)
    return x


def biased(g, x):
    return ops.scaled(g, x, x.dims[-1:], ["Add", "Sub"])


def rectified(g, x):
    return g.op("Relu", x)


def linear_region(g, x):
    y = g.pick([fusion.projected, fusion.projected, fusion.normalized])(g, x)
    steps = [biased, biased, layout.transposed, layout.regrouped, layout.cut, rectified]
    return layout.chain(g, y, [*steps, ops.pointwise], g.between(0, 3))


@motif
def scale_after_weights(g):
    y = linear_region(g, fusion.rows(g))
    op_types = g.usually(("Mul", "Div"), ("Add", "Sub"))
    return ops.scaled(g, y, ops.channel_dims(g, y, g.usually(-1, ops.some_axis(g, y))), op_types)


@motif
def scale_before_weights(g):
    x = fusion.rows(g)
    if g.chance(0.5):
        x = g.op("Div", x, fusion.root_mean_square(g, x, [x.rank - 1]))
    y = ops.scaled(g, x, ops.channel_dims(g, x, -1))
    return [g.usually(fusion.projected, ops.pointwise)(g, y) for _ in range(g.between(1, 2))]


@motif
def shift_after_normalization(g):
    y = fusion.normalized(g, fusion.rows(g), g.pick([g.weights, g.shaped]))
    return ops.scaled(
        g, y, g.pick([[], ops.channel_dims(g, y, g.pick([-1, 1]))]), ["Add", "Sub", "Sub"]
    )


@motif
def attention(g):
    x = fusion.rows(g, ranks=(3,))
    query, key, value = ops.split(g, fusion.projected(g, x, 6), 2, [2, 2, 2])
    if g.chance(0.5):
        query = fusion.projected(g, x, 2)
    if g.chance(0.5):
        key = g.input(x.dtype, key.dims)
    key = g.op("Transpose", key, perm=[0, 2, 1])
    if g.chance(0.6):
        key = ops.scaled(g, key, [])
    scores = g.op("MatMul", query, key)
    if g.chance(0.5):
        scores = ops.scaled(g, scores, [])
    return g.op("MatMul", g.op("Softmax", scores, axis=2), value)

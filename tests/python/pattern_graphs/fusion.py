"""Motifs of layers with what follows them, and of the expansions of operators."""

import math

import numpy as np

from pattern_graphs import layout
from pattern_graphs import operators as ops
from pattern_graphs.builder import F16, F32, FLOATS, NUMBERS, is_number, motif, require


def is_positive(dim):
    return is_number(dim) and dim > 0


def rows(g, dtypes=FLOATS, ranks=(2, 3, 3, 4)):
    if g.chance(0.1):
        return g.input(g.pick(dtypes), [g.dim() for _ in range(g.pick(ranks) - 1)] + [36])
    return g.value(dtypes, ranks, where=lambda x: is_positive(x.dims[-1]))


def image(g):
    # onnxruntime may crash or hang on a window over nothing, so only the batch can be empty.
    dtypes = g.usually((F32,), (F16,))
    if g.chance(0.5):
        return g.input(
            dtypes[0],
            [g.dim(), g.pick([1, 2, 4])] + [g.between(3, 6) for _ in range(g.between(1, 2))],
        )
    return g.value(dtypes, (3, 4), where=lambda x: all(map(is_positive, x.dims[1:])))


def bias(g, dtype, dims):
    kind = g.between(0, 5)
    if kind == 0:
        return g.constant(np.zeros([dim if is_number(dim) else 1 for dim in dims]), dtype)
    return None if kind == 1 else g.usually(g.weights, g.shaped)(dtype, dims)


def window(g, x):
    count = x.rank - 2
    attributes = {
        "kernel_shape": [g.between(1, min(3, size)) for size in x.dims[2:]],
        "strides": g.pick([None, [g.between(1, 2) for _ in range(count)]]),
    }
    if g.chance(0.2):
        return attributes | {"auto_pad": g.pick(["VALID", "SAME_UPPER", "SAME_LOWER"])}
    pads = [g.between(0, size - 1) for size in attributes["kernel_shape"] * 2]
    return attributes | {"pads": g.pick([None, pads])}


def convolved(g, x, op_type="Conv"):
    channels = x.dims[1]
    group = g.pick([each for each in (1, 1, 2, channels) if channels % each == 0])
    each = g.usually(g.between(1, 3), 40)
    attributes = window(g, x)
    if "auto_pad" not in attributes and g.chance(0.2):
        attributes["dilations"] = [2] * (x.rank - 2)
    dims = [each * group, channels // group] if op_type == "Conv" else [channels, each]
    weights = g.usually(g.weights, g.shaped)(x.dtype, dims + attributes["kernel_shape"])
    y = g.op(op_type, x, weights, bias(g, x.dtype, [each * group]), group=group, **attributes)
    require(all(map(is_positive, y.dims[1:])))
    return y


def projected(g, x, columns=None):
    columns = columns or (32 if x.dims[-1] == 36 else g.between(1, 4))
    return g.op("MatMul", x, g.usually(g.weights, g.shaped)(x.dtype, [x.dims[-1], columns]))


def gemm(g, x):
    flips = {"transA": g.usually(0, 1), "transB": g.between(0, 1)}
    height, depth = x.dims[:: -1 if flips["transA"] else 1]
    require(is_positive(depth))  # With nothing to sum, onnxruntime ignores beta.
    columns = 32 if depth == 36 else g.between(1, 4)
    b = g.usually(g.weights, g.shaped)(x.dtype, [depth, columns][:: -1 if flips["transB"] else 1])
    c = bias(g, x.dtype, g.usually([columns], [], [1, columns], [height, 1], [height, columns]))
    return g.op(
        "Gemm", x, b, c, alpha=g.usually(None, 0.5), beta=g.usually(None, 2.0, 0.0), **flips
    )


def normalized(g, x, make_scale=None):
    make_scale = make_scale or g.usually(g.weights, g.shaped)
    op_type = g.pick(["LayerNormalization", "LayerNormalization", "RMSNormalization"])
    if g.opset < 17 or g.chance(0.15):
        require(x.rank > 2 and all(map(is_positive, x.dims[1:])))
        parameters = [make(x.dtype, x.dims[1:2]) for make in (make_scale, g.weights)]
        return g.op("InstanceNormalization", x, *parameters, epsilon=0.1)
    axis = g.usually(-1, -2)
    require(all(map(is_positive, x.dims[axis:])))
    shift = bias(g, x.dtype, x.dims[axis:]) if op_type == "LayerNormalization" else None
    return g.op(op_type, x, make_scale(x.dtype, x.dims[axis:]), shift, axis=axis, epsilon=0.01)


def batch_normalized(g, x):
    require(is_positive(x.dims[1]))
    parameters = [g.weights(x.dtype, x.dims[1:2], positive=i == 3) for i in range(4)]
    return g.op("BatchNormalization", x, *parameters, epsilon=g.pick([None, 0.1]))


def per_channel(g, x):
    return ops.scaled(g, x, ops.channel_dims(g, x, 1), ["Mul", "Div", "Add", "Sub"])


def layer(g):
    return g.pick([
        lambda: convolved(g, image(g)),
        lambda: convolved(g, image(g), "ConvTranspose"),
        lambda: gemm(g, rows(g, ranks=(2,))),
        lambda: projected(g, rows(g, ranks=(2, 2, 3))),
        lambda: g.pick([batch_normalized, normalized])(g, image(g)),
    ])()  # fmt: skip


@motif
def layer_and_statistics(g):
    return per_channel(g, y) if (y := batch_normalized(g, layer(g))) and g.chance(0.3) else y


@motif
def layer_and_arithmetic(g):
    return layout.chain(g, layer(g), [per_channel], g.between(1, 2))


def padded_image(g, x, fill):
    sides = [
        [g.usually(0, 0, 1), 0] + [g.usually(g.between(0, 1), 2) for _ in x.dims[2:]]
        for _ in range(2)
    ]
    return ops.padded(g, x, sides[0] + sides[1], g.usually(None, "edge"), g.usually(fill, 1))


@motif
def pad_and_convolution(g):
    return convolved(
        g, padded_image(g, image(g), g.pick([None, 0])), g.usually("Conv", "ConvTranspose")
    )


@motif
def pad_and_pool(g):
    x = image(g)
    if g.chance(0.5):
        op_type, fill, options = "AveragePool", None, {"count_include_pad": g.between(0, 1)}
    else:
        op_type, fill, options = "MaxPool", g.pick([0, -math.inf, -1]), {}
        x = g.op(g.pick(["Relu", "Abs", "Sigmoid", "Tanh"]), x)
        g.takes_special_values = False  # Whether MaxPool keeps a NaN depends on where it lies.
    if g.opset >= 10:
        options["ceil_mode"] = g.usually(0, 1)
    x = padded_image(g, x, fill)
    return g.op(op_type, x, **window(g, x), **options)


@motif
def matrix_product(g):
    a = rows(g, g.usually(FLOATS, NUMBERS), g.usually((2,), (1, 3)))
    b = g.pick([g.shaped, g.weights])(a.dtype, [a.dims[-1], g.dim()])
    if g.chance(0.3):
        a = layout.transposed(g, g.shaped(a.dtype, a.dims[::-1]), list(range(a.rank))[::-1])
    if g.chance(0.3):
        b = layout.transposed(g, g.shaped(a.dtype, b.dims[::-1]), [1, 0])
    y = g.op(g.usually("MatMul", "Gemm"), a, b)
    if g.chance(0.6):
        y = ops.either_way(g, g.usually("Add", "Sub"), y, ops.operand(g, y))
    return g.op("Transpose", y) if g.chance(0.4) else y


@motif
def flattened_gemm(g):
    x = rows(g, ranks=(3, 4))
    y = gemm(g, g.op("Reshape", x, [-1, x.dims[-1]]))
    pairs = list(zip(ops.sizes_of(g, x), x.dims, strict=True))[:-1]
    pairs = [*g.usually(pairs, pairs[::-1]), (y.dims[1], y.dims[1])]
    return g.op(
        "Reshape", y, ops.joined(g, [size for size, _ in pairs]), dims=[dim for _, dim in pairs]
    )


def squared(g, x):
    return g.op("Mul", x, x) if g.chance(0.4) else g.op("Pow", x, g.usually(2, 4))


def mean(g, x, axes):
    axes = g.usually(axes, axes, axes, [0])
    return ops.with_axes(g, "ReduceMean", x, [ops.spelled(g, axis, x.rank) for axis in axes])


def root_mean_square(g, x, axes):
    return g.op("Sqrt", ops.either_way(g, "Add", mean(g, squared(g, x), axes), g.pick([1e-5, 0.1])))


@motif
def expanded_normalization(g):
    source = rows(g, g.pick([(F32,), (F32,), (F16,), FLOATS]))
    x = g.op("Cast", source, to=F32) if source.dtype == F16 else source
    axes = list(range(x.rank))[g.usually(-1, -2) :]
    centre = mean(g, x, axes) if g.chance(0.6) else None
    d = g.op("Sub", x, centre) if centre else x
    root = root_mean_square(g, d, axes)
    if centre and g.chance(0.2):
        factor = g.op("Mul", g.op("Reciprocal", root), g.weights(x.dtype, x.dims[-1:]))
        shift = g.op("Sub", g.weights(x.dtype, x.dims[-1:]), g.op("Mul", centre, factor))
        return g.op("Add", g.op("Mul", x, factor), shift)
    y = (
        g.op("Div", d, root)
        if g.chance(0.6)
        else ops.either_way(g, "Mul", d, g.op("Reciprocal", root))
    )
    if source.dtype == F16:
        y = g.op("Cast", y, to=F16)
    for op_type in ["Mul", "Add"][: g.between(0, 2)]:
        y = ops.either_way(
            g, op_type, y, g.usually(g.weights, g.shaped)(y.dtype, ops.channel_dims(g, y, -1))
        )
    return y


@motif
def normalization_between_casts(g):
    x = g.op("Cast", rows(g, (F16,)), to=F32)
    scale = g.constant(np.full(x.dims[-1], g.usually(1, 2)), F32)
    return g.op("Cast", g.op("LayerNormalization", x, scale), to=F16)


def product(g, *factors):
    """In any order. The last is a value."""
    *rest, result = factors
    for factor in g.shuffled(rest):
        result = ops.either_way(g, "Mul", result, factor)
    return result


@motif
def gelu(g):
    x = g.value(FLOATS)
    if g.chance(0.5):
        root = g.usually(math.sqrt(2), 1.4)
        gate = g.op("Erf", g.op("Div", x, root) if g.chance(0.5) else product(g, 1 / root, x))
    else:
        cube = g.op("Pow", x, g.usually(3, 2)) if g.chance(0.5) else product(g, x, x, x)
        inner = ops.either_way(g, "Add", x, product(g, g.usually(0.044715, 0.05), cube))
        gate = g.op("Tanh", product(g, math.sqrt(2 / math.pi), inner))
    gate = ops.either_way(g, "Add", gate, g.usually(1, 2))
    return product(g, g.usually(0.5, 0.25), g.usually(x, ops.operand(g, x)), gate)


@motif
def hard_gate(g):
    x = g.value(FLOATS)
    y = ops.either_way(
        g, "Add", product(g, g.pick([2, -1]), x) if g.chance(0.2) else x, g.usually(3, 2)
    )
    high = g.usually(6, 5)
    y = (
        ops.clipped(g, y, g.usually(0, -1), high)
        if g.chance(0.7)
        else g.op("Min", g.op("Relu", y), high)
    )
    if g.chance(0.4):
        y = product(g, g.usually(x, ops.operand(g, x)), y)
    y = g.op("Div", y, 6) if g.chance(0.5) else product(g, 1 / 6, y)
    return product(g, x, y) if g.chance(0.4) else y


@motif
def gated(g):
    x = g.value(FLOATS)
    gate = g.pick([

        lambda: g.op("Tanh", g.op(g.usually("Softplus", "Softsign"), x)),
        lambda: g.op("HardSigmoid", x, alpha=g.usually(1 / 6, None), beta=g.usually(None, 0.4)),
    ])()  # fmt: skip
    return product(g, g.usually(x, ops.operand(g, x)), gate)


@motif
def swish(g):
    x = g.value(FLOATS)
    return product(g, x, g.op("Sigmoid", g.usually(x, product(g, 1.702, x))))


@motif
def softmax(g):
    x = g.value(FLOATS)
    axes = g.usually([ops.some_axis(g, x)], ops.some_axes(g, x))
    d = g.op("Sub", x, ops.with_axes(g, g.usually("ReduceMax", "ReduceMin"), x, axes))
    powers = g.op("Exp", d)
    total = ops.with_axes(g, "ReduceSum", powers, g.usually(axes, ops.some_axes(g, x)))
    return g.op("Div", powers, total) if g.chance(0.6) else g.op("Sub", d, g.op("Log", total))


@motif
def norm(g):
    x = g.value(g.usually(FLOATS, NUMBERS))
    terms = g.op("Abs", x) if g.chance(0.4) else squared(g, x)
    axes = g.usually(ops.some_axes(g, x), None)
    options = {"noop_with_empty_axes": g.usually(None, 1) if g.opset >= 13 else None}
    y = ops.with_axes(g, "ReduceSum", terms, axes, keepdims=g.between(0, 1), **options)
    return g.op("Sqrt", y) if y.dtype in FLOATS and g.chance(0.5) else y

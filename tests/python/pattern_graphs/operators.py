"""Operators whose form depends on the opset, and operands that many motifs draw."""

from pattern_graphs.builder import BOOL, F32, FLOATS, I32, I64, is_number, require

END = 2**63 - 1
REDUCTIONS = ("ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceL1", "ReduceSumSquare")
ACTIVATIONS = (
    "Relu",
    "Abs",
    "Neg",
    "Tanh",
    "Sigmoid",
    "LeakyRelu",
    "Softsign",
    "Floor",
    "Identity",
)


def spelled(g, axis, rank):
    return axis - rank if g.opset >= 11 and g.chance(0.35) else axis


def some_axis(g, x):
    return spelled(g, g.between(0, x.rank - 1), x.rank)


def some_axes(g, x):
    axes = g.shuffled(range(x.rank))[: g.between(1, min(2, x.rank))]
    return [spelled(g, axis, x.rank) for axis in axes]


def with_axes(g, op_type, x, axes, **attributes):
    since = 13 if op_type in ("Squeeze", "Unsqueeze", "ReduceSum") else 18
    if g.opset >= since:
        return g.op(op_type, x, axes, **attributes)
    if op_type == "Squeeze" and g.opset < 11:
        axes = axes and sorted(axes)  # onnx infers a wrong rank otherwise.
    return g.op(op_type, x, axes=axes, **attributes)


def sliced(g, x, starts, ends, axes, steps=None):
    if g.opset < 10:
        require(steps is None or set(steps) == {1})
        return g.op("Slice", x, starts=starts, ends=ends, axes=axes)
    arguments = [starts, ends, axes, steps]
    if g.chance(0.1) and max(map(abs, starts + ends)) < 2**31:
        arguments = [each and g.constant(each, I32) for each in arguments]
    y = g.op("Slice", x, *arguments)
    for axis in axes:
        if not is_number(x.dims[axis]):  # At opset 10, onnx keeps the name of a size that is cut.
            y.dims[axis] = None
            y.type.tensor_type.shape.dim[axis].Clear()
    return y


def split(g, x, axis, sizes):
    if len(set(sizes)) == 1 and sizes[0] > 0 and g.chance(0.5):
        count = len(sizes) if g.opset >= 18 else None
        return g.op("Split", x, axis=axis, num_outputs=count, outputs=len(sizes))
    if g.opset >= 13:
        return g.op("Split", x, sizes, axis=axis, outputs=len(sizes))
    return g.op("Split", x, axis=axis, split=sizes, outputs=len(sizes))


def partition(g, size):
    cuts = sorted(
        g.between(0, size) if g.chance(0.1) else g.between(1, size - 1)
        for _ in range(g.usually(1, 0, 2, 2))
    )
    return [end - start for start, end in zip([0, *cuts], [*cuts, size], strict=True)]


def padded(g, x, pads, mode=None, fill=None):
    if g.opset < 11:
        return g.op("Pad", x, pads=pads, mode=mode, value=None if fill is None else float(fill))
    axes = [axis for axis in g.shuffled(range(x.rank)) if pads[axis] or pads[axis + x.rank]]
    if g.opset >= 18 and axes and g.chance(0.3):
        pads = [pads[side + axis] for side in (0, x.rank) for axis in axes]
        return g.op("Pad", x, pads, fill, [spelled(g, axis, x.rank) for axis in axes], mode=mode)
    return g.op("Pad", x, pads, fill, mode=mode)


def clipped(g, x, low, high):
    if g.opset >= 11:
        return g.op("Clip", x, low, high)
    bounds = {"min": low, "max": high}
    return g.op("Clip", x, **{name: float(b) for name, b in bounds.items() if b is not None})


def cast(g, x, dtype):
    if x.dtype in FLOATS and dtype not in (*FLOATS, BOOL):
        # What does not fit an integer is undefined.
        x = g.op("Where", g.op("Less", g.op("Abs", x), 100), g.op("Abs", x), g.constant(0, x.dtype))
    return g.op("Cast", x, to=dtype)


def either_way(g, op_type, a, b):
    return g.op(op_type, *g.shuffled([a, b]))


def broadcast_dims(g, x):
    """Dims that broadcast with those of `x`, and now and then make the result larger."""
    kept = g.pick([0, 0.5, 1])
    dims = [dim if g.chance(kept) else 1 for dim in x.dims[g.between(0, x.rank) :]]
    return g.usually(dims, [1] * (x.rank + 1), [2 if dim == 1 else 1 for dim in x.dims])


def channel_dims(g, x, axis):
    """Dims that usually vary along that axis of `x`, or along none."""
    dims = [x.dims[axis]] + [1] * (x.rank - 1 - axis % x.rank)
    return g.usually(
        g.pick([dims, dims, [1] * (x.rank - len(dims)) + dims, []]),
        broadcast_dims(g, x),
        dims[:1] if dims[0] == x.dims[-1] else [1],
    )


def operand(g, x, dtype=None):
    make = g.pick([g.weights, g.shaped])
    return make(dtype or x.dtype, broadcast_dims(g, x))


def mask(g, x):
    if x.dtype == BOOL:
        return x
    if g.chance(0.4):
        return operand(g, x, BOOL)
    return either_way(g, g.pick(["Less", "Greater"]), x, operand(g, x))


def scaled(g, x, dims, op_types=("Mul", "Mul", "Div")):
    """`x` with a constant operand."""
    op_type = g.pick(op_types)
    constant = g.weights(x.dtype, dims, positive=op_type == "Div")
    # Integers must not be divided by 0.
    if op_type in ("Mul", "Add") or (x.dtype in FLOATS and g.chance(0.15)):
        return either_way(g, op_type, x, constant)
    return g.op(op_type, x, constant)


def pointwise(g, x):
    if x.dtype == BOOL:
        return g.op("Not", x)
    if g.chance(0.5):
        return either_way(g, g.pick(["Add", "Mul", "Sub", "Max"]), x, operand(g, x))
    return g.op(g.pick(ACTIVATIONS if x.dtype == F32 else ("Abs", "Neg", "Identity")), x)


def size_of(g, x, axis):
    """As a list of one element, in one of the ways that exporters write it."""
    axis %= x.rank
    if g.opset >= 15 and g.chance(0.2):
        return g.op("Shape", x, start=spelled(g, axis, x.rank), end=axis + 1)
    shape = g.op("Shape", x)
    if g.chance(0.3):
        return sliced(g, shape, [axis], [axis + 1], [0])
    if g.chance(0.3):
        return g.op("Gather", shape, [spelled(g, axis, x.rank)])
    return with_axes(g, "Unsqueeze", g.op("Gather", shape, spelled(g, axis, x.rank)), [0])


def joined(g, parts):
    """One list of numbers and of computed lists."""
    if all(map(is_number, parts)) and (not parts or g.chance(0.8)):
        return g.constant(parts, I64)
    return g.op("Concat", *([part] if is_number(part) else part for part in parts), axis=0)


def sizes_of(g, x):
    return [
        dim if is_number(dim) and g.chance(0.8) else size_of(g, x, axis)
        for axis, dim in enumerate(x.dims)
    ]


def reshaped_like(g, x, model):
    target = g.op("Shape", model) if g.chance(0.4) else joined(g, sizes_of(g, model))
    return g.op("Reshape", x, target, dims=model.dims)

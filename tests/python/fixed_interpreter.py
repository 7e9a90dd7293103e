"""Runs a quantized model on Python's integers, which have no limit.

Integers are object arrays, and bools and floats are ordinary ones. An operator that only moves
elements is given their positions in place of their values, and onnx.reference moves those.
"""

import functools
import itertools
import operator
from dataclasses import dataclass

import numpy as np
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator


def big(values):
    """Integers as an object array of Python's. Bools and floats stay as they are."""
    array = np.asarray(values)
    return array.astype(object) if array.dtype.kind in "iu" else array


def small(array):
    """The reverse. It raises OverflowError for what int64 does not hold."""
    array = np.asarray(array)
    return array.astype(np.int64) if array.dtype == object else array


def each(function):
    """Applies a function of numbers to arrays, with broadcasting."""

    def apply(*arrays):
        if any(array.dtype.kind == "f" for array in arrays):
            return np.asarray(function(*arrays))
        return np.asarray(np.frompyfunc(function, len(arrays), 1)(*arrays), dtype=object)

    return apply


def truncated(a, b):
    if isinstance(a, np.ndarray):
        return a / b
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def cast(x, to, **_):
    dtype = helper.tensor_dtype_to_np_dtype(to)
    if dtype.kind not in "iu":
        return x.astype(dtype)
    whole = np.array([int(value) for value in x.flat], object).reshape(x.shape)
    if dtype == np.int64:
        return whole
    lowest, count = int(np.iinfo(dtype).min), 1 << 8 * dtype.itemsize
    return each(lambda value: (value - lowest) % count + lowest)(whole)


def constant(**attributes):
    (value,) = attributes.values()
    return big(value)


def cumulative(function, neutral):
    def apply(x, axis, exclusive=0, reverse=0):
        lines = np.moveaxis(x, axis.item(), 0)[:: -1 if reverse else 1]
        first = np.full((1, *lines.shape[1:]), neutral, object)
        totals = function.accumulate(np.concatenate([first, lines]), axis=0)
        totals = totals[:-1] if exclusive else totals[1:]
        return np.moveaxis(totals[:: -1 if reverse else 1], 0, axis.item())

    return apply


def reduction(function, **start):
    def apply(x, axes=None, keepdims=1, noop_with_empty_axes=0):
        listed = () if axes is None else tuple(axes.flat)
        axes = listed if listed or noop_with_empty_axes else None
        return np.asarray(function(x, axis=axes, keepdims=bool(keepdims), **start), x.dtype)

    return apply


def position_of(function):
    def apply(x, axis=0, keepdims=1, select_last_index=0):
        found = function(np.flip(x, axis) if select_last_index else x, axis, keepdims=keepdims)
        return x.shape[axis] - 1 - found if select_last_index else found

    return apply


def sliced(x, starts, ends, axes=None, steps=None):
    axes = range(len(starts)) if axes is None else axes
    steps = [1] * len(starts) if steps is None else steps
    parts = [slice(None)] * x.ndim
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        parts[axis] = slice(max(start, -x.shape[axis]), end, step)
    return x[(*parts, ...)]


def padded(x, pads, value=None, axes=None, mode="constant"):
    axes = range(x.ndim) if axes is None else axes
    for axis, before, after in zip(axes, pads[: len(axes)], pads[len(axes) :], strict=True):
        size = x.shape[axis]
        if mode == "constant":
            filler = np.full((*x.shape[:axis], 1, *x.shape[axis:][1:]), 0, x.dtype)
            filler[...] = 0 if value is None else value.item()
            x = np.concatenate([x, filler], axis)
            taken = [i if 0 <= i < size else size for i in range(-before, size + after)]
        else:
            kept = np.arange(max(-before, 0), size - max(-after, 0))
            taken = np.pad(kept, (max(before, 0), max(after, 0)), mode)
        x = np.take(x, np.asarray(taken, np.int64), axis)
    return x


def places_of(indices, axis):
    """Where GatherElements and ScatterElements go."""
    places = list(np.indices(indices.shape))
    places[axis] = small(indices)
    return tuple(places)


def scattered(x, places, updates, how):
    result = x.copy()
    if how == "none":
        result[places] = updates if updates.ndim else updates.item()
    else:
        functions = {"add": np.add, "mul": np.multiply, "max": np.maximum, "min": np.minimum}
        functions[how].at(result, places, updates)
    return result


def top_k(x, k, axis=-1, largest=1, **_):
    order = np.argsort(-x if largest else x, axis, kind="stable").take(range(k.item()), axis)
    return np.take_along_axis(x, order, axis), order


def clipped(x, lowest=None, highest=None):
    x = x if lowest is None else np.maximum(x, lowest)
    return np.asarray(x if highest is None else np.minimum(x, highest))


def compared(function):
    return lambda *arrays: np.asarray(function(*arrays), bool)


def reversed_sequences(x, lengths, batch_axis=1, time_axis=0):
    result = x.copy()
    rows = np.moveaxis(result, (batch_axis, time_axis), (0, 1))
    for row, length in zip(rows, lengths, strict=True):
        row[:length] = row[:length][::-1].copy()
    return result


KERNELS = {
    "Abs": each(abs),
    "Add": each(operator.add),
    "And": compared(np.logical_and),
    "ArgMax": position_of(np.argmax),
    "ArgMin": position_of(np.argmin),
    "BitShift": lambda a, b, direction: each(
        operator.lshift if direction == "LEFT" else operator.rshift
    )(a, b),
    "BitwiseAnd": each(operator.and_),
    "BitwiseNot": each(operator.invert),
    "BitwiseOr": each(operator.or_),
    "BitwiseXor": each(operator.xor),
    "Cast": cast,
    "Clip": clipped,
    "Concat": lambda *parts, axis: np.concatenate(parts, axis),
    "Constant": constant,
    "CumProd": cumulative(np.multiply, 1),
    "CumSum": cumulative(np.add, 0),
    "Div": each(truncated),
    "Einsum": lambda *arrays, equation: np.asarray(np.einsum(equation, *arrays), object),
    "Equal": compared(np.equal),
    "Gather": lambda x, indices, axis=0: np.asarray(np.take(x, small(indices), axis), x.dtype),
    "GatherElements": lambda x, indices, axis=0: x[places_of(indices, axis)],
    "Greater": compared(np.greater),
    "GreaterOrEqual": compared(np.greater_equal),
    "Identity": lambda x: x,
    "Less": compared(np.less),
    "LessOrEqual": compared(np.less_equal),
    "MatMul": lambda a, b: np.asarray(np.matmul(a, b), object),
    "Max": lambda *arrays: functools.reduce(each(max), arrays),
    "Min": lambda *arrays: functools.reduce(each(min), arrays),
    "Mod": lambda a, b, fmod=0: each(
        (lambda x, y: x - truncated(x, y) * y) if fmod else operator.mod
    )(a, b),
    "Mul": each(operator.mul),
    "Neg": each(operator.neg),
    "NonZero": lambda x: np.argwhere(np.atleast_1d(x != 0)).T,
    "Not": compared(np.logical_not),
    "Or": compared(np.logical_or),
    "Pad": padded,
    "Pow": each(operator.pow),
    "Range": lambda *ends: np.array(list(range(*(end.item() for end in ends))), object),
    "ReduceMax": reduction(np.max),
    "ReduceMin": reduction(np.min),
    "ReduceProd": reduction(np.prod, initial=1),
    "ReduceSum": reduction(np.sum, initial=0),
    "Relu": each(lambda x: max(x, 0)),
    "ReverseSequence": reversed_sequences,
    "ScatterElements": lambda x, indices, updates, axis=0, reduction="none": scattered(
        x, places_of(indices, axis), updates, reduction
    ),
    "ScatterND": lambda x, indices, updates, reduction="none": scattered(
        x, tuple(np.moveaxis(small(indices), -1, 0)), updates, reduction
    ),
    "Shape": lambda x, start=0, end=None: np.array(x.shape[start:end], np.int64),
    "Sign": each(lambda x: (x > 0) - (x < 0)),
    "Size": lambda x: np.int64(x.size),
    "Slice": sliced,
    "Sub": each(operator.sub),
    "TopK": top_k,
    "Transpose": lambda x, perm=None: x.transpose(perm),
    "Where": np.where,
    "Xor": compared(np.logical_xor),
}

# The inputs whose elements an operator's first output is made of. For any other, all of them.
SOURCES = {
    **dict.fromkeys(["Compress", "CumSum", "DepthToSpace", "Expand", "Flatten", "Gather"], (0,)),
    **dict.fromkeys(["GatherElements", "GatherND", "Reshape", "ReverseSequence", "Slice"], (0,)),
    **dict.fromkeys(["SpaceToDepth", "Split", "Squeeze", "Tile", "Trilu", "Unsqueeze"], (0,)),
    **dict.fromkeys(["Pad", "ScatterElements", "ScatterND"], (0, 2)),
    **dict.fromkeys(["ArgMax", "ArgMin", "ConstantOfShape", "EyeLike", "NonZero"], ()),
    **dict.fromkeys(["Shape", "Size"], ()),
    "OneHot": (2,),
    "TopK": (0,),
}


def attributes_of(node):
    values = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    for name, value in values.items():
        if isinstance(value, bytes):
            values[name] = value.decode()
        elif hasattr(value, "data_type"):
            values[name] = numpy_helper.to_array(value)
    return values


def by_reference(node, inputs, opset):
    sources = SOURCES.get(node.op_type, ())
    moved = inputs[sources[0]] if len(sources) == 1 else None
    given = list(inputs)
    if moved is not None:
        # Position 0 is for the zeros that Trilu brings in.
        pool = np.concatenate([np.zeros(1, moved.dtype), moved.ravel()])
        given[sources[0]] = np.arange(1, pool.size).reshape(moved.shape)
    # One value may be both what is moved and an argument, so each input gets a name of its own.
    names = ["" if x is None else f"i{i}" for i, x in enumerate(given)]
    alone = helper.make_node(node.op_type, names, [f"o{i}" for i in range(len(node.output))])
    alone.attribute.extend(node.attribute)
    graph = helper.make_graph(
        [alone], "g", [], map(helper.make_empty_tensor_value_info, alone.output)
    )
    feeds = {name: small(x) for name, x in zip(names, given, strict=True) if name}
    results = ReferenceEvaluator(graph, opsets={"": opset}).run(None, feeds)
    if moved is None:
        return results
    return [np.asarray(pool[result], pool.dtype) for result in results]


def evaluate(node, inputs, opset):
    """The outputs of a standard operator. An input that is left out is None."""
    if node.op_type in KERNELS:
        results = KERNELS[node.op_type](*inputs, **attributes_of(node))
        results = results if isinstance(results, tuple) else [results]
    else:
        results = by_reference(node, inputs, opset)
    return [big(result) for result in results]


@dataclass
class Step:
    """One value that was computed. It is data if it follows from a real number by arithmetic."""

    node: str  # The name of the node in the main graph.
    op: str
    value: np.ndarray
    is_data: bool


class Interpreter:
    """After run(), `values` has those of the main graph, and `steps` all that were computed."""

    def __init__(self, model, reals=()):
        self.model = model
        self.reals = set(reals)
        self.functions = {(each.domain, each.name): each for each in model.functions}
        self.opset = next(each.version for each in model.opset_import if not each.domain)
        self.values, self.steps = {}, []

    def run(self, feeds):
        graph = self.model.graph
        weights = ((each.name, numpy_helper.to_array(each)) for each in graph.initializer)
        self.values = {name: big(x) for name, x in itertools.chain(weights, feeds.items())}
        self.steps = []
        data = set(self.reals)
        for node in graph.node:
            self._run_node(node, node.name, self.values, data)
        return [self.values[output.name] for output in graph.output]

    def _run_node(self, node, owner, values, data):
        inputs = [values[name] if name else None for name in node.input]
        if function := self.functions.get((node.domain, node.op_type)):
            inner = dict(zip(function.input, inputs, strict=True))
            pairs = zip(function.input, node.input, strict=True)
            inner_data = {formal for formal, actual in pairs if actual in data}
            for each in function.node:
                self._run_node(each, owner, inner, inner_data)
            values.update(zip(node.output, (inner[name] for name in function.output), strict=True))
            return
        sources = SOURCES.get(node.op_type, range(len(inputs)))
        follows = any(name in data for i, name in enumerate(node.input) if i in sources)
        for name, value in zip(node.output, evaluate(node, inputs, self.opset), strict=True):
            values[name] = value
            is_data = follows and value.dtype == object
            self.steps.append(Step(owner, node.op_type, value, is_data))
            # Between layers, only what the report calls real is.
            if is_data and (values is not self.values or "::" in name):
                data.add(name)

"""Random calls of the operators that have kernels, with awkward types, shapes and values."""

from dataclasses import dataclass, field

import numpy as np
from onnx import helper, numpy_helper

FLOATS = ["float32", "float64", "float16"]
INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
NUMBERS = FLOATS + INTEGERS
COMMON = [*FLOATS, "int32", "int64"]
ANYTHING = [*COMMON, "uint8", "bool", "object"]
OPSETS = [7, 9, 10, 11, 12, 13, 16, 18, 21, 24, 26]


@dataclass
class Call:
    op: str
    inputs: list
    attributes: dict = field(default_factory=dict)
    opset: int = 25
    outputs: int = 1

    def node(self, prefix=""):
        names = ["" if x is None else f"{prefix}x{i}" for i, x in enumerate(self.inputs)]
        outputs = [f"{prefix}y{i}" for i in range(self.outputs)]
        return helper.make_node(self.op, names, outputs, name=prefix, **self.attributes)

    def tensors(self, prefix=""):
        return [
            numpy_helper.from_array(np.asarray(x), f"{prefix}x{i}")
            for i, x in enumerate(self.inputs)
            if x is not None
        ]


def ints(values):
    return np.array(values, np.int64)


class Draw:
    """Each method that MAKERS names gives the inputs and the attributes of a call."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.opset = self.pick(OPSETS)

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def between(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def flags(self, *names):
        return {name: self.between(0, 1) for name in names}

    def shape(self, least_rank=0):
        return [self.pick([1, 2, 3, 4, 5] * 4 + [0]) for _ in range(self.between(least_rank, 4))]

    def narrowed(self, shape):
        """A shape that broadcasts to this one."""
        return [self.pick([1, size, size]) for size in shape[self.between(0, len(shape)) :]]

    def axis(self, x):
        return self.between(-x.ndim if self.opset >= 11 else 0, x.ndim - 1)

    def axes(self, x):
        chosen = self.rng.permutation(x.ndim)[: self.between(1, x.ndim)]
        return [int(axis) - x.ndim * self.between(0, self.opset >= 11) for axis in chosen]

    def array(self, dtype, shape, extremes=False):
        dtype = np.dtype(dtype)
        values = np.asarray(self.rng.integers(-6 if dtype.kind in "if" else 0, 7, shape))
        if dtype.kind == "O":
            return values.astype(str).astype(object)
        if dtype.kind == "b":
            return np.asarray(values > 3)
        if dtype.kind == "f" and self.between(0, 3):
            values = values * self.rng.random(shape)
        values = np.array(values, dtype)
        if extremes and self.between(0, 1):
            if dtype.kind == "f":
                special = [np.inf, -np.inf, np.nan, -0.0, 0.5, 1.5]
            else:
                special = [np.iinfo(dtype).min, np.iinfo(dtype).max, np.iinfo(dtype).max // 3]
            special = self.rng.choice(np.array(special, dtype), shape)
            values = np.where(self.rng.random(shape) < 0.3, special, values)
        return values

    def data(self, dtypes=ANYTHING, least_rank=1, extremes=False):
        return self.array(self.pick(dtypes), self.shape(least_rank), extremes)

    def operands(self, dtypes, count=2, extremes=True):
        dtype, shape = self.pick(dtypes), self.shape()
        return [self.array(dtype, self.narrowed(shape), extremes) for _ in range(count)]

    def indices(self, size, shape):
        return ints(self.rng.integers(-size if self.opset >= 11 else 0, max(size, 1), shape))

    def lists(self, since, inputs, **lists):
        """Arguments that are inputs from that opset on."""
        return (
            ([*inputs, *map(ints, lists.values())], {}) if self.opset >= since else (inputs, lists)
        )

    def unary(self, _):
        return [self.data(NUMBERS, 0, extremes=True)], {}

    def real(self, op):
        has_alpha = op in {"Celu", "Elu", "HardSigmoid", "LeakyRelu", "Selu", "ThresholdedRelu"}
        return [self.data(FLOATS, 0)], {"alpha": self.pick([0.25, 2.0])} if has_alpha else {}

    def binary(self, op):
        a, b = self.operands(NUMBERS)
        if op in {"Div", "Mod"} and a.dtype.kind == "i":
            b = np.where(b == -1, 7, b).astype(a.dtype)  # onnxruntime traps on the overflow.
        if op in {"Div", "Mod"} and a.dtype.kind != "f":
            b = np.where(b == 0, 3, b).astype(a.dtype)
        return [a, b], self.flags("fmod") if op == "Mod" else {}

    def variadic(self, op):
        return self.operands(NUMBERS, self.between(1, 3), extremes=op != "Mean"), {}

    def logical(self, op):
        return self.operands(["bool"], 1 if op == "Not" else 2), {}

    def bitwise(self, op):
        self.opset = 18
        return self.operands(INTEGERS, 1 if op == "BitwiseNot" else 2), {}

    def shift(self, _):
        a, b = self.operands(INTEGERS[4:])
        return [a, np.asarray(b % 8)], {"direction": self.pick(["LEFT", "RIGHT"])}

    def power(self, _):
        a = self.data(COMMON, 0)
        return [a, self.array(self.pick([a.dtype, *COMMON]), self.narrowed(a.shape))], {}

    def clip(self, _):
        x = self.data(NUMBERS, 0, extremes=True)
        if self.opset < 11:
            return [x], self.pick([{"min": -1.5}, {"max": 2.0}, {"min": 0.0, "max": 3.0}])
        return [x, *(self.pick([None, self.array(x.dtype, [])]) for _ in range(2))], {}

    def where(self, _):
        dtype, shape = self.pick(ANYTHING), self.shape()
        return [self.array(each, self.narrowed(shape)) for each in ("bool", dtype, dtype)], {}

    def cast(self, _):
        target = helper.np_dtype_to_tensor_dtype(np.dtype(self.pick([*ANYTHING, *NUMBERS])))
        return [self.data([*ANYTHING, *NUMBERS], 0, extremes=True)], {"to": target}

    def transpose(self, _):
        x = self.data()
        return [x], self.pick([{}, {"perm": self.rng.permutation(x.ndim).tolist()}])

    def expand(self, _):
        shape = self.shape()
        return [
            self.array(self.pick(ANYTHING), self.narrowed(shape)),
            ints(self.narrowed(shape)),
        ], {}

    def tile(self, _):
        x = self.data()
        return [x, ints(self.rng.integers(1, 4, x.ndim))], {}

    def concat(self, _):
        x = self.data()
        axis, shape, parts = self.axis(x), list(x.shape), [x]
        for _ in range(self.between(0, 2)):
            shape[axis] = self.between(0, 3)
            parts.append(self.array(x.dtype, shape))
        return parts, {"axis": axis}

    def slice(self, _):
        x = self.data()
        axes = self.axes(x)
        bounds = [*range(-6, 7), 2**63 - 1, -(2**63)]
        starts, ends = ([self.pick(bounds) for _ in axes] for _ in range(2))
        steps = {"steps": [self.pick([1, 2, -1, -2, 7]) for _ in axes]} if self.opset >= 10 else {}
        return self.lists(10, [x], starts=starts, ends=ends, axes=axes, **steps)

    def split(self, _):
        x = self.data()
        axis = self.axis(x)
        first = self.between(0, x.shape[axis])
        inputs, attributes = self.lists(13, [x], split=[first, x.shape[axis] - first])
        return inputs, attributes | {"axis": axis}

    def pad(self, _):
        x = self.data([*COMMON, "uint8", "bool"])
        mode = self.pick(["constant", "edge", "reflect", *["wrap"] * (self.opset >= 19)])
        pads = [self.pick([0, 0, 0, 1, 1, 2, 6, -1, -3]) for _ in range(2 * x.ndim)]
        if self.opset < 11:
            return [x], {"mode": mode, "pads": pads, "value": 1.5}
        return [x, ints(pads), self.pick([None, self.array(x.dtype, [])])], {"mode": mode}

    def trilu(self, _):
        return [self.data(least_rank=2), ints(self.between(-6, 6))], self.flags("upper")

    def reverse(self, _):
        x, time = self.data(least_rank=2), self.between(0, 1)
        lengths = ints(self.rng.integers(0, x.shape[time] + 1, x.shape[1 - time]))
        return [x, lengths], {"time_axis": time, "batch_axis": 1 - time}

    def gather(self, _):
        x = self.data()
        axis = self.axis(x)
        indices = self.indices(x.shape[axis], self.shape()[:2])
        return [x, indices.astype(self.pick(["int32", "int64"]))], {"axis": axis}

    def reduction_of_scatter(self):
        choices = ["none", "add", "mul", *["min", "max"] * (self.opset >= 18)]
        return {"reduction": self.pick(choices)} if self.opset >= 16 else {}

    def elements(self, op):
        x = self.data()
        axis = self.axis(x)
        indices = self.indices(x.shape[axis], [self.between(min(n, 1), n) for n in x.shape])
        if op == "GatherElements":
            return [x, indices], {"axis": axis}
        updates = self.array(x.dtype, indices.shape)
        return [x, indices, updates], {"axis": axis} | self.reduction_of_scatter()

    def tuples(self, op):
        x = self.data()
        batch = self.between(0, x.ndim - 1) if op == "GatherND" and self.opset >= 12 else 0
        end = self.between(batch + 1, x.ndim)
        shape = [*x.shape[:batch], *self.shape()[:1]]
        indices = np.stack([self.indices(size, shape) for size in x.shape[batch:end]], -1)
        if op == "GatherND":
            return [x, indices], {"batch_dims": batch} if batch else {}
        return [
            x,
            indices,
            self.array(x.dtype, [*shape, *x.shape[end:]]),
        ], self.reduction_of_scatter()

    def compress(self, _):
        x = self.data()
        condition = self.array("bool", [self.between(1, 4)])
        return [x, condition], self.pick([{}, {"axis": self.axis(x)}])

    def one_hot(self, _):
        indices = self.data(["int64", "float32"])
        values = self.array(self.pick(["float32", "int64", "object"]), [2])
        return [indices, np.array(4, indices.dtype), values], {"axis": self.axis(indices)}

    def eye(self, _):
        shape = [self.between(1, 4), self.between(1, 4)]
        return [self.array(self.pick(COMMON), shape)], {"k": self.between(-5, 5)}

    def range(self, _):
        dtype = self.pick([*COMMON, "int16"])
        return [self.array(dtype, []) for _ in range(3)], {}

    def reduce(self, op):
        x = self.data([*COMMON, "uint8"], extremes=op != "ReduceLogSumExp" and self.between(0, 1))
        since = 13 if op == "ReduceSum" else 18
        inputs, attributes = self.lists(since, [x], **self.pick([{}, {"axes": self.axes(x)}]))
        noop = self.flags("noop_with_empty_axes") if self.opset >= since else {}
        return inputs, attributes | noop | self.flags("keepdims")

    def arg(self, _):
        x = self.data([*COMMON, "int8"], extremes=True)
        last = self.flags("select_last_index") if self.opset >= 12 else {}
        return [x], {"axis": self.axis(x)} | self.flags("keepdims") | last

    def softmax(self, _):
        x = self.data(FLOATS)
        return [x], {"axis": self.axis(x)}

    def cumulative(self, op):
        self.opset = 26 if op == "CumProd" else self.opset
        x = self.data(COMMON, extremes=True)
        return [x, ints(self.axis(x))], self.flags("exclusive", "reverse")

    def top_k(self, _):
        x = self.data(COMMON, extremes=True)
        axis = self.axis(x)
        k = self.between(0, x.shape[axis])
        if self.opset < 10:
            return [x], {"axis": axis, "k": k}
        return [x, ints([k])], {"axis": axis} | (self.flags("largest") if self.opset >= 11 else {})

    def matmul(self, _):
        dtype, batch = self.pick([*COMMON, "uint32"]), self.shape()[:2]
        m, k, n = (self.between(1, 4) for _ in range(3))
        shapes = [
            self.pick([[k], *[[*self.narrowed(batch), *end]] * 3]) for end in ([m, k], [k, n])
        ]
        return [self.array(dtype, shape, extremes=dtype in INTEGERS) for shape in shapes], {}

    def gemm(self, _):
        dtype, flags = self.pick(FLOATS), self.flags("transA", "transB")
        m, k, n = (self.between(1, 4) for _ in range(3))
        shapes = [[k, m] if flags["transA"] else [m, k], [n, k] if flags["transB"] else [k, n]]
        inputs = [self.array(dtype, shape) for shape in [*shapes, self.narrowed([m, n])]]
        return inputs, flags | {"alpha": self.pick([1.0, -0.5]), "beta": self.pick([1.0, 0.0, 2.0])}

    def einsum(self, _):
        equation = self.pick(
            ["ij,jk", "iij->ji", "...i,...ij->j...", "i,j,k->kj", "Ba,aC", "ij,ij->"]
        )
        sizes = {label: self.between(1, 3) for label in "ijkBaC."}
        terms, dtype = equation.split("->")[0].split(","), self.pick(COMMON)
        return [self.array(dtype, [sizes[c] for c in term]) for term in terms], {
            "equation": equation
        }


MAKERS = {
    Draw.unary: "Abs Neg Sign Relu Floor Ceil Round Sqrt Reciprocal IsNaN IsInf NonZero Shrink",
    Draw.real: "Celu Elu HardSigmoid LeakyRelu Selu ThresholdedRelu Exp Log Erf Tanh Sigmoid",
    Draw.binary: "Add Sub Mul Div Mod PRelu Equal Less LessOrEqual Greater GreaterOrEqual",
    Draw.variadic: "Min Max Sum Mean",
    Draw.logical: "And Or Xor Not",
    Draw.bitwise: "BitwiseAnd BitwiseOr BitwiseXor BitwiseNot",
    Draw.shift: "BitShift",
    Draw.power: "Pow",
    Draw.clip: "Clip",
    Draw.where: "Where",
    Draw.cast: "Cast",
    Draw.transpose: "Transpose",
    Draw.expand: "Expand",
    Draw.tile: "Tile",
    Draw.concat: "Concat",
    Draw.slice: "Slice",
    Draw.split: "Split",
    Draw.pad: "Pad",
    Draw.trilu: "Trilu",
    Draw.reverse: "ReverseSequence",
    Draw.gather: "Gather",
    Draw.elements: "GatherElements ScatterElements",
    Draw.tuples: "GatherND ScatterND",
    Draw.compress: "Compress",
    Draw.one_hot: "OneHot",
    Draw.eye: "EyeLike",
    Draw.range: "Range",
    Draw.reduce: "ReduceSum ReduceMean ReduceProd ReduceMin ReduceMax ReduceL1 ReduceL2 "
    "ReduceSumSquare ReduceLogSum ReduceLogSumExp",
    Draw.arg: "ArgMax ArgMin",
    Draw.softmax: "Softmax LogSoftmax Hardmax",
    Draw.cumulative: "CumSum CumProd",
    Draw.top_k: "TopK",
    Draw.matmul: "MatMul",
    Draw.gemm: "Gemm",
    Draw.einsum: "Einsum",
}
MAKER_OF = {op: maker for maker, ops in MAKERS.items() for op in ops.split()}


def random_call(op, seed):
    """It need not be valid."""
    draw = Draw([seed, *op.encode()])
    with np.errstate(all="ignore"):
        inputs, attributes = MAKER_OF[op](draw, op)
    return Call(op, inputs, attributes, draw.opset, 2 if op in {"Split", "TopK"} else 1)

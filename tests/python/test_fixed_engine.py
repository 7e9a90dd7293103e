"""The exact engine's views and copies, in random chains, against ONNX Runtime."""

import math

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from fixed_testing import KEY
from rule_testing import session_of

METADATA = {
    "version": 1,
    "scale": 4,
    "scale_base": 2,
    "scale_exponent": 2,
    "rounding": "nearest",
    "max_bits": 64,
    "float_io": 0,
}


class Chains:
    """Each method but `emit` takes a value's name and shape, and gives those of another."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.nodes, self.constants = [], []

    def emit(self, op, *inputs, **attrs):
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.nodes.append(helper.make_node(op, names, [f"v{len(self.nodes)}"], **attrs))
        return self.nodes[-1].output[0]

    def constant(self, values):
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, np.int64), name))
        return name

    def axis(self, shape):
        return int(self.rng.integers(len(shape)))

    def transpose(self, x, shape):
        order = self.rng.permutation(len(shape)).tolist()
        return self.emit("Transpose", x, perm=order), [shape[axis] for axis in order]

    def slice(self, x, shape):
        axis, step = self.axis(shape), int(self.rng.choice([-2, -1, 1, 1, 2, 3]))
        start = int(self.rng.integers(shape[axis] // 3 + 1))
        start, end = (start, 2**62) if step > 0 else (-1 - start, -(2**62))
        size = len(range(shape[axis])[start:end:step])
        return self.emit("Slice", x, [start], [end], [axis], [step]), put(shape, axis, [size])

    def reshape(self, x, shape):
        axis = self.axis(shape)
        size = math.prod(shape[axis : axis + 2])
        factor = int(self.rng.choice([n for n in range(1, 9) if size % n == 0]))
        split = [factor, size // factor] if len(shape) < 5 and self.rng.integers(2) else [size]
        target = [*shape[:axis], *split, *shape[axis + 2 :]]
        return self.emit("Reshape", x, target), target

    def expand(self, x, shape):
        axis = self.axis(shape)
        target = put(shape, axis, [2, shape[axis]])
        return self.emit("Expand", self.emit("Unsqueeze", x, [axis]), target), target

    def pad(self, x, shape):
        pads = self.rng.integers(0, 2, (2, len(shape)))
        value = [-(2**40)] if self.rng.integers(2) else []
        return self.emit("Pad", x, pads.ravel(), *value), (pads.sum(0) + shape).tolist()

    def concat(self, x, shape):
        axis = self.axis(shape)
        joined = self.emit("Concat", x, self.emit("Neg", x), axis=axis - len(shape))
        return joined, put(shape, axis, [2 * shape[axis]])

    def gather(self, x, shape):
        axis = self.axis(shape)
        size = shape[axis]
        picks = [
            self.rng.integers(-size, size, size),
            np.add.outer([0, (size - 1) // 2], np.arange((size + 1) // 2)),
            np.add.outer([0, min(1, size - 1)], np.arange(0, max(size - 1, 1), 2)),
        ][self.rng.integers(3)]
        return self.emit("Gather", x, picks, axis=axis), put(shape, axis, picks.shape)

    def rank(self, x, shape):
        axis, keeps = self.axis(shape), int(self.rng.integers(2))
        op = str(self.rng.choice(["ArgMax", "ArgMin"]))
        winners = self.emit(op, self.emit("Mod", x, 5), axis=axis, keepdims=keeps)
        winners = winners if keeps else self.emit("Unsqueeze", winners, [axis])
        both = self.emit("Concat", winners, self.emit("Sub", -1, winners), axis=axis)
        return self.emit("GatherElements", x, both, axis=axis), put(shape, axis, [2])

    def choose(self, x, shape):
        other = self.rng.integers(-99, 99, [self.rng.choice([1, size]) for size in shape])
        return self.emit("Where", self.emit("Less", x, other), self.emit("Add", other, x), x), shape

    def multiply(self, x, shape):
        if shape[-1] > 500:
            return x, shape
        weights = self.rng.integers(-1, 2, (shape[-1], self.rng.integers(1, 20)))
        product = self.emit("Mod", self.emit("MatMul", x, weights), 2**41)
        return product, [*shape[:-1], weights.shape[1]]

    def chain(self, x, shape):
        steps = [self.transpose, self.slice, self.reshape, self.choose, self.multiply]
        steps += [self.gather, self.rank]
        for _ in range(5):
            growing = [self.expand, self.pad, self.concat] if math.prod(shape) < 40_000 else []
            x, shape = self.rng.choice(steps + growing)(x, shape)
        return x


def put(shape, axis, sizes):
    return [*shape[:axis], *sizes, *shape[axis + 1 :]]


@pytest.mark.parametrize(
    ("shape", "count"), [([7], 60), ([3, 1, 4], 150), ([2, 9, 6, 5], 150), ([3, 90, 70], 60)]
)
def test_chains_of_views_agree_with_onnxruntime(onnxkit, tmp_path, shape, count):
    chains = Chains(seed=shape)
    names = [chains.chain("x", shape) for _ in range(count)]
    graph = helper.make_graph(
        chains.nodes,
        "chains",
        [helper.make_tensor_value_info("x", TensorProto.INT64, shape)],
        [helper.make_tensor_value_info(name, TensorProto.INT64, None) for name in names],
        chains.constants,
    )
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 18)])
    helper.set_model_props(model, {KEY + key: str(value) for key, value in METADATA.items()})
    onnx.save(model, tmp_path / "model.onnx")
    x = chains.rng.integers(-(2**35), 2**35, shape)
    np.savez(tmp_path / "in.npz", x=x)

    files = ["--inputs", tmp_path / "in.npz", "--outputs", tmp_path / "out.npz"]
    onnxkit("run", tmp_path / "model.onnx", "--engine=exact", *files)
    with np.load(tmp_path / "out.npz") as got:
        for name, expected in zip(names, session_of(model).run(None, {"x": x}), strict=True):
            np.testing.assert_array_equal(got[name], expected, name, strict=True)

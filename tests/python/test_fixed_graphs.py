"""Random graphs that mix every family of handlers, under random options.

ONNXKIT_FIXED_SEEDS sets how many there are.
"""

import os
import re

import numpy as np
import pytest

from fixed_testing import Scheme, extremes, model_of, reals

SEEDS = int(os.environ.get("ONNXKIT_FIXED_SEEDS", "40"))

# Each makes y from a and b, all of shape [n,4,4,4]. All are continuous, so that a small error
# stays small. `t` and `u` are its own values, and `w_4_4` is a new weight of that shape.
LINEAR = [
    "y = Conv<pads=[1, 1, 1, 1], group=2>(a, w_4_2_3_3, w_4)",
    "y = Conv(a, w_4_4_1_1)",
    "y = ConvTranspose<pads=[1, 0, 0, 1]>(a, w_4_4_2_2, w_4)",
    "y = MatMul(a, w_4_4)",
    "t = MatMul(a, b); y = Mul(t, quarter)",
    "t = Reshape(a, rows); u = Gemm<alpha=0.7, transB=1>(t, w_4_4, w_4); y = Reshape(u, whole)",
    "y = BatchNormalization(a, w_4, w_4, w_4, variance)",
    "y = MaxPool<kernel_shape=[2, 2], pads=[1, 0, 0, 1]>(a)",
    "y = AveragePool<kernel_shape=[3, 3], pads=[1, 1, 1, 1]>(a)",
    "t = GlobalAveragePool(a); y = Sub(b, t)",
]
ELEMENTWISE = [
    *(f"y = {op}(a, b)" for op in ["Add", "Sub", "Mul", "Max", "Min", "Mean"]),
    *(f"y = {op}(a)" for op in ["Relu", "Abs", "Neg", "LeakyRelu<alpha=0.3>"]),
    *(f"y = {op}(a, w_4_1_1)" for op in ["Add", "Mul", "PRelu"]),
    *(f"t = {op}(a, axis); y = Add(t, b)" for op in ["ReduceMean", "ReduceMax", "ReduceSum"]),
    "y = Div(a, variance)",
    "t = Abs(b); u = Add(t, variance); y = Div(a, u)",
    "y = Clip(a, , quarter)",
    "t = Greater(a, b); y = Where(t, b, a)",
    "y = CumSum(a, three)",
]
NONLINEAR = [
    *(f"y = {op}(a)" for op in ["Sigmoid", "Tanh", "Erf", "Gelu", "HardSigmoid", "HardSwish"]),
    "y = Softmax<axis=1>(a)",
    "t = Add(a, mask); y = Softmax(t)",
    "t = Tanh(a); y = Exp(t)",
    "t = Abs(a); u = Add(t, variance); y = Sqrt(u)",
    "y = LayerNormalization<epsilon=0.1>(a, w_4, w_4)",
]
MOVEMENT = [
    "y = Transpose<perm=[0, 3, 1, 2]>(a)",
    "t = Concat<axis=2>(a, b); y = Gather<axis=2>(t, picks)",
    "t, u = Split<axis=1, num_outputs=2>(a); y = Concat<axis=1>(u, t)",
    "t = Pad(a, pads, quarter); y = Slice(t, axis, far, axis)",
    "t = DepthToSpace<blocksize=2>(a); u = Transpose<perm=[0, 1, 3, 2]>(t); "
    "y = SpaceToDepth<blocksize=2>(u)",
    "t = Resize(a, , larger); y = Resize(t, , smaller)",
    "t = Flatten(a); u = Shape(b); y = Reshape(t, u)",
    "t = Shape(b); u = ConstantOfShape<value=float[1] {0.3}>(t); y = Mul(u, a)",
    "y = Trilu(a)",
]
CONSTANTS = {
    "quarter": np.float32(0.25),
    "variance": np.float32([0.6, 1, 1.7, 3]),
    "mask": np.float32([0, -np.inf, 0, 0]),
    "rows": [-1, 4],
    "whole": [-1, 4, 4, 4],
    "axis": [2],
    "three": 3,
    "far": [100],
    "picks": [7, 0, -3, 2],
    "pads": [0, 0, 0, 0, 0, 0, 2, 0],
    "larger": np.float32([1, 1, 2, 2]),
    "smaller": np.float32([1, 1, 0.5, 0.5]),
}
PRODUCTS = {"Conv", "ConvTranspose", "MatMul", "Gemm", "BatchNormalization", "Mul", "PRelu"}


def random_model(rng):
    """Each step reads the one before it, so all of them reach the last output."""
    families = [LINEAR, ELEMENTWISE, NONLINEAR, MOVEMENT] * 2
    values, nodes, weights = ["x"], [], {}

    def name_of(word, local):
        if word.startswith("w_"):
            name = f"w{len(weights)}"
            weights[name] = reals(rng, [int(size) for size in word.split("_")[1:]], -0.5, 0.5)
            return name
        if word in CONSTANTS:
            weights[word] = CONSTANTS[word]
        return local.get(word, word)

    for step, family in enumerate(rng.permutation(len(families))):
        local = {"a": values[-1], "b": str(rng.choice(values))} | {n: f"{n}{step}" for n in "tuy"}
        for node in rng.choice(families[family]).split("; "):
            text = re.sub(r"\b\w+\b(?!=)", lambda m, local=local: name_of(m[0], local), node)
            nodes.append(f"[node{len(nodes)}] {text}")
        values.append(local["y"])
    shape = f"float[{rng.choice(['n', '2'])},4,4,4]"
    outputs = f"{shape} {rng.choice(values[1:-1])}, {shape} {values[-1]}"
    return model_of(f"({shape} x) => ({outputs}) {{ {' '.join(nodes)} }}", **weights)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_graph(quantized, seed):
    rng = np.random.default_rng(seed)
    model = random_model(rng)
    base, exponent = [(2, 18), (2, 20), (10, 5), (3, 11)][rng.integers(4)]
    scheme = Scheme(base, exponent, str(rng.choice(["nearest", "truncate"])))
    flags = ["--input-range=-1:1", *["--inline"] * int(rng.integers(2))]
    products = [node.name for node in model.graph.node if node.op_type in PRODUCTS]
    if kept := [name for name in products if rng.random() < 0.5]:
        flags.append(f"--no-rescale={','.join(kept)}")

    q = quantized(model, scheme, *flags)
    assert q.report["layers"][0]["verdict"] == "proven"
    shape = (2, 4, 4, 4)
    worst = scheme.real(extremes(rng, shape, scheme, -1, 1)[rng.integers(4)]).astype(np.float32)
    for x in [reals(rng, shape, -1, 1), worst]:
        q.assert_close({"x": x}, atol=200 / scheme.scale, rtol=200 / scheme.scale)

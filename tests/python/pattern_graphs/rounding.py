"""Tells a difference that rounding explains from one that it does not.

After a cancellation or a threshold, no fixed tolerance does. So where results differ, the original
runs again with noise in the last bits of its float arithmetic. Only the elements that this moves
may differ, and only by a few times as much.
"""

import functools

import numpy as np
import onnx
from onnx import helper, numpy_helper

from pattern_graphs.builder import BOOL, F16, F32, F64, numpy_type
from rule_testing import assert_same, session_of

# A double's rules may go through float attributes, such as alpha.
NOISE = {F16: 2e-3, F32: 5e-7, F64: 5e-7}
RUNS = 24
MARGIN = 4
ROUNDING = {
    "Add", "AveragePool", "BatchNormalization", "Conv", "ConvTranspose", "CumSum", "Div", "Erf",
    "Exp", "Gemm", "HardSigmoid", "InstanceNormalization", "LayerNormalization", "LeakyRelu", "Log",
    "LogSoftmax", "MatMul", "Mul", "Pow", "RMSNormalization", "Reciprocal", "ReduceL1",
    "ReduceMean", "ReduceSum", "ReduceSumSquare", "Sigmoid", "Softmax", "Softplus", "Softsign",
    "Sqrt", "Sub", "Tanh",
}  # fmt: skip


def add_noise(graph, g):
    nodes = []

    def add(op_type, *inputs, outputs=1, **attributes):
        names = [f"n{next(g.counter)}" for _ in range(outputs)]
        nodes.append(helper.make_node(op_type, inputs, names, **attributes))
        return names[-1]

    def number(value, dtype):
        return add("Constant", value=numpy_helper.from_array(np.array(value, numpy_type(dtype))))

    def shaken(name, dtype):
        seed = g.between(1, 2**24)
        if g.opset < 22:
            noise = add("RandomUniformLike", name, dtype=F32, seed=float(seed))
            mask = add("Less", noise, number(0.5, F32))
        else:  # onnxruntime has no RandomUniformLike for these.
            mask = add("Dropout", name, number(0.5, F32), number(True, BOOL), outputs=2, seed=seed)
        step = add("Mul", add("Cast", mask, to=dtype), number(2 * NOISE[dtype], dtype))
        return add("Mul", name, add("Add", step, number(1 - NOISE[dtype], dtype)))

    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                add_noise(attribute.g, g)
        result, dtype = node.output[0], g.dtypes.get(node.output[0])
        # onnxruntime skips some roundings to float16.
        if dtype not in NOISE or not (
            node.op_type in ROUNDING or (node.op_type, dtype) == ("Cast", F16)
        ):
            nodes.append(node)
            continue
        for i, name in enumerate(node.input[: 1 if node.op_type == "Pow" else None]):
            if g.dtypes.get(name) == dtype:
                node.input[i] = shaken(name, dtype)
        node.output[0] = f"n{next(g.counter)}"
        nodes.append(node)
        shaken(node.output[0], dtype)
        nodes[-1].output[0] = result
    graph.CopyFrom(
        helper.make_graph(nodes, graph.name, graph.input, graph.output, graph.initializer)
    )


class Judge:
    def __init__(self, sample):
        self.sample = sample
        self.excused = 0

    @functools.cached_property
    def noisy_sessions(self):
        # In one session, a Dropout's first random number hardly changes from run to run.
        return [self.noisy_session() for _ in range(RUNS)]

    def noisy_session(self):
        model = onnx.ModelProto()
        model.CopyFrom(self.sample.model)
        add_noise(model.graph, self.sample.builder)
        return session_of(model)

    def assert_agree(self, feed, results, expected):
        for output, got, want in zip(
            self.sample.model.graph.output, results, expected, strict=True
        ):
            where = f"{output.name}, with inputs of { ({k: v.shape for k, v in feed.items()}) }"
            if got.shape != want.shape and self.noise_moves_shape(output.name, feed, want.shape):
                self.excused += 1
                continue
            assert (got.dtype, got.shape) == (want.dtype, want.shape), (
                f"{got.shape} for {want.shape} in {where}"
            )
            if got.tobytes() == want.tobytes():
                continue
            with np.errstate(all="ignore"):
                try:
                    self.assert_close(output.name, feed, got, want)
                except AssertionError as error:
                    raise AssertionError(f"{where}{error}") from None

    def noise_moves_shape(self, name, feed, shape):
        """As after a NonZero of a comparison that is a tie."""
        return any(session.run([name], feed)[0].shape != shape for session in self.noisy_sessions)

    def assert_close(self, name, feed, got, want):
        if want.dtype.kind == "f" and np.allclose(got, want, 1e-5, 1e-6, equal_nan=True):
            return
        try:
            assert_same(got, want)
        except AssertionError:
            runs = [session.run([name], feed)[0] for session in self.noisy_sessions]
            runs = np.array([run for run in runs if run.shape == want.shape], float).reshape(
                -1, *want.shape
            )
            is_same = (runs == want) | (np.isnan(runs) & np.isnan(want))
            spread = np.where(
                is_same, 0, np.nan_to_num(abs(runs - want), nan=np.inf, posinf=np.inf)
            ).max(0, initial=0)
            is_explained = np.isinf(spread) | (
                (spread > 0) & (abs(got.astype(float) - want) <= MARGIN * spread)
            )
            assert_same(np.where(is_explained, want, got), want)
            self.excused += 1

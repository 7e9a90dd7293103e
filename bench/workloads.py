"""The models of the benchmark, with seeded random weights."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

NODES_PER_LAYER = 3
NODES_PER_ATTENTION = 25
DATA_NAME = "weights.bin"
SMALLEST_EXTERNAL_BYTES = 1 << 16


def all_distinct(layer: int) -> int:
    return layer


def quarter_duplicated(layer: int) -> int:
    return layer - 3 if layer % 4 == 3 else layer


def all_equal(layer: int) -> int:
    return 0


@dataclass(frozen=True)
class Chain:
    """Layers of MatMul, Add and Relu. Each has a square matrix and a bias of its own."""

    layers: int
    side: int
    external: bool = False
    # Layers with the same seed have equal matrices. The biases always differ.
    seed_of: Callable[[int], int] = all_distinct

    @property
    def name(self) -> str:
        layout = "external" if self.external else "inline"
        return f"{self.layers}x{self.side}-{layout}-{self.seed_of.__name__}"

    @property
    def nodes(self) -> int:
        return self.layers * NODES_PER_LAYER

    @property
    def matrix_bytes(self) -> int:
        return self.layers * self.side * self.side * 4

    @property
    def distinct_initializers(self) -> int:
        return len({self.seed_of(layer) for layer in range(self.layers)}) + self.layers

    def write(self, path: Path) -> None:
        model = helper.make_model(
            onnx.GraphProto(name="chain"),
            opset_imports=[helper.make_opsetid("", 18)],
            ir_version=10,
        )
        graph = model.graph
        biases = np.random.default_rng([0, 1])
        with ExitStack() as stack:
            data = (
                stack.enter_context(path.with_name(DATA_NAME).open("wb")) if self.external else None
            )

            def add_initializer(name: str, dims: list[int], random: np.random.Generator) -> None:
                content = random.random(dims, np.float32).tobytes()
                tensor = graph.initializer.add(name=name, data_type=TensorProto.FLOAT, dims=dims)
                if data is None or len(content) < SMALLEST_EXTERNAL_BYTES:
                    tensor.raw_data = content
                    return
                tensor.data_location = TensorProto.EXTERNAL
                place = {"location": DATA_NAME, "offset": data.tell(), "length": len(content)}
                for key, value in place.items():
                    tensor.external_data.add(key=key, value=str(value))
                data.write(content)

            value = "x"
            for layer in range(self.layers):
                matrix, bias = f"layer{layer}.weight", f"layer{layer}.bias"
                add_initializer(matrix, [self.side] * 2, np.random.default_rng(self.seed_of(layer)))
                add_initializer(bias, [self.side], biases)
                for op, operands in (("MatMul", [matrix]), ("Add", [bias]), ("Relu", [])):
                    name = f"/layer{layer}/{op}"
                    output = f"{name}_output_0"
                    graph.node.add(name=name, op_type=op, input=[value, *operands], output=[output])
                    value = output

        graph.input.append(helper.make_tensor_value_info("x", TensorProto.FLOAT, ["N", self.side]))
        graph.output.append(
            helper.make_tensor_value_info(value, TensorProto.FLOAT, ["N", self.side])
        )
        write_whole(model, path)


@dataclass(frozen=True)
class Untidy:
    """Blocks of ten nodes, with an Identity, a Constant, a duplicate and an unused node in each."""

    blocks: int

    @property
    def name(self) -> str:
        return f"untidy-{self.blocks}"

    @property
    def nodes(self) -> int:
        return self.blocks * 10

    def write(self, path: Path) -> None:
        random = np.random.default_rng(0)
        graph = onnx.GraphProto(name="untidy")

        def add(block: int, op: str, *inputs: str, domain: str = "") -> str:
            name = f"/block{block}/{op}_{len(graph.node) % 10}"
            graph.node.add(
                name=name, op_type=op, domain=domain, input=inputs, output=[f"{name}_out"]
            )
            return f"{name}_out"

        def matrix(name: str, seed: int) -> TensorProto:
            return numpy_helper.from_array(
                np.random.default_rng(seed).random((4, 4), np.float32), name
            )

        value = "x"
        for block in range(self.blocks):
            weight, scale = f"block{block}.weight", f"block{block}.scale"
            # Every other block repeats the scale of the one before.
            graph.initializer.extend(
                [matrix(weight, self.blocks + block), matrix(scale, block // 2)]
            )
            constant = add(block, "Constant")
            bias = numpy_helper.from_array(random.random((4, 4), np.float32))
            graph.node[-1].attribute.append(helper.make_attribute("value", bias))
            value = add(
                block, "Identity", add(block, "Add", add(block, "MatMul", value, weight), constant)
            )
            add(block, "Neg", value)
            value = add(
                block,
                "Mul",
                add(block, "Add", add(block, "Relu", value), add(block, "Relu", value)),
                scale,
            )
            # onnx_ir's inliner takes quadratic time in the number of calls, so there are few.
            value = add(block, "Tanh", value) if block % 40 else add(block, "F", value, domain="f")

        graph.input.append(helper.make_tensor_value_info("x", TensorProto.FLOAT, [4, 4]))
        graph.output.append(helper.make_tensor_value_info(value, TensorProto.FLOAT, [4, 4]))
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid("f", 1)]
        body = [helper.make_node("Tanh", ["i"], ["o"])]
        function = helper.make_function("f", "F", ["i"], ["o"], body, opsets[:1])
        write_whole(
            helper.make_model(graph, opset_imports=opsets, ir_version=10, functions=[function]),
            path,
        )


@dataclass(frozen=True)
class Attention:
    """Layers of self-attention over `batch` and `seq`, which compute their Reshape targets."""

    layers: int

    @property
    def name(self) -> str:
        return f"attention-{self.layers}"

    @property
    def nodes(self) -> int:
        return self.layers * NODES_PER_ATTENTION

    def write(self, path: Path) -> None:
        width, heads = 8, 2
        random = np.random.default_rng(0)
        graph = onnx.GraphProto(name="attention")

        def add(op: str, *inputs: str, **attributes: Any) -> str:
            name = f"/{op}_{len(graph.node)}"
            graph.node.append(helper.make_node(op, inputs, [f"{name}_out"], name, **attributes))
            return f"{name}_out"

        def constant(content: ArrayLike) -> str:
            name = f"constant_{len(graph.initializer)}"
            graph.initializer.append(numpy_helper.from_array(np.asarray(content), name))
            return name

        def project(value: str) -> str:
            return add("MatMul", value, constant(random.random((width, width), np.float32)))

        value = "x"
        for _ in range(self.layers):
            shape = add("Shape", value)
            leading = [
                add("Unsqueeze", add("Gather", shape, constant(axis)), constant([0]))
                for axis in (0, 1)
            ]
            split = add("Concat", *leading, constant([heads, width // heads]), axis=0)
            queries, keys, values = (
                add("Transpose", add("Reshape", project(value), split), perm=order)
                for order in ([0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3])
            )
            mixed = add("MatMul", add("Softmax", add("MatMul", queries, keys)), values)
            joined = add("Concat", *leading, constant([-1]), axis=0)
            mixed = add("Reshape", add("Transpose", mixed, perm=[0, 2, 1, 3]), joined)
            value = add("Add", value, project(mixed))
            value = add("LayerNormalization", value, constant(np.ones(width, np.float32)))
            value = add("Tanh", value)

        dims: list[str | int] = ["batch", "seq", width]
        graph.input.append(helper.make_tensor_value_info("x", TensorProto.FLOAT, dims))
        graph.output.append(helper.make_tensor_value_info(value, TensorProto.FLOAT, dims))
        opsets = [helper.make_opsetid("", 18)]
        write_whole(helper.make_model(graph, opset_imports=opsets, ir_version=10), path)


def write_whole(model: onnx.ModelProto, path: Path) -> None:
    """The model appears at `path` only when it is complete."""
    partial = path.with_suffix(".partial")
    partial.write_bytes(model.SerializeToString())
    partial.rename(path)

"""The generated models that are large in their nodes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

from workloads import Workload, empty_model, write_model

NODES_PER_ATTENTION = 25


@dataclass(frozen=True)
class Untidy(Workload):
    """Blocks of ten nodes, with an Identity, a Constant, a duplicate and an unused node in each."""

    @property
    def nodes(self) -> int:
        return self.layers * 10

    def write(self, path: Path) -> None:
        random = np.random.default_rng(0)
        model = empty_model("untidy")
        graph = model.graph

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
        for block in range(self.layers):
            weight, scale = f"block{block}.weight", f"block{block}.scale"
            # Every other block repeats the scale of the one before.
            graph.initializer.extend(
                [matrix(weight, self.layers + block), matrix(scale, block // 2)]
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

        body = [helper.make_node("Tanh", ["i"], ["o"])]
        model.functions.append(
            helper.make_function("f", "F", ["i"], ["o"], body, model.opset_import)
        )
        model.opset_import.add(domain="f", version=1)
        write_model(model, value, [4, 4], path)


@dataclass(frozen=True)
class Attention(Workload):
    """Layers of self-attention over `batch` and `seq`, which compute their Reshape targets."""

    @property
    def nodes(self) -> int:
        return self.layers * NODES_PER_ATTENTION

    def write(self, path: Path) -> None:
        width, heads = 8, 2
        random = np.random.default_rng(0)
        model = empty_model("attention")
        graph = model.graph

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

        write_model(model, value, ["batch", "seq", width], path)

"""The models of the benchmark: chains of MatMul, Add and Relu with seeded random weights."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper

NODES_PER_LAYER = 3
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
    """Each layer has a square matrix and a bias of its own."""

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
        """The model appears at `path` only when it is complete."""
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
        partial = path.with_suffix(".partial")
        partial.write_bytes(model.SerializeToString())
        partial.rename(path)

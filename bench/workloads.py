"""What every generated model has, and the ones that are large in their seeded random weights."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO, Self

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

NODES_PER_LAYER = 3
DATA_NAME = "weights.bin"
MOST_BYTES_PER_NODE = 200


@dataclass(frozen=True)
class Workload(ABC):
    layers: int

    @property
    @abstractmethod
    def nodes(self) -> int: ...

    @abstractmethod
    def write(self, path: Path) -> None: ...

    @property
    def has_holes(self) -> bool:
        return False

    @property
    def file_bytes(self) -> int:
        """At most, and with any holes."""
        return self.nodes * MOST_BYTES_PER_NODE

    @property
    def disk_bytes(self) -> int:
        return self.file_bytes

    @property
    def size(self) -> str:
        return f"{self.nodes:,} nodes"

    def tenfold(self) -> Self:
        return replace(self, layers=10 * self.layers)


def empty_model(name: str) -> onnx.ModelProto:
    opsets = [helper.make_opsetid("", 18)]
    return helper.make_model(onnx.GraphProto(name=name), opset_imports=opsets, ir_version=10)


def write_model(model: onnx.ModelProto, output: str, dims: Sequence[str | int], path: Path) -> None:
    """Declares the input x and the output, which have one shape."""
    for values, name in ((model.graph.input, "x"), (model.graph.output, output)):
        values.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, dims))
    path.write_bytes(model.SerializeToString())


def all_distinct(layer: int) -> int:
    return layer


def quarter_duplicated(layer: int) -> int:
    return layer - 3 if layer % 4 == 3 else layer


def all_equal(layer: int) -> int:
    return 0


@dataclass(frozen=True)
class Chain(Workload):
    """Layers of MatMul, Add and Relu. Each has a square matrix and a bias of its own."""

    side: int
    external: bool = False
    # Layers with the same seed have equal matrices. The biases always differ.
    seed_of: Callable[[int], int] = all_distinct
    # Only three rows of each external matrix are written. The rest are zeros, in holes of the file.
    sparse: bool = False

    @property
    def nodes(self) -> int:
        return self.layers * NODES_PER_LAYER

    @property
    def has_holes(self) -> bool:
        return self.sparse

    @property
    def matrix_bytes(self) -> int:
        return self.layers * self.side * self.side * 4

    @property
    def file_bytes(self) -> int:
        return super().file_bytes + self.matrix_bytes + self.layers * self.side * 4

    @property
    def disk_bytes(self) -> int:
        holes = self.matrix_bytes * (self.side - len(self.written_rows)) // self.side
        return self.file_bytes - (holes if self.sparse else 0)

    @property
    def size(self) -> str:
        is_mostly_weights = self.matrix_bytes > super().file_bytes
        return f"{self.matrix_bytes / 1e9:.2g} GB" if is_mostly_weights else super().size

    @property
    def distinct_initializers(self) -> int:
        return len({self.seed_of(layer) for layer in range(self.layers)}) + self.layers

    @property
    def written_rows(self) -> list[int]:
        return [0, self.side // 2, self.side - 1]

    def rows(self, layer: int) -> NDArray[np.float32]:
        """Those of the layer's matrix that are not holes."""
        count = len(self.written_rows) if self.sparse else self.side
        return np.random.default_rng(self.seed_of(layer)).random((count, self.side), np.float32)

    def matrix(self, layer: int) -> NDArray[np.float32]:
        if not self.sparse:
            return self.rows(layer)
        matrix = np.zeros((self.side, self.side), np.float32)
        matrix[self.written_rows] = self.rows(layer)
        return matrix

    def write_matrix(self, layer: int, tensor: TensorProto, data: BinaryIO) -> None:
        length = self.matrix_bytes // self.layers
        tensor.data_location = TensorProto.EXTERNAL
        place = {"location": DATA_NAME, "offset": layer * length, "length": length}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        if not self.sparse:
            data.write(self.rows(layer).data)
            return
        for index, row in zip(self.written_rows, self.rows(layer), strict=True):
            os.pwrite(data.fileno(), row.data, layer * length + index * row.nbytes)

    def add_layer(self, graph: onnx.GraphProto, layer: int, value: str, matrix: str) -> str:
        bias = f"layer{layer}.bias"
        content = np.full(self.side, layer + 1, np.float32).tobytes()
        graph.initializer.add(
            name=bias, data_type=TensorProto.FLOAT, dims=[self.side], raw_data=content
        )
        for op, operands in (("MatMul", [matrix]), ("Add", [bias]), ("Relu", [])):
            name = f"/layer{layer}/{op}"
            output = f"{name}_output_0"
            graph.node.add(name=name, op_type=op, input=[value, *operands], output=[output])
            value = output
        return value

    def write(self, path: Path) -> None:
        model, value = empty_model("chain"), "x"
        with ExitStack() as stack:
            data_path = path.with_name(DATA_NAME)
            data = stack.enter_context(data_path.open("wb")) if self.external else None
            for layer in range(self.layers):
                tensor = model.graph.initializer.add(
                    name=f"layer{layer}.weight", data_type=TensorProto.FLOAT, dims=[self.side] * 2
                )
                if data:
                    self.write_matrix(layer, tensor, data)
                else:
                    tensor.raw_data = self.matrix(layer).tobytes()
                value = self.add_layer(model.graph, layer, value, tensor.name)
        write_model(model, value, ["N", self.side], path)


@dataclass(frozen=True)
class Foldable(Chain):
    """Layers of MatMul and Relu. Even ones transpose their matrix; odd ones scale it."""

    def scale(self, layer: int) -> NDArray[np.float32]:
        return np.random.default_rng([layer, 1]).random(self.side, np.float32)

    def folded(self, layer: int) -> NDArray[np.float32]:
        return self.matrix(layer) * self.scale(layer) if layer % 2 else self.matrix(layer).T

    def add_layer(self, graph: onnx.GraphProto, layer: int, value: str, matrix: str) -> str:
        if layer % 2 == 0:
            graph.node.add(op_type="Transpose", input=[matrix], output=[f"f{layer}"])
        else:
            graph.initializer.append(numpy_helper.from_array(self.scale(layer), f"s{layer}"))
            graph.node.add(op_type="Mul", input=[matrix, f"s{layer}"], output=[f"f{layer}"])
        graph.node.add(op_type="MatMul", input=[value, f"f{layer}"], output=[f"m{layer}"])
        graph.node.add(op_type="Relu", input=[f"m{layer}"], output=[f"y{layer}"])
        return f"y{layer}"

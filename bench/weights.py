"""Optimizing a model whose weights all have to be computed anew, beside `cp`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, external_data_helper, helper, numpy_helper

from harness import Bench
from measure import Run, measure
from results import Row
from workloads import DATA_NAME, Chain, write_whole

LAYERS_IN_8_GB = 480


@dataclass(frozen=True)
class Foldable(Chain):
    """Layers of MatMul and Relu. Even ones transpose their matrix; odd ones scale it."""

    side: int = 2048
    external: bool = True

    @property
    def name(self) -> str:
        return f"{self.layers}x{self.side}-foldable"

    def operands(self, layer: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        random = np.random.default_rng(layer)
        return random.random((self.side,) * 2, np.float32), random.random(self.side, np.float32)

    def write(self, path: Path) -> None:
        graph = onnx.GraphProto(name="foldable")
        value = "x"
        with path.with_name(DATA_NAME).open("wb") as data:
            for layer in range(self.layers):
                matrix, scale = self.operands(layer)
                tensor = graph.initializer.add(
                    name=f"w{layer}", data_type=TensorProto.FLOAT, dims=matrix.shape
                )
                tensor.data_location = TensorProto.EXTERNAL
                place = {"location": DATA_NAME, "offset": data.tell(), "length": matrix.nbytes}
                for key, entry in place.items():
                    tensor.external_data.add(key=key, value=str(entry))
                data.write(matrix.data)

                if layer % 2 == 0:
                    graph.node.add(op_type="Transpose", input=[tensor.name], output=[f"f{layer}"])
                else:
                    graph.initializer.append(numpy_helper.from_array(scale, f"s{layer}"))
                    operands = [tensor.name, f"s{layer}"]
                    graph.node.add(op_type="Mul", input=operands, output=[f"f{layer}"])
                graph.node.add(op_type="MatMul", input=[value, f"f{layer}"], output=[f"m{layer}"])
                value = f"y{layer}"
                graph.node.add(op_type="Relu", input=[f"m{layer}"], output=[value])

        for values, name in ((graph.input, "x"), (graph.output, value)):
            values.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, ["N", self.side]))
        imports = [helper.make_opsetid("", 18)]
        write_whole(helper.make_model(graph, opset_imports=imports, ir_version=10), path)

    def check_optimized(self, path: Path) -> None:
        """Everything was folded, and two layers at each end and in the middle are exact."""
        graph = onnx.load(path, load_external_data=False).graph
        if [node.op_type for node in graph.node] != ["MatMul", "Relu"] * self.layers:
            raise RuntimeError(f"onnxkit did not fold all the weights of {self.name}")
        tensors = {tensor.name: tensor for tensor in graph.initializer}
        for layer in {
            0,
            1,
            self.layers // 2 - 1,
            self.layers // 2,
            self.layers - 2,
            self.layers - 1,
        }:
            tensor = tensors[graph.node[2 * layer].input[1]]
            external_data_helper.load_external_data_for_tensor(tensor, str(path.parent))
            found = np.frombuffer(tensor.raw_data, np.float32).reshape(tensor.dims)
            matrix, scale = self.operands(layer)
            if not np.array_equal(found, matrix * scale if layer % 2 else matrix.T):
                raise RuntimeError(f"onnxkit gave layer {layer} of {self.name} wrong weights")


def bench_weights(bench: Bench) -> Iterator[Row]:
    model = Foldable(max(2, round(LAYERS_IN_8_GB * bench.scale)))

    def optimize() -> Run:
        run = measure([bench.program, "optimize", source, bench.target, "--quiet"])
        model.check_optimized(bench.target)
        return run

    with bench.generate(model) as source:
        ours, cp = bench.race(optimize, lambda: bench.copy(source))
    task = f"`optimize`, {model.matrix_bytes / 1e9:.2g} GB of weights to transpose or scale"
    yield Row(task, ours, "`cp`", cp, max_time_ratio=2.5, max_megabytes=200)

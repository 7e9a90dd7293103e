"""Small models for the tests of the command line, written by the onnx package."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

SIDE = 64
WEIGHT_BYTES = SIDE * SIDE * 4


def matmul_model():
    """y = Identity(x) @ w, with 16 KiB of weights."""
    model = onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["" : 18]>
        main (float[N,{SIDE}] x) => (float[N,{SIDE}] y) {{
          t = Identity (x)
          y = MatMul (t, w)
        }}""")
    weights = np.random.default_rng(0).standard_normal((SIDE, SIDE), np.float32)
    model.graph.initializer.append(numpy_helper.from_array(weights, "w"))
    return model


def save(model, path):
    path.write_bytes(model.SerializeToString())
    return path


def save_external(model, path):
    """The data file is weights.bin."""
    onnx.save(model, path, save_as_external_data=True, location="weights.bin")
    return path


def save_hollow(path, size):
    """A model with `size` bytes of weights, in a data file that is one hole and takes no space."""
    weights = TensorProto(name="w", data_type=TensorProto.UINT8, dims=[size])
    weights.data_location = TensorProto.EXTERNAL
    weights.external_data.add(key="location", value="hollow.bin")
    with path.with_name("hollow.bin").open("wb") as data:
        data.truncate(size)
    output = helper.make_tensor_value_info("y", TensorProto.UINT8, [size])
    graph = helper.make_graph(
        [helper.make_node("Abs", ["w"], ["y"])], "main", [], [output], [weights]
    )
    return save(helper.make_model(graph), path)


def snapshot(folder):
    """Everything under a folder, to tell whether any file was changed, added or removed."""
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}

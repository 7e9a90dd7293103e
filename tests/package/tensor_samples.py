"""Arrays of every element type, and small models that hold them."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

import onnxkit as ir

NUMERIC = [dtype for dtype in ir.DataType if dtype.name not in ("UNDEFINED", "STRING")]


def random_array(dtype, shape, seed=0):
    """Random bits, so NaNs are among them: compare with same_bits()."""
    bits = 1 if dtype is ir.DataType.BOOL else min(dtype.bitwidth, 8)
    size = int(np.prod(shape)) * dtype.numpy().itemsize
    codes = np.random.default_rng(seed).integers(0, 1 << bits, size, np.uint8)
    return codes.view(dtype.numpy()).reshape(shape)


def same_bits(left, right):
    return (left.dtype, left.shape, left.tobytes()) == (right.dtype, right.shape, right.tobytes())


def onnx_bytes(array):
    return numpy_helper.from_array(array).raw_data


def weights(count=3, size=1000):
    return {f"w{i}": np.arange(size, dtype=np.float32) + i * size for i in range(count)}


def sum_model(arrays):
    """A model whose one output is the sum of its initializers."""
    shape = next(iter(arrays.values())).shape
    graph = helper.make_graph(
        [helper.make_node("Sum", list(arrays), ["y"], name="sum")],
        "g",
        [],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, shape)],
        [numpy_helper.from_array(array, name) for name, array in arrays.items()],
    )
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21)])


def write_external(path, arrays, location="m.data"):
    path.parent.mkdir(exist_ok=True)
    model = sum_model(arrays)
    onnx.save(model, path, save_as_external_data=True, location=location, size_threshold=0)
    return path


def holds(path, arrays):
    """Whether onnx reads these initializers from the file."""
    found = {each.name: numpy_helper.to_array(each) for each in onnx.load(path).graph.initializer}
    return found.keys() == arrays.keys() and all(same_bits(found[k], arrays[k]) for k in arrays)


def tensors_of(model):
    return [value.const_value for value in model.graph.initializers.values()]


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}

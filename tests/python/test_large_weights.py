"""Folding weights that stay in their files: the results are numpy's, and memory stays small."""

import os
import sys

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from measure import measure
from samples import save, save_external

CHAIN = """
    t = Transpose <perm = [2, 0, 1]> (w)
    scaled = Mul (t, channel)
    shape = Constant <value_ints = [33, -1]> ()
    flat = Reshape (scaled, shape)
    negated = Neg (flat)
    both = Concat <axis = 1> (flat, negated)
    left, middle, right = Split <axis = 1, num_outputs = 3> (both)
    back = Transpose (middle)
    starts = Constant <value_ints = [-2, 1]> ()
    ends = Constant <value_ints = [5, 99]> ()
    axes = Constant <value_ints = [0, 1]> ()
    steps = Constant <value_ints = [-3, 2]> ()
    sliced = Slice (back, starts, ends, axes, steps)
    row = Div (column, w)
    less = Sub (row, w)
    a = Cast <to = 10> (less)
    magnitude = Abs (sliced)
    b = Cast <to = 1> (magnitude)
    twice = Add (right, right)
    c = Cast <to = 11> (twice)
"""


def chain_model(dtype):
    model = onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["" : 18]>
        main () => (float16[?,?,?] a, float[?,?] b, double[?,?] c) {{ {CHAIN} }}""")
    random = np.random.default_rng(0)
    for key, dims in {"w": (19, 41, 33), "channel": (33, 1, 1), "column": (41, 1)}.items():
        values = random.uniform(0.5, 2, dims).astype(dtype)
        model.graph.initializer.append(numpy_helper.from_array(values, key))
    return model


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.float16, ml_dtypes.bfloat16])
@pytest.mark.parametrize("write", [save, save_external])
def test_a_chain_saved_over_its_own_source(onnxkit, tmp_path, dtype, write):
    expected = ReferenceEvaluator(chain_model(dtype)).run(None, {})
    path = write(chain_model(dtype), tmp_path / "model.onnx")
    onnxkit("optimize", path, path, "--fold-limit", "10000000")
    assert (tmp_path / "model.onnx.data").exists() == (write is save_external)
    optimized = onnx.load(path)
    assert {node.op_type for node in optimized.graph.node} <= {"Identity"}
    for found, wanted in zip(ReferenceEvaluator(optimized).run(None, {}), expected, strict=True):
        assert found.shape == wanted.shape and found.tobytes() == wanted.tobytes()


def save_hollow_layers(path, op, count, dims):
    """Each weight passes through `op`. The data file is a hole, but for each one's first number."""
    graph = onnx.GraphProto(name="main")
    size = 4 * int(np.prod(dims))
    with path.with_name("hollow.bin").open("wb") as data:
        data.truncate(count * size)
        for i in range(count):
            os.pwrite(data.fileno(), np.float32(i + 1).tobytes(), i * size)
            tensor = graph.initializer.add(name=f"w{i}", data_type=TensorProto.FLOAT, dims=dims)
            tensor.data_location = TensorProto.EXTERNAL
            for key, value in {
                "location": "hollow.bin",
                "offset": i * size,
                "length": size,
            }.items():
                tensor.external_data.add(key=key, value=str(value))
            graph.node.add(op_type=op, input=[f"w{i}"], output=[f"y{i}"])
            graph.output.append(
                helper.make_tensor_value_info(f"y{i}", TensorProto.FLOAT, [None] * 2)
            )
    return save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)]), path)


@pytest.mark.release_build
@pytest.mark.skipif(sys.platform != "linux", reason="measuring needs Linux")
@pytest.mark.parametrize(
    ("op", "count", "dims"),
    [
        ("Transpose", 64, [1024, 1024]),
        ("Transpose", 4096, [128, 128]),
        ("Transpose", 1, [8192, 8192]),
        ("Neg", 1, [8192, 8192]),
        ("Abs", 64, [1024, 1024]),  # It has no recipe.
    ],
)
def test_memory_does_not_follow_the_weights(onnxkit, tmp_path, op, count, dims):
    source = save_hollow_layers(tmp_path / "in.onnx", op, count, dims)
    target, data = tmp_path / "out.onnx", tmp_path / "out.onnx.data"
    run = measure([onnxkit.path, "optimize", source, target, "--quiet"])
    graph = onnx.load(target, load_external_data=False).graph
    assert op not in {node.op_type for node in graph.node}
    assert data.stat().st_size == 256 << 20
    firsts = np.memmap(data, np.float32, "r")[:: dims[0] * dims[1]]
    assert sorted(np.abs(firsts)) == list(range(1, count + 1))
    data.unlink()
    assert run.peak_bytes < 128 << 20


def test_a_folder_for_temporary_files_that_is_missing(onnxkit, tmp_path):
    source = save_hollow_layers(tmp_path / "in.onnx", "Abs", 13, [1024, 1024])
    environment = {"TMPDIR": str(tmp_path / "missing")}
    done = onnxkit("optimize", source, tmp_path / "out.onnx", status=2, env=environment)
    assert "set TMPDIR" in done.stderr and not (tmp_path / "out.onnx").exists()

"""save_safetensors, against that of onnx_ir."""

import numpy as np
import onnx
import onnx_ir
import pytest
import safetensors.numpy
from onnx import helper, numpy_helper

import onnxkit


@pytest.fixture
def source(tmp_path):
    arrays = {f"w{i}": np.arange(size, dtype=np.float32) for i, size in enumerate([90, 5, 70, 300])}
    tensors = [numpy_helper.from_array(array, name) for name, array in arrays.items()]
    constant = helper.make_node("Constant", [], ["c"], value=tensors[0])
    path = tmp_path / "in.onnx"
    onnx.save(helper.make_model(helper.make_graph([constant], "g", [], [], tensors)), path)
    return path


@pytest.mark.parametrize("limit", [None, 1, 640, 10_000])
def test_the_files_are_those_of_onnx_ir(source, tmp_path, limit):
    def saved(ir):
        folder = tmp_path / ir.__name__
        folder.mkdir()
        calls = []
        ir.save_safetensors(
            ir.load(source),
            folder / "m.fp32.onnx",
            max_shard_size_bytes=limit,
            callback=lambda tensor, info: calls.append((tensor.name, vars(info))),
        )
        files = {path.name: path.read_bytes().strip(b"\n") for path in folder.glob("*safetensors*")}
        tensors = onnx.load(folder / "m.fp32.onnx").graph.initializer
        return files, calls, [tensor.raw_data for tensor in tensors]

    assert saved(onnxkit) == saved(onnx_ir)


def test_attributes_go_on_request(source, tmp_path):
    onnxkit.save_safetensors(onnxkit.load(source), tmp_path / "m.onnx", convert_attributes=True)
    found = safetensors.numpy.load_file(tmp_path / "m.safetensors")
    assert sorted(found) == ["w0", "w0_1", "w2", "w3"]


def test_a_failure_leaves_the_old_files(source, tmp_path):
    def fail(_, info):
        if info.index == 2:
            raise KeyError

    path = tmp_path / "m.onnx"
    onnxkit.save_safetensors(onnxkit.load(source), path, max_shard_size_bytes=1)
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    with pytest.raises(KeyError):
        onnxkit.save_safetensors(onnxkit.load(path), path, max_shard_size_bytes=640, callback=fail)
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before

"""The external_data module."""

from pathlib import Path

import numpy as np
import onnx
import onnx_ir
import pytest

import onnxkit as ir
from onnxkit import external_data
from tensor_samples import (
    NUMERIC,
    files_in,
    holds,
    random_array,
    same_bits,
    sum_model,
    tensors_of,
    weights,
    write_external,
)

NESTED = """
<ir_version: 10, opset_import: ["" : 21]>
g (bool c) => (float[2] y) <float[2] w = {1, 2}, string[1] s = {"a"}, uint8[1] small = {9}> {
  y = If (c) <
    then_branch = t () => (float[2] p) <float[2] inner = {3, 4}> { p = Add (w, inner) },
    else_branch = e () => (float[2] q) { q = Constant <value = float[2] {5, 6}> () }
  >
}
"""


def nested_tensors(model):
    graphs = list(model.graphs())
    tensors = [value.const_value for graph in graphs for value in graph.initializers.values()]
    return [*tensors, graphs[-1][0].attributes["value"].value]


def test_every_type_goes_out_and_comes_back(tmp_path):
    arrays = [random_array(dtype, (3, 5)) for dtype in NUMERIC]

    def converted_by(library):
        tensors = [library.Tensor(array, name="t", metadata_props={"k": "v"}) for array in arrays]
        return library.external_data.convert_tensors_to_external(tensors, tmp_path, "d")

    expected = repr(converted_by(onnx_ir)), files_in(tmp_path)
    external = converted_by(ir)
    assert (repr(external), files_in(tmp_path)) == expected
    loaded = external_data.convert_tensors_from_external(external)
    assert all(same_bits(t.numpy(), array) for t, array in zip(loaded, arrays, strict=True))
    assert loaded[0].metadata_props == {"k": "v"} and loaded[0].numpy().flags.writeable
    with pytest.raises(TypeError):
        external_data.convert_tensors_from_external(loaded)


@pytest.mark.parametrize("convert_attributes", [False, True])
def test_unloading_and_loading_reach_subgraphs(tmp_path, convert_attributes):
    def steps(library):
        module, model = library.external_data, library.from_onnx_text(NESTED)
        options = {"size_threshold_bytes": 2, "convert_attributes": convert_attributes}
        for step in (
            lambda: module.unload_from_model(model, tmp_path, "d", **options),
            lambda: module.load_to_model(model),
        ):
            assert step() is model
            yield [(type(t).__name__, t.numpy().tolist()) for t in nested_tensors(model)]

    assert list(steps(ir)) == list(steps(onnx_ir))


def test_set_base_dir(tmp_path):
    model = ir.from_onnx_text(NESTED)
    expected = [tensor.numpy().tolist() for tensor in nested_tensors(model)]
    external_data.unload_from_model(model, tmp_path, "d", convert_attributes=True)
    decoded = ir.from_proto(ir.to_proto(model))
    with pytest.raises(FileNotFoundError):
        nested_tensors(decoded)[-1].numpy()
    external_data.set_base_dir(decoded.graph, tmp_path)
    assert [tensor.numpy().tolist() for tensor in nested_tensors(decoded)] == expected


def test_an_unloaded_model_is_saved_with_its_references(tmp_path):
    model = external_data.unload_from_model(ir.from_proto(sum_model(weights())), tmp_path, "d")
    ir.save(model, tmp_path / "m.onnx")
    assert holds(tmp_path / "m.onnx", weights()) and files_in(tmp_path).keys() == {"d", "m.onnx"}


@pytest.mark.parametrize("writer", ["convert", "save"])
def test_live_tensors_keep_their_data_when_the_file_is_replaced(tmp_path, writer):
    path = write_external(tmp_path / "m.onnx", weights())
    loaded, unread = ir.load(path), ir.from_proto(onnx.load(path, load_external_data=False))
    external_data.set_base_dir(unread.graph, tmp_path)
    other = ir.from_proto(sum_model({"z": np.zeros(5000, np.float32)}))
    if writer == "save":
        ir.save(other, path, external_data="m.data")
    else:
        external_data.convert_tensors_to_external(tensors_of(other), tmp_path, "m.data")
    assert not any((tmp_path / "m.data").read_bytes())
    for model in (loaded, unread):
        assert [tensor.numpy()[0] for tensor in tensors_of(model)] == [0, 1000, 2000]


def test_a_failure_changes_nothing(tmp_path):
    model = ir.load(write_external(tmp_path / "m.onnx", weights()))
    before = files_in(tmp_path), tensors_of(model)
    with pytest.raises(ZeroDivisionError):
        external_data.unload_from_model(
            model, tmp_path, "m.data", callback=lambda _, at: 1 / (2 - at.index)
        )
    with pytest.raises(ValueError, match="inside"):
        external_data.unload_from_model(model, tmp_path / "sub", "../m.data")
    assert (files_in(tmp_path), tensors_of(model)) == before


def test_shards_are_not_overwritten(tmp_path):
    model = ir.from_proto(sum_model(weights()))
    external_data.unload_from_model(model, tmp_path, "m.data", max_shard_size_bytes=8000)
    assert sorted(files_in(tmp_path)) == ["m-00001-of-00002.data", "m-00002-of-00002.data"]
    with pytest.raises(FileExistsError):
        external_data.unload_from_model(model, tmp_path, "m.data", max_shard_size_bytes=8000)


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="needs /proc")
def test_tensors_share_one_descriptor(tmp_path):
    before = len(list(Path("/proc/self/fd").iterdir()))
    tensors = [ir.Tensor(np.int32(number)) for number in range(100)]
    external = external_data.convert_tensors_to_external(tensors, tmp_path, "d")
    assert [tensor.numpy() for tensor in external] == list(range(100))
    assert len(list(Path("/proc/self/fd").iterdir())) <= before + 1

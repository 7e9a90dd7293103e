"""JSON and textproto on the command line."""

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from running import write_model

X = np.float32([1, -2])


@pytest.fixture
def model(tmp_path):
    return write_model(
        tmp_path / "m.onnx",
        "(float[2] x, seq(float[2]) s) => (float[2] y)"
        "{ c = ConcatFromSequence<axis = 0>(s) y = Add(x, c) }",
    )


def test_a_named_format_overrides_the_extension(onnxkit, model, tmp_path):
    onnxkit("convert", model, "a.json", "--output-format=textproto", cwd=tmp_path)
    assert onnx.load(tmp_path / "a.json", "textproto") == onnx.load(model)
    onnxkit("convert", "a.json", "b.json", "--input-format=textproto", cwd=tmp_path)
    assert onnx.load(tmp_path / "b.json") == onnx.load(model)
    assert "line 1, column 1" in onnxkit("info", "a.json", cwd=tmp_path, status=2).stderr
    assert "textproto" in onnxkit("info", model, "--input-format=yaml", status=2).stderr
    (tmp_path / "b.json").rename(tmp_path / "b.onnx")
    assert "extension .json" in onnxkit("info", "b.onnx", cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize("extension", ["json", "textproto"])
def test_inputs_and_outputs(onnxkit, model, extension, tmp_path):
    x, s, y = (tmp_path / f"{name}.{extension}" for name in "abc")
    onnx.save_tensor(numpy_helper.from_array(X, "x"), x)
    serializer = onnx.serialization.registry.get(extension)
    s.write_bytes(serializer.serialize_proto(numpy_helper.from_list([X], "s")))
    onnxkit("run", model, "--inputs", s, "--inputs", x, "--outputs", y)
    np.testing.assert_array_equal(numpy_helper.to_array(onnx.load_tensor(y)), 2 * X)

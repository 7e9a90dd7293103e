"""No file that a verb writes on the side replaces the weights that it reads."""

import numpy as np
import onnx
import pytest


@pytest.fixture
def source(tmp_path):
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["": 17]>'
        "g (float[1,32] x) => (float[1,32] y) { y = MatMul(x, w) }"
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.eye(32, dtype="f"), "w"))
    onnx.save(model, tmp_path / "source.onnx")
    return tmp_path / "source.onnx"


@pytest.mark.parametrize("moved", [False, True])
@pytest.mark.parametrize(
    ("verb", "option", "name"),
    [
        ("run", "--outputs", "m.safetensors"),
        ("run", "--save-inputs", "m.safetensors"),
        ("quantize", "--export-layers", "m.json"),
        ("info", "--report", "m.html"),
    ],
)
def test_a_data_file_is_not_replaced(onnxkit, source, tmp_path, verb, option, name, moved):
    model, data = tmp_path / "m.onnx", tmp_path / name
    onnxkit("convert", source, model, "--external-data", "always", "--data-name", name)
    before = data.read_bytes()
    more = [tmp_path / "fixed.onnx"] if verb == "quantize" else []
    if moved:
        (tmp_path / "elsewhere").mkdir()
        model = model.rename(tmp_path / "elsewhere" / "m.onnx")
        more += ["--data-dir", tmp_path]
    result = onnxkit(verb, model, *more, option, data, status=2)
    assert f"{option} would replace the model's data" in result.stderr
    assert data.read_bytes() == before


def test_a_model_does_not_replace_a_checkpoint(onnxkit, source, tmp_path):
    checkpoint = tmp_path / "model.safetensors"
    checkpoint.write_bytes(b"weights")
    assert "give --safetensors" in onnxkit("convert", source, checkpoint, status=2).stderr
    assert checkpoint.read_bytes() == b"weights"

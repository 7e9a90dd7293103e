"""`onnxkit convert --dtype` on real models. Run with `make test-models`."""

import onnx
import pytest

from corpus import NAMES

# Rounding changes which of its nearly equal proposals are kept.
DETECTOR = "faster_rcnn_ts"


def weight_bytes(path):
    """Much of an export's file is notes on its nodes."""
    return sum(tensor.ByteSize() for tensor in onnx.load(path).graph.initializer)


def halve_and_verify(onnxkit, original, half):
    onnxkit("convert", original.path, half, "--dtype", "float16")
    onnx.checker.check_model(half, full_check=original.passes_full_check)
    inputs = original.folder / "inputs_0.npz"
    return onnxkit("verify", original.path, half, "--inputs", inputs, status=(0, 1))


@pytest.mark.parametrize("name", [name for name in NAMES if name != DETECTOR])
def test_float16_passes_verify(onnxkit, original_of, tmp_path, name):
    original, half = original_of(name), tmp_path / "half.onnx"
    done = halve_and_verify(onnxkit, original, half)
    assert done.returncode == 0, done.stdout
    assert weight_bytes(half) < 0.75 * weight_bytes(original.path)


def test_verify_names_the_choice_that_float16_changes(onnxkit, original_of, tmp_path):
    done = halve_and_verify(onnxkit, original_of(DETECTOR), tmp_path / "half.onnx")
    assert done.returncode == 1
    assert "TopK node" in done.stdout

"""`onnxkit convert --dtype` on real models. Run with `make test-models`."""

import onnx
import pytest

from corpus import NAMES


@pytest.mark.parametrize("name", NAMES)
def test_float16_passes_verify(onnxkit, original_of, tmp_path, name):
    original = original_of(name)
    half = tmp_path / "half.onnx"
    onnxkit("convert", original.path, half, "--dtype", "float16")
    onnx.checker.check_model(half, full_check=original.passes_full_check)
    assert half.stat().st_size < 0.75 * original.path.stat().st_size
    inputs = original.folder / "inputs_0.npz"
    done = onnxkit("verify", original.path, half, "--inputs", inputs, status=(0, 1))
    assert done.returncode == 0, done.stdout

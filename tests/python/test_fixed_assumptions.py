"""What a proof and its clamps have to cover beyond the calibration data."""

import numpy as np
import onnx
import pytest

from fixed_testing import DEFAULT, model_of, reals


@pytest.mark.parametrize("cap", [[], ["--cap=16"]])
def test_saturation_leaves_a_size_in_floats_alone(quantized, tmp_path, cap):
    text = """(float[n] x) => (float[m] y) {
        s = Shape(x) c = Cast<to=1>(s) d = Mul(c, half) e = Floor(d) k = Cast<to=7>(e)
        y = Slice(x, zero, k) }"""
    model = model_of(text, half=np.float32(0.5), zero=np.int64([0]))
    x = reals(0, [300])
    np.savez(tmp_path / "data.npz", x=x[:8])
    flags = ["--calibration", tmp_path / "data.npz", "--max-size=n=300", "--input-range=-2:2"]
    q = quantized(model, DEFAULT, *flags, "--saturate", *cap, "--require-proof")
    q.assert_close({"x": x}, atol=1e-5)


def test_a_proof_covers_the_default_of_an_input(quantized):
    text = "(float[2] x, float[2] w) => (float[2] y) { y = Mul(x, w) }"
    q = quantized(model_of(text, w=np.float32([-50, 1])), DEFAULT, "--input-range=-2:2")
    assert q.report["proven"]
    assert {"name": "w", "range": [-50, 2]} in q.report["assumptions"]["input_ranges"]
    q.assert_close({"x": np.float32([2, -2])}, atol=1e-5)

    q = quantized(model_of(text, w=np.float32([1e9, 1])), DEFAULT, "--input-range=-2:2")
    assert not q.report["proven"]
    assert "overflow" in q.run_engine({"x": np.float32([2, -2])}, status=1)


@pytest.mark.parametrize("flags", [[], ["--saturate", "--cap=4"]])
def test_a_missing_proof_gets_one_warning(onnxkit, tmp_path, flags):
    onnx.save(model_of("(float[n] x) => (float[1] y) { y = ReduceSum(x) }"), tmp_path / "in.onnx")
    files = [tmp_path / "in.onnx", tmp_path / "out.onnx"]
    (warning,) = onnxkit("quantize", *files, "--input-range=-1:1", *flags).stderr.splitlines()
    assert "not proven" in warning and "--max-size for 'n'" in warning

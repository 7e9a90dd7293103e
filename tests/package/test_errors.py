"""What native code raises has a public class, and gives advice in Python's terms."""

import inspect
import os

import pytest

import onnxkit as ir
from onnxkit import _errors, fixed
from runtime_samples import NEGATE, model_of
from tensor_samples import tensors_of, weights, write_external

SQUARE = "(float[n] x) => (float[n] y) { y = Mul(x, x) }"
TOTAL = "(float[n] x) => (float[1] y) { y = ReduceSum(x) }"
UNRANKED = """(float[n] x, int64[k] s) => (float[n] y) {
    r = Reshape(x, s) t = Shape(x) y = Reshape(r, t) }"""
SIZE = "(int64[n] x) => (int64 z) { z = Size(x) }"


def test_each_class_is_public():
    modules = [ir.serde, ir.external_data, ir.schemas, ir.passes, ir.runtime, fixed]
    public = {name for module in modules for name in module.__all__}
    assert {name for name, _ in inspect.getmembers(_errors, inspect.isclass)} <= public


def test_a_limit():
    nested = "seq(" * 200 + "float" + ")" * 200
    with pytest.raises(ir.serde.LimitError):
        model_of(f"({nested} x) => (float y) {{ y = Neg(x) }}")


def test_a_data_file_that_may_not_be_read(tmp_path):
    path = write_external(tmp_path / "m.onnx", weights())
    os.link(tmp_path / "m.data", tmp_path / "twin")
    with pytest.raises(ir.external_data.DataFileError, match="allow_hard_links=True"):
        tensors_of(ir.load(path))[0].numpy()


def prove(text, **options):
    fixed.quantize(model_of(text), require_proof=True, **options)


REFUSALS = {
    "allow_unknown_rank=True": lambda: ir.extract(model_of(UNRANKED), outputs=["r"]),
    "connect=[]": lambda: ir.merge(model_of(NEGATE), model_of(NEGATE)),
    "share_inputs=False": lambda: ir.merge(model_of(NEGATE), model_of(SIZE), []),
    "input_range or calibration": lambda: prove(SQUARE),
    "saturate=True": lambda: prove(SQUARE, input_range=(-1e6, 1e6)),
    "cap or headroom": lambda: prove(SQUARE, input_range=(-1e6, 1e6), saturate=True, cap=1e6),
    "max_sizes": lambda: prove(TOTAL, input_range=(-1, 1)),
}


@pytest.mark.parametrize("advice", REFUSALS)
def test_advice_names_no_flag(advice):
    with pytest.raises((ValueError, fixed.QuantizeError)) as refusal:
        REFUSALS[advice]()
    assert advice in str(refusal.value) and "--" not in str(refusal.value)

"""convert_dtype() in Python, and on every operator case of the onnx package."""

import onnx
import pytest

import onnxkit as ir
from rule_testing import session_of

TEXT = """<ir_version: 10, opset_import: ["": 18]>
g (float[2] x) => (float[2] y) <float[2] w = {1, 1e-10}> { y = Mul(x, w) }"""


def test_the_result_says_what_happened():
    model = ir.from_proto(onnx.parser.parse_model(TEXT))
    result = ir.convert_dtype(model, "float16")
    assert (result.converted_tensors, result.casts_added) == (1, 2)
    assert result.out_of_range == (ir.OutOfRangeTensor("w", 0, 1, True),)
    assert model.graph.initializers["w"].const_value.numpy().tolist() == [1, 0]


def test_a_refusal_changes_nothing():
    model = ir.from_proto(onnx.parser.parse_model(TEXT))
    before = ir.to_proto(model)
    with pytest.raises(ValueError, match="must be float16"):
        ir.convert_dtype(model, ir.DataType.INT8)
    with pytest.raises(ValueError, match="did you mean 'Mul'"):
        ir.convert_dtype(model, "float16", keep_float32=["Mull"])
    assert ir.to_proto(model) == before


def fault_of(judge, proto):
    try:
        judge(proto)
    except Exception as error:  # Each judge has its own kinds.
        return str(error)[:300]
    return None


def check(proto):
    onnx.checker.check_model(proto, full_check=True)


@pytest.mark.parametrize(
    ("dtype", "convert_io", "judges"),
    [
        ("float16", False, [check, session_of]),
        ("float16", True, [check, session_of]),
        ("bfloat16", True, [check]),
        ("float32", True, [check]),
    ],
)
def test_operator_cases_stay_valid(operator_models, dtype, convert_io, judges):
    faults = {}
    changed = 0
    for name, proto in operator_models.items():
        opset = next((entry.version for entry in proto.opset_import if not entry.domain), 0)
        if opset < (13 if dtype == "bfloat16" else 1):
            continue
        model = ir.from_proto(proto)
        if not ir.convert_dtype(model, dtype, convert_io=convert_io).converted_nodes:
            continue
        changed += 1
        result = ir.to_proto(model)
        for judge in judges:
            if (fault := fault_of(judge, result)) and not fault_of(judge, proto):
                faults[name] = fault
    assert not faults, "\n".join(f"{name}: {fault}" for name, fault in faults.items())
    assert changed > 50

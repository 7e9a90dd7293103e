"""check() lists a model's problems, and CheckerPass refuses what onnx_ir's does."""

import pickle
import subprocess
import sys

import numpy as np
import onnx
import onnx_ir
import onnx_ir.passes.common
import pytest

import onnxkit as ir
from onnxkit.passes import common
from onnxkit.passes.common.onnx_checker import ValidationError

ONNX_ERRORS = (onnx.checker.ValidationError, onnx.shape_inference.InferenceError)


def text(body, output="float[2] y", after=""):
    return f"""<ir_version: 10, opset_import: ["" : 21, "local" : 1]>
    main (float[2] x, float[3] z, int64[2] i, bool c) => ({output}) {{ {body} }} {after}"""


def function(opset):
    return f'<domain: "local", opset_import: ["" : {opset}]> F(a) => (b) {{ b = Relu(a) }}'


MODELS = {
    "valid": text("y = Relu(x)"),
    "unknown operator": text("y = Rellu(x)"),
    "custom operator": text("y = local.Other(x)"),
    "function": text("y = local.F(x)", after=function(21)),
    "function of an older opset": text("y = local.F(x)", after=function(13)),
    "missing import": text("y = other.Op(x)"),
    "unsorted": text("y = Relu(t) t = Relu(x)"),
    "undefined input": text("y = Relu(nothing)"),
    "too many inputs": text("y = Relu(x, x)"),
    "unknown attribute": text("y = Relu<alpha = 1.0>(x)"),
    "missing attribute": text("y = Cast(x)"),
    "one node name twice": text("[n] t = Relu(x) [n] y = Relu(t)"),
    "mixed types": text("y = Add(x, i)"),
    "shape conflict": text("y = Add(x, z)"),
    "wrong declared shape": text("y = Relu(z)"),
    "wrong declared type": text("y = Relu(x)", output="int64[2] y"),
}
OPTIONS = [None, "full_check", "skip_opset_compatibility_check", "check_custom_domain"]


def rules(problems):
    return [problem.rule for problem in problems]


def test_every_problem_is_listed_with_its_place():
    model = ir.from_onnx_text(
        text("""t = local.Other(x)
        u = Add(x, z)
        [gate] y = If(c) <then_branch = a () => (float[2] p) { [act] p = Rellu(x) },
                          else_branch = b () => (float[2] q) { q = Relu(x) }>""")
    )
    before = ir.to_proto(model)
    result = ir.check(model)
    assert not result and not result.valid and ir.to_proto(model) == before
    assert rules(result.warnings) == ["unchecked-operator"]
    unknown, conflict = result.errors
    assert (unknown.severity, unknown.rule) == ("error", "unknown-operator")
    assert (unknown.category, unknown.op, unknown.node) == ("schema", "Rellu", "act")
    assert unknown.path == "graph 'main' > If node 'gate' > then_branch"
    assert "did you mean 'Relu'" in unknown.message and unknown.path in str(unknown)
    assert (conflict.rule, conflict.node) == ("shape-conflict", "u")
    assert rules(ir.check(model, types_and_shapes=False).errors) == ["unknown-operator"]


def test_warnings_leave_a_model_valid():
    result = ir.check(ir.from_onnx_text(MODELS["custom operator"]))
    assert result and result.valid and len(result.problems) == 1


def test_faults_of_an_edit_are_found():
    model = ir.from_onnx_text(MODELS["valid"])
    model.graph.name = None
    (problem,) = ir.check(model).problems
    assert (problem.rule, problem.op, problem.node) == ("graph-name", None, None)


def test_a_file_is_checked_with_its_data(tmp_path):
    model = ir.from_onnx_text(MODELS["valid"])
    model.graph.register_initializer(ir.val("w", const_value=ir.tensor(np.ones(500, np.float32))))
    path = tmp_path / "m.onnx"
    ir.save(model, path, external_data="m.data")
    assert ir.check(path).problems == ir.check(str(path)).problems == ()
    (tmp_path / "m.data").write_bytes(b"short")
    assert rules(ir.check(path).errors) == ["data-range"]
    (tmp_path / "m.data").unlink()
    assert rules(ir.check(path).errors) == ["data-file"]
    assert ir.check(path, external_data=False)
    assert not common.CheckerPass(full_check=True)(ir.load(path)).modified

    path.write_bytes(path.read_bytes()[:20])
    with pytest.raises(ir.serde.SerdeError):
        ir.check(path)
    with pytest.raises(FileNotFoundError):
        ir.check(tmp_path / "absent.onnx")


def test_the_size_of_the_weights_does_not_matter():
    model = ir.from_onnx_text(MODELS["valid"])
    huge = ir.LazyTensor(pytest.fail, ir.DataType.FLOAT, ir.Shape([1 << 20, 1 << 20]))
    ir.node("Constant", [], {"value": huge}, graph=model.graph)
    assert ir.check(model).problems == ()
    assert not common.CheckerPass(full_check=True)(model).modified


@pytest.mark.parametrize("wrong", [None, 3, onnx.ModelProto(), ir.val("x")], ids=type)
def test_only_a_model_or_a_path_is_taken(wrong):
    with pytest.raises(TypeError):
        ir.check(wrong)


def failure(package, source, option):
    model = package.from_proto(onnx.parser.parse_model(source))
    try:
        package.passes.common.CheckerPass(**({option: True} if option else {}))(model)
    except ONNX_ERRORS as error:
        return error
    return None


@pytest.mark.parametrize("option", OPTIONS)
@pytest.mark.parametrize("name", MODELS)
def test_the_pass_raises_what_onnx_irs_does(name, option):
    ours, theirs = (failure(package, MODELS[name], option) for package in (ir, onnx_ir))
    if (name, option) == ("function", "check_custom_domain"):
        assert ours is None and theirs  # onnx wants a schema even for the model's own functions.
    else:
        assert isinstance(ours, type(theirs))


def test_the_exception_has_every_problem_and_can_be_pickled():
    model = ir.from_onnx_text(text(" ".join(f"{name} = Relu(x, x)" for name in "defghjy")))
    with pytest.raises(ValidationError, match="and 2 more") as caught:
        common.CheckerPass()(model)
    assert rules(caught.value.problems) == ["input-count"] * 7
    copy = pickle.loads(pickle.dumps(caught.value))
    assert type(copy) is caught.type and copy.problems == caught.value.problems


def test_the_passes_need_no_onnx_package():
    script = f"""
import sys
sys.modules["onnx"] = None
import onnxkit as ir
from onnxkit.passes import common
model = ir.from_onnx_text({MODELS["mixed types"]!r})
for each in common.CheckerPass, common.AddDefaultAttributesPass, common.ShapeInferencePass:
    each()(model)
try:
    common.CheckerPass(full_check=True)(model)
except common.onnx_checker.ValidationError as error:
    print(error.problems[0].rule)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "mixed-types\n"


def test_optimize_reports_the_errors_that_it_was_given():
    assert ir.optimize(ir.from_onnx_text(MODELS["valid"])).warnings == ()
    model = ir.from_onnx_text(text("t = Identity(x) y = Rellu(t)"))
    result = ir.optimize(model)
    assert result.modified and rules(result.warnings) == ["unknown-operator"]
    assert result.warnings == ir.check(model).errors

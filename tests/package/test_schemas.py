"""The schemas are those of onnx.defs, and an operator can be added with a rule in Python."""

import contextlib
import dataclasses
import gc
import subprocess
import sys
import weakref
from pathlib import Path

import onnx
import pytest

import onnxkit as ir
from onnxkit import schemas
from onnxkit._type_notation import parse_type
from onnxkit.passes import common

TENSOR = schemas.TypeConstraintParam.any_tensor("T")
TILE = schemas.OpSignature(
    "local",
    "Tile",
    "",
    [
        schemas.Parameter("x", TENSOR, required=True, variadic=False),
        schemas.AttributeParameter("times", ir.AttributeType.INT, False, ir.AttrInt64("times", 2)),
    ],
    [schemas.Parameter("y", TENSOR, required=True, variadic=False)],
)
USERS = [ir.infer_shapes, ir.check, ir.optimize, common.ShapeInferencePass()]


def tiled(call="local.Tile(x)", version=1):
    return ir.from_onnx_text(f"""<ir_version: 10, opset_import: ["" : 21, "local" : {version}]>
        g (float[n, 4] x) => (float[?, ?] y) {{ t = {call} y = Relu(t) }}""")


def tile_rule(context):
    rows, columns = context.shape(0, rank=2)
    context.set_output(0, [rows * context.attr("times"), columns])


def inferred(model):
    ir.infer_shapes(model)
    return model.graph[0].outputs[0].shape


@pytest.fixture(autouse=True)
def unregister():
    yield
    schemas.unregister_operator("Tile", domain="local")


def test_each_schema_is_that_of_onnx():
    def value(param):
        return param.default.value if param.default else None

    def parameter(formal, constraints):
        types = constraints.get(formal.type_str, [formal.type_str])
        option = formal.option.name
        variadic = option == "Variadic" and (formal.is_homogeneous, formal.min_arity)
        return formal.name, option != "Optional", variadic, set(map(parse_type, types))

    def own_parameter(param):
        variadic = param.variadic and (param.homogeneous, param.min_arity)
        return param.name, param.required, variadic, param.type_constraint.allowed_types

    def attribute(formal):
        default = formal.default_value
        default = ir.serde.deserialize_attribute(default).value if default.type else None
        return int(formal.type), formal.required, default

    ours = {(each.domain, each.name, each.since_version): each for each in schemas.all_schemas()}
    assert list(ours) == sorted(ours)
    for theirs in onnx.defs.get_all_schemas_with_history():
        own = ours[theirs.domain, theirs.name, theirs.since_version]
        constraints = {c.type_param_str: c.allowed_type_strs for c in theirs.type_constraints}
        for mine, formals in (own.inputs, theirs.inputs), (own.outputs, theirs.outputs):
            expected = [parameter(formal, constraints) for formal in formals]
            assert list(map(own_parameter, mine)) == expected, own.name
        attributes = {a.name: (int(a.type), a.required, value(a)) for a in own.attributes}
        assert attributes == {n: attribute(a) for n, a in theirs.attributes.items()}, own.name
        assert own.deprecated == theirs.deprecated, own.name


def test_a_schema_is_found_by_opset():
    for opset in range(1, onnx.defs.onnx_opset_version() + 1):
        expected = onnx.defs.get_schema("Reshape", opset).since_version
        assert schemas.get_schema("Reshape", opset).since_version == expected
    assert schemas.get_schema("Reshape", domain="ai.onnx").since_version == expected
    assert schemas.get_schema("Scaler", domain="ai.onnx.ml").name == "Scaler"
    for name, opset in ("Gelu", 19), ("Rellu", None), ("Relu", 1000), ("Relu", -1), ("", 1):
        assert schemas.get_schema(name, opset) is None


def test_a_rule_gives_shapes_and_the_schema_gives_types_and_checks():
    assert [problem.rule for problem in ir.check(tiled()).problems] == ["unchecked-operator"]
    schemas.register_operator(TILE, tile_rule)
    model = tiled()
    assert inferred(model) == ["2*n", 4] and model.graph[0].outputs[0].dtype == ir.DataType.FLOAT
    assert inferred(tiled("local.Tile<times = 3>(x)")) == ["3*n", 4]
    assert ir.check(model).problems == ()
    assert ir.check(tiled("local.Tile(x, x)")).errors[0].rule == "input-count"
    assert ir.check(tiled("local.Tile<times = 1.5>(x)")).errors[0].rule == "attribute-type"
    assert schemas.get_schema("Tile", domain="local").get("times").default.value == 2
    assert common.AddDefaultAttributesPass()(model).modified
    assert model.graph[0].attributes["times"].value == 2


def test_each_version_has_its_rule():
    schemas.register_operator(TILE, tile_rule)
    schemas.register_operator(
        dataclasses.replace(TILE, since_version=3), lambda c: c.set_output(0, [c.opset, 1])
    )
    assert [inferred(tiled(version=v)) for v in (2, 4)] == [["2*n", 4], [4, 1]]


def test_requirements_become_conditions_and_conflicts():
    def rule(context):
        rows, columns = context.shape(0)
        context.require_at_least(rows, 5)
        context.set_output(0, [rows, context.require_divisible(columns, context.attr("times"))])

    schemas.register_operator(TILE, rule)
    model = tiled()
    (condition,) = ir.infer_shapes(model).conditions
    assert condition.text == "n >= 5" and inferred(model) == ["n", 2]
    assert len(ir.infer_shapes(tiled("local.Tile<times = 3>(x)")).conflicts) == 1


def test_a_rule_can_name_a_size_or_say_why_it_cannot():
    schemas.register_operator(TILE, lambda c: c.set_output(0, [c.fresh_size("kept"), 4]))
    assert ir.infer_shapes(tiled()).fresh_names[0].startswith("kept")
    schemas.register_operator(TILE, lambda c: c.explain("it is a secret"))
    assert "it is a secret" in ir.infer_shapes(tiled()).gaps[0].reason


def test_a_shape_error_is_a_conflict():
    def rule(context):
        raise schemas.ShapeError("too wide\x1b")

    schemas.register_operator(TILE, rule)
    (conflict,) = ir.infer_shapes(tiled()).conflicts
    assert conflict.message.startswith("too wide") and "\x1b" not in conflict.message
    assert [problem.rule for problem in ir.check(tiled()).errors] == ["shape-conflict"]


@pytest.mark.parametrize("error", [KeyError, KeyboardInterrupt])
@pytest.mark.parametrize("user", USERS)
def test_any_other_exception_reaches_the_caller(user, error):
    def rule(context):
        raise error("mine")

    schemas.register_operator(TILE, rule)
    model = tiled()
    with pytest.raises(error, match="mine"):
        user(model)
    model.graph[0].name = "editable again"
    assert model.graph[0].outputs[0].shape is None


@pytest.mark.parametrize("user", USERS)
def test_a_rule_cannot_edit_the_model(user):
    schemas.register_operator(TILE, lambda c: c.node.graph.remove(c.node))
    model = tiled()
    with pytest.raises(RuntimeError):
        user(model)
    assert len(model.graph) == 2


def test_a_rule_that_calls_itself_ends():
    model = tiled()
    schemas.register_operator(TILE, lambda _: ir.check(model))
    with pytest.raises(RecursionError):
        ir.check(model)


def test_a_rule_that_returns_its_shape_is_told():
    schemas.register_operator(TILE, lambda c: c.shape(0))
    with pytest.raises(TypeError, match="set_output"):
        ir.infer_shapes(tiled())


def calls(context, a, b):
    for name in dir(context):
        if not name.startswith("_"):
            for arguments in (), (a,), (a, b), (0, [a, b]), (0, None, a), ([a], [b]):
                yield lambda name=name, given=arguments: getattr(context, name)(*given)
    yield lambda: context.shape(a, rank=b)


def test_a_context_is_dead_after_its_rule():
    kept = []
    schemas.register_operator(TILE, lambda c: kept.extend([c, c.node, c.shape(0)[0]]))
    ir.infer_shapes(tiled())
    gc.collect()
    context, node, rows = kept
    assert node.op_type == "Tile" and str(rows + 1) == "n + 1"
    with pytest.raises(RuntimeError, match="until its rule returns"):
        context.shape(0)
    for call in (*calls(context, 0, 1), *calls(context, "a", "b")):
        with contextlib.suppress(RuntimeError, TypeError):
            assert call() == ()  # Only broadcast() of nothing does not look at the node.


def test_wrong_arguments_in_a_rule_raise():
    wrong = [None, -1, 0, 1, 2**63 - 1, -(2**63), 2**70, "", "\udc80", 0.5, ir.symbolic.Expr("n")]
    raised = set()

    def rule(context):
        for call in (call for a in wrong for b in wrong for call in calls(context, a, b)):
            try:
                call()
            except Exception as error:
                raised.add(type(error))

    schemas.register_operator(TILE, rule)
    ir.infer_shapes(tiled())
    assert raised == {TypeError, ValueError, OverflowError, schemas.ShapeError}


@pytest.mark.parametrize(
    ("shape", "dtype"), [([-1, 4], None), ([2, 4], 999), ("ab", None), ([1.5], None)]
)
def test_an_impossible_output_is_not_stored(shape, dtype):
    schemas.register_operator(TILE, lambda c: c.set_output(0, shape, dtype))
    model = tiled()
    with contextlib.suppress(TypeError, ValueError):
        assert ir.infer_shapes(model).conflicts
    assert model.graph[0].outputs[0].shape is None


def test_unregistering_frees_the_rule():
    def rule(context):
        assert schemas.unregister_operator("Tile", domain="local")
        tile_rule(context)

    schemas.register_operator(TILE, rule)
    watch = weakref.ref(rule)
    del rule
    assert inferred(tiled()) == ["2*n", 4] and watch() is None
    assert inferred(tiled()) is None and schemas.get_schema("Tile", domain="local") is None
    assert not schemas.unregister_operator("Tile", domain="local")
    assert not schemas.unregister_operator("Relu") and schemas.get_schema("Relu")


@pytest.mark.parametrize(
    ("signature", "rule", "error"),
    [
        (dataclasses.replace(TILE, domain="", name="Relu"), None, ValueError),
        (dataclasses.replace(TILE, name=""), None, ValueError),
        (dataclasses.replace(TILE, since_version=0), None, ValueError),
        (dataclasses.replace(TILE, since_version="1"), None, TypeError),
        (TILE, "rule", TypeError),
        ("Tile", None, TypeError),
    ],
)
def test_a_wrong_registration_is_refused(signature, rule, error):
    with pytest.raises(error):
        schemas.register_operator(signature, rule)
    assert schemas.get_schema("Tile", domain="local") is None


def test_the_interpreter_exits_with_a_rule_registered_and_running():
    script = """
import threading, time
from test_schemas import TILE, ir, schemas, tiled
started, kept = threading.Event(), []
def rule(context):
    kept.append(context)
    started.set()
    while True:
        time.sleep(0.0001)
schemas.register_operator(TILE, rule)
threading.Thread(target=ir.infer_shapes, args=[tiled()], daemon=True).start()
started.wait()
"""
    script = f"import sys; sys.path.append({str(Path(__file__).parent)!r})" + script
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (0, b"")

"""`onnxkit check`, against the verdicts of onnx.checker."""

import json
import random
import re
import subprocess

import onnx
import pytest
from onnx import TensorProto

import broken_models
import samples
from program import REPOSITORY


def onnx_objection(model_or_path):
    try:
        onnx.checker.check_model(model_or_path, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError, ValueError) as error:
        return str(error)
    return None


def errors_of(onnxkit, model, path):
    done = subprocess.run(
        [onnxkit.path, "check", "--json", samples.save(model, path)],
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode in (0, 1), done.stderr
    errors = [p for p in json.loads(done.stdout)["problems"] if p["severity"] == "error"]
    assert done.returncode == bool(errors)
    return errors


def test_accepts_every_operator_case(onnxkit, operator_cases, tmp_path):
    rejected = {
        case.name: errors[0]["message"]
        for case in operator_cases
        if (errors := errors_of(onnxkit, case.model, tmp_path / "m.onnx"))
    }
    assert len(operator_cases) > 1000
    assert not rejected


@pytest.mark.parametrize("case", broken_models.CASES, ids=lambda case: case.rule)
def test_finds_the_fault(onnxkit, tmp_path, case):
    folder = tmp_path / "model"
    folder.mkdir()
    for place in (tmp_path, folder):
        (place / "data.bin").write_bytes(bytes(8))
    path = folder / "m.onnx"
    path.write_bytes(case.patch(case.model.SerializeToString()))
    assert (onnx_objection(path) is not None) == case.onnx_rejects

    done = onnxkit("check", path, "--json", status=int(case.severity == "error"))
    found = {(p["rule"], p["severity"]) for p in json.loads(done.stdout)["problems"]}
    # A cycle cannot be in order, and the node with no inputs or outputs is a custom one.
    side_effects = {"cycle": {"unsorted"}, "empty-node": {"unchecked-operator"}}.get(case.rule, ())
    assert {pair for pair in found if pair[0] not in side_effects} == {(case.rule, case.severity)}


def test_every_rule_is_documented_and_tested():
    source = (REPOSITORY / "src/analysis/check/rules.h").read_text()
    rules = dict(re.findall(r'Rule (k\w+)\{"([a-z-]+)"', source))
    assert set(re.findall(r"&(k\w+)", source)) == set(rules)
    manual = (REPOSITORY / "docs/check.md").read_text()
    assert set(re.findall(r"\| `([a-z][a-z-]+)` \|", manual)) == set(rules.values())
    only_in_memory = {"out-of-scope", "unsavable-initializer"}  # See structure_test.cpp.
    assert {case.rule for case in broken_models.CASES} | only_in_memory == set(rules.values())


def onnx_may_miss(error):
    """Its inference knows less, and it lets a list of inputs have gaps."""
    return error["category"] in ("type", "shape") or error["rule"] == "omitted-input"


def drop_attribute(model, node, rng):
    del node.attribute[rng.randrange(len(node.attribute))]


def rename_attribute(model, node, rng):
    rng.choice(node.attribute).name += "_"


def drop_input(model, node, rng):
    del node.input[-1]


def omit_input(model, node, rng):
    node.input[rng.randrange(len(node.input))] = ""


def change_type(model, node, rng):
    value = rng.choice([*model.graph.input, *model.graph.output])
    value.type.tensor_type.elem_type = rng.randint(TensorProto.FLOAT, TensorProto.BFLOAT16)


def change_opset(model, node, rng):
    entry = model.opset_import[0]
    entry.version = rng.randint(1 if entry.domain else 7, entry.version)


@pytest.mark.parametrize(
    "mutate", [drop_attribute, rename_attribute, drop_input, omit_input, change_type, change_opset]
)
def test_agrees_with_onnx_on_mutants(onnxkit, operator_cases, tmp_path, mutate):
    rng = random.Random(mutate.__name__)
    cases = [case for case in operator_cases if len(case.model.graph.node) == 1]
    cases = [case for case in cases if case.model.graph.node[0].input]
    if mutate in (drop_attribute, rename_attribute):
        cases = [case for case in cases if case.model.graph.node[0].attribute]

    disagreements = {}
    rejections = 0
    for case in rng.sample(sorted(cases, key=lambda case: case.name), 200):
        model = onnx.ModelProto()
        model.CopyFrom(case.model)
        mutate(model, model.graph.node[0], rng)
        theirs = onnx_objection(model)
        ours = errors_of(onnxkit, model, tmp_path / "m.onnx")
        rejections += bool(ours)
        # The size of a dilated pool with SAME padding is left unknown on purpose.
        if theirs and not ours and "dilations_same" not in case.name:
            disagreements[case.name] = theirs
        if not theirs and not all(map(onnx_may_miss, ours)):
            disagreements[case.name] = ours
    assert not disagreements
    assert rejections > 20


def test_lists_every_problem_with_its_place(onnxkit, tmp_path):
    model = broken_models.branching("[act] u = Rellu(x)  t = LeakyRelu<alfa = 1.0>(x)")
    path = samples.save(model, tmp_path / "m.onnx")
    report = json.loads(onnxkit("check", path, "--json", status=1).stdout)
    assert (report["valid"], report["errors"], report["warnings"]) == (False, 2, 0)
    assert report["problems"][0] == {
        "severity": "error",
        "rule": "unknown-operator",
        "category": "schema",
        "where": "graph 'g' > If node producing 'y' > then_branch",
        "op": "Rellu",
        "node": "act",
        "message": "Rellu node 'act' has an operator that ONNX does not define; "
        "did you mean 'Relu'?",
    }
    text = onnxkit("check", path, status=1).stdout
    assert "did you mean 'alpha'?" in text
    assert "then_branch [unknown-attribute]" in text
    assert text.endswith("is not valid: 2 errors\n")


def test_escapes_names(onnxkit, tmp_path):
    model = broken_models.nodes("y = Relu(x)")
    model.graph.name = model.graph.node[0].name = model.graph.node[0].op_type = "\x1b[2J"
    done = onnxkit("check", samples.save(model, tmp_path / "m.onnx"), status=1)
    assert "\x1b" not in done.stdout
    assert r"\x1b[2J" in done.stdout


def test_options_leave_rules_out(onnxkit, tmp_path):
    path = samples.save(broken_models.with_data("missing.bin"), tmp_path / "m.onnx")
    assert onnxkit("check", path, "--ignore-data").stdout.endswith("is valid\n")
    samples.save(broken_models.nodes("y = Not(x)"), path)
    onnxkit("check", path, status=1)
    onnxkit("check", path, "--no-inference")


def test_does_not_read_the_weights(onnxkit, tmp_path):
    onnxkit("check", samples.save_hollow(tmp_path / "m.onnx", 2**40), timeout=60)


def test_optimize_warns_of_what_the_input_had(onnxkit, tmp_path):
    model = broken_models.calling("b = Relu<k = 1>(a)", call="t = local.F(x)  y = local.F(t)")
    source = samples.save(model, tmp_path / "m.onnx")
    done = onnxkit("optimize", source, tmp_path / "out.onnx", "--json")
    assert [w["rule"] for w in json.loads(done.stdout)["warnings"]] == ["unknown-attribute"] * 2
    assert done.stderr.count("a fault of the input remains") == 2
    assert len(onnx.load(tmp_path / "out.onnx").functions) == 0


@pytest.mark.parametrize("case", broken_models.CASES, ids=lambda case: case.rule)
def test_optimize_never_calls_an_old_fault_new(onnxkit, tmp_path, case):
    if case.rule in ("cycle", "recursion", "data-file", "data-range"):
        pytest.skip("it cannot be sorted, inlined or loaded")
    path = tmp_path / "m.onnx"
    path.write_bytes(case.patch(case.model.SerializeToString()))
    onnxkit("optimize", path, tmp_path / "out.onnx")

"""What is folded, what is left and why, and the options of the rewriter."""

import json
import re

import numpy as np
import onnx
import pytest

from program import REPOSITORY
from rule_testing import parse


def filled(*counts):
    """Appends the input to a different ConstantOfShape of each of these sizes."""
    outputs = ", ".join(f"float[?] y{i}" for i in range(len(counts)))
    sizes = ", ".join(f"int64[1] n{i} = {{{count}}}" for i, count in enumerate(counts))
    nodes = " ".join(
        f"c{i} = ConstantOfShape<value = float[1] {{{i}}}>(n{i})  y{i} = Concat<axis = 0>(c{i}, x)"
        for i in range(len(counts))
    )
    return f"g (float[1] x) => ({outputs}) <{sizes}> {{ {nodes} }}"


def with_weights(text, **arrays):
    model = parse(text)
    for name, array in arrays.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    return model


def reasons(outcome):
    return [entry["reason"] for entry in outcome.report["rewrite"]["unfolded"]]


@pytest.mark.parametrize(
    ("counts", "options", "left"),
    [
        ([200_000], [], 0),
        ([300_000], [], 1),
        ([300_000], ["--fold-limit", "2M"], 0),
        ([100_000] * 5, [], 3),  # The limit is for the whole model.
        ([1000], ["--fold-limit", "0"], 1),
        ([4], ["--fold-limit", "0"], 0),  # Smaller than the node was.
        ([2**40], ["--fold-limit", "1G"], 1),
    ],
)
def test_growth_is_limited(optimizer, counts, options, left):
    outcome = optimizer.run(parse(filled(*counts)), *options)
    assert outcome.operators.count("ConstantOfShape") == left
    assert len(reasons(outcome)) == left
    assert all("limit" in reason for reason in reasons(outcome))


def test_packed_weights_are_sliced_but_shared_ones_are_not_copied(optimizer):
    weights = np.random.default_rng(0).standard_normal((600, 1200), np.float32)
    sliced = """g (float[2,600] x) => (float[2,600] y)
        <int64[1] a = {0}, int64[1] b = {600}, int64[1] c = {1200}, int64[1] axis = {1}> {
        u = Slice(w, a, b, axis)  v = Slice(w, b, c, axis)  h = MatMul(x, u)  y = MatMul(h, v) }"""
    assert optimizer(with_weights(sliced, w=weights)).operators == "MatMul MatMul"

    tied = """g (int64[1,2] x) => (float[1,2,600] y) {
        h = Gather(w, x)  t = Transpose(w)  y = MatMul(h, t) }"""
    outcome = optimizer(with_weights(tied, w=weights))
    assert outcome.operators == "Gather Transpose MatMul"
    assert "2880000 bytes" in reasons(outcome)[0]


@pytest.mark.parametrize(
    ("dtype", "options", "reason"),
    [
        (np.int8, ["--fold-limit", "1G"], "quantized weights stay quantized"),
        (np.float16, [], "weights stay in 16 bits unless a limit is given"),
        (np.float16, ["--fold-limit", "1M"], None),
    ],
)
def test_narrow_weights_stay_narrow(optimizer, dtype, options, reason):
    text = "g (float[2,64] x) => (float[2,64] y) { f = Cast<to = 1>(w)  y = MatMul(x, f) }"
    weights = np.random.default_rng(0).integers(-9, 9, (64, 64)).astype(dtype)
    assert reasons(optimizer(with_weights(text, w=weights), *options)) == [reason] * bool(reason)


@pytest.mark.parametrize(("size", "left"), [(1 << 56, ""), (1 << 62, "Neg")])
def test_an_empty_result_is_folded_if_a_tensor_can_have_its_shape(optimizer, size, left):
    model = parse(f"g (float[0,{size}] x) => (float[0,{size}] y) {{ y = Neg(x) }}")
    assert optimizer.run(model).operators == left


def test_the_report_says_what_is_left_and_why(optimizer, onnxkit, tmp_path):
    text = """g () => (float[1] r, int64[1] q) <float[1] c = {1}, int64[1] zero = {0}> {
        r = RandomNormalLike(c)  q = Div(zero, zero) }"""
    random, division = optimizer.run(parse(text)).report["rewrite"]["unfolded"]
    assert random == {"node": "RandomNormalLike node producing 'r'", "reason": "it is random"}
    assert "zero" in division["reason"]
    shown = onnxkit("optimize", tmp_path / "in.onnx", tmp_path / "shown.onnx")
    assert "it is random" in shown.stdout + shown.stderr


@pytest.mark.parametrize("header", ["", '<ir_version: 3, opset_import: ["" : 8]>'])
def test_a_constant_output_keeps_its_name(optimizer, header):
    text = f"""{header} g (float[3] x) => (float[2] y, float[2] z, int64[1] n) {{
        c = Constant<value = float[2] {{1, 2}}>()  y = Neg(c)  z = Neg(c)  n = Shape(x) }}"""
    assert set(optimizer(text).operators.split()) <= {"Identity"}


CHAIN = """g (float[2] x) => (float[2] y) <float[2] c = {1, 2}> {
    a = Exp(c)  b = Sin(a)  d = Cos(b)  y = Add(x, d) }"""


@pytest.mark.parametrize(
    ("count", "left"), [(0, "Exp Sin Cos Add"), (1, "Sin Cos Add"), (2, "Cos Add")]
)
def test_rewriting_can_stop_early(optimizer, count, left):
    outcome = optimizer(CHAIN, "--max-rewrites", count)
    assert outcome.operators == left
    last = outcome.report["rewrite"]["last"]
    assert (last and last["rule"]) == ("fold-constants" if count else None)


def test_each_rule_can_be_switched_off(optimizer, onnxkit, tmp_path):
    assert optimizer(CHAIN, "--skip", "fold-constants").operators == "Exp Sin Cos Add"
    names = [
        rule["name"]
        for rule in json.loads(onnxkit("optimize", "--list-rules", "--json").stdout)["rules"]
    ]
    assert optimizer(CHAIN, "--skip", ",".join(names)).rules == set()
    failed = onnxkit(
        "optimize", tmp_path / "in.onnx", tmp_path / "x.onnx", "--skip", "fold-size", status=2
    )
    assert "did you mean 'fold-sizes'?" in failed.stderr


def test_the_manual_lists_every_rule(onnxkit):
    rules = json.loads(onnxkit("optimize", "--list-rules", "--json").stdout)["rules"]
    rows = re.findall(
        r"^\| `([a-z-]+)` \|", (REPOSITORY / "docs/rules.md").read_text(), re.MULTILINE
    )
    assert sorted(rows) == sorted(rule["name"] for rule in rules)


def test_no_rounding_changes_in_front_of_a_quantizer(optimizer):
    text = """g (float[N,2] x) => (uint8[N,2] y) <float[2,2] w = {1, 2, 3, 4}, float c = {0.3}> {
        m = MatMul(x, w)  a = Mul(m, c)  y, scale, zero = DynamicQuantizeLinear(a) }"""
    assert optimizer(text).operators == "MatMul Mul DynamicQuantizeLinear"
    enabled = optimizer.run(parse(text), "--enable", "fold-scalar-scale")
    assert enabled.operators == "MatMul DynamicQuantizeLinear"

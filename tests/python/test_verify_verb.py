"""`onnxkit verify` and `onnxkit optimize --verify`."""

import json
import os

import numpy as np
import onnx
import pytest

PLAIN = "(float[n,4] x) => (float[n,4] y)"
HEADER = '<ir_version: 10, opset_import: ["": 21, "local": 1]>\n'
CALLED = '<domain: "local", opset_import: ["": 21]> f (p) => (q) {{ q = {}(p) }}'


def graph(body, signature=PLAIN, constants=""):
    return f"{signature} {f'<{constants}>' if constants else ''} {{ {body} }}"


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / f"{name}.onnx"
        onnx.save(onnx.parser.parse_model(f"{HEADER}g {text}"), path)
        return path

    return write


@pytest.fixture
def verify(onnxkit, write):
    def verify(first, second, *options, status=0):
        done = onnxkit(
            "verify", write("a", first), write("b", second), "--json", *options, status=status
        )
        report = json.loads(done.stdout)["verification"]
        assert report["same"] == (status == 0)
        return report

    return verify


def scaled(factor):
    return graph(
        "a = Sin(x) [scale] b = Mul(a, w) y = Tanh(b)",
        constants=f"float[4] w = {{1.5, {factor}, 0.5, 0.25}}",
    )


def test_equal_results_agree_at_several_sizes(verify):
    report = verify(graph("y = Add(x, x)"), graph("y = Mul(x, c)", constants="float c = {2}"))
    assert len({run["sizes"] for run in report["runs"]}) == 3
    assert report["compared_values"] and not report["not_compared"] and not report["notes"]


def test_one_percent_of_one_weight_is_found(onnxkit, write):
    text = onnxkit("verify", write("a", scaled(1.0)), write("b", scaled(1.01)), status=1).stdout
    rows = [" ".join(line.split()) for line in text.splitlines()]
    assert "First to diverge b" in rows
    assert "In the second model Mul node 'scale'" in rows
    assert "Constant that differs w" in rows
    assert rows[-1] == "The models differ."


def test_tolerances_can_be_set(verify, onnxkit):
    verify(scaled(1.0), scaled(1.01), "--rtol", "0.02")
    verify(scaled(1.0), scaled(1.01), "--atol", "0.02")
    assert "initializer 'w'" in verify(scaled(1.0), scaled(1.00001))["notes"][0]
    verify(scaled(1.0), scaled(1.00001), "--rtol", "0", "--atol", "0", status=1)
    for bad in ("-1", "nan", "1x"):
        assert "--rtol" in onnxkit("verify", "a", "b", f"--rtol={bad}", status=2).stderr


def test_float16_in_either_model_widens_the_tolerance(verify):
    half = graph("h = Cast<to = 10>(x) y = Cast<to = 1>(h)")
    assert verify(graph("y = Identity(x)"), half)["compared_values"]
    assert verify(half, graph("y = Identity(x)"))["compared_values"]


@pytest.mark.parametrize(
    ("signature", "constants", "message"),
    [
        ("(float[m,4] x, float[4] w) => (float[m,4] y)", "", "float[m,4] in the second"),
        ("(float[4] w, float[n,4] x) => (float[n,4] y)", "", "inputs are in another order"),
        ("(float[n,4] x, float[4] w) => (float[?,4] y)", "", "output 'y' is float[n,4]"),
        ("(float[n,4] x, float[4] w, float k) => (float[n,4] y)", "", "second model has input 'k'"),
        (PLAIN, "float[4] w = {1, 2, 3, 4}", "only the first model has input 'w'"),
        ("(float[n,4] x, float[4] w = {1, 2, 3, 4}) => (float[n,4] y)", "", "has a default only"),
    ],
)
def test_interfaces_differ(verify, signature, constants, message):
    first = graph("y = Add(x, w)", "(float[n,4] x, float[4] w) => (float[n,4] y)")
    report = verify(first, graph("y = Add(x, w)", signature, constants), status=1)
    assert message in "\n".join(report["interface_differences"])


def test_a_default_is_compared_by_content(verify):
    first, second = (
        graph("y = Neg(x)", f"(float[n,4] x, float w = {{{w}}}) => (float[n,4] y)") for w in (1, 2)
    )
    report = verify(first, second, status=1)
    assert report["interface_differences"] == ["input 'w' has another default"]


def test_a_model_that_pins_sizes_is_compared_at_them(verify):
    pinned = graph("y = Neg(x)", "(float[13,4] x) => (float[13,4] y)")
    report = verify(graph("y = Neg(x)"), pinned)
    assert report["compared_values"] and "float[13,4] in the second" in report["notes"][0]
    verify(pinned, graph("y = Neg(x)"), status=1)


def test_a_size_at_which_a_model_fails(verify, onnxkit, write, tmp_path):
    free = graph("y = Neg(x)")
    size = int(verify(free, free)["runs"][0]["sizes"].removeprefix("n="))
    # It reads past the end at that size alone, in a way that inference cannot foresee.
    picky = graph(
        "s = Shape<end = 1>(x) f = Cast<to = 1>(s) d = Sub(f, size) e = Cos(d) "
        "i = Cast<to = 7>(e) g = Gather(zero, i) y = Sub(g, x)",
        constants=f"float size = {{{size}}}, float[1] zero = {{0}}",
    )
    report = verify(free, picky, status=1)
    assert [run["failure"] is not None for run in report["runs"]] == [True, False, False]
    report = verify(picky, free)
    assert len(report["runs"]) == 2
    assert f"the first model fails at n={size}" in report["not_compared"][0]

    np.savez(tmp_path / "in.npz", x=np.ones((size, 4), np.float32))
    models = write("a", picky), write("b", free)
    done = onnxkit("verify", *models, "--inputs", tmp_path / "in.npz", status=2)
    assert "nothing can be compared" in done.stderr


def test_given_inputs_are_used(verify, tmp_path):
    clipped = graph("y = Min(x, top)", constants="float top = {1000}")
    verify(graph("y = Identity(x)"), clipped)
    np.savez(tmp_path / "in.npz", x=np.full((7, 4), 2000, np.float32))
    report = verify(graph("y = Identity(x)"), clipped, "--inputs", tmp_path / "in.npz", status=1)
    assert [run["sizes"] for run in report["runs"]] == ["n=7"]


def in_branch(op):
    branch = f"b () => (float[n,4] r) {{ r = {op}(a) }}"
    return f"[holder] h = If<then_branch = {branch}, else_branch = {branch}>(yes)"


def held(op, kind):
    if kind == "branch":
        return graph(f"a = Sin(x) {in_branch(op)} y = Neg(h)", constants="bool yes = {1}")
    return graph("a = Sin(x) [holder] h = local.f(a) y = Neg(h)") + CALLED.format(op)


@pytest.mark.parametrize("kind", ["branch", "function"])
def test_a_difference_inside_is_put_down_to_the_holder(verify, kind):
    divergence = verify(held("Tanh", kind), held("Atan", kind), status=1)["divergence"]
    assert "'holder'" in divergence["first_node"] and "'holder'" in divergence["second_node"]


def dropout(training):
    constants = f"float half = {{0.5}}, bool mode = {{{training}}}"
    return graph("y = Dropout(x, half, mode)", constants=constants)


@pytest.mark.parametrize(
    "model", [held("RandomNormalLike", "branch"), held("RandomNormalLike", "function"), dropout(1)]
)
def test_random_outputs_are_not_compared_by_value(onnxkit, write, model):
    done = onnxkit("verify", write("a", model), write("b", graph("y = Neg(x)")))
    assert "NO VALUES WERE COMPARED" in done.stdout and "no output could be" in done.stderr
    assert "only its type and shape were compared" in done.stdout


@pytest.mark.parametrize(
    ("body", "output"),
    [
        ("a = Exp(x) b = Neg(a) c = Log(b) y = {}(c)", "float[n,4] y"),
        ("a = Sub(x, x) b = NonZero(a) y = {}(b)", "int64[2,?] y"),
    ],
)
def test_outputs_without_content_are_no_evidence(onnxkit, write, body, output):
    signature = f"(float[n,4] x) => ({output})"
    first, second = (write(op, graph(body.format(op), signature)) for op in ("Abs", "Neg"))
    done = onnxkit("verify", first, second)
    assert "NO VALUES WERE COMPARED" in done.stdout and "no output could be" in done.stderr
    assert "empty or all NaN" in done.stdout


def test_a_mask_that_is_ignored_is_found(verify):
    signature = "(float[n,s] x, int64[n,s] attention_mask) => (float[n,s] y)"
    masked = graph("m = Cast<to = 1>(attention_mask) y = Mul(x, m)", signature)
    report = verify(masked, graph("y = Identity(x)", signature), status=1)
    assert [run["outputs"][0]["agrees"] for run in report["runs"]] == [True, False, True]


def test_a_widened_tolerance_is_reported(verify):
    rounded = graph("a = Cast<to = 10>(x) y = Cast<to = 1>(a)")
    (note,) = verify(graph("y = Identity(x)"), rounded)["notes"]
    assert "float16, which the second model uses" in note
    half = graph("y = Neg(x)", "(float16[n,4] x) => (float16[n,4] y)")
    assert not verify(half, half)["notes"]


def test_what_is_not_random_is_still_compared(verify):
    verify(dropout(0), graph("y = Neg(x)"), status=1)

    def model(op, axis=0):
        return graph(
            f"r = RandomNormalLike(x) s = Shape(r) y = {op}(s) z = Concat<axis = {axis}>(r, r) "
            "p = Relu(r) k = NonZero(p)",
            "(float[n,4] x) => (int64[2] y, float[?,?] z, int64[2,?] k)",
        )

    report = verify(model("Neg"), model("Neg"))
    assert [output["by_value"] for output in report["runs"][0]["outputs"]] == [True, False, False]
    assert report["not_compared"][1].endswith("only its type was compared")
    assert verify(model("Neg"), model("Abs"), status=1)["divergence"]["value"]["name"] == "y"
    assert verify(model("Neg"), model("Neg", 1), status=1)["divergence"]["value"]["name"] == "z"


def chaotic(second_step, last="Identity"):
    return graph(
        f"a = Mul(x, p) {second_step} s = Sin(b) y = {last}(s)",
        constants="float p = {1234.567}, float q = {7654.321}",
    )


def test_a_sensitive_model_is_not_blamed_on_the_change(verify):
    first = chaotic("b = Mul(a, q)")
    reordered = "c = Mul(x, q) b = Mul(c, p)"
    report = verify(first, chaotic(reordered), "--dim", "n=64")
    assert not report["compared_values"] and "last bit" in report["not_compared"][0]
    verify(first, chaotic(reordered), "--dim", "n=64", "--rtol", "1e-4", status=1)
    verify(first, chaotic(reordered, "Reciprocal"), "--dim", "n=64", status=1)


REDUNDANT = graph("a = Transpose(x) b = Transpose(a) y = Tanh(b)")


@pytest.mark.parametrize("options", [[], ["--dim", "n=3"], ["--input-shape", "x:5,4"]])
def test_optimize_writes_what_it_would_without_verifying(onnxkit, write, tmp_path, options):
    source, plain, verified = write("a", REDUNDANT), tmp_path / "p.onnx", tmp_path / "v.onnx"
    onnxkit("optimize", source, plain, *options)
    done = onnxkit("optimize", source, verified, "--verify", "--json", *options)
    report = json.loads(done.stdout)["verification"]
    assert report["same"] and report["compared_values"]
    assert len({run["sizes"] for run in report["runs"]}) == (1 if options else 3)
    assert verified.read_bytes() == plain.read_bytes()


def test_optimize_may_change_the_interface_on_request(onnxkit, write, tmp_path):
    source = write("a", scaled(1.0))
    passes = "--passes=add-initializers-to-inputs"
    assert "agree" in onnxkit("optimize", source, tmp_path / "o.onnx", "--verify", passes).stdout


def test_optimize_writes_nothing_on_a_difference(onnxkit, write, tmp_path):
    body = "a = Transpose(x) b = Transpose(a) c = Mul(b, p) [second] d = Mul(c, q) y = Neg(d)"
    source = write("a", graph(body, constants="float p = {1.1}, float q = {1.7}"))
    command = "optimize", source, tmp_path / "o.onnx", "--verify", "--rtol=0", "--atol=0"
    done = onnxkit(*command, "--json", status=1)
    culprit = json.loads(done.stdout)["culprit"]
    assert culprit["rewrite"] > 1 and "'second'" in culprit["node"]
    assert f"--skip {culprit['name']}" in done.stderr
    assert list(tmp_path.iterdir()) == [source]
    onnxkit(*command, "--max-rewrites", culprit["rewrite"] - 1)


def test_optimize_names_a_pass(onnxkit, write, tmp_path):
    """It corrects the declaration of an output, which is a change of the interface."""
    source = write("a", graph("a = Identity(x) y = Neg(a)", "(float[n,4] x) => (float[n,5] y)"))
    options = "--verify", "--passes=eliminate-identities,infer-shapes,clear-metadata", "--json"
    done = onnxkit("optimize", source, tmp_path / "o.onnx", *options, status=1)
    culprit = json.loads(done.stdout)["culprit"]
    assert culprit == {"name": "infer-shapes", "rewrite": None, "node": None}


def test_optimize_looks_for_the_runtime_first(onnxkit, tmp_path):
    env = os.environ | {"ONNXKIT_ORT_LIBRARY": str(tmp_path / "none.so")}
    files = tmp_path / "missing.onnx", tmp_path / "o.onnx"
    done = onnxkit("optimize", *files, "--verify", env=env, status=2)
    assert "pip install onnxruntime" in done.stderr and "missing.onnx" not in done.stderr
    assert "--verify" in onnxkit("optimize", *files, "--rtol=1", status=2).stderr


@pytest.mark.parametrize("is_half_first", [False, True])
def test_a_change_of_precision_is_followed_to_where_the_numbers_part(verify, is_half_first):
    body = "a = Sin({}) b = Mul(a, k) [large] c = Mul(b, k) {} = Concat<axis=0>(c, c)"
    ports = "(float[n,4] x) => (float[m,4] y)"
    full = graph(body.format("x", "y"), ports, constants="float k = {1024}")
    half = graph(
        f"h = Cast<to=10>(x) {body.format('h', 'd')} y = Cast<to=1>(d)",
        ports,
        constants="float16 k = {25600}",  # The bits of 1024.
    )
    models = [half, full] if is_half_first else [full, half]
    divergence = verify(*models, status=1)["divergence"]
    assert divergence["second_node"] == "Mul node 'large'" and divergence["constant"] is None
    assert "inf" in divergence["value"]["detail"]


def test_added_casts_are_not_blamed_though_every_name_differs(verify):
    second = """h = Cast<to=10>(x) p = Sin(h) f = Cast<to=1>(p) q = Exp(f) [wrong] r = Neg(q)
        y = Tanh(r)"""
    report = verify(graph("a = Sin(x) b = Exp(a) c = Abs(b) y = Tanh(c)"), graph(second), status=1)
    assert report["divergence"]["second_node"] == "Neg node 'wrong'"

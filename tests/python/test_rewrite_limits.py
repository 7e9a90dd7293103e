"""What holds for all rules: the result loads, and a small file gives a small file."""

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from rule_testing import parse

SIZES = "s = Shape(x) k = Div(s, one)"
UNTAKEN = [{"x": np.ones((2, 3), np.float32), "c": np.array(False)}]
# The default limit, the slack for parameters, and the largest of those.
MOST_GROWTH = 2_500_000


@pytest.mark.parametrize(
    ("before", "branch"),
    [
        ("", f"{SIZES} z = Reshape(x, k) p = MatMul(z, z)"),
        (f"{SIZES} z = Reshape(x, k)", "p = MatMul(z, z)"),
        (SIZES, "m = Add(k, one) z = ConstantOfShape(m) p = Add(x, z)"),
        (SIZES, "m = Add(k, one) p = Expand(x, m)"),
        (
            f"{SIZES} z = Reshape(x, k)",
            """p = Loop(two, c, z) <body = f (int64 i, bool on, float[?,?] v) => (bool go, w) {
                go = Identity(on) t = MatMul(v, v) w = Sin(t)
            }>""",
        ),
    ],
)
def test_a_branch_that_cannot_run_keeps_the_model_loadable(optimizer, before, branch):
    model = f"""g (float[2,3] x, bool c) => (float[?,?] y)
        <int64[1] one = {{1}}, int64 two = {{2}}> {{
        {before}
        y = If(c) <then_branch = a () => (float[?,?] p) {{ {branch} }},
                   else_branch = b () => (float[?,?] q) {{ n = Neg(x) o = Neg(n) q = Sin(o) }}>
    }}"""
    assert optimizer(model, feeds=UNTAKEN).operators.endswith("[Sin]")


def test_a_false_shape_of_a_branch_output_is_dropped(optimizer):
    model = f"""g (float[2,3] x, bool c) => (float[?,?] y) <int64[1] one = {{1}}> {{
        {SIZES}
        y = If(c) <then_branch = a () => (float[5,5] p) {{ p = ConstantOfShape(k) }},
                   else_branch = b () => (float[?,?] q) {{ q = Neg(x) }}>
    }}"""
    assert optimizer(model, feeds=UNTAKEN).operators == "If[][Neg]"


def test_a_constant_output_with_a_false_shape_is_no_initializer(optimizer):
    model = parse(f"""g (float[2,3] x) => (float[5,5] y) <int64[1] one = {{1}}> {{
        {SIZES} y = ConstantOfShape(k)
    }}""")
    outcome = optimizer.run(model)
    assert outcome.operators == "Identity"
    assert outcome.model.graph.output == model.graph.output


@pytest.mark.parametrize(("opset", "last"), [(19, "Reshape"), (21, "Unsqueeze")])
def test_a_new_node_takes_its_type_in_the_opset(optimizer, opset, last):
    model = """g (float8e4m3fn[n,3] x) => (float8e4m3fn[n,3,1] y) <int64[1] one = {1}> {
        s = Shape(x) k = Concat<axis = 0>(s, one) y = Reshape(x, k)
    }"""
    outcome = optimizer.run(parse(model, opset))
    onnx.checker.check_model(outcome.model, full_check=True)
    assert outcome.operators.endswith(last)


def test_no_rule_calls_a_function_that_has_an_operators_name(optimizer):
    model = parse("""g (float[2,2] x) => (float[2,2] y, float[2,2] z) {
        m = MatMul(x, x) y = Add(m, x) z = Gemm(x, x, x)
    }
    <domain: "", opset_import: ["" : 18]> Gemm (a, b, c) => (d) { d = Sum(a, b, c) }""")
    assert optimizer.run(model, "--skip", "inline-functions").operators == "MatMul Add Gemm"


@pytest.mark.parametrize("layer", ["Gemm(x, w, b)", "LayerNormalization(x, b, b)"])
@pytest.mark.parametrize(
    "rest", ["a = Add(r, big) y = Sub(a, big)", "a = Add(r, tiny) y = Sign(a)"]
)
def test_a_bias_takes_no_shift_that_rounds_or_guards(optimizer, layer, rest):
    model = f"""g (float[4,2] x) => (float[4,2] y)
        <float[2,2] w = {{1,2,3,4}}, float[2] b = {{0.3,0.4}}, float big = {{12582912}},
         float tiny = {{1e-10}}> {{ r = {layer} {rest} }}"""
    assert len(optimizer(model).model.graph.node) == 3


@pytest.mark.parametrize(
    "nodes", ["p = MatMul(x, w) y = Mul(p, s)", "p = Mul(x, s) y = MatMul(p, w)"]
)
def test_a_factor_makes_no_weight_infinite(optimizer, nodes):
    model = f"""g (float[1,1,2] x) => (float[1,1,1] y)
        <float s = {{8}}, float[2,1] w = {{-3e38, 1}}> {{ {nodes} }}"""
    optimizer(model, feeds=[{"x": np.array([[[0, 1]]], np.float32)}])


def repeated(count, inputs, nodes, constants=""):
    """Copies of the texts, with each # numbered. Each gives y#, and may read w."""

    def copies(text, separator):
        return separator.join(text.replace("#", str(i)) for i in range(count) if text)

    model = parse(
        f"g ({copies(inputs, ',')}) => ({copies('float[] y#', ',')}) "
        f"<{copies(constants, ',')}> {{ {copies(nodes, ' ')} }}"
    )
    weights = np.arange(100_000, dtype=np.float32)
    model.graph.initializer.append(numpy_helper.from_array(weights, "w"))
    return model


def with_sparse(text):
    model = parse(text)
    values = numpy_helper.from_array(np.ones(1, np.float32), "w")
    indices = numpy_helper.from_array(np.zeros(1, np.int64))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, indices, [2000, 2000]))
    return model


GROWING = {
    "outputs": lambda: repeated(30, "", "y# = Identity(w)"),
    "folded outputs": lambda: repeated(30, "", "y# = Neg(w)"),
    "branch outputs": lambda: repeated(
        30,
        "bool c#, float[n] x#",
        """y# = If(c#) <then_branch = a () => (float[?] p#) { p# = Identity(w) },
                        else_branch = b () => (float[?] q#) { q# = Neg(x#) }>""",
    ),
    "biases": lambda: repeated(
        30,
        "float[1,1,1] x#, float[100000,1,1] k#",
        "r# = Conv(x#, k#) y# = Add(r#, c#)",
        "float c# = {1.#1}",
    ),
    "joined parts": lambda: parse(
        f"g (float[1] x) => (float[?] y) <int64[1] s = {{4096}}> "
        f"{{ c = ConstantOfShape(s) y = Concat<axis = 0>(x{', c' * 500}) }}"
    ),
    "sparse output": lambda: with_sparse("g () => (float[?,?] y) { y = Identity(w) }"),
    "sparse weights": lambda: with_sparse(
        """g (float[1,2,2000] x) => (float[?,?,?] y) <float s = {3}> {
            m = MatMul(x, w) y = Mul(m, s)
        }"""
    ),
}


@pytest.mark.parametrize("kind", GROWING)
def test_the_limit_on_growth_bounds_the_file(optimizer, kind):
    model = GROWING[kind]()
    assert optimizer.run(model).model.ByteSize() < model.ByteSize() + MOST_GROWTH


def test_the_work_of_many_folds_is_limited(optimizer):
    # Each shares its input's bytes, so the test is quick.
    chain = " ".join(f"v{i + 1} = Reshape(v{i}, {'ab'[i % 2]})" for i in range(1000))
    model = parse(f"""g () => (float[?] y) <int64[1] b = {{200000}}, int64[2] a = {{2, 100000}}> {{
        v0 = ConstantOfShape(b) {chain} y = Sin(v1000)
    }}""")
    outcome = optimizer.run(model, "--skip", "merge-reshapes", "--skip", "cancel-reshapes")
    assert "limit on work" in str(outcome.report["rewrite"])


def unfolded_reasons(outcome):
    return [entry["reason"] for entry in outcome.report["rewrite"]["unfolded"]]


def test_the_steps_of_every_kernel_count_as_work(optimizer):
    # Each announces half of all the steps, and then gives up at its first number.
    pools = " ".join(f"y{i} = MaxPool<kernel_shape = [{90 + i}, 90]>(w)" for i in range(4))
    model = parse(f"""g () => ({",".join(f"float[] y{i}" for i in range(4))})
        <int64[4] s = {{1, 1, 160, 160}}> {{
        w = ConstantOfShape<value = float[1] {{inf}}>(s) {pools}
    }}""")
    assert "too long" in unfolded_reasons(optimizer.run(model))[-1]


@pytest.mark.parametrize(
    ("options", "offsets", "folds"),
    [
        ((), [], False),
        (("--fold-limit", "16M"), [], True),
        ((), [i << 20 for i in range(12)], True),
        ((), [0] * 12, False),
    ],
)
def test_a_folds_memory_follows_the_limit_and_the_real_weights(
    optimizer, tmp_path, options, offsets, folds
):
    # The kernel loads and widens each factor, 600 MB in all. The empty one leaves nothing to add.
    model = parse(f"""g () => (float[] y) <int64[1] s = {{125000}}, float[0] none = {{}}> {{
        w = ConstantOfShape(s) y = Einsum<equation = "{"a," * 400}b->">({"w," * 400}none)
    }}""")
    (tmp_path / "data").write_bytes(bytes(max(offsets, default=0) + (1 << 20)))
    for i, offset in enumerate(offsets):
        weights = model.graph.initializer.add(name=f"far{i}", dims=[1 << 20])
        weights.data_type, weights.data_location = weights.UINT8, weights.EXTERNAL
        for key, value in {"location": "data", "offset": offset, "length": 1 << 20}.items():
            weights.external_data.add(key=key, value=str(value))
        model.graph.output.append(helper.make_tensor_value_info(f"far{i}", weights.UINT8, None))
    reasons = unfolded_reasons(optimizer.run(model, *options))
    assert reasons == ([] if folds else ["computing it would take too much memory"])


def test_constants_leave_the_inputs_before_ir_version_4(optimizer):
    count = range(40)
    model = f"""<ir_version: 3, opset_import: ["" : 8]>
    g (float[1] v0, {",".join(f"float[1] c{i}" for i in count)}) => (float[1] v40)
        <{",".join(f"float[1] c{i} = {{{i + 2}}}" for i in count)}> {{
        {" ".join(f"n{i} = Neg(c{i}) v{i + 1} = PRelu(v{i}, n{i})" for i in count)}
    }}"""
    graph = optimizer(model).model.graph
    assert len(graph.node) == len(graph.initializer) == len(graph.input) - 1 == len(count)


def test_a_node_does_not_become_several_copies(optimizer):
    model = """g (float[2] a, float[3] b) => (float[2] y, float[3] z) <int64[2] sizes = {2, 3}> {
        joined = Concat<axis = 0>(a, b)  y, z = Split(joined, sizes) }"""
    assert optimizer(model).operators == "Concat Split"

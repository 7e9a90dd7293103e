"""The rules on casts, neutral operands, bounds, constant chains and scales."""

import re

import numpy as np
import onnx
import pytest

from rule_testing import parse

SPECIAL = [np.nan, np.inf, -np.inf, -7, -0.5, 0, 0.5, 3, 7]
SPECIAL_FEEDS = [{"x": np.array(SPECIAL, np.float32)}]


def graph(body, inputs="float[N,4] x", outputs="float[?,?] z", constants="", opset=18, **weights):
    """Each keyword is a random float initializer of that shape. `#2.5` is a float constant."""
    declared = [constants] if constants else []
    for index, number in enumerate(dict.fromkeys(re.findall(r"#([-\w.]+)", body))):
        declared.append(f"float number{index} = {{{number}}}")
        body = re.sub(rf"#{re.escape(number)}(?![-\w.])", f"number{index}", body)
    listed = f"<{', '.join(declared)}>" if declared else ""
    model = parse(f"g ({inputs}) => ({outputs}) {listed} {{ {body} }}", opset)
    rng = np.random.default_rng(1)
    for name, shape in weights.items():
        values = rng.uniform(0.5, 1.5, shape) * rng.choice([-1, 1], shape)
        model.graph.initializer.append(onnx.numpy_helper.from_array(values.astype("f"), name))
    return model


def check(optimizer, rule, model, operators, *options, **keywords):
    """The rule applies and leaves those operators or, for None, declines."""
    if operators is None:
        return optimizer.declines(rule, model, *options, **keywords)
    return optimizer.applies(rule, model, operators, *options, **keywords)


def cast(to, value):
    return f"Cast<to = {getattr(onnx.TensorProto, to.upper())}>({value})"


def test_a_cast_to_the_same_type_goes(optimizer):
    optimizer.applies("remove-noop-casts", graph(f"a = {cast('float', 'x')} z = Sin(a)"), "Sin")


def test_cast_like_keeps_its_attributes(optimizer):
    body = f"like = {cast('float8e4m3fn', 'x')} big = Exp(x) a = CastLike<saturate = 0>(big, like)"
    model = graph(f"{body} z = {cast('float', 'a')}", opset=19)
    feeds = [{"x": np.array([[0, 1, 7, 9]], np.float32)}]
    optimizer.applies("resolve-cast-like", model, "Exp Cast Cast", feeds=feeds)


@pytest.mark.parametrize(
    ("types", "operators"),
    [
        ("float16 float double", "Cast"),
        ("bool int64 float", "Cast"),
        ("int64 int32 uint8", "Cast"),
        ("int32 double int64", "Cast"),
        ("int64 float bool", "Cast"),
        ("float double float", "Identity"),
        ("float float16 float", None),
        ("float16 bfloat16 float", None),
        ("float int32 bool", None),
        ("int32 float int32", None),
        ("int32 double uint8", None),
        ("int8 uint32 int64", None),
        ("int64 int32 int64", None),
        ("int64 int8 bool", None),
        ("int8 bool int8", None),
    ],
)
def test_casts_merge_if_the_middle_loses_nothing(optimizer, types, operators):
    first, middle, last = types.split()
    body = f"a = {cast(middle, 'x')} z = {cast(last, 'a')}"
    check(optimizer, "merge-casts", graph(body, f"{first}[N] x", f"{last}[N] z"), operators)


FILLED = "s = Shape(x) one = ConstantOfShape<value = float[1] {1}>(s)"
BOTH = "float[N,4] x, float[M,4] y"


@pytest.mark.parametrize(
    ("rule", "body", "operators"),
    [
        ("remove-neutral-operand", "a = Add(#0, x) b = Sub(a, #0) z = Sin(b)", "Sin"),
        ("remove-neutral-operand", "a = Mul(#1, x) b = Div(a, #1) z = Pow(b, #1)", "Identity"),
        ("remove-neutral-operand", "a = Sum(x) b = Mean(a) c = Max(b, b) z = Sin(c)", "Sin"),
        ("remove-neutral-operand", f"{FILLED} a = Mul(x, one) z = Sin(a)", "Sin"),
        ("remove-neutral-operand", "s = Shape(x) o = Expand(#0, s) z = Add(o, x)", "Identity"),
        ("remove-neutral-operand", f"{FILLED} z = Mul(y, one)", None),
        ("remove-neutral-operand", "r = Relu(x) n = Neg(r) a = Sum(n, #0) z = Reciprocal(a)", None),
        ("remove-neutral-operand", "a = Sub(#0, x) b = Div(#1, a) z = Pow(#1, b)", None),
        ("remove-repeated-operator", "a = Neg(x) b = Neg(a) z = Sin(b)", "Sin"),
        ("remove-repeated-operator", "a = Neg(x) b = Abs(a) c = Relu(b) z = Abs(c)", "Abs"),
        ("remove-repeated-operator", "a = Ceil(x) b = Floor(a) z = Round(b)", "Ceil"),
        ("remove-repeated-operator", "a = Floor(x) b = Sign(a) z = Relu(b)", None),
        ("absorb-negation", "a = Neg(y) z = Add(a, x)", "Sub"),
        ("absorb-negation", "a = Neg(y) z = Sub(x, a)", "Add"),
        ("absorb-negation", "a = Neg(y) z = Sub(a, x)", None),
        ("absorb-reciprocal", "a = Reciprocal(y) z = Mul(a, x)", "Div"),
        ("absorb-reciprocal", "a = Div(#1, y) z = Mul(x, a)", "Div"),
        ("absorb-reciprocal", "a = Div(#2, y) z = Mul(x, a)", None),
        ("absorb-reciprocal", "a = Reciprocal(y) b = Mul(x, a) z = Add(a, b)", None),
        ("absorb-not", "c = Less(x, y) d = Not(c) z = Where(d, x, y)", "Less Where"),
        ("settle-where", "c = IsNaN(x) z = Where(c, x, x)", "Identity"),
        ("settle-where", "c = IsNaN(y) z = Where(c, x, x)", None),
        ("settle-where", "c = Less(#2, #1) z = Where(c, #5, x)", "Identity"),
        ("settle-where", "c = Less(#2, #1) z = Where(c, y, x)", None),
        ("settle-logic", "z = Mul(x, #0)", None),
        ("remove-dropout", "a, mask = Dropout(x, #0.5) z = Sin(a)", "Sin"),
        ("remove-dropout", "a, mask = Dropout(x) z = Where(mask, a, y)", None),
        ("remove-dropout", "t = Less(#0, #1) a = Dropout(x, #0, t) z = Sin(a)", "Sin"),
        ("merge-factors", "a = Mul(#3, x) b = Div(a, #7) z = Mul(b, #2)", "Mul"),
        ("merge-factors", "a = Div(x, #3) z = Div(a, #7)", "Div"),
        ("merge-factors", "a = Div(x, #3) z = Mul(a, #7)", "Mul"),
        ("merge-factors", "a = Div(#3, x) z = Mul(a, #7)", None),
        ("merge-factors", "a = Mul(x, #1e38) z = Mul(a, #1e-38)", None),
        ("merge-factors", "a = Mul(x, #3) b = Mul(a, #7) z = Add(a, b)", None),
        ("merge-terms", "a = Add(#3, x) b = Sub(a, #7) z = Add(b, #2)", "Add"),
        ("merge-terms", "a = Sub(x, #3) z = Sub(#7, a)", "Sub"),
        ("merge-terms", "a = Sub(#3, x) z = Sub(#7, a)", "Add"),
        ("merge-terms", "a = Sub(#3, x) z = Sub(a, #7)", "Sub"),
        ("merge-terms", "a = Add(x, #12582912) z = Sub(a, #12582912)", None),
        ("merge-terms", "a = Sub(#1, x) z = Add(a, #1e-10)", None),
    ],
)
def test_identities_of_floats(optimizer, rule, body, operators):
    check(optimizer, rule, graph(body, BOTH), operators)


@pytest.mark.parametrize(
    ("rule", "body", "operators"),
    [
        ("remove-neutral-operand", "a = And(p, yes) b = Or(no, a) z = Xor(b, no)", "Identity"),
        ("remove-repeated-operator", "a = Not(p) z = Not(a)", "Identity"),
        ("settle-logic", "z = And(p, no)", ""),
        (
            "remove-neutral-operand",
            "s = Shape(q) t = Expand(yes, s) a = Or(q, t) z = And(q, a)",
            "Identity",
        ),
        ("settle-logic", "z = And(q, no)", None),
        ("settle-logic", "z = LessOrEqual(n, n)", ""),
        ("settle-logic", "z = Equal(x, x)", None),
        ("absorb-not", "a = Less(n, m) z = Not(a)", "GreaterOrEqual"),
        ("absorb-not", "a = Less(x, #1) z = Not(a)", None),
    ],
)
def test_logic(optimizer, rule, body, operators):
    # Too long for shape inference to follow the elements.
    inputs = "bool[999] p, bool[N] q, int64[999] n, int64[999] m, float[999] x"
    output = "bool[N] z" if "(q" in body else "bool[999] z"
    model = graph(body, inputs, output, "bool yes = {1}, bool no = {0}")
    check(optimizer, rule, model, operators)


@pytest.mark.parametrize(
    ("dtype", "rule", "first", "second", "operators"),
    [
        ("int64", "merge-factors", "Mul", "Mul", "Mul"),
        ("int32", "merge-factors", "Div", "Div", "Div"),
        ("int32", "merge-factors", "Div", "Mul", None),
        ("int64", "merge-factors", "Mul", "Div", None),
        ("int64", "merge-terms", "Sub", "Add", "Add"),
        ("float16", "merge-factors", "Mul", "Mul", None),
        ("int32", "merge-clips", "Max", "Min", "Clip"),
        ("int64", "merge-clips", "Max", "Min", None),
    ],
)
def test_chains_in_other_types(optimizer, dtype, rule, first, second, operators):
    body = f"a = {cast(dtype, '#2')} b = {cast(dtype, '#3')} y = {first}(x, a) z = {second}(y, b)"
    check(optimizer, rule, graph(body, f"{dtype}[N,9] x", f"{dtype}[N,9] z"), operators)


def test_constants_do_not_merge_into_an_outer_product(optimizer):
    model = graph("y = Mul(x, a) z = Mul(y, b)", "float[4,4] x", a=[4], b=[4, 1])
    optimizer.declines("merge-factors", model)


def test_arithmetic_on_sizes_keeps_its_rounding(optimizer):
    body = f"f = {cast('float', 'x')} a = Div(f, #49) b = Mul(a, #7) z = Floor(b)"
    optimizer.declines("merge-factors", graph(body, "int64[N,4] x"))


@pytest.mark.parametrize(
    ("rule", "body", "opset", "operators"),
    [
        ("remove-noop-clips", "a = Clip(x, #-inf, #inf) b = Min(#inf, a) z = Neg(b)", 18, "Neg"),
        ("remove-noop-clips", "z = Max(x, #inf)", 18, None),
        ("remove-noop-clips", "z = Clip(x)", 18, None),  # It makes infinities finite.
        ("merge-clips", "a = Relu(x) z = Min(a, #6)", 18, "Clip"),
        ("merge-clips", "a = Relu(x) z = Min(a, #6)", 9, "Clip"),
        ("merge-clips", "a = Clip<max = 2.0>(x) z = Clip<min = -1.0>(a)", 9, "Clip"),
        ("merge-clips", "a = Clip(x, #-2, #-1) z = Clip(a, #1, #2)", 18, "Clip"),
        ("merge-clips", "a = Clip(x, #2, #-1) z = Max(a, #-3)", 18, "Clip"),
        ("merge-clips", "a = Max(x, #-1) z = Relu(a)", 18, "Relu"),
        ("merge-clips", "a = Clip(x, #-1) z = Relu(a)", 18, "Clip"),
        ("merge-clips", "a = Relu(x) z = Min(a, #nan)", 18, None),
        ("merge-clips", "a = Relu(x) b = Min(a, #6) z = Add(a, b)", 18, None),
        ("remove-dropout", "a, m = Dropout<ratio = 0.5>(x) z = Neg(a)", 7, "Neg"),
    ],
)
def test_special_values(optimizer, rule, body, opset, operators):
    model = graph(body, "float[N] x", "float[N] z", opset=opset)
    check(optimizer, rule, model, operators, feeds=SPECIAL_FEEDS)


def test_a_dropout_that_may_train_stays(optimizer):
    model = graph("z = Dropout(x, #0.5, t)", "float[N,4] x, bool t")
    feeds = [{"x": np.ones((2, 4), np.float32), "t": np.array(False)}]
    optimizer.declines("remove-dropout", model, feeds=feeds)


@pytest.mark.parametrize(
    ("operator", "rank", "weights", "opset", "applies"),
    [
        ("Conv", 3, [2, 2, 1], 18, True),
        ("ConvTranspose", 3, [2, 2, 1], 18, True),
        ("LayerNormalization", 2, [2], 18, True),
        ("Gemm", 2, [2, 2], 11, True),
        ("Gemm", 2, [2, 2], 10, False),
    ],
)
def test_a_zero_bias_goes(optimizer, operator, rank, weights, opset, applies):
    shape = f"float[N{',2' * (rank - 1)}]"
    body = f"z = {operator}(x, w, b)"
    model = graph(body, f"{shape} x", f"{shape} z", "float[2] b = {0, 0}", opset, w=weights)
    check(optimizer, "remove-zero-bias", model, operator if applies else None)


@pytest.mark.parametrize(("layer", "gates", "states"), [("LSTM", 4, "h, h"), ("GRU", 3, "h")])
@pytest.mark.parametrize("fill", [0, 1])
def test_a_zero_state_goes(optimizer, layer, gates, states, fill):
    body = f"""n = Shape<start = 1, end = 2>(x) s = Concat<axis = 0>(one, n, two)
        h = Expand(#{fill}, s) z = {layer}<hidden_size = 2>(x, w, r, "", "", {states})"""
    constants = "int64[1] one = {1}, int64[1] two = {2}"
    weights = {"w": [1, 2 * gates, 4], "r": [1, 2 * gates, 2]}
    model = graph(body, "float[3,N,4] x", "float[3,1,N,2] z", constants, **weights)
    feeds = [{"x": np.ones((3, size, 4), np.float32)} for size in (1, 3)]
    check(optimizer, "remove-zero-state", model, None if fill else layer, feeds=feeds)


LINEAR = "m = MatMul(x, w) q = Add(m, b)"
ROTARY = """low, high = Split<axis = -1, num_outputs = 2>(q) n = Neg(high)
    turned = Concat<axis = -1>(n, low) c = Mul(q, y) d = Mul(y, turned) r = Add(c, d)"""
NORM = "p = Pow(x, #2) v = ReduceMean(p, last) e = Add(v, #1e-5) r = Sqrt(e) n = Div(x, r)"


def layers(body, **keywords):
    weights = {"w": [4, 4], "u": [4, 4], "b": [4], "s": [4], "rows": [4, 1]}
    used = {name: shape for name, shape in weights.items() if re.search(rf"\b{name}\b", body)}
    inputs = "float[N,4,4] x, float[N,4,4] y"
    constants = "int64[1] last = {-1}, float[4] mask = {0, 0, 0, -3.4e38}"
    return graph(body, inputs, "float[?,?,?] z", constants, **used, **keywords)


@pytest.mark.parametrize(
    ("rule", "body", "operators"),
    [
        ("scalar-scale", f"{LINEAR} a = MatMul(y, q) z = Div(a, #-3)", "MatMul Add MatMul"),
        ("scalar-scale", f"{LINEAR} a = Relu(q) z = Mul(a, #3)", "MatMul Add Relu"),
        ("scalar-scale", f"{LINEAR} a = Relu(q) z = Mul(a, #-3)", None),
        ("scalar-scale", f"{LINEAR} a = Mul(q, #3) z = Add(a, m)", None),
        ("scalar-scale", f"{LINEAR} a = Mul(q, q) z = Mul(a, #3)", None),
        ("scalar-scale", f"{LINEAR} a = Add(q, y) z = Mul(a, #3)", None),
        ("scalar-scale", f"{LINEAR} a = Div(y, q) z = Mul(a, #3)", None),
        ("scalar-scale", f"{LINEAR} z = Mul(q, #0)", None),
        ("scalar-scale", "m = MatMul(x, w) q = Add(m, mask) z = Mul(q, #3)", None),
        ("scalar-scale", "a = Div(x, s) c = Mul(a, y) z = Mul(c, #3)", "Div Mul"),
        (
            "scalar-scale",
            f"{LINEAR} {ROTARY} z = Mul(r, #3)",
            "MatMul Add Split Neg Concat Mul Mul Add",
        ),
        ("operand-scale", f"k = Mul(y, #3) {LINEAR} z = MatMul(q, k)", "MatMul Add MatMul"),
        ("operand-scale", "k = Mul(y, #3) z = MatMul(x, k)", None),
        ("channel-scale", f"{LINEAR} z = Div(q, s)", "MatMul Add"),
        ("channel-scale", f"{LINEAR} z = Mul(q, rows)", None),
        (
            "channel-scale",
            f"{LINEAR} t = Transpose<perm = [0, 2, 1]>(q) z = Mul(t, rows)",
            "MatMul Add Transpose",
        ),
        ("channel-scale", "n = LayerNormalization(x, b, b) z = Mul(n, s)", "LayerNormalization"),
        ("channel-scale", "n = LayerNormalization(x, b, b) z = Mul(n, rows)", None),
        (
            "channel-scale",
            "n = InstanceNormalization(x, b, s) z = Mul(n, rows)",
            "InstanceNormalization",
        ),
        ("channel-scale", "n = InstanceNormalization(x, b, b) z = Mul(n, s)", None),
        (
            "input-scale",
            "a = Mul(x, s) p = MatMul(a, w) q = MatMul(a, u) z = Mul(p, q)",
            "MatMul MatMul Mul",
        ),
        ("input-scale", "a = Mul(x, s) p = MatMul(a, w) z = Add(p, a)", None),
        ("input-scale", "a = Mul(x, s) p = MatMul(a, w) z = MatMul(p, w)", None),
        ("input-scale", "a = Mul(x, rows) z = MatMul(a, w)", None),
        ("input-scale", f"{NORM} a = Mul(n, s) z = MatMul(a, w)", None),
        (
            "input-scale",
            "d = Div(x, #1.4142135) e = Erf(d) a = Add(e, #1) p = Mul(x, a) h = Mul(p, #0.5)"
            " z = MatMul(h, w)",
            None,
        ),
    ],
)
def test_scales(optimizer, rule, body, operators):
    # Some fusions reach the same result first.
    fusions = re.findall(r"\bfuse-[\w-]+", optimizer.program("optimize", "--list-rules").stdout)
    options = [word for name in fusions for word in ("--skip", name)]
    check(optimizer, f"fold-{rule}", layers(body), operators, *options)


@pytest.mark.parametrize(
    ("body", "operators"),
    [
        ("n = LayerNormalization(x, b) z = Sub(n, s)", "LayerNormalization"),
        ("n = LayerNormalization(x, b, s) z = Add(#2, n)", "LayerNormalization"),
        ("n = LayerNormalization(x, b) z = Add(n, rows)", "LayerNormalization Add"),
        ("n = InstanceNormalization(x, b, s) z = Add(n, rows)", "InstanceNormalization"),
    ],
)
def test_the_fusions_take_shifts_after_normalizations(optimizer, body, operators):
    assert optimizer(layers(body)).operators == operators


def test_the_weight_of_an_expanded_normalization_folds_on_request(optimizer):
    model = layers(f"{NORM} a = Mul(n, s) z = MatMul(a, w)")
    operators = "Pow ReduceMean Add Sqrt Div MatMul"
    optimizer.applies(
        "fold-normalization-weight", model, operators, "--enable", "fold-normalization-weight"
    )


@pytest.mark.parametrize(
    ("attributes", "operators"), [("", "Gemm"), ("<transB = 1>", "Gemm"), ("<transA = 1>", None)]
)
def test_a_scale_goes_into_a_gemm(optimizer, attributes, operators):
    body = f"a = Mul(x, s) z = Gemm{attributes}(a, w, b)"
    model = graph(body, "float[4,4] x", s=[4], w=[4, 4], b=[4])
    check(optimizer, "fold-input-scale", model, operators)


@pytest.mark.parametrize(("target", "axis"), [("0, 3, 2, 2", 1), ("0, 2, 2, 3", 3)])
@pytest.mark.parametrize("transposed", [0, 1])
def test_a_scale_goes_into_its_part_of_packed_weights(optimizer, target, axis, transposed):
    body = f"""p = Gemm<transB = {transposed}>(x, w, b) r = Reshape(p, target)
        q, k, v = Split<axis = {axis}, num_outputs = 3>(r)
        e = Sin(k) a = Mul(q, e) c = Mul(a, #3) z = Add(c, v)"""
    weights = {"w": [12, 4] if transposed else [4, 12], "b": [12]}
    constants = f"int64[4] target = {{{target}}}"
    model = graph(body, outputs="float[?,?,?,?] z", constants=constants, **weights)
    optimizer.applies("fold-scalar-scale", model, "Gemm Reshape Split Sin Mul Add")

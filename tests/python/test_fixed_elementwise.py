"""The fixed-point handlers of elementwise operators, reductions and rankings."""

import math
from fractions import Fraction

import numpy as np
import pytest

import fixed_reference_elementwise as reference
from fixed_interpreter import big, each
from fixed_testing import (
    DEFAULT,
    SCHEMES,
    Scheme,
    assert_case,
    case_model,
    cases_of,
    extremes,
    integers,
    model_of,
    reals,
)
from rule_testing import session_of

every_scheme = pytest.mark.parametrize("scheme", SCHEMES, ids=str)
PAIR = "float[n,m] a, float[m] b"


def model_of_calls(inputs, calls, before="", opset=21, **weights):
    """With one output for each of `calls`, which are pairs of its type and its call."""
    outputs = ", ".join(f"{kind} y{i}" for i, (kind, _) in enumerate(calls))
    nodes = "\n".join(f"y{i} = {call}" for i, (_, call) in enumerate(calls))
    return model_of(f"({inputs}) => ({outputs}) {{ {before}\n{nodes} }}", opset, **weights)


def typed(kind, calls):
    return [(kind, call) for call in calls]


def applied(formulas, a, b):
    return [each(lambda x, y, f=formula: int(f(x, y)))(a, b) for formula in formulas.values()]


def pair(seed, bits, one=1):
    """With zeros, equal elements, and halves of `one`."""
    a, b = integers(seed, [6, 8], bits), integers(seed + 1, [8], bits)
    b[0], a[0] = 0, b
    a[1] = [k * one // 2 for k in range(-3, 5)]
    return a, b


def assert_proven(q):
    assert {layer["verdict"] for layer in q.report["layers"] if not layer["is_index"]} == {"proven"}


def warnings_of(q):
    return "\n".join(q.report["warnings"])


# --- Reals. ---


@every_scheme
def test_operators_that_keep_the_scale(quantized, scheme):
    formulas = reference.same_scale(scheme.scale)
    calls = typed("float[n,m]", formulas) + typed("bool[n,m]", reference.COMPARISONS)
    calls += [("float[n,m]", "Mean(a, b, a)"), ("int64[n,m]", "Cast<to=7>(a)")]
    q = quantized(model_of_calls(PAIR, calls), scheme, "--input-range=-5e12:5e12")
    assert_proven(q)
    cases = [pair(bits, bits, scheme.scale) for bits in (20, 34, 55)]
    cases += [(a, a[0] * k) for a in extremes(0, [2, 8], scheme, -5e12, 5e12)[1:3] for k in (1, -1)]
    for a, b in cases:
        expected = applied(formulas, a, b) + applied(reference.COMPARISONS, a, b)
        expected.append(scheme.divide(a + b + a, 3))
        expected.append(each(lambda x: math.trunc(Fraction(x, scheme.scale)))(a))
        q.assert_exact({"a": a, "b": b}, expected)


@every_scheme
def test_products_and_quotients(quantized, scheme):
    slopes, divisors = reals(0, [8]), np.float32([3, -7, 0.1, 255, -0.001, 1, 2**19, 2**19 / 3])
    calls = ["Mul(a, b)", "Mul(a, a)", "Mul(s, a)", "Div(a, c)", "Div(a, b)", "PRelu(a, s)"]
    calls += ["PRelu(a, b)", "LeakyRelu<alpha=-0.3>(a)", "LeakyRelu(a)", "Reciprocal(a)"]
    model = model_of_calls(
        "float[n,8] a, float[8] b", typed("float[n,8]", calls), s=slopes, c=divisors
    )
    limit = 2**31 / scheme.scale
    q = quantized(model, scheme, f"--input-range={-limit}:{limit}")
    assert_proven(q)
    worst = [(a, a[0]) for a in extremes(1, [3, 8], scheme, -limit, limit)]
    for a, b in [pair(1, 18), pair(2, 30), *worst]:
        expected = [reference.rescaled(scheme, a * x) for x in (b, a, scheme.constant(slopes))]
        expected += [reference.quotient_by_constant(scheme, a, divisors)]
        expected += [reference.quotient(scheme, a, b)]
        for slope in [scheme.constant(slopes), b, *scheme.constant(np.float32([-0.3, 0.01]))]:
            expected.append(reference.leaky(scheme, a, slope))
        expected.append(reference.quotient(scheme, scheme.scale, a))
        q.assert_exact({"a": a, "b": b}, expected)


@pytest.mark.parametrize("scheme", [DEFAULT, Scheme(10, 4, "truncate")], ids=str)
def test_an_input_at_the_square_of_the_scale(quantized, scheme):
    formulas = reference.same_scale(scheme.scale**2)
    calls = typed("float[n,m]", [*formulas, "Clip(a, c)", "Div(a, b)", "ThresholdedRelu(a)"])
    calls += [("float[n,1]", "ReduceMean(a, k)"), *typed("bool[n,m]", reference.COMPARISONS)]
    inputs, product = "float[n,m] x, float[m] b", "[product] a = Mul(x, b)"
    model = model_of_calls(inputs, calls, product, c=np.float32(0.1), k=np.int64([1]))
    q = quantized(model, scheme, "--no-rescale=product")
    assert q.layers["product"]["outputs"][0]["power"] == 2
    x, b = pair(3, 28)
    a, raised = x * b, b * scheme.scale
    squared = [*applied(formulas, a, raised), np.maximum(a, scheme.constant(np.float32(0.1), 2))]
    expected = [reference.rescaled(scheme, y) for y in squared]
    expected.append(reference.quotient(scheme, reference.rescaled(scheme, a), b))
    expected.append(reference.rescaled(scheme, np.where(a > scheme.scale**2, a, 0)))
    expected.append(reference.rescaled(scheme, reference.reduced(scheme, "Mean", a, (1,), True)))
    q.assert_exact({"x": x, "b": b}, expected + applied(reference.COMPARISONS, a, raised))


def test_a_remainder_of_reals_with_the_sign_of_the_divisor(quantized):
    q = quantized(model_of_calls(PAIR, [("float[n,m]", "Mod(a, b)")]))
    a, b = pair(4, 60)
    q.assert_exact({"a": a, "b": b}, each(lambda x, y: x % y if y else 0)(a, b))


def test_a_square_is_not_negative(quantized):
    q = quantized("(float[n] x) => (float[n] y) { y = Mul(x, x) }", DEFAULT, "--input-range=-3:2")
    assert q.report["layers"][0]["outputs"][0]["range"] == [0, 9 * DEFAULT.scale]


def division_by(divisor):
    return model_of("(float[n] x) => (float[n] y) { y = Div(x, c) }", c=np.float32(divisor))


def test_constant_divisors(quantized):
    assert "constant 0" in quantized.refusal(division_by([1, 0]))
    assert "does not fit" in quantized.refusal(division_by(1e-20))
    assert "does not fit" in quantized.refusal(division_by(np.nan))
    assert "reciprocal is off" in warnings_of(quantized(division_by(1e5)))
    assert not warnings_of(quantized(division_by(255)))
    quantized(division_by(np.inf)).assert_close({"x": reals(0, [4])}, atol=0)


@every_scheme
def test_clip_with_each_kind_of_bound(quantized, scheme):
    calls = ["Clip(x, lo, hi)", 'Clip(x, "", hi)', "Clip(x, c)", "Clip(x)", "Clip(x, low, high)"]
    calls = typed("float[n]", [*calls, "Max(low, x, c)", "Min(x, high)"])
    calls.append(("float[2,n]", "Max(x, lows)"))
    bounds = {"c": -0.3, "low": -np.inf, "high": 3.4e38, "lows": [[-1e30], [-np.inf]]}
    bounds = {name: np.float32(bound) for name, bound in bounds.items()}
    q = quantized(model_of_calls("float[n] x, float lo, float hi", calls, **bounds), scheme)
    x = integers(0, [40], 62)
    raised = np.maximum(x, scheme.constant(bounds["c"]))
    for lo, hi in [(-(2**33), 2**55), (2**40, -5)]:
        both = np.minimum(np.maximum(x, lo), hi)
        expected = [both, np.minimum(x, hi), raised, x, x, raised, x, np.stack([x, x])]
        q.assert_exact({"x": x, "lo": lo, "hi": hi}, expected)


def test_a_huge_bound_that_matters_is_refused(quantized):
    model = model_of("(float[n] x) => (float[n] y) { y = Max(x, c) }", c=np.float32(1e30))
    assert "fit" in quantized.refusal(model)


def test_old_opsets(quantized):
    calls = typed("float[n,4]", ["Clip<min=-0.5, max=1.0>(x)", "Clip<max=0.25>(x)", "Clip(x)"])
    calls += typed("float[n]", [f"Reduce{op}<axes=[1], keepdims=0>(x)" for op in ("Sum", "Mean")])
    calls += [("float[1,1]", "ReduceMax(x)"), ("int64[1,4]", "ArgMin(x)")]
    calls += [("double[n,4]", "Cast<to=11>(x)"), ("float[n,2]", "Neg(top)")]
    q = quantized(model_of_calls("float[n,4] x", calls, "top, at = TopK<k=2>(x)", opset=7))
    q.assert_close({"x": reals(0, [5, 4])}, atol=1e-5)


def test_where_and_tests_for_special_values(quantized):
    calls = [("float[n]", "Where(p, x, c)"), ("bool[n]", "Where(p, r, p)")]
    calls += [("int16[n]", "Where(p, i, j)"), *typed("bool[n]", ["IsNaN(x)", "IsInf(x)"])]
    inputs = "bool[n] p, bool[n] r, float[n] x, int16[n] i"
    q = quantized(model_of_calls(inputs, calls, c=np.float32(-1.5), j=np.int16(-9)))
    p, r = np.random.default_rng(0).integers(0, 2, (2, 20)).astype(bool)
    x, i, never = integers(0, [20], 62), integers(1, [20], 15), np.zeros(20, bool)
    expected = [np.where(p, x, DEFAULT.constant(-1.5)), p & r, np.where(p, i, -9), never, never]
    q.assert_exact({"p": p, "r": r, "x": x, "i": i}, expected)


# --- Integers. ---


@pytest.mark.parametrize(("kind", "bits"), [("int64", 61), ("int32", 29), ("int16", 13)])
def test_integers_keep_their_meaning(quantized, kind, bits):
    formulas = reference.INTEGERS
    calls = typed(f"{kind}[n,m]", formulas) + typed("bool[n,m]", reference.COMPARISONS)
    q = quantized(model_of_calls(f"{kind}[n,m] a, {kind}[m] b", calls))
    a, b = pair(0, bits)
    b[b == 0] = 7
    q.assert_exact({"a": a, "b": b}, applied(formulas | reference.COMPARISONS, a, b))


def test_casts_between_integers_bools_and_reals(quantized):
    kinds = {"uint8": 2, "int32": 6, "int64": 7, "bool": 9, "float16": 10, "double": 11}
    inputs = ", ".join(f"{kind}[n] x{to}" for kind, to in kinds.items())
    calls = [
        (f"{kind}[n]", f"Cast<to={to}>(x{source})")
        for kind, to in kinds.items()
        for source in kinds.values()
    ]
    q = quantized(model_of_calls(inputs, [*calls, ("bool[n]", "Not(x9)")]))
    values = np.array([0, 0.25, 1, 2.75, 200])
    q.assert_close({f"x{to}": values.astype(kind) for kind, to in kinds.items()}, atol=0)


def test_a_shift_past_the_width_gives_zero(quantized):
    q = quantized(
        '(uint8[n] x, uint8[n] k) => (uint8[n] y) { y = BitShift<direction="LEFT">(x, k) }'
    )
    q.assert_exact({"x": [1, 3, 1, 1], "k": [7, 2, 8, 255]}, big([128, 12, 0, 0]))


def test_the_range_of_an_integer_bounds_its_cast(quantized):
    steps = ["Mod(x, c)", "Mod<fmod=1>(x, c)", "BitwiseAnd(x, c)", "Sign(x)", "Clip(x, d, c)"]
    steps += ["Div(i4, d)", "Mul(i4, i4)", "BitwiseXor(i4, c)", "BitwiseNot(i4)", "Div(i4, c)"]
    before = "\n".join(f"i{n} = {step}" for n, step in enumerate(steps))
    calls = typed("float[n]", [f"Cast<to=1>(i{n})" for n in range(len(steps))])
    model = model_of_calls("int64[n] x", calls, before, c=np.int64(11), d=np.int64(-3))
    q = quantized(model)
    assert_proven(q)
    q.assert_close({"x": np.arange(-30, 30)}, atol=0)


def test_an_integer_that_may_wrap_has_the_range_of_its_type(quantized):
    text = "(uint8[n] x) => (float[n] y) { i = Sub(x, c) y = Cast<to=1>(i) }"
    q = quantized(model_of(text, c=np.uint8(100)))
    assert q.report["layers"][-1]["outputs"][0]["range"] == [0, 255 * DEFAULT.scale]


def test_one_over_an_integer_survives_the_optimizer(quantized):
    text = "(int64[n] x, int64[n] y) => (int64[n] z) { r = Div(one, x) z = Mul(r, y) }"
    q = quantized(model_of(text, one=np.int64(1)))
    q.assert_exact({"x": [2, -1, 1], "y": [10, 10, 10]}, big([0, -10, 10]))


@pytest.mark.parametrize(
    ("inputs", "call", "cause"),
    [
        ("float[n] x", ("string[n]", "Cast<to=8>(x)"), "string"),
        ("string[n] x", ("float[n]", "Cast<to=1>(x)"), "string"),
        ("uint64[n] x", ("uint64[n]", "Max(x, x)"), "uint64"),
        ("float[n] x", ("float[1]", "ReduceProd(x)"), "fixed size"),
        ("float[0] x", ("float[1]", "ReduceMax(x)"), "no elements"),
        ("float[n,m] x, int64[1] k", ("float[p,q]", "ReduceSum(x, k)"), "not constant"),
    ],
)
def test_refusals(quantized, inputs, call, cause):
    assert cause in quantized.refusal(model_of_calls(inputs, [call]))


# --- Sizes that are computed in floats. ---

SIZE = "s = Shape(x) f = Cast<to=1>(s)"


def sizes_model(step, roundings, **weights):
    before = f"{SIZE} {step} " + " ".join(f"r{op} = {op}(v)" for op in roundings)
    calls = ["Cast<to=7>(v)", *(f"Cast<to=7>(r{op})" for op in roundings)]
    weights = {name: np.float32(value) for name, value in weights.items()}
    return model_of_calls("bool[a,b,c,d,0] x", typed("int64[k,5]", calls), before, **weights)


@pytest.mark.parametrize("scheme", [DEFAULT, Scheme(3, 5, "truncate"), Scheme(10, 1)], ids=str)
@pytest.mark.parametrize(
    ("step", "constants"),
    [
        ("v = Div(f, c)", [1, 2, 3, -3, 7, 14, 1000]),
        ("t = Div(f, c) v = Add(t, one)", [2, 3, 6]),
        ("t = Add(f, one) u = Add(t, c) v = Div(f, u)", [0, 5]),
        ("v = Mul(f, c)", [0.1, 0.7, 1 / 3, 1.2, -0.3, 0.5, 1.1, 0.01, 2.3]),
    ],
)
def test_sizes_come_out_as_in_floats(quantized, scheme, step, constants):
    roundings = ["Floor", "Ceil"] + ["Round"] * (scheme.base != 3)
    q = quantized(sizes_model(step, roundings, c=np.c_[constants], one=1), scheme)
    assert not warnings_of(q)
    source = session_of(q.source)
    for sizes in [*np.arange(400).reshape(-1, 4), *np.arange(0, 20000, 50).reshape(-1, 4)]:
        feeds = {"x": np.zeros([*sizes, 0], bool)}
        np.testing.assert_array_equal(q.sessions[1].run(None, feeds), source.run(None, feeds))
    q.assert_close({"x": np.zeros([9, 1000, 21, 30, 0], bool)}, atol=0)


@pytest.mark.parametrize("step", ["t = Div(f, c) v = Mul(t, c)", "v = Div(f, d)"])
def test_an_uncertain_size_gets_a_warning(quantized, step):
    q = quantized(sizes_model(step, ["Floor"], c=[[3]], d=[[0.7]]))
    assert "computed inexactly" in warnings_of(q)


def test_a_size_with_a_long_history_gets_a_warning(quantized):
    chain = " ".join(f"f{i + 1} = Neg(f{i})" for i in range(300))
    q = quantized(sizes_model(f"f0 = Abs(f) {chain} v = Mul(f300, c)", [], c=[[0.7]]))
    assert "computed inexactly" in warnings_of(q)


def test_a_floor_division_of_data_is_exact(quantized):
    text = "(float[n] x) => (float[n] y) { t = Div(x, c) y = Floor(t) }"
    q = quantized(model_of(text, c=np.float32(3)))
    q.assert_close({"x": np.arange(-30, 30, 0.5, np.float32)}, atol=0)


# --- Reductions and rankings. ---

REDUCTIONS = {"Sum": 57, "L1": 57, "Mean": 57, "Max": 62, "Min": 62, "SumSquare": 28}
# The attributes and inputs of a reduction, the axes that they mean, and whether those stay.
FORMS = [
    ("(x)", (0, 1, 2), True),
    ("<keepdims=0>(x)", (0, 1, 2), False),
    ("<keepdims=0>(x, outer)", (-1, 0), False),
    ("(x, middle)", (1,), True),
    ("<noop_with_empty_axes=1, keepdims=0>(x)", (), False),
]


def reductions_model(op, kind, shape):
    calls = []
    for form, axes, keepdims in FORMS:
        dims = ",".join("?" * (3 if keepdims else 3 - len(axes)))
        calls.append((f"{kind}[{dims}]" if dims else kind, f"Reduce{op}{form}"))
    axes = {"outer": np.int64([-1, 0]), "middle": np.int64([1])}
    return model_of_calls(f"{kind}[{shape}] x", calls, **axes)


def assert_reductions(q, scheme, op, x):
    q.assert_exact({"x": x}, [reference.reduced(scheme, op, x, *form[1:]) for form in FORMS])


@pytest.mark.parametrize("scheme", [DEFAULT, Scheme(3, 9, "truncate")], ids=str)
@pytest.mark.parametrize("op", REDUCTIONS)
def test_reductions_of_reals(quantized, scheme, op):
    limit = 2 ** REDUCTIONS[op] // scheme.scale + 1
    flags = [f"--input-range={-limit}:{limit}", "--max-size=n=2", "--max-size=m=4"]
    q = quantized(reductions_model(op, "float", "n,3,m"), scheme, *flags)
    assert_proven(q)
    for x in extremes(0, [2, 3, 4], scheme, -limit, limit)[:3]:
        assert_reductions(q, scheme, op, x)
    assert_reductions(q, scheme, op, integers(0, [2, 3, 3], REDUCTIONS[op]))
    if op not in {"Max", "Min"}:
        assert_reductions(q, scheme, op, integers(0, [2, 3, 0], 8))


@pytest.mark.parametrize("op", REDUCTIONS)
def test_reductions_of_integers(quantized, op):
    for kind, bits in [("int64", REDUCTIONS[op]), ("int32", 12)]:
        q = quantized(reductions_model(op, kind, "n,3,m"))
        assert_reductions(q, None, op, integers(1, [2, 3, 4], bits))


@pytest.mark.parametrize("scheme", [*SCHEMES, None], ids=str)
def test_products_along_axes(quantized, scheme):
    kind, one = ("float", scheme.scale) if scheme else ("int64", 11)
    q = quantized(reductions_model("Prod", kind, "2,3,2"), scheme or DEFAULT)
    x = integers(0, [2, 3, 2], 2) + (one * 3 + 1) * big([1, -1])
    assert_reductions(q, scheme, "Prod", x)


def test_running_sums(quantized):
    forms = [(0, 0), (0, 1), (1, 0), (1, 1)]
    calls = [f"CumSum<exclusive={e}, reverse={r}>(x, last)" for e, r in forms] + ["CumSum(x, k)"]
    model = model_of_calls("float[2,n] x, int32 k", typed("float[2,n]", calls), last=np.int64(-1))
    q = quantized(model, DEFAULT, "--input-range=x=-2e12:2e12", "--max-size=n=7")
    assert_proven(q)
    for x in [integers(0, [2, 5], 58), *extremes(0, [2, 7], DEFAULT, -2e12, 2e12)]:
        expected = [big([reference.running_sum(row, *form) for row in x]) for form in forms]
        q.assert_exact({"x": x, "k": 1}, [*expected, expected[0]])


@pytest.mark.parametrize("kind", ["float", "int64"])
def test_rankings_tell_neighbours_apart_and_break_ties_by_position(quantized, kind):
    q = quantized(
        f"""({kind}[3,n] x, int64[1] k) => ({kind}[3,p] top, int64[3,p] at, {kind}[3,p] bottom,
                                            int64[3,p] where, int64[3] first, int64[3,1] last) {{
            top, at = TopK(x, k)
            bottom, where = TopK<largest=0, sorted=0, axis=1>(x, k)
            first = ArgMax<axis=-1, keepdims=0>(x)
            last = ArgMin<axis=1, select_last_index=1>(x)
        }}"""
    )
    rng = np.random.default_rng(0)
    x = big(sum(rng.integers(-1, 2, (3, 60)) << shift for shift in (0, 31, 60)))
    down, up = (np.array([reference.ranking(row, way)[:20] for row in x]) for way in (True, False))
    last = [[59 - reference.ranking(row[::-1], False)[0]] for row in x]
    expected = [np.take_along_axis(x, down, 1), down, np.take_along_axis(x, up, 1), up]
    q.assert_exact({"x": x, "k": [20]}, [*expected, down[:, 0], big(last)])


# --- The onnx package's cases. ---

OPERATORS = """Abs Add And ArgMax ArgMin BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor
    Ceil Clip CumSum Div Equal Floor Greater GreaterOrEqual LeakyRelu Less LessOrEqual Max Mean Min
    Mod Mul Neg Or PRelu Reciprocal ReduceL1 ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum
    ReduceSumSquare Relu Round Sign Sub Sum ThresholdedRelu TopK Where Xor"""


def is_in_scope(case):
    """What is left out has no value in fixed point, or is refused."""
    _, feeds, outputs = case_model(case)
    op, arrays = case.model.graph.node[0].op_type, [*feeds.values(), *outputs]
    if op == "BitShift" and arrays[0].dtype.kind == "i":
        return False
    if op in {"Max", "Min", "TopK"} and arrays[0].dtype == np.uint64:
        return False
    if op in {"ReduceMax", "ReduceMin"} and not arrays[0].size:
        return False
    return all(np.isfinite(array).all() for array in arrays)


@pytest.mark.parametrize("op", OPERATORS.split())
def test_operator_cases(quantized, operator_cases, op):
    cases = list(filter(is_in_scope, cases_of(operator_cases, op)))
    assert cases
    scheme = Scheme(exponent=16 if op == "ReduceProd" else 22)  # One case multiplies 1 to 12.
    for case in cases:
        constants = [1] if op.startswith("Reduce") else []
        assert_case(quantized, case, scheme, constants=constants)

"""Functions of one element in fixed point. Rows are in test_fixed_normalization.py."""

import functools
import math

import numpy as np
import pytest

from fixed_interpreter import big, each
from fixed_reference_nonlinear import Reference
from fixed_testing import (
    DEFAULT,
    SCHEMES,
    Scheme,
    assert_case,
    assert_inside,
    cases_of,
    integers,
    model_of,
    reals,
)

erf = np.vectorize(math.erf)
SELU = float(np.float32(1.6732632)), float(np.float32(1.050701))


def sigmoid(x):
    return (1 + np.tanh(x / 2)) / 2


def elu(x, alpha, unit=1):
    return np.where(x < 0, alpha * np.expm1(np.minimum(x, 0) / unit), x)


def tanh_gelu(x):
    return x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2


# The operator, its attributes, the true function, and the documented error in units of 1/S.
ANY_INPUT = [
    ("Sigmoid", {}, sigmoid, 1),
    ("Tanh", {}, np.tanh, 1),
    ("Erf", {}, erf, 1),
    ("Gelu", {}, lambda x: x * (1 + erf(x / math.sqrt(2))) / 2, 1),
    ("Gelu", {"approximate": "tanh"}, tanh_gelu, 1),
    ("Swish", {}, lambda x: x * sigmoid(x), 1),
    ("Swish", {"alpha": 1.75}, lambda x: x * sigmoid(1.75 * x), 1),
    ("Mish", {}, lambda x: x * np.tanh(np.logaddexp(0, x)), 1),
    ("Softplus", {}, lambda x: np.logaddexp(0, x), 1),
    ("Elu", {}, lambda x: elu(x, 1), 1.5),
    ("Elu", {"alpha": -0.375}, lambda x: elu(x, -0.375), 1.5),
    ("Celu", {"alpha": 1.5}, lambda x: elu(x, 1.5, 1.5), 1.5),
    ("HardSigmoid", {}, lambda x: np.clip(float(np.float32(0.2)) * x + 0.5, 0, 1), 1),
    ("HardSigmoid", {"alpha": -2.0, "beta": 0.25}, lambda x: np.clip(0.25 - 2 * x, 0, 1), 1),
    ("HardSwish", {}, lambda x: x * np.clip(x / 6 + 0.5, 0, 1), 1),
    ("Softsign", {}, lambda x: x / (1 + abs(x)), 1),
    ("Sin", {}, np.sin, 1),
    ("Cos", {}, np.cos, 1),
    ("Log", {}, None, 1),
    ("Sqrt", {}, None, 1),
]
# What the page gives for an S whose square nearly fills the bits.
WHEN_CROWDED = {"HardSigmoid": 12, "HardSwish": 2, "Sin": 3, "Cos": 3, "Log": 3}
WIDTHS = [
    *[(scheme, 64) for scheme in SCHEMES[1:3]],
    *[(Scheme(2, exponent), 64) for exponent in (1, 6, 10, 18, 26, 31)],
    (Scheme(7, 11), 64),
    (Scheme(2, 10), 32),
    (Scheme(3, 3), 20),
]
each_width = pytest.mark.parametrize(
    ("scheme", "bits"), WIDTHS, ids=[f"{s.base}^{s.exponent}-{s.rounding}-{b}" for s, b in WIDTHS]
)


def spelled(op, attrs):
    listed = ", ".join(f"{name} = {value!r}".replace("'", '"') for name, value in attrs.items())
    return f"{op}<{listed}>" if attrs else op


def side_by_side(calls, opset=24, **weights):
    outputs = ", ".join(f"float[n] y{i}" for i in range(len(calls)))
    nodes = "\n".join(f"y{i} = {call}" for i, call in enumerate(calls))
    return model_of(f"(float[n] x) => ({outputs}) {{ {nodes} }}", opset, **weights)


def sweep(scheme, lowest, highest, count):
    """Every integer if there are few, and else a seeded choice."""
    first, last = math.ceil(lowest * scheme.scale), math.floor(highest * scheme.scale)
    if last - first < count:
        return np.arange(first, last + 1)
    return np.append(np.random.default_rng(0).integers(first, last, count), [first, last])


def beside_powers_of_two(bits):
    return np.array([2**j + step for j in range(bits) for step in (-1, 0, 1)] + [2**bits - 1])


def run_fast(q, x):
    return q.sessions[0].run(None, {"x": x.astype(np.int64)})


def is_proven(q):
    return all(layer["verdict"] == "proven" for layer in q.layers.values())


def assert_within(got, true, allowed, what):
    excess = abs(got - true) - allowed - 1e-3
    assert excess.max() <= 0, f"{what} is off by {abs(got - true)[excess.argmax()]}"


@each_width
def test_functions_of_any_input(quantized, scheme, bits):
    scale, width = scheme.scale, bits - 1
    model = side_by_side([f"{spelled(op, attrs)}(x)" for op, attrs, _, _ in ANY_INPUT])
    most = int(np.float32(2**width / scale * 0.999))  # Nearly all that fits.
    q = quantized(model, scheme, f"--max-bits={bits}", f"--input-range=-{most}:{most}")
    assert is_proven(q)

    edges = beside_powers_of_two(width)[:: 1 if bits < 64 else 2]
    x = np.concatenate([sweep(scheme, -9, 9, 60), edges, -edges[::3], [2**width - 1, -(2**width)]])
    x = np.clip(big(x), -most * scale, most * scale)
    reference = Reference(scheme, bits)
    expected = [
        each(functools.partial(getattr(reference, op.lower()), **a))(x) for op, a, *_ in ANY_INPUT
    ]
    q.assert_exact({"x": x}, expected)

    x = np.concatenate([sweep(scheme, -4, 4, 60000), sweep(scheme, -30, 30, 20000)])
    is_crowded = scale**2 > 2 ** (width - 11)
    for (op, attrs, function, error), y in zip(ANY_INPUT, run_fast(q, x), strict=True):
        if function:
            allowed = WHEN_CROWDED.get(op, error) if is_crowded else error
            assert_within(y, function(x / scale) * scale, allowed, spelled(op, attrs))

    spread = 2 ** np.random.default_rng(0).uniform(0, width - 1, 30000)
    x = np.concatenate([np.arange(1, 20000), beside_powers_of_two(width)[1:], spread.astype(int)])
    *_, log, root = run_fast(q, x)
    assert_within(log, np.log(x / scale) * scale, 3 if is_crowded else 1, "Log")
    true = np.sqrt(x.astype(float) * scale)
    is_wide = x.astype(float) * scale >= 2 ** (width - 2)
    assert_within(root, true, 0.6 + is_wide * true * 2 ** (4 - width / 2), "Sqrt")


def test_bounded_functions_have_tight_ranges(quantized):
    ranges = {"Sigmoid": 0, "HardSigmoid": 0, "Tanh": -1, "Erf": -1, "Sin": -1, "Cos": -1}
    q = quantized(side_by_side([f"{op}(x)" for op in ranges]))
    for layer in q.layers.values():
        assert layer["outputs"][0]["range"] == [ranges[layer["op"]] * 2**18, 2**18]


@pytest.mark.parametrize("limits", [(-0.3, 0.2), (0.26, 0.27), (3, 15), (-7, -2), (0, 0)])
def test_a_narrow_range_holds_at_every_point(quantized, limits):
    calls = [f"{spelled(op, attrs)}(x)" for op, attrs, _, _ in ANY_INPUT] + ["Exp(x)", "Selu(x)"]
    scheme = Scheme(2, 11)
    q = quantized(side_by_side(calls), scheme, "--input-range={}:{}".format(*limits))
    assert is_proven(q)
    x = sweep(scheme, *limits, 10**5)
    outputs = dict(zip(q.output_names, run_fast(q, x), strict=True))
    for layer in q.layers.values():
        y = outputs[layer["outputs"][0]["name"]]
        assert_inside(big([y.min(), y.max()]), layer["outputs"][0]["range"], layer["op"])
    feeds = {"x": sweep(scheme, *limits, 50)}
    q.assert_exact(feeds, q.run(feeds))


@each_width
def test_exp_up_to_its_overflow(quantized, scheme, bits):
    scale, width = scheme.scale, bits - 1
    edge = math.log(2**width / scale)
    top = math.floor(edge - 0.01)
    q = quantized(
        side_by_side(["Exp(x)"]), scheme, f"--max-bits={bits}", f"--input-range=-99:{top}"
    )
    assert is_proven(q)
    x = big(np.concatenate([sweep(scheme, -24, top, 150), [0, -99 * scale]]))
    q.assert_exact({"x": x}, each(Reference(scheme, bits).exp)(x))

    x = sweep(scheme, -24, edge - 0.05, 50000)
    true = np.exp(x / scale) * scale
    assert_within(run_fast(q, x)[0], true, 0.6 + true * 2.0 ** (3 - width // 2), "Exp")
    for beyond in (math.ceil((edge + 0.05) * scale), 2**width - 1):
        assert "overflow" in q.run_engine({"x": np.array([0, beyond])}, status=1).lower()


def test_exp_is_not_proven_where_it_can_overflow(quantized):
    assert not is_proven(quantized(side_by_side(["Exp(x)"]), DEFAULT, "--input-range=0:31.3"))
    q = quantized(side_by_side(["Exp(x)"]), DEFAULT, "--input-range=-1e9:0")
    assert q.report["layers"][0]["outputs"][0]["range"] == [0, 2**18]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_selu(quantized, scheme):
    q = quantized(side_by_side(["Selu(x)"]), scheme, "--input-range=-1e8:1e8")
    x = np.concatenate([big(sweep(scheme, -9, 9, 100)), integers(0, [50], 39)])
    q.assert_exact({"x": x}, each(Reference(scheme).selu)(x))
    x = sweep(scheme, -20, 20, 50000) / scheme.scale
    true = SELU[1] * elu(x, SELU[0]) * scheme.scale
    assert_within(
        run_fast(q, np.rint(x * scheme.scale))[0], true, 1.5 + np.maximum(x, 0) / 2, "Selu"
    )


def test_waves_stay_accurate_far_from_zero(quantized):
    x = integers(0, [5000], 53).astype(np.int64) << 9  # Doubles hold these exactly.
    sine, cosine = run_fast(quantized(side_by_side(["Sin(x)", "Cos(x)"])), x)
    assert_within(sine, np.sin(x / 2**18) * 2**18, 1, "Sin")
    assert_within(cosine, np.cos(x / 2**18) * 2**18, 1, "Cos")


EXPONENTS = [0, 1, 2, 3, 4, 5, 6, -1, -2, -3, 0.5, -0.5, 1.5, 0.3125, -0.75]


def powers_model(exponents, opset):
    weights = {f"e{i}": np.float32(exponent) for i, exponent in enumerate(exponents)}
    return side_by_side([f"Pow(x, {name})" for name in weights], opset, **weights)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_pow(quantized, scheme):
    q = quantized(powers_model(EXPONENTS, 11), scheme, "--input-range=-9:9")
    x = big(np.append(sweep(scheme, -9, 9, 100), 0))
    x = x[(abs(x) > scheme.scale // 50) | (x == 0)]
    reference = Reference(scheme)
    q.assert_exact({"x": x}, [each(lambda v, e=e: reference.pow(v, e))(x) for e in EXPONENTS])

    x = sweep(scheme, 0.05, 9, 20000)
    real = x / scheme.scale
    for exponent, y in zip(EXPONENTS, run_fast(q, x), strict=True):
        size, true = abs(exponent), real**exponent
        if size == 0.5:
            allowed = 1 + (exponent < 0) / real
        elif size % 1:
            allowed = 1 + (size + 2) * true
        else:
            allowed = 2 * size * np.maximum(real ** np.sign(exponent), 1) ** (size - 1)
        assert_within(y, true * scheme.scale, allowed, f"x^{exponent}")


def test_a_square_past_2_to_the_53(quantized):
    q = quantized(powers_model([2], 15), DEFAULT, "--input-range=-8192:8192")
    assert is_proven(q)
    x = integers(0, [200], 31)
    q.assert_exact({"x": x}, DEFAULT.divide(x * x, 2**18))


@pytest.mark.parametrize(("dtype", "bits"), [("int64", 20), ("int32", 10)])
def test_pow_of_integers(quantized, dtype, bits):
    text = (
        f"({dtype}[9] x, float[1] r) => ({dtype}[1,9] y, float[1] s) {{ y = Pow(x, e) s = Neg(r) }}"
    )
    q = quantized(model_of(text, e=np.int64([[3]])))
    x = integers(0, [9], bits)
    q.assert_exact({"x": x, "r": [1]}, [x[None] ** 3, [-1]])


def test_an_input_at_the_square_of_the_scale(quantized):
    text = '(float[n] x) => (float[n] y) { ["m"] p = Mul(x, x) y = Tanh(p) }'
    q = quantized(model_of(text), DEFAULT, "--no-rescale=m", "--input-range=-2:2")
    x = integers(0, [50], 19)
    q.assert_exact({"x": x}, each(Reference(DEFAULT).tanh)(DEFAULT.divide(x * x, 2**18)))


def test_old_opsets_are_close_to_floats(quantized):
    ops = ["Sigmoid", "Tanh", "Exp", "Log", "Sqrt", "Softplus", "Elu", "Selu", "HardSigmoid", "Sin"]
    q = quantized(side_by_side([f"{op}(x)" for op in ops], opset=7))
    q.assert_close({"x": reals(0, [40], 0.2, 2)}, atol=3e-5)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("Pow(x, x)", "not a constant"),
        ("Pow(x, pair)", "not the same"),
        ("Celu<alpha = 0.0>(x)", "alpha is not positive"),
        ("Elu<alpha = inf>(x)", "alpha is not finite"),
        ("Elu<alpha = 1e30>(x)", "does not fit"),
        ('Gelu<approximate = "fast">(x)', "fast"),
    ],
)
def test_refusals(quantized, call, cause):
    model = model_of(f"(float[2] x) => (float[2] y) {{ y = {call} }}", pair=np.float32([1, 2]))
    assert cause in quantized.refusal(model)


def test_operator_cases(quantized, operator_cases):
    ops = {op for op, *_ in ANY_INPUT} | {"Exp", "Selu"}
    cases = cases_of(operator_cases, *ops)
    assert {case.model.graph.node[0].op_type for case in cases} == ops
    for case in cases:
        is_half = case.data_sets[0][0][0].dtype == np.float16
        assert_case(quantized, case, Scheme(2, 24), atol=2e-3 if is_half else 1e-5)
    (case,) = [case for case in operator_cases if case.name == "test_pow_bcast_scalar"]
    assert_case(quantized, case, constants=[1])

"""Softmax and the normalizations in fixed point."""

import functools
import math

import numpy as np
import pytest

from fixed_interpreter import big
from fixed_reference_nonlinear import Reference, over_rows
from fixed_testing import (
    DEFAULT,
    SCHEMES,
    Scheme,
    assert_case,
    cases_of,
    integers,
    model_of,
    reals,
)

WIDTHS = [
    *[(scheme, 64) for scheme in SCHEMES],
    *[(Scheme(2, exponent), 64) for exponent in (1, 8, 24, 29)],
    (Scheme(2, 8), 32),
]
each_width = pytest.mark.parametrize(
    ("scheme", "bits"), WIDTHS, ids=[f"{s.base}^{s.exponent}-{s.rounding}-{b}" for s, b in WIDTHS]
)
static_or_not = pytest.mark.parametrize("is_static", [True, False], ids=["static", "dynamic"])


def hard_rows(n, scale, most):
    """Noise of every size, outliers, ties, and tiny differences between large numbers."""
    rng = np.random.default_rng(n)
    sizes = [1, 3, 40, scale, 4 * scale, 30 * scale, 2**33, 2**55, most]
    sizes = [min(size, most) for size in sizes]
    rows = [rng.integers(-size, size, n, endpoint=True) for size in sizes]
    first = np.arange(n) == 0
    for size in sizes:
        rows += [np.where(first, size, 0), np.where(first, -size, size)]
    rows += [np.where(first, most, most // int(2 * math.sqrt(n)))]
    rows += [most - rng.integers(0, 3, n), np.where(np.arange(n) % 2, most, -most)]
    return big([*rows, np.full(n, -most), np.zeros(n, int)])


def on_rows(quantized, calls, n, is_static, scheme, bits, most, **weights):
    """Quantizes calls on x, whose rows have n elements, and checks that all are proven."""
    size = n if is_static else "n"
    outputs = ", ".join(f"float[m,?] y{i}" for i in range(len(calls)))
    nodes = "\n".join(f"y{i} = {call}" for i, call in enumerate(calls))
    model = model_of(f"(float[m,{size}] x) => ({outputs}) {{ {nodes} }}", 23, **weights)
    limit = most // scheme.scale
    flags = [f"--max-bits={bits}", f"--input-range=-{limit}:{limit}", "--require-proof"]
    return quantized(model, scheme, *flags, *([] if is_static else [f"--max-size=n={n}"]))


def largest(scheme, bits):
    """A multiple of S, whose factor is exact as a double."""
    return 2 ** ((2**bits // scheme.scale).bit_length() - 1) * scheme.scale


def below_top(x):
    return (x - x.max(axis=1, keepdims=True)).astype(float)


def assert_within(got, true, allowed):
    error = abs(got.astype(float) - true)
    assert (error <= allowed + 1e-3 + abs(true) * 1e-15).all(), (error - allowed).max()


@each_width
@static_or_not
def test_softmax(quantized, scheme, bits, is_static):
    n, scale, most = 37, scheme.scale, largest(scheme, bits - 3)
    calls = ["Softmax(x)", "LogSoftmax(x)", "Neg(x)"]  # With its third reader, x is no mask.
    q = on_rows(quantized, calls, n, is_static, scheme, bits, most)
    assert q.report["layers"][0]["outputs"][0]["range"] == [0, scale]
    x, reference = hard_rows(n, scale, most), Reference(scheme, bits)
    functions = [reference.softmax, reference.logsoftmax]
    expected = [over_rows(functools.partial(f, is_static=is_static), x, [1]) for f in functions]
    q.assert_exact({"x": x}, [*expected, -x])

    noise = np.random.default_rng(0).normal(size=(500, n)) * np.geomspace(0.1, 9, 500)[:, None]
    x = np.concatenate([x, big(np.rint(noise * scale).astype(int))])
    depths = below_top(x) / scale
    logs = depths - np.log(np.exp(depths).sum(axis=1, keepdims=True))
    planned = n if is_static else 2 ** ((bits - 1) // 3)
    one = min(scale * 2**12, 2 ** (bits - 3) / max(scale, planned))
    shares, log_shares, _ = q.run({"x": x})
    assert_within(shares, np.exp(logs) * scale, 1.2 + n * scale / one)
    assert_within(log_shares, logs * scale, (1.2 if scale < 2**27 else 3) + n * scale / one)


@pytest.mark.parametrize("scheme", [DEFAULT, Scheme(2, 31)])
def test_softmax_is_proven_for_any_input(quantized, scheme):
    low, high = -(2**63), 2**63 - 1
    q = on_rows(quantized, ["Softmax(x)", "Relu(x)"], 3, True, scheme, 64, 2**63 - 2**40)
    x = big(
        [[low, high, 0], [low, low, low], [low + 9999, low, low + 5], [high, high - 9999, high]]
    )
    expected = [over_rows(Reference(scheme).softmax, x, [1]), np.maximum(x, 0)]
    q.assert_exact({"x": x}, expected, check_bounds=False)


@pytest.mark.parametrize("op", ["Softmax", "LogSoftmax"])
@pytest.mark.parametrize(
    ("opset", "attrs", "axes"),
    [(7, "", [1, 2, 3]), (11, "<axis = -2>", [2, 3]), (13, "", [3]), (13, "<axis = 0>", [0])],
)
def test_softmax_axes(quantized, op, opset, attrs, axes):
    q = quantized(
        model_of(f"(float[2,3,4,2] x) => (float[2,3,4,2] y) {{ y = {op}{attrs}(x) }}", opset)
    )
    x = integers(0, [2, 3, 4, 2], 20)
    q.assert_exact({"x": x}, over_rows(getattr(Reference(DEFAULT), op.lower()), x, axes))
    q.assert_close({"x": reals(0, x.shape)}, atol=2e-5)


@pytest.mark.parametrize("lowest", [-np.inf, np.finfo(np.float32).min])
def test_masks(quantized, lowest):
    mask = np.float32([[0, lowest, 0, lowest], [0, lowest, lowest, lowest], [lowest] * 4])
    text = "(float[3,4] x) => (float[3,4] y) { s = Add(x, mask) y = Softmax(s) }"
    q = quantized(model_of(text, mask=mask), DEFAULT, "--input-range=-9:9", "--require-proof")
    x = reals(0, [3, 4], -9, 9)
    powers = np.where(mask == 0, np.exp(x), 0)
    powers[2] = 1
    q.assert_close({"x": x}, atol=1e-5, expected=[powers / powers.sum(axis=1, keepdims=True)])
    assert not q.run({"x": x})[0][:2][mask[:2] != 0].any()


@each_width
@static_or_not
@pytest.mark.parametrize("n", [2, 96])
def test_normalizations(quantized, scheme, bits, is_static, n):
    scale, most = scheme.scale, largest(scheme, bits - 7)
    kinds = [(True, 1e-12), (True, 1e-5), (True, 0.0), (False, 1e-6)]
    calls = [f"{'Layer' if c else 'RMS'}Normalization<epsilon = {e}>(x, one)" for c, e in kinds]
    calls += ["LpNormalization(x)", "LpNormalization<p = 1>(x)", "ReduceL2(x, last)"]
    weights = {"one": np.float32([1]), "last": np.int64([-1])}
    q = on_rows(quantized, calls, n, is_static, scheme, bits, most, **weights)
    assert q.report["layers"][0]["outputs"][0]["range"][1] <= math.sqrt(n) * scale * 1.001 + 2

    x, reference = hard_rows(n, scale, most), Reference(scheme, bits)
    functions = [functools.partial(reference.normalize, centers=c, epsilon=e) for c, e in kinds]
    functions += [functools.partial(reference.lpnormalization, p=p) for p in (2, 1)]
    functions += [reference.reducel2]
    got = [over_rows(functools.partial(f, is_static=is_static), x, [1]) for f in functions]
    q.assert_exact({"x": x}, got)

    step = 8 * math.sqrt(n) / 2 ** (bits // 2 - 1) * (1 + math.sqrt(n))
    for (centers, epsilon), y in zip(kinds, got, strict=False):
        v = below_top(x) if centers else x.astype(float)
        v -= v.mean(axis=1, keepdims=True) * centers
        variance = (v * v).mean(axis=1, keepdims=True) + float(np.float32(epsilon)) * scale**2
        true = v / np.sqrt(np.maximum(variance, 1e-30)) * scale
        assert_within(y, true, 1.5 + step * math.sqrt(n) * scale)
    v = x.astype(float)
    norms = [np.linalg.norm(v, p, axis=1, keepdims=True) for p in (2, 1)]
    for norm, y in zip(norms, got[4:6], strict=True):
        assert_within(y, v / np.maximum(norm, 1) * scale, 1 + step * scale)
    assert_within(got[6], norms[0], 1 + step * norms[0])


def test_a_wide_layer_is_within_one_unit(quantized):
    call = "LayerNormalization<epsilon = 1e-12>(x, one)"
    q = on_rows(quantized, [call], 768, True, DEFAULT, 64, 2**60, one=np.float32([1]))
    x = hard_rows(768, 2**18, 2**60)
    v = below_top(x) - below_top(x).mean(axis=1, keepdims=True)
    deviation = np.sqrt((v * v).mean(axis=1, keepdims=True) + float(np.float32(1e-12)) * 2**36)
    assert_within(q.run({"x": x})[0], v / deviation * 2**18, 1)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_layer_normalization_with_all_its_outputs(quantized, scheme):
    text = """(float[m,3,4] x) => (float[m,3,4] y, float[m,1,1] mean, float[m,1,1] inverse) {
        ["square"] p = Mul(x, x)
        y, mean, inverse = LayerNormalization<axis = 1>(p, w, b) }"""
    w, b = reals(1, [3, 4]), reals(2, [4])
    q = quantized(model_of(text, w=w, b=b), scheme, "--no-rescale=square")
    x, reference = integers(0, [5, 3, 4], 20) >> np.arange(5)[:, None, None] * 2, Reference(scheme)
    p = scheme.divide(x * x, scheme.scale)
    y = over_rows(reference.normalize, p, [1, 2]) * scheme.constant(w) + scheme.constant(b, 2)
    mean = scheme.divide(p.sum(axis=(1, 2), keepdims=True), 12)
    inverse = over_rows(reference.inverse_deviation, p, [1, 2])
    q.assert_exact({"x": x}, [scheme.divide(y, scheme.scale), mean, inverse])
    q.assert_close({"x": reals(0, x.shape)}, atol=200 / scheme.scale)


@pytest.mark.parametrize("scheme", SCHEMES[:3])
@pytest.mark.parametrize("dims", ["2,6,3,2", "n,6,h,w"])
@pytest.mark.parametrize(
    ("call", "opset", "groups"),
    [("InstanceNormalization", 7, 6), ("GroupNormalization<num_groups = 2>", 21, 2)],
)
def test_groups(quantized, scheme, dims, call, opset, groups):
    w, b = reals(1, [6]), reals(2, [6])
    text = f"(float[{dims}] x) => (float[{dims}] y) {{ y = {call}(x, w, b) }}"
    sizes = ["--max-size=h=512", "--max-size=w=512"] if "h" in dims else []
    flags = ["--input-range=-1e12:1e12", "--require-proof", *sizes]
    q = quantized(model_of(text, opset, w=w, b=b), scheme, *flags)
    x = integers(0, [2, 6, 3, 2], 50)
    normalize = functools.partial(Reference(scheme).normalize, is_static=not sizes)
    y = over_rows(normalize, x.reshape(2, groups, -1), [2]).reshape(2, 6, -1)
    y = y * scheme.constant(w)[:, None] + scheme.constant(b, 2)[:, None]
    q.assert_exact({"x": x}, scheme.divide(y, scheme.scale).reshape(x.shape))
    q.assert_close({"x": reals(0, x.shape)}, atol=20 / scheme.scale)


def test_groups_before_opset_21_share_their_scale(quantized):
    text = """(float[2,6,3] x) => (float[2,6,3] y) {
        y = GroupNormalization<num_groups = 2>(x, w, b) }"""
    w, b, x = reals(1, [2]), reals(2, [2]), reals(0, [2, 6, 3])
    rows = x.reshape(2, 2, 9)
    y = (rows - rows.mean(2, keepdims=True)) / np.sqrt(rows.var(2, keepdims=True) + 1e-5)
    expected = (y * w[:, None] + b[:, None]).reshape(x.shape)
    quantized(model_of(text, 18, w=w, b=b)).assert_close({"x": x}, 2e-5, expected=[expected])


def test_norms_along_leading_dynamic_axes(quantized):
    text = """(float[a,b,2,3] x) => (float[a,b,2,3] y, float[b,3] z) {
        y = LpNormalization<axis = 0>(x)  z = ReduceL2<axes = [0, 2], keepdims = 0>(x) }"""
    flags = ["--input-range=-1e12:1e12", "--max-size=a=100", "--require-proof"]
    q = quantized(model_of(text, 13), DEFAULT, *flags)
    x, reference = integers(0, [5, 4, 2, 3], 55), Reference(DEFAULT)
    y = over_rows(functools.partial(reference.lpnormalization, is_static=False), x, [0])
    z = over_rows(functools.partial(reference.reducel2, is_static=False), x, [0, 2])
    q.assert_exact({"x": x}, [y, z.reshape(4, 3)])
    q.assert_close({"x": reals(0, x.shape)}, atol=2e-5)


@pytest.mark.parametrize("shape", [(0, 3), (2, 0), (0, 0)])
def test_empty_inputs(quantized, shape):
    text = """(float[m,n] x) => (float[m,n] a, float[m,n] b, float[m,n] c, float[m] d) {
        a = Softmax(x)  b = LayerNormalization(x, one)  c = LpNormalization<p = 1>(x)
        d = ReduceL2<keepdims = 0>(x, last) }"""
    q = quantized(model_of(text, one=np.float32([1]), last=np.int64([1])))
    x = np.zeros(shape, int)
    q.assert_exact({"x": x}, [x, x, x, np.zeros(shape[0], int)])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("LayerNormalization<epsilon = -1.0>(x, x)", "epsilon is negative"),
        ("LpNormalization<p = 3>(x)", "neither 1 nor 2"),
    ],
)
def test_refusals(quantized, call, cause):
    assert cause in quantized.refusal(f"(float[2] x) => (float[2] y) {{ y = {call} }}")


@pytest.mark.parametrize(
    "op",
    [
        "Softmax",
        "LogSoftmax",
        "ReduceL2",
        *[f"{kind}Normalization" for kind in ("Layer", "RMS", "Instance", "Group", "Lp")],
    ],
)
def test_operator_cases(quantized, operator_cases, op):
    # No integer is infinite.
    cases = [c for c in cases_of(operator_cases, op) if np.isfinite(c.data_sets[0][1][0]).all()]
    assert cases
    for case in cases:
        assert_case(quantized, case, Scheme(2, 22), constants=[1] if op == "ReduceL2" else [])

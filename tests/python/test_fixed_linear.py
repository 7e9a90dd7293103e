"""Matrix products and batch normalization in fixed point."""

import itertools

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

import fixed_reference_linear as reference
from fixed_linear_models import after_square, node_model
from fixed_testing import (
    DEFAULT,
    SCHEMES,
    Scheme,
    assert_case,
    case_model,
    cases_of,
    extremes,
    integers,
    reals,
)

MATMULS = [
    ([3, 4], [4, 2]),
    ([2, 3, 4], [4, 5]),
    ([2, 1, 3, 4], [3, 4, 2]),
    ([4], [2, 4, 3]),
    ([2, 3, 4], [4]),
    ([4], [4]),
]
EINSUMS = [
    ("ij,jk->ik", [2, 3], [3, 4]),
    ("bhqd,bhkd->bhqk", [2, 2, 3, 4], [2, 2, 5, 4]),
    ("bsd,dhe->bhse", [2, 3, 4], [4, 2, 3]),
    ("abcd,dfbe->feca", [2, 3, 2, 4], [4, 2, 3, 2]),
    ("ace,abcde->bd", [2, 3, 2], [2, 2, 3, 2, 2]),
    ("...ij,...jk", [3, 1, 2, 4], [2, 4, 3]),
    ("b...d,bd->...b", [1, 2, 3, 4], [2, 4]),
    ("i,i", [5], [5]),
    ("i,j->ji", [2], [3]),
    ("ij,ij->ij", [2, 3], [2, 3]),
]
PRODUCTS = [("MatMul", {}, *shapes) for shapes in MATMULS]
PRODUCTS += [("Einsum", {"equation": equation}, *shapes) for equation, *shapes in EINSUMS]


def multiplied(attrs, a, b):
    y = np.einsum(attrs["equation"], a, b) if attrs else np.matmul(a, b)
    return np.asarray(y, object)


@pytest.mark.parametrize("constant", ["", "a", "b"])
@pytest.mark.parametrize(("seed", "case"), list(enumerate(PRODUCTS)))
def test_product(quantized, seed, case, constant):
    op, attrs, *shapes = case
    scheme = SCHEMES[seed % 4]
    inputs = dict(zip("ab", shapes, strict=True))
    bits = {"a": 37, "b": 37} if constant else {"a": 35, "b": 22}
    values = {name: integers(seed, shape, bits[name]) for name, shape in inputs.items()}
    flags = [
        f"--input-range={name}={-(2 ** bits[name]) / scheme.scale}:{2 ** bits[name] / scheme.scale}"
        for name in inputs
        if name != constant
    ]
    if constant:
        inputs[constant] = reals(seed, inputs[constant])
        values[constant] = scheme.constant(inputs[constant])
    y = multiplied(attrs, **values)
    q = quantized(node_model(op, inputs, y.ndim, opset=[21, 12][seed % 2], **attrs), scheme, *flags)
    assert q.layers["node"]["verdict"] == "proven"
    values.pop(constant, None)
    q.assert_exact(values, scheme.divide(y, scheme.scale))


@pytest.mark.parametrize(
    ("attrs", "rank"),
    [({}, 3), ({"equation": "nsk,nkt->tsn"}, 3), ({"equation": "nsk,mkt->tsnm"}, 4)],
)
def test_bound_of_computed_factors_follows_the_largest_size(quantized, attrs, rank):
    inputs = {"a": ["n", "s", "k"], "b": ["n", "k", "t"]}
    model = node_model("Einsum" if attrs else "MatMul", inputs, rank, **attrs)
    assert quantized(model, DEFAULT, "--input-range=-3:2").layers["node"]["verdict"] == "unknown"
    q = quantized(model, DEFAULT, "--input-range=-3:2", "--max-size=k=5")
    assert q.layers["node"]["outputs"][0]["range"] == [-30 * DEFAULT.scale, 45 * DEFAULT.scale]
    lefts, rights = (extremes(0, shape, DEFAULT, -3, 2) for shape in ([2, 3, 5], [2, 5, 4]))
    for a, b in zip(lefts, [rights[0], rights[0], *rights[2:]], strict=True):
        q.assert_exact({"a": a, "b": b}, DEFAULT.divide(multiplied(attrs, a, b), DEFAULT.scale))


@pytest.mark.parametrize(
    ("op", "attrs", "is_left", "is_flipped"),
    [
        ("MatMul", {}, False, False),
        ("MatMul", {}, True, True),
        ("Gemm", {"transB": 1}, False, True),
        ("Gemm", {"transA": 1}, True, False),
        ("Einsum", {"equation": "ik,jk->ij"}, False, True),
    ],
)
def test_bound_of_constant_weights_is_reached(quantized, op, attrs, is_left, is_flipped):
    w = reals(0, [6, 3])
    stored = w.T.copy() if is_flipped else w
    inputs = {"w": stored, "x": [6, 6]} if is_left else {"x": [6, 6], "w": stored}
    q = quantized(node_model(op, inputs, 2, **attrs), DEFAULT, "--input-range=-1:2")
    w = DEFAULT.constant(w)
    x = DEFAULT.constant(np.where(np.concatenate([w.T > 0, w.T < 0]), 2, -1))
    y = DEFAULT.divide(x @ w, DEFAULT.scale)
    q.assert_exact({"x": x.T if is_left else x}, y.T if is_left else y)
    assert q.layers["node"]["outputs"][0]["range"] == [y.min(), y.max()]


@pytest.mark.parametrize(("dtype", "bits"), [(np.int64, 30), (np.int32, 14)])
@pytest.mark.parametrize("attrs", [{}, {"equation": "ij,jk->ki"}])
def test_integers_are_not_scaled(quantized, dtype, bits, attrs):
    a, b = integers(0, [2, 3], bits), integers(1, [3, 4], bits)
    inputs = {"a": ["n", 3], "b": b.astype(dtype)}
    q = quantized(node_model("Einsum" if attrs else "MatMul", inputs, 2, dtype=dtype, **attrs))
    q.assert_exact({"a": a}, multiplied(attrs, a, b))


@pytest.mark.parametrize(
    ("equation", "shapes", "rank", "cause"),
    [
        ("ii->i", [[2, 2]], 1, "diagonal"),
        ("ij->i", [[2, 3]], 1, "only one operand"),
        ("ij,jk->k", [[2, 3], [3, 2]], 1, "only one operand"),
        ("ij,jk->ik", [[2, 1], [3, 2]], 2, "may broadcast"),
        ("ij,ij->", [["p", "q"], ["r", "s"]], 0, "may broadcast"),
        ("i,i,i->i", [[2]] * 3, 1, "more than two"),
    ],
)
def test_einsum_refusals(quantized, equation, shapes, rank, cause):
    model = node_model("Einsum", dict(zip("abc", shapes, strict=False)), rank, equation=equation)
    assert cause in quantized.refusal(model)


def test_einsum_that_only_transposes(quantized):
    x = integers(0, [2, 3, 4], 62)
    q = quantized(node_model("Einsum", {"x": x.shape}, 3, equation="i...j->j...i"))
    q.assert_exact({"x": x}, x.T)


GEMMS = list(
    zip(
        itertools.product(["", "a", "b", "c", "bc", "ac"], [(1, 1), (0.35, -1.7), (-2, 0)]),
        itertools.cycle([[4], [], [1], [3, 1], [1, 4], [3, 4], [1, 1]]),
        itertools.cycle([(0, 0), (0, 1), (1, 0), (1, 1), (0, 1)]),
    )
)


@pytest.mark.parametrize(("seed", "case"), list(enumerate(GEMMS)))
def test_gemm(quantized, seed, case):
    (constants, (alpha, beta)), c_shape, (flips_a, flips_b) = case
    scheme = SCHEMES[seed % 4]
    shapes = {"a": [5, 3] if flips_a else [3, 5], "b": [4, 5] if flips_b else [5, 4], "c": c_shape}
    floats = {name: reals(seed + ord(name), shape) for name, shape in shapes.items()}
    inputs = {name: floats[name] if name in constants else shapes[name] for name in shapes}
    attrs = {"alpha": float(alpha), "beta": float(beta), "transA": flips_a, "transB": flips_b}
    q = quantized(node_model("Gemm", inputs, 2, opset=[21, 7][seed % 2], **attrs), scheme)

    alpha, beta = reference.fractions(np.float32([alpha, beta]))
    bits = {"a": 37, "b": 37 if "a" in constants else 20, "c": 35}
    feeds = {n: integers(seed, shapes[n], bits[n]) for n in shapes if n not in constants}
    a, b = (
        feeds[n] if n in feeds else scheme.constant(reference.fractions(floats[n]) * alpha)
        for n in "ab"
    )
    y = (a.T if flips_a else a) @ (b.T if flips_b else b)
    if alpha != 1 and {"a", "b"} <= feeds.keys():
        y = scheme.divide(y, scheme.scale) * scheme.constant(alpha)
    if "c" in feeds:
        y = y + feeds["c"] * scheme.constant(beta)
    else:
        y = y + scheme.constant(reference.fractions(floats["c"]) * beta, 2)
    q.assert_exact(feeds, scheme.divide(y, scheme.scale))
    q.assert_close({name: floats[name] for name in feeds}, atol=50 / scheme.scale)


@pytest.mark.parametrize("rounding", ["nearest", "truncate"])
def test_alpha_times_a_double_is_rounded_once(quantized, rounding):
    # In doubles, 3 times each of these is a whole number of halves. Exactly, most are not.
    scheme, w = Scheme(2, 4, rounding), np.arange(-20, 20).reshape(1, -1) / 96
    q = quantized(node_model("Gemm", {"x": [1, 1], "w": w}, 2, dtype=np.float64, alpha=3.0), scheme)
    exact = scheme.constant(reference.fractions(w) * 3)
    assert (exact != scheme.constant(w * 3)).any()
    q.assert_exact({"x": np.ones((1, 1))}, exact)


def statistics(seed, shape):
    values = {name: reals(seed + i, shape) for i, name in enumerate(["scale", "bias", "mean"])}
    return values | {"variance": reals(seed + 3, shape, 0.1, 3)}


def normalized(scheme, x, parameters, epsilon=1e-5):
    mul, add = reference.batch_norm_constants(scheme, **parameters, epsilon=epsilon)
    shape = mul.shape + (1,) * (x.ndim - 1 - mul.ndim)
    return scheme.divide(x * mul.reshape(shape) + add.reshape(shape), scheme.scale)


@pytest.mark.parametrize(
    ("scheme", "shape", "opset"),
    list(
        zip(
            SCHEMES, [[2, 3, 4, 2], [2, 3], [1, 3, 5], [1, 3, 2, 2, 2]], [21, 14, 9, 7], strict=True
        )
    ),
)
def test_batch_normalization(quantized, scheme, shape, opset):
    parameters = statistics(opset, [3])
    inputs = {"x": ["n", *shape[1:]]} | parameters
    model = node_model("BatchNormalization", inputs, len(shape), opset=opset, epsilon=0.01)
    q = quantized(model, scheme, "--input-range=-2e7:1e7")
    for x in [integers(0, shape, 36), *extremes(0, shape, scheme, -2e7, 1e7)]:
        q.assert_exact({"x": x}, normalized(scheme, x, parameters, 0.01))
    q.assert_close({"x": reals(0, shape)}, atol=10 / scheme.scale)


def test_batch_normalization_of_each_activation(quantized):
    parameters, x = statistics(0, [3, 4]), integers(0, [2, 3, 4], 24)
    model = node_model("BatchNormalization", {"x": x.shape} | parameters, 3, opset=7, spatial=0)
    q = quantized(after_square(model), DEFAULT, "--no-rescale=square")
    q.assert_exact({"x": x}, normalized(DEFAULT, DEFAULT.divide(x * x, DEFAULT.scale), parameters))


@pytest.mark.parametrize(
    "scheme", [Scheme(2, 30), Scheme(10, 9, "truncate"), Scheme(2, 1), Scheme(2, 1, "truncate")]
)
def test_batch_normalization_constants_are_exact(quantized, scheme):
    # The first half needs more digits than a double has. The second has ties, and whole numbers
    # that are missed by 1e-30.
    drawn = statistics(0, [40]) | {"variance": reals(9, [40], 1, 3)}
    steps = np.arange(-20, 20)
    made = {
        "scale": steps * 0.75,
        "bias": steps / 8,
        "mean": np.resize([0, 1e-30, -1e-30], 40),
        "variance": np.full(40, 9),
    }
    parameters = {name: np.float32(np.concatenate([drawn[name], made[name]])) for name in drawn}
    model = node_model("BatchNormalization", {"x": [1, 80]} | parameters, 2, epsilon=0.0)
    stored = [
        numpy_helper.to_array(each).tolist()
        for each in quantized(model, scheme).model.graph.initializer
    ]
    for constant in reference.batch_norm_constants(scheme, **parameters, epsilon=0):
        assert constant.tolist() in stored


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"mean": [1]}, "mean is not constant"),
        ({"variance": np.float32([-1])}, "not positive"),
        ({"bias": np.float32([np.nan])}, "not finite"),
        ({"scale": np.float32([1e30])}, "do not fit"),
    ],
)
def test_batch_normalization_refusals(quantized, change, cause):
    model = node_model("BatchNormalization", {"x": [2, 1]} | statistics(0, [1]) | change, 2)
    assert cause in quantized.refusal(model)


def assert_case_in_engine(onnxkit, folder, case):
    """For an opset that ONNX Runtime does not know yet."""
    source, fixed, inputs, outputs = (folder / n for n in ["a.onnx", "b.onnx", "x.npz", "y.npz"])
    _, feeds, (expected,) = case_model(case)
    onnx.save(case.model, source)
    np.savez(inputs, **feeds)
    onnxkit("quantize", source, fixed)
    onnxkit("run", fixed, "--engine=exact", "--inputs", inputs, "--outputs", outputs)
    with np.load(outputs) as arrays:
        (y,) = arrays.values()
    np.testing.assert_allclose(DEFAULT.real(y), expected, atol=1e-4, err_msg=case.name)


@pytest.mark.parametrize("op", ["BatchNormalization", "Einsum", "Gemm", "MatMul"])
def test_operator_cases(quantized, onnxkit, tmp_path, operator_cases, op):
    refused = {"training": "training mode", "diagonal": "diagonal", "einsum_sum": "one operand"}
    constants = [1, 2, 3, 4] if op == "BatchNormalization" else []
    cases = cases_of(operator_cases, op)
    assert cases
    for case in cases:
        if causes := [cause for word, cause in refused.items() if word in case.name]:
            assert causes[0] in quantized.refusal(case_model(case, constants)[0])
        elif op == "Gemm" and case.data_sets[0][0][0].ndim != 2:
            assert_case_in_engine(onnxkit, tmp_path, case)
        else:
            assert_case(quantized, case, constants=constants)

"""A nearest Resize in fixed point picks the elements that ONNX Runtime picks in floats."""

import itertools

import numpy as np
import pytest

from fixed_reference_movement import picked_like
from fixed_testing import (
    DEFAULT,
    SCHEMES,
    assert_case,
    assert_equal,
    cases_of,
    extremes,
    integers,
    model_of,
)
from rule_testing import session_of

COORDINATE_MODES = [
    "asymmetric",
    "half_pixel",
    "pytorch_half_pixel",
    "half_pixel_symmetric",
    "tf_half_pixel_for_nn",
    "align_corners",
    "tf_crop_and_resize",
]
NEAREST_MODES = ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]
SCALES = [(0.75, 3), (0.6, 7 / 3), (1.1, 1.25)]
ROI = np.float32([0.1, -0.3, 0.8, 1.2])
OUTSIDE = np.float32(-2.7)


def resizes(mode, inputs, operands, policy="stretch", **constants):
    """For each of the operands, a Resize of the last two axes of x in each nearest mode."""
    nodes = [
        f'y{number} = Resize<axes=[1, 2], coordinate_transformation_mode="{mode}", '
        f'nearest_mode="{nearest}", keep_aspect_ratio_policy="{policy}", '
        f"extrapolation_value={OUTSIDE}>(x, roi, {operand})"
        for number, (operand, nearest) in enumerate(itertools.product(operands, NEAREST_MODES))
    ]
    outputs = ", ".join(f"float[?,?,?] y{number}" for number in range(len(nodes)))
    return model_of(f"({inputs}) => ({outputs}) {{ {' '.join(nodes)} }}", 19, roi=ROI, **constants)


def assert_picks(q, runs):
    """Each run is a shape of x and the other inputs. The first goes through every runtime."""
    source = session_of(q.source)
    for number, (shape, others) in enumerate(runs):
        x = integers(number, shape, 62)
        expected = picked_like(source, others, x, q.scheme.constant(OUTSIDE).item())
        if number == 0:
            q.assert_exact(others | {"x": x}, expected)
        for name, got, wanted in zip(
            q.output_names, q.run(others | {"x": x}), expected, strict=True
        ):
            assert_equal(got, wanted, f"{name} for {shape} and {others}")


def by_scales(mode, dims):
    scales = {f"s{number}": np.float32(pair) for number, pair in enumerate(SCALES)}
    return resizes(mode, f"float[{dims}] x", scales, **scales)


@pytest.mark.parametrize("mode", COORDINATE_MODES)
def test_static_sizes(quantized, mode):
    for scheme, (height, width) in zip(SCHEMES, [(3, 6), (21, 10)], strict=False):
        q = quantized(by_scales(mode, f"n,{height},{width}"), scheme)
        assert_picks(q, [((2, height, width), {})])
    pairs = [(1, 14), (9, 6), (22, 9), (4, 26), (14, 1)]
    sizes = {f"s{number}": pair for number, pair in enumerate(pairs)}
    for policy in ["stretch", "not_larger", "not_smaller"]:
        model = resizes(mode, "float[n,14,6] x", [f", {name}" for name in sizes], policy, **sizes)
        assert_picks(quantized(model, SCHEMES[2]), [((1, 14, 6), {})])


@pytest.mark.parametrize("mode", COORDINATE_MODES)
def test_scales_of_sizes_that_vary(quantized, mode):
    shapes = [(1, height, 1 + height * 7 % 23) for height in range(3, 34)]
    assert_picks(quantized(by_scales(mode, "n,h,w")), [(shape, {}) for shape in shapes])
    assert_picks(quantized(by_scales(mode, "n,5,w")), [((1, 5, w), {}) for w in (3, 30, 1500)])


@pytest.mark.parametrize("policy", ["stretch", "not_larger", "not_smaller"])
@pytest.mark.parametrize("mode", COORDINATE_MODES)
def test_sizes_that_are_inputs(quantized, mode, policy):
    q = quantized(resizes(mode, "float[n,h,w] x, int64[2] sizes", [", sizes"], policy))
    sizes = np.random.default_rng(0).integers(1, 30, (150, 4)).tolist()
    sizes += [[1, 3000, 1, 2100], [2, 700, 2, 4400], [20, 3, 21, 3], [7, 7, 7, 7]]
    assert_picks(q, [((1, h, w), {"sizes": np.array(to)}) for h, w, *to in sizes])


@pytest.mark.parametrize("dims", ["1,2,5,6", "n,2,h,w"])
@pytest.mark.parametrize(
    ("opset", "node", "scales"),
    [
        (7, "Upsample<scales=[1.0, 1.0, 2.0, 1.4]>(x)", []),
        (9, "Upsample(x, scales)", [1, 1, 2, 2]),
        (10, "Resize(x, scales)", [1, 1, 0.6, 2.5]),
        (10, "Resize(x, scales)", [1, 2, 1.2, 0.75]),
        (11, "Resize(x, none, scales)", [1, 1, 0.6, 2.5]),
        (11, "Resize(x, none, none, sizes)", []),
        (13, "Resize(x, , scales)", [1, 1, 1, 1]),
    ],
)
def test_older_opsets(quantized, dims, opset, node, scales):
    constants = {"scales": np.float32(scales), "none": np.float32([]), "sizes": [1, 2, 8, 4]}
    model = model_of(
        f"(float[{dims}] x) => (float[?,?,?,?] y) {{ y = {node} }}", opset, **constants
    )
    assert_picks(quantized(model), [((1, 2, 5, 6), {})])


def test_sizes_that_keep_a_dynamic_batch(quantized):
    text = """(float[n,2,3] x) => (float[n,2,7] y) {
        kept = Shape<end=2>(x) sizes = Concat<axis=0>(kept, width) y = Resize(x, , , sizes)
    }"""
    q = quantized(model_of(text, width=[7]))
    assert_picks(q, [((n, 2, 3), {}) for n in (1, 4)])
    (function,) = [each for each in q.model.functions if each.name.startswith("Resize")]
    assert [node.op_type for node in function.node] == ["Constant", "Gather"]


@pytest.mark.parametrize("scheme", SCHEMES[1:3])
def test_a_crop_of_a_product_is_bounded(quantized, scheme):
    crop = f'coordinate_transformation_mode="tf_crop_and_resize", extrapolation_value={OUTSIDE}'
    text = "(float[h,w] %s) => (float[?,?] y) { %s y = Resize<%s>(x, roi, scales) }"
    constants = {"roi": ROI, "scales": np.float32([1.5, 2])}
    model = model_of(text % ("a", "[square] x = Mul(a, a)", crop), **constants)
    q = quantized(model, scheme, "--no-rescale=square", "--input-range=-1:2")
    assert {layer["verdict"] for layer in q.report["layers"]} == {"proven"}
    alone = session_of(model_of(text % ("x", "", crop), **constants))
    for a in extremes(0, (4, 5), scheme, -1, 2):
        (picked,) = picked_like(alone, {}, a * a, scheme.constant(OUTSIDE, 2).item())
        q.assert_exact({"a": a}, scheme.divide(picked, scheme.scale))


def test_positions_do_not_count_toward_the_bits(quantized):
    text = "(float[h,w] x) => (float[2,7] y) { y = Resize(x, , , sizes) }"
    q = quantized(
        model_of(text, sizes=[2, 7]),
        SCHEMES[2],
        "--max-bits=32",
        "--input-range=-1:1",
        "--require-proof",
    )
    q.assert_close({"x": np.float32([[1, -1, 0.5]])}, atol=0)


@pytest.mark.parametrize("dtype", ["uint8", "int32"])
def test_integers_are_resized(quantized, dtype):
    text = f"({dtype}[2,w] x) => ({dtype}[?,?] y) {{ y = Resize(x, , scales) }}"
    q = quantized(model_of(text, scales=np.float32([2, 1.4])))
    q.assert_close({"x": np.arange(240, 250, dtype=dtype).reshape(2, 5)}, atol=0)


@pytest.mark.parametrize(
    ("node", "cause"),
    [
        ('Resize<mode="linear">(x, , scales)', "its mode is 'linear'"),
        ("Resize(x, , v)", "its scales are not constant"),
        ('Resize<coordinate_transformation_mode="tf_crop_and_resize">(x, r, scales)', "roi is not"),
        ('Resize<nearest_mode="up">(x, , scales)', "its nearest_mode is 'up'"),
        ("Resize(x, , huge)", "would give an axis the size"),
        ("Resize(x, , tiny)", "too small or too large"),
        ('Resize<axes=[0,-1], keep_aspect_ratio_policy="not_larger">(x, , , to)', "negative axis"),
    ],
)
def test_what_cannot_be_lowered_is_named(quantized, node, cause):
    text = f"(float[4,w] x, float[2] v, float[4] r) => (float[?,?] y) {{ y = {node} }}"
    scales = {"scales": [2, 2], "huge": [1e9, 1], "tiny": [1, 1e-7]}
    constants = {name: np.float32(each) for name, each in scales.items()}
    assert cause in quantized.refusal(model_of(text, to=np.int64([2, 2]), **constants))


def test_operator_cases(quantized, operator_cases):
    cases = [
        each for each in cases_of(operator_cases, "Resize", "Upsample") if "nearest" in each.name
    ]
    assert len(cases) > 10
    for case in cases:
        assert_case(quantized, case, constants=[1, 2], atol=1 / DEFAULT.scale, rtol=0)

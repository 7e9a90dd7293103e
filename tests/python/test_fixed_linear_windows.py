"""Convolutions and pools in fixed point."""

import numpy as np
import pytest

import fixed_reference_linear as reference
from fixed_linear_models import after_square, dynamic, node_model
from fixed_testing import DEFAULT, SCHEMES, assert_case, cases_of, extremes, integers, reals

# The shapes of the input and the weights, and the attributes.
CONVS = [
    ([2, 3, 5, 6], [4, 3, 3, 3], {"pads": [1, 1, 1, 1]}),
    ([1, 2, 9, 8], [2, 2, 7, 7], {"pads": [3, 3, 3, 3], "strides": [2, 2]}),
    ([2, 4, 6, 7], [6, 2, 2, 3], {"group": 2, "dilations": [2, 1], "pads": [0, 2, 1, 0]}),
    ([1, 3, 5, 5], [6, 1, 3, 3], {"group": 3, "strides": [2, 1], "auto_pad": "SAME_LOWER"}),
    ([1, 2, 6, 5], [2, 2, 3, 2], {"strides": [2, 3], "auto_pad": "SAME_UPPER"}),
    ([1, 2, 4, 5], [1, 2, 2, 4], {"auto_pad": "SAME_UPPER"}),
    ([2, 3, 4, 4], [2, 3, 1, 1], {}),
    ([1, 3, 5, 4], [2, 3, 1, 1], {"strides": [2, 3], "pads": [1, 0, 0, 2]}),
    ([1, 2, 8], [2, 2, 1], {"strides": [4], "auto_pad": "SAME_LOWER"}),
    ([1, 1, 300], [1, 1, 3], {"dilations": [4], "auto_pad": "VALID"}),
    ([1, 2, 3, 4, 3], [2, 2, 2, 3, 1], {"strides": [1, 2, 2], "pads": [1, 0, 0, 0, 1, 1]}),
]
TRANSPOSED = [
    ([2, 2, 3, 4], [2, 3, 3, 2], {}),
    ([1, 4, 3, 3], [4, 3, 3, 3], {"group": 2, "strides": [2, 3], "pads": [1, 0, 2, 1]}),
    ([1, 2, 3, 2], [2, 1, 2, 2], {"group": 2, "strides": [3, 2], "output_padding": [2, 1]}),
    ([1, 2, 5], [2, 2, 3], {"strides": [2], "dilations": [3], "pads": [2, 1]}),
    ([1, 1, 3, 3], [1, 2, 3, 4], {"strides": [2, 2], "auto_pad": "SAME_UPPER"}),
    ([1, 1, 3, 3], [1, 2, 3, 4], {"strides": [2, 1], "auto_pad": "SAME_LOWER"}),
    ([1, 1, 3, 3], [1, 2, 3, 3], {"strides": [3, 2], "output_shape": [10, 6]}),
    ([1, 2, 2, 2, 3], [2, 1, 1, 2, 2], {"strides": [2, 1, 2]}),
]
POOLS = [
    ([2, 2, 7, 6], {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1, 1, 1, 1]}),
    ([1, 2, 4, 6], {"kernel_shape": [2, 2], "strides": [2, 2]}),
    ([1, 2, 6, 5], {"kernel_shape": [3, 2], "strides": [2, 2], "ceil_mode": 1}),
    ([1, 1, 5, 6], {"kernel_shape": [2, 3], "strides": [3, 2], "pads": [1] * 4, "ceil_mode": 1}),
    ([1, 2, 7, 8], {"kernel_shape": [3, 2], "dilations": [2, 3], "pads": [2, 0, 1, 1]}),
    ([1, 1, 9], {"kernel_shape": [3], "dilations": [2], "strides": [3], "ceil_mode": 1}),
    ([1, 2, 5, 6], {"kernel_shape": [2, 3], "strides": [1, 2], "auto_pad": "SAME_UPPER"}),
    ([1, 2, 5, 6], {"kernel_shape": [4, 3], "strides": [2, 2], "auto_pad": "SAME_LOWER"}),
    ([1, 2, 5, 4], {"kernel_shape": [1, 1], "strides": [2, 1]}),
    ([1, 1, 3, 4, 3], {"kernel_shape": [2, 3, 2], "pads": [1, 0, 0, 0, 2, 1]}),
]
CONVOLUTIONS = [("Conv", *case) for case in CONVS] + [("ConvTranspose", *c) for c in TRANSPOSED]
DEFINITIONS = {"Conv": reference.conv, "ConvTranspose": reference.conv_transpose}


def numbered(cases):
    return pytest.mark.parametrize(("seed", "case"), list(enumerate(cases)))


def grown(shape):
    return [shape[0] + 1, shape[1], *(size + 1 for size in shape[2:])]


def convolved(op, scheme, x, w, bias, attrs):
    return scheme.divide(DEFINITIONS[op](x, w, bias, **attrs), scheme.scale)


def bias_for(op, w_shape, attrs):
    return reals(1, [w_shape[0] if op == "Conv" else w_shape[1] * attrs.get("group", 1)])


@numbered(CONVOLUTIONS)
def test_convolution_with_constant_weights(quantized, seed, case):
    op, shape, w_shape, attrs = case
    scheme = SCHEMES[seed % 4]
    w, bias = reals(seed, w_shape), bias_for(op, w_shape, attrs)
    inputs = {"x": shape, "w": w, "b": bias}
    model = node_model(op, inputs, len(shape), opset=[21, 11, 7][seed % 3], **attrs)
    q = quantized(model, scheme, f"--input-range={-(2**37) / scheme.scale}:{2**37 / scheme.scale}")
    x = integers(seed, shape, 36)
    expected = convolved(op, scheme, x, scheme.constant(w), scheme.constant(bias, 2), attrs)
    q.assert_exact({"x": x}, expected)
    q.assert_close({"x": reals(seed, shape)}, atol=100 / scheme.scale)


@numbered(CONVOLUTIONS)
def test_convolution_with_dynamic_sizes_and_computed_weights(quantized, seed, case):
    op, shape, w_shape, attrs = case
    scheme = SCHEMES[(seed + 1) % 4]
    bias = scheme.constant(bias_for(op, w_shape, attrs))
    inputs = {"x": dynamic(shape), "w": w_shape, "b": bias.shape}
    q = quantized(node_model(op, inputs, len(shape), **attrs), scheme)
    for sizes in (shape, grown(shape)):
        x, w = integers(seed, sizes, 33), integers(seed + 1, w_shape, 22)
        expected = convolved(op, scheme, x, w, bias * scheme.scale, attrs)
        q.assert_exact({"x": x, "w": w, "b": bias}, expected)


@pytest.mark.parametrize("op", DEFINITIONS)
def test_kernel_of_dynamic_size_and_empty_batch(quantized, op):
    attrs = {"strides": [2], "pads": [1, 0]}
    q = quantized(node_model(op, {"x": ["n", 2, "d"], "w": [2, 2, "k"]}, 3, **attrs))
    for batch, kernel in [(2, 1), (1, 3), (0, 2)]:
        x, w = integers(0, [batch, 2, 5], 30), integers(1, [2, 2, kernel], 20)
        q.assert_exact({"x": x, "w": w}, convolved(op, DEFAULT, x, w, None, attrs))


@pytest.mark.parametrize("op", DEFINITIONS)
@pytest.mark.parametrize("ends", [(-3, 2), (1, 2)])
def test_convolution_bound_holds_in_the_worst_case(quantized, op, ends):
    shape, attrs = [1, 4, 3, 3], {"group": 2, "pads": [1, 1, 1, 1]}
    w = reals(0, [4, 2, 3, 3])
    q = quantized(
        node_model(op, {"x": shape, "w": w}, 4, **attrs),
        DEFAULT,
        "--input-range={}:{}".format(*ends),
    )
    assert q.layers["node"]["verdict"] == "proven"
    w = DEFAULT.constant(w)
    worst = extremes(0, shape, DEFAULT, *ends)
    # These follow the signs of one filter, as the centre of the output sees it.
    for m in range(2):
        filters = [w[m], w[2 + m]] if op == "Conv" else [w[:, m, ::-1, ::-1]]
        is_positive = np.concatenate(filters)[None] > 0
        worst += [np.where(is_positive, *worst[:2]), np.where(~is_positive, *worst[:2])]
    for x in worst:
        q.assert_exact({"x": x}, convolved(op, DEFAULT, x, w, None, attrs))


def test_body_does_not_grow_with_the_kernel_or_the_groups(quantized):
    def body(kernel, groups):
        inputs = {"x": [1, 8, 9, 9], "w": reals(0, [8, 8 // groups, kernel, kernel])}
        (function,) = quantized(node_model("Conv", inputs, 4, group=groups)).model.functions
        return [node.op_type for node in function.node if node.op_type != "Constant"]

    assert body(7, 8) == body(2, 1)
    assert "Transpose" not in body(7, 8)
    assert not {"Gather", "Pad", "Slice"} & set(body(1, 1))


@numbered(POOLS)
@pytest.mark.parametrize("is_dynamic", [False, True])
def test_max_pool(quantized, seed, case, is_dynamic):
    shape, attrs = case
    attrs = attrs | {"storage_order": seed % 2}
    inputs = {"x": dynamic(shape) if is_dynamic else shape}
    q = quantized(node_model("MaxPool", inputs, len(shape), indices=True, **attrs))
    x = integers(seed, grown(shape) if is_dynamic else shape, 63)
    q.assert_exact({"x": x}, reference.max_pool(x, **attrs))
    # Few values, so that the first of equal ones has to win.
    q.assert_close({"x": np.round(reals(seed, shape))}, atol=0)


def test_padding_never_wins_or_widens_the_bound(quantized):
    shape, attrs = POOLS[4]
    model = node_model("MaxPool", {"x": shape}, 4, opset=10, **attrs)
    q = quantized(model, DEFAULT, "--input-range=-3:-2")
    assert q.layers["node"]["outputs"][0]["range"] == [-3 * DEFAULT.scale, -2 * DEFAULT.scale]
    x = np.full(shape, -(2**63), object)
    q.assert_exact({"x": x}, reference.max_pool(x, **attrs)[0], check_bounds=False)


@numbered(POOLS)
@pytest.mark.parametrize("is_dynamic", [False, True])
@pytest.mark.parametrize("counts_pads", [0, 1])
def test_average_pool(quantized, seed, case, is_dynamic, counts_pads):
    shape, attrs = case
    scheme, attrs = SCHEMES[(seed + is_dynamic) % 4], attrs | {"count_include_pad": counts_pads}
    inputs = {"x": dynamic(shape) if is_dynamic else shape}
    q = quantized(node_model("AveragePool", inputs, len(shape), **attrs), scheme)
    x = integers(seed, grown(shape) if is_dynamic else shape, 58)
    q.assert_exact({"x": x}, reference.average_pool(scheme, x, **attrs))
    q.assert_close({"x": reals(seed, shape)}, atol=2 / scheme.scale)


@pytest.mark.parametrize("counts_pads", [0, 1])
def test_average_stays_in_the_range_of_its_input(quantized, counts_pads):
    shape, attrs = POOLS[0]
    attrs = attrs | {"count_include_pad": counts_pads}
    model = node_model("AveragePool", {"x": shape}, 4, opset=7, **attrs)
    q = quantized(model, DEFAULT, "--input-range=1:3")
    assert q.layers["node"]["outputs"][0]["range"] == [0, 3 * DEFAULT.scale]
    for x in extremes(0, shape, DEFAULT, 1, 3):
        q.assert_exact({"x": x}, reference.average_pool(DEFAULT, x, **attrs))


@numbered([[2, 3, 5], [1, 2, 3, 4], [2, 1, 2, 3, 2], [1, 2, 1, 1]])
@pytest.mark.parametrize("is_dynamic", [False, True])
def test_global_pools(quantized, seed, case, is_dynamic):
    scheme, x = SCHEMES[seed], integers(seed, case, 58)
    inputs = {"x": dynamic(case) if is_dynamic else case}
    q = quantized(node_model("GlobalMaxPool", inputs, len(case)), scheme)
    q.assert_exact({"x": x}, reference.max_pool(x, kernel_shape=case[2:])[0])
    q = quantized(node_model("GlobalAveragePool", inputs, len(case)), scheme)
    q.assert_exact({"x": x}, reference.average_pool(scheme, x, kernel_shape=case[2:]))


def test_global_average_needs_a_limit_on_its_size_for_a_proof(quantized):
    model = node_model("GlobalAveragePool", {"x": ["n", 1, "d"]}, 3)
    assert quantized(model, DEFAULT, "--input-range=-1:2").layers["node"]["verdict"] == "unknown"
    q = quantized(model, DEFAULT, "--input-range=-1:2", "--max-size=d=9")
    assert q.layers["node"]["verdict"] == "proven"
    for x in extremes(0, [1, 1, 9], DEFAULT, -1, 2):
        q.assert_exact({"x": x}, reference.average_pool(DEFAULT, x, kernel_shape=[9]))


def test_input_at_the_square_of_the_scale(quantized):
    shape, attrs = POOLS[0]
    x, w, scale = integers(0, shape, 24), reals(0, [1, 2, 3, 3]), DEFAULT.scale
    expected = {
        "MaxPool": reference.max_pool(x * x, **attrs)[0],
        "AveragePool": reference.average_pool(DEFAULT, x * x, **attrs),
        "Conv": reference.conv(DEFAULT.divide(x * x, scale), DEFAULT.constant(w), **attrs),
    }
    for op, y in expected.items():
        model = node_model(op, {"x": shape} | ({"w": w} if op == "Conv" else {}), 4, **attrs)
        q = quantized(after_square(model), DEFAULT, "--no-rescale=square")
        q.assert_exact({"x": x}, DEFAULT.divide(y, scale))


@pytest.mark.parametrize(
    ("attrs", "cause"),
    [
        ({"kernel_shape": [1], "strides": [3], "auto_pad": "SAME_UPPER"}, "runtimes disagree"),
        ({"pads": [2, 0]}, "padding is as wide as its window"),
        ({"dilations": [4], "pads": [1, 1]}, "holds only padding"),
    ],
)
def test_max_pool_refusals(quantized, attrs, cause):
    model = node_model("MaxPool", {"x": [1, 1, 3]}, 3, **{"kernel_shape": [2]} | attrs)
    assert cause in quantized.refusal(model)


def test_dilated_same_padding_follows_the_specification(quantized):
    attrs, x = (
        {"kernel_shape": [3], "dilations": [2], "auto_pad": "SAME_LOWER"},
        integers(0, [1, 2, 6], 60),
    )
    q = quantized(node_model("MaxPool", {"x": x.shape}, 3, **attrs))
    q.assert_exact({"x": x}, reference.max_pool(x, **attrs)[0])
    assert "as if it had no dilation" in q.report["warnings"][0]


def test_transposed_same_padding_with_gaps_is_refused(quantized):
    inputs = {"x": [1, 1, 3], "w": reals(0, [1, 1, 2])}
    model = node_model("ConvTranspose", inputs, 3, strides=[3], auto_pad="SAME_UPPER")
    assert "stride may exceed the kernel" in quantized.refusal(model)


@pytest.mark.parametrize(
    "op", ["Conv", "ConvTranspose", "MaxPool", "AveragePool", "GlobalAveragePool", "GlobalMaxPool"]
)
def test_operator_cases(quantized, operator_cases, op):
    # Interpreting the largest in Python takes seconds each.
    cases = [case for case in cases_of(operator_cases, op) if case.data_sets[0][0][0].size < 4000]
    assert cases
    for case in cases:
        assert_case(quantized, case, constants=[1])

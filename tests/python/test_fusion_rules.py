"""The rules that make one operator of several."""

import numpy as np
import onnx
import pytest

from rule_testing import parse

TYPES = {"float": np.float32, "float16": np.float16, "double": np.float64, "int32": np.int32}


def build(inputs, body, opset=18, dtype="float", outputs="y", **constants):
    """A tuple is the shape of random positive numbers, and a list of ints is int64."""
    declared = ", ".join(f"{dtype}{each}" for each in inputs.split("; "))
    model = parse(f"g ({declared}) => () {{ {body} }}", opset)
    rng = np.random.default_rng(0)
    for name, value in constants.items():
        if isinstance(value, tuple):
            array = rng.uniform(0.5, 2, value).astype(TYPES[dtype])
        elif isinstance(value, list):
            array = np.array(value, np.int64)
        else:
            array = np.asarray(value, TYPES[dtype])
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    inferred = onnx.shape_inference.infer_shapes(model, strict_mode=True).graph.value_info
    model.graph.output.extend(each for each in inferred if each.name in outputs.split())
    for output in model.graph.output:
        for dim in output.type.tensor_type.shape.dim:
            dim.ClearField("dim_param")
    return model


# --- Scales and shifts for each channel. ---

IMAGE = "[N,4,5,5] x"
STATISTICS = {"g": (6,), "h": (6,), "m": (6,), "v": (6,)}
NORMALIZE = "y = BatchNormalization<epsilon = 0.1>(t, g, h, m, v)"
LAYERS = [
    (IMAGE, "Conv(x, w)", {"w": (6, 4, 3, 3)}),
    (IMAGE, "Conv<group = 2>(x, w, b)", {"w": (6, 2, 3, 3), "b": (6,)}),
    (IMAGE, "ConvTranspose(x, w, b)", {"w": (4, 6, 2, 2), "b": (6,)}),
    (IMAGE, "ConvTranspose<group = 2>(x, w)", {"w": (4, 3, 2, 2)}),
    ("[N,4] x", "Gemm<alpha = 2.0, beta = 3.0>(x, w, b)", {"w": (4, 6), "b": ()}),
    ("[3,4] x", "Gemm<transB = 1, beta = 0.5>(x, w, b)", {"w": (6, 4), "b": (3, 6)}),
    ("[4,N] x", "Gemm<transA = 1, beta = 0.0>(x, w, b)", {"w": (4, 6), "b": (1, 6)}),
]


@pytest.mark.parametrize(("inputs", "layer", "weights"), LAYERS)
def test_batch_normalization_joins_the_weights(optimizer, inputs, layer, weights):
    model = build(inputs, f"t = {layer} {NORMALIZE}", **weights, **STATISTICS)
    optimizer.applies("fuse-batch-normalization", model, model.graph.node[0].op_type)


@pytest.mark.parametrize("opset", [7, 9, 14, 15])
def test_batch_normalization_makes_a_gemm_of_a_matmul(optimizer, opset):
    model = build("[N,4] x", f"t = MatMul(x, w) {NORMALIZE}", opset, w=(4, 6), **STATISTICS)
    optimizer.applies("fuse-batch-normalization", model, "Gemm")


@pytest.mark.parametrize(
    ("inputs", "body", "keywords"),
    [
        (IMAGE, NORMALIZE, {"outputs": "t y"}),
        (f"{IMAGE}; [6,4,1,1] w", NORMALIZE, {}),  # The weights are only a default.
        (IMAGE, NORMALIZE, {"v": np.full(6, -1)}),
        (
            IMAGE,
            NORMALIZE,
            {"dtype": "float16", "w": np.full((6, 4, 1, 1), 6e4), "g": np.full(6, 9)},
        ),
        (IMAGE, "y, p, q = BatchNormalization<training_mode = 1>(t, g, h, m, v)", {}),
    ],
)
def test_batch_normalization_stays(optimizer, inputs, body, keywords):
    keywords = {"w": (6, 4, 1, 1), **STATISTICS, **keywords}
    optimizer.declines(
        "fuse-batch-normalization", build(inputs, f"t = Conv(x, w) {body}", **keywords)
    )


def test_batch_normalization_of_the_rows_of_a_product_stays(optimizer):
    model = build("[N,6,4] x", f"t = MatMul(x, w) {NORMALIZE}", w=(4, 6), **STATISTICS)
    optimizer.declines("fuse-batch-normalization", model)


def test_shared_weights_are_copied(optimizer):
    body = f"t = Conv(x, w) {NORMALIZE} z = Conv<strides = [2,2]>(x, w)"
    model = build(IMAGE, body, outputs="y z", w=(6, 4, 1, 1), **STATISTICS)
    optimizer.applies("fuse-batch-normalization", model, "Conv Conv")


def test_quantized_weights_are_left_alone(optimizer):
    body = "q = QuantizeLinear(w, s) d = DequantizeLinear(q, s) t = Conv(x, d) y = Add(t, c)"
    model = build(IMAGE, body, w=(6, 4, 1, 1), s=0.1, c=(6, 1, 1))
    optimizer.declines("fuse-channel-arithmetic", model)


CHAIN = "p = Mul(c, t) q = Sub(c, p) r = Div(q, k) s = Sub(r, k) y = Add(s, c)"


@pytest.mark.parametrize(
    ("inputs", "layer", "weights"),
    [
        *LAYERS,
        ("[N,6,2,2] x", "BatchNormalization(x, g, h, m, v)", STATISTICS),
        ("[2,6,2,2] x", "InstanceNormalization(x, g, h)", {"g": (6,), "h": (6,)}),
    ],
)
def test_arithmetic_on_channels_joins_the_weights(optimizer, inputs, layer, weights):
    shape = (6,) if "Gemm" in layer else (1, 6, 1, 1)
    model = build(inputs, f"t = {layer} {CHAIN}", c=shape, k=(), **weights)
    optimizer.applies("fuse-channel-arithmetic", model, model.graph.node[0].op_type)


@pytest.mark.parametrize(
    ("last", "c"),
    [
        ("Mul(t, c)", (5,)),
        ("Add(t, c)", (1, 1, 5, 1, 1)),
        ("Div(c, t)", (5, 1, 1)),
        ("Div(t, c)", np.arange(5).reshape(5, 1, 1)),
    ],
)
def test_other_arithmetic_stays(optimizer, last, c):
    model = build(IMAGE, f"t = Conv(x, w) y = {last}", w=(5, 4, 1, 1), c=c)
    optimizer.declines("fuse-channel-arithmetic", model)


def test_a_factor_becomes_alpha_and_beta(optimizer):
    model = build("[N,4] x; [4,6] w; [6] b", "t = Gemm<alpha = 2.0>(x, w, b) y = Div(t, k)", k=3)
    optimizer.applies("fuse-channel-arithmetic", model, "Gemm")


# --- Padding. ---

BORDER = [0, 0, 1, 2, 0, 0, 2, 0]
KERNEL = "kernel_shape = [3,3], strides = [2,2]"


@pytest.mark.parametrize(
    "attributes", ["pads = [1,0,0,3]", 'auto_pad = "VALID"', "dilations = [2,1]"]
)
def test_a_conv_takes_its_padding(optimizer, attributes):
    body = f"t = Pad(x, p) y = Conv<{attributes}>(t, w)"
    model = build("[N,2,H,W] x", body, p=BORDER, w=(3, 2, 2, 2))
    optimizer.applies("fuse-pad-into-conv", model, "Conv")


@pytest.mark.parametrize(
    ("opset", "pad"), [(9, f"Pad<pads = {BORDER}>(x)"), (18, "Pad(x, p, , a)")]
)
def test_padding_is_read_in_each_form(optimizer, opset, pad):
    model = build(IMAGE, f"t = {pad} y = Conv(t, w)", opset, p=[1, 2], a=[-1], w=(3, 4, 2, 2))
    optimizer.applies("fuse-pad-into-conv", model, "Conv")


@pytest.mark.parametrize(
    ("pad", "pads", "attributes"),
    [
        ("Pad(x, p, one)", BORDER, ""),
        ('Pad<mode = "edge">(x, p)', BORDER, ""),
        ("Pad(x, p)", [0, 0, -1, 1, 0, 0, 1, 1], ""),
        ("Pad(x, p)", [1, 0, 1, 1, 0, 0, 1, 1], ""),
        ("Pad(x, p)", BORDER, '<auto_pad = "SAME_UPPER">'),
    ],
)
def test_other_padding_stays_before_a_conv(optimizer, pad, pads, attributes):
    model = build(IMAGE, f"t = {pad} y = Conv{attributes}(t, w)", p=pads, one=1, w=(3, 4, 2, 2))
    optimizer.declines("fuse-pad-into-conv", model)


def pool(first, fill, last, inputs=IMAGE, pads=BORDER, **keywords):
    body = f"r = {first} t = Pad(r, p, fill) {last}(t)"
    return build(inputs, body, p=pads, fill=fill, zero=0, **keywords)


@pytest.mark.parametrize(
    ("first", "fill", "last"),
    [
        ("Neg(x)", 0, f"AveragePool<{KERNEL}>"),
        ("Neg(x)", 0, f"AveragePool<{KERNEL}, pads = [1,0,0,1], count_include_pad = 1>"),
        ("Neg(x)", -np.inf, f"MaxPool<{KERNEL}, pads = [1,0,0,1]>"),
        ("Relu(x)", 0, f"MaxPool<{KERNEL}>"),
        ("Abs(x)", 0, "MaxPool<kernel_shape = [3,3], ceil_mode = 1>"),
    ],
)
def test_a_pool_takes_its_padding(optimizer, first, fill, last):
    model = pool(first, fill, f"y = {last}")
    optimizer.applies("fuse-pad-into-pool", model, f"{first[:-3]} {model.graph.node[-1].op_type}")


@pytest.mark.parametrize(
    ("first", "fill", "last", "keywords"),
    [
        ("Neg(x)", 1, f"y = AveragePool<{KERNEL}>", {}),
        ("Neg(x)", 0, f"y = AveragePool<{KERNEL}, pads = [1,0,0,1]>", {}),
        ("Neg(x)", 0, f"y = AveragePool<{KERNEL}, ceil_mode = 1>", {}),
        ("Neg(x)", 0, "y = AveragePool<kernel_shape = [2,2]>", {}),
        ("Neg(x)", 0, f"y = AveragePool<{KERNEL}>", {"inputs": "[1,1,H,4] x"}),
        ("Neg(x)", 0, f"y = MaxPool<{KERNEL}>", {}),
        ("Clip(x, , zero)", 0, f"y = MaxPool<{KERNEL}>", {}),
        ("Relu(x)", 1, f"y = MaxPool<{KERNEL}>", {}),
        ("Relu(x)", 0, f"y = MaxPool<{KERNEL}, dilations = [2,2]>", {}),
        ("Relu(x)", 0, f"y, i = MaxPool<{KERNEL}>", {"outputs": "y i"}),
    ],
)
def test_other_padding_stays_before_a_pool(optimizer, first, fill, last, keywords):
    optimizer.declines("fuse-pad-into-pool", pool(first, fill, last, **keywords))


# --- Products of matrices. ---


@pytest.mark.parametrize("addend", ["[3]", "[N,3]", "[N,1]", "[1]"])
@pytest.mark.parametrize("dtype", ["float", "double"])
def test_a_product_and_a_sum_make_a_gemm(optimizer, addend, dtype):
    model = build(f"[N,K] a; [K,3] b; {addend} c", "t = MatMul(a, b) y = Add(c, t)", dtype=dtype)
    optimizer.applies("fuse-gemm", model, "Gemm")


@pytest.mark.parametrize(
    ("inputs", "keywords"),
    [
        ("[2,N,4] a; [4,3] b; [3] c", {}),
        ("[1,4] a; [4,3] b; [N,3] c", {}),
        ("[N,4] a; [4,3] b; [1,1,3] c", {}),
        ("[N,4] a; [4,3] b; [3] c", {"dtype": "int32"}),
        ("[N,4] a; [4,3] b; [3] c", {"outputs": "t y"}),
    ],
)
def test_other_sums_stay(optimizer, inputs, keywords):
    optimizer.declines("fuse-gemm", build(inputs, "t = MatMul(a, b) y = Add(t, c)", **keywords))


@pytest.mark.parametrize(
    ("opset", "last"), [(9, "MatMul(p, q)"), (18, "Gemm<transA = 1, alpha = 2.0>(p, q)")]
)
def test_a_gemm_transposes_its_operands(optimizer, opset, last):
    model = build("[3,3] a; [N,3] b", f"p = Transpose(a) q = Transpose(b) y = {last}", opset)
    optimizer.applies("fuse-gemm-transposes", model, "Gemm")


def test_a_transpose_of_a_batch_stays(optimizer):
    model = build("[2,3,3] a; [3,3] b", "q = Transpose(b) y = MatMul(a, q)")
    optimizer.declines("fuse-gemm-transposes", model)


def test_a_transposed_product_swaps_its_operands(optimizer):
    model = build("[N,3] a; [M,3] b", "t = Gemm<transB = 1>(a, b, c) y = Transpose(t)", c=(1,))
    optimizer.applies("fuse-transposed-product", model, "Gemm")


@pytest.mark.parametrize(
    ("inputs", "constants"),
    [("[3,3] a; [3,3] b", {"c": (3,)}), ("[3,3] a", {"b": (3, 3), "c": ()})],
)
def test_a_transposed_layer_stays(optimizer, inputs, constants):
    model = build(inputs, "t = Gemm(a, b, c) y = Transpose(t)", **constants)
    optimizer.declines("fuse-transposed-product", model)


def flattened(attributes, w, c, target):
    body = f"r = Reshape(x, flat) t = Gemm{attributes}(r, w, c) y = Reshape(t, back)"
    return build(
        "[N,2,4] x" if -1 in target else "[3,2,4] x", body, flat=[-1, 4], back=target, w=w, c=c
    )


@pytest.mark.parametrize(("attributes", "w"), [("", (4, 6)), ("<transB = 1>", (6, 4))])
def test_rows_need_no_flattening(optimizer, attributes, w):
    optimizer.applies("unflatten-gemm", flattened(attributes, w, (6,), [-1, 2, 6]), "MatMul Add")


@pytest.mark.parametrize(
    ("attributes", "c", "target"),
    [
        ("<beta = 2.0>", (6,), [3, 2, 6]),
        ("", (6, 1), [3, 2, 6]),
        ("", (6,), [2, 3, 6]),
        ("", (6,), [3, 4, 3]),
    ],
)
def test_other_flattening_stays(optimizer, attributes, c, target):
    optimizer.declines("unflatten-gemm", flattened(attributes, (4, 6), c, target))


# --- Normalizations. ---


def between_products(body, opset, inputs="[N,3,8] i", **keywords):
    """The body computes z of x."""
    body = f"j = MatMul(i, w) x = Add(j, w0) {body} y = MatMul(z, u)"
    weights = {"w": np.eye(8) - 0.1, "w0": (8,), "u": (8, 8)}
    return build(inputs, body, opset, **{**weights, **NUMBERS, **keywords})


NUMBERS = {"zero": 0, "half": 0.5, "one": 1, "two": 2, "three": 3, "six": 6}
PARAMETERS = {"last": [-1], "eps": 0.01, "g": (8,), "b": (8,), "minus_half": -0.5}
CENTER = "m = ReduceMean(x, last) d = Sub(x, m)"
VARIANCE = "s = Pow(d, two) v = ReduceMean(s, last) e = Add(v, eps)"
LAYER_NORM = f"{CENTER} {VARIANCE} r = Sqrt(e) z = Div(d, r)"


@pytest.mark.parametrize(
    "tail",
    [
        "r = Sqrt(e) z = Div(d, r)",
        "r = Sqrt(e) n = Div(d, r) k = Mul(g, n) z = Add(k, b)",
        "r = Sqrt(e) q = Reciprocal(r) n = Mul(q, d) z = Sub(n, b)",
        "r = Sqrt(e) n = Mul(g, d) k = Div(n, r) z = Add(b, k)",
        "r = Pow(e, minus_half) n = Mul(d, r) z = Mul(n, two)",
        "r = Sqrt(e) q = Reciprocal(r) k = Mul(q, g) p = Mul(x, k) n = Mul(m, k) o = Sub(b, n)"
        " z = Add(p, o)",
    ],
)
def test_layer_normalization_is_fused(optimizer, tail):
    model = between_products(f"{CENTER} {VARIANCE} {tail}", 18, **PARAMETERS)
    optimizer.applies("fuse-layer-normalization", model, "MatMul Add LayerNormalization MatMul")


def test_layer_normalization_over_two_axes_takes_any_parameters(optimizer):
    body = f"{LAYER_NORM.replace('Pow(d, two)', 'Mul(d, d)')} k = Mul(z, g) y = Add(k, b)"
    model = build("[N,3,4] x; [3,4] g; [3,4] b", body, last=[2, 1], eps=0.01)
    optimizer.applies("fuse-normalization-affine", model, "LayerNormalization")


@pytest.mark.parametrize(
    ("body", "keywords"),
    [
        (LAYER_NORM, {"last": [1]}),
        (LAYER_NORM, {"two": 4}),
        (LAYER_NORM, {"eps": (8,)}),
        (LAYER_NORM, {"eps": (1, 1, 1, 1)}),
        (LAYER_NORM, {"dtype": "double"}),
        (LAYER_NORM, {"inputs": "[2,3,H] x"}),
        (LAYER_NORM.replace("(x, last)", "(x, both)"), {"both": [1, 2]}),
        (LAYER_NORM.replace("Div(d, r)", "Div(x, r)"), {}),
        (LAYER_NORM.replace("(s, last)", "<keepdims = 0>(s, last)"), {"inputs": "[8,8] x"}),
        (LAYER_NORM.replace("Mean(", "Mean<axes = [-1]>(").replace(", last", ""), {"opset": 16}),
    ],
)
def test_other_normalizations_stay(optimizer, body, keywords):
    keywords = {"inputs": "[N,3,8] x", "last": [-1], "eps": 0.01, "two": 2, **keywords}
    optimizer.declines("fuse-layer-normalization", build(body=body, outputs="z", **keywords))


RMS = f"{VARIANCE} r = Sqrt(e) q = Div(one, r) n = Mul(d, q)"


def test_rms_normalization_is_fused_from_opset_23(optimizer):
    body = f"d = Identity(x) {RMS} k = Mul(g, n) z = Add(k, b)"
    model = between_products(body, 23, **PARAMETERS)
    optimizer.applies("fuse-rms-normalization", model, "MatMul Add RMSNormalization Add MatMul")
    optimizer.declines("fuse-rms-normalization", between_products(body, 22, **PARAMETERS))


def test_casts_around_a_normalization_go(optimizer):
    def model(last):
        return f"""g (float16[N,4] x, float16[4] g) => (float16[N,4] y)
          <float two = {{2}}, float one = {{1}}, float eps = {{0.01}}, int64[1] last = {{-1}},
           float[4] h = {{1, 2, 3, 4}}>
          {{ d = Cast<to = 1>(x) {RMS} k = {last} c = Cast<to = 10>(k) y = Mul(g, c) }}"""

    optimizer.applies(
        "fuse-normalization-casts", model("Identity(n)"), "RMSNormalization", opset=23
    )
    optimizer.declines("fuse-normalization-casts", model("Mul(n, h)"), opset=23)


@pytest.mark.parametrize(
    ("last", "c"), [("Mul(t, c)", (3, 1)), ("Add(t, c)", (1, 1, 1, 4)), ("Div(c, t)", (4,))]
)
def test_other_arithmetic_stays_after_a_normalization(optimizer, last, c):
    model = build("[N,3,4] x", f"t = LayerNormalization(x, g, b) y = {last}", g=(4,), b=(4,), c=c)
    optimizer.declines("fuse-normalization-affine", model)


# --- Activations. ---

GELU = {"root": 2**0.5, "inverse": 0.5**0.5, "slope": (2 / np.pi) ** 0.5, "cubic": 0.044715}
CURVES = [
    "a = Div(x, root) c = Erf(a)",
    "a = Mul(inverse, x) c = Erf(a)",
    "p = Pow(x, three) q = Mul(p, cubic) s = Add(x, q) a = Mul(s, slope) c = Tanh(a)",
    "o = Mul(x, x) p = Mul(x, o) q = Mul(cubic, p) s = Add(q, x) a = Mul(slope, s) c = Tanh(a)",
    "o = Mul(x, cubic) p = Mul(o, x) s = Add(p, one) q = Mul(x, slope) a = Mul(q, s) c = Tanh(a)",
]
GATES = [
    "g = Add(c, one) h = Mul(x, g) z = Mul(h, half)",
    "g = Add(one, c) h = Mul(half, x) z = Mul(h, g)",
    "g = Add(c, one) h = Div(g, two) z = Mul(x, h)",
    "h = Mul(c, half) g = Add(h, half) z = Mul(g, x)",
]


@pytest.mark.parametrize("curve", CURVES)
@pytest.mark.parametrize("gate", GATES)
def test_gelu_is_fused(optimizer, curve, gate):
    model = between_products(f"{curve} {gate}", 20, **GELU)
    optimizer.applies("fuse-gelu", model, "MatMul Add Gelu MatMul")


def test_gelu_is_fused_with_the_constants_of_float16(optimizer):
    model = between_products(f"{CURVES[2]} {GATES[0]}", 20, dtype="float16", **GELU)
    optimizer.applies("fuse-gelu", model, "MatMul Add Gelu MatMul")


@pytest.mark.parametrize(
    ("curve", "changes"),
    [
        (0, {"root": 1.4142}),
        (0, {"half": 0.501}),
        (0, {"one": 1.001}),
        (0, {"root": np.full((1, 1, 1, 1), 2**0.5)}),
        (0, {"opset": 19}),
        (2, {"cubic": 0.0447}),
        (2, {"slope": 0.7979}),
        (2, {"three": 2}),
        (2, {"dtype": "double"}),
    ],
)
def test_what_is_nearly_gelu_stays(optimizer, curve, changes):
    model = between_products(f"{CURVES[curve]} {GATES[0]}", **{"opset": 20, **GELU, **changes})
    optimizer.declines("fuse-gelu", model)


CLAMPS = [
    "a = Add(x, three) c = Clip(a, zero, six)",
    "a = Add(three, x) r = Relu(a) c = Min(r, six)",
    "a = Add(x, three) r = Min(six, a) c = Max(r, zero)",
]


@pytest.mark.parametrize("clamp", CLAMPS)
@pytest.mark.parametrize(
    "tail", ["h = Div(c, six) z = Mul(x, h)", "h = Mul(x, c) z = Mul(h, sixth)"]
)
def test_hard_swish_is_fused(optimizer, clamp, tail):
    model = between_products(f"{clamp} {tail}", 14, sixth=1 / 6)
    optimizer.applies("fuse-hard-swish", model, "MatMul Add HardSwish MatMul")


@pytest.mark.parametrize(
    ("opset", "body", "left"),
    [
        (18, "p = Mul(x, half) a = Sub(p, one) y = Clip(a, zero, one)", "HardSigmoid"),
        (9, "a = Add(x, three) c = Clip<min = 0.0, max = 6.0>(a) y = Div(c, six)", "HardSigmoid"),
        (13, f"{CLAMPS[0]} h = Mul(x, c) y = Div(h, six)", "HardSigmoid Mul"),
    ],
)
def test_hard_sigmoid_is_fused(optimizer, opset, body, left):
    feeds = [{"x": np.float32([np.nan, np.inf, -np.inf, -4, -1, 0, 2.5, 7])}]
    model = build("[8] x", body, opset, **NUMBERS)
    optimizer.applies("fuse-hard-sigmoid", model, left, feeds=feeds)


@pytest.mark.parametrize(
    "changes", [{"k": 6.001}, {"zero": 1}, {"dtype": "double"}, {"outputs": "c y"}]
)
def test_other_clamps_stay(optimizer, changes):
    model = build("[N] x", f"{CLAMPS[0]} y = Div(c, k)", **{**NUMBERS, "k": 6, **changes})
    optimizer.declines("fuse-hard-sigmoid", model)


def test_another_slope_is_no_hard_swish(optimizer):
    optimizer.declines("fuse-hard-swish", build("[N] x", "g = HardSigmoid(x) y = Mul(x, g)"))


def test_swish_is_fused_on_request(optimizer):
    model = build("[N] x", "g = Sigmoid(x) y = Mul(g, x)", 24)
    optimizer.declines("fuse-swish", model)
    optimizer.applies("fuse-swish", model, "Swish", "--enable", "fuse-swish")


@pytest.mark.parametrize("opset", [18, 21, 22, 25])
def test_gates_run_at_later_opsets(optimizer, opset):
    body = "s = Softplus(x) g = Tanh(s) m = Mul(x, g)"
    body += " h = HardSigmoid<alpha = 0.16666667>(m) y = Mul(h, m)"
    optimizer.applies("fuse-mish", build("[N] x", body, opset), "Mish HardSwish")


def test_a_gate_on_something_else_is_no_mish(optimizer):
    model = build("[N] x; [N] z", "s = Softplus(x) g = Tanh(s) y = Mul(z, g)")
    optimizer.declines("fuse-mish", model)


# --- Reductions. ---

EXPONENTIALS = "m = ReduceMax(x, a) d = Sub(x, m) e = Exp(d) s = ReduceSum(e, b)"


@pytest.mark.parametrize(
    ("tail", "left"), [("y = Div(e, s)", "Softmax"), ("l = Log(s) y = Sub(d, l)", "LogSoftmax")]
)
def test_softmax_is_fused(optimizer, tail, left):
    model = build("[N,M,3] x", f"{EXPONENTIALS} {tail}", a=[2], b=[-1])
    optimizer.applies("fuse-softmax", model, left)


def test_a_log_softmax_of_doubles_stays(optimizer):
    model = """g (double[N,3] x) => (double[N,3] y) <int64[1] a = {1}, int64[1] b = {1}> {"""
    optimizer.declines("fuse-softmax", f"{model} {EXPONENTIALS} l = Log(s) y = Sub(d, l) }}")


@pytest.mark.parametrize(("a", "b"), [([1], [2]), ([1], [1]), ([1, 2], [1, 2])])
def test_other_axes_are_no_softmax(optimizer, a, b):
    optimizer.declines(
        "fuse-softmax", build("[N,3,3] x", f"{EXPONENTIALS} y = Div(e, s)", a=a, b=b)
    )


@pytest.mark.parametrize(
    ("opset", "body", "left"),
    [
        (13, "t = Mul(x, x) s = ReduceSum(t, a) y = Sqrt(s)", "ReduceL2"),
        (18, "t = Pow(x, two) y = ReduceSum<keepdims = 0>(t)", "ReduceSumSquare"),
        (11, "t = Abs(x) y = ReduceSum<axes = [0]>(t)", "ReduceL1"),
    ],
)
def test_norms_are_fused(optimizer, opset, body, left):
    optimizer.applies(
        "fuse-reductions",
        build("[N,M] x", body, opset, a=[-1], two=2),
        left,
        "--enable",
        "fuse-reductions",
    )


def test_a_sum_over_nothing_is_no_norm(optimizer):
    model = build("[N,M] x", "t = Abs(x) y = ReduceSum<noop_with_empty_axes = 1>(t)")
    optimizer.declines("fuse-reductions", model, "--enable", "fuse-reductions")

"""The fixed-point handlers that move, select and generate elements."""

import re

import numpy as np
import pytest

import fixed_reference_movement as reference
from fixed_testing import (
    DEFAULT,
    SCHEMES,
    Scheme,
    assert_case,
    big,
    cases_of,
    extremes,
    integers,
    model_of,
    reals,
)

SHAPE = (2, 8, 2, 4)
INDICES = np.array([[[[3, -1, 0]], [[0, 2, -3]]]])
SPOTS = np.array([[[[3, -2, 0]], [[0, 2, -3]]]])  # No two are the same element.
POINTS = np.array([[1, -1], [0, 5]])
CONSTANTS = {
    "indices": INDICES,
    "spots": SPOTS,
    "points": POINTS,
    "rows": np.int32([[7, -2], [0, 0]]),
    "zero": [0],
    "one": [1],
    "last": [-1],
    "far": [-100],
    "back": [-3],
    "k": -1,
    "target": [0, -1, 4],
    "parts": [3, 0, 5],
    "repeats": [1, 1, 2, 3],
    "wide": [2, 1, 1, 1, 1],
    "pads": [0, 3, 1, 0, 0, 1, 0, 2],
    "cuts": [0, -3, 1, 0, 0, 1, 0, -2],
    "ends": [2, 1],
    "keep": [True, False, False, True],
    "lengths": [8, 3],
    "origin": [0, 0, 0, 0],
    "corner": [1, 2, 1, 3],
    "first": 0,
}
PADS, CUTS = CONSTANTS["pads"], CONSTANTS["cuts"]

# For each opset, nodes that give `y` from the inputs x and u, and what they should give.
MOVES = {
    7: {
        "y = Identity(x)": lambda x, u: x,
        "y = Reshape(x, target)": lambda x, u: x.reshape(2, -1, 4),
        "y = Flatten<axis=2>(x)": lambda x, u: x.reshape(16, 8),
        "y = Unsqueeze<axes=[0, 3]>(x)": lambda x, u: x[None, :, :, None],
        "y1 = Unsqueeze<axes=[0, 3]>(x) y = Squeeze<axes=[3]>(y1)": lambda x, u: x[None],
        "y = Transpose(x)": lambda x, u: x.T,
        "y = Concat<axis=1>(x, u, x)": lambda x, u: np.concatenate([x, u, x], 1),
        "y1, y = Split<axis=1, split=[3, 5]>(x)": lambda x, u: x[:, 3:],
        "y1, y = Split(x)": lambda x, u: x[1:],
        "y = Slice<starts=[1, -3], ends=[9, -1]>(x)": lambda x, u: x[1:, -3:-1],
        "y = Slice<starts=[1], ends=[3], axes=[3]>(x)": lambda x, u: x[..., 1:3],
        "y = Gather<axis=1>(x, rows)": lambda x, u: x[:, CONSTANTS["rows"]],
        "y = Tile(x, repeats)": lambda x, u: np.tile(x, CONSTANTS["repeats"]),
        f"y = Pad<pads={PADS}>(x)": lambda x, u: reference.pad(x, PADS),
        f'y = Pad<pads={PADS}, mode="edge">(x)': lambda x, u: reference.pad(x, PADS, "edge"),
        "y = DepthToSpace<blocksize=2>(x)": lambda x, u: reference.depth_to_space(x, 2),
        "y = SpaceToDepth<blocksize=2>(x)": lambda x, u: reference.space_to_depth(x, 2),
    },
    10: {
        "y = Expand(x, wide)": lambda x, u: np.stack([x, x]),
        "y = Slice(x, last, far, one, back)": lambda x, u: x[:, ::-3],
        "y = Compress<axis=3>(x, keep)": lambda x, u: x[..., [0, 3]],
        "y = Compress(x, keep)": lambda x, u: x.ravel()[[0, 3]],
        "y1 = Slice(u, origin, corner) y = Scatter<axis=3>(x, spots, y1)": (
            lambda x, u: reference.scatter_elements(x, SPOTS, u, 3)
        ),
        "y = ReverseSequence<batch_axis=0, time_axis=1>(x, lengths)": (
            lambda x, u: reference.reverse_sequence(x, [8, 3], 0, 1)
        ),
    },
    21: {
        "y = Flatten<axis=-1>(x)": lambda x, u: x.reshape(-1, 4),
        "y1 = Unsqueeze(x, last) y = Squeeze(y1)": lambda x, u: x,
        "y1 = Slice(x, zero, one) y = Squeeze(y1, zero)": lambda x, u: x[0],
        "y = Transpose<perm=[2, 0, 3, 1]>(x)": lambda x, u: x.transpose(2, 0, 3, 1),
        "y1, y2, y = Split<axis=-3>(x, parts)": lambda x, u: x[:, 3:],
        "y1, y2, y = Split<axis=1, num_outputs=3>(x)": lambda x, u: x[:, 6:],
        "y = Gather(x, first)": lambda x, u: x[0],
        "y = GatherElements<axis=-1>(x, indices)": (
            lambda x, u: reference.gather_elements(x, INDICES, 3)
        ),
        "y = GatherND(x, points)": lambda x, u: reference.gather_nd(x, POINTS),
        "y1 = Transpose<perm=[0, 2, 1, 3]>(x) y = GatherND<batch_dims=1>(y1, points)": (
            lambda x, u: reference.gather_nd(x.swapaxes(1, 2), POINTS, 1)
        ),
        "y1 = Slice(u, origin, corner) y = ScatterElements<axis=-1>(x, spots, y1)": (
            lambda x, u: reference.scatter_elements(x, SPOTS, u, 3)
        ),
        "y1 = GatherND(u, points) y = ScatterND(x, points, y1)": (
            lambda x, u: reference.scatter_nd(x, POINTS, reference.gather_nd(u, POINTS))
        ),
        "y = Pad(x, cuts)": lambda x, u: reference.pad(x, CUTS),
        "y1 = GatherND(u, origin) y = Pad(x, ends, y1, last)": (
            lambda x, u: reference.pad(x, [0, 0, 0, 2, 0, 0, 0, 1], value=u.flat[0])
        ),
        'y = Pad<mode="reflect">(x, pads)': lambda x, u: reference.pad(x, PADS, "reflect"),
        'y = Pad<mode="wrap">(x, pads)': lambda x, u: reference.pad(x, PADS, "wrap"),
        "y = Trilu(x)": lambda x, u: reference.trilu(x),
        "y = Trilu<upper=0>(x, k)": lambda x, u: reference.trilu(x, -1, upper=False),
        'y = DepthToSpace<blocksize=2, mode="CRD">(x)': (
            lambda x, u: reference.depth_to_space(x, 2, "CRD")
        ),
        "y1 = Shape(u) y2 = Flatten(x) y = Reshape<allowzero=1>(y2, y1)": lambda x, u: x,
    },
}


def typed(dtype, rank, name):
    return f"{dtype}[{','.join('?' * rank)}] {name}" if rank else f"{dtype} {name}"


def moves_model(opset, dtype="float", dims="2,8,2,4", prelude=""):
    """All the moves of an opset side by side. With a prelude, that makes x from the input a."""
    sample = np.zeros(SHAPE, object)
    outputs, nodes = [], []
    for number, (text, move) in enumerate(MOVES[opset].items()):
        outputs.append(typed(dtype, move(sample, sample).ndim, f"v{number}_"))
        nodes.append(re.sub(r"\by(\d?)\b", rf"v{number}_\1", text))
    inputs = f"{dtype}[{dims}] {'a' if prelude else 'x'}, {dtype}[{dims}] u"
    body = " ".join([prelude, *nodes])
    used = {name: value for name, value in CONSTANTS.items() if re.search(rf"\b{name}[,)]", body)}
    return model_of(f"({inputs}) => ({', '.join(outputs)}) {{ {body} }}", opset, **used)


def moved(opset, x, u):
    return [move(x, u) for move in MOVES[opset].values()]


@pytest.mark.parametrize("opset", MOVES)
@pytest.mark.parametrize(
    ("scheme", "dims"),
    list(zip(SCHEMES, ["2,8,2,4", "n,c,h,w", "n,8,2,4", "2,8,h,w"], strict=True)),
)
def test_reals_are_moved_unchanged(quantized, opset, scheme, dims):
    q = quantized(moves_model(opset, dims=dims), scheme)
    for bits in (33, 62):
        x, u = integers(bits, (2, *SHAPE), bits)
        q.assert_exact({"x": x, "u": u}, moved(opset, x, u))
    q.assert_close({"x": reals(0, SHAPE), "u": reals(1, SHAPE)}, atol=1 / scheme.scale)


@pytest.mark.parametrize("opset", MOVES)
def test_bounds_cover_every_source(quantized, opset):
    q = quantized(moves_model(opset), DEFAULT, "--input-range=x=1:2", "--input-range=u=-7:-5")
    assert {layer["verdict"] for layer in q.report["layers"] if not layer["is_index"]} == {"proven"}
    pairs = zip(extremes(0, SHAPE, DEFAULT, 1, 2), extremes(1, SHAPE, DEFAULT, -7, -5), strict=True)
    for x, u in pairs:
        q.assert_exact({"x": x, "u": u}, moved(opset, x, u))


@pytest.mark.parametrize("opset", [10, 21])  # The oldest Pad takes only floats.
@pytest.mark.parametrize("dtype", ["int64", "int32", "bool"])
def test_integers_and_bools_are_moved(quantized, opset, dtype):
    x, u = integers(0, (2, *SHAPE), 62 if dtype == "int64" else 31)
    if dtype == "bool":
        x, u = x > 0, u > 0
    quantized(moves_model(opset, dtype)).assert_exact({"x": x, "u": u}, moved(opset, x, u))


@pytest.mark.parametrize("scheme", SCHEMES[1:3])
@pytest.mark.parametrize("opset", MOVES)
def test_a_product_is_moved_before_it_is_rescaled(quantized, opset, scheme):
    model = moves_model(opset, prelude="[product] x = Mul(a, u)")
    q = quantized(model, scheme, "--no-rescale=product", "--input-range=-1024:1024")
    a, u = integers(0, (2, *SHAPE), 23)
    expected = [scheme.divide(y, scheme.scale) for y in moved(opset, a * u, u * scheme.scale)]
    q.assert_exact({"a": a, "u": u}, expected)
    assert any(o["power"] == 2 for layer in q.report["layers"][1:] for o in layer["outputs"])


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(
    ("opset", "node"), [(7, "Pad<pads=[1, 2], value=-3.3>(x)"), (13, "Pad(x, pads, value)")]
)
def test_the_value_of_a_pad_is_scaled(quantized, scheme, opset, node):
    value = np.float32(-3.3)
    text = f"(float[n] a) => (float[?] y) {{ [square] x = Mul(a, a) y = {node} }}"
    model = model_of(text, opset, pads=[1, 2], value=value)
    a = integers(0, [5], 13)
    padded = reference.pad(a * a, [1, 2], value=scheme.constant(value, 2).item())
    q = quantized(model, scheme, "--no-rescale=square", "--input-range=-1:1")
    q.assert_exact({"a": a}, scheme.divide(padded, scheme.scale))
    rescaled = scheme.divide(a * a, scheme.scale)
    q = quantized(model, scheme, "--input-range=-1:1")
    q.assert_exact({"a": a}, reference.pad(rescaled, [1, 2], value=scheme.constant(value).item()))


def test_empty_tensors(quantized):
    q = quantized(
        model_of(
            "(float[n,4,h,2] x) => (float[?,?,?,?] y, float[?,?,?,?] z, float[?,?,?,?] w)"
            "{ y = DepthToSpace<blocksize=2>(x) z, w = Split<axis=2>(x) }",
            13,
        )
    )
    x = np.empty((3, 4, 0, 2), object)
    q.assert_exact({"x": x}, [np.empty((3, 1, 0, 4), object), x, x])


def test_a_table_is_gathered_by_tokens(quantized):
    table = reals(0, (9, 3), -5, 5)
    q = quantized(model_of("(int64[n] i) => (float[n,3] y) { y = Gather(table, i) }", table=table))
    q.assert_exact({"i": np.arange(-9, 9)}, DEFAULT.constant(np.concatenate([table, table])))
    ends = DEFAULT.constant([table.min(), table.max()]).tolist()
    assert q.report["layers"][0]["outputs"][0]["range"] == ends


def scatter_model(reduction):
    return model_of(f"""
        (float[3,20] x, int64[k,20] i, int64[k,1] j, float[k,20] u)
        => (float[3,20] y, float[3,20] z) {{
            y = ScatterElements<reduction="{reduction}">(x, i, u)
            z = ScatterND<reduction="{reduction}">(x, j, u)
        }}""")


def assert_scatters(q, reduction, x, i, u):
    expected = [
        reference.scatter_elements(x, i, u, 0, reduction),
        reference.scatter_nd(x, i[:, :1], u, reduction),
    ]
    q.assert_exact({"x": x, "i": i, "j": i[:, :1], "u": u}, expected)


@pytest.mark.parametrize("reduction", ["add", "max", "min"])
def test_scatters_reduce_equal_indices(quantized, reduction):
    indices = np.random.default_rng(0).integers(-3, 3, (7, 20))
    q = quantized(scatter_model(reduction))
    for bits in (32, 55):
        assert_scatters(
            q, reduction, integers(1, (3, 20), bits), indices, integers(2, (7, 20), bits)
        )

    q = quantized(scatter_model(reduction), DEFAULT, "--input-range=-2:3", "--max-size=k=7")
    for u in extremes(0, (7, 20), DEFAULT, -2, 3):
        assert_scatters(q, reduction, u[:3], 0 * indices, u)
    most = 8 * DEFAULT.scale if reduction == "add" else DEFAULT.scale
    assert [layer["peak"] for layer in q.report["layers"]] == [[-2 * most, 3 * most]] * 2


def test_a_sum_of_any_number_of_updates_is_not_proven(quantized):
    q = quantized(scatter_model("add"), DEFAULT, "--input-range=-2:3")
    assert {layer["verdict"] for layer in q.report["layers"]} == {"unknown"}


@pytest.mark.parametrize("reduction", ["mul", "mean"])
def test_other_reductions_are_refused(quantized, reduction):
    model = scatter_model(reduction)
    model.opset_import[0].version = 29
    assert f"its reduction is '{reduction}'" in quantized.refusal(model)


def test_a_size_keeps_its_own_bound(quantized):
    text = """(float[n,m] x) => (float y, float[1] z) {
        s = Shape(x) a = Gather(s, one) y = Cast<to=1>(a) b = Slice(s, start, end) z = Cast<to=1>(b)
    }"""
    model = model_of(text, one=1, start=[1], end=[2])
    q = quantized(model, DEFAULT, "--max-size=m=5", "--input-range=-1:1", "--require-proof")
    q.assert_close({"x": reals(0, (9, 5), -1, 1)}, atol=0)


def test_sizes_and_positions_are_not_scaled(quantized):
    text = """(float[n,3,m] x) => (int64[3] a, int64[1] b, int64 c, int64[3,?] d) {
        [all] a = Shape(x) [last] b = Shape<start=-1>(x) [size] c = Size(x) [found] d = NonZero(x)
    }"""
    q = quantized(text, DEFAULT, "--max-size=n=2", "--max-size=m=5", "--input-range=-1e12:1e12")
    x = integers(0, (2, 3, 5), 20) % 3 << 40
    q.assert_exact({"x": x}, [np.array([2, 3, 5]), np.array([5]), np.array(30), np.argwhere(x).T])
    ranges = {name: layer["outputs"][0]["range"] for name, layer in q.layers.items()}
    assert ranges == {"all": [0, 5], "last": [0, 5], "size": [0, 30], "found": [0, 4]}


@pytest.mark.parametrize("scheme", SCHEMES)
def test_constants_of_a_shape(quantized, scheme):
    q = quantized(
        """(int64[2] s, float[n,m] x)
        => (float[?,?] a, float[?,?] b, int32[?,?] c, bool[?,?] d, float[?,?] e, int32[?,?] f) {
            a = ConstantOfShape(s)
            b = ConstantOfShape<value=float[1] {-70000000.7}>(s)
            c = ConstantOfShape<value=int32[1] {-5}>(s)
            d = ConstantOfShape<value=bool[1] {1}>(s)
            e = EyeLike<k=1>(x)
            f = EyeLike<k=-1, dtype=6>(x)
        }""",
        scheme,
    )
    for shape in [(3, 4), (0, 2)]:
        ones = np.ones(shape, object)
        filled = [0 * ones, scheme.constant(np.float32(-70000000.7)) * ones, -5 * ones, ones > 0]
        eyes = [big(np.eye(*shape, 1, int)) * scheme.scale, np.eye(*shape, -1, int)]
        q.assert_exact({"s": np.array(shape), "x": ones}, filled + eyes)


@pytest.mark.parametrize("lowest", ["-inf", "-3.4028235e38"])
def test_masks_that_are_made_of_constants(quantized, lowest):
    head = "(float[n,n] x) => (float[?,?] y)"
    causal = f"""s = Shape(x) full = ConstantOfShape<value=float[1] {{{lowest}}}>(s)
                 mask = Trilu(full, one) masked = Add(x, mask)"""
    padded = f"masked = Pad<pads=[0, 0, 0, 2], value={lowest}>(x)"
    for opset, nodes in [(21, causal), (9, padded)]:
        q = quantized(model_of(f"{head} {{ {nodes} y = Softmax(masked) }}", opset, one=1))
        q.assert_close({"x": reals(0, (4, 4))}, atol=1e-4)


def test_an_infinity_that_is_no_mask_is_refused(quantized):
    text = "(int64[1] s) => (float[?] y) { y = ConstantOfShape<value=float[1] {-inf}>(s) }"
    assert "finite" in quantized.refusal(text)


@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize(
    ("index", "depth"), [("int64", "int64"), ("float", "float[1]"), ("int32", "int32")]
)
def test_one_hot(quantized, axis, index, depth):
    q = quantized(
        f"({index}[n,3] i, {depth} d, float[2] v) => (float[?,?,?] y)"
        f"{{ y = OneHot<axis={axis}>(i, d, v) }}",
        Scheme(10, 4),
    )
    indices, values = np.array([[0, 3, -1], [4, -4, -5]]), integers(0, [2], 62)
    feeds = {"i": indices, "d": np.array(4), "v": values}
    if index == "float":
        feeds |= {"i": indices + np.sign(indices) * 0.7, "d": np.float32([4.5])}
    q.assert_exact(feeds, reference.one_hot(indices, 4, values, axis))


RANGE = "(float a, float b, float c) => (float[?] y) { y = Range(a, b, c) }"


@pytest.mark.parametrize("scheme", SCHEMES[::3])
def test_ranges_of_reals_count_exactly(quantized, scheme):
    q = quantized(RANGE, scheme)
    for ends in [(-7, 8, 5), (-7, 9, 5), (9, -7, -4), (3, 1, 2), (1, 5, 0), (-1, 2**60, 2**58)]:
        feeds = {name: big(end) for name, end in zip("abc", ends, strict=True)}
        q.assert_exact(feeds, reference.real_range(scheme, *ends))
    q = quantized(RANGE, scheme, "--input-range=-4:4")
    assert q.report["layers"][0]["verdict"] == "proven"
    for ends in [(-4, 4, 0.75), (4, -4, -4), (4, -4, 4)]:
        feeds = {name: np.array(end, np.float32) for name, end in zip("abc", ends, strict=True)}
        q.assert_close(feeds, atol=12 / scheme.scale)


@pytest.mark.parametrize("scheme", SCHEMES[:2])
@pytest.mark.parametrize("step", [0.1, -0.3])
def test_a_constant_step_does_not_drift(quantized, scheme, step):
    step, limit = np.float32(step), 30 * int(np.sign(step))
    model = model_of("(float a, float b) => (float[?] y) { y = Range(a, b, c) }", c=step)
    q = quantized(model, scheme, "--input-range=-30:30")
    ends = 0, limit * scheme.scale, scheme.constant(step, 2).item()
    q.assert_exact({"a": big(ends[0]), "b": big(ends[1])}, reference.real_range(scheme, *ends, 2))
    feeds = {"a": np.zeros((), np.float32), "b": np.array(limit, np.float32)}
    exact = np.arange(0, limit, float(step))
    q.assert_close(feeds, atol=1 / scheme.scale, expected=[exact])
    q.assert_close(feeds, atol=1e-3)


def test_ranges_of_integers(quantized):
    q = quantized(RANGE.replace("float", "int64"))
    for ends in [(0, 5, 1), (2**50 + 1, 2**50 - 9, -3), (4, 0, 1)]:
        feeds = {name: big(end) for name, end in zip("abc", ends, strict=True)}
        q.assert_exact(feeds, np.array(list(range(*ends)), object))


def test_what_cannot_be_lowered_is_named(quantized):
    assert "scalar" in quantized.refusal("(float x) => (int64[?,?] y) { y = NonZero(x) }")
    text = "(float a, float b) => (float[?] y) { y = Range(a, b, c) }"
    assert "step is 0" in quantized.refusal(model_of(text, c=np.float32(1e-20)))


OPERATORS = """Compress Concat ConstantOfShape DepthToSpace Expand EyeLike Flatten Gather
    GatherElements GatherND Identity NonZero OneHot Pad Range Reshape ReverseSequence Scatter
    ScatterElements ScatterND Shape Size Slice SpaceToDepth Split Squeeze Tile Transpose Trilu
    Unsqueeze"""


@pytest.mark.parametrize("op", OPERATORS.split())
def test_operator_cases(quantized, operator_cases, op):
    cases = [
        case
        for case in cases_of(operator_cases, op)
        if not any(each.s in {b"mul", b"mean"} for each in case.model.graph.node[0].attribute)
    ]
    assert cases
    for case in cases:
        assert_case(quantized, case, atol=1 / DEFAULT.scale, rtol=1e-6)

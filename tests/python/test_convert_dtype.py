"""`onnxkit convert --dtype`, against onnx.checker and ONNX Runtime."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper

HALF, FLOAT = TensorProto.FLOAT16, TensorProto.FLOAT
HEADER = '<ir_version: 10, opset_import: ["": 18, "local": 1]>\n'


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def build(text, **weights):
    model = onnx.parser.parse_model(text if text.startswith("<") else HEADER + text)
    for name, array in weights.items():
        model.graph.initializer.append(numpy_helper.from_array(array, name))
    return model


def run(model, **feeds):
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, feeds)


def assert_close(first, second, **feeds):
    for a, b in zip(run(first, **feeds), run(second, **feeds), strict=True):
        assert np.isfinite(b).all()
        np.testing.assert_allclose(b, a, atol=4e-3 * np.abs(a).max())


def types_of(model):
    graph = onnx.shape_inference.infer_shapes(model).graph
    values = [*graph.input, *graph.value_info, *graph.output]
    types = {value.name: value.type.tensor_type.elem_type for value in values}
    return types | {tensor.name: tensor.data_type for tensor in graph.initializer}


def casts(model):
    return sum(node.op_type == "Cast" for node in model.graph.node)


@pytest.fixture
def convert(onnxkit, tmp_path):
    def call(model, *options, dtype="float16"):
        source, target = tmp_path / "in.onnx", tmp_path / "out.onnx"
        onnx.save(model, source)
        done = onnxkit("convert", source, target, "--dtype", dtype, "--json", *options)
        onnxkit("check", target)
        result = onnx.load(target)
        if not result.graph.sparse_initializer:
            onnx.checker.check_model(result, full_check=True)
        return result, json.loads(done.stdout)

    return call


def layers():
    text = """g (float[2,8] x) => (float[2,8] y) {
        [first] a = MatMul(x, w)  b = Relu(a)  [second] y = MatMul(b, w) }"""
    return build(text, w=normal(8, 8))


def test_weights_are_rounded_and_the_interface_stays(convert):
    model = layers()
    result, _ = convert(model)
    assert result.graph.input == model.graph.input and result.graph.output == model.graph.output
    assert casts(result) == 2
    (weight,) = result.graph.initializer
    assert weight.raw_data == normal(8, 8).astype(np.float16).tobytes()
    assert_close(model, result, x=normal(2, 8))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_there_and_back_with_the_interface(convert, dtype):
    narrow, _ = convert(layers(), "--convert-io", dtype=dtype)
    assert set(types_of(narrow).values()) == {getattr(TensorProto, dtype.upper())}
    wide, _ = convert(narrow, "--convert-io", dtype="float32")
    assert set(types_of(wide).values()) == {FLOAT} and casts(narrow) == casts(wide) == 0


def test_widening_removes_the_casts(convert):
    wide, _ = convert(convert(layers())[0], dtype="float32")
    assert set(types_of(wide).values()) == {FLOAT} and casts(wide) == 0
    assert wide.graph.output == layers().graph.output


def test_a_shared_weight_is_copied_for_a_kept_node(convert):
    result, _ = convert(layers(), "--keep-float32", "second")
    assert sorted(tensor.data_type for tensor in result.graph.initializer) == [FLOAT, HALF]
    assert casts(result) == 2


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize("lowest", ["-3.4028234e38", "-1e9"])
def test_masks(convert, lowest, dtype):
    text = f"""g (float[2,8] x, int64[2,8] m) => (float[2,8] y)
        <float one = {{1}}, float lowest = {{{lowest}}}> {{
        f = Cast<to = 1>(m)  off = Sub(one, f)  bias = Mul(off, lowest)
        s = MatMul(x, w)  t = Add(s, bias)  p = Softmax(t)  y = MatMul(p, w) }}"""
    model = build(text, w=normal(8, 8))
    result, report = convert(model, dtype=dtype)
    assert types_of(result)["lowest"] == FLOAT != types_of(result)["w"]
    if dtype == "float16":
        entry = {"name": "lowest", "overflow": 1, "underflow": 0, "converted": False}
        assert report["out_of_range"] == [entry]
        assert_close(model, result, x=normal(2, 8), m=np.array([[0] * 8, [1, 0] * 4]))


def test_a_mask_that_is_fed(convert):
    text = """g (float[2,8] x, float[2,8] m) => (float[2,8] y) {
        s = MatMul(x, w)  t = Add(s, m)  y = Softmax(t) }"""
    model = build(text, w=normal(8, 8))
    assert_close(model, convert(model)[0], x=normal(2, 8), m=np.full((2, 8), -1e30, np.float32))


def test_counts_match_numpy_at_the_edges_of_the_range(convert):
    weight = normal(8, 8)
    weight[0, :7] = [65519.99, 65520, -1e6, 2.0**-25, 2.0**-25 * 1.001, -1e-30, 0]
    model = build("g (float[2,8] x) => (float[2,8] y) { y = MatMul(x, w) }", w=weight)
    result, report = convert(model)
    with np.errstate(over="ignore"):
        half = weight.astype(np.float16)
    (entry,) = report["out_of_range"]
    assert entry["overflow"] == np.isinf(half).sum() == 2
    assert entry["underflow"] == ((half == 0) & (weight != 0)).sum() == 2
    assert types_of(result)["w"] == FLOAT


def test_a_decomposed_normalization_has_one_cast_on_each_side(convert):
    text = """g (float[2,8] x) => (float[2,8] y)
        <float two = {2}, float eps = {1e-12}, int64[1] axes = {1}> {
        a = MatMul(x, w)  m = ReduceMean(a, axes)  d = Sub(a, m)  q = Pow(d, two)
        v = ReduceMean(q, axes)  e = Add(v, eps)  s = Sqrt(e)  n = Div(d, s)  y = MatMul(n, w) }"""
    model = build(text, w=normal(8, 8))
    result, _ = convert(model)
    assert {types_of(result)[name] for name in "qves"} == {FLOAT} and casts(result) == 4
    assert_close(model, result, x=normal(2, 8) * np.float32([[500], [0]]))


def test_rotary_angles(convert):
    text = """g (int64[3,1] p) => (float[3,8] y) {
        f = Cast<to = 1>(p)  a = MatMul(f, rates)  s = Sin(a)  y = MatMul(s, w) }"""
    model = build(text, rates=normal(1, 8), w=normal(8, 8))
    result, _ = convert(model)
    assert (types_of(result)["rates"], types_of(result)["w"]) == (FLOAT, HALF)
    assert_close(model, result, p=np.array([[1], [4097], [100001]]))


def test_neutral_operators_take_the_side_with_fewer_casts(convert):
    text = """g (float[2,2] a, float[2,2] b, float[2,4] c) => (float[2,8] y) {
        j = Concat<axis = 1>(a, b, c)  y = MatMul(j, w) }"""
    assert casts(convert(build(text, w=normal(8, 8)))[0]) == 2


def test_subgraphs_functions_and_attributes(convert):
    text = """g (float[2,8] x, bool c) => (float[2,8] y) {
        a = local.Layer(x, w)
        y = If(c) <
            then_branch = t () => (float[2,8] u) { u = MatMul(a, w) },
            else_branch = e () => (float[2,8] v) {
                s = Shape(a)  z = ConstantOfShape(s)  k = Constant<value_float = 2.0>()
                f = Cast<to = 1>(c)  l = Sum(z, k, f, a)  v = Relu(l) }> }
        <domain: "local", opset_import: ["": 18]>
        Layer (p, q) => (r) { r = MatMul(p, q) }"""
    model = build(text, w=normal(8, 8))
    result, _ = convert(model)
    assert [tensor.data_type for tensor in result.graph.initializer] == [HALF]
    for condition in (True, False):
        assert_close(model, result, x=normal(2, 8), c=np.array(condition))
    kept, _ = convert(model, "--keep-float32", "Layer")
    assert len(kept.functions) == 1 and types_of(kept)["a"] == FLOAT


def test_unknown_operators_keep_their_types(convert):
    text = """g (float[2,8] x) => (float[2,8] y) <float[2,8] b> {
        a = MatMul(x, w)  b = local.Mystery(a)  y = MatMul(b, w) }"""
    result, _ = convert(build(text, w=normal(8, 8)))
    types = types_of(result)
    (node,) = (node for node in result.graph.node if node.domain)
    assert types[node.input[0]] == types["b"] == FLOAT and types["w"] == HALF


def test_sparse_weights_stay_sparse(convert):
    model = build("g (float[2,8] x) => (float[2,8] y) { y = MatMul(x, w) }")
    values, indices = numpy_helper.from_array(normal(2), "w"), np.array([3, 17])
    sparse = helper.make_sparse_tensor(values, numpy_helper.from_array(indices), [8, 8])
    model.graph.sparse_initializer.append(sparse)
    result, _ = convert(model)
    assert result.graph.sparse_initializer[0].values.data_type == HALF
    assert_close(model, result, x=normal(2, 8))


@pytest.mark.parametrize(("ir_version", "expected"), [(3, HALF), (4, FLOAT)])
def test_an_initializer_that_is_an_input(convert, ir_version, expected):
    text = f"""<ir_version: {ir_version}, opset_import: ["": 8]>
        g (float[2,8] x, float[8,8] w) => (float[2,8] y) {{ y = MatMul(x, w) }}"""
    model = build(text, w=normal(8, 8))
    result, report = convert(model)
    assert types_of(result)["w"] == expected and bool(report["warnings"]) == (expected == FLOAT)
    assert_close(model, result, x=normal(2, 8))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--dtype", "int8"], "is not float16"),
        (["--convert-io"], "need --dtype"),
        (["--dtype", "float16", "--keep-float32", "secnd"], "did you mean 'second'"),
        (["--dtype", "bfloat16"], "needs opset 13"),
    ],
)
def test_refusals(onnxkit, tmp_path, options, message):
    model = layers()
    model.opset_import[0].version = 12
    onnx.save(model, tmp_path / "in.onnx")
    done = onnxkit("convert", tmp_path / "in.onnx", tmp_path / "out.onnx", *options, status=2)
    assert message in done.stderr and not (tmp_path / "out.onnx").exists()


@pytest.mark.parametrize(
    ("body", "warns"),
    [
        ("y = Gemm<alpha=1e6>(x, w)", True),
        ("s = Add(x, mask) y = LogSoftmax(s)", True),
        ("s = Add(x, mask) y = Softmax(s)", False),
        ("y = Gemm<alpha=2.0>(x, w)", False),
    ],
)
def test_an_output_that_may_become_infinite_gets_a_warning(convert, body, warns):
    text = f"g (float[2,2] x) => (float[2,2] y) {{ {body} }}"
    model = build(text, w=normal(2, 2), mask=np.float32([0, -1e9]))
    _, report = convert(model, "--convert-io")
    assert ("output 'y' may be out of float16's range" in json.dumps(report)) == warns

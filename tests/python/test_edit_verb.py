"""`onnxkit edit`, against onnxruntime and onnx's checker."""

import json

import numpy as np
import onnx
import pytest

from batch_testing import assert_runs_like_parts, run


def ints(name, *numbers):
    return f"{name} = Constant<value = int64[{len(numbers)}] {{{','.join(map(str, numbers))}}}>()\n"


def floats(name, shape, *numbers):
    return f"{name} = Constant<value = float[{shape}] {{{','.join(map(str, numbers))}}}>()\n"


@pytest.fixture
def write(tmp_path):
    def save(signature, body, opset=18, rest=""):
        header = f'<ir_version: 8, opset_import: ["": {opset}, "local": 1]>'
        model = onnx.parser.parse_model(f"{header} g {signature} {{ {body} }} {rest}")
        onnx.save(onnx.shape_inference.infer_shapes(model), tmp_path / "in.onnx")
        return tmp_path / "in.onnx"

    return save


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.onnx"


REPAIRABLE = {
    "free axis elsewhere": ("1,2,3", "1,6", ints("s", 1, -1) + "y = Reshape(x, s)"),
    "shared target": (
        "1,6",
        "1,2,3",
        ints("s", 1, 2, 3) + floats("w", 6, *range(6)) + "a = Reshape(x, s) b = Reshape(w, s)"
        " y = Add(a, b)",
    ),
    "heads": (
        "1,3,4",
        "1,2,3,3",
        ints("s", 3, 2, 2) + ints("t", 1, 2, 3, 3) + "a = Transpose<perm=[1,0,2]>(x)"
        " b = Reshape(a, s) q = Transpose<perm=[1,0,2]>(b) k = Transpose<perm=[1,2,0]>(b)"
        " p = MatMul(q, k) y = Reshape(p, t)",
    ),
    "mask for each head": (
        "1,2,2",
        "1,4",
        ints("s", 2, 2) + ints("t", 1, 4) + floats("m", "2,2", 1, 2, 3, 4) + "a = Reshape(x, s)"
        " b = Add(a, m) y = Reshape(b, t)",
    ),
    "two ones": (
        "1,4",
        "1,4",
        ints("s", 1, 1, 4) + ints("t", 1, 4) + "a = Reshape(x, s) b = Softmax<axis=0>(a)"
        " c = Add(a, b) y = Reshape(c, t)",
    ),
    "lost transpose": (
        "1,2,3",
        "1,2,3",
        ints("s", 1, 2, 3) + "a = Transpose<perm=[1,0,2]>(x) b = Reshape(a, s) y = Add(b, x)",
    ),
    "implicit einsum": ("1,3", "1", 'y = Einsum<equation = "...a,...a">(x, x)'),
    "class token": ("1,2,2", "1,3,2", floats("c", "1,1,2", 1, 2) + "y = Concat<axis=1>(c, x)"),
    "fill": ("1,2", "1,5", ints("s", 1, 3) + "c = ConstantOfShape(s) y = Concat<axis=1>(x, c)"),
    "computed fill": ("1,2", "1,4", "s = Shape(x) c = ConstantOfShape(s) y = Concat<axis=1>(x, c)"),
    "tile": ("1,2", "1,4", ints("r", 1, 2) + "y = Tile(x, r)"),
    "resize": ("1,1,2,2", "1,1,4,4", ints("s", 1, 1, 4, 4) + "y = Resize(x, , , s)"),
    "slice": ("1,4", "1,2", ints("b", 0, 1) + ints("e", 1, 3) + "y = Slice(x, b, e)"),
    "squeeze": ("1,4,1,1", "4", "a = Squeeze(x) y = Softmax(a)"),
    "open length": ("1,n,4", "1,n,2,2", ints("s", 1, -1, 2, 2) + "y = Reshape(x, s)"),
    "expand from 2": ("2,1", "2,3", ints("s", 2, 3) + "y = Expand(x, s)"),
    "token from 2": ("2,1", "2,3", floats("c", "2,2", 1, 2, 1, 2) + "y = Concat<axis=1>(c, x)"),
    "picked sample": ("1,4", "1,4", ints("i", 0) + "y = Gather(x, i)"),
}

MIXING = {
    "Softmax": ("1,4", "1,4", "y = Softmax<axis=0>(x)"),
    "ReduceSum": ("1,4", "1,1", "y = ReduceSum(x)"),
    "Gemm": ("1,4", "4,4", "y = Gemm<transA=1>(x, x)"),
    "Add": ("2,1", "2,1", floats("c", "2,1", 1, 2) + "y = Add(x, c)"),
    "Div": ("1,4", "1,4", "n = Size(x) f = Cast<to=1>(n) y = Div(x, f)"),
    "LayerNormalization": (
        "2,2",
        "2,2",
        floats("w", "2,2", 1, 2, 3, 4) + "y = LayerNormalization(x, w)",
    ),
    "Slice": ("2,4", "1,4", ints("b", 0) + ints("e", 1) + "y = Slice(x, b, e)"),
}


@pytest.mark.parametrize("is_open", [True, False])
@pytest.mark.parametrize("case", REPAIRABLE)
def test_a_new_batch_equals_separate_runs(onnxkit, write, out, case, is_open):
    x, y, body = REPAIRABLE[case]
    source = write(f"(float[{x}] x) => (float[{y}] y)", body)
    onnxkit("edit", source, out, "--batch", "batch" if is_open else 3 * int(x[0]))
    assert_runs_like_parts(source, out)


@pytest.mark.parametrize("op", MIXING)
def test_a_node_that_would_mix_samples_is_named(onnxkit, write, out, op):
    x, y, body = MIXING[op]
    source = write(f"(float[{x}] x) => (float[{y}] y)", body)
    report = json.loads(onnxkit("edit", source, out, "--batch", "n", "--json", status=1).stdout)
    assert [note["node"] for note in report["unrepaired"]] == [f"{op} node producing 'y'"]
    assert not out.exists()
    assert "not repaired" in onnxkit("edit", source, out, "--batch", "n", "--force").stderr
    assert out.exists()


@pytest.mark.parametrize(("length", "status"), [(1 << 17, 0), ((1 << 17) + 1, 1)])
def test_a_sparse_constant_is_compared_up_to_its_limit(onnxkit, write, out, length, status):
    shape = f"2,{length}"
    source = write(f"(float[{shape}] x) => (float[{shape}] y)", "c = Constant() y = Add(x, c)")
    values = onnx.numpy_helper.from_array(np.ones(2, np.float32))
    indices = onnx.numpy_helper.from_array(np.array([0, length]))
    sparse = onnx.helper.make_sparse_tensor(values, indices, [2, length])
    model = onnx.load(source)
    model.graph.node[0].attribute.append(onnx.helper.make_attribute("sparse_value", sparse))
    onnx.save(model, source)
    report = onnxkit("edit", source, out, "--batch", "4", status=status).stdout
    assert ("'c' has over 1048576 bytes" in report) == (status == 1)


def test_the_batch_is_followed_through_functions(onnxkit, write, out):
    function = '<domain: "local", opset_import: ["": 18]> F (a) => (b) {'
    function += ints("s", 1, 6) + "b = Reshape(a, s) }"
    source = write("(float[1,2,3] x) => (float[1,6] y)", "y = local.F(x)", rest=function)
    onnxkit("edit", source, out, "--input-shape", "x=n,?,3")
    assert_runs_like_parts(source, out)


def test_another_size_that_cannot_run_is_refused(onnxkit, write, out):
    source = write("(float[1,6] x) => (float[1,2,3] y)", ints("s", 1, 2, 3) + "y = Reshape(x, s)")
    for shape in ("x:1,7", "x:1,width"):
        assert "Reshape" in onnxkit("edit", source, out, "--input-shape", shape, status=1).stdout


def test_names_of_dimensions_change_everywhere(onnxkit, write, out):
    source = write('(float[a,b] x) => (float["2*a",b] y)', "y = Concat<axis=0>(x, x)")
    done = onnxkit("edit", source, out, "--dim", "a=4", "--dim", "b=a", "--json")
    assert json.loads(done.stdout)["outputs"] == [{"name": "y", "type": "float[8,a]"}]


def test_renaming_swaps_and_moves_inner_names_aside(onnxkit, write, out):
    source = write(
        "(float[2] a, float[2] b, bool c) => (float[2] y)",
        "d = Sub(a, b) y = If(c) <then_branch = t () => (float[2] e) { e = Mul(d, a) },"
        " else_branch = f () => (float[2] h) { h = Neg(d) }>",
    )
    onnxkit("edit", source, out, *(f"--rename={pair}" for pair in ("a=b", "b=a", "c=e", "y=d")))
    onnx.checker.check_model(out, full_check=True)
    feeds = {"b": np.float32([5, 7]), "a": np.float32([1, 2]), "e": np.array(True)}
    assert run(out, feeds)[0].tolist() == [20, 35]


def test_an_added_output_gets_no_made_up_name(onnxkit, write, out):
    source = write("(float[n] x) => (float[n] y)", "y = Relu(x) i = NonZero(y) s = Sin(x)")
    onnxkit("edit", source, out, "--add-output", "i,s")
    model = onnx.load(out)
    onnx.checker.check_model(model, full_check=True)
    shapes = [output.type.tensor_type.shape.dim for output in model.graph.output[1:]]
    assert [[dim.dim_value or dim.dim_param for dim in dims] for dims in shapes] == [[1, ""], ["n"]]


def test_a_dropped_output_takes_its_annotations_with_it(onnxkit, write, out):
    source = write(
        "(float[n] x) => (float[n] r, float[n] y, float[n] z)"
        " <float r_scale = {1}, float t_scale = {2}, float y_scale = {3}>",
        "r = Relu(x) t = Neg(x) y = Sin(t) z = Cos(r)",
    )
    model = onnx.load(source)
    for name in "rty":
        annotation = model.graph.quantization_annotation.add(tensor_name=name)
        annotation.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value=f"{name}_scale")
    onnx.save(model, source)
    onnxkit("edit", source, out, "--drop-output", "r,y")
    graph = onnx.load(out).graph
    assert [node.op_type for node in graph.node] == ["Relu", "Cos"]
    assert [annotation.tensor_name for annotation in graph.quantization_annotation] == ["r"]
    assert [tensor.name for tensor in graph.initializer] == ["r_scale"]


def test_outputs_and_metadata(onnxkit, write, out):
    source = write("(float[n] x) => (float[n] y) <float[1] w = {2}>", "r = Relu(x) y = Mul(r, w)")
    model = onnx.load(source)
    model.doc_string = model.graph.node[0].doc_string = "trace"
    del model.graph.value_info[:]
    onnx.helper.set_model_props(model, {"old": "1"})
    onnx.save(model, source)
    flags = "--add-output r --drop-output y --metadata k=a=b --drop-metadata old --strip-docs"
    onnxkit("edit", source, out, *flags.split())
    model = onnx.load(out)
    onnx.checker.check_model(model, full_check=True)
    assert [node.op_type for node in model.graph.node] == ["Relu"]
    assert not model.graph.initializer
    assert {entry.key: entry.value for entry in model.metadata_props} == {"k": "a=b"}
    assert b"trace" not in out.read_bytes()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--rename imag=x", "did you mean 'image'"),
        ("--rename image=y", "would be named 'y'"),
        ("--drop-output y", "no output left"),
        ("--input-shape image:1,2", "cannot have 2 axes"),
        ("--dim m=1", "no dimension named 'm'"),
        ("--batch ?", "must be a name"),
        ("--metadata k", "KEY=VALUE"),
    ],
)
def test_bad_requests_write_nothing(onnxkit, write, out, flags, cause):
    source = write("(float[n] image) => (float[n] y)", "y = Relu(image)")
    assert cause in onnxkit("edit", source, out, *flags.split(), status=2).stderr
    assert not out.exists()


def test_samples_are_not_left_interleaved_behind_a_first_axis_of_1(onnxkit, write, out):
    body = "c = Concat<axis=0>(x, x) " + ints("s", 1, 6) + "y = Reshape(c, s)"
    source = write("(float[1,3] x) => (float[1,6] y)", body)
    done = onnxkit("edit", source, out, "--batch", "n", status=1)
    assert "within its axis 1" in done.stdout + done.stderr
    assert not out.exists()

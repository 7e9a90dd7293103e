"""Ordinary files from other tools: each verb works on them, or names the cause."""

import numpy as np
import onnx
import onnxruntime
import pytest

import foreign_models as foreign

MODELS = {
    "ir-version-3": foreign.ir_version_3,
    "ai.onnx": foreign.domain_spelled_out,
    "minus-one": lambda: foreign.with_batch(dim_value=-1),
    "minus-one-as-text": lambda: foreign.with_batch(dim_param="-1"),
    "stale-value-info": foreign.stale_value_info,
    "unsorted": foreign.unsorted,
    "tf2onnx": foreign.like_tf2onnx,
    "paddle2onnx": foreign.like_paddle2onnx,
    "sklearn-forest": lambda: foreign.from_scikit_learn("forest"),
    "sklearn-strings": lambda: foreign.from_scikit_learn("strings"),
}
QUANTIZE = ("--float-io", "--input-range", "-1:1")
QUANTIZE_REFUSALS = {
    "sklearn-forest": "TreeEnsembleClassifier: the operator is not supported",
    "sklearn-strings": "is string[?,1]",
}


def session_of(path):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(path, options)


class Case:
    """A file, and what ONNX Runtime gives for the original at batch size 3."""

    def __init__(self, name, path, original):
        self.name, self.path = name, path
        session = session_of(original.SerializeToString())
        (port,) = session.get_inputs()
        self.input_name, self.output_name = port.name, session.get_outputs()[0].name
        x = np.random.default_rng(1).uniform(-1, 1, [3, *port.shape[1:]]).astype(np.float32)
        self.x = np.where(x > 0, "a", "b") if port.type == "tensor(string)" else x
        self.expected = session.run(None, {port.name: self.x})

    def assert_same(self, path, tolerance=1e-5, input_name=None):
        results = session_of(path).run(None, {input_name or self.input_name: self.x})
        for result, expected in zip(results, self.expected, strict=True):
            if isinstance(expected, list):  # From ZipMap.
                assert result == [pytest.approx(row, abs=tolerance) for row in expected]
            elif expected.dtype == object:
                assert result.tolist() == expected.tolist()
            else:
                np.testing.assert_allclose(result, expected, atol=tolerance, strict=True)


@pytest.fixture(scope="module", params=[*MODELS, "windows-location"])
def case(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("foreign") / "мои 模型 (1)"
    folder.mkdir()
    if request.param not in MODELS:
        path = foreign.write_with_location(folder, ".\\sub dir\\weights.bin")
        return Case(request.param, path, foreign.classifier())
    model = MODELS[request.param]()
    onnx.save(model, folder / "नमूना 1.onnx")
    return Case(request.param, folder / "नमूना 1.onnx", model)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "結果 é.onnx"


def test_info_and_check(onnxkit, case):
    assert case.input_name in onnxkit("info", case.path).stdout
    if case.name == "unsorted":
        assert "defined only later" in onnxkit("check", case.path, status=1).stdout
    else:
        onnxkit("check", case.path)


@pytest.mark.parametrize("verb", ["convert", "shapes"])
def test_copies_are_the_same(onnxkit, case, out, verb):
    onnxkit(verb, case.path, out)
    case.assert_same(out)


def test_diff(onnxkit, case, out):
    onnxkit("convert", case.path, out)
    onnxkit("diff", case.path, out)
    onnxkit("edit", out, out, "--add-output", "features")
    assert "features" in onnxkit("diff", case.path, out, status=1).stdout


def test_optimize(onnxkit, case, out):
    given = out.with_suffix(".npy")  # Made-up strings would be none of the encoder's categories.
    np.save(given, case.x)
    onnxkit("optimize", case.path, out, "--verify", "--inputs", f"{case.input_name}={given}")
    onnxkit("check", out)
    case.assert_same(out)


def test_extract_and_merge(onnxkit, case, out):
    body, head = out.with_stem("body"), out.with_stem("head")
    onnxkit("extract", case.path, body, "--outputs", "features")
    onnxkit("extract", case.path, head, "--inputs", "features")
    onnxkit("merge", body, head, out)
    case.assert_same(out)


def test_edit(onnxkit, case, out):
    onnxkit("edit", case.path, out, "--batch", "3")
    onnxkit("edit", out, out, "--rename", f"{case.input_name}=given")
    assert session_of(out).get_inputs()[0].shape[0] == 3
    case.assert_same(out, input_name="given")


def test_float16(onnxkit, case, out):
    onnxkit("convert", case.path, out, "--dtype", "float16")
    case.assert_same(out, tolerance=5e-3)


def test_quantize(onnxkit, case, out):
    if cause := QUANTIZE_REFUSALS.get(case.name):
        assert cause in onnxkit("quantize", case.path, out, *QUANTIZE, status=1).stderr
    else:
        onnxkit("quantize", case.path, out, *QUANTIZE)
        case.assert_same(out, tolerance=1e-3)


def test_run(onnxkit, case, tmp_path):
    given, results = tmp_path / "вход.npz", tmp_path / "выход.npz"
    np.savez(given, **{case.input_name: case.x})
    onnxkit("run", case.path, "--inputs", given, "--outputs", results)
    with np.load(results) as arrays:
        first = arrays[case.output_name].ravel().tolist()
    assert first == pytest.approx(case.expected[0].ravel().tolist(), abs=1e-5)


def test_sizes_that_are_called_minus_one_may_differ(onnxkit, out):
    text = """(float["-1","-1"] x) => (bool[1] y) {
        rows = Shape<end = 1>(x)
        columns = Shape<start = 1>(x)
        y = Equal(rows, columns)
    }"""
    onnx.save(foreign.parse(text, opset=15), out)
    onnxkit("optimize", out, out)
    assert session_of(out).run(None, {"x": np.zeros((2, 3), np.float32)})[0].tolist() == [False]


@pytest.mark.parametrize("verb", ["optimize", "shapes"])
@pytest.mark.parametrize(("dtype", "shape"), [(onnx.TensorProto.INT64, None), (1, [1, 9])])
def test_false_value_info_is_named_and_repaired(onnxkit, out, verb, dtype, shape):
    model = foreign.classifier()
    case = Case("stale", out, model)
    model.graph.value_info.append(onnx.helper.make_tensor_value_info("flat", dtype, shape))
    onnx.save(model, out)
    assert "'flat', which is declared as" in onnxkit("check", out, status=1).stdout
    if shape is None:  # The runtime overlooks this wrong shape.
        assert "'flat', which is declared as" in onnxkit("run", out, status=2).stderr
    onnxkit(verb, out, out)
    onnxkit("check", out)
    case.assert_same(out)


def test_an_opset_past_the_schemas(onnxkit, out):
    path = out.with_stem("new")
    model = foreign.classifier(opset=99)
    onnx.save(model, path)
    assert "newer-opset" in onnxkit("check", path).stdout
    for verb, *options in (
        ("convert", "--dtype", "float16"),
        ("extract", "--outputs", "features"),
        ("edit", "--add-output", "features"),
        ("quantize", *QUANTIZE),
    ):
        message = onnxkit(verb, path, out, *options, status=(1, 2)).stderr
        assert "has opset 99, and the newest that onnxkit knows is" in message
        assert not out.exists()
    assert "99" in onnxkit("run", path, status=2).stderr.replace(str(path), "")
    onnxkit("info", path)
    for verb in ("convert", "shapes", "optimize"):
        onnxkit(verb, path, out)
        onnxkit("diff", path, out)
        assert onnx.load(out).graph.node == model.graph.node


@pytest.mark.parametrize(
    ("location", "cause"),
    [
        ("C:\\Users\\me\\weights.bin", "a path on Windows"),
        ("D:/models/weights.bin", "a path on Windows"),
        ("Sub Dir\\Weights.BIN", "but 'sub dir/weights.bin' does"),
        ("sub dir\\other.bin", "No such file"),
    ],
)
def test_locations_that_only_windows_finds(onnxkit, tmp_path, out, location, cause):
    path = foreign.write_with_location(tmp_path, location)
    if (tmp_path / location.replace("\\", "/")).exists():
        pytest.skip("this file system ignores case too")
    assert cause in onnxkit("convert", path, out, status=2).stderr
    assert cause in onnxkit("check", path, status=1).stdout

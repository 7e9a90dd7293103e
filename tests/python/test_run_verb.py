"""`run` and `bench`, against Python's onnxruntime."""

import json
import os

import numpy as np
import onnx
import onnxruntime as ort
import pytest
from onnx import numpy_helper

from program import EXAMPLE
from running import write_model

X = np.arange(6, dtype=np.float32).reshape(3, 2)
Y = np.float32([[1, 5]] * 3)


@pytest.fixture
def model(tmp_path):
    np.savez(tmp_path / "both.npz", y=Y, x=X)
    np.savez(tmp_path / "positional.npz", X, Y)
    np.save(tmp_path / "x.npy", X)
    np.save(tmp_path / "a=y.npy", Y)
    np.save(tmp_path / "double.npy", X.astype(np.float64))
    np.save(tmp_path / "wide.npy", X.T)
    np.savez(tmp_path / "slip.npz", xx=X)
    onnx.save_tensor(numpy_helper.from_array(Y, "y"), tmp_path / "y.pb")
    onnx.save_tensor(numpy_helper.from_array(X), tmp_path / "x.pb")
    return write_model(
        tmp_path / "model.onnx",
        "(float[n,2] x, float[n,2] y) => (float[n,2] d, float[n,2] l) { d = Sub(x, y) l = Log(x) }",
    )


def test_matches_onnxruntime(onnxkit, tmp_path):
    onnxkit("run", EXAMPLE, "--save-inputs", "in.npz", "--outputs", "out.npz", cwd=tmp_path)
    session = ort.InferenceSession(EXAMPLE, providers=["CPUExecutionProvider"])
    got = np.load(tmp_path / "out.npz")
    assert got.files == [output.name for output in session.get_outputs()]
    for name, wanted in zip(
        got, session.run(None, dict(np.load(tmp_path / "in.npz"))), strict=True
    ):
        np.testing.assert_allclose(got[name], wanted, atol=1e-6, strict=True)


@pytest.mark.parametrize(
    "files",
    [
        ["both.npz"],
        ["positional.npz"],
        ["x.npy", "a=y.npy"],
        ["y=a=y.npy", "x.npy"],
        ["y.pb", "x.pb"],
        ["x.pb", "y=both.npz"],
    ],
)
def test_files_find_their_inputs(onnxkit, model, files, tmp_path):
    options = [f"--inputs={file}" for file in files]
    done = onnxkit("run", model, *options, "--outputs", "out.npz", "-q", cwd=tmp_path)
    assert not done.stdout
    np.testing.assert_array_equal(np.load(tmp_path / "out.npz")["d"], X - Y)


def test_the_summary(onnxkit, model, tmp_path):
    report = json.loads(onnxkit("run", model, "--inputs=x.npy", "--json", cwd=tmp_path).stdout)
    inputs = [(each["name"], each["shape"], each["generated"]) for each in report["inputs"]]
    assert inputs == [("x", [3, 2], False), ("y", [3, 2], True)]
    log = report["outputs"][1]
    assert (log["name"], log["dtype"], log["not_finite"]) == ("l", "float", 1)
    wanted = np.log(X.ravel()[1:])
    assert [log["min"], log["max"], log["mean"]] == pytest.approx([0, wanted.max(), wanted.mean()])
    assert report["runtime"] == {"version": ort.__version__, "providers": ["CPUExecutionProvider"]}
    text = onnxkit("run", model, "--inputs=x.npy", cwd=tmp_path).stdout
    assert text.count("made up") == 1 and "1 not finite" in text


@pytest.mark.parametrize("verb", ["run", "bench"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--inputs slip.npz", "no input named 'xx'"),
        ("--inputs z=x.npy", "no input named 'z'"),
        ("--inputs both.npz --inputs y.pb", "'y' is given twice"),
        ("--inputs both.npz --inputs x.npy", "no input is left"),
        ("--inputs double.npy", "double"),
        ("--inputs wide.npy", "axis 1 cannot have the size 3"),
        ("--inputs x.npy --dim n=4", "do not fit"),
        ("--inputs none.npy", "No such file"),
        ("--inputs model.onnx", "does not end in"),
        ("--dim m=4", "no input has a dimension named 'm'"),
        ("--dim n=1000000000000", "give it instead"),
        ("--provider nonesuch", "nonesuch"),
        ("--provider cpu:x", "device_id=0"),
        ("--ort-optimization most", "not one of"),
    ],
)
def test_errors(onnxkit, model, verb, options, message, tmp_path):
    done = onnxkit(verb, model, *options.split(), cwd=tmp_path, status=2)
    assert message in done.stderr and not done.stdout


def test_a_failed_run_keeps_its_inputs_and_says_that_they_were_made_up(onnxkit, tmp_path):
    model = write_model(
        tmp_path / "model.onnx",
        "(int64[4] i) => (float[4] y) <int64 k = {9}> { j = Mul(i, k) y = Gather(table, j) }",
        table=[3],
    )
    done = onnxkit("run", model, "--save-inputs=i.npy", "--outputs=y.npy", cwd=tmp_path, status=2)
    assert "input 'i' was made up" in done.stderr
    assert sorted(path.name for path in tmp_path.glob("*.npy")) == ["i.npy"]


@pytest.mark.parametrize(
    "options",
    [
        "--inputs both.npz --outputs ./both.npz",
        "--inputs x=both.npz --outputs both.npz",
        "--save-inputs new.npz --outputs ./new.npz",
    ],
)
def test_outputs_replace_no_inputs(onnxkit, model, options, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "would replace" in onnxkit("run", model, *options.split(), cwd=tmp_path, status=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("verb", ["bench", "verify"])
def test_a_truncated_second_model_is_refused(onnxkit, model, verb, tmp_path):
    proto = onnx.load(model)
    del proto.opset_import[:]
    onnx.save(proto, tmp_path / "cut.onnx")
    message = onnxkit(verb, model, tmp_path / "cut.onnx", status=2).stderr
    assert "cut.onnx" in message and "truncated" in message


@pytest.mark.parametrize(
    "other",
    [
        "(float[n,2] x) => (float[n,2] d) { d = Neg(x) }",
        "(float[n,2] x, float[n,2] y, float z) => (float[n,2] d) { d = Sum(x, y, z) }",
        "(float[n,2] x, float[n,2] y) => (float[7] d) <int64[1] s = {7}> { d = Reshape(x, s) }",
    ],
)
def test_bench_names_the_second_model_when_it_fails(onnxkit, model, other, tmp_path):
    path = write_model(tmp_path / "other.onnx", other)
    assert "other.onnx" in onnxkit("bench", model, path, status=2).stderr


def test_two_outputs_need_an_npz(onnxkit, model, tmp_path):
    assert "use .npz" in onnxkit("run", model, "--outputs", tmp_path / "y.npy", status=2).stderr


@pytest.mark.parametrize("verb", ["run", "bench"])
def test_without_onnx_runtime(onnxkit, model, verb, tmp_path):
    environment = os.environ | {"ONNXKIT_ORT_LIBRARY": str(tmp_path / "missing.so")}
    assert "pip install onnxruntime" in onnxkit(verb, model, env=environment, status=2).stderr


class TestBench:
    def test_one_model(self, onnxkit, model):
        report = json.loads(onnxkit("bench", model, "--seconds=0.01", "--json").stdout)
        (times,) = report["models"]
        assert times["runs"] >= 6 and report["ratio"] is None
        ordered = [times[name] for name in ("min", "p50", "p90", "p99", "max")]
        assert ordered == sorted(ordered) and 0 < times["min"] <= times["mean"] <= times["max"]

    def test_two_models(self, onnxkit, model):
        options = [model, model, "--runs=9", "--warmup=1", "--input-shape=x:7,2"]
        report = json.loads(onnxkit("bench", *options, "--json").stdout)
        assert [each["runs"] for each in report["models"]] == [9, 9]
        assert [each["shape"] for each in report["inputs"]] == [[7, 2], [7, 2]]
        assert report["ratio"]["lower"] <= report["ratio"]["median"] <= report["ratio"]["upper"]
        assert "times as long (95%" in onnxkit("bench", *options).stdout

    def test_refusals(self, onnxkit, model):
        for options, message in [
            ([EXAMPLE], "does not take the same inputs"),
            (["--runs=0"], "from 1 to"),
            (["--seconds=nan"], "not a number of seconds"),
            (["--runs=1", "--seconds=1"], "not both"),
        ]:
            assert message in onnxkit("bench", model, *options, status=2).stderr


def test_an_output_that_is_listed_twice_is_saved_once(onnxkit, model, tmp_path):
    twice = onnx.load(model)
    twice.graph.output.append(twice.graph.output[0])
    onnx.save(twice, model)
    onnxkit("run", model, "--inputs=both.npz", "--outputs=out.npz", cwd=tmp_path)
    assert np.load(tmp_path / "out.npz").files == ["d", "l"]

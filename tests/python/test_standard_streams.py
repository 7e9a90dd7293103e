"""Models on standard input and output."""

import json
import os
import pty
import subprocess

import onnx
import pytest

from samples import matmul_model, save, save_external, save_hollow

FORMATS = ["protobuf", "onnxtxt", "json", "textproto"]


@pytest.fixture
def piped(onnxkit, tmp_path):
    """Runs the program in an empty folder, with bytes on both ends."""
    folder = tmp_path / "work"
    folder.mkdir()

    def run(content, *args, status=0):
        done = subprocess.run(
            [onnxkit.path, *map(str, args)],
            input=content,
            capture_output=True,
            cwd=folder,
            env=os.environ | {"TMPDIR": str(folder)},
            check=False,
            timeout=300,
        )
        assert done.returncode == status, done.stderr
        assert not list(folder.iterdir())
        return done

    return run


@pytest.fixture
def content():
    return matmul_model().SerializeToString()


def test_a_model_passes_through(piped, content):
    done = piped(content, "convert", "-", "-", "--json")
    assert done.stdout == content
    assert json.loads(done.stderr)["input"]["bytes"] == len(content)


@pytest.mark.parametrize("verb", ["optimize -", "shapes -", "quantize - --input-range -1:1"])
def test_verbs_that_write(piped, content, verb):
    name, *rest = verb.split()
    written = piped(content, name, "-", *rest).stdout
    onnx.checker.check_model(onnx.load_from_string(written), full_check=True)


@pytest.mark.parametrize("verb", ["info", "check", "run"])
def test_verbs_that_read(piped, content, verb):
    assert json.loads(piped(content, verb, "-", "--json").stdout)


@pytest.mark.filterwarnings("ignore:The onnxtxt format")
@pytest.mark.parametrize("name", FORMATS)
def test_the_format_is_recognised(piped, content, name):
    written = piped(content, "convert", "-", "-", "--output-format", name).stdout
    assert onnx.load_from_string(written, name).graph.node[1].op_type == "MatMul"
    for options in ([], ["--input-format", name]):
        back = onnx.load_from_string(piped(written, "convert", "-", "-", *options).stdout)
        assert onnx.numpy_helper.to_array(back.graph.initializer[0]).tobytes() in content


def test_one_of_two_models(piped, content, tmp_path):
    other = save_external(matmul_model(), tmp_path / "other.onnx")
    text = piped(content, "convert", "-", "-", "--output-format", "onnxtxt").stdout
    piped(text, "verify", "-", other, "--input-format", "onnxtxt")
    piped(text, "verify", other, "-", "--input-format", "onnxtxt")
    assert b"only one model" in piped(content, "verify", "-", "-", status=2).stderr


def test_bad_input_is_named(piped, content):
    for bad in (b"", content[:100], b"PK\3\4"):
        assert b"cannot read standard input" in piped(bad, "info", "-", status=2).stderr


def test_external_data(piped, content, tmp_path):
    path = save_external(matmul_model(), tmp_path / "m.onnx")
    assert piped(b"", "convert", path, "-").stdout == content
    assert b"--data-dir" in piped(path.read_bytes(), "convert", "-", "-", status=2).stderr
    assert piped(path.read_bytes(), "convert", "-", "-", "--data-dir", tmp_path).stdout == content
    for verb in ("info", "check"):
        piped(path.read_bytes(), verb, "-", status=2)
        piped(path.read_bytes(), verb, "-", "--ignore-data")
    over_its_data = [path, "--data-dir", tmp_path, "--data-name", "weights.bin"]
    refusal = piped(path.read_bytes(), "convert", "-", *over_its_data, status=2).stderr
    assert b"would break 'standard input'" in refusal
    assert not piped(content, "convert", "-", "-", "--safetensors", status=2).stdout


def test_what_does_not_fit_is_refused(piped, tmp_path):
    done = piped(b"", "convert", save_hollow(tmp_path / "m.onnx", 3 << 30), "-", status=2)
    assert b"write it to a file" in done.stderr
    assert not done.stdout


def test_a_redirected_file_can_be_replaced(onnxkit, content, tmp_path):
    path = save_external(matmul_model(), tmp_path / "m.onnx")
    with path.open("rb") as file:
        onnxkit("convert", "-", path, "--data-dir", tmp_path, "--data-name=weights.bin", stdin=file)
    assert onnx.load(path).graph.initializer[0].raw_data in content


def test_a_closed_pipe(onnxkit, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    path = save(matmul_model(), tmp_path / "m.onnx")
    with os.fdopen(writer, "wb") as pipe:
        assert "standard output" in onnxkit("convert", path, "-", stdout=pipe, status=2).stderr


def test_a_terminal(onnxkit, tmp_path):
    path = save(matmul_model(), tmp_path / "m.onnx")
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb"), os.fdopen(theirs, "wb") as terminal:
        assert "terminal" in onnxkit("convert", path, "-", stdout=terminal, status=2).stderr
        assert "terminal" in onnxkit("info", "-", stdin=terminal, status=2).stderr

"""Bad input and failed writes: status 2, a message that names the cause, and no file changed."""

import os
import resource
import shutil
import subprocess

import onnx
import pytest

from program import EXAMPLE, Program
from samples import WEIGHT_BYTES, matmul_model, save, save_external, snapshot

WRITERS = ["convert", "optimize"]
VERBS = ["info", *WRITERS]
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 16384\n" % (
    b"a" * 64
)


def content(data):
    return lambda path: path.write_bytes(data)


def truncated(path):
    path.write_bytes(matmul_model().SerializeToString()[:5000])


def with_data_file(change):
    def make(path):
        save_external(matmul_model(), path)
        change(path.with_name("weights.bin"))

    return make


def with_weights(change):
    def make(path):
        model = matmul_model()
        change(model.graph.initializer[0])
        save(model, path)

    return make


def too_few_floats(tensor):
    tensor.ClearField("raw_data")
    tensor.float_data.extend([1, 2, 3])


# How to make each at a path, and what the message must say.
BAD_INPUTS = {
    "missing": (lambda path: None, ["in.onnx", "No such file"]),
    "empty": (content(b""), ["in.onnx", "empty"]),
    "folder": (lambda path: path.mkdir(), ["in.onnx", "directory"]),
    "pipe": (os.mkfifo, ["in.onnx", "not a regular file"]),
    "truncated": (truncated, ["in.onnx", "truncated"]),
    "picture": (content(b"\x89PNG\r\n\x1a\n" + bytes(100)), ["in.onnx", "not an ONNX"]),
    "zip": (content(b"PK\x03\x04" + bytes(100)), ["in.onnx", "a zip archive"]),
    "web_page": (content(b"<!DOCTYPE html><html>404</html>\n"), ["in.onnx", "a web page"]),
    "lfs_pointer": (content(LFS_POINTER), ["in.onnx", "Git LFS"]),
    "missing_data": (with_data_file(os.remove), ["weights.bin", "'w'", "No such file"]),
    "short_data": (
        with_data_file(lambda path: os.truncate(path, 1000)),
        ["weights.bin", "'w'", "1000", str(WEIGHT_BYTES)],
    ),
    "lfs_data": (with_data_file(content(LFS_POINTER)), ["weights.bin", "Git LFS"]),
    "too_few_bytes": (
        with_weights(lambda tensor: tensor.dims.append(2)),
        ["in.onnx", "'w'", str(WEIGHT_BYTES), str(2 * WEIGHT_BYTES)],
    ),
    "too_many_bytes": (
        with_weights(lambda tensor: tensor.dims.pop()),
        ["in.onnx", "'w'", str(WEIGHT_BYTES), "256"],
    ),
    "too_few_floats": (with_weights(too_few_floats), ["in.onnx", "'w'", "float[64,64]"]),
}


@pytest.fixture
def refused(onnxkit, tmp_path):
    """Runs a verb over an older output, checks that it fails cleanly, and returns the message."""

    def refused(verb, source, *flags, **options):
        (tmp_path / "out.onnx").write_bytes(b"the older model")
        (tmp_path / "out.onnx.data").write_bytes(b"its data")
        before = snapshot(tmp_path)
        paths = [source] if verb == "info" else [source, tmp_path / "out.onnx"]
        done = onnxkit(verb, *paths, *flags, status=2, **options)
        assert done.stdout == ""
        assert done.stderr.startswith("onnxkit: error: ")
        assert snapshot(tmp_path) == before
        return done.stderr.replace(str(tmp_path), "")  # The folder is named after the test.

    return refused


@pytest.mark.parametrize("verb", VERBS)
@pytest.mark.parametrize("kind", BAD_INPUTS)
def test_bad_input(refused, tmp_path, verb, kind):
    make, expected = BAD_INPUTS[kind]
    make(tmp_path / "in.onnx")
    message = refused(verb, tmp_path / "in.onnx")
    assert [part for part in expected if part not in message] == [], message


@pytest.mark.parametrize("verb", VERBS)
def test_a_syntax_error_has_its_line(refused, tmp_path, verb):
    (tmp_path / "in.onnxtxt").write_text("<ir_version: 10>\nmain () => () {\n  y = = Relu (x)\n}")
    message = refused(verb, tmp_path / "in.onnxtxt")
    assert "in.onnxtxt" in message and "line 3" in message


def test_a_cut_anywhere_is_refused(refused, tmp_path):
    data = EXAMPLE.read_bytes()
    for size in range(1, len(data), len(data) // 40):
        (tmp_path / "in.onnx").write_bytes(data[:size])
        assert "in.onnx" in refused("convert", tmp_path / "in.onnx")


@pytest.mark.parametrize("verb", ["info", "convert", "optimize"])
def test_a_cut_right_after_the_graph_is_refused(refused, tmp_path, verb):
    model = onnx.load(EXAMPLE)
    model.ClearField("opset_import")
    model.ClearField("metadata_props")
    data = model.SerializeToString()
    assert EXAMPLE.read_bytes().startswith(data)
    (tmp_path / "in.onnx").write_bytes(data)
    assert "truncated" in refused(verb, tmp_path / "in.onnx")


def limit(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


@pytest.mark.parametrize("verb", WRITERS)
@pytest.mark.parametrize("mode", ["always", "never"])
def test_file_size_limit(refused, tmp_path, verb, mode):
    source = save(matmul_model(), tmp_path / "in.onnx")
    small = limit(resource.RLIMIT_FSIZE, WEIGHT_BYTES // 2)
    message = refused(verb, source, "--external-data", mode, preexec_fn=small)
    assert "out.onnx" in message and "File too large" in message


@pytest.fixture(scope="module")
def unshare():
    """The start of a command whose mounts are its own, and vanish with it."""
    command = [shutil.which("unshare"), "--map-root-user", "--mount"]
    probe = [*command, "mount", "-t", "tmpfs", "none", "/tmp"]
    if not command[0] or subprocess.run(probe, capture_output=True, check=False).returncode != 0:
        pytest.skip("cannot mount a tmpfs")
    return command


@pytest.mark.parametrize("verb", WRITERS)
@pytest.mark.parametrize("mode", ["always", "never"])
def test_full_disk(onnxkit, unshare, tmp_path, verb, mode):
    save(matmul_model(), tmp_path / "in.onnx")
    (tmp_path / "disk").mkdir()
    script = """
        mount -t tmpfs -o nr_blocks=2 none disk || exit 99
        echo older > disk/out.onnx
        "$@"
        status=$?
        ls -A disk && cat disk/out.onnx
        exit $status"""
    command = [onnxkit.path, verb, "in.onnx", "disk/out.onnx", "--external-data", mode]
    done = Program(unshare[0])(
        *unshare[1:], "sh", "-c", script, "sh", *command, status=2, cwd=tmp_path
    )
    assert "out.onnx" in done.stderr and "No space left" in done.stderr
    assert done.stdout == "out.onnx\nolder\n"


@pytest.mark.parametrize("verb", WRITERS)
@pytest.mark.parametrize(
    ("target", "cause"),
    [("absent/out.onnx", "No such file"), ("folder", "directory")],
)
def test_bad_output(onnxkit, tmp_path, verb, target, cause):
    (tmp_path / "folder").mkdir()
    message = onnxkit(verb, EXAMPLE, target, status=2, cwd=tmp_path).stderr
    assert target.split("/")[0] in message and cause in message
    assert snapshot(tmp_path) == {tmp_path / "folder": None}


@pytest.mark.release_build
@pytest.mark.parametrize("verb", VERBS)
def test_running_out_of_memory(refused, tmp_path, verb):
    model = matmul_model()
    model.graph.ClearField("initializer")
    model.graph.ClearField("node")
    for _ in range(1_000_000):
        model.graph.node.add(op_type="A")
    source = save(model, tmp_path / "in.onnx")
    message = refused(verb, source, preexec_fn=limit(resource.RLIMIT_AS, 64 << 20))
    assert "out of memory" in message


@pytest.mark.parametrize("verb", VERBS)
def test_a_link_out_of_the_folder_needs_trust(onnxkit, refused, tmp_path, verb):
    for name in ("model", "store"):
        (tmp_path / name).mkdir()
    source = save_external(matmul_model(), tmp_path / "model/in.onnx")
    link = source.with_name("weights.bin")
    link.symlink_to(link.rename(tmp_path / "store/blob"))
    assert "--trust-dir" in refused(verb, source)

    paths = [source] if verb == "info" else [source, tmp_path / "new.onnx"]
    onnxkit(verb, "--trust-dir", tmp_path / "model", "--trust-dir", tmp_path / "store", *paths)


@pytest.mark.parametrize("verb", VERBS)
def test_a_hard_link_needs_permission(onnxkit, refused, tmp_path, verb):
    source = save_external(matmul_model(), tmp_path / "in.onnx")
    (tmp_path / "twin").hardlink_to(tmp_path / "weights.bin")
    assert "--allow-hard-links" in refused(verb, source)

    paths = [source] if verb == "info" else [source, tmp_path / "new.onnx"]
    onnxkit(verb, "--allow-hard-links", *paths)

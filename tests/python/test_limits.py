"""The limits are documented, and a small file cannot demand much memory or time."""

import re
import resource

import numpy as np
import pytest

from greedy_models import INFERRED_OFTEN, MODELS
from program import REPOSITORY

HANG_SECONDS = 120
COMMANDS = [
    "check in.onnx",
    "info in.onnx --report info.html",
    "shapes in.onnx shapes.onnx",
    "optimize in.onnx optimized.onnx --report optimize.html",
    "quantize in.onnx fixed.onnx --input-range -1:1 --report fixed.html --export-layers l.json",
    "convert in.onnx out.onnxtxt",
    "convert in.onnx out.json",
    "convert in.onnx out.textproto",
    "convert in.onnx safe.onnx --safetensors --size-threshold 0",
    "convert in.onnx half.onnx --dtype float16",
    "diff in.onnx other.onnx --atol 0.1 --report diff.html",
    "edit in.onnx edited.onnx --batch b",
    "extract in.onnx part.onnx --outputs y",
    "merge in.onnx in.onnx both.onnx --side-by-side",
]
INLINING = ("optimize", 1, "it would add more than")
# The verb, its exit status and its message.
REFUSALS = {
    "overflowing weights": ("check", 2, "are too large"),
    "missing weights": ("check", 2, "but has 0"),
    "too deep branches": ("check", 2, "nested more than 128 deep"),
    "recursion": ("quantize", 1, "calls itself"),
    "sparse gigabytes": ("quantize", 1, "too large to make dense"),
    "sparse matrix": ("quantize", 1, "too large to make dense"),
    "large resize": ("quantize", 1, "it would list more than"),
    "many resizes": ("quantize", 1, "the layers would list more than"),
    "long product": ("quantize", 1, "at most 64"),
    "negative power": ("quantize", 1, "its exponent is too large"),
    "many calls": INLINING,
    "copied constants": INLINING,
    "copied text": INLINING,
    "copied edges": INLINING,
    "passed list": INLINING,
    "copied notes": INLINING,
    "notes of a call": INLINING,
}


def number(text, names):
    """The value of a C++ constant, or of a cell of the table."""
    text = re.sub(r"uint64_t\{1\}", "1", text).replace("^", "**")
    return eval(re.sub("[',]", "", text), {"__builtins__": {}}, names)


def test_the_table_has_every_limit_with_its_value():
    header = (REPOSITORY / "include/onnxkit/support/limits.h").read_text()
    defined = {}
    for name, value in re.findall(r"constexpr \w+ (\w+) =\s+([^;]+);", header):
        defined[name] = number(value, defined)
    assert len(defined) == header.count("constexpr")
    page = (REPOSITORY / "docs/limits.md").read_text()
    rows = re.findall(r"^\| `(\w+)` \| ([^|]+) \|", page, re.MULTILINE)
    assert [(name, number(value, {})) for name, value in rows] == list(defined.items())


def cap_resources():
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 28, 1 << 28))


@pytest.mark.release_build
@pytest.mark.parametrize("kind", MODELS)
def test_a_small_model_is_handled_or_refused(onnxkit, tmp_path, kind):
    data = MODELS[kind]().SerializeToString()
    assert len(data) < 20_000
    (tmp_path / "in.onnx").write_bytes(data)
    other = data.replace(np.float32(0.5).tobytes(), np.float32(0.51).tobytes())
    (tmp_path / "other.onnx").write_bytes(other.replace(b"Sin", b"Cos"))
    refusing_verb, status, message = REFUSALS.get(kind, (None, None, None))
    for command in map(str.split, COMMANDS):
        done = onnxkit(
            *command, status=(0, 1, 2), cwd=tmp_path, preexec_fn=cap_resources, timeout=HANG_SECONDS
        )
        assert not re.search("out of memory|File too large|std::", done.stderr), command
        assert done.returncode != 2 or "onnxkit: error: " in done.stderr, command
        if command[0] == refusing_verb:
            assert done.returncode == status and message in done.stderr, done.stderr


@pytest.mark.release_build
@pytest.mark.parametrize("kind", INFERRED_OFTEN)
def test_a_costly_node_is_not_inferred_in_every_call(onnxkit, tmp_path, kind):
    (tmp_path / "in.onnx").write_bytes(INFERRED_OFTEN[kind]().SerializeToString())
    command = ["shapes", "in.onnx", "--json"]
    done = onnxkit(
        *command, status=(0, 1), cwd=tmp_path, preexec_fn=cap_resources, timeout=HANG_SECONDS
    )
    assert "too many calls" in done.stdout

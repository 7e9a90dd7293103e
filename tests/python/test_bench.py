"""The benchmark runs, and measures what it says. No test here depends on a time."""

import subprocess
import sys

import onnx
import pytest

from measure import Run, measure
from program import REPOSITORY
from results import Figure, Row
from workloads import Attention, Chain, quarter_duplicated

pytestmark = [
    pytest.mark.release_build,
    pytest.mark.skipif(sys.platform != "linux", reason="the benchmark needs Linux"),
]


def test_peak_memory_is_the_commands_own():
    ballast = b"x" * 200_000_000
    assert measure(["true"]).peak_bytes < len(ballast) / 10
    assert measure([sys.executable, "-c", "data = b'x' * 100_000_000"]).peak_bytes > 100_000_000


def test_a_failed_command_gives_no_figure():
    with pytest.raises(RuntimeError, match="false gave 1"):
        measure(["false"])


def test_targets_can_be_missed():
    ours = Figure([Run(1, 5_000_000, ""), Run(2, 101_000_000, ""), Run(90, 0, "")])
    peer = Figure([Run(40, 0, "")])
    met = Row("", ours, "", peer, max_time_ratio=0.05, min_speedup=20, max_megabytes=101)
    missed = Row("", ours, "", peer, max_time_ratio=0.04, min_speedup=21, max_megabytes=100)
    assert list(met.targets().values()) == [True] * 3
    assert list(missed.targets().values()) == [False] * 3


@pytest.mark.parametrize("external", [False, True])
def test_the_workloads_are_valid(tmp_path, external):
    Chain(4, 128, external, quarter_duplicated).write(tmp_path / "model.onnx")
    onnx.checker.check_model(tmp_path / "model.onnx", full_check=True)
    assert len({t.raw_data for t in onnx.load(tmp_path / "model.onnx").graph.initializer}) == 7


def test_the_attention_workload_is_valid(tmp_path):
    Attention(2).write(tmp_path / "model.onnx")
    onnx.checker.check_model(tmp_path / "model.onnx", full_check=True)
    assert len(onnx.load(tmp_path / "model.onnx").graph.node) == Attention(2).nodes


def test_a_small_run(onnxkit, tmp_path, monkeypatch):
    monkeypatch.setenv("MODELS_PYTHON", sys.executable)
    monkeypatch.setenv("ONNXKIT_GPT2", str(tmp_path))
    options = ["--program", onnxkit.path, "--dir", tmp_path, "--scale", "0.002", "--repeats", "1"]
    options += ["--models", tmp_path, "--peer", "onnxruntime"]
    table = subprocess.check_output(
        [sys.executable, REPOSITORY / "bench/run.py", *options], text=True
    )
    binding = 2 if onnxkit.path.with_name("binding_bench").exists() else 0
    assert sum(line.startswith("| ") for line in table.splitlines()) == 2 + 10 + 22 + binding
    assert list(tmp_path.iterdir()) == []

"""The benchmark's verdicts on optimizers. No test here depends on a time."""

import subprocess
import sys

import numpy as np
import onnx
import pytest

from corpus import Original, Result, count_nodes, difference
from optimizing import Contest, compare_nodes, compare_times
from outcomes import Outcome, Peers
from program import REPOSITORY

pytestmark = [
    pytest.mark.release_build,
    pytest.mark.skipif(sys.platform != "linux", reason="the benchmark needs Linux"),
]

NOISY = "r = RandomNormalLike(x) same = Identity(x) y = Add(same, r)"


def write(path, body, functions=""):
    header = '<ir_version: 10, opset_import: ["": 18, "f": 1]> g (float[N] x) => (float[N] y)'
    onnx.save(onnx.parser.parse_model(f"{header} {{ {body} }} {functions}"), path)
    return path


def make_original(folder):
    folder.mkdir()
    write(folder / "model.onnx", NOISY)
    for index in (0, 1):
        np.savez(folder / f"inputs_{index}.npz", x=np.arange(1 + 2 * index, dtype=np.float32))
    return Original(folder)


def test_constants_subgraphs_and_functions_are_counted(tmp_path):
    body = """c = Constant<value = bool {1}>()
        y = If(c) <then_branch = t () => (a) { a = f.F(x) },
                   else_branch = e () => (b) { b = f.F(x) }>"""
    function = '<domain: "f", opset_import: ["": 18]> F (i) => (o) { n = Neg(i) o = Abs(n) }'
    assert count_nodes(write(tmp_path / "model.onnx", body, function)) == 6


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("noise = RandomNormalLike(x) y = Add(noise, x)", None),
        ("r = RandomNormalLike(x) y = Sub(x, r)", "other results"),
        # Right at the first size only.
        ("r = RandomNormalLike(x) m = ReduceMax(x) y = Add(m, r)", "other results"),
        ("y = Add(x, missing)", "invalid"),
        ("y = Shape(x)", "invalid"),
        ("y = f.Unknown(x)", "does not run"),
    ],
)
def test_faults_are_found_despite_random_operators(tmp_path, body, kind):
    fault = make_original(tmp_path / "noisy").fault_of(write(tmp_path / "out.onnx", body))
    assert (fault and fault.partition(":")[0]) == kind


@pytest.mark.parametrize(
    ("before", "after", "is_right"),
    [("Abs", "Abs", True), ("Neg", "Abs", False), ("Abs", "Neg", False)],
)
def test_both_sides_of_an_stft_are_compared(tmp_path, before, after, is_right):
    def body(first, last):
        return f"""axes = Constant<value_ints = [0, 2]>() one = Constant<value_int = 1>()
            flat = Constant<value_ints = [-1]>() a = {first}(x) signal = Unsqueeze(a, axes)
            bins = STFT(signal, one, "", one) b = Reshape(bins, flat) y = {last}(b)"""

    original = make_original(tmp_path / "speech")
    write(original.path, body("Abs", "Abs"))
    for index in (0, 1):
        np.savez(original.folder / f"inputs_{index}.npz", x=np.ones(16, np.float32))
    fault = original.fault_of(write(tmp_path / "out.onnx", body(before, after)))
    assert fault is None if is_right else fault.startswith("other results")


def test_only_rounding_may_differ():
    want = np.array([0, 100, np.inf], np.float32)
    assert difference(Result(want), want + np.float32(1e-3)) is None
    for got in (want + 1, want[None], want.astype(np.float64), np.full_like(want, np.nan)):
        assert difference(Result(want), got)
    assert difference(Result(np.array([10**6])), np.array([10**6 + 1]))


def test_a_peer_that_fails_is_reported(tmp_path):
    original = make_original(tmp_path / "noisy")
    [late] = Peers(["onnxruntime"], tmp_path, timeout=0).outcomes(original).values()
    assert late.describe() == "times out"
    write(original.path, "y = f.Unknown(x)")
    [crashed] = Peers(["onnxruntime"], tmp_path, timeout=300).outcomes(original).values()
    assert crashed.describe() == "crashes" and "ONNXRuntimeError" in crashed.fault


def test_an_outcome_is_reused_only_for_the_same_model(tmp_path):
    original, peers = make_original(tmp_path / "noisy"), Peers(["onnxruntime"], tmp_path, 300)
    [first], [second] = (peers.outcomes(original).values() for _ in range(2))
    assert (first.reused, second.reused, second.seconds) == (False, True, first.seconds)
    write(original.path, "y = Neg(x)")
    [third] = peers.outcomes(Original(original.path.parent)).values()
    assert (third.reused, third.nodes, third.fault) == (False, 1, None)


def test_faulty_outputs_do_not_count(tmp_path):
    peers = {
        "onnxslim": Outcome(tmp_path, 29, 1, "invalid: it has a cycle"),
        "onnxscript": Outcome(tmp_path, 30, 10),
        "onnxsim": Outcome(tmp_path, fault="crashes: status 1"),
    }

    def contests(nodes, fault=None):
        return [Contest("model", 20, Outcome(tmp_path, 1, nodes, fault), peers)]

    def met(*ours):
        return list(compare_nodes("", contests(*ours), 0.8).targets.values())

    assert met(8) == [True, True, True]
    assert met(10) == [True, True, False]
    assert met(11) == [True, False, False]
    assert met(8, "other results: NaN") == [False, False, False]
    times = [row.targets for name in peers for row in compare_times("", contests(8), name)]
    assert times == [{"at least 30x faster": False}, {"at least 30x faster": True}]


def test_a_small_run_and_its_reuse(onnxkit, tmp_path):
    make_original(tmp_path / "bert_ts")
    command = [sys.executable, REPOSITORY / "bench/run.py", "--program", onnxkit.path]
    command += ["--models", tmp_path, "--dir", tmp_path, "--keep-peers", tmp_path / "kept"]
    command += ["--peer", "onnxscript", "--peer", "onnxruntime", "--repeats", "1"]
    command += ["--scale", "0.002", "--only", "optimize"]
    first = subprocess.check_output([*command, "--only", "inference"], text=True)
    assert (
        "| 2 | each model's best peer: 2 | 100.0% of the nodes | every output right: met" in first
    )
    assert first.count("| `optimize`, ") == 2
    assert first.count("| Inference, ") == 4
    assert "reused" not in first
    assert subprocess.check_output(command, text=True).count("reused from an earlier run") == 2

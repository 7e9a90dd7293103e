"""The benchmark runs, and measures what it says. No test here depends on a time."""

import io
import os
import runpy
import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from unittest import mock

import numpy as np
import onnx
import pytest

import run
from graph_workloads import Attention, Untidy
from harness import Bench, copy, written_bytes
from loading import convert
from measure import Limit, OverLimitError, Run, measure
from outcomes import Peers
from records import Record, fill_blocks, load_records, save_record
from results import Figure, Row
from tenfold import grow
from workloads import DATA_NAME, Chain, Foldable, quarter_duplicated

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


@pytest.mark.parametrize(
    ("limit", "text"), [(Limit(0.1, 10**9), "over 0.1 s"), (Limit(60, 10**7), "over 0.01 GB")]
)
def test_a_command_is_stopped_at_its_limit(limit, text):
    with pytest.raises(OverLimitError, match=text):
        measure([sys.executable, "-c", "import time; x = b'x' * 10**8; time.sleep(600)"], limit)


@pytest.mark.parametrize(
    "workload", [Chain(4, 8), Chain(4, 8, True), Foldable(2, 8, True), Attention(2), Untidy(2)]
)
def test_the_workloads_are_valid(tmp_path, workload):
    workload.write(tmp_path / "model.onnx")
    onnx.checker.check_model(tmp_path / "model.onnx", full_check=True)
    assert len(onnx.load(tmp_path / "model.onnx").graph.node) == workload.nodes
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= workload.file_bytes


@pytest.mark.parametrize(("external", "sparse"), [(False, False), (True, False), (True, True)])
def test_weights_are_equal_only_where_intended(tmp_path, external, sparse):
    chain = Chain(4, 128, external, quarter_duplicated, sparse)
    chain.write(tmp_path / "model.onnx")
    tensors = onnx.load(tmp_path / "model.onnx").graph.initializer
    assert len({tensor.raw_data for tensor in tensors}) == chain.distinct_initializers == 7
    np.testing.assert_array_equal(onnx.numpy_helper.to_array(tensors[2]), chain.matrix(1))


@pytest.fixture
def bench(onnxkit, tmp_path):
    peers = Peers((), tmp_path, 1)
    return Bench(onnxkit.path, tmp_path, 1, 1, tmp_path, peers, Limit(60, 10**9))


def test_holes_are_no_shortcut(bench):
    def copy_with_holes(bench, source):
        measure(["cp", "--sparse=always", *source.path.parent.iterdir(), bench.target.parent])
        bench.check_copy(source.path)

    chain = Chain(2, 512, external=True, sparse=True)
    with bench.generate(chain) as source:
        if written_bytes(source.path.with_name(DATA_NAME)) == chain.matrix_bytes:
            pytest.skip("the file system has no holes")
        bench.race(source, slow=[convert, copy])
        with pytest.raises(RuntimeError, match="not all of"):
            bench.once(source, copy_with_holes)


def test_what_does_not_fit_on_the_disk_gets_a_row(bench, monkeypatch):
    usage = shutil.disk_usage(bench.scratch)._replace(free=2_010_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    [growth] = grow(bench, "Task", Chain(2, 512), {"onnxkit": convert})
    assert isinstance(growth.small, Figure)
    assert growth.cells()[3:] == ["needs 2 GB of disk", "", ""]
    [row] = run.run_group(bench, "weights")
    assert row.ours == "needs 18 GB of disk"


def test_only_groups_with_results_are_rewritten(tmp_path):
    page, results = tmp_path / "page.md", tmp_path / "results.json"
    kept = "Prose.\n<!-- bench: nodes -->\nkept\n<!-- end -->\n<!-- bench: shapes -->\n"
    page.write_text(f"{kept}old\n<!-- end -->\nMore.\n")
    for text in ("first", r"second \1"):
        save_record(results, "shapes", Record("", 0.5, 1, text, [], [], []))
        run.write_docs(results, page)
        assert page.read_text() == f"{kept}\n{text}\n\n<!-- end -->\nMore.\n"
    with pytest.raises(SystemExit, match="shapes last ran with --scale"):
        run.write_docs(results, run.PAGE)


def test_the_page_has_a_place_for_every_group():
    names = [*run.GROUPS, "chart", "machine"]
    page = fill_blocks(run.PAGE.read_text(encoding="utf-8"), dict.fromkeys(names, "NEW"))
    assert page.count("\nNEW\n") == len(names) and "x the time |" not in page
    with pytest.raises(ValueError, match="bench: a"):
        fill_blocks("<!-- bench: a -->\n<!-- bench: b -->\n<!-- end -->", {"a": ""})


def measure_peers_in_this_process(command, limit=None):
    """Their imports would take most of the test's time."""
    words = list(map(str, command))
    is_peer = "onnx_ir" in words or Path(words[1]).name in ("peer.py", "peer_optimizers.py")
    if not is_peer:
        return measure(command, limit)
    with mock.patch.object(sys, "argv", words[1:]), redirect_stdout(io.StringIO()) as output:
        runpy.run_path(words[1], run_name="__main__")
    return Run(1, 1, output.getvalue())


def test_a_small_run(onnxkit, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("harness.measure", measure_peers_in_this_process)
    monkeypatch.setenv("MODELS_PYTHON", sys.executable)
    monkeypatch.setenv("ONNXKIT_GPT2", str(tmp_path))
    results = tmp_path / "results.json"
    save_record(results, "inference", Record("", 1, 1, "from an earlier run", [], [], []))
    options = ["--program", onnxkit.path, "--dir", tmp_path, "--scale", "0.002", "--repeats", "1"]
    options += ["--models", tmp_path, "--peer", "onnxruntime"]
    monkeypatch.setattr(sys, "argv", ["run.py", *map(str, options)])
    with mock.patch.dict(os.environ):
        run.main()
    printed = capsys.readouterr().out
    records = load_records(results)
    assert records.pop("inference").markdown == "from an earlier run"
    records.pop("binding", None)  # Its program may not be built.
    assert set(run.GROUPS) - set(records) == {"optimize", "inference", "binding"}
    for record in records.values():
        assert record.markdown in printed and "fails" not in record.markdown
        assert "onnxkit" in {point.tool for point in record.time_growths}
    assert list(tmp_path.iterdir()) == [results]

"""The Python package against onnx_ir."""

import compileall
import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from harness import HERE, Bench, Contender
from measure import Run, measure
from python_tasks import PASSES
from results import Figure, Row
from workloads import (
    Untidy,
)


def race_in_python(bench: Bench, task: str, source: Path) -> Callable[[str], list[Figure]]:
    """Returns what gives onnxkit's and onnx_ir's figures for one step of the task."""

    def contender(library: str) -> Contender:
        return lambda: measure([sys.executable, HERE / "python_tasks.py", library, task, source])

    figures = bench.race(contender("onnxkit"), contender("onnx_ir"))
    if len({json.loads(run.output)["answer"] for each in figures for run in each.runs}) != 1:
        raise RuntimeError(f"onnxkit and onnx_ir disagree on the result of the task {task}")

    def part(run: Run, step: str) -> Run:
        report = json.loads(run.output)
        return replace(run, seconds=report["seconds"][step], peak_bytes=report["peak_bytes"][step])

    return lambda step: [Figure([part(run, step) for run in each.runs]) for each in figures]


def bench_python(bench: Bench) -> Iterator[Row]:
    compileall.compile_dir(bench.program.parent / "python", quiet=1)  # As installing it would.
    model = Untidy(max(1, round(20_000 * bench.scale)))
    with bench.generate(model) as source:
        walk = race_in_python(bench, "walk", source)
        passes = race_in_python(bench, "passes", source)

    ours, peer = walk("import")
    yield Row("`import`", ours, "onnx_ir", peer, max_time_ratio=0.5, show_memory=False)
    ours, peer = walk("load")
    task = f"`load`, {model.nodes:,} nodes"
    yield Row(task, ours, "onnx_ir", peer, min_speedup=20, max_memory_ratio=1 / 3)
    for step in ("first loop", "second loop"):
        ours, peer = walk(step)
        task = f"Each node's inputs and their uses, {step}"
        yield Row(task, ours, "onnx_ir", peer, max_time_ratio=1, max_memory_ratio=1 / 3)
    for name in PASSES:
        ours, peer = passes(name)
        yield Row(f"`{name}`", ours, "onnx_ir", peer, min_speedup=20, show_memory=False)

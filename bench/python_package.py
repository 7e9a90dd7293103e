"""The Python package against onnx_ir."""

import compileall
from collections.abc import Iterator, Sequence
from dataclasses import replace

from graph_workloads import Untidy
from harness import Bench, Input, Task
from measure import Run, report_in
from python_tasks import PASSES
from results import OURS, Entry, Figure, Row
from tenfold import growths, single_run

PEER = "onnx_ir"


def in_python(library: str, task: str) -> Task[object]:
    return lambda bench, source: bench.script("python_tasks.py", library, task, source.path)


def race_in_python(bench: Bench, task: str, source: Input[object]) -> list[Figure]:
    figures = bench.race(source, in_python(OURS, task), slow=[in_python(PEER, task)])
    if len({report_in(run.output)["answer"] for each in figures for run in each.runs}) != 1:
        raise RuntimeError(f"onnxkit and onnx_ir disagree on the result of the task {task}")
    return figures


def part(figure: Figure, step: str) -> Figure:
    reports = [report_in(run.output) for run in figure.runs]
    return Figure([Run(each["steps"][step], each["peak_bytes"][step], "") for each in reports])


def row(task: str, figures: Sequence[Figure], step: str) -> Row:
    ours, peer = (part(figure, step) for figure in figures)
    return Row(task, ours, PEER, peer)


def bench_python(bench: Bench) -> Iterator[Entry]:
    compileall.compile_dir(bench.program.parent / "python", quiet=1)  # As installing it would.
    model = Untidy(bench.scaled(20_000))
    with bench.generate(model) as source:
        walk = race_in_python(bench, "walk", source)
        passes = race_in_python(bench, "passes", source)

    imported = row("`import`", walk, "import")
    yield replace(imported, max_time_ratio=0.5, show_memory=False, label="Python: import")
    loaded = row(f"`load`, {model.size}", walk, "load")
    yield replace(loaded, min_speedup=20, max_memory_ratio=1 / 3, label="Python: load")
    for step in ("first loop", "second loop"):
        loop = row(f"Each node's inputs and their uses, {step}", walk, step)
        yield replace(loop, max_time_ratio=1, max_memory_ratio=1 / 3, label="Python: two loops")
    for name in PASSES:
        label = f"Python: {len(PASSES)} passes"
        yield replace(
            row(f"`{name}`", passes, name), min_speedup=20, show_memory=False, label=label
        )

    with bench.generate(model.tenfold(), copies=0) as source:
        large = [single_run(bench, source, each, in_python(each, "walk")) for each in (OURS, PEER)]
        yield from growths("Python's `load` and both loops", model, [OURS, PEER], walk, large)
        # onnx_ir would spend its time limit on loading once more.
        large = [single_run(bench, source, OURS, in_python(OURS, "passes"))]
        yield from growths(f"All {len(PASSES)} passes", model, [OURS], passes[:1], large)

"""onnxkit.runtime against ONNX Runtime's own Python interfaces.

The helper needs PyTorch, so the work is done in the interpreter that MODELS_PYTHON names, if there
is one. ONNXKIT_GPT2 is the folder of the export. `make models` makes both.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import HERE, Bench, log
from measure import measure, report_in
from results import OURS, Comparison, Entry, Figure, Growth, Point

BUILD = HERE.parent / "build"
SCRIPT = "runtime_tasks.py"
TINY = "`Binding.run` from Python, a tiny model"
# The task, our way and the peer's.
CALLS = [
    (TINY, "Binding.run", "session.run"),
    (TINY, "Binding.run", "CudaSession.infer"),
    ("The same, fed a PyTorch tensor", "Binding.run by DLPack", "CudaSession.infer"),
]


def seconds_of(bench: Bench, task: str, *paths: Path) -> dict[str, float]:
    python = Path(os.environ.get("MODELS_PYTHON", BUILD / "models-venv/bin/python"))
    script = [python if python.exists() else Path(sys.executable), HERE / SCRIPT]
    run = measure([*script, task, str(bench.repeats), str(bench.scale), *paths])
    return dict(report_in(run.output))


def single_calls(bench: Bench) -> Iterator[Comparison]:
    seconds = seconds_of(bench, "calls")
    for task, our_way, peer in CALLS:
        if peer not in seconds:
            log(f"skipping {peer}: PyTorch is not installed")
            continue
        ours, theirs = seconds[our_way], seconds[peer]
        yield Comparison(
            task,
            f"{ours * 1e6:.2f} µs",
            f"`{peer}`: {theirs * 1e6:.2f} µs",
            f"{ours / theirs:.2f}x the time",
            {"faster": ours < theirs},
            Point("Binding from Python", "ONNX Runtime", theirs / ours),
        )


def generation(bench: Bench) -> Iterator[Comparison]:
    model = Path(os.environ.get("ONNXKIT_GPT2", BUILD / "gpt2"), "model.onnx")
    if not model.exists():
        log(f"skipping GPT-2: there is no {model}")
        return
    token = seconds_of(bench, "tokens", model)
    ours, theirs = token["Binding.run"], token["session.run"]
    yield Comparison(
        "Greedy generation with DistilGPT2, one thread",
        f"{1 / ours:.1f} tokens/s",
        f"`session.run`: {1 / theirs:.1f} tokens/s",
        f"{ours / theirs:.2f}x the time",
        {},
        Point("generate with DistilGPT2", "ONNX Runtime", theirs / ours),
    )


def many_calls(bench: Bench) -> Iterator[Growth]:
    """Shows whether calls leave memory behind."""
    count = bench.scaled(100_000)
    for tool, way in ((OURS, "Binding.run"), ("ONNX Runtime", "session.run")):
        runs = (bench.script(SCRIPT, "many", way, str(each)) for each in (count, 10 * count))
        small, large = (Figure([run]) for run in runs)
        yield Growth("Calls from Python", f"{count:,} to {10 * count:,}", tool, small, large)


def bench_runtime(bench: Bench) -> Iterator[Entry]:
    yield from single_calls(bench)
    yield from generation(bench)
    yield from many_calls(bench)

"""Quantizing beside `cp`, and running the result beside ONNX Runtime."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Input, Task, copy
from measure import Run, report_in
from results import OURS, Entry, Row
from tenfold import grow
from workloads import Chain

COPY = "`cp` of the output"


def quantize(*options: str) -> Task[object]:
    return lambda bench, source: bench.onnxkit(
        "quantize", source.path, bench.target, "--json", *options
    )


def engine(name: str) -> Task[object]:
    return lambda bench, source: bench.script("fixed_point_task.py", name, source.path)


def write_fixed(bench: Bench, source: Input[object], folder: str) -> Input[None]:
    fixed = Input(Path(folder, "model.onnx"), None)
    bench.onnxkit("quantize", source.path, fixed.path)
    return fixed


def copy_output(bench: Bench, source: Input[object]) -> Run:
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        return bench.once(write_fixed(bench, source, folder), copy)


def on_resnet(bench: Bench, source: Input[None]) -> Iterator[Row]:
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        fixed = write_fixed(bench, source, folder)
        plain, bounded, cp = bench.race(
            source, quantize(), quantize("--input-range=-3:3"), lambda on, _: copy(on, fixed)
        )
        task = f"`quantize`, ResNet-18, {fixed.path.stat().st_size / 1e6:.0f} MB written"
        yield Row(task, plain, COPY, cp, max_time_ratio=5, label="quantize ResNet-18")
        yield Row("The same with bounds, from `--input-range`", bounded, COPY, cp, max_time_ratio=5)

        # The script warms each engine up by itself.
        ours, peer = bench.race(fixed, slow=[engine("exact"), engine("onnxruntime")])
    if len({report_in(run.output)["digest"] for run in (*ours.runs, *peer.runs)}) != 1:
        raise RuntimeError("the exact engine and ONNX Runtime disagree")
    task = "The exact engine on that model, one 224x224 image"
    yield Row(task, ours, "ONNX Runtime", peer, min_speedup=3, label="run the integer ResNet-18")


def bench_fixed_point(bench: Bench) -> Iterator[Entry]:
    if resnet := bench.export("resnet18_ts"):
        yield from on_resnet(bench, resnet)
    # As many weights as ResNet-18. The output is twice that, and is there twice.
    chain = Chain(bench.scaled(45), 512)
    yield from grow(bench, "`quantize`", chain, {OURS: quantize(), COPY: copy_output}, copies=4)

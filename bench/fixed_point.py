"""Quantizing ResNet-18 beside `cp`, and running the result beside ONNX Runtime."""

import json
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from harness import HERE, Bench
from measure import Run, measure
from results import Row

MODEL = "resnet18_ts"


def quantize(bench: Bench, source: Path, target: Path, *options: str) -> Run:
    return measure([bench.program, "quantize", source, target, "--json", *options])


def bench_fixed_point(bench: Bench) -> Iterator[Row]:
    source = bench.exports / MODEL / "model.onnx"
    if not source.exists():
        print(f"skipping {MODEL}: run `make test-models`, or give --models", file=sys.stderr)
        return
    with tempfile.TemporaryDirectory(dir=bench.inputs) as folder:
        fixed = Path(folder, "model.onnx")
        quantize(bench, source, fixed)
        plain, bounded, cp = bench.race(
            lambda: quantize(bench, source, bench.target),
            lambda: quantize(bench, source, bench.target, "--input-range=-3:3"),
            lambda: bench.copy(fixed),
        )
        task = f"`quantize`, ResNet-18, {fixed.stat().st_size / 1e6:.0f} MB written"
        yield Row(task, plain, "`cp` of the output", cp, max_time_ratio=5)
        yield Row(f"{task}, with bounds", bounded, "`cp` of the output", cp, max_time_ratio=5)

        results = set()

        def infer(engine: str) -> Run:
            run = measure([sys.executable, HERE / "fixed_point_task.py", engine, fixed])
            report = json.loads(run.output)
            results.add(report["digest"])
            return replace(run, seconds=report["seconds"])

        ours, peer = bench.race(lambda: infer("exact"), lambda: infer("onnxruntime"))
        if len(results) != 1:
            raise RuntimeError("the exact engine and ONNX Runtime disagree")
        peer_name = f"ONNX Runtime {version('onnxruntime')}"
        yield Row("Integer ResNet-18, one 224x224 image", ours, peer_name, peer, min_speedup=3)

"""Symbolic shape inference."""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from harness import Bench, run_peer
from measure import Run, measure
from results import Row
from workloads import NODES_PER_ATTENTION, Attention

MIN_RESOLVED_SHARE = 0.995


def infer_shapes(bench: Bench, source: Path) -> Run:
    run = measure([bench.program, "shapes", source, "--json"])
    report = json.loads(run.output)
    if report["resolved"] < MIN_RESOLVED_SHARE * report["activations"]:
        raise RuntimeError(f"onnxkit resolved only {report['resolved']} activations of {source}")
    return replace(run, seconds=report["seconds"], output="")


def bench_shapes(bench: Bench) -> Iterator[Row]:
    llama = bench.exports / "llama_ts/model.onnx"
    if llama.exists():
        ours, peer = bench.race(
            lambda: infer_shapes(bench, llama), lambda: run_peer("shapes", llama)
        )
        peer_name = f"ONNX Runtime {version('onnxruntime')}, symbolic"
        yield Row("Shapes of llama_ts", ours, peer_name, peer, min_speedup=20, show_memory=False)
    else:
        print(f"skipping {llama}: run `make test-models`, or give --models", file=sys.stderr)

    small = Attention(max(1, round(10_000 * bench.scale / NODES_PER_ATTENTION)))
    large = Attention(10 * small.layers)
    with bench.generate(small) as source, bench.generate(large) as large_source:
        [ours] = bench.race(lambda: infer_shapes(bench, source))
        [ours_large] = bench.race(lambda: infer_shapes(bench, large_source))
    task, peer_name = f"Shapes of {large.nodes:,} nodes", f"onnxkit on {small.nodes:,}"
    # The same allowance for the caches as in bench_scaling.
    yield Row(task, ours_large, peer_name, ours, max_time_ratio=15, show_memory=False)

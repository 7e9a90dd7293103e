"""Symbolic shape inference, and the checker, which includes it."""

import json
from collections.abc import Iterator
from dataclasses import replace

from graph_workloads import NODES_PER_ATTENTION, Attention
from harness import MAX_TENFOLD_TIME, Bench, Input, peer_task
from measure import Run
from results import OURS, Entry, Row
from tenfold import growths, single_run

MIN_RESOLVED_SHARE = 0.995
SYMBOLIC = "ONNX Runtime, symbolic"


def infer_shapes(bench: Bench, source: Input[object]) -> Run:
    run = bench.onnxkit("shapes", source.path, "--json")
    report = json.loads(run.output)
    if report["resolved"] < MIN_RESOLVED_SHARE * report["activations"]:
        raise RuntimeError(
            f"onnxkit resolved only {report['resolved']} activations of {source.path}"
        )
    return replace(run, seconds=report["seconds"], output="")


def check(bench: Bench, source: Input[object]) -> Run:
    return bench.onnxkit("check", source.path)


SHAPES = {
    OURS: infer_shapes,
    "onnx": peer_task("onnx-shapes"),
    SYMBOLIC: peer_task("onnxruntime-shapes"),
}
CHECKS = {OURS: check, "onnx": peer_task("onnx-check")}


def on_a_real_model(bench: Bench, llama: Input[None]) -> Iterator[Row]:
    ours, onnx, symbolic = bench.race(llama, infer_shapes, slow=[SHAPES["onnx"], SHAPES[SYMBOLIC]])
    task, label = "Shapes of llama_ts", "shapes of llama_ts"
    yield Row(task, ours, SYMBOLIC, symbolic, min_speedup=20, show_memory=False, label=label)
    yield Row(task, ours, "onnx", onnx, show_memory=False, label=label)
    ours, onnx = bench.race(llama, check, slow=[CHECKS["onnx"]])
    yield Row("`check` of llama_ts", ours, "onnx", onnx, label="check llama_ts")


def bench_shapes(bench: Bench) -> Iterator[Entry]:
    if llama := bench.export("llama_ts"):
        yield from on_a_real_model(bench, llama)

    model = Attention(bench.scaled(10_000 / NODES_PER_ATTENTION))
    with bench.generate(model) as small, bench.generate(model.tenfold()) as large:
        [ours], [ours_large] = (bench.race(source, infer_shapes) for source in (small, large))
        task, base = f"Shapes of {large.workload.size}", f"onnxkit on {model.nodes:,}"
        yield Row(task, ours_large, base, ours, max_time_ratio=MAX_TENFOLD_TIME, show_memory=False)
        for title, tasks in (("Shapes", SHAPES), ("`check`", CHECKS)):
            figures = (
                [single_run(bench, source, *each) for each in tasks.items()]
                for source in (small, large)
            )
            yield from growths(title, model, list(tasks), *figures)

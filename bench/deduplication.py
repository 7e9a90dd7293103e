"""Merging equal weights."""

import json
from collections.abc import Iterator
from dataclasses import replace

from harness import MAX_MEGABYTES, Bench, Input, Task, describe_weights
from measure import Run, report_in
from results import OURS, Entry, Row
from tenfold import grow
from workloads import Chain, all_distinct, all_equal, quarter_duplicated

DEDUPLICATION_PASS = "deduplicate-hashed-initializers"


def check(tool: str, chain: Chain, initializers: int) -> None:
    if initializers != chain.distinct_initializers:
        raise RuntimeError(f"{tool} left {initializers} initializers in {chain}")


def with_the_program(bench: Bench, source: Input[Chain]) -> Run:
    options = ["--passes", DEDUPLICATION_PASS, "--json"]
    run = bench.onnxkit("optimize", source.path, bench.target, *options)
    report = json.loads(run.output)
    check(OURS, source.workload, report["after"]["initializers"])
    return replace(run, seconds=sum(entry["seconds"] for entry in report["passes"]))


def from_python(library: str) -> Task[Chain]:
    """Unlike the program, this saves nothing."""

    def task(bench: Bench, source: Input[Chain]) -> Run:
        run = bench.script("python_tasks.py", library, "deduplicate", source.path)
        check(library, source.workload, report_in(run.output)["answer"] - source.workload.nodes)
        return run

    return task


def bench_deduplicate(bench: Bench) -> Iterator[Entry]:
    for seed_of in (all_distinct, quarter_duplicated, all_equal):
        chain, kind = replace(bench.weights(4), seed_of=seed_of), seed_of.__name__.replace("_", " ")
        with bench.generate(chain) as source:
            ours, peer = bench.race(source, with_the_program, slow=[from_python("onnx_ir")])
        yield Row(
            f"Deduplication, {describe_weights(chain)}, {kind}",
            ours,
            "onnx_ir",
            peer,
            min_speedup=20,
            max_megabytes=MAX_MEGABYTES,
            label=f"deduplicate {chain.size}, {kind}",
        )
        # onnx_ir hashes every weight whatever it holds, so one of the three shows its growth.
        libraries = [OURS, "onnx_ir"] if seed_of is quarter_duplicated else [OURS]
        tasks = {library: from_python(library) for library in libraries}
        yield from grow(
            bench, f"Deduplication, {kind}", replace(chain, sparse=True), tasks, copies=0
        )

"""Merging equal weights."""

import json
from collections.abc import Iterator
from dataclasses import replace

from harness import MAX_MEGABYTES, Bench, describe_weights, run_peer
from measure import Run, measure
from results import Row
from workloads import Chain, all_distinct, all_equal, quarter_duplicated

DEDUPLICATION_PASS = "deduplicate-hashed-initializers"


def deduplicate(bench: Bench, chain: Chain) -> Row:
    def check(name: str, initializers: int) -> None:
        if initializers != chain.distinct_initializers:
            raise RuntimeError(f"{name} left {initializers} initializers in {chain.name}")

    def run_ours() -> Run:
        options = ["--passes", DEDUPLICATION_PASS, "--json", "--quiet"]
        run = measure([bench.program, "optimize", source, bench.target, *options])
        report = json.loads(run.output)
        check("onnxkit", report["after"]["initializers"])
        return replace(run, seconds=sum(entry["seconds"] for entry in report["passes"]))

    def run_theirs() -> Run:
        run = run_peer("deduplicate", source)
        check("onnx_ir", json.loads(run.output)["initializers"])
        return run

    with bench.generate(chain) as source:
        ours, peer = bench.race(run_ours, run_theirs)
    task = f"Deduplication, {describe_weights(chain)}, {chain.seed_of.__name__.replace('_', ' ')}"
    return Row(task, ours, "onnx_ir", peer, min_speedup=20, max_megabytes=MAX_MEGABYTES)


def bench_deduplicate(bench: Bench) -> Iterator[Row]:
    for seed_of in (all_distinct, quarter_duplicated, all_equal):
        yield deduplicate(bench, replace(bench.weights(4, external=True), seed_of=seed_of))

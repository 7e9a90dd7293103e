"""Cutting one layer out of a large model, beside `cp` of that model."""

import json
from collections.abc import Iterator

from harness import MAX_MEGABYTES, Bench, describe_weights
from measure import Run, measure
from results import Row
from workloads import NODES_PER_LAYER


def bench_extract(bench: Bench) -> Iterator[Row]:
    chain = bench.weights(4, external=True)
    layer = chain.layers // 2
    start, end = (f"/layer{index}/Relu_output_0" for index in (layer - 1, layer))

    def extract() -> Run:
        options = ["--inputs", start, "--outputs", end, "--json", "--quiet"]
        run = measure([bench.program, "extract", source, bench.target, *options])
        report = json.loads(run.output)
        is_whole = report["output"]["data"]["bytes"] >= chain.matrix_bytes // chain.layers
        if report["statistics"]["nodes"] != NODES_PER_LAYER or not is_whole:
            raise RuntimeError(f"extract did not write one layer of {chain.name}")
        return run

    with bench.generate(chain) as source:
        ours, cp = bench.race(extract, lambda: bench.copy(source))
    task = f"`extract`, one layer out of {describe_weights(chain)}"
    yield Row(task, ours, "`cp`", cp, max_time_ratio=0.1, max_megabytes=MAX_MEGABYTES)

"""Cutting one layer out of a large model, beside `cp` of that model."""

import json
from collections.abc import Iterator
from dataclasses import replace

from harness import MAX_MEGABYTES, Bench, Input, copy, describe_weights
from measure import Run
from results import OURS, Entry, Row
from tenfold import grow
from workloads import NODES_PER_LAYER, Chain


def extract(bench: Bench, source: Input[Chain]) -> Run:
    chain = source.workload
    layer = chain.layers // 2
    start, end = (f"/layer{index}/Relu_output_0" for index in (layer - 1, layer))
    options = ["--inputs", start, "--outputs", end, "--json"]
    run = bench.onnxkit("extract", source.path, bench.target, *options)
    report = json.loads(run.output)
    is_whole = report["output"]["data"]["bytes"] >= chain.matrix_bytes // chain.layers
    if report["statistics"]["nodes"] != NODES_PER_LAYER or not is_whole:
        raise RuntimeError(f"extract did not write one layer of {chain}")
    return run


def bench_extract(bench: Bench) -> Iterator[Entry]:
    chain = bench.weights(4)
    with bench.generate(chain, keep=True) as source:
        ours, cp = bench.race(source, extract, copy)
    yield Row(
        f"`extract`, one layer out of {describe_weights(chain)}",
        ours,
        "`cp` of the model",
        cp,
        max_time_ratio=0.1,
        max_megabytes=MAX_MEGABYTES,
        label=f"extract a layer of {chain.size}",
    )
    yield from grow(bench, "`extract`", replace(chain, sparse=True), {OURS: extract}, copies=0)

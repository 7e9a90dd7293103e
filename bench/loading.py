"""Loading and saving, of large weights and of large graphs."""

import os
from collections.abc import Iterator

from harness import MAX_MEGABYTES, Bench, Contender, describe_weights, run_peer
from measure import Run
from results import Row
from workloads import Chain


def over_its_own_output(contender: Contender) -> Contender:
    def second_run() -> Run:
        contender()
        os.sync()
        return contender()

    return second_run


def convert_weights(bench: Bench, chain: Chain) -> Iterator[Row]:
    task = f"`convert`, {describe_weights(chain)}"
    with bench.generate(chain) as source:
        contenders = (lambda: bench.convert(source), lambda: bench.copy(source))
        ours, cp = bench.race(*contenders)
        yield Row(task, ours, "`cp`", cp, max_time_ratio=1.25, max_megabytes=MAX_MEGABYTES)
        if not chain.external:
            # onnxkit flushes the new model to disk before it replaces one, and cp does not.
            ours, cp = bench.race(*map(over_its_own_output, contenders))
            yield Row(f"{task}, over an existing output", ours, "`cp`", cp)


def bench_convert(bench: Bench) -> Iterator[Row]:
    yield from convert_weights(bench, bench.weights(1, external=False))
    yield from convert_weights(bench, bench.weights(4, external=True))


def bench_nodes(bench: Bench) -> Iterator[Row]:
    chain = bench.graph(200_000)
    with bench.generate(chain) as source:
        ours, peer = bench.race(
            lambda: bench.convert(source), lambda: run_peer("convert", source, bench.target)
        )
    yield Row(f"Load and save, {chain.nodes:,} nodes", ours, "onnx_ir", peer, min_speedup=30)


def bench_scaling(bench: Bench) -> Iterator[Row]:
    # Each size has its runs in a row. A virtual machine hands idle memory back to its host, and
    # getting it again can take longer than the work, which would count against the larger one only.
    small, large = bench.graph(200_000), bench.graph(2_000_000)
    with bench.generate(small) as source, bench.generate(large) as large_source:
        [ours] = bench.race(lambda: bench.convert(source))
        [ours_large] = bench.race(lambda: bench.convert(large_source))
    # Linear, with half as much again for each node once the graph is far larger than the caches.
    linear = round(1.5 * large.nodes / small.nodes, 1)
    task = f"Load and save, {large.nodes:,} nodes"
    yield Row(task, ours_large, f"onnxkit on {small.nodes:,}", ours, max_time_ratio=linear)

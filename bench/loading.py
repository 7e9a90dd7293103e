"""Loading and saving, of large weights and of large graphs."""

import os
from collections.abc import Iterator
from dataclasses import replace

from harness import (
    MAX_MEGABYTES,
    MAX_TENFOLD_TIME,
    Bench,
    Input,
    Task,
    copy,
    describe_weights,
    peer_task,
)
from measure import Run
from results import OURS, Entry, Row
from tenfold import grow, growths, single_run
from workloads import Chain

WITH_ONNX = peer_task("onnx-convert")


def convert(bench: Bench, source: Input[object]) -> Run:
    run = bench.onnxkit("convert", source.path, bench.target)
    bench.check_copy(source.path)
    return run


def over_its_own_output(task: Task[object]) -> Task[object]:
    def second_run(bench: Bench, source: Input[object]) -> Run:
        task(bench, source)
        os.sync()
        return task(bench, source)

    return second_run


def convert_weights(bench: Bench, chain: Chain) -> Iterator[Row]:
    task, label = f"`convert`, {describe_weights(chain)}", f"convert, {describe_weights(chain)}"
    with bench.generate(chain, copies=1 if chain.external else 2, keep=chain.external) as source:
        ours, cp, onnx = bench.race(source, convert, copy, slow=[WITH_ONNX])
        yield Row(
            task, ours, "`cp`", cp, max_time_ratio=1.25, max_megabytes=MAX_MEGABYTES, label=label
        )
        yield Row(task, ours, "onnx", onnx, label=label)
        if not chain.external:
            # onnxkit flushes the new model to disk before it replaces one, and cp does not.
            ours, cp = bench.race(source, slow=list(map(over_its_own_output, (convert, copy))))
            yield Row(f"{task}, over an existing output", ours, "`cp`", cp)


def bench_convert(bench: Bench) -> Iterator[Entry]:
    yield from convert_weights(bench, bench.weights(1, external=False))
    yield from convert_weights(bench, bench.weights(4))
    tasks = {OURS: convert, "`cp`": copy, "onnx": WITH_ONNX}
    yield from grow(bench, "`convert`", replace(bench.weights(4), sparse=True), tasks)


def bench_nodes(bench: Bench) -> Iterator[Entry]:
    chain = bench.graph(200_000)
    peers = {"onnx": WITH_ONNX, "onnx_ir": peer_task("onnx_ir-convert")}
    with bench.generate(chain) as source:
        ours, onnx, onnx_ir = small = bench.race(source, convert, slow=list(peers.values()))
        [in_a_row] = bench.race(source, convert)
    task, label = f"Load and save, {chain.size}", f"load and save, {chain.size}"
    yield Row(task, ours, "onnx_ir", onnx_ir, min_speedup=30, label=label)
    yield Row(task, ours, "onnx", onnx, label=label)

    with bench.generate(chain.tenfold()) as source:
        large = [single_run(bench, source, OURS, convert)]
        # Each size has its runs in a row. A virtual machine hands idle memory back to its host, and
        # getting it again can take longer than the work, which would count against the larger only.
        [large_in_a_row] = bench.race(source, slow=[convert])
        large += [single_run(bench, source, *peer) for peer in peers.items()]
    task, base = f"Load and save, {chain.tenfold().size}", f"onnxkit on {chain.nodes:,}"
    yield Row(task, large_in_a_row, base, in_a_row, max_time_ratio=MAX_TENFOLD_TIME)
    yield from growths("Load and save", chain, [OURS, *peers], small, large)

"""Optimizing a model whose weights all have to be computed anew, beside `cp`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import onnx
from onnx import numpy_helper

from harness import Bench, Input, copy, optimize
from measure import Run
from results import OURS, Entry, Row
from tenfold import grow, growths, single_runs
from workloads import Foldable

TITLE = "Weights to transpose or scale"


def fold(bench: Bench, source: Input[Foldable]) -> Run:
    """Checks that all was folded, and that two layers at each end and in the middle are exact."""
    run = optimize(bench, source)
    model = source.workload
    graph = onnx.load(bench.target, load_external_data=False).graph
    if [node.op_type for node in graph.node] != ["MatMul", "Relu"] * model.layers:
        raise RuntimeError(f"onnxkit did not fold all the weights of {model}")
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    for first in (0, model.layers // 2 - 1, model.layers - 2):
        for layer in (first, first + 1):
            tensor = tensors[graph.node[2 * layer].input[1]]
            found = numpy_helper.to_array(tensor, str(bench.target.parent))
            if not np.array_equal(found, model.folded(layer)):
                raise RuntimeError(f"onnxkit gave layer {layer} of {model} wrong weights")
    return run


def bench_weights(bench: Bench) -> Iterator[Entry]:
    chain = bench.weights(8)
    tenth = Foldable(max(2, chain.layers // 10), chain.side, external=True)
    model = tenth.tenfold()
    with bench.generate(model) as source:
        ours, cp = bench.race(source, fold, copy)
    yield Row(
        f"`optimize`, {model.size} of weights to transpose or scale",
        ours,
        "`cp`",
        cp,
        max_time_ratio=2.5,
        max_megabytes=200,
        label=f"transpose or scale {model.size}",
    )

    tasks = {OURS: fold, "`cp`": copy}
    # Few disks hold the output at ten times the size, so the growth from a tenth comes first.
    yield from growths(TITLE, tenth, list(tasks), single_runs(bench, tenth, tasks), [ours, cp])
    yield from grow(bench, TITLE, replace(model, sparse=True), tasks)

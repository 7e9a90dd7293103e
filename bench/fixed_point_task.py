"""Time one engine on an integer image model, after a run that warms it up."""

import hashlib
import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import onnxruntime as ort
from numpy.typing import NDArray

import onnxkit as ir
from onnxkit import fixed

RUNS = 3


def load(engine: str, path: str) -> Callable[[], NDArray[Any]]:
    model = ir.load(path)
    image = np.random.default_rng(0).normal(size=(1, 3, 224, 224))
    feed = {str(model.graph.inputs[0].name): np.round(image * 2**18).astype(np.int64)}
    if engine == "exact":
        ours = fixed.Engine(model)
        return lambda: next(iter(ours.run(feed).values()))
    session = ort.InferenceSession(path, providers=["CPUExecutionProvider"])
    return lambda: session.run(None, feed)[0]


def main() -> None:
    run = load(*sys.argv[1:])
    digest = hashlib.sha256(run().tobytes()).hexdigest()
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    print(json.dumps({"seconds": statistics.median(times), "digest": digest}))


if __name__ == "__main__":
    main()

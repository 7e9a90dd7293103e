"""Does one task with another tool, and prints as JSON the time that it took without the imports.

peer.py convert IN OUT
peer.py deduplicate IN
peer.py shapes IN
"""

import json
import sys
import time
from collections.abc import Callable

import onnx
import onnx_ir as ir
from onnx_ir.passes.common import DeduplicateHashedInitializersPass


def convert(source: str, target: str) -> dict[str, float]:
    start = time.perf_counter()
    model = ir.load(source)
    ir.save(model, target)
    return {"seconds": time.perf_counter() - start}


def deduplicate(source: str) -> dict[str, float]:
    model = ir.load(source)
    start = time.perf_counter()
    DeduplicateHashedInitializersPass()(model)
    return {"seconds": time.perf_counter() - start, "initializers": len(model.graph.initializers)}


def shapes(source: str) -> dict[str, float]:
    # Imported here, so that it does not add to the memory of the other tasks.
    from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference  # noqa: PLC0415

    model = onnx.load(source)
    start = time.perf_counter()
    SymbolicShapeInference.infer_shapes(model, auto_merge=True)
    return {"seconds": time.perf_counter() - start}


TASKS: dict[str, Callable[..., dict[str, float]]] = {
    "convert": convert,
    "deduplicate": deduplicate,
    "shapes": shapes,
}


def main(task: str, *paths: str) -> None:
    print(json.dumps(TASKS[task](*paths)))


if __name__ == "__main__":
    main(*sys.argv[1:])

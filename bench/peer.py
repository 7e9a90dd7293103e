"""Does one task with onnx_ir, and prints as JSON the time that it took without the imports.

peer.py convert IN OUT
peer.py deduplicate IN
"""

import json
import sys
import time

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


def main(task: str, *paths: str) -> None:
    result = convert(*paths) if task == "convert" else deduplicate(*paths)
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])

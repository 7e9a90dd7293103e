"""Runs the same Python code on onnxkit or on onnx_ir, and prints the seconds of each step as JSON.

python_tasks.py LIBRARY walk|passes|deduplicate MODEL
"""

import importlib
import json
import resource
import sys
import time
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

T = TypeVar("T")

# In an order that leaves each of them something to do, where the model has it.
PASSES = [
    "TopologicalSortPass",
    "NameFixPass",
    "OutputFixPass",
    "InlinePass",
    "RemoveUnusedFunctionsPass",
    "RemoveUnusedOpsetsPass",
    "LiftSubgraphInitializersToMainGraphPass",
    "IdentityEliminationPass",
    "CommonSubexpressionEliminationPass",
    "LiftConstantsToInitializersPass",
    "DeduplicateInitializersPass",
    "DeduplicateHashedInitializersPass",
    "RemoveUnusedNodesPass",
    "AddInitializersToInputsPass",
    "RemoveInitializersFromInputsPass",
    "ClearMetadataAndDocStringPass",
]

seconds: dict[str, float] = {}
peak_bytes: dict[str, int] = {}  # Of the process, up to the end of each step.


def timed(step: str, action: Callable[..., T], *arguments: object) -> T:
    start = time.perf_counter()
    result = action(*arguments)
    seconds[step] = time.perf_counter() - start
    peak_bytes[step] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return result


def count_uses(model: Any) -> int:
    total = 0
    for node in model.graph:
        for value in node.inputs:
            if value is not None:
                total += len(value.uses())
    return total


def walk(ir: ModuleType, path: str) -> int:
    model = timed("load", ir.load, path)
    timed("first loop", count_uses, model)
    return timed("second loop", count_uses, model)


def run_passes(ir: ModuleType, path: str, names: list[str]) -> int:
    common = importlib.import_module(f"{ir.__name__}.passes.common")
    model = ir.load(path)
    for name in names:
        timed(name, getattr(common, name)(), model)
    return len(model.graph) + len(model.graph.initializers)


def main(library: str, task: str, path: str) -> None:
    ir = timed("import", importlib.import_module, library)
    passes = {"passes": PASSES, "deduplicate": ["DeduplicateHashedInitializersPass"]}
    answer = walk(ir, path) if task == "walk" else run_passes(ir, path, passes[task])
    total = sum(seconds.values()) - seconds["import"]
    print(
        json.dumps({"seconds": total, "steps": seconds, "peak_bytes": peak_bytes, "answer": answer})
    )


if __name__ == "__main__":
    main(*sys.argv[1:])

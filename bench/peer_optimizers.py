"""Loads, optimizes and saves a model with another tool at its defaults, and prints the time.

peer_optimizers.py PEER IN OUT

The time leaves out the imports, also of the modules that a tool would import only once it runs.
"""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import onnx
import onnx_ir as ir

LATE_IMPORTS = ["onnx.reference.ops", "onnxruntime", "sympy"]


def with_onnxslim(onnxslim: Any, source: str, target: str) -> None:
    onnx.save(onnxslim.slim(onnx.load(source)), target)


def with_onnxscript(optimizer: Any, source: str, target: str) -> None:
    ir.save(optimizer.optimize(ir.load(source)), target)


def with_onnxsim(onnxsim: Any, source: str, target: str) -> None:
    model, _ = onnxsim.simplify(onnx.load(source))
    onnx.save(model, target)


def with_onnxruntime(runtime: Any, source: str, target: str) -> None:
    options = runtime.SessionOptions()
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = target
    options.log_severity_level = 3
    # Packing weights prepares for inference, and is no part of the task.
    options.add_session_config_entry("session.disable_prepacking", "1")
    runtime.InferenceSession(source, options, ["CPUExecutionProvider"])


@dataclass(frozen=True)
class Peer:
    title: str
    module: str
    optimize: Callable[[Any, str, str], None]
    min_speedup: float | None = None  # onnxkit's target, over the sum of the times.


# By the name of the package.
PEERS = {
    "onnxslim": Peer("onnxslim", "onnxslim", with_onnxslim, 30),
    "onnxscript": Peer("onnxscript", "onnxscript.optimizer", with_onnxscript, 30),
    "onnxsim": Peer("onnxsim", "onnxsim", with_onnxsim),
    "onnxruntime": Peer("ONNX Runtime basic", "onnxruntime", with_onnxruntime, 5),
}


def main(name: str, source: str, target: str) -> None:
    for late in LATE_IMPORTS:
        import_module(late)
    peer = PEERS[name]
    module = import_module(peer.module)
    start = time.perf_counter()
    peer.optimize(module, source, target)
    print(f"\n{json.dumps({'seconds': time.perf_counter() - start})}")


if __name__ == "__main__":
    main(*sys.argv[1:])

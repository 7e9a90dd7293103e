"""Does one task with another tool, and prints as JSON the time that it took without the imports.

peer.py TASK IN OUT

A task imports only what it needs, so that nothing else adds to its memory.
"""

import json
import sys
import time
from collections.abc import Callable
from importlib import import_module

import onnx

# What is timed. Its result lives until the clock has stopped.
Work = Callable[[], object]


def convert_with_onnx(source: str, target: str) -> Work:
    def work() -> object:
        model = onnx.load(source, load_external_data=False)
        tensors = model.graph.initializer
        external = bool(tensors) and onnx.external_data_helper.uses_external_data(tensors[0])
        if external:
            onnx.load_external_data_for_model(model, source.rpartition("/")[0])
        onnx.save(model, target, save_as_external_data=external, location="model.data")
        return model

    return work


def convert_with_onnx_ir(source: str, target: str) -> Work:
    ir = import_module("onnx_ir")

    def work() -> object:
        model = ir.load(source)
        ir.save(model, target)
        return model

    return work


def shapes_with_onnx(source: str, _: str) -> Work:
    model = onnx.load(source)
    return lambda: onnx.shape_inference.infer_shapes(model, data_prop=True)


def shapes_with_onnxruntime(source: str, _: str) -> Work:
    inference = import_module("onnxruntime.tools.symbolic_shape_infer").SymbolicShapeInference
    model = onnx.load(source)
    return lambda: inference.infer_shapes(model, auto_merge=True)


def check_with_onnx(source: str, _: str) -> Work:
    return lambda: onnx.checker.check_model(source, full_check=True)


TASKS = {
    "onnx-convert": convert_with_onnx,
    "onnx_ir-convert": convert_with_onnx_ir,
    "onnx-shapes": shapes_with_onnx,
    "onnxruntime-shapes": shapes_with_onnxruntime,
    "onnx-check": check_with_onnx,
}


def main(task: str, source: str, target: str) -> None:
    work = TASKS[task](source, target)
    start = time.perf_counter()
    _result = work()
    print(json.dumps({"seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main(*sys.argv[1:])

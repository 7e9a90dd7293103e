"""Times the ways to run a model from Python, and prints the seconds as JSON.

runtime_tasks.py calls REPEATS SCALE        of one call of a tiny model
runtime_tasks.py tokens REPEATS SCALE GPT2  of one token
runtime_tasks.py many WAY COUNT             of that many calls together
"""

import importlib
import json
import statistics
import sys
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
import onnxruntime as ort
from generate_text import empty_cache, generate

import onnxkit
from onnxkit import runtime

TINY = """<ir_version: 10, opset_import: ["" : 21]>
    tiny (float[n, 8] x) => (float[n, 8] y) { y = Relu(x) }"""
# "The best way to learn a language is"
PROMPT = [464, 1266, 835, 284, 2193, 257, 3303, 318]


def open_plainly(model: str | bytes) -> ort.InferenceSession:
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    return ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def generate_plainly(
    session: ort.InferenceSession, cache: dict[str, Any], prompt: Sequence[int]
) -> Iterator[int]:
    tokens = np.array([prompt], np.int64)
    while True:
        logits, *present = session.run(None, {"input_ids": tokens, **cache})
        cache = dict(zip(cache, present, strict=True))
        tokens = logits.argmax(axis=-1, keepdims=True)
        yield tokens.item()


def tiny_calls() -> tuple[dict[str, str], dict[str, Any]]:
    """The statement for each way, and the names that they use."""
    model = onnxkit.from_onnx_text(TINY)
    x = np.linspace(-1, 1, 8, dtype=np.float32)[None]
    plain = open_plainly(onnxkit.to_proto(model).SerializeToString())
    binding = runtime.Binding(runtime.Session(model, threads=1))
    scope = {"x": x, "plain": plain, "binding": binding}
    calls = {
        "Binding.run": "binding.run({'x': x})[0]",
        "session.run": "plain.run(None, {'x': x})[0]",
    }
    return calls, scope


def time_many(way: str, count: str) -> dict[str, float]:
    calls, scope = tiny_calls()
    return {"seconds": timeit.timeit(calls[way], globals=scope, number=int(count))}


def time_calls(repeats: str, scale: str) -> dict[str, float]:
    calls, scope = tiny_calls()
    x = scope["x"]
    if find_spec("torch"):
        torch = importlib.import_module("torch")
        helpers = importlib.import_module("onnxruntime.transformers.io_binding_helper")
        helper = helpers.CudaSession(scope["plain"], torch.device("cpu"))
        helper.allocate_buffers({"y": x.shape})
        scope |= {"helper": helper, "tensor": torch.from_numpy(x)}
        calls["CudaSession.infer"] = "helper.infer({'x': tensor})['y']"
        calls["Binding.run by DLPack"] = "binding.run({'x': tensor})[0]"

    count = max(1, round(2000 * float(scale)))
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(10 * int(repeats)):
        for name, call in calls.items():
            np.testing.assert_array_equal(np.asarray(eval(call, scope)), np.maximum(x, 0))
            times[name].append(timeit.timeit(call, globals=scope, number=count) / count)
    return {name: statistics.median(each) for name, each in times.items()}


def time_tokens(repeats: str, scale: str, path: str) -> dict[str, float]:
    session, plain = runtime.Session(path, threads=1), open_plainly(path)
    count = min(1000, max(2, round(128 * float(scale))))
    times: dict[str, list[float]] = {"Binding.run": [], "session.run": []}
    for _ in range(int(repeats)):
        loops = generate(session, PROMPT), generate_plainly(plain, empty_cache(session), PROMPT)
        texts = []
        for own, loop in zip(times.values(), loops, strict=True):
            start = time.perf_counter()
            texts.append([next(loop) for _ in range(count)])
            own.append((time.perf_counter() - start) / count)
        if texts[0] != texts[1]:
            raise RuntimeError("the two loops give different tokens")
    return {name: statistics.median(each) for name, each in times.items()}


TASKS: dict[str, Callable[..., dict[str, float]]] = {
    "calls": time_calls,
    "tokens": time_tokens,
    "many": time_many,
}


def main(task: str, *arguments: str) -> None:
    print(json.dumps(TASKS[task](*arguments)))


if __name__ == "__main__":
    main(*sys.argv[1:])

#!/usr/bin/env python3
"""Write the fuzzer's seeds and dictionaries: FOLDER/TARGET/* and FOLDER/TARGET.dict.

They come from the project's own models and the tests' generators. docs/fuzzing.md says more.
"""

from __future__ import annotations

import argparse
import hashlib
import importlib
import io
import json
import math
import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper, serialization

REPOSITORY = Path(__file__).resolve().parents[1]
MAX_SEED_BYTES = 4096
CASES_PER_OPERATOR = 4
MAX_CONSTANT_ELEMENTS = 16
MAX_DICTIONARY_WORDS = 500
EXPRESSIONS = [
    "batch*seq - 2*(past + 1)",
    "(h + 1)//2 + w%3",
    "min(512, seq) + max(a, b//c)",
    "floor(h/2 - 1/2) + ceiling(w/4)",
    "Max(1, Min(a, b)) + Mod(a, 8)**2",
    "`a b`*-3",
]
EDGES = [str(sign * 2**bits + step) for bits in (31, 63) for sign in (1, -1) for step in (-1, 0)]

Seeds = Iterator[tuple[str, bytes]]


def generator(name: str) -> Any:
    """A module of tests, which has no types."""
    return importlib.import_module(name)


def call_model(call: Any) -> onnx.ModelProto:
    """One node of constants, with an output that has to be computed."""
    node = call.node()
    shape = helper.make_node("Shape", node.output[:1], ["shape"])
    cast = helper.make_node("Cast", node.output[:1], ["cast"], to=onnx.TensorProto.FLOAT)
    flat = helper.make_node("Flatten", ["cast"], ["flat"], axis=0)
    outputs = [
        helper.make_tensor_value_info("shape", onnx.TensorProto.INT64, [None]),
        helper.make_tensor_value_info("flat", onnx.TensorProto.FLOAT, [1, None]),
    ]
    graph = helper.make_graph([node, shape, cast, flat], "g", [], outputs, call.tensors())
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", call.opset)])


def runnable_models() -> Iterator[onnx.ModelProto]:
    calls = generator("random_calls")
    for op in calls.MAKER_OF:
        yield from (call_model(calls.random_call(op, seed)) for seed in range(2))
    for seed in range(300):
        yield generator("pattern_graphs.composition").Sample(seed).model


def operator_models() -> Iterator[onnx.ModelProto]:
    """Some of onnx's cases for each operator, with their small inputs made constant."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The cases overflow and divide by zero on purpose.
        cases = generator("onnx.backend.test.case.node").collect_testcases()
    taken: Counter[str] = Counter()
    for case in cases:
        graph = case.model.graph
        if len(graph.node) > 1 or taken[graph.node[0].op_type] == CASES_PER_OPERATOR:
            continue
        taken[graph.node[0].op_type] += 1
        for value, array in zip(list(graph.input), case.data_sets[0][0], strict=False):
            if isinstance(array, np.ndarray) and array.size <= MAX_CONSTANT_ELEMENTS:
                graph.initializer.append(numpy_helper.from_array(array, value.name))
                graph.input.remove(value)
        # A declared size would make nearly every change an error.
        for output in graph.output:
            for dim in output.type.tensor_type.shape.dim:
                dim.Clear()
        case.model.ir_version = max(case.model.ir_version, 4)
        yield case.model


def start_of(model: onnx.ModelProto) -> onnx.ModelProto:
    """As many of its first nodes as fit in a seed, with the weights that they read."""
    graph = model.graph
    del graph.value_info[:]
    while model.ByteSize() > MAX_SEED_BYTES:
        del graph.node[-1]
        read = {name for node in graph.node for name in node.input}
        for tensor in [tensor for tensor in graph.initializer if tensor.name not in read]:
            graph.initializer.remove(tensor)
    graph.output[0].name = graph.node[-1].output[0]
    return model


def odd_models() -> Iterator[onnx.ModelProto]:
    for path in sorted((REPOSITORY / "tests/traps/cases").glob("*.onnxtxt")):
        yield onnx.parser.parse_model(path.read_text())
    yield start_of(onnx.load(REPOSITORY / "examples/encoder.onnx"))
    yield from (case.model for case in generator("broken_models").CASES)
    for seed in range(30):
        yield generator("random_graphs").make_model(seed, untidy=True)
        yield generator("random_messages").random_model(seed)


def model_seeds() -> Seeds:
    for model in [*runnable_models(), *operator_models(), *odd_models()]:
        yield "chain", model.SerializeToString()
        yield from (("chain", text) for text in as_text(model))
    for model in odd_models():
        yield "wire", model.SerializeToString()
        yield from (("text", text) for text in as_text(model))
        for name in ("json", "textproto"):
            content = serialization.registry.get(name).serialize_proto(model)
            yield name, re.sub(rb" +", b" ", content)


def as_text(model: onnx.ModelProto) -> list[bytes]:
    """Nothing if onnx's printer cannot be trusted with it."""
    try:
        onnx.checker.check_model(model)
        return [re.sub(r" +", " ", onnx.printer.to_text(model)).encode()]
    except (onnx.checker.ValidationError, UnicodeDecodeError):
        return []


def saved(save: Any, *args: Any, **kwargs: Any) -> bytes:
    file = io.BytesIO()
    save(file, *args, **kwargs)
    return file.getvalue()


def array_seeds() -> Seeds:
    grid = np.arange(24).reshape(2, 3, 4)
    for dtype in ["<f2", "<f4", ">f8", "i1", ">u2", "<i8", "?", "<c8", "<U3", "S2"]:
        array = grid.astype(dtype)
        for variant in (array, array.T, array[0, 0, 0], array[:0]):
            yield "npy", saved(np.save, variant)
        yield "npz", saved(np.savez, a=array, b=array.T)
        yield "npz", saved(np.savez_compressed, a=array, b=np.tile(array, 20))
    yield "npy", saved(np.lib.format.write_array, grid, version=(3, 0))
    for name, bits in {"F32": 32, "BF16": 16, "I64": 64, "BOOL": 8, "F8_E4M3": 8, "F4": 4}.items():
        entries = {
            "__metadata__": {"format": "pt"},
            "a": {"dtype": name, "shape": [2, 4], "data_offsets": [0, bits]},
            "\u00e9": {"dtype": "U8", "shape": [], "data_offsets": [bits, bits + 1]},
        }
        header = json.dumps(entries).encode()
        yield "safetensors", len(header).to_bytes(8, "little") + header + bytes(bits + 1)


def dictionary(seeds: Iterable[bytes]) -> str:
    """The commonest words of the seeds, and numbers at the edges of their types."""
    words = Counter(word for seed in seeds for word in set(re.findall(rb"[A-Za-z_]{3,40}", seed)))
    common = sorted(words, key=lambda word: (-words[word], word))[:MAX_DICTIONARY_WORDS]
    varints = [r"\xff" * 8 + r"\x7f", r"\xff" * 9 + r"\x01", r"\x80" * 9 + r"\x01"]
    entries = [*(word.decode() for word in common), *EDGES, *varints, "1e39", "nan", "inf"]
    return "".join(f'"{entry}"\n' for entry in entries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--at-most", type=int, help="seeds for each target, evenly spread")
    arguments = parser.parse_args()
    folder = arguments.folder
    sys.path.insert(0, str(REPOSITORY / "tests/python"))

    seeds = {"expression": [text.encode() for text in EXPRESSIONS]}
    for target, seed in [*model_seeds(), *array_seeds()]:
        if len(seed) <= MAX_SEED_BYTES:
            seeds.setdefault(target, []).append(seed)

    for target, contents in seeds.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        step = math.ceil(len(contents) / (arguments.at_most or len(contents)))
        for seed in contents[::step]:
            (folder / target / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
        (folder / f"{target}.dict").write_text(dictionary(contents))


if __name__ == "__main__":
    main()

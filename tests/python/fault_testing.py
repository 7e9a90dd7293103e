"""Saves that go wrong at a chosen call, and what other tools then see of the target."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx
import pytest
import safetensors.numpy
from onnx import numpy_helper

from program import TIMEOUT_SECONDS
from samples import save

SHARDS = ["--shard-size", "80K"]
LAYOUTS = {
    "one_file": [],
    "data_file": ["--external-data", "always"],
    "shards": SHARDS,
    "safetensors": ["--data-name", "m.safetensors"],
    "indexed": ["--data-name", "m.safetensors", *SHARDS],
}
INDEX = "m.safetensors.index.json"
# This changes the floats, which are written, and keeps the integers, which the kernel copies.
TO_HALF = ["--dtype", "float16", "--convert-io"]


def make_model(seed, rows=16):
    """Those of two seeds differ in each weight and in the graph's name, but not in layout."""
    model = onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["" : 18]>
        seed{seed} (float[{rows},128] x, uint8[{rows},4096] k)
            => (float[{rows},128] y, uint8[{rows},4096] z) {{
          s = Add (x, a)
          y = Mul (s, b)
          t = BitwiseXor (k, c)
          z = BitwiseAnd (t, d)
        }}""")
    random = np.random.default_rng(seed)
    weights = {name: random.uniform(1, 2, (rows, 128)).astype(np.float32) for name in "ab"}
    weights |= {name: random.integers(0, 256, (rows, 4096), np.uint8) for name in "cd"}
    model.graph.initializer.extend(numpy_helper.from_array(w, name) for name, w in weights.items())
    return model


def content(model, floats=np.float32):
    """The graph's name, and the bytes of each weight if it has this type of floats."""
    arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    return model.graph.name, {
        name: (array.astype(floats) if array.dtype == np.float32 else array).tobytes()
        for name, array in arrays.items()
    }


def versions(seed, rows=16):
    model = make_model(seed, rows)
    return content(model), content(model, np.float16)


def which(path, **candidates):
    """The name of the candidate that onnx.load finds, or None if there is no file."""
    if not path.exists():
        return None
    found = content(onnx.load(path))
    names = [name for name, candidate in candidates.items() if candidate == found]
    assert names, f"{path} is a mixture"
    return names[0]


def which_by_index(folder, **candidates):
    """The same for a tool that reads the weights by the index of the safetensors shards."""
    if not (folder / INDEX).exists():
        return None
    files = json.loads((folder / INDEX).read_text())["weight_map"]
    found = {
        key: safetensors.numpy.load_file(folder / file)[key].tobytes()
        for key, file in files.items()
    }
    names = [name for name, (_, weights) in candidates.items() if weights == found]
    assert names, "the index leads to a mixture"
    return names[0]


def names_in(folder):
    return {path.name for path in folder.iterdir()}


def restore(folder, original):
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(original, folder)


def lay_out(onnxkit, folder, model, flags):
    """Makes a folder that holds m.onnx and its data."""
    folder.mkdir()
    onnxkit("convert", save(model, folder.with_suffix(".onnx")), folder / "m.onnx", *flags)
    return folder


class Shimmed:
    """Runs the program with fault_shim.c, whose settings are the keywords in lower case."""

    def __init__(self, program, library):
        self.program = program
        self.library = library

    @contextmanager
    def start(self, line, **settings):
        environment = {f"FAULT_{key.upper()}": str(value) for key, value in settings.items()}
        # A test run in the background inherits an ignored SIGINT. A handler is not inherited.
        inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
        process = subprocess.Popen(
            [self.program.path, *map(str, line)],
            env=os.environ | environment | {"LD_PRELOAD": str(self.library)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        signal.signal(signal.SIGINT, inherited)
        with process:
            try:
                yield process
            finally:
                process.kill()

    @contextmanager
    def paused(self, line, **settings):
        """Waits until the program has stopped, or has ended. finish() lets it go on."""
        with self.start(line, signal=signal.SIGSTOP.value, **settings) as process:
            os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            yield process

    def run(self, line, **settings):
        with self.start(line, **settings) as process:
            return finish(process)

    def calls(self, line, **settings):
        """The names of the calls in a run without a fault."""
        log = self.library.with_name("calls")
        log.write_text("")
        status, message = self.run(line, log=log, **settings)
        assert status == 0, message
        calls = log.read_text().split()
        assert {"open", "map", "create", "write", "rename"} <= set(calls)
        return calls


def finish(process):
    process.send_signal(signal.SIGCONT)
    message = process.communicate(timeout=TIMEOUT_SECONDS)[1]
    return process.returncode, message


@pytest.fixture(scope="session")
def shimmed(onnxkit, tmp_path_factory):
    library = tmp_path_factory.mktemp("shim") / "fault_shim.so"
    source = Path(__file__).with_name("fault_shim.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    return Shimmed(onnxkit, library)

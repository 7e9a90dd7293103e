"""onnxkit.runtime against ONNX Runtime's own Python interfaces.

The helper needs PyTorch, so the work is done in the interpreter that MODELS_PYTHON names, if there
is one. ONNXKIT_GPT2 is the folder of the export. `make test-models` makes both.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import HERE, Bench
from results import Comparison


def bench_runtime(bench: Bench) -> Iterator[Comparison]:
    build = HERE.parent / "build"
    python = Path(os.environ.get("MODELS_PYTHON", build / "models-venv/bin/python"))
    paths = [bench.program.parent / "python", HERE.parent / "examples/python"]

    def seconds_of(*arguments: str | Path) -> dict[str, float]:
        script = [python if python.exists() else sys.executable, HERE / "runtime_tasks.py"]
        output = subprocess.check_output(
            [*script, str(bench.repeats), str(bench.scale), *arguments],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))},
        )
        return dict(json.loads(output))

    tiny = seconds_of()
    ours = tiny["Binding.run"]
    for peer in ("session.run", "CudaSession.infer"):
        if peer not in tiny:
            print(f"{peer} is left out: PyTorch is not installed", file=sys.stderr)
            continue
        yield Comparison(
            "`Binding.run` from Python, a tiny model",
            f"{ours * 1e6:.2f} µs",
            f"`{peer}`: {tiny[peer] * 1e6:.2f} µs",
            f"{ours / tiny[peer]:.2f}x the time",
            {"faster": ours < tiny[peer]},
        )
    if by_dlpack := tiny.get("Binding.run by DLPack"):
        yield Comparison(
            "The same, fed a PyTorch tensor",
            f"{by_dlpack * 1e6:.2f} µs",
            f"`CudaSession.infer`: {tiny['CudaSession.infer'] * 1e6:.2f} µs",
            f"{by_dlpack / tiny['CudaSession.infer']:.2f}x the time",
            {"faster": by_dlpack < tiny["CudaSession.infer"]},
        )

    model = Path(os.environ.get("ONNXKIT_GPT2", build / "gpt2"), "model.onnx")
    if not model.exists():
        print(f"GPT-2 is left out: there is no {model}", file=sys.stderr)
        return
    token = seconds_of(model)
    yield Comparison(
        "Greedy generation with DistilGPT2, one thread",
        f"{1 / token['Binding.run']:.1f} tokens/s",
        f"`session.run`: {1 / token['session.run']:.1f} tokens/s",
        f"{token['Binding.run'] / token['session.run']:.2f}x the time",
        {},
    )

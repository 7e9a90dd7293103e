"""What a call through a C++ Binding costs. binding.cpp does the timing."""

import os
import subprocess
import sys
from collections.abc import Iterator

from harness import Bench
from results import Comparison, Entry

ROUNDS_PER_REPEAT = 60
BARE = "a bare, pre-bound IoBinding"
# The task, the peer, the unit and its size, and the highest ratio that meets the target.
CASES = {
    "bound": ("C++ Binding, tiny model, bound once", BARE, "µs", 1e-6, 1.2),
    "rebound": ("C++ Binding, tiny model, new input, results held", BARE, "µs", 1e-6, 1.2),
    "decoding": ("C++ Binding, 256 tokens of llama_cache_ts", "Session::run", "ms", 1e-3, 1),
}


def bench_binding(bench: Bench) -> Iterator[Entry]:
    program = bench.program.with_name("binding_bench")
    if not program.exists():
        print(f"{program} is not built; `make bench` does that", file=sys.stderr)
        return
    decoder = bench.exports / "llama_cache_ts" / "model.onnx"
    command = [str(program), str(ROUNDS_PER_REPEAT * bench.repeats)]
    command += [str(decoder)] if decoder.exists() else []
    environment = os.environ | {"VIRTUAL_ENV": sys.prefix}  # Where it finds ONNX Runtime.
    for line in subprocess.check_output(command, text=True, env=environment).splitlines():
        name, *figures = line.split()
        ours, theirs, ratio = map(float, figures)
        task, peer, unit, size, most = CASES[name]
        yield Comparison(
            task,
            f"{ours / size:.3g} {unit}",
            f"{peer}: {theirs / size:.3g} {unit}",
            f"{ratio:.2f}x the time",
            {f"at most {most}x": ratio <= most},
        )

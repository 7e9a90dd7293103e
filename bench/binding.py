"""What a call through a C++ Binding costs. binding.cpp does the timing."""

from collections.abc import Iterator

from harness import Bench, log
from measure import measure
from results import Comparison, Entry, Point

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
        log(f"skipping {program}: `make bench` builds it")
        return
    command = [str(program), str(ROUNDS_PER_REPEAT * bench.repeats)]
    if decoder := bench.export("llama_cache_ts"):
        command.append(str(decoder.path))
    for line in measure(command).output.splitlines():
        name, *figures = line.split()
        ours, theirs, ratio = map(float, figures)
        task, peer, unit, size, most = CASES[name]
        yield Comparison(
            task,
            f"{ours / size:.3g} {unit}",
            f"{peer}: {theirs / size:.3g} {unit}",
            f"{ratio:.2f}x the time",
            {f"at most {most}x": ratio <= most},
            Point("Binding from C++", "ONNX Runtime", 1 / ratio),
        )

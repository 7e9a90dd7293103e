"""Measure onnxkit side by side with other tools, and print a Markdown table. Needs Linux.

The contenders take turns, with the input in the page cache and the output removed before each run.
onnxkit's time is that of its whole process, and onnx_ir's leaves out Python's start and the
imports. For deduplication, for shapes and from Python, both times are of the step alone.
Memory is always the whole process's.
"""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from measure import Run, measure
from python_tasks import PASSES
from results import Figure, Row, describe_machine, markdown
from workloads import (
    NODES_PER_ATTENTION,
    NODES_PER_LAYER,
    Attention,
    Chain,
    Untidy,
    all_distinct,
    all_equal,
    quarter_duplicated,
)

HERE = Path(__file__).resolve().parent
DEDUPLICATION_PASS = "deduplicate-hashed-initializers"
MAX_MEGABYTES = 100
MIN_RESOLVED_SHARE = 0.995

Contender = Callable[[], Run]


@dataclass(frozen=True)
class Bench:
    program: Path
    inputs: Path
    target: Path  # Its folder is emptied before each run.
    repeats: int
    scale: float
    keep_inputs: bool
    exports: Path

    def weights(self, gigabytes: int, external: bool) -> Chain:
        return Chain(max(4, round(60 * gigabytes * self.scale)), 2048, external)

    def graph(self, nodes: int) -> Chain:
        return Chain(max(1, round(nodes * self.scale / NODES_PER_LAYER)), 4)

    @contextmanager
    def generate(self, chain: Chain | Untidy | Attention) -> Iterator[Path]:
        path = self.inputs / chain.name / "model.onnx"
        try:
            if not path.exists():
                print(f"writing {chain.name}", file=sys.stderr)
                path.parent.mkdir(exist_ok=True)
                chain.write(path)
            yield path
        finally:
            if not self.keep_inputs:
                shutil.rmtree(path.parent)

    def clear_output(self) -> None:
        shutil.rmtree(self.target.parent, ignore_errors=True)
        self.target.parent.mkdir()

    def race(self, *contenders: Contender) -> list[Figure]:
        """One round to warm the page cache, then the rounds that count."""
        runs: list[list[Run]] = [[] for _ in contenders]
        for _ in range(1 + self.repeats):
            for contender, own in zip(contenders, runs, strict=True):
                self.clear_output()
                os.sync()  # Nobody pays for the writes of another.
                own.append(contender())
        self.clear_output()
        return [Figure(own[1:]) for own in runs]

    def convert(self, source: Path) -> Run:
        run = measure([self.program, "convert", source, self.target, "--quiet"])
        if folder_bytes(self.target.parent) < 0.99 * folder_bytes(source.parent):
            raise RuntimeError(f"convert did not write all of {source}")
        return run

    def copy(self, source: Path) -> Run:
        return measure(["cp", *source.parent.iterdir(), self.target.parent])


def folder_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.iterdir())


def run_peer(*arguments: str | Path) -> Run:
    run = measure([sys.executable, HERE / "peer.py", *arguments])
    return replace(run, seconds=json.loads(run.output)["seconds"])


def over_its_own_output(contender: Contender) -> Contender:
    def second_run() -> Run:
        contender()
        os.sync()
        return contender()

    return second_run


def describe_weights(chain: Chain) -> str:
    layout = "of external data" if chain.external else "in one file"
    return f"{chain.matrix_bytes / 1e9:.2g} GB {layout}"


def convert_weights(bench: Bench, chain: Chain) -> Iterator[Row]:
    task = f"`convert`, {describe_weights(chain)}"
    with bench.generate(chain) as source:
        contenders = (lambda: bench.convert(source), lambda: bench.copy(source))
        ours, cp = bench.race(*contenders)
        yield Row(task, ours, "`cp`", cp, max_time_ratio=1.25, max_megabytes=MAX_MEGABYTES)
        if not chain.external:
            # onnxkit flushes the new model to disk before it replaces one, and cp does not.
            ours, cp = bench.race(*map(over_its_own_output, contenders))
            yield Row(f"{task}, over an existing output", ours, "`cp`", cp)


def bench_convert(bench: Bench) -> Iterator[Row]:
    yield from convert_weights(bench, bench.weights(1, external=False))
    yield from convert_weights(bench, bench.weights(4, external=True))


def bench_nodes(bench: Bench) -> Iterator[Row]:
    chain = bench.graph(200_000)
    with bench.generate(chain) as source:
        ours, peer = bench.race(
            lambda: bench.convert(source), lambda: run_peer("convert", source, bench.target)
        )
    yield Row(f"Load and save, {chain.nodes:,} nodes", ours, "onnx_ir", peer, min_speedup=30)


def bench_scaling(bench: Bench) -> Iterator[Row]:
    # Each size has its runs in a row. A virtual machine hands idle memory back to its host, and
    # getting it again can take longer than the work, which would count against the larger one only.
    small, large = bench.graph(200_000), bench.graph(2_000_000)
    with bench.generate(small) as source, bench.generate(large) as large_source:
        [ours] = bench.race(lambda: bench.convert(source))
        [ours_large] = bench.race(lambda: bench.convert(large_source))
    # Linear, with half as much again for each node once the graph is far larger than the caches.
    linear = round(1.5 * large.nodes / small.nodes, 1)
    task = f"Load and save, {large.nodes:,} nodes"
    yield Row(task, ours_large, f"onnxkit on {small.nodes:,}", ours, max_time_ratio=linear)


def deduplicate(bench: Bench, chain: Chain) -> Row:
    def check(name: str, initializers: int) -> None:
        if initializers != chain.distinct_initializers:
            raise RuntimeError(f"{name} left {initializers} initializers in {chain.name}")

    def run_ours() -> Run:
        options = ["--passes", DEDUPLICATION_PASS, "--json", "--quiet"]
        run = measure([bench.program, "optimize", source, bench.target, *options])
        report = json.loads(run.output)
        check("onnxkit", report["after"]["initializers"])
        return replace(run, seconds=sum(entry["seconds"] for entry in report["passes"]))

    def run_theirs() -> Run:
        run = run_peer("deduplicate", source)
        check("onnx_ir", json.loads(run.output)["initializers"])
        return run

    with bench.generate(chain) as source:
        ours, peer = bench.race(run_ours, run_theirs)
    task = f"Deduplication, {describe_weights(chain)}, {chain.seed_of.__name__.replace('_', ' ')}"
    return Row(task, ours, "onnx_ir", peer, min_speedup=20, max_megabytes=MAX_MEGABYTES)


def bench_deduplicate(bench: Bench) -> Iterator[Row]:
    for seed_of in (all_distinct, quarter_duplicated, all_equal):
        yield deduplicate(bench, replace(bench.weights(4, external=True), seed_of=seed_of))


def infer_shapes(bench: Bench, source: Path) -> Run:
    run = measure([bench.program, "shapes", source, "--json"])
    report = json.loads(run.output)
    if report["resolved"] < MIN_RESOLVED_SHARE * report["activations"]:
        raise RuntimeError(f"onnxkit resolved only {report['resolved']} activations of {source}")
    return replace(run, seconds=report["seconds"], output="")


def bench_shapes(bench: Bench) -> Iterator[Row]:
    llama = bench.exports / "llama_ts/model.onnx"
    if llama.exists():
        ours, peer = bench.race(
            lambda: infer_shapes(bench, llama), lambda: run_peer("shapes", llama)
        )
        peer_name = f"ONNX Runtime {version('onnxruntime')}, symbolic"
        yield Row("Shapes of llama_ts", ours, peer_name, peer, min_speedup=20, show_memory=False)
    else:
        print(f"skipping {llama}: run `make test-models`, or give --models", file=sys.stderr)

    small = Attention(max(1, round(10_000 * bench.scale / NODES_PER_ATTENTION)))
    large = Attention(10 * small.layers)
    with bench.generate(small) as source, bench.generate(large) as large_source:
        [ours] = bench.race(lambda: infer_shapes(bench, source))
        [ours_large] = bench.race(lambda: infer_shapes(bench, large_source))
    task, peer_name = f"Shapes of {large.nodes:,} nodes", f"onnxkit on {small.nodes:,}"
    # The same allowance for the caches as in bench_scaling.
    yield Row(task, ours_large, peer_name, ours, max_time_ratio=15, show_memory=False)


def race_in_python(bench: Bench, task: str, source: Path) -> Callable[[str], list[Figure]]:
    """Returns what gives onnxkit's and onnx_ir's figures for one step of the task."""

    def contender(library: str) -> Contender:
        return lambda: measure([sys.executable, HERE / "python_tasks.py", library, task, source])

    figures = bench.race(contender("onnxkit"), contender("onnx_ir"))
    if len({json.loads(run.output)["answer"] for each in figures for run in each.runs}) != 1:
        raise RuntimeError(f"onnxkit and onnx_ir disagree on the result of the task {task}")

    def part(run: Run, step: str) -> Run:
        report = json.loads(run.output)
        return replace(run, seconds=report["seconds"][step], peak_bytes=report["peak_bytes"][step])

    return lambda step: [Figure([part(run, step) for run in each.runs]) for each in figures]


def bench_python(bench: Bench) -> Iterator[Row]:
    compileall.compile_dir(bench.program.parent / "python", quiet=1)  # As installing it would.
    model = Untidy(max(1, round(20_000 * bench.scale)))
    with bench.generate(model) as source:
        walk = race_in_python(bench, "walk", source)
        passes = race_in_python(bench, "passes", source)

    ours, peer = walk("import")
    yield Row("`import`", ours, "onnx_ir", peer, max_time_ratio=0.5, show_memory=False)
    ours, peer = walk("load")
    task = f"`load`, {model.nodes:,} nodes"
    yield Row(task, ours, "onnx_ir", peer, min_speedup=20, max_memory_ratio=1 / 3)
    for step in ("first loop", "second loop"):
        ours, peer = walk(step)
        task = f"Each node's inputs and their uses, {step}"
        yield Row(task, ours, "onnx_ir", peer, max_time_ratio=1, max_memory_ratio=1 / 3)
    for name in PASSES:
        ours, peer = passes(name)
        yield Row(f"`{name}`", ours, "onnx_ir", peer, min_speedup=20, show_memory=False)


GROUPS = {
    "convert": bench_convert,
    "nodes": bench_nodes,
    "scaling": bench_scaling,
    "deduplicate": bench_deduplicate,
    "shapes": bench_shapes,
    "python": bench_python,
}


def parse_arguments() -> argparse.Namespace:
    build = HERE.parent / "build"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=GROUPS, help="run just these groups")
    parser.add_argument("--program", type=Path, default=build / "release/onnxkit")
    parser.add_argument("--repeats", type=int, default=5, help="runs of each contender (5)")
    parser.add_argument("--scale", type=float, default=1, help="a factor on every model's size")
    parser.add_argument("--dir", type=Path, default=build / "bench", help="needs 9 GB")
    parser.add_argument("--keep", action="store_true", help="reuse the inputs next time (18 GB)")
    parser.add_argument(
        "--models", type=Path, default=build / "models", help="what tools/make_models.py wrote"
    )
    arguments = parser.parse_args()
    if arguments.repeats < 1 or arguments.scale <= 0:
        parser.error("--repeats and --scale must be positive")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    program = arguments.program.resolve()
    os.environ["PYTHONPATH"] = str(program.parent / "python")  # The package of the same build.
    our_version = subprocess.check_output([program, "--version"], text=True).strip()
    arguments.dir.mkdir(parents=True, exist_ok=True)
    rows = []
    with tempfile.TemporaryDirectory(dir=arguments.dir) as scratch:
        inputs = arguments.dir if arguments.keep else Path(scratch)
        target = Path(scratch, "out", "model.onnx")
        bench = Bench(
            program,
            inputs,
            target,
            arguments.repeats,
            arguments.scale,
            arguments.keep,
            arguments.models,
        )
        for name in arguments.only or GROUPS:
            for row in GROUPS[name](bench):
                print(*row.cells(), sep=" | ", file=sys.stderr)
                rows.append(row)

    print(markdown(rows), end="\n\n")
    print(f"Median time (and range) and highest peak memory of {arguments.repeats} runs.")
    print(f"{describe_machine(arguments.dir)}.")
    print(f"{our_version}, onnx_ir {version('onnx-ir')}, onnx {version('onnx')}.")


if __name__ == "__main__":
    main()

"""Measure onnxkit side by side with other tools, and print a Markdown table. Needs Linux.

The contenders take turns, with the input in the page cache and the output removed before each run.
onnxkit's time is that of its whole process, and onnx_ir's leaves out Python's start and the
imports. For deduplication, for shapes and from Python, both times are of the step alone.
Memory is always the whole process's. The other optimizers take minutes, so they run once a model.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from binding import bench_binding
from deduplication import bench_deduplicate
from extracting import bench_extract
from fixed_point import bench_fixed_point
from harness import HERE, Bench
from loading import bench_convert, bench_nodes, bench_scaling
from optimizing import bench_optimize
from outcomes import Peers
from peer_optimizers import PEERS
from python_package import bench_python
from python_runtime import bench_runtime
from results import Entry, describe_machine, markdown
from running import bench_inference
from shape_inference import bench_shapes
from weights import bench_weights

GROUPS: dict[str, Callable[[Bench], Iterator[Entry]]] = {
    "convert": bench_convert,
    "nodes": bench_nodes,
    "scaling": bench_scaling,
    "deduplicate": bench_deduplicate,
    "shapes": bench_shapes,
    "python": bench_python,
    "python-runtime": bench_runtime,
    "optimize": bench_optimize,
    "weights": bench_weights,
    "extract": bench_extract,
    "inference": bench_inference,
    "binding": bench_binding,
    "fixed-point": bench_fixed_point,
}


def parse_arguments() -> argparse.Namespace:
    build = HERE.parent / "build"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=GROUPS, help="run just these groups")
    parser.add_argument("--program", type=Path, default=build / "release/onnxkit")
    parser.add_argument("--repeats", type=int, default=5, help="runs of each contender (5)")
    parser.add_argument("--scale", type=float, default=1, help="a factor on every model's size")
    parser.add_argument("--dir", type=Path, default=build / "bench", help="needs 17 GB")
    parser.add_argument("--keep", action="store_true", help="reuse the inputs next time (35 GB)")
    parser.add_argument(
        "--models", type=Path, default=build / "models", help="what `make test-models` wrote"
    )
    parser.add_argument("--peer", action="append", choices=PEERS, help="just these optimizers")
    parser.add_argument("--peer-timeout", type=float, default=300, help="seconds a model (300)")
    parser.add_argument(
        "--keep-peers",
        type=Path,
        metavar="DIR",
        help="keep the other optimizers' outputs, counts and times there, and reuse them",
    )
    arguments = parser.parse_args()
    if arguments.repeats < 1 or arguments.scale <= 0:
        parser.error("--repeats and --scale must be positive")
    arguments.only = [name for name in GROUPS if name in (arguments.only or GROUPS)]
    arguments.peer = [name for name in PEERS if name in (arguments.peer or PEERS)]
    missing = [name for name in arguments.peer if find_spec(name) is None]
    if missing and {"optimize", "inference"} & set(arguments.only):
        parser.error(f"{', '.join(missing)} not installed: run `make bench`, or give --peer")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    program = arguments.program.resolve()
    os.environ["PYTHONPATH"] = str(program.parent / "python")  # The package of the same build.
    our_version = subprocess.check_output([program, "--version"], text=True).strip()
    arguments.dir.mkdir(parents=True, exist_ok=True)
    entries = []
    with tempfile.TemporaryDirectory(dir=arguments.dir) as scratch:
        inputs = arguments.dir if arguments.keep else Path(scratch)
        target = Path(scratch, "out", "model.onnx")
        kept = arguments.keep_peers or Path(scratch, "peers")
        bench = Bench(
            program,
            inputs,
            target,
            arguments.repeats,
            arguments.scale,
            arguments.keep,
            arguments.models,
            Peers(arguments.peer, kept, arguments.peer_timeout),
        )
        for name in arguments.only:
            for entry in GROUPS[name](bench):
                print(entry.text(), file=sys.stderr)
                entries.append(entry)

    print(markdown(entries), end="\n\n")
    print(f"Median time (and range) and highest peak memory of {arguments.repeats} runs.")
    print(f"{describe_machine(arguments.dir)}.")
    print(f"{our_version}, onnx_ir {version('onnx-ir')}, onnx {version('onnx')}.")


if __name__ == "__main__":
    main()

"""Measure onnxkit side by side with other tools, and print Markdown tables. Needs Linux.

Each group's results go to results.json in --dir when it ends, in place of its earlier ones.
docs/performance.md describes the method.
"""

import argparse
import os
import sys
import tempfile
import textwrap
import time
import traceback
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from binding import bench_binding
from deduplication import bench_deduplicate
from extracting import bench_extract
from fixed_point import bench_fixed_point
from harness import HERE, Bench, NoRoomError, log
from inference import bench_inference
from loading import bench_convert, bench_nodes
from measure import Limit
from optimizing import bench_optimize, bench_optimize_generated
from outcomes import Peers
from peer_optimizers import PEERS
from python_package import bench_python
from python_runtime import bench_runtime
from records import (
    describe_conditions,
    fill_blocks,
    load_records,
    memory_bytes,
    record_of,
    replace_file,
    save_record,
)
from results import Comparison, Entry
from shape_inference import bench_shapes
from weights import bench_weights

PAGE = HERE.parent / "docs/performance.md"
RESULTS = "results.json"
CHART_TEXT = "Each other tool's time over onnxkit's, and the growth at ten times the size"

# The first three share a model, which the last of them removes.
GROUPS: dict[str, Callable[[Bench], Iterator[Entry]]] = {
    "convert": bench_convert,
    "extract": bench_extract,
    "deduplicate": bench_deduplicate,
    "nodes": bench_nodes,
    "shapes": bench_shapes,
    "optimize": bench_optimize,
    "inference": bench_inference,
    "optimize-generated": bench_optimize_generated,
    "weights": bench_weights,
    "binding": bench_binding,
    "python-runtime": bench_runtime,
    "fixed-point": bench_fixed_point,
    "python": bench_python,
}


def parse_arguments() -> argparse.Namespace:
    build = HERE.parent / "build"
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", action="append", choices=GROUPS, help="run just these groups")
    add("--no-run", action="store_true", help="run no group: for --write-docs")
    add(
        "--write-docs",
        type=Path,
        nargs="?",
        const=PAGE,
        metavar="PAGE",
        help="put the saved results in docs/performance.md, and draw its chart",
    )
    add("--program", type=Path, default=build / "release/onnxkit")
    add("--repeats", type=int, default=3, help="runs of each contender (3)")
    add("--scale", type=float, default=1, help="a factor on every generated model's size")
    add("--dir", type=Path, default=build / "bench", help="needs 19 GB; at ten times the size, 47")
    add("--models", type=Path, default=build / "models", help="what `make models` wrote")
    add("--peer", action="append", choices=PEERS, help="just these optimizers")
    add("--peer-timeout", type=float, default=300, help="seconds for a real model (300)")
    add(
        "--tenfold-timeout",
        type=float,
        default=45,
        help="a peer's seconds at ten times the size (45)",
    )
    add(
        "--keep-peers",
        type=Path,
        metavar="DIR",
        help="keep the other optimizers' outputs, counts and times there, and reuse them",
    )
    arguments = parser.parse_args()
    if arguments.repeats < 1 or arguments.scale <= 0:
        parser.error("--repeats and --scale must be positive")
    chosen = [] if arguments.no_run else arguments.only or GROUPS
    arguments.only = [name for name in GROUPS if name in chosen]
    arguments.peer = tuple(name for name in PEERS if name in (arguments.peer or PEERS))
    missing = [name for name in arguments.peer if find_spec(name) is None]
    if missing and {"optimize", "inference", "optimize-generated"} & set(arguments.only):
        parser.error(f"{', '.join(missing)} not installed: run `make bench`, or give --peer")
    return arguments


def run_group(bench: Bench, name: str) -> list[Entry]:
    entries: list[Entry] = []
    try:
        for entry in GROUPS[name](bench):
            entries.append(entry)  # One by one, to keep those that come before an error.
    except NoRoomError as error:
        entries.append(Comparison(f"The rest of `{name}`", str(error), "", "not measured", {}))
    return entries


def run_groups(arguments: argparse.Namespace) -> list[str]:
    """Returns the groups that failed, which do not stop the others."""
    program = arguments.program.resolve()
    # For the scripts: the package of the same build, and the example of generation.
    paths = [program.parent / "python", HERE.parent / "examples/python", os.getenv("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(str(path) for path in paths if path)
    os.environ["VIRTUAL_ENV"] = sys.prefix  # Where a program finds ONNX Runtime.
    arguments.dir.mkdir(parents=True, exist_ok=True)
    conditions = describe_conditions(program, arguments.dir, arguments.repeats)
    print(conditions)
    failed = []
    with tempfile.TemporaryDirectory(dir=arguments.dir.resolve()) as scratch:
        kept = arguments.keep_peers or Path(scratch, "peers")
        bench = Bench(
            program,
            Path(scratch),
            arguments.repeats,
            arguments.scale,
            arguments.models,
            Peers(arguments.peer, kept, arguments.peer_timeout),
            Limit(arguments.tenfold_timeout, memory_bytes() // 3),
        )
        for name in arguments.only:
            start = time.monotonic()
            try:
                entries = run_group(bench, name)
            except Exception:
                traceback.print_exc()
                failed.append(name)
                continue
            record = record_of(entries, conditions, arguments.scale, time.monotonic() - start)
            if entries:
                save_record(arguments.dir / RESULTS, name, record)
            print(
                f"\n## {name}, in {record.elapsed_seconds:.0f} s\n\n{record.markdown}", flush=True
            )
    return failed


def write_docs(results: Path, page: Path) -> None:
    saved = load_records(results)
    records = {name: saved[name] for name in GROUPS if name in saved}
    scaled = [name for name, record in records.items() if record.scale != 1]
    if scaled and page.resolve() == PAGE:
        sys.exit(f"{page} is unchanged: {', '.join(scaled)} last ran with --scale")
    blocks = {name: record.markdown for name, record in records.items()}
    if missing := [name for name in GROUPS if name not in records]:
        log(f"no results of {', '.join(missing)}: their tables, the chart and the machine stay")
    else:
        chart = page.with_suffix(".svg")
        import_module("chart").draw(list(records.values()), chart)  # Only this needs matplotlib.
        conditions = dict.fromkeys(textwrap.fill(each.conditions, 100) for each in records.values())
        blocks |= {"chart": f"![{CHART_TEXT}]({chart.name})", "machine": "\n\n".join(conditions)}
    replace_file(page, fill_blocks(page.read_text(encoding="utf-8"), blocks))


def main() -> None:
    arguments = parse_arguments()
    failed = run_groups(arguments) if arguments.only else []
    if arguments.write_docs:
        write_docs(arguments.dir / RESULTS, arguments.write_docs)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()

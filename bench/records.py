"""Each group's latest results, in one JSON file, and the page that shows them."""

import json
import os
import platform
import re
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from results import Comparison, Entry, Growth, Point, Row, markdown

PACKAGES = ["onnx", "onnx_ir", "onnxscript", "onnxslim", "onnxsim", "onnxruntime"]


@dataclass(frozen=True)
class Record:
    conditions: str
    scale: float
    elapsed_seconds: float
    markdown: str
    speedups: list[Point]
    time_growths: list[Point]
    memory_growths: list[Point]


def record_of(entries: Sequence[Entry], conditions: str, scale: float, elapsed: float) -> Record:
    speedups = [each.point for each in entries if isinstance(each, Row | Comparison) and each.point]
    times, memories = (
        [
            Point(f"{each.task}, {each.sizes}", each.tool, each.factors[index])
            for each in entries
            if isinstance(each, Growth) and each.factors
        ]
        for index in (0, 1)
    )
    return Record(conditions, scale, elapsed, markdown(entries), speedups, times, memories)


def load_records(path: Path) -> dict[str, Record]:
    records = {}
    for group, fields in (json.loads(path.read_text()) if path.exists() else {}).items():
        for name in ("speedups", "time_growths", "memory_growths"):
            fields[name] = [Point(**point) for point in fields[name]]
        records[group] = Record(**fields)
    return records


def replace_file(path: Path, text: str) -> None:
    partial = path.with_suffix(".partial")
    partial.write_text(text, encoding="utf-8")
    partial.rename(path)


def save_record(path: Path, group: str, record: Record) -> None:
    records = load_records(path) | {group: record}
    fields = {name: asdict(each) for name, each in records.items()}
    replace_file(path, json.dumps(fields, indent=1) + "\n")


def fill_blocks(page: str, blocks: Mapping[str, str]) -> str:
    """Puts each text between the page's `<!-- bench: NAME -->` and the next `<!-- end -->`."""
    for name, text in blocks.items():
        start = f"<!-- bench: {name} -->\n"
        found = re.search(f"{re.escape(start)}((?:(?!<!-- bench: ).)*?)<!-- end -->", page, re.S)
        if not found:
            raise ValueError(f"the page has no {start.strip()} with its <!-- end -->")
        page = f"{page[: found.start(1)]}\n{text}\n\n{page[found.end(1) :]}"
    return page


def memory_bytes() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def describe_conditions(program: Path, folder: Path, repeats: int) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    file_system = subprocess.check_output(["df", "--output=fstype", folder], text=True).split()[-1]
    linux = ".".join(platform.release().split(".")[:2])
    versions = [subprocess.check_output([program, "--version"], text=True).strip()]
    for package in PACKAGES:
        with suppress(PackageNotFoundError):
            versions.append(f"{package} {version(package)}")
    return (
        f"Medians are of {repeats} runs, on {names[0] if names else platform.machine()}, "
        f"{len(os.sched_getaffinity(0))} cores, {memory_bytes() / 2**30:.0f} GiB, {file_system}, "
        f"Linux {linux}. The versions are {', '.join(versions)}."
    )

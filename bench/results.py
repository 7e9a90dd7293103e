"""The benchmark's figures, their targets, and the Markdown that shows them."""

import os
import platform
import statistics
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from measure import Run

MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Figure:
    """The runs of one contender: their median time and their highest peak."""

    runs: Sequence[Run]

    @property
    def seconds(self) -> float:
        return statistics.median(run.seconds for run in self.runs)

    @property
    def peak_bytes(self) -> int:
        return max(run.peak_bytes for run in self.runs)

    def describe(self, with_memory: bool) -> str:
        times = [run.seconds for run in self.runs]
        text = f"{self.seconds:.3g} s ({min(times):.3g} to {max(times):.3g})"
        return f"{text}, {self.peak_bytes / MEGABYTE:,.0f} MB" if with_memory else text


def table_line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def table_head(heading: Sequence[str]) -> str:
    return f"{table_line(heading)}\n{table_line(['---'] * len(heading))}"


@dataclass(frozen=True)
class Comparison:
    """A line of the main table."""

    task: str
    ours: str
    peer: str
    result: str
    targets: dict[str, bool]  # Whether each is met.

    def text(self) -> str:
        verdicts = "; ".join(
            f"{text}: {'met' if met else '**missed**'}" for text, met in self.targets.items()
        )
        return table_line([self.task, self.ours, self.peer, self.result, verdicts or "none"])


@dataclass(frozen=True)
class Row:
    """A comparison of time and memory. One that has no bound is for information."""

    task: str
    ours: Figure
    peer_name: str
    peer: Figure
    max_time_ratio: float | None = None
    min_speedup: float | None = None
    max_megabytes: int | None = None
    max_memory_ratio: float | None = None
    show_memory: bool = True

    def targets(self) -> dict[str, bool]:
        ratio = self.ours.seconds / self.peer.seconds
        met = {}
        if self.max_time_ratio is not None:
            met[f"at most {self.max_time_ratio:g}x the time"] = ratio <= self.max_time_ratio
        if self.min_speedup is not None:
            met[f"at least {self.min_speedup:g}x faster"] = 1 / ratio >= self.min_speedup
        if self.max_megabytes is not None:
            limit = self.max_megabytes * MEGABYTE
            met[f"at most {self.max_megabytes} MB"] = self.ours.peak_bytes <= limit
        if self.max_memory_ratio is not None:
            share = self.ours.peak_bytes / self.peer.peak_bytes
            met[f"at most {self.max_memory_ratio:.0%} of the memory"] = (
                share <= self.max_memory_ratio
            )
        return met

    def text(self) -> str:
        ratio = self.ours.seconds / self.peer.seconds
        result = f"{1 / ratio:,.1f}x faster" if self.min_speedup else f"{ratio:.2f}x the time"
        peer = f"{self.peer_name}: {self.peer.describe(self.show_memory)}"
        ours = self.ours.describe(self.show_memory)
        return Comparison(self.task, ours, peer, result, self.targets()).text()


@dataclass(frozen=True)
class Details:
    """A table of its own, shown below the comparisons."""

    heading: Sequence[str]
    lines: Sequence[Sequence[str]]
    notes: Sequence[str]

    def text(self) -> str:
        table = "\n".join([table_head(self.heading), *map(table_line, self.lines)])
        return "\n\n".join([table, *self.notes])


Entry = Row | Comparison | Details


def markdown(entries: Sequence[Entry]) -> str:
    head = table_head(["Task", "onnxkit", "Compared with", "Result", "Target"])
    rows = [entry.text() for entry in entries if not isinstance(entry, Details)]
    details = [entry.text() for entry in entries if isinstance(entry, Details)]
    return "\n\n".join(["\n".join([head, *rows]), *details])


def describe_machine(folder: Path) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    file_system = subprocess.check_output(["df", "--output=fstype", folder], text=True).split()[-1]
    return (
        f"{names[0] if names else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory / 2**30:.0f} GiB of memory, {file_system}, Linux {platform.release()}"
    )

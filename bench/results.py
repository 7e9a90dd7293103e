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


@dataclass(frozen=True)
class Row:
    """A comparison. One that has no bound is for information."""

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

    def cells(self) -> list[str]:
        ratio = self.ours.seconds / self.peer.seconds
        result = f"{1 / ratio:,.1f}x faster" if self.min_speedup else f"{ratio:.2f}x the time"
        verdicts = [
            f"{text}: {'met' if met else '**missed**'}" for text, met in self.targets().items()
        ]
        peer = f"{self.peer_name}: {self.peer.describe(self.show_memory)}"
        ours = self.ours.describe(self.show_memory)
        return [self.task, ours, peer, result, "; ".join(verdicts) or "none"]


def markdown(rows: Sequence[Row]) -> str:
    heading = ["Task", "onnxkit", "Compared with", "Result", "Target"]
    lines = [heading, ["---"] * len(heading), *(row.cells() for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def describe_machine(folder: Path) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    file_system = subprocess.check_output(["df", "--output=fstype", folder], text=True).split()[-1]
    return (
        f"{names[0] if names else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory / 2**30:.0f} GiB of memory, {file_system}, Linux {platform.release()}"
    )

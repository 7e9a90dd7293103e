"""The benchmark's figures, their targets, and the Markdown that shows them."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from measure import Run

MEGABYTE = 1_000_000
OURS = "onnxkit"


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

    def describe(self, with_memory: bool = True, with_range: bool = True) -> str:
        times = [run.seconds for run in self.runs]
        text = f"{self.seconds:.3g} s"
        if with_range and len(times) > 1:
            text += f" ({min(times):.3g} to {max(times):.3g})"
        return f"{text}, {self.peak_bytes / MEGABYTE:,.0f} MB" if with_memory else text


@dataclass(frozen=True)
class Point:
    """A mark in the chart. Those with one label share a line."""

    label: str
    tool: str
    ratio: float


def table(heading: Sequence[str], lines: Sequence[Sequence[str]]) -> str:
    rule = ["---"] * len(heading)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (heading, rule, *lines))


@dataclass(frozen=True)
class Comparison:
    """A line of a group's main table."""

    task: str
    ours: str
    peer: str
    result: str
    targets: dict[str, bool]  # Whether each is met.
    point: Point | None = None  # The peer's time over ours.

    def cells(self) -> list[str]:
        verdicts = "; ".join(
            f"{text}: {'met' if met else '**missed**'}" for text, met in self.targets.items()
        )
        return [self.task, self.ours, self.peer, self.result, verdicts or "none"]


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
    label: str | None = None  # Of its line in the chart.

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

    @property
    def point(self) -> Point | None:
        ratio = self.peer.seconds / self.ours.seconds
        return Point(self.label, self.peer_name, ratio) if self.label else None

    def cells(self) -> list[str]:
        ratio = self.ours.seconds / self.peer.seconds
        as_speedup = self.min_speedup or (self.max_time_ratio is None and ratio < 0.5)
        result = f"{1 / ratio:,.1f}x faster" if as_speedup else f"{ratio:.2f}x the time"
        peer = f"{self.peer_name}: {self.peer.describe(self.show_memory)}"
        ours = self.ours.describe(self.show_memory)
        return Comparison(self.task, ours, peer, result, self.targets()).cells()


@dataclass(frozen=True)
class Growth:
    """One tool on a workload and on ten times that. A text says why there is no figure."""

    task: str
    sizes: str
    tool: str
    small: Figure | str
    large: Figure | str

    @property
    def factors(self) -> tuple[float, float] | None:
        """Of the time and of the memory."""
        small, large = self.small, self.large
        if isinstance(small, str) or isinstance(large, str):
            return None
        return large.seconds / small.seconds, large.peak_bytes / small.peak_bytes

    def cells(self) -> list[str]:
        figures = [
            each if isinstance(each, str) else each.describe(with_range=False)
            for each in (self.small, self.large)
        ]
        factors = [f"{each:.1f}x" for each in self.factors] if self.factors else ["", ""]
        return [
            f"{self.task}, {self.sizes}" if self.tool == OURS else "",
            self.tool,
            *figures,
            *factors,
        ]


@dataclass(frozen=True)
class Details:
    """Markdown that is shown below the comparisons."""

    text: str


Entry = Row | Comparison | Growth | Details


def markdown(entries: Sequence[Entry]) -> str:
    rows = [each.cells() for each in entries if isinstance(each, Row | Comparison)]
    growths = [each.cells() for each in entries if isinstance(each, Growth)]
    parts = [each.text for each in entries if isinstance(each, Details)]
    if rows:
        parts.insert(0, table(["Task", OURS, "Compared with", "Result", "Target"], rows))
    if growths:
        parts.append(table(["Ten times the size", "Tool", "1x", "10x", "Time", "Memory"], growths))
    return "\n\n".join(parts)

"""The chart: each peer's time over onnxkit's, and the growth at ten times the size."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullLocator

from records import Record
from results import OURS, Point

# Nothing is filled in behind, so each colour has to show on both white and black.
GREY = "#7d848c"
# Each has a shape of its own too, for readers who cannot tell the colours apart.
STYLES = {
    OURS: ("#2f81f7", "o"),
    "cp": (GREY, "s"),
    "onnx": ("#d98200", "D"),
    "onnx_ir": ("#1a9e6f", "^"),
    "onnxscript": ("#cc66b0", "v"),
    "onnxslim": ("#9474e8", "P"),
    "onnxsim": ("#a39500", "X"),
    "ONNX Runtime": ("#e5534b", "p"),
}
SETTINGS = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9,
    "svg.fonttype": "none",  # Text stays text, which keeps the file small.
    "svg.hashsalt": OURS,  # Or the ids would be random.
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], GREY),
}
INCHES_PER_LINE = 0.21


def tool_in(name: str) -> str:
    """The one with which a name such as "`cp` of the output" begins."""
    return max((tool for tool in STYLES if name.lstrip("`").startswith(tool)), key=len)


def mark(tool: str) -> Line2D:
    colour, shape = STYLES[tool]
    size = 7.5 if tool == OURS else 5.5
    return Line2D([], [], color=colour, marker=shape, markersize=size, linestyle="", label=tool)


def labels_of(points: Sequence[Point]) -> list[str]:
    return list(dict.fromkeys(point.label for point in points))


def caption(label: str) -> str:
    text = label.replace("`", "")
    return text[0].upper() + text[1:]


def plot(axes: Axes, points: Sequence[Point], title: str, reference: float) -> None:
    labels = labels_of(points)
    axes.set_xscale("log")
    axes.axvline(reference, color=GREY, linewidth=1.2)
    for tool in STYLES:
        own = [point for point in points if tool_in(point.tool) == tool]
        line = mark(tool)
        line.set_data([point.ratio for point in own], [labels.index(each.label) for each in own])
        axes.add_line(line)
    ratios = [1, reference, *(point.ratio for point in points)]
    axes.set_xlim(min(ratios) / 1.4, max(ratios) * 1.4)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.set_yticks(range(len(labels)), [caption(label) for label in labels])
    axes.xaxis.set_major_formatter(FuncFormatter(lambda ratio, _: f"{ratio:,g}x"))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_title(title, loc="left", fontsize=10, fontweight="bold")
    axes.grid(color=GREY, alpha=0.25, linewidth=0.6)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def draw(records: Sequence[Record], path: Path) -> None:
    speedups = [point for each in records for point in each.speedups]
    times = [point for each in records for point in each.time_growths]
    memories = [point for each in records for point in each.memory_growths]
    heights = [len(labels_of(points)) + 2 for points in (speedups, times)]
    with matplotlib.rc_context(SETTINGS):  # type: ignore[arg-type, unused-ignore]
        figure = Figure(figsize=(9, 1 + INCHES_PER_LINE * sum(heights)), layout="constrained")
        axes = figure.subplot_mosaic("SS;TM", height_ratios=heights)
        plot(
            axes["S"],
            speedups,
            "Each tool's time over onnxkit's: right of 1x, onnxkit is faster",
            1,
        )
        plot(axes["T"], times, "Time at ten times the size", 10)
        plot(axes["M"], memories, "Memory at ten times the size", 10)
        axes["M"].tick_params(labelleft=False)
        marks = [mark(tool) for tool in STYLES]
        figure.legend(
            handles=marks,
            loc="outside upper center",
            ncols=len(marks),
            frameon=False,
            handletextpad=0.1,
        )
        figure.supxlabel("A tool that was stopped at its limit has no mark.", fontsize=9)
        figure.savefig(path, transparent=True, metadata={"Date": None, "Creator": None})

"""How the time and the memory of a task grow at ten times the size."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

from harness import Bench, Input, NoRoomError, Task, W, log
from measure import OverLimitError
from results import OURS, Figure, Growth


def drop_from_cache(source: Input[object]) -> None:
    for path in source.path.parent.iterdir():
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def single_run(bench: Bench, source: Input[W], tool: str, task: Task[W]) -> Figure | str:
    if source.workload.has_holes:
        # The larger size does not fit in the page cache, so the smaller one starts outside it too.
        os.sync()
        drop_from_cache(source)
    limited = bench if tool == OURS else replace(bench, limit=bench.tenfold_limit)
    try:
        return Figure([limited.once(source, task)])
    except OverLimitError as error:
        return str(error)
    except RuntimeError as error:
        if tool == OURS:
            raise
        log(str(error))
        return "fails"


def single_runs(
    bench: Bench, workload: W, tasks: Mapping[str, Task[W]], copies: int = 1
) -> list[Figure | str]:
    try:
        with bench.generate(workload, copies) as source:
            return [single_run(bench, source, tool, task) for tool, task in tasks.items()]
    except NoRoomError as error:
        return [str(error)] * len(tasks)


def growths(
    title: str,
    workload: W,
    tools: Sequence[str],
    small: Sequence[Figure | str],
    large: Sequence[Figure | str],
) -> list[Growth]:
    sizes = f"{workload.size.split()[0]} to {workload.tenfold().size}"
    return [Growth(title, sizes, *each) for each in zip(tools, small, large, strict=True)]


def grow(
    bench: Bench, title: str, workload: W, tasks: Mapping[str, Task[W]], copies: int = 1
) -> list[Growth]:
    """Runs each tool once at each size. `copies` is the size of the output, in inputs."""
    small = single_runs(bench, workload, tasks, copies)
    large = single_runs(bench, workload.tenfold(), tasks, copies)
    return growths(title, workload, list(tasks), small, large)

"""What the groups of the benchmark share: the settings, the inputs and the taking of turns."""

import errno
import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

from measure import Limit, Run, measure, report_in
from outcomes import Peers
from results import Figure
from workloads import NODES_PER_LAYER, Chain, Workload

HERE = Path(__file__).resolve().parent
MAX_MEGABYTES = 100
# Linear, with half as much again for each node once the graph is far larger than the caches.
MAX_TENFOLD_TIME = 15
SPARE_DISK_BYTES = 2 * 10**9

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
W = TypeVar("W", bound=Workload)


@dataclass(frozen=True)
class Input(Generic[T_co]):
    path: Path
    workload: T_co  # None if the model is not a generated one.


Task = Callable[["Bench", Input[T]], Run]


class NoRoomError(Exception):
    """Its text is fit for a table: "needs 83 GB of disk"."""


def log(text: str) -> None:
    print(text, file=sys.stderr)


@dataclass(frozen=True)
class Bench:
    program: Path
    scratch: Path
    repeats: int
    scale: float
    exports: Path
    peers: Peers
    tenfold_limit: Limit
    limit: Limit | None = None  # On each script.

    @property
    def target(self) -> Path:
        """Its folder is emptied before each run."""
        return self.scratch / "out" / "model.onnx"

    def scaled(self, count: float, least: int = 1) -> int:
        return max(least, round(count * self.scale))

    def weights(self, gigabytes: int, external: bool = True) -> Chain:
        """A small scale leaves four layers, and shrinks their matrices instead."""
        layers = 60 * gigabytes
        side = 2048 if layers * self.scale >= 4 else 256
        return Chain(self.scaled(layers, least=4), side, external)

    def graph(self, nodes: int) -> Chain:
        return Chain(self.scaled(nodes / NODES_PER_LAYER), 4)

    def export(self, name: str) -> Input[None] | None:
        path = self.exports / name / "model.onnx"
        if not path.exists():
            log(f"skipping {name}: run `make models`, or give --models")
            return None
        return Input(path, None)

    @contextmanager
    def generate(self, workload: W, copies: int = 1, keep: bool = False) -> Iterator[Input[W]]:
        """Raises NoRoomError unless the disk holds the model and `copies` of it without holes.

        `keep` leaves it for a later group.
        """
        folder = self.scratch / hashlib.sha256(repr(workload).encode()).hexdigest()[:16]
        path = folder / "model.onnx"
        self.clear_output()
        needed = copies * workload.file_bytes + (0 if path.exists() else workload.disk_bytes)
        if needed + SPARE_DISK_BYTES > shutil.disk_usage(self.scratch).free:
            raise NoRoomError(f"needs {(needed + SPARE_DISK_BYTES) / 1e9:.0f} GB of disk")
        try:
            if path.exists():
                read_into_cache(folder)
            else:
                log(f"writing {type(workload).__name__} of {workload.size}")
                folder.mkdir(exist_ok=True)
                workload.write(path)
            yield Input(path, workload)
        finally:
            if not keep:
                shutil.rmtree(folder)

    def clear_output(self) -> None:
        shutil.rmtree(self.target.parent, ignore_errors=True)
        self.target.parent.mkdir()

    def once(self, source: Input[T], task: Task[T]) -> Run:
        self.clear_output()
        os.sync()  # Nobody pays for the writes of another.
        try:
            return task(self, source)
        finally:
            self.clear_output()

    def race(self, source: Input[T], *quick: Task[T], slow: Sequence[Task[T]] = ()) -> list[Figure]:
        """The tasks take turns, after a round that warms up the quick ones."""
        for task in quick:
            self.once(source, task)
        rounds = [
            [self.once(source, task) for task in (*quick, *slow)] for _ in range(self.repeats)
        ]
        return [Figure(runs) for runs in zip(*rounds, strict=True)]

    def onnxkit(self, *arguments: str | Path) -> Run:
        return measure([self.program, *arguments, "--quiet"])

    def script(self, name: str, *arguments: str | Path) -> Run:
        """The time is the script's own, which leaves out Python's start and the imports."""
        run = measure([sys.executable, HERE / name, *arguments], self.limit)
        return replace(run, seconds=report_in(run.output)["seconds"])

    def check_copy(self, source: Path) -> None:
        """Whoever skipped the holes of a sparse input would have done none of the work."""
        size = sum(path.stat().st_size for path in source.parent.iterdir())
        if sum(map(written_bytes, self.target.parent.iterdir())) < 0.99 * size:
            raise RuntimeError(f"not all of {source} was written")


def read_into_cache(folder: Path) -> None:
    for path in folder.iterdir():
        with path.open("rb", buffering=0) as file:
            while file.read(1 << 20):
                pass


def written_bytes(path: Path) -> int:
    """The size of a file without its holes."""
    total = end = 0
    with path.open("rb", buffering=0) as file:
        try:
            while True:
                start = file.seek(end, os.SEEK_DATA)
                end = file.seek(start, os.SEEK_HOLE)
                total += end - start
        except OSError as error:
            if error.errno != errno.ENXIO:  # No more data.
                raise
    return total


def copy(bench: Bench, source: Input[object]) -> Run:
    has_holes = isinstance(source.workload, Workload) and source.workload.has_holes
    options = ["--sparse=never"] if has_holes else []
    run = measure(["cp", *options, *source.path.parent.iterdir(), bench.target.parent])
    bench.check_copy(source.path)
    return run


def optimize(bench: Bench, source: Input[object]) -> Run:
    return bench.onnxkit("optimize", source.path, bench.target)


def peer_task(name: str) -> Task[object]:
    """One of those in peer.py."""
    return lambda bench, source: bench.script("peer.py", name, source.path, bench.target)


def describe_weights(chain: Chain) -> str:
    return f"{chain.size} {'of external data' if chain.external else 'in one file'}"

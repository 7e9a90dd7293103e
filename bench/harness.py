"""What the groups of the benchmark share: the settings, the inputs and the taking of turns."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from measure import Run, measure
from outcomes import Peers
from results import Figure
from workloads import NODES_PER_LAYER, Attention, Chain, Untidy

HERE = Path(__file__).resolve().parent
MAX_MEGABYTES = 100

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
    peers: Peers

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


def describe_weights(chain: Chain) -> str:
    layout = "of external data" if chain.external else "in one file"
    return f"{chain.matrix_bytes / 1e9:.2g} GB {layout}"

"""The nodes that each optimizer leaves in the real models, and the time that it takes."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from corpus import MAIN, NAMES, Original, count_nodes
from graph_workloads import NODES_PER_ATTENTION, Attention
from harness import Bench, Input, Task, log, optimize
from outcomes import Outcome, judge
from peer_optimizers import PEERS
from results import OURS, Comparison, Details, Entry, Point, table
from tenfold import grow

MAX_SHARE_OF_NODES = 0.8


@dataclass(frozen=True)
class Contest:
    """On one model."""

    name: str
    before: int
    ours: Outcome
    peers: dict[str, Outcome]

    def left_by(self, outcome: Outcome) -> int:
        """A faulty output is of no use, which leaves the original."""
        return self.before if outcome.fault or outcome.nodes is None else outcome.nodes

    @property
    def our_nodes(self) -> int:
        return self.left_by(self.ours)

    @property
    def best_peer_nodes(self) -> int:
        return min(map(self.left_by, self.peers.values()))


@cache
def hold_contest(bench: Bench, name: str) -> Contest:
    """Once in a run: the group of inference goes on with the outputs."""
    original = Original(bench.exports / name)
    source = Input(original.path, None)
    [figure] = bench.race(source, optimize)
    optimize(bench, source)
    kept = shutil.move(bench.target.parent, bench.scratch / f"optimized-{name}")
    ours = judge(original, Path(kept, bench.target.name), figure.seconds)
    peers = bench.peers.outcomes(original)
    for tool, outcome in ({OURS: ours} | peers).items():
        log(f"{name}, {tool}: {outcome.fault or f'{outcome.nodes} in {outcome.seconds:.3g} s'}")
    return Contest(name, count_nodes(original.path), ours, peers)


def hold_contests(bench: Bench) -> list[Contest]:
    return [hold_contest(bench, name) for name in NAMES if bench.export(name)]


def compare_nodes(models: str, contests: Sequence[Contest], max_share: float | None) -> Comparison:
    ours = sum(each.our_nodes for each in contests)
    best = sum(each.best_peer_nodes for each in contests)
    above = [each.name for each in contests if each.our_nodes > each.best_peer_nodes]
    targets = {
        "every output right": not any(each.ours.fault for each in contests),
        "no model above its best peer": not above,
    }
    if max_share is not None:
        targets[f"at most {max_share:.0%} of the nodes"] = ours <= max_share * best
    result = f"{ours / best:.1%} of the nodes" + (f"; more in {', '.join(above)}" if above else "")
    task = f"Nodes left of {sum(each.before for each in contests):,}, {models}"
    return Comparison(task, f"{ours:,}", f"each model's best peer: {best:,}", result, targets)


def compare_times(models: str, contests: Sequence[Contest], name: str) -> Iterator[Comparison]:
    """A model that the peer did not finish is left out of both sums."""
    finished = [each for each in contests if each.peers[name].seconds is not None]
    if not finished:
        return
    ours = sum(each.ours.seconds or 0 for each in finished)
    theirs = sum(each.peers[name].seconds or 0 for each in finished)
    peer = PEERS[name]
    task = f"`optimize`, {models}"
    if len(finished) < len(contests):
        task += f", less {len(contests) - len(finished)} that the peer did not finish"
    figure = f"{peer.title}: {theirs:.3g} s"
    if any(each.peers[name].reused for each in finished):
        figure += " (reused from an earlier run)"
    least = peer.min_speedup
    targets = {f"at least {least:g}x faster": theirs >= least * ours} if least else {}
    point = Point(f"optimize, {models}", peer.title, theirs / ours)
    yield Comparison(task, f"{ours:.3g} s", figure, f"{point.ratio:,.1f}x faster", targets, point)


def details(contests: Sequence[Contest], peers: Sequence[str]) -> Details:
    heading = ["Model", "Before", OURS, *(PEERS[name].title for name in peers), "Best peer"]
    lines = []
    for each in contests:
        cells = [outcome.describe() for outcome in (each.ours, *each.peers.values())]
        lines.append([each.name, f"{each.before:,}", *cells, f"{each.best_peer_nodes:,}"])
    return Details(table(heading, lines))


def bench_optimize(bench: Bench) -> Iterator[Entry]:
    contests = hold_contests(bench)
    if not contests:
        return
    main = [each for each in contests if each.name in MAIN]
    further = [each for each in contests if each.name not in MAIN]
    main_models = f"{len(main)} main models"
    if main:
        yield compare_nodes(main_models, main, MAX_SHARE_OF_NODES)
    if further:
        yield compare_nodes(f"{len(further)} further models", further, None)
    for name in bench.peers.names:
        yield from compare_times(main_models, main, name)
        if further:
            yield from compare_times(f"all {len(contests)} models", contests, name)
    yield details(contests, bench.peers.names)


def bench_optimize_generated(bench: Bench) -> Iterator[Entry]:
    def peer(name: str) -> Task[object]:
        return lambda on, source: on.script("peer_optimizers.py", name, source.path, on.target)

    model = Attention(bench.scaled(2000 / NODES_PER_ATTENTION))
    peers = {PEERS[name].title: peer(name) for name in bench.peers.names}
    yield from grow(bench, "`optimize`", model, {OURS: optimize, **peers})

"""The nodes that each optimizer leaves in the real models, and the time that it takes."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version

from corpus import MAIN, NAMES, Original, count_nodes
from harness import Bench
from measure import Run, measure
from outcomes import Outcome, judge
from peer_optimizers import PEERS
from results import Comparison, Details, Entry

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


def originals(bench: Bench) -> Iterator[Original]:
    for name in NAMES:
        original = Original(bench.exports / name)
        if original.path.exists():
            print(name, file=sys.stderr)
            yield original
        else:
            print(f"skipping {name}: run `make test-models`, or give --models", file=sys.stderr)


def optimize(bench: Bench, original: Original) -> Run:
    return measure([bench.program, "optimize", original.path, bench.target, "--quiet"])


def hold_contest(bench: Bench, original: Original) -> Contest:
    [figure] = bench.race(partial(optimize, bench, original))
    optimize(bench, original)
    ours = judge(original, bench.target, figure.seconds)
    return Contest(original.name, count_nodes(original.path), ours, bench.peers.outcomes(original))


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
    yield Comparison(task, f"{ours:.3g} s", figure, f"{theirs / ours:,.1f}x faster", targets)


def details(contests: Sequence[Contest], peers: Sequence[str]) -> Details:
    heading = ["Model", "Before", "onnxkit", *(PEERS[name].title for name in peers), "Best peer"]
    lines, faults = [], []
    for each in contests:
        outcomes = {"onnxkit": each.ours} | each.peers
        cells = [outcome.describe() for outcome in outcomes.values()]
        lines.append([each.name, f"{each.before:,}", *cells, f"{each.best_peer_nodes:,}"])
        faults += [f"- {each.name}, {name}: `{o.fault}`" for name, o in outcomes.items() if o.fault]
    note = (
        "Nodes left, with Constant nodes and those in subgraphs and functions, and the time to "
        "load, optimize and save. Each peer ran once a model: "
        f"{', '.join(f'{name} {version(name)}' for name in peers)}."
    )
    if any(outcome.reused for each in contests for outcome in each.peers.values()):
        note += " Their outputs and times are reused from an earlier run, where it had them."
    return Details(heading, lines, [note, "\n".join(faults)] if faults else [note])


def bench_optimize(bench: Bench) -> Iterator[Entry]:
    contests = [hold_contest(bench, original) for original in originals(bench)]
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

"""How fast the optimized models run in ONNX Runtime, at its default level of optimization."""

import random
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass

import onnxruntime as ort

from corpus import Feed, Original, load_seeded, one_line, open_session
from harness import Bench, log
from optimizing import Contest, hold_contests
from peer_optimizers import PEERS
from results import OURS, Comparison, Details, Entry, Point

ORIGINAL = "Original"
# A second session of the same file, whose ratio would be 1 but for the noise.
CONTROL = "onnxkit again"
# A quick model gets further rounds, until each contender has run for about this long.
SECONDS_FOR_EACH = 0.5


@dataclass(frozen=True)
class Timing:
    our_seconds: float
    ratios: dict[str, float]  # Our time over another's: the median of the rounds.


def time_in_turns(bench: Bench, sessions: dict[str, ort.InferenceSession], feed: Feed) -> Timing:
    times: dict[str, list[float]] = {name: [] for name in sessions}
    order, shuffler = list(sessions), random.Random(0)
    while len(times[OURS]) < bench.repeats or sum(times[OURS]) < SECONDS_FOR_EACH * bench.scale:
        shuffler.shuffle(order)
        for name in order:
            start = time.perf_counter()
            sessions[name].run(None, feed)
            times[name].append(time.perf_counter() - start)
    ours = times.pop(OURS)
    ratios = {
        name: statistics.median(a / b for a, b in zip(ours, theirs, strict=True))
        for name, theirs in times.items()
    }
    return Timing(statistics.median(ours), ratios)


def time_model(bench: Bench, contest: Contest) -> Timing:
    original, ours = Original(bench.exports / contest.name), contest.ours
    if ours.fault:
        raise RuntimeError(f"onnxkit's output for {original.name} is faulty: {ours.fault}")
    paths = {OURS: ours.path, ORIGINAL: original.path, CONTROL: ours.path}
    for name, outcome in contest.peers.items():
        if not outcome.fault:
            paths[PEERS[name].title] = outcome.path

    feed = original.feeds[-1]
    sessions = {}
    for name, path in paths.items():
        try:
            session = open_session(load_seeded(path), optimize=True)
            for _ in range(2):  # The first run plans the memory, and the second allocates by plan.
                session.run(None, feed)
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            if path == ours.path:
                raise
            log(f"{original.name}, {name}: does not run: {one_line(error)}")
        else:
            sessions[name] = session
    timing = time_in_turns(bench, sessions, feed)
    ratios = ", ".join(f"{ratio:.3f} of {name}" for name, ratio in timing.ratios.items())
    log(f"{original.name}: {timing.our_seconds * 1e3:.3g} ms, {ratios}")
    return timing


def compare(timings: list[Timing], other: str) -> Iterator[Comparison]:
    shared = [each for each in timings if other in each.ratios]
    if not shared:
        return
    seconds = statistics.geometric_mean(each.our_seconds for each in shared)
    ratio = statistics.geometric_mean(each.ratios[other] for each in shared)
    yield Comparison(
        f"Inference, geometric mean of {len(shared)} models",
        f"{seconds * 1e3:.3g} ms",
        f"{other}: {seconds / ratio * 1e3:.3g} ms",
        f"{ratio:.3f}x the time",
        {} if other == CONTROL else {"no slower": ratio <= 1},
        None
        if other in (CONTROL, ORIGINAL)
        else Point("run the optimized models", other, 1 / ratio),
    )


def bench_inference(bench: Bench) -> Iterator[Entry]:
    timings = [time_model(bench, contest) for contest in hold_contests(bench)]
    peers = [PEERS[name].title for name in bench.peers.names]
    for other in (ORIGINAL, *peers, CONTROL):
        yield from compare(timings, other)
    if ratios := [each.ratios[peer] for each in timings for peer in peers if peer in each.ratios]:
        yield Details(f"On single models the ratio to a peer's output was up to {max(ratios):.2f}.")

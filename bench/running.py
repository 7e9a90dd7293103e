"""How fast the optimized models run in ONNX Runtime, at its default level of optimization."""

import random
import statistics
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass

import onnxruntime as ort

from corpus import Feed, Original, load_seeded, one_line, open_session
from harness import Bench
from optimizing import optimize, originals
from peer_optimizers import PEERS
from results import Comparison, Details, Entry

OURS = "onnxkit"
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


def time_model(bench: Bench, original: Original) -> Timing:
    bench.clear_output()
    optimize(bench, original)
    if fault := original.fault_of(bench.target):
        raise RuntimeError(f"onnxkit's output for {original.name} is faulty: {fault}")
    paths = {OURS: bench.target, ORIGINAL: original.path, CONTROL: bench.target}
    for name, outcome in bench.peers.outcomes(original).items():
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
            if path == bench.target:
                raise
            print(f"{original.name}, {name}: does not run: {one_line(error)}", file=sys.stderr)
        else:
            sessions[name] = session
    return time_in_turns(bench, sessions, feed)


def compare(timings: dict[str, Timing], other: str) -> Iterator[Comparison]:
    shared = [each for each in timings.values() if other in each.ratios]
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
    )


def bench_inference(bench: Bench) -> Iterator[Entry]:
    timings = {original.name: time_model(bench, original) for original in originals(bench)}
    if not timings:
        return
    others = [ORIGINAL, *(PEERS[name].title for name in bench.peers.names), CONTROL]
    for other in others:
        yield from compare(timings, other)
    lines = [
        [name, f"{each.our_seconds * 1e3:.3g} ms"]
        + [f"{each.ratios[other]:.3f}" if other in each.ratios else "none" for other in others]
        for name, each in timings.items()
    ]
    note = (
        f"Inference in ONNX Runtime {ort.__version__} on one thread: the time of onnxkit's output, "
        "and its ratio to each other model's, as the median over rounds in shuffled order. "
        '"none" stands for an output that is faulty or does not run. The last column compares two '
        "sessions of one file, and so shows the noise."
    )
    yield Details(["Model", OURS, *others], lines, [note])

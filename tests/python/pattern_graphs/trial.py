"""Optimizes the model of one seed, and checks all that is promised of the result."""

import bisect
from dataclasses import dataclass, field

import onnx

from pattern_graphs.composition import Sample
from pattern_graphs.rounding import Judge
from rule_testing import passes_checker, session_of

ORIGINAL, OPTIMIZED = "the original", "the optimized model"


@dataclass
class Verdict:
    seed: int
    compared: int = 0  # At how many sizes.
    excused: int = 0  # How many outputs differed by more than the tolerance, through rounding.
    rules: set = field(default_factory=set)
    fault: str = ""


def results_of(model, feeds):
    """Pairs of a feed and its results, for the feeds that run."""
    pairs = []
    try:
        session = session_of(model)
    except Exception:  # onnxruntime's errors have no common base.
        return pairs
    for feed in feeds:
        try:
            pairs.append((feed, session.run(None, feed)))
        except Exception:
            continue
    return pairs


class Trial:
    def __init__(self, seed, optimizer, optional_rules):
        self.sample = Sample(seed)
        self.optimizer = optimizer
        enabled = optional_rules if self.sample.enables_all_rules else []
        # onnxruntime has a Swish for opset 24 alone.
        enabled = [
            rule for rule in enabled if rule != "fuse-swish" or self.sample.builder.opset <= 24
        ]
        self.options = ["--enable", ",".join(enabled)] if enabled else []
        self.judge = Judge(self.sample)
        self.verdict = Verdict(seed)
        self.expected = []

    def run(self, announce):
        """`announce` hears which model is about to run, since onnxruntime may not come back."""
        announce(ORIGINAL)
        self.expected = results_of(self.sample.model, self.sample.feeds)
        if not self.expected:
            return self.verdict
        announce(OPTIMIZED)
        try:
            self.check_all()
        except Exception as error:
            self.verdict.fault = f"{self.culprit()}: {str(error).strip()[:900]}"
        self.verdict.compared, self.verdict.excused = len(self.expected), self.judge.excused
        return self.verdict

    def check_all(self):
        outcome = self.optimizer.run(self.sample.model, *self.options)
        self.verdict.rules = outcome.rules
        report = outcome.report
        assert not report["rewrite"]["stopped_early"], "it stopped early"
        self.check(outcome.model)
        assert report["after"]["nodes"] <= report["before"]["nodes"], "there are more nodes"
        again = self.optimizer.run(outcome.model, *self.options)
        assert not again.report["changed"], f"optimizing again changes it: {again.rules}"

    def check(self, after):
        before = self.sample.model
        assert after.graph.output == before.graph.output, "the outputs changed"
        assert before.ir_version < 4 or after.graph.input == before.graph.input, (
            "the inputs changed"
        )
        if not passes_checker(after) and passes_checker(before):
            onnx.checker.check_model(after, full_check=True)
        session = session_of(after)
        for feed, want in self.expected:
            self.judge.assert_agree(feed, session.run(None, feed), want)

    def stopped_at(self, count):
        return self.optimizer.run(self.sample.model, *self.options, "--max-rewrites", count)

    def is_wrong_at(self, count):
        try:
            self.check(self.stopped_at(count).model)
        except Exception:
            return True
        return False

    def culprit(self):
        """The first rewrite after which the model is wrong."""
        counts = range(2048)
        count = bisect.bisect_left(counts, True, key=self.is_wrong_at)
        if count in (0, len(counts)):
            return "no single rewrite"
        try:
            rule = self.stopped_at(count).report["rewrite"]["last"]["rule"]
        except (AssertionError, KeyError, TypeError):
            rule = "unnamed"
        return f"{rule} (rewrite {count})"

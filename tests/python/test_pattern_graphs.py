"""Optimizes random graphs of the rules' patterns, and compares their results in onnxruntime.

For a long run: ONNXKIT_PATTERN_SEEDS=0:50000 pytest -s tests/python/test_pattern_graphs.py
"""

import os

import numpy as np
from onnx import numpy_helper

from pattern_graphs.campaign import listed_rules, summary, verdicts
from pattern_graphs.trial import Trial
from rule_testing import Optimizer

SEEDS = range(*map(int, os.environ.get("ONNXKIT_PATTERN_SEEDS", "0:500").split(":")))


def test_random_graphs_keep_their_results(optimizer):
    results = []
    for verdict in verdicts(SEEDS, optimizer):
        results.append(verdict)
        if verdict.fault:
            print(f"seed {verdict.seed}: {verdict.fault}", flush=True)
    rules = listed_rules(optimizer.program)
    print(summary(results, rules))
    assert [verdict.seed for verdict in results if verdict.fault] == []
    assert sum(verdict.compared > 0 for verdict in results) > 0.85 * len(SEEDS)
    fired = set().union(*(verdict.rules for verdict in results))
    assert set(rules) - fired == set(), "these rules need a motif"


class Careless(Optimizer):
    """Gets each float weight wrong by one part in a hundred."""

    def run(self, model, *options):
        outcome = super().run(model, *options)
        for tensor in outcome.model.graph.initializer:
            array = numpy_helper.to_array(tensor)
            if array.dtype == np.float32:
                tensor.CopyFrom(numpy_helper.from_array(array * np.float32(1.01), tensor.name))
        return outcome


def test_a_small_error_is_not_taken_for_rounding(onnxkit, tmp_path):
    caught = 0
    for seed in range(20):
        trial = Trial(seed, Careless(onnxkit, tmp_path), [])
        trial.culprit = str
        caught += "Not equal to tolerance" in trial.run(print).fault
    assert caught >= 12

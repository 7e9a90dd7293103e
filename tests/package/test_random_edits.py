"""The same edits give the same graphs and the same exceptions in onnxkit as in onnx_ir."""

import os
import random
from collections import Counter

import onnx_ir

import onnxkit
from random_edits import EDITS, SkipEdit, World

SEEDS = int(os.environ.get("ONNXKIT_RANDOM_EDITS", "120"))
STEPS = 100


def outcome(world, edit):
    try:
        return world.apply(*edit), None
    except Exception as error:
        return None, type(error)


def replay(edits):
    world = World(onnx_ir)
    for edit in edits:
        world.apply(*edit)
    return world


def test_random_edits():
    refusals, successes = Counter(), Counter()
    for seed in range(SEEDS):
        rng = random.Random(seed)
        ours, theirs, history = World(onnxkit), World(onnx_ir), []
        for step in range(STEPS):
            edit = rng.choice(EDITS), rng.random()
            where = f"seed {seed}, step {step}, {edit[0]}"
            result, error = outcome(ours, edit)
            assert (result, error) == outcome(theirs, edit), where
            if error is None:
                history.append(edit)
                successes[edit[0]] += 1
            elif error is not SkipEdit:
                # onnx_ir may be left half edited, so ours must equal one that never had the edit.
                theirs = replay(history)
                refusals[error] += 1
            assert ours.state() == theirs.state(), where

    assert set(successes) == set(EDITS)
    assert set(refusals) == {ValueError, TypeError, IndexError, KeyError}

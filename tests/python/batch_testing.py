"""Compares a model at a new batch size with runs of the original on each part of the batch."""

import numpy as np
import onnx

from rule_testing import session_of


def run(path, feeds):
    return session_of(path).run(None, feeds)


def random_feeds(path, seed):
    rng = np.random.default_rng(seed)
    feeds = {}
    for value in session_of(path).get_inputs():
        shape = [size if isinstance(size, int) else 5 for size in value.shape]
        if value.type == "tensor(float)":
            feeds[value.name] = rng.standard_normal(shape, np.float32)
        elif "mask" in value.name:
            feeds[value.name] = np.ones(shape, np.int64)
            feeds[value.name][:, -1 - seed :] = 0
        else:
            feeds[value.name] = rng.integers(3, 100, shape)
    return feeds


def assert_runs_like_parts(original, edited, parts=3):
    onnx.checker.check_model(edited, full_check=True)
    feeds = [random_feeds(original, seed) for seed in range(parts)]
    joined = {name: np.concatenate([each[name] for each in feeds]) for name in feeds[0]}
    wanted = zip(*(run(original, each) for each in feeds), strict=True)
    declared = onnx.load(edited).graph.output
    for got, pieces, output in zip(run(edited, joined), wanted, declared, strict=True):
        want = np.concatenate(pieces) if pieces[0].ndim == got.ndim else np.stack(pieces)
        np.testing.assert_allclose(got, want, rtol=1e-4, atol=1e-4)
        for dim, size in zip(output.type.tensor_type.shape.dim, got.shape, strict=True):
            assert dim.dim_param or dim.dim_value == size

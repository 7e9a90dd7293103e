"""The pipeline, and each pass alone, on random models: valid for onnx, and equal in onnxruntime.

ONNXKIT_RANDOM_GRAPHS sets how many seeds are tried.
"""

import json
import os
import random

import numpy as np
import onnx
import onnx_ir
import pytest

from random_graphs import make_model, make_shuffled_model, omits_copies, shuffle
from rule_testing import assert_same, session_of

SEEDS = range(int(os.environ.get("ONNXKIT_RANDOM_GRAPHS", "40")))
CHANGES_INPUTS = ("add-initializers-to-inputs", "remove-initializers-from-inputs")


def required_inputs(model):
    defaults = {tensor.name for tensor in model.graph.initializer}
    return [value for value in model.graph.input if value.name not in defaults]


def feedable_inputs(model):
    return list(model.graph.input) if model.ir_version >= 4 else required_inputs(model)


def results(model, override_defaults=True):
    """The bytes of each output, with each branch taken, and then with the defaults overridden."""
    session = session_of(model)
    runs = [(required_inputs(model), flags) for flags in ((0, 1), (1, 0), (1, 1))]
    if override_defaults:
        runs.append((feedable_inputs(model), (1, 0)))
    found = []
    for inputs, flags in runs:
        rng = np.random.default_rng(0)
        arrays = [np.array(flag, bool) for flag in flags]
        arrays += [rng.standard_normal(2, np.float32) for _ in inputs[2:]]
        feed = {value.name: array for value, array in zip(inputs, arrays, strict=True)}
        found.append([array.tobytes() for array in session.run(None, feed)])
    return found


def assert_close(found, expected):
    """Rewrites may reorder arithmetic. Every other pass keeps each bit."""
    for pair in zip(found, expected, strict=True):
        assert_same(*([np.frombuffer(data, np.float32) for data in run] for run in pair))


def runs_correctly(model, expected):
    """ONNX Runtime refuses or gets wrong some valid models that reuse names."""
    try:
        return results(model) == expected
    except Exception:  # Its errors share no narrower base class.
        return False


@pytest.fixture(scope="module")
def pass_names(onnxkit):
    listing = json.loads(onnxkit("optimize", "--list-passes", "--json").stdout)
    return [entry["name"] for entry in listing["passes"]]


@pytest.fixture
def optimize(onnxkit, tmp_path_factory):
    folder = tmp_path_factory.getbasetemp()

    def run(model, *options):
        (folder / "out.onnx").unlink(missing_ok=True)  # Replacing a file waits for the disk.
        onnx.save(model, folder / "in.onnx")
        onnxkit("optimize", folder / "in.onnx", folder / "out.onnx", *options)
        result = onnx.load(folder / "out.onnx")
        onnx.checker.check_model(result, full_check=True)
        assert list(result.graph.output) == list(model.graph.output)
        return result

    return run


@pytest.mark.parametrize("seed", SEEDS)
def test_pipeline(seed, optimize):
    plain, untidy = make_model(seed, untidy=False), make_model(seed, untidy=True)
    shuffled = make_shuffled_model(seed)
    expected = results(plain)

    for model, options in [
        (plain, []),
        (untidy, []),
        (untidy, ["--skip", "inline-functions"]),
        (shuffled, []),
    ]:
        result = optimize(model, *options)
        assert feedable_inputs(result) == feedable_inputs(model)
        assert_close(results(result), expected)
        assert optimize(result, *options).SerializeToString() == result.SerializeToString()

    assert results(optimize(untidy, "--skip", "rewrite")) == expected
    result = optimize(shuffled, "--passes", "sort-topologically")
    assert results(optimize(result, "--passes", "fix-outputs,fix-names")) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_each_pass_alone(seed, optimize, pass_names):
    model = make_model(seed, untidy=True)
    onnx.checker.check_model(model, full_check=True)
    expected = results(make_model(seed, untidy=False))
    runs_as_it_is = not omits_copies(seed) and runs_correctly(model, expected)

    for name in pass_names:
        result = optimize(model, "--passes", name)
        if result == model:
            continue
        if not runs_as_it_is:
            result = optimize(result, "--passes", "fix-outputs,fix-names")
        if name in CHANGES_INPUTS:
            assert required_inputs(result) == required_inputs(model)
            assert results(result, override_defaults=False) == expected[:-1], name
        else:
            assert feedable_inputs(result) == feedable_inputs(model), name
            if name == "rewrite":
                assert_close(results(result), expected)
            else:
                assert results(result) == expected, name


@pytest.mark.parametrize("seed", SEEDS)
def test_sorting_gives_the_order_of_onnx_ir(seed, optimize):
    model = make_model(seed, untidy=False)
    shuffle(model.graph, random.Random(seed))
    theirs = onnx_ir.from_proto(model)
    theirs.graph.sort()
    ours = onnx_ir.from_proto(optimize(model, "--passes", "sort-topologically"))

    def order(sorted_model):
        return [node.outputs[0].name for node in sorted_model.graph.all_nodes()]

    assert order(ours) == order(theirs)

"""The passes, against onnx's operator cases, its schemas and onnxruntime."""

import itertools
import os
import random
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from onnx import defs, helper

from program import REPOSITORY
from rule_testing import assert_same, passes_checker, session_of

SAMPLE_SIZE = int(os.environ.get("ONNXKIT_OPERATOR_SAMPLE", "200"))
RANDOM_OPS = ("Bernoulli", "Multinomial", "Random")


def run(model, feed):
    return session_of(model).run(None, feed)


def has_subgraphs_or_functions(model):
    return bool(model.functions) or any(
        attr.HasField("g") for node in model.graph.node for attr in node.attribute
    )


def optimize(onnxkit, folder, name, model):
    source, target = folder / f"{name}.onnx", folder / f"{name}.out.onnx"
    onnx.save(model, source)
    onnxkit("optimize", source, target)
    return onnx.load(target)


@pytest.fixture(scope="module")
def changed_cases(onnxkit, operator_cases, tmp_path_factory):
    """Each case that optimize changes, with the result. It must accept them all."""
    folder = tmp_path_factory.mktemp("operator_cases")
    with ThreadPoolExecutor(2) as pool:
        models = pool.map(lambda c: optimize(onnxkit, folder, c.name, c.model), operator_cases)
        pairs = zip(operator_cases, models, strict=True)
        return [(case, model) for case, model in pairs if model != case.model]


def test_operator_cases_stay_valid_and_keep_their_interface(changed_cases):
    assert len(changed_cases) > 100
    for case, model in changed_cases:
        assert model.graph.input == case.model.graph.input, case.name
        assert model.graph.output == case.model.graph.output, case.name
        assert passes_checker(model) or not passes_checker(case.model), case.name


def test_operator_cases_give_the_same_results(changed_cases):
    chosen = [pair for pair in changed_cases if has_subgraphs_or_functions(pair[0].model)]
    others = [pair for pair in changed_cases if not has_subgraphs_or_functions(pair[0].model)]
    chosen += random.Random(0).sample(others, min(SAMPLE_SIZE, len(others)))

    compared = 0
    for case, model in chosen:
        if any(node.op_type.startswith(RANDOM_OPS) for node in case.model.graph.node):
            continue
        inputs = [np.asarray(x) if isinstance(x, np.generic) else x for x in case.data_sets[0][0]]
        feed = {value.name: x for value, x in zip(model.graph.input, inputs, strict=False)}
        try:
            expected = run(case.model, feed)
        except Exception:  # It lacks many operators and types, and its errors share no base class.
            continue
        try:
            assert_same(run(model, feed), expected)
        except AssertionError as error:
            error.add_note(case.name)
            raise
        compared += 1
    assert compared > len(chosen) / 3


def test_the_table_of_optional_outputs_agrees_with_the_schemas():
    source = (REPOSITORY / "src/passes/remove_unused_nodes.cpp").read_text()
    last_opset = int(re.search(r"kLastKnownOpset = (\d+)", source)[1])
    rows = re.findall(r'\{"(\w+)", (\d+), (\d+)\}', source)
    assert rows
    for op, since, first in rows:
        for version in range(int(since), min(last_opset, defs.onnx_opset_version()) + 1):
            options = {
                output.option for output in defs.get_schema(op, version).outputs[int(first) :]
            }
            assert options == {defs.OpSchema.FormalParameterOption.Optional}, (op, version)


def floats(*shape):
    return np.random.default_rng(shape).integers(-3, 4, shape).astype(np.float32) / 4


def recurrent(gates):
    return [floats(3, 1, 2), floats(1, 2 * gates, 2), floats(1, 2 * gates, 2)], {"hidden_size": 2}


OPTIONAL_OUTPUTS = {
    "Dropout": ([floats(4)], {}),
    "GRU": recurrent(3),
    "LSTM": recurrent(4),
    "LayerNormalization": ([floats(2, 3), floats(3)], {}),
    "RNN": recurrent(1),
    "SoftmaxCrossEntropyLoss": ([floats(2, 3), np.array([0, 2])], {}),
    "Unique": ([floats(9)], {}),
}


@pytest.mark.parametrize("op", OPTIONAL_OUTPUTS)
def test_any_subset_of_the_outputs_can_be_read(onnxkit, tmp_path, op):
    arrays, attrs = OPTIONAL_OUTPUTS[op]
    feed = {f"x{i}": array for i, array in enumerate(arrays)}
    names = [f"y{i}" for i in range(len(defs.get_schema(op, 18).outputs))]

    def declare(name, array):
        element = helper.np_dtype_to_tensor_dtype(array.dtype)
        return helper.make_tensor_value_info(name, element, array.shape)

    def make_model(outputs):
        node = helper.make_node(op, list(feed), names, **attrs)
        graph = helper.make_graph([node], "g", [declare(*item) for item in feed.items()], outputs)
        return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 18)])

    whole = make_model([helper.make_empty_tensor_value_info(name) for name in names])
    expected = dict(zip(names, run(whole, feed), strict=True))
    for size in range(1, len(names)):
        for read in itertools.combinations(names, size):
            model = make_model([declare(name, expected[name]) for name in read])
            result = optimize(onnxkit, tmp_path, "_".join(read), model)
            onnx.checker.check_model(result, full_check=True)
            assert set(result.graph.node[0].output) <= {*read, "y0", ""}
            np.testing.assert_equal(run(result, feed), [expected[name] for name in read])


def test_the_reference_lists_every_pass(onnxkit):
    page = (REPOSITORY / "docs/passes.md").read_text()
    documented = re.findall(r"^\| `([a-z-]+)` \|", page, re.MULTILINE)
    listed = re.findall(
        r'"name": ?"([a-z-]+)"', onnxkit("optimize", "--list-passes", "--json").stdout
    )
    assert documented == listed

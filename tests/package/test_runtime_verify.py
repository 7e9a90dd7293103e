"""Made-up inputs, verify() and optimize(verify=True)."""

import pickle

import numpy as np
import pytest

import onnxkit as ir
from onnxkit import runtime
from program import EXAMPLE
from runtime_samples import ADD, NEGATE, floats, model_of, reference_of

CHAIN = "(float[n] x) => (float[n] y) { a = Abs(x) b = Sqrt(a) y = Neg(b) }"
LOOKUP = """(int64[batch, seq] ids) => (float[batch, seq] y) <float[3] table = {1, 2, 3}> {
    y = Gather(table, ids) }"""
# Folding the normalization into the weights changes the rounding.
NORMALIZED = """(float[n, 1, 64] x) => (float[n, 1, 64] y)
    <float[1, 1, 1] w = {0.7}, float[1] s = {1.3}, float[1] b = {0.1}, float[1] m = {0.9},
     float[1] v = {0.3}> { c = Conv(x, w) y = BatchNormalization(c, s, b, m, v) }"""


def test_generated_inputs_are_valid_and_seeded():
    model, sizes = model_of(LOOKUP), {"batch": 5, "seq": 20}
    feed = runtime.generate_inputs(model, dims=sizes)
    assert reference_of(LOOKUP).run(None, feed)[0].shape == (5, 20)
    assert np.array_equal(
        runtime.generate_inputs(model, input_shapes={"ids": [5, 20]})["ids"], feed["ids"]
    )
    assert not np.array_equal(
        runtime.generate_inputs(model, seed=1, dims=sizes)["ids"], feed["ids"]
    )
    assert len({runtime.generate_inputs(model, variant=i)["ids"].shape for i in range(2)}) == 2


def test_given_inputs_are_kept_and_the_others_fit():
    a = np.ones((11, 3), np.float32)
    feed = runtime.generate_inputs(model_of(ADD), given={"a": a})
    assert feed["a"] is a and feed["b"].shape == (11, 3)
    with pytest.raises(ValueError, match="'c'"):
        runtime.generate_inputs(model_of(ADD), given={"c": a})


def test_a_model_agrees_with_its_file():
    result = runtime.verify(EXAMPLE, ir.load(EXAMPLE), sets=2)
    assert result and len(result.runs) == 2 and str(result) == "the models agree"


def test_the_first_value_to_differ_is_named():
    result = runtime.verify(model_of(CHAIN), model_of(CHAIN.replace("Sqrt", "Exp")))
    assert not result and not result.runs[0].outputs[0].agrees
    assert result.divergence.value.name == "b" and "Exp" in result.divergence.second_node
    assert "the first value to differ is b" in str(result)


def test_own_inputs_and_tolerances():
    first, second = model_of(NEGATE), model_of(NEGATE.replace("Neg", "Abs"))
    negative, positive = {"x": floats(-1)}, {"x": floats(0.25)}
    assert runtime.verify(first, second, inputs=negative)
    result = runtime.verify(first, second, inputs=[negative, positive])
    assert [run.outputs[0].largest_difference for run in result.runs] == [0, 0.5] and not result
    assert runtime.verify(first, second, inputs=positive, atol=0.6)
    with pytest.raises(TypeError, match="tolerance"):
        runtime.verify(first, second, tolerance=1)
    with pytest.raises(ValueError, match="0 or more"):
        runtime.verify(first, second, rtol=float("nan"))


def test_it_says_when_no_values_were_compared():
    model = model_of(CHAIN)
    result = runtime.verify(model, model, inputs={"x": floats()})
    assert result and not result.compared_values and not result.runs[0].outputs[0].by_value
    assert str(result).endswith("no values were compared")
    assert runtime.verify(model, model).compared_values


def test_a_changed_weight_is_named_whether_or_not_it_shows():
    first, second = model_of(NORMALIZED), model_of(NORMALIZED.replace("0.7", "0.8"))
    divergence = runtime.verify(first, second).divergence
    assert divergence.first_name == "c" and "w" in divergence.constant
    result = runtime.verify(first, second, atol=100)
    assert result and "'w'" in result.notes[0] and result.notes[0] in str(result)


def test_different_interfaces():
    assert runtime.verify(model_of(NEGATE), model_of(ADD)).interface_differences


def test_a_verified_optimization_works_in_place():
    model, plain = ir.load(EXAMPLE), ir.load(EXAMPLE)
    first_input = model.graph.inputs[0]
    result = ir.optimize(model, verify=True)
    assert result.modified and result.verification and ir.optimize(plain).verification is None
    assert ir.to_proto(model) == ir.to_proto(plain) and model.graph.inputs[0] is first_input


def test_a_difference_names_the_rule_and_changes_nothing():
    model = model_of(NORMALIZED)
    before = ir.to_proto(model)
    with pytest.raises(runtime.VerificationError) as failure:
        ir.optimize(model, verify={"rtol": 0, "atol": 0})
    assert ir.to_proto(model) == before
    error = pickle.loads(pickle.dumps(failure.value))
    rule = error.culprit.name
    assert rule in str(error) and not error.result
    assert ir.optimize(model.clone(), verify=True).rewrite.rules[rule] == 1
    assert ir.optimize(model, skip=iter([rule]), verify={"rtol": 0, "atol": 0}).verification

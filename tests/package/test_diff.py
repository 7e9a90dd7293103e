"""onnxkit.diff()."""

from pathlib import Path

import numpy as np
import pytest

import onnxkit as ok

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/encoder.onnx"


def test_a_model_equals_itself_and_its_file():
    model = ok.load(EXAMPLE)
    for node in model.graph:
        node.name = None
    for other in (model, EXAMPLE, str(EXAMPLE)):
        result = ok.diff(model, other)
        assert result.same and not result and result.same_nodes == len(model.graph)


def test_edits_are_listed():
    model = ok.load(EXAMPLE)
    node = next(node for node in model.graph if node.op_type == "Add")
    node.op_type = "Sub"
    model.doc_string = "edited"
    result = ok.diff(EXAMPLE, model)
    assert result and not result.weights
    (found,) = result.nodes
    assert (found.change, found.op_a, found.op_b) == ("changed", "Add", "Sub")
    assert found.details == (ok.PropertyDiff("changed", "operator", "Add", "Sub"),)
    node.op_type = "Add"
    assert ok.diff(EXAMPLE, model).same and not ok.diff(EXAMPLE, model, metadata=True).same


@pytest.mark.parametrize("is_lazy", [False, True])
def test_weights_from_python(is_lazy):
    model = ok.load(EXAMPLE)
    value = max(model.graph.initializers.values(), key=lambda each: each.const_value.size)
    before = value.const_value.numpy()
    after = before.copy()
    after.flat[5] += 1
    tensor = ok.tensor(after)
    lazy = ok.LazyTensor(lambda: tensor, dtype=tensor.dtype, shape=tensor.shape)
    value.const_value = lazy if is_lazy else tensor
    (weight,) = ok.diff(EXAMPLE, model).weights
    assert (weight.name_a, weight.differing, weight.largest_at) == (value.name, 1, 5)
    assert weight.largest_difference == np.abs(after.astype(float) - before).max()
    assert ok.diff(EXAMPLE, model, atol=2).tolerated_weights == 1


@pytest.mark.parametrize("atol", [-1, float("nan"), float("inf")])
def test_a_bad_tolerance_is_refused(atol):
    with pytest.raises(ValueError, match="tolerance"):
        ok.diff(EXAMPLE, EXAMPLE, atol=atol)

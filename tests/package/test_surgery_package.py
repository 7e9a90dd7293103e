"""extract() and merge() from Python. tests/python/test_surgery.py has the cases."""

import numpy as np
import onnxruntime as ort
import pytest

import onnxkit as ir


def scaling(factor):
    model = ir.from_onnx_text(
        '<ir_version: 10, opset_import: ["" : 18]> g (float[2] x) => (float[2] y)'
        "<float[2] w = {0, 0}> { h = Mul(x, w) y = Neg(h) }"
    )
    model.graph.initializers["w"].const_value = ir.tensor(np.full(2, factor, "f"), name="w")
    return model


def run(model):
    session = ort.InferenceSession(ir.to_proto(model).SerializeToString())
    return [each.tolist() for each in session.run(None, {"x": np.ones(2, "f")})]


def test_halves_merge_to_the_whole():
    model = scaling(3)
    body, head = ir.extract(model, outputs=["h"]), ir.extract(model, inputs=["h"])
    assert body.graph.initializers["w"].const_value is model.graph.initializers["w"].const_value
    assert not head.graph.initializers
    assert run(ir.merge(body, head, keep_connected=True)) == [[3, 3], [-3, -3]]


def test_the_originals_do_not_change():
    first, second = scaling(2), scaling(5)
    before = [ir.to_proto(first), ir.to_proto(second)]
    merged = ir.merge(first, second, {"y": "x"})
    assert second.graph.initializers["w"].const_value.name == "w"
    assert run(merged) == [[10, 10]]
    assert run(ir.merge(first, first, [("y", "x")])) == [[4, 4]]
    assert [ir.to_proto(first), ir.to_proto(second)] == before


def test_bad_arguments():
    model = scaling(1)
    with pytest.raises(ValueError, match="'x' is missing"):
        ir.extract(model, inputs=[])
    with pytest.raises(TypeError, match="lists of names"):
        ir.extract(model, outputs="h")
    with pytest.raises(TypeError, match="pairs"):
        ir.merge(model, model, ["yx"])

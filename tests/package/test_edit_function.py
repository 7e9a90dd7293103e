"""`onnxkit.edit`. The repairs themselves are tested through the program."""

import pytest

import onnxkit


def model_of(body):
    header = '<ir_version: 8, opset_import: ["": 18]>'
    return onnxkit.from_onnx_text(f"{header} g (float[1,4] x) => (float[1,4] y) {{ {body} }}")


def test_it_edits_in_place():
    model = model_of("s = Constant<value_ints = [1, 4]>() r = Reshape(x, s) y = Relu(r)")
    x = model.graph.inputs[0]
    result = onnxkit.edit(
        model, batch="n", rename={"x": "in"}, add_outputs="r", metadata={"a": "b"}
    )
    assert [note.node for note in result.repaired] == ["Reshape node producing 'r'"]
    assert x.name == "in"
    assert [str(value.shape) for value in model.graph.outputs] == ["[n,4]", "[n,4]"]
    assert model.metadata_props["a"] == "b"


def test_a_refusal_changes_nothing():
    model = model_of("y = Softmax<axis = 0>(x)")
    before = onnxkit.to_onnx_text(model)
    with pytest.raises(ValueError, match="Softmax node"):
        onnxkit.edit(model, input_shapes={"x": [3, None]}, rename={"x": "z"})
    with pytest.raises(ValueError, match="no metadata key"):
        onnxkit.edit(model, rename={"x": "z"}, metadata={"absent": None})
    assert onnxkit.to_onnx_text(model) == before
    assert len(onnxkit.edit(model, batch=3, force=True).unrepaired) == 1


def test_a_refusal_leaves_the_name_of_a_default():
    model = onnxkit.from_onnx_text(
        '<ir_version: 8, opset_import: ["": 18]> g (float[1] x, float[1] w) => (float[1] y)'
        " <float[1] w = {1}> { y = Add(x, w) }"
    )
    with pytest.raises(ValueError, match="no metadata key"):
        onnxkit.edit(model, rename={"w": "v"}, metadata={"absent": None})
    assert model.graph.inputs[1].const_value.name == "w"


def test_sizes_may_come_from_a_shape():
    model = model_of("y = Relu(x)")
    onnxkit.edit(model, input_shapes={"x": onnxkit.Shape(["n", None])})
    onnxkit.edit(model, dims={"n": onnxkit.SymbolicDim("m")})
    assert model.graph.outputs[0].shape == ["m", 4]
    for wrong in ({"input_shapes": {"x": "14"}}, {"batch": 1.5}):
        with pytest.raises(TypeError):
            onnxkit.edit(model, **wrong)

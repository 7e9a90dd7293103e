"""infer_shapes(), the pins that it shares with optimize(), and the passes on top of inference."""

import gc

import numpy as np
import onnx
import onnx_ir
import onnx_ir.passes.common
import onnxruntime
import pytest

import onnxkit as ir
from onnxkit.passes import common

HEADER = '<ir_version: 10, opset_import: ["" : 21, "local" : 1]>'
JOIN = """g (float[batch, seq, 4] x, float[batch, past, 4] p) => (float[?, ?] y) {
  c = Concat<axis = 1>(p, x)
  y = Flatten<axis = 2>(c)
}"""


def parse(graph):
    return ir.from_onnx_text(HEADER + graph)


def declared(model):
    return {v.name: (str(v.type), str(v.shape)) for n in model.graph.all_nodes() for v in n.outputs}


def test_the_shapes_are_those_of_a_run():
    model = parse(JOIN)
    assert ir.infer_shapes(model) == ir.InferenceResult(True, 2, 2, (), (), (), ())
    assert not ir.infer_shapes(model).modified
    model.graph.outputs.append(model.graph[0].outputs[0])
    session = onnxruntime.InferenceSession(ir.to_proto(model).SerializeToString())
    feeds = {"x": np.ones((2, 3, 4), np.float32), "p": np.ones((2, 5, 4), np.float32)}
    shapes = [v.shape.evaluate({"batch": 2, "seq": 3, "past": 5}) for v in model.graph.outputs[1:]]
    assert shapes == [session.run(["c"], feeds)[0].shape]


def test_a_condition_names_its_node():
    model = parse("g (float[1, n] x, float[8, 2] w) => (float[1, 2] y) { y = MatMul(x, w) }")
    (condition,) = ir.infer_shapes(model).conditions
    assert condition == ir.SizeCondition("n == 8", model.graph[0], False)


def test_a_gap_counts_what_it_affects():
    model = parse("g (float[2] x) => (float[2] y) { a = local.Op(x) b = Neg(a) y = Neg(x) }")
    result = ir.infer_shapes(model)
    (gap,) = result.gaps
    assert gap.node is model.graph[0] and gap.value is gap.node.outputs[0] and gap.reason
    assert (gap.affected, result.resolved_count, result.activation_count) == (2, 1, 3)


def test_a_size_that_depends_on_data_gets_a_name():
    model = parse("g (float[n] x) => (int64[1, ?] y) { a = NonZero(x) y = Neg(a) }")
    (name,) = ir.infer_shapes(model).fresh_names
    assert model.graph[0].outputs[0].shape == [1, name]


def test_a_conflict_in_a_function_has_its_calls_and_outlives_the_model(live_objects):
    model = parse("""g (float[2] x, float[3] z) => (float[2] y) { y = local.F(x, z) }
        <domain: "local", opset_import: ["" : 21]> F(a, b) => (c) { c = Add(a, b) }""")
    (conflict,) = ir.infer_shapes(model).conflicts
    del model
    gc.collect()
    assert conflict.node.op_type == "Add" and [call.op_type for call in conflict.calls] == ["F"]
    assert "2" in conflict.message and "3" in conflict.message
    del conflict
    gc.collect()
    assert live_objects() == 0


@pytest.mark.parametrize("function", [ir.infer_shapes, ir.optimize])
class TestPins:
    @pytest.mark.parametrize(
        "pins",
        [
            {"dims": {"batch": 2, "seq": np.int64(3)}},
            {"input_shapes": {"x": (2, 3, 4)}},
            {"input_shapes": {"x": np.array([2, -1, 4])}, "dims": {"seq": 3}},
            {"input_shapes": {"x": [None, 3, None], "p": ir.Shape([2, None, 4])}},
        ],
    )
    def test_a_name_is_pinned_everywhere(self, function, pins):
        model = parse(JOIN)
        assert function(model, **pins).modified
        assert [value.shape for value in model.graph.inputs] == [[2, 3, 4], [2, "past", 4]]

    @pytest.mark.parametrize(
        ("pins", "error", "cause"),
        [
            ({"dims": {"batch": 1, "sek": 1}}, ValueError, "sek"),
            ({"dims": {"batch": -2}}, ValueError, "batch"),
            ({"dims": {"batch": 1 << 70}}, OverflowError, None),
            ({"dims": {"batch": 1.5}}, TypeError, "float"),
            ({"dims": {1: 1}}, TypeError, "int"),
            ({"input_shapes": {"q": [1]}}, ValueError, "'q'"),
            ({"input_shapes": {"x": [1, 2]}}, ValueError, "'x'"),
            ({"input_shapes": {"x": [1, 2, 5]}}, ValueError, "'x'"),
            ({"input_shapes": {"x": [1, 2, 4]}, "dims": {"batch": 2}}, ValueError, "batch"),
            ({"input_shapes": {"x": "1,2,4"}}, TypeError, "str"),
            ({"input_shapes": {"x": ir.Shape(["n", 2, 4])}}, TypeError, "'n'"),
            ({"input_shapes": {"x": 3}}, TypeError, "int"),
        ],
    )
    def test_a_wrong_pin_changes_nothing(self, function, pins, error, cause):
        model = parse(JOIN)
        before = ir.to_proto(model)
        with pytest.raises(error, match=cause):
            function(model, **pins)
        assert ir.to_proto(model) == before

    def test_a_shape_that_another_model_shares_is_left_alone(self, function):
        model = parse(JOIN)
        shared = model.graph.inputs[0].shape
        function(model, dims={"batch": 1})
        assert shared == ["batch", "seq", 4]

    @pytest.mark.parametrize("wrong", [None, "model.onnx", ir.val("x")], ids=type)
    def test_only_a_model_is_taken(self, function, wrong):
        with pytest.raises(TypeError):
            function(wrong)


def test_a_tensor_that_cannot_be_read_leaves_a_gap():
    model = parse("g (float[6] x) => (float[?, ?] y) <int64[2] s = {2, 3}> { y = Reshape(x, s) }")
    target = model.graph.initializers["s"]
    readable = ir.tensor(np.array([3, 2]))
    target.const_value = ir.LazyTensor(lambda: 1 / 0, readable.dtype, readable.shape)
    assert ir.infer_shapes(model).resolved_count == 0 and ir.check(model)
    target.const_value = readable
    assert ir.infer_shapes(model).resolved_count == 1 and model.graph.outputs[0].shape == [3, 2]


@pytest.mark.parametrize("strict_mode", [True, False])
@pytest.mark.parametrize(
    "graph",
    [
        "g (float[n, 3] x) => (float[3, n] y) { a = Relu(x) y = Transpose(a) }",
        "g (float[?] x) => (float[k] y) <float[m] a> { a = Relu(x) y = Neg(a) }",
        "g (float[2] x) => (float[5] y) <float[5] a> { a = local.Op(x) b = Neg(a) y = Neg(b) }",
        "g (float[6] x, int64[?] s) => (float[6] x) <float[2, 3] a> { a = Reshape(x, s) }",
        "g (float[2] x) => (float[2] y) { s = SequenceConstruct(x, x) y = Neg(x) }",
        "g (float[2] x, float[3] z) => (float[2] y) { a = Relu(x) y = Add(a, z) }",
    ],
)
def test_the_pass_declares_what_onnx_irs_does(graph, strict_mode):
    ours, theirs = (
        package.passes.common.ShapeInferencePass(strict_mode=strict_mode)(
            package.from_proto(onnx.parser.parse_model(HEADER + graph))
        )
        for package in (ir, onnx_ir)
    )
    assert declared(ours.model) == declared(theirs.model) and ours.modified == theirs.modified


@pytest.mark.parametrize("version", [None, 11, 13])
def test_defaults_follow_the_version_of_a_node(version):
    def attributes(package):
        model = package.from_onnx_text(HEADER + "g (float[2] x) => (float[2] y) { y = Softmax(x) }")
        model.graph[0].version = version
        package.passes.common.AddDefaultAttributesPass()(model)
        return {name: attr.value for name, attr in model.graph[0].attributes.items()}

    assert attributes(ir) == attributes(onnx_ir) == {"axis": 1 if version == 11 else -1}


def test_strict_mode_logs_the_node(caplog):
    model = parse("g (float[2] x, float[3] z) => (float[2] y) { [sum] y = Add(x, z) }")
    assert not common.ShapeInferencePass()(model).modified and "'sum'" in caplog.text

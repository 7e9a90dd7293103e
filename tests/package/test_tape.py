"""A tape builds the graph that onnx_ir's builds."""

import onnx_ir
import onnx_ir._tape
import pytest

import onnxkit


def test_a_tape_records_and_appends():
    def build(ir):
        x = ir.val("x", ir.DataType.FLOAT, [4])
        graph = ir.Graph([x], [], nodes=[], name="g")
        tape = ir.tape.Tape(graph)
        weight = tape.initializer(ir.tensor([1.0, 2.0, 3.0, 4.0]), name="w")
        total = tape.op("Add", [x, weight], version=18, metadata_props={"k": "v"})
        halves = tape.op_multi_out("Split", [total], {"num_outputs": 2}, num_outputs=2)
        graph.outputs.append(tape.op("Mix", halves, domain="custom", output=ir.val("y")))
        assert tape.nodes == tuple(graph) and tape.initializers == (weight,)
        proto = ir.to_proto(graph)
        return proto.node, proto.initializer, ir.to_proto(weight), tape.used_opsets

    assert build(onnxkit) == build(onnx_ir)


def test_a_node_goes_to_the_given_graph_even_if_that_is_empty():
    default, given = (onnxkit.Graph([], [], nodes=[]) for _ in range(2))
    assert onnxkit.tape.Tape(default).op("Op", [], graph=given).graph is given


def test_a_builder_has_a_method_for_each_operator():
    def build(ir, builder):
        first, second = builder.Split(ir.val("x"), axis=1, _outputs=["a", "b"], _version=18)
        builder.Mix(first, second, _domain="custom", _outputs=["y"])
        return [ir.to_proto(node) for node in builder.nodes], builder.used_opsets

    assert build(onnxkit, onnxkit.tape.Builder()) == build(onnx_ir, onnx_ir._tape.Builder())


@pytest.mark.parametrize("ir", [onnxkit, onnx_ir])
def test_refusals(ir):
    tape = ir.tape.Tape()
    for call in (
        lambda: tape.op_multi_out("Op", []),
        lambda: tape.op_multi_out("Op", [], num_outputs=1, outputs=[ir.val("y")]),
        lambda: tape.initializer(ir.tensor([1])),
    ):
        with pytest.raises(ValueError):  # noqa: PT011 (the wording differs)
            call()
    assert tape.nodes == tape.initializers == ()

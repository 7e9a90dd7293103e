"""Conversions to and from messages and text, against onnx and onnx_ir."""

import numpy as np
import onnx
import onnx_ir
import onnx_ir.testing
import pytest
from onnx import TensorProto, helper, numpy_helper

import onnxkit as ir
from onnxkit.testing import assert_onnx_proto_equal
from tensor_samples import NUMERIC, random_array, sum_model, weights, write_external

TEXT = """
<ir_version: 10, opset_import: ["" : 21, "local" : 1], metadata_props: ["k" : "v"]>
g (float[N, 2] x, bool c) => (float[N, 2] y) <float[2] w = {1, 2}, float[N, 2] a> {
  a = local.Scale <alpha = 2.0> (x, w)
  y = If (c) <
    then_branch = t () => (float[N, 2] p) { p = Relu (a) },
    else_branch = e () => (float[N, 2] q) { q = Constant <value = float[1, 2] {3, 4}> () }
  >
}
<domain: "local", opset_import: ["" : 21]>
Scale <alpha, beta: float = 1.0> (u, v) => (r) {
  s = LeakyRelu <alpha: float = @alpha> (u)
  r = Mul (s, v)
}
"""


def parts():
    model = onnx.parser.parse_model(TEXT)
    graph, function = model.graph, model.functions[0]
    nodes = [*graph.node, *function.node]
    attrs = [attr for node in nodes for attr in node.attribute]
    return [model, graph, function, *nodes, *attrs, *graph.initializer, *graph.input]


@pytest.mark.parametrize("proto", parts(), ids=lambda proto: type(proto).__name__)
def test_round_trip(proto):
    converted, reference = ir.from_proto(proto), onnx_ir.from_proto(proto)
    assert type(converted).__name__ == type(reference).__name__
    assert ir.to_proto(converted) == proto


def built(m, dtype):
    array = random_array(dtype, (3, 3))
    dtype = m.DataType(dtype)
    tensor = m.Tensor(array, name="stale", doc_string="d", metadata_props={"k": "v"})
    w = m.Value(name="w", const_value=tensor)
    x = m.Value(name="x", type=m.TensorType(dtype), shape=m.Shape(["N", None, 3]))
    node = m.Node("", "Add", [x, w, None], [m.AttrTensor("t", m.Tensor(array))], name="n")
    node.outputs[0].name = "y"
    graph = m.Graph([x], node.outputs, nodes=[node], initializers=[w], opset_imports={"": 21})
    return m.Model(graph, ir_version=10)


@pytest.mark.parametrize("dtype", NUMERIC, ids=str)
def test_a_built_model_is_written_as_onnx_ir_writes_it(dtype):
    onnx_ir.testing.assert_onnx_proto_equal(
        ir.to_proto(built(ir, dtype)), onnx_ir.to_proto(built(onnx_ir, dtype))
    )


def test_what_onnx_ir_loses_is_kept():
    proto = sum_model(weights(1, 2))
    proto.graph.initializer[0].metadata_props.add(key="k", value="v")
    values = numpy_helper.from_array(np.float32([5]), "s")
    sparse = helper.make_sparse_tensor(values, numpy_helper.from_array(np.int64([1])), [2])
    proto.graph.sparse_initializer.append(sparse)
    proto.graph.node.append(helper.make_node("Constant", [], ["c"], sparse_value=sparse))
    element = helper.make_tensor_type_proto(TensorProto.FLOAT, [2])
    table = helper.make_map_type_proto(TensorProto.INT64, element)
    proto.graph.input.append(helper.make_value_info("m", table))
    model = ir.from_proto(proto)
    assert model.graph.initializers["s"].const_value.numpy().tolist() == [0, 5]
    assert ir.to_proto(model) == proto
    assert ir.to_proto(ir.from_proto(sparse)) == sparse


@pytest.mark.parametrize("shape", [None, [], [2, "N", None]], ids=str)
@pytest.mark.parametrize(
    "wrap",
    [
        lambda inner: inner,
        helper.make_sequence_type_proto,
        lambda inner: helper.make_optional_type_proto(helper.make_sequence_type_proto(inner)),
        lambda inner: helper.make_map_type_proto(TensorProto.STRING, inner),
    ],
)
def test_types_and_shapes_go_separately(wrap, shape):
    proto = wrap(helper.make_tensor_type_proto(TensorProto.INT8, shape))
    pair = ir.from_proto(proto)
    assert pair.shape == (None if shape is None else ir.Shape(shape))
    result = ir.to_proto(pair.type)
    if pair.shape is not None:
        ir.serde.serialize_shape_into(result, pair.shape)
    assert result == proto


def test_small_messages():
    model = onnx.parser.parse_model(TEXT)
    shape = model.graph.input[0].type.tensor_type.shape
    shape.dim[0].denotation = "DATA_BATCH"
    for proto in (model.opset_import, model.metadata_props, [], shape, *shape.dim):
        assert str(ir.from_proto(proto)) == str(onnx_ir.from_proto(proto))
    value = ir.Value(name="v")
    assert ir.serde.deserialize_value_info_proto(model.graph.input[0], value) is value
    assert ir.serde.serialize_value(value, name="x") == model.graph.input[0]
    for convert in (ir.from_proto, ir.to_proto):
        with pytest.raises(NotImplementedError):
            convert(np.zeros(1))


def test_device_configurations():
    model = onnx.parser.parse_model(TEXT)
    declared = model.configuration.add(name="pair", num_devices=2, device=["a", "b"])
    entry = model.graph.node[0].device_configurations.add(configuration_id="pair", pipeline_stage=0)
    spec = entry.sharding_spec.add(tensor_name="x", device=[0, -1])
    spec.index_to_device_group_map.add(key=-1, value=[0, 1])
    spec.sharded_dim.add(axis=0).simple_sharding.add(dim_param="N", num_shards=2)
    serde = ir.serde
    assert (
        serde.serialize_model_configuration(serde.deserialize_model_configuration(declared))
        == declared
    )
    read = serde.deserialize_node_device_configuration(entry)
    assert serde.serialize_node_device_configuration(read) == entry
    converted = ir.from_proto(model)
    assert converted.graph[0].device_configurations[0].configuration.num_devices == 2
    assert ir.to_proto(converted) == model


def test_a_view():
    def view_of(m):
        graph = m.from_proto(onnx.parser.parse_model(TEXT)).graph
        initializers = list(graph.initializers.values())
        view = m.GraphView(
            graph.inputs, graph.outputs, nodes=graph, initializers=initializers, name="v"
        )
        return m.to_proto(view)

    assert_onnx_proto_equal(view_of(ir), view_of(onnx_ir))


def test_a_loose_node_needs_no_output_names():
    own, reference = (m.to_proto(m.Node("", "Relu", [m.Value(name="x")])) for m in (ir, onnx_ir))
    assert own == reference


def test_an_initializer_without_data_is_left_out(caplog):
    model = ir.from_proto(sum_model(weights(2)))
    model.graph.initializers["w0"].const_value = None
    graph = ir.to_proto(model).graph
    assert [each.name for each in graph.initializer] == ["w1"]
    assert [each.name for each in graph.value_info] == ["w0"]
    assert "'w0' has no data" in caplog.text


def test_external_tensors_stay_references(tmp_path):
    path = write_external(tmp_path / "m.onnx", weights())
    proto = onnx.load(path, load_external_data=False)
    assert ir.to_proto(ir.load(path)) == ir.to_proto(ir.from_proto(proto)) == proto
    tensor = ir.serde.deserialize_tensor(proto.graph.initializer[1], tmp_path)
    assert tensor.numpy()[0] == 1000


def test_absent_fields_of_a_tensor_read_as_empty():
    tensor = ir.from_proto(numpy_helper.from_array(np.zeros(1)))
    assert (tensor.name, tensor.doc_string) == ("", "")
    tensor.name = "t"
    assert tensor.raw.name == "t" and not tensor.raw.HasField("doc_string")


def test_errors():
    with pytest.raises(ir.serde.SerdeError, match="needs 8 bytes"):
        ir.from_proto(TensorProto(dims=[2], data_type=TensorProto.FLOAT, raw_data=b"1"))
    failing = ir.LazyTensor(lambda: 1 / 0, ir.DataType.FLOAT, ir.Shape([1]))
    with pytest.raises(ir.serde.SerdeError) as raised:
        ir.to_proto(failing)
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    for size in (1, 3):
        with pytest.raises(ir.serde.SerdeError, match="bytes"):
            ir.to_proto(ir.Tensor(np.zeros(size), shape=ir.Shape([2])))
    with pytest.raises(ir.serde.SerdeError, match="line 1"):
        ir.from_onnx_text("g (")


def test_text():
    expected = onnx.parser.parse_model(TEXT)
    model = ir.from_onnx_text(TEXT)
    assert_onnx_proto_equal(ir.to_proto(model), expected)
    bare = onnx.parser.parse_model(ir.to_onnx_text(model, exclude_initializers=True))
    assert not bare.graph.initializer and len(bare.graph.node) == 2
    assert_onnx_proto_equal(onnx.parser.parse_model(ir.to_onnx_text(model)), expected)

    tensor = ir.Tensor(np.array(True), name="c")
    assert ir.from_onnx_text(TEXT, [tensor]).graph.initializers["c"].const_value is tensor
    with pytest.raises(ValueError, match="nowhere"):
        ir.from_onnx_text(TEXT, [ir.Tensor(np.array(True), name="nowhere")])


def test_comparing_messages():
    left, right = onnx.parser.parse_model(TEXT), onnx.parser.parse_model(TEXT)
    right.opset_import.reverse()
    right.doc_string = ""
    for model in (left, right):
        model.graph.node[0].attribute[0].f = float("nan")
    assert_onnx_proto_equal(left, right)
    right.graph.value_info.add(name="w")
    assert_onnx_proto_equal(left, right, ignore_initializer_value_proto=True)
    right.graph.node[0].attribute[0].f = 1
    with pytest.raises(AssertionError, match=r"(?s)node\[0\].attribute\[0\].f: nan.*value_info"):
        assert_onnx_proto_equal(left, right)

"""Device configurations behave, and are saved, as in onnx_ir."""

import onnx_ir
import pytest

import onnxkit
import onnxkit.passes.common


def sharded(ir):
    x, w = ir.val("x", ir.DataType.FLOAT, ["N", 8]), ir.val("w", ir.DataType.FLOAT, [8, 4])
    node = ir.node("MatMul", [x, w], outputs=[ir.val("y")], name="n")
    graph = ir.Graph([x, w], node.outputs, nodes=[node], name="g", opset_imports={"": 21})
    model = ir.Model(graph, ir_version=11)
    mesh = model.add_device_configuration("mesh", device_names=["a", "b", "c", "d"])
    node.shard(x, configuration=mesh, axis=0, num_shards=2, device_indices=[0, 1])
    node.shard(x, configuration=mesh, axis=-1, num_shards=2, device_indices=[1, 2, 3])
    node.shard(node.outputs[0], configuration=mesh, axis=1, num_shards=4, pipeline_stage=1)
    node.set_pipeline_stage(model.add_device_configuration("line", num_devices=2), 0)
    return model, node, mesh


def add_group(ir, model, node, mesh):
    group = ir.IndexToDeviceGroupMapEntry(-1, (0, 1))
    spec = ir.ShardingSpec(node.inputs[1], (-1,), (group,))
    node.device_configurations = (ir.NodeDeviceConfiguration(mesh, (spec,)),)


@pytest.mark.parametrize(
    "edit",
    [
        add_group,
        lambda ir, model, node, mesh: setattr(node.inputs[0], "name", "renamed"),
        lambda ir, model, node, mesh: node.replace_input_with(0, node.inputs[1]),
        lambda ir, model, node, mesh: node.set_pipeline_stage(mesh, 3),
        lambda ir, model, node, mesh: model.remove_device_configuration("mesh", cascade=True),
        lambda ir, model, node, mesh: model.remove_device_configuration(mesh),
    ],
)
def test_edits_give_the_same_model(edit):
    def result(ir):
        model, node, mesh = sharded(ir)
        edit(ir, model, node, mesh)
        proto = ir.to_proto(model)
        assert ir.to_proto(model.clone()) == proto
        return proto.configuration, proto.graph.node[0].device_configurations

    assert result(onnxkit) == result(onnx_ir)


@pytest.mark.parametrize("ir", [onnxkit, onnx_ir])
def test_refusals_change_nothing(ir):
    model, node, mesh = sharded(ir)
    x, w = node.inputs
    before = ir.to_proto(model)
    for call in (
        lambda: node.shard(ir.val("other"), configuration=mesh, axis=0, num_shards=2),
        lambda: node.shard(x, configuration=mesh, axis=1, num_shards=2),
        lambda: node.shard(w, configuration=mesh, axis=2, num_shards=2),
        lambda: node.shard(w, configuration=mesh, axis=0, num_shards=0),
        lambda: node.shard(w, configuration=mesh, axis=0, num_shards=2, pipeline_stage=2),
        lambda: node.set_pipeline_stage(mesh, -1),
        lambda: model.add_device_configuration("mesh", num_devices=1),
        lambda: model.add_device_configuration("none"),
        lambda: model.add_device_configuration("odd", num_devices=2, device_names=["a"]),
        lambda: model.remove_device_configuration(ir.ModelConfiguration("mesh", 4)),
    ):
        with pytest.raises(ValueError):  # noqa: PT011 (the wording differs)
            call()
    assert ir.to_proto(model) == before


def test_copies_refer_to_their_own_values_and_configurations(tmp_path):
    original, _, _ = sharded(onnxkit)
    onnxkit.save(original, tmp_path / "model.onnx")
    loaded = onnxkit.load(tmp_path / "model.onnx")
    for model in (loaded, loaded.clone(), onnxkit.from_proto(onnxkit.to_proto(original))):
        node = model.graph[0]
        assert model.device_configurations == original.device_configurations
        assert node.device_configurations[0].configuration is model.device_configurations[0]
        (spec,) = node.sharding_of(model.graph.inputs[0])
        assert spec.device == (0, 1, 2, 3) and spec.sharded_dims[0].simple_shardings[0].dim == "N"


def test_a_value_without_a_name_cannot_be_sharded():
    node = onnxkit.node("Op", [])
    mesh = onnxkit.ModelConfiguration("mesh", 2)
    with pytest.raises(ValueError, match="needs a name"):
        node.shard(node.outputs[0], configuration=mesh, axis=0, num_shards=2)

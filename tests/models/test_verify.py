"""`onnxkit verify` on real models. Run with `make test-models`."""

import json

import onnx
import pytest
from onnx import numpy_helper

from corpus import NAMES

LAYER = "/layers.2/"
NOT_BY_VALUE = {"kokoro": "change in their last bit", "piper": "depends on the random"}


@pytest.mark.parametrize("name", NAMES)
def test_optimize_passes(onnxkit, original_of, tmp_path, name):
    original = original_of(name)
    # A voice that is made up has Kokoro speak for a long time.
    inputs = ["--inputs", original.folder / "inputs_0.npz"] if name == "kokoro" else []
    done = onnxkit("optimize", original.path, tmp_path / "o.onnx", "--verify", "--json", *inputs)
    report = json.loads(done.stdout)["verification"]
    outputs = [output for run in report["runs"] for output in run["outputs"]]
    print(name, max(output["largest_difference"] for output in outputs), report["not_compared"])
    assert report["same"] and not report["notes"]
    if name in NOT_BY_VALUE:
        assert any(NOT_BY_VALUE[name] in text for text in report["not_compared"])
    else:
        assert all(output["by_value"] for output in outputs)


def node_in_layer(model, op_type, part):
    return next(
        node for node in model.graph.node if node.op_type == op_type and LAYER + part in node.name
    )


def swap_operator(model):
    node = node_in_layer(model, "Sigmoid", "mlp")
    node.op_type = "Tanh"
    return node, None


def change_weight(model):
    """Its reader is a Transpose in the export, and the MatMul once that is folded."""
    weights = {each.name: each for each in model.graph.initializer}
    node = node_in_layer(model, "MatMul", "mlp/up_proj")
    if node.input[1] not in weights:
        node = node_in_layer(model, "Transpose", "mlp/up_proj")
    weight = weights[node.input[-1]]
    weight.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weight) * 1.01, weight.name))
    return node, weight.name if node.op_type == "Transpose" else None


def rename_values(model):
    names = {name for node in model.graph.node for name in node.output}
    names -= {output.name for output in model.graph.output}
    new = {name: f"v{index}" for index, name in enumerate(sorted(names))}
    for node in model.graph.node:
        for names in (node.input, node.output):
            names[:] = [new.get(name, name) for name in names]
    del model.graph.value_info[:]


@pytest.mark.parametrize("plant", [swap_operator, change_weight])
@pytest.mark.parametrize("copy", ["plain", "renamed", "optimized", "optimized and renamed"])
def test_a_planted_change_is_named(onnxkit, original_of, tmp_path, plant, copy):
    source, changed = original_of("llama_ts").path, tmp_path / "changed.onnx"
    if "optimized" in copy:
        onnxkit("optimize", source, changed)
    model = onnx.load(changed if "optimized" in copy else source)
    node, weight = plant(model)
    if "renamed" in copy:
        rename_values(model)
    onnx.save(model, changed)

    done = onnxkit("verify", source, changed, "--json", status=1)
    divergence = json.loads(done.stdout)["verification"]["divergence"]
    assert divergence["second_node"] == f"{node.op_type} node '{node.name}'"
    assert f"'{node.name}'" in divergence["first_node"]
    assert divergence["value"]["name"] == node.output[0]
    assert divergence["constant"] == weight

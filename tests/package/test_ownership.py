"""Identity, lifetime and memory, as Python sees them."""

import copy
import gc
import json
import pickle
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest

import onnxkit as ir

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/encoder.onnx"
MODEL = """<ir_version: 10, opset_import: ["" : 18]>
    g (float[N] x) => (float[N] b) <float[1] w = {1}, float[N] dead> {
      dead = Abs (x)
      a = Add (x, w)
      b = Elu <alpha = 2.0> (a) }"""


@pytest.fixture(autouse=True)
def nothing_outlives_the_test(live_objects):
    yield
    gc.collect()
    assert live_objects() == 0


def test_back_edges_are_strong():
    node = ir.from_onnx_text(MODEL).graph[-1]
    gc.collect()
    assert node.graph[-1] is node
    assert node.inputs[0].uses() == ((node, 0),)


def test_a_wrapper_keeps_its_class_and_state_while_only_native_code_holds_it():
    class Special(ir.Value):
        pass

    class Weights(ir.Tensor):
        pass

    class Operator(ir.Function):
        pass

    model = ir.from_onnx_text(MODEL)
    value = Special(name="v", const_value=Weights(np.ones(1)), shape=ir.Shape([1]))
    function = Operator("d", "F", graph=ir.Graph([], [], nodes=[]), attributes=[])
    objects = [value, value.const_value, value.shape, function]
    for each in objects:
        each.note = "kept"
    model.graph.register_initializer(value)
    model.functions[function.identifier()] = function
    watched = [weakref.ref(each) for each in objects]
    del value, function, objects, each
    gc.collect()

    value = model.graph.initializers["v"]
    found = [value, value.const_value, value.shape, model.functions["d", "F", ""]]
    assert [type(each) for each in found] == [Special, Weights, ir.Shape, Operator]
    assert all(
        each is ref() and each.note == "kept" for each, ref in zip(found, watched, strict=True)
    )


@pytest.mark.parametrize(
    "holder",
    [
        lambda model: model,
        lambda model: model.graph,
        lambda model: model.graph[0],
        lambda model: model.graph[-1].attributes["alpha"],
        lambda model: model.graph.initializers["w"].const_value,
        lambda model: model.graph.initializers["python"].const_value,
    ],
)
def test_a_cycle_through_meta_is_collected(holder):
    model = ir.from_onnx_text(MODEL)
    model.graph.register_initializer(ir.Value(name="python", const_value=ir.Tensor(np.ones(1))))
    loop = iter(model.graph)
    next(loop)
    holder(model).meta["cycle"] = model, loop
    watched = weakref.ref(model)
    del model, loop
    gc.collect()
    assert watched() is None


def test_a_cycle_in_a_large_graph_is_collected():
    nodes = [ir.Node("", "Op", []) for _ in range(1500)]
    graph = ir.Graph([], [], nodes=nodes).clone()
    last = [node.outputs[0] for node in graph][-1]
    last.meta["cycle"] = last
    watched = weakref.ref(last)
    del nodes, graph, last
    gc.collect()
    assert watched() is None


def test_a_subgraph_and_its_attribute_go_with_the_graph():
    model = ir.from_onnx_text(MODEL)
    inner = ir.Node("", "Neg", [model.graph.inputs[0]])
    branch = ir.AttrGraph("then_branch", ir.Graph([], inner.outputs, nodes=[inner]))
    model.graph.append(ir.Node("", "If", [], [branch]))
    del model, inner
    gc.collect()
    assert branch.value[0].inputs[0].graph[-1].attributes["then_branch"] is branch


def test_a_dropped_model_is_freed_without_the_collector(live_objects):
    gc.disable()
    try:
        model = ir.load(EXAMPLE)
        assert sum(len(value.uses()) for node in model.graph for value in node.outputs) > 0
        del model
        assert live_objects() == 0

        node = ir.load(EXAMPLE).graph[0]
        del node
        ir.load(EXAMPLE)
        assert live_objects() == 0
    finally:
        gc.enable()


@pytest.mark.parametrize("by_finalizer", [True, False])
def test_a_wrapper_that_is_brought_back_is_still_the_only_one(by_finalizer):
    revived = []

    class Phoenix(ir.Value):
        def __del__(self):
            revived.append(self)

    model = ir.from_onnx_text(MODEL)
    first = model.graph[0]
    last = Phoenix() if by_finalizer else ir.Value()
    model.graph.append(ir.Node("", "Op", [], outputs=[last]))
    if not by_finalizer:
        watched = weakref.ref(last)
        weakref.finalize(first, lambda: revived.append(watched()))
    del model, first, last
    gc.collect()
    [value] = revived
    assert value.producer().outputs[0] is value if by_finalizer else value is None
    revived.clear()


def test_a_small_model_can_be_written_over_its_own_file(tmp_path):
    path = tmp_path / "model.onnx"
    path.write_bytes(EXAMPLE.read_bytes())
    model, dependent = ir.load(path), ir.load(path, copy_up_to=0)
    with path.open("wb") as file:
        with pytest.raises(Exception, match="changed while"):
            ir.to_proto(dependent)
        ir.save(model, file)
    assert path.read_bytes() == EXAMPLE.read_bytes()


def test_a_node_that_was_loaded_without_a_name_has_the_empty_one():
    graph = ir.from_onnx_text(MODEL).graph
    graph.sort()
    assert [node.name for node in graph] == ["", "", ""]
    assert not ir.to_proto(graph[0]).HasField("name")
    graph[0].name = None
    assert graph[0].name is None


def test_a_pass_spares_what_python_has_seen():
    model = ir.from_onnx_text(MODEL)
    dead = model.graph[0].outputs[0]
    ir.optimize(model)
    assert (dead.name, dead.graph, dead.producer().inputs) == ("dead", None, (None,))


def test_a_long_chain_is_torn_down(live_objects):
    value = ir.Value()
    for _ in range(100_000):
        value = ir.Node("", "Relu", [value]).outputs[0]
    assert live_objects() == 200_001


LOAD_AND_DROP = """
import resource, sys
import onnxkit as ir

def resident():
    return int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()

for index in range(1100):
    if index == 100:
        start = resident()
    model = ir.load(sys.argv[1])
    for node in model.graph:
        node.meta["cycle" if index % 2 else "plain"] = model if index % 2 else 1
        node.inputs, node.outputs[0].shape
print(resident() - start)
"""


@pytest.mark.release_build
def test_loading_and_dropping_keeps_memory_flat():
    growth = subprocess.check_output([sys.executable, "-c", LOAD_AND_DROP, EXAMPLE], text=True)
    # To keep the thousand models would take over 100 MB.
    assert int(growth) < 5_000_000


def test_views_are_live_and_their_copies_are_not():
    graph = ir.from_onnx_text(MODEL).graph
    views = [
        graph.inputs,
        graph.outputs,
        graph.initializers,
        graph.opset_imports,
        graph[-1].attributes,
    ]
    snapshots = [copy.copy(view) for view in views]
    for view in (
        graph.inputs,
        graph.outputs,
        graph.initializers,
        graph.opset_imports,
        graph[-1].attributes,
    ):
        view.clear()
    assert [len(view) for view in views] == [0] * 5
    assert [len(snapshot) for snapshot in snapshots] == [1] * 5


def test_metadata_is_a_dict_to_other_libraries():
    props = ir.Value(metadata_props={"k": "v"}).metadata_props
    props["\udcff"] = "é"
    expected = {"k": "v", "\udcff": "é"}
    assert isinstance(props, dict)
    assert json.loads(json.dumps(props)) == dict(props) == {**props} == props == expected
    assert pickle.loads(pickle.dumps(props)) == expected
    with pytest.raises(TypeError):
        props["number"] = 1


def test_a_deep_copy_points_into_itself():
    model = ir.from_onnx_text(MODEL)
    model.graph[0].meta["peer"] = [model.graph[1]]
    model.graph[0].version = 18
    twin = copy.deepcopy(model)
    assert twin.graph[0].meta["peer"][0] is twin.graph[1] is not model.graph[1]
    assert twin.graph[0].version == 18
    assert model.clone().graph[0].meta["peer"] is model.graph[0].meta["peer"]


def test_a_float_stays_a_double_and_no_name_is_not_the_empty_one():
    assert ir.AttrFloat32("a", 0.1).value == 0.1
    assert (ir.Value().name, ir.Value(name="").name) == (None, "")

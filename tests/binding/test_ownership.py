"""The ownership design, as Python sees it through a small nanobind module."""

import gc
import weakref

import pytest
import trial

MODEL = "g (float x) => () { a = Relu (x)  b = Neg (a) }"


@pytest.fixture(autouse=True)
def nothing_outlives_the_test():
    gc.collect()
    before = trial.live_objects()
    yield
    gc.collect()
    assert trial.live_objects() == before


def test_back_edges_are_strong():
    node = trial.parse(MODEL).graph().last()
    gc.collect()
    assert node.graph().last() is node
    assert node.input().readers() == [node]


def test_a_wrapper_keeps_its_identity_and_state_while_only_native_code_holds_it():
    class Special(trial.Value):
        pass

    class Weights(trial.Tensor):
        pass

    model = trial.parse(MODEL)
    value, tensor = Special(), Weights()
    value.note = tensor.note = "kept"
    value.set_constant(tensor)
    model.graph().append(trial.Node(value))
    watched = weakref.ref(value)
    del value, tensor
    gc.collect()

    found = model.graph().last().input()
    assert found is watched()
    assert (type(found), found.note) == (Special, "kept")
    assert (type(found.constant()), found.constant().note) == (Weights, "kept")


def test_cycles_through_native_references_are_collected():
    model = trial.parse(MODEL)
    value, tensor = model.graph().last().output(), trial.Tensor()
    value.set_constant(tensor)
    value.meta = {"model": model}
    tensor.meta = {"value": value}
    watched = weakref.ref(model)
    del model, value, tensor
    gc.collect()
    assert watched() is None


def test_a_dropped_model_is_freed_without_the_collector():
    before = trial.live_objects()
    gc.disable()
    try:
        model = trial.parse(MODEL)
        model.graph().last().input().note = 1
        del model
        assert trial.live_objects() == before

        node = trial.parse(MODEL).graph().last()
        del node
        trial.parse(MODEL)
        assert trial.live_objects() == before
    finally:
        gc.enable()


def test_erase_spares_what_python_has_seen():
    graph = trial.parse(MODEL).graph()
    node = graph.last()
    graph.erase_last()
    assert (node.graph(), node.input()) == (None, None)
    assert node.output().producer() is node


def test_a_long_chain_is_torn_down():
    before = trial.live_objects()
    value = trial.Value()
    for _ in range(200_000):
        value = trial.Node(value).output()
    assert trial.live_objects() == before + 400_001


def test_misuse_raises():
    value = trial.Value()
    with pytest.raises(TypeError):
        value.__init__()
    with pytest.raises(TypeError):
        trial.Value.__new__(trial.Value).producer()
    with pytest.raises(TypeError):
        trial.Node.graph(value)

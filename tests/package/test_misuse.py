"""No sequence of calls crashes the interpreter."""

import contextlib
import gc
import io
import os
import random
import signal
import warnings

import numpy as np
import pytest

import onnxkit as ir
from onnxkit.passes import common

MODEL = """<ir_version: 10, opset_import: ["" : 18, "f" : 1]>
    g (bool c, float[N] x) => (float[N] y)
    <float[1] w = {1}, float[1] v = {1}, string[1] s = {"a"}> {
      k = Constant <value = float[1] {2}> ()
      i = Identity (x)
      h = f.F <alpha = 0.5> (i)
      y = If (c) <then_branch = a () => (float[N] r) { r = Sum (h, w, k) },
                  else_branch = b () => (float[N] q) { q = Sum (h, v) }> }
    <domain: "f", opset_import: ["" : 18]>
    F <alpha> (i) => (o) { o = Elu <alpha: float = @alpha> (i) }"""
CLASSES = [
    ir.Value,
    ir.Node,
    ir.Graph,
    ir.Function,
    ir.Model,
    ir.Attr,
    ir.Shape,
    ir.TensorType,
    ir.SequenceType,
    ir.StringTensor,
]
PASSES = [
    common.InlinePass,
    common.IdentityEliminationPass,
    common.CommonSubexpressionEliminationPass,
    common.DeduplicateInitializersPass,
    common.LiftConstantsToInitializersPass,
    common.LiftSubgraphInitializersToMainGraphPass,
    common.RemoveUnusedNodesPass,
    common.NameFixPass,
    common.OutputFixPass,
    common.TopologicalSortPass,
    common.RemoveUnusedFunctionsPass,
]
SEEDS = int(os.environ.get("ONNXKIT_RANDOM_CALLS", "150"))


class Monkey:
    """Calls anything on anything with anything, and rewires models in ways that make no sense."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.model = ir.from_onnx_text(MODEL)
        self.pool = [
            None,
            0,
            1,
            -1,
            3,
            True,
            "",
            "w",
            "\udc80",
            b"\xff",
            (),
            0.5,
            ir.AttributeType.GRAPH,
            ir.Tensor(np.ones(1, np.float32)),
        ]
        self.pool += [cls.__new__(cls) for cls in CLASSES]
        self.succeeded = 0

    def any(self, cls=object):
        model = self.model
        graphs = [*model.graphs(), *(function.graph for function in model.functions.values())]
        nodes = [node for graph in graphs for node in graph]
        values = [v for node in nodes for v in (*node.inputs, *node.outputs)]
        attrs = [attr for node in nodes for attr in node.attributes.values()]
        choices = [model, *model.functions.values(), *graphs, *nodes, *values, *attrs, *self.pool]
        return self.rng.choice([each for each in choices if isinstance(each, cls)])

    def argument(self):
        item = self.any()
        return [item, self.any(type(item))] if self.rng.random() < 0.2 else item

    def call_anything(self):
        target = self.any()
        if not type(target).__module__.startswith("onnxkit") or isinstance(target, int):
            target = self.rng.choice(CLASSES)
        names = [name for name in dir(target) if not name.startswith("_")]
        name = self.rng.choice(
            [*names, "__init__", "__str__", "__iter__", "__next__", "__setitem__", "__delitem__"]
        )
        if self.rng.random() < 0.2 and not isinstance(target, type) and not name.startswith("_"):
            return setattr(target, name, self.argument())
        member = getattr(target, name)
        if isinstance(target, type):
            return (
                member(*(self.argument() for _ in range(self.rng.randint(1, 2))))
                if callable(member)
                else None
            )
        return (
            member(*(self.argument() for _ in range(self.rng.randrange(3))))
            if callable(member)
            else member
        )

    def rewire(self):
        node, graph, value = self.any(ir.Node), self.any(ir.Graph), self.any(ir.Value)
        return self.rng.choice(
            [
                lambda: node.replace_input_with(0, value),
                lambda: node.attributes.add(ir.AttrGraph("body", graph)),
                lambda: node.attributes.add(self.any(ir.Attr)),
                lambda: setattr(node, "graph", self.rng.choice([graph, None])),
                lambda: setattr(
                    node, "op_type", self.rng.choice(["Identity", "Constant", "If", "F"])
                ),
                lambda: graph.outputs.append(value),
                lambda: graph.initializers.add(value),
                lambda: value.replace_all_uses_with(self.any(ir.Value), True),
                lambda: setattr(self.model, "graph", graph),
            ]
        )()

    def run_native_code(self):
        return self.rng.choice(
            [
                lambda: self.rng.choice(PASSES)()(self.model),
                lambda: ir.optimize(self.model),
                lambda: ir.check(self.model),
                lambda: ir.infer_shapes(self.model),
                lambda: ir.to_onnx_text(self.model),
                lambda: ir.to_proto(self.any()),
                self.model.clone,
                lambda: gc.collect(0),
            ]
        )()

    def step(self):
        action = self.rng.choices(
            [self.call_anything, self.rewire, self.run_native_code], [6, 1, 1]
        )[0]
        with contextlib.suppress(Exception):
            self.pool.append(action())
            self.succeeded += 1


def test_random_calls(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    succeeded = 0
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for seed in range(SEEDS):
            monkey = Monkey(seed)
            for _ in range(200):
                monkey.step()
            succeeded += monkey.succeeded
    assert succeeded > 20 * SEEDS


def test_an_object_is_initialized_exactly_once():
    value = ir.Value()
    with pytest.raises(TypeError, match="only once"):
        value.__init__()
    with pytest.raises(TypeError, match="before its __init__"):
        ir.Node("", "Relu", [ir.Value.__new__(ir.Value)])


def test_the_class_does_not_decide_what_it_is():
    class Both(ir.Value, ir.Node):
        pass

    with pytest.raises(TypeError, match="expected a Node"):
        _ = Both().inputs


def test_a_model_cannot_be_edited_from_inside_its_own_save(tmp_path):
    model = ir.from_onnx_text(MODEL)

    def make():
        model.graph.initializers.clear()

    lazy = ir.LazyTensor(make, ir.DataType.FLOAT, ir.Shape([1]))
    model.graph.initializers["w"].const_value = lazy
    with pytest.raises(RuntimeError, match="cannot be changed"):
        ir.save(model, tmp_path / "model.onnx")
    assert len(model.graph.initializers) == 3
    assert list(tmp_path.iterdir()) == []
    model.graph.initializers.clear()


def test_a_finalizer_may_edit_the_graph_that_released_it():
    model = ir.from_onnx_text(MODEL)
    node = model.graph[0]

    class Meddler(ir.Attr):
        def __del__(self):
            node.attributes.clear()
            for index in range(20):
                node.attributes.add(ir.AttrInt64(str(index), index))

    node.attributes.add(Meddler("value", ir.AttributeType.INT, 1))
    node.attributes.add(ir.AttrInt64("value", 2))
    assert len(node.attributes) == 20


def test_a_signal_interrupts_a_long_load(tmp_path):
    value = ir.Value(name="x")
    graph = ir.Graph(
        [value],
        [],
        nodes=[ir.Node("", "Relu", [value], doc_string="d" * 2000) for _ in range(30_000)],
    )
    ir.save(ir.Model(graph, ir_version=10), tmp_path / "model.onnx")
    alive = []

    def interrupt(*_):
        alive.append(ir._native.live_object_count())
        raise KeyboardInterrupt

    before = ir._native.live_object_count()
    previous = signal.signal(signal.SIGALRM, interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):  # noqa: PT012 (the timer may fire at once)
            signal.setitimer(signal.ITIMER_REAL, 0.002)
            ir.load(tmp_path / "model.onnx")
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert alive[0] - before < 60_000  # Before the whole graph existed.

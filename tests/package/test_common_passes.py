"""The built-in passes do what onnx_ir's do, and mix with passes written in Python."""

import fnmatch
from pathlib import Path

import numpy as np
import onnx
import onnx_ir
import onnx_ir.passes.common
import pytest

import onnxkit
from check_cases import evaluate, load_case, make_feeds
from onnxkit import passes
from onnxkit.passes import common
from rule_testing import assert_same

TRAPS = sorted((Path(__file__).parents[1] / "traps/cases").glob("*.onnxtxt"))
HEADER = '<ir_version: 10, opset_import: ["" : 21, "local" : 1, "spare" : 1]>'
UNTIDY = f"""{HEADER}
g (float[2] x, bool c, float[2] d) => (float[2] y, float[2] z, float[2] x)
<float[2] v = {{1, 2}}, float[2] w = {{1, 2}}, float[2] d = {{5, 6}}, float idle = {{0}}> {{
  k = Constant<value = float[16] {{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}}>()
  s = ReduceSum(k)
  a = Add(x, v)
  b = Add(x, v)
  i = Identity(b)
  unused = Exp(w)
  f = local.Outer<alpha = 0.5>(i)
  y = If(c) <then_branch = t () => (float[2] p) <float[2] u = {{7, 8}}> {{ p = Sum(a, u, s) }},
             else_branch = e () => (float[2] q) {{ q = local.Inner(f) }}>
  z = Sum(f, w, d)
}}
<domain: "local", opset_import: ["" : 21, "local" : 1]>
Outer<alpha>(in) => (out) {{ m = local.Inner(in) out = LeakyRelu<alpha: float = @alpha>(m) }}
<domain: "local", opset_import: ["" : 21]>
Inner(in) => (out) {{ out = Softmax(in) }}
<domain: "local", opset_import: ["" : 21]>
Idle(in) => (out) {{ out = Neg(in) }}
"""
NAMES = onnx_ir.passes.common.__all__

# The models for which a pass does not give what onnx_ir's does.
DIFFERENT = {
    # onnx_ir adds inputs to subgraphs too, which their nodes then do not supply.
    "AddInitializersToInputsPass": ["untidy", "if_inline_name_collision", "test_flexattention_*"],
    # A second Identity reads the original value, and not the first Identity.
    "CommonSubexpressionEliminationPass": ["duplicate_outputs"],
    # onnx_ir adds `training_mode = 0`, which is the default.
    "RemoveUnusedNodesPass": ["batchnorm_grouped_conv_transpose", "batchnorm_shared_weights"],
    # onnx_ir takes the default of an input for a constant, gives shapes in a branch that cannot
    # run, and says that a sequence to which a loop adds vectors holds only scalars.
    "ShapeInferencePass": [
        "fold_overridable_initializer",
        "test_affine_grid_3d_*",
        "test_loop1[36]_seq*",
    ],
}


def untidy():
    proto = onnx.parser.parse_model(UNTIDY)
    proto.graph.node[0].doc_string = "note"
    proto.graph.node[0].metadata_props.add(key="k", value="v")
    return proto


def outline(model):
    """A model's structure. Values are numbered, since the names that passes make up differ."""
    numbers = {}

    def number(value):
        return None if value is None or not value.name else numbers.setdefault(value, len(numbers))

    def content(attr):
        if attr.is_ref() or attr.type.name not in ("GRAPH", "TENSOR"):
            return str(attr)
        return graph(attr.value) if attr.type.name == "GRAPH" else attr.value.numpy().tobytes()

    def node(each):
        attrs = [(name, content(attr)) for name, attr in sorted(each.attributes.items())]
        edges = [list(map(number, values)) for values in (each.inputs, each.outputs)]
        return each.op_identifier(), edges, attrs, each.doc_string, dict(each.metadata_props)

    def graph(each):
        inputs, nodes = list(map(number, each.inputs)), list(map(node, each))
        weights = sorted(numbers.get(value, -1) for value in each.initializers.values())
        return inputs, nodes, list(map(number, each.outputs)), weights, dict(each.opset_imports)

    interface = [value.name for value in (*model.graph.inputs, *model.graph.outputs)]
    return interface, graph(model.graph), {k: graph(f.graph) for k, f in model.functions.items()}


def run_both(name, proto):
    for ir in (onnxkit, onnx_ir):
        model = ir.from_proto(onnx.load_from_string(proto.SerializeToString()))
        result = getattr(ir.passes.common, name)()(model)
        yield result.model


def facts(model):
    """The types, the ranks and the sizes that are numbers. The names made up for others differ."""
    found = set()
    for number, value in enumerate(v for node in model.graph.all_nodes() for v in node.outputs):
        if value.type is not None:
            found.add((number, "type", str(value.type)))
        if value.shape is not None:
            found.add((number, "rank", len(value.shape)))
            found.update((number, i, n) for i, n in enumerate(value.shape) if isinstance(n, int))
    return found


def agree(name, proto):
    ours, theirs = run_both(name, proto)
    knows_as_much = name != "ShapeInferencePass" or facts(ours) >= facts(theirs)
    return knows_as_much and outline(ours) == outline(theirs)


@pytest.fixture(scope="module")
def models(operator_cases):
    found = {"untidy": untidy(), **{path.stem: load_case(path).model for path in TRAPS}}
    expanded = [case for case in operator_cases if "_expanded" in case.name][::12]
    nested = [
        c for c in operator_cases if any(a.g.node for n in c.model.graph.node for a in n.attribute)
    ]
    return found | {case.name: case.model for case in (*expanded, *nested)}


@pytest.mark.parametrize("name", NAMES)
def test_a_pass_gives_the_graph_that_onnx_ir_does(name, models):
    different = {title for title, proto in models.items() if not agree(name, proto)}
    known = [set(fnmatch.filter(different, pattern)) for pattern in DIFFERENT.get(name, ())]
    assert all(known) and different == set().union(*known)


@pytest.mark.parametrize("name", NAMES)
def test_a_pass_says_whether_it_changed_the_model(name):
    model = onnxkit.from_proto(untidy())
    for _ in range(2):
        before = onnxkit.to_proto(model)
        assert getattr(common, name)()(model).modified == (onnxkit.to_proto(model) != before)


@pytest.mark.parametrize("path", TRAPS, ids=lambda path: path.stem)
def test_optimize_keeps_the_results(path, tmp_path):
    case = load_case(path)
    onnx.save(case.model, tmp_path / "before.onnx")
    result = onnxkit.optimize(onnxkit.load(tmp_path / "before.onnx"))
    onnxkit.save(result.model, tmp_path / "after.onnx")
    feeds = list(make_feeds(case))
    wanted, gotten = (evaluate(tmp_path / f"{name}.onnx", feeds) for name in ("before", "after"))
    for want, got in zip(wanted, gotten, strict=True):
        if case.random:
            assert list(map(np.shape, got)) == list(map(np.shape, want))
        else:
            assert_same(got, want)


def test_optimize_takes_names_and_reports_on_each_pass():
    model = onnxkit.from_proto(untidy())
    with pytest.raises(ValueError, match="did you mean"):
        onnxkit.optimize(model, passes=["remove-unused-nodes", "lift-constant"])
    result = onnxkit.optimize(model, passes=["remove-unused-nodes"])
    assert [(s.name, s.runs, s.changes) for s in result.statistics] == [
        ("remove-unused-nodes", 2, 1)
    ]
    assert onnxkit.optimize(model, skip=["inline-functions"]).modified and len(model.functions) == 2
    assert onnxkit.optimize(model).model is model and not model.functions
    assert not onnxkit.optimize(model).modified


@pytest.mark.parametrize(
    ("call", "kept"),
    [
        ("y, i = MaxPool<kernel_shape = [2, 2]>(x)", 1),
        ("y, k, v, qk = Attention(x, x, x)", 1),
        ("y, k, v, qk = Attention(x, x, x, , x, x)", 3),
        ("a, y, v, qk = Attention(x, x, x)", 3),
    ],
)
def test_outputs_that_select_a_kernel_go_only_by_the_named_pass(call, kept):
    model = onnxkit.from_onnx_text(
        '<ir_version: 11, opset_import: ["" : 23]> '
        f"g (float[1, 2, 4, 4] x) => (float[?, ?, ?, ?] y) {{ {call} }}"
    )
    assert not onnxkit.optimize(model, passes=["remove-unused-nodes"]).modified
    assert common.RemoveUnusedNodesPass()(model).modified
    assert len(model.graph[0].outputs) == kept


def test_inlining_asks_counts_and_carries_notes():
    def inline(ir):
        model = ir.from_proto(untidy())
        inner = model.functions["local", "Inner", ""][0]
        inner.version, inner.meta["note"], inner.outputs[0].meta["note"] = 13, 1, 2
        result = ir.passes.common.InlinePass(lambda function: function.name == "Inner")(model)
        copy = model.functions["local", "Outer", ""][0]
        notes = copy.version, dict(copy.meta), dict(copy.outputs[0].meta)
        return outline(model), result.id_count, notes

    assert inline(onnxkit) == inline(onnx_ir)


def test_a_lifted_constant_keeps_its_notes_and_its_python_tensor():
    tensor = onnxkit.tensor(np.ones(16, np.float32))
    constant = onnxkit.node("Constant", [], {"value": tensor}, outputs=[onnxkit.val("k")])
    constant.outputs[0].meta["note"] = 1
    reader = onnxkit.node("Neg", constant.outputs)
    graph = onnxkit.Graph([], reader.outputs, nodes=[constant, reader], opset_imports={"": 21})
    common.LiftConstantsToInitializersPass()(onnxkit.Model(graph, ir_version=10))
    lifted = graph.initializers["k"]
    assert lifted.const_value is tensor and lifted.meta["note"] == 1 and constant.graph is None


def test_names_come_from_the_generator():
    class ByOperator(common.naming.SimpleNameGenerator):
        def generate_node_name(self, node):
            return node.op_type

    model = onnxkit.from_proto(untidy())
    for node in model.graph:
        node.name = None
    model.graph[3].outputs[0].name = "a"
    common.NameFixPass(ByOperator())(model)
    assert [(n.name, n.outputs[0].name) for n in model.graph[2:4]] == [
        ("Add", "a"),
        ("Add_1", "a_1"),
    ]


def test_exceptions_pass_through_and_leave_the_model_editable():
    def fail(*_):
        raise KeyError("mine")

    model = onnxkit.from_proto(untidy())
    weight = model.graph.initializers["v"]
    weight.const_value = onnxkit.LazyTensor(fail, weight.dtype, weight.shape)
    for run in (common.InlinePass(fail), common.DeduplicateInitializersPass(), onnxkit.optimize):
        with pytest.raises(KeyError, match="mine"):
            run(model)
    model.graph.name = "edited"


def test_a_callback_cannot_edit_the_model():
    model = onnxkit.from_proto(untidy())
    for edit in (
        lambda function: function.remove(function[0]),
        lambda _: model.functions.clear(),
        lambda _: onnxkit.optimize(model),
    ):
        with pytest.raises(RuntimeError):
            common.InlinePass(edit)(model)
    assert outline(model) == outline(onnxkit.from_proto(untidy()))


@pytest.mark.parametrize("ir", [onnxkit, onnx_ir])
def test_cycles_are_refused(ir):
    model = ir.from_proto(untidy())
    model.graph[2].replace_input_with(0, model.graph[2].outputs[0])
    with pytest.raises(ValueError, match="cycle"):
        ir.passes.common.TopologicalSortPass()(model)
    call = model.functions["local", "Outer", ""][0]
    call.op_type = "Outer"
    with pytest.raises(ir.passes.PreconditionError):
        ir.passes.common.InlinePass()(model)


def test_checking_and_inference_read_no_large_weight():
    model = onnxkit.from_proto(untidy())
    large = onnxkit.LazyTensor(pytest.fail, onnxkit.DataType.FLOAT, onnxkit.Shape([500, 2]))
    model.graph.register_initializer(onnxkit.Value(name="large", const_value=large))
    node = onnxkit.node("Transpose", [model.graph.initializers["large"]], graph=model.graph)
    assert not common.CheckerPass(full_check=True)(model).modified
    assert common.ShapeInferencePass()(model).modified and node.outputs[0].shape == [2, 500]

    node.attributes.add(onnxkit.AttrInt64s("perm", [5, 0]))
    before = outline(model)
    with pytest.raises(onnx.shape_inference.InferenceError):
        common.CheckerPass(full_check=True)(model)
    assert not common.ShapeInferencePass()(model).modified and outline(model) == before


@pytest.mark.parametrize("ir", [onnxkit, onnx_ir])
def test_a_manager_repeats_python_and_native_passes(ir):
    class DropLastOutput(ir.passes.common.RemoveUnusedNodesPass):
        def call(self, model):
            if len(model.graph.outputs) > 1:
                model.graph.outputs.pop()
            sizes.append(len(model.graph))
            return super().call(model)

    sizes, model = [], ir.from_proto(untidy())
    manager = ir.passes.PassManager([DropLastOutput(), ir.passes.common.CheckerPass()], steps=9)
    result = ir.passes.functionalize(manager)(model)
    assert sizes == [9, 8, 7] and result.modified
    assert (len(model.graph), len(result.model.graph)) == (9, 7)


@pytest.mark.parametrize(
    ("members", "error"),
    [
        ({"requires": lambda self, model: 1 / 0}, passes.PreconditionError),
        ({"ensures": lambda self, model: 1 / 0}, passes.PostconditionError),
        ({"call": lambda self, model: 1 / 0}, ZeroDivisionError),
        ({"call": lambda self, model: model}, TypeError),
        ({"call": lambda self, model: passes.PassResult(model.clone(), True)}, passes.PassError),
    ],
)
def test_a_broken_pass_is_reported(members, error):
    broken = type("Broken", (common.RemoveUnusedNodesPass,), members)()
    with pytest.raises(error):
        broken(onnxkit.from_proto(untidy()))
    with pytest.raises(passes.PassError, match="Broken") as caught:
        passes.Sequential(broken)(onnxkit.from_proto(untidy()))
    assert isinstance(caught.value.__cause__, error)


def test_optimize_takes_the_rewriters_options_and_gives_its_report():
    text = """<ir_version: 10, opset_import: ["" : 18]>
        g (float[1] x) => (float[?] y) <int64[1] n = {500}> {
          c = ConstantOfShape(n)  e = Exp(c)  y = Concat<axis = 0>(e, x) }"""

    def report(**options):
        return onnxkit.optimize(onnxkit.from_onnx_text(text), **options).rewrite

    assert report() == onnxkit.RewriteReport({"fold-constants": 2}, (), False, None, None)
    assert report(max_rewrites=1).last_rule == "fold-constants"
    assert report(skip=["fold-constants"]).rules == {}
    [left] = report(fold_limit=100).unfolded
    assert "ConstantOfShape" in left.node and "limit is 100" in left.reason
    with pytest.raises(ValueError, match="no rule named 'nothing'"):
        report(enable=["nothing"])

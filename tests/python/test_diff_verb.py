"""`onnxkit diff`."""

import json
import random

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import diff_models as models
from diff_models import disguised, model_of

SEEDS = range(12)


@pytest.fixture
def diff(onnxkit, tmp_path):
    def diff(a, b, *options):
        paths = [tmp_path / "a.onnx", tmp_path / "b.onnx"]
        for model, path in zip((a, b), paths, strict=True):
            onnx.save(model, path)
        done = onnxkit("diff", *paths, "--json", *options, status=(0, 1))
        report = json.loads(done.stdout)
        assert report["same"] == (done.returncode == 0)
        return report

    return diff


def nodes_of(report):
    return [(node["change"], (node["a"] or node["b"])["op"]) for node in report["nodes"]]


def triples(entries):
    return [(entry["what"], entry["a"], entry["b"]) for entry in entries]


def parse(graph, opset=18, ir_version=9):
    imports = f'["" : {opset}, "local" : 1]'
    return onnx.parser.parse_model(f"<ir_version: {ir_version}, opset_import: {imports}>\n{graph}")


def unary(body, **header):
    return parse(f"g (float[2] x) => (float[2] y) {body}", **header)


@pytest.mark.parametrize("family", models.FAMILIES)
def test_names_and_order_are_no_change(diff, family):
    for seed in SEEDS:
        rng = random.Random(seed)
        model = family(rng)
        report = diff(model, disguised(model, rng))
        assert report["same"], seed
        assert report["same_nodes"] == sum(len(g.node) for g in models.graphs_of(model.graph))


@pytest.mark.parametrize("mutate", models.MUTATIONS)
@pytest.mark.parametrize("family", models.FAMILIES)
def test_one_change_is_listed_alone(diff, family, mutate):
    for seed in SEEDS:
        rng = random.Random(seed)
        model, edited = family(rng), family(random.Random(seed))
        nodes, weights = mutate(edited, rng)
        report = diff(model, disguised(edited, rng))
        assert (nodes_of(report), len(report["weights"])) == (nodes, weights), seed
        assert not report["same"] and not report["signature"] and not report["properties"], seed


def test_changes_far_apart_leave_the_blocks_between_alone(diff):
    for seed in SEEDS:
        model, edited = (models.blocks(random.Random(seed), 40) for _ in range(2))
        for index in (30, 150, 290):
            node = edited.graph.node[index + seed]
            edited.graph.node.append(helper.make_node("Abs", node.input[:1], [f"new{index}"]))
            node.input[0] = f"new{index}"
        report = diff(model, disguised(edited, random.Random(seed)))
        assert (nodes_of(report), report["weights"]) == ([("added", "Abs")] * 3, []), seed


def test_a_long_chain_needs_no_recursion(diff):
    nodes = [helper.make_node("Relu", [f"v{i}"], [f"v{i + 1}"]) for i in range(30_000)]
    model = model_of(nodes, ["v30000"], inputs=["v0"])
    nodes[9_000].op_type = nodes[21_000].op_type = "Tanh"
    report = diff(model, model_of(nodes, ["v30000"], inputs=["v0"]))
    assert [node["a"]["name"] for node in report["nodes"]] == ["v9001", "v21001"]


def test_swapped_weights_and_swapped_branches(diff):
    def model(w=1, v=2, operands="p, q"):
        return unary(f"""<float w = {{{w}}}, float v = {{{v}}}, float c = {{3}}, float d = {{4}}> {{
            a = Mul(x, w)  b = Mul(x, v)  p = Add(a, c)  q = Add(b, d)  y = Sub({operands}) }}""")

    report = diff(model(), model(w=2, v=1))
    assert [weight["a"]["name"] for weight in report["weights"]] == ["w", "v"]
    assert not report["nodes"]
    report = diff(model(), model(operands="q, p"))
    (node,) = report["nodes"]
    assert triples(node["details"]) == [("input 0", "p", "q"), ("input 1", "q", "p")]
    assert not report["weights"]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("p, q = Split(x)  y = Sub(p, q)", "q, p = Split(x)  y = Sub(p, q)"),
        ("p = Relu(x)  y = Add(p, p)", "p = Relu(x)  q = Relu(x)  y = Add(p, q)"),
        ("p = Neg(x) q = Neg(x) y = Sum(p, p, q)", "p = Neg(x) q = Neg(x) y = Sum(p, q, q)"),
        ("y = Clip(x, x)", 'y = Clip(x, "", x)'),
        ("y = Relu(x)", "y = local.Relu(x)"),
        ("y = Relu(missing)", "y = Relu(absent)"),
        ("y = local.F<a = 1>(x)", "y = local.F<a = 1.0>(x)"),
        ("y = local.F<a = 0.0>(x)", "y = local.F<a = -0.0>(x)"),
        ('y = local.F<a = ["b", "c"]>(x)', r'y = local.F<a = ["b\",\"c"]>(x)'),
        ("y = Constant<value = float[1] {1}>()", "y = Constant<value = float[1] {2}>()"),
        ("p = Add(x, q) q = Neg(p) y = Abs(q)", "p = Add(x, p) q = Neg(p) y = Abs(q)"),
    ],
)
def test_lookalikes_differ(diff, a, b):
    a, b = unary(f"{{ {a} }}"), unary(f"{{ {b} }}")
    assert not diff(a, b)["same"] and not diff(b, a)["same"]
    assert diff(a, disguised(a, random.Random(0)))["same"]


def test_defaults_follow_the_opset(diff):
    plain = "{ y = Softmax(x) }"
    assert diff(unary(plain), unary("{ y = Softmax<axis = -1>(x) }"))["same"]
    assert diff(unary("{ y = Clip(x) }"), unary('{ y = Clip(x, "", "") }'))["same"]
    report = diff(unary(plain, opset=11, ir_version=7), unary(plain))
    assert triples(report["properties"]) == [
        ("IR version", "7", "9"),
        ("opset ai.onnx", "11", "18"),
    ]
    assert triples(report["nodes"][0]["details"]) == [("attribute axis", "1", "-1")]
    reshape = "{ y = Reshape(x, x) }"
    assert not diff(unary(reshape, opset=13), unary(reshape))["nodes"]


def test_interface(diff):
    model = parse("g (float[N] a, float[2] b) => (float[2] y) { y = Sub(a, b) }")
    for text, expected in {
        "(float[2] b, float[N] a) => (float[2] y) { y = Sub(a, b) }": [
            ("order of inputs", "a, b", "b, a")
        ],
        "(float[N] c, float[2] b) => (float[2] z) { z = Sub(c, b) }": [
            ("name of input a", "a", "c"),
            ("name of output y", "y", "z"),
        ],
        "(double[3] a, float[2] b) => (float[2] y, float[2] b) { y = Sub(a, b) }": [
            ("input a", "float[N]", "double[3]"),
            ("output b", None, "float[2]"),
        ],
    }.items():
        report = diff(model, parse("g " + text))
        assert (triples(report["signature"]), report["nodes"]) == (expected, [])


def test_initializers_as_inputs(diff):
    def model(name, ir_version):
        weight = numpy_helper.from_array(np.ones((2, 2), np.float32), name)
        node = helper.make_node("Add", ["x", name], ["y"])
        return model_of([node], ["y"], [weight], ["x", name], 8, ir_version)

    assert diff(model("w", 3), model("v", 3))["same"]
    report = diff(model("w", 4), model("v", 4))
    assert triples(report["signature"]) == [("name of input w", "w", "v")]


def test_functions(diff):
    def model(call="", default=2.0, op="Neg", value="t", name="F"):
        return unary(f"""{{ y = local.{name}{call}(x) }}
            <domain: "local", opset_import: ["" : 18]>
            {name} <k: float = {default}> (i) => (o) {{
                {value} = {op}(i)  o = Elu<alpha: float = @k>({value}) }}""")

    assert diff(model(), model(call="<k = 2.0>", value="u"))["same"]
    (node,) = diff(model(), model(op="Abs"))["nodes"]
    assert node["where"] == "function local.F"
    assert triples(node["details"]) == [("operator", "Neg", "Abs")]
    report = diff(model(), model(default=3.0))
    assert triples(report["properties"]) == [("function local.F > attribute k", "2.0", "3.0")]
    assert triples(diff(model(), model(name="G"))["properties"]) == [
        ("function local.F", "2 nodes", None),
        ("function local.G", None, "2 nodes"),
    ]


def test_annotations_follow_their_values(diff):
    def model(name, annotated):
        result = unary(f"<float s = {{1}}> {{ {name} = Neg(x)  y = Abs({name}) }}")
        annotation = result.graph.quantization_annotation.add(tensor_name=annotated)
        annotation.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value="s")
        return result

    assert diff(model("p", "p"), model("q", "q"))["same"]
    assert not diff(model("p", "p"), model("p", "y"))["same"]


def test_metadata_counts_only_if_asked(diff):
    a, b = unary("{ y = Neg(x) }"), unary("{ y = Neg(x) }")
    b.graph.node[0].doc_string = "why"
    helper.set_model_props(b, {"k": "v"})
    report = diff(a, b)
    assert report["same"] and not diff(a, b, "--metadata")["same"]
    assert triples(report["metadata"]) == [
        ("metadata k", None, "v"),
        ("Neg y > doc string", None, "why"),
    ]


def holding(weight):
    model = model_of([helper.make_node("Identity", ["w"], ["y"])], ["y"])
    if isinstance(weight, onnx.SparseTensorProto):
        model.graph.sparse_initializer.append(weight)
    else:
        model.graph.initializer.append(numpy_helper.from_array(weight, "w"))
    return model


def measured(report):
    (weight,) = report["weights"]
    return weight["differing"], weight["largest_difference"], weight["largest_at"]


@pytest.mark.parametrize("name", sorted(set(TensorProto.DataType.keys()) - {"UNDEFINED", "STRING"}))
def test_every_element_type(diff, name):
    dtype = helper.tensor_dtype_to_np_dtype(TensorProto.DataType.Value(name))
    a, b = (
        np.random.default_rng(0)
        .uniform(0, 2 if name.endswith("INT2") else 7, (2, 37))
        .astype(np.float32)
    )
    if name.startswith("INT"):
        a = -a
    a, b = (a * 1j if name.startswith("COMPLEX") else a).astype(dtype), b.astype(dtype)
    b[:20] = a[:20]
    b[20], a[20] = 0 if name != "FLOAT8E8M0" else 2, 1
    gaps = np.abs(a.astype(np.complex128) - b.astype(np.complex128))
    expected = (np.count_nonzero(gaps), pytest.approx(gaps.max()), gaps.argmax())
    assert measured(diff(holding(a), holding(b))) == expected


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (np.int64([5, 2**62]), np.int64([5, 2**62 + 1]), (1, 1, 1)),
        (np.int64([-(2**63)]), np.int64([2**63 - 1]), (1, 2.0**64, 0)),
        (np.int64([-1, 3]), np.uint64([2**64 - 1, 3]), (1, 2.0**64, 0)),
        (np.float32([np.nan, 0.0]), np.float32([-np.nan, -0.0]), (1, 0, 1)),
        (np.float32([np.inf, 1, 2]), np.float32([np.inf, 9, np.nan]), (2, "inf", 2)),
        (np.float32([1, 2]), np.float16([1, 2.5]), (1, 0.5, 1)),
        (np.float32([1, 2]), np.float16([1, 2]), (0, 0, None)),
        (np.float32([1, 2]), np.float32([[1, 2]]), (0, None, None)),
        (np.array(["a", "b"], object), np.array(["a", "c"], object), (1, None, 1)),
    ],
)
def test_special_weights(diff, a, b, expected):
    assert measured(diff(holding(a), holding(b))) == expected


def test_sparse_weights(diff):
    def sparse(indices, values, dims=(10**6, 10**6)):
        values = numpy_helper.from_array(np.float32(values), "w")
        indices = numpy_helper.from_array(np.int64(indices))
        return holding(helper.make_sparse_tensor(values, indices, dims))

    flat = sparse([3, 10**6 + 1], [1, 2])
    assert diff(flat, sparse([[0, 3], [0, 4], [1, 1]], [1, 0, 2]))["same"]
    assert measured(diff(flat, sparse([3, 10**11], [1, 5]))) == (2, 5, 10**11)
    assert measured(diff(sparse([], []), flat)) == (2, 2, 10**6 + 1)
    assert measured(diff(sparse([1], [2], [2]), holding(np.float32([0, 3])))) == (1, 1, 1)


def test_tolerance_over_many_pieces(diff):
    a = np.zeros(2_200_000, np.float32)
    b = a.copy()
    b[[7, 1_500_001, -1]] = 0.25, 0.5, 0.5
    a, b = holding(a), holding(b)
    assert measured(diff(a, b, "--atol", "0.25")) == (2, 0.5, 1_500_001)
    report = diff(a, b, "--atol", "0.5")
    assert report["same"] and (report["tolerated_weights"], report["largest_difference"]) == (
        1,
        0.5,
    )


def test_layout_and_format_are_no_change(onnxkit, tmp_path):
    model = models.blocks(random.Random(1))
    onnx.save(model, tmp_path / "a.onnx")
    onnx.save(model, tmp_path / "b.onnxtxt")
    onnx.save(model, tmp_path / "c.onnx", save_as_external_data=True, size_threshold=0)
    for other in ("b.onnxtxt", "c.onnx"):
        assert "are the same" in onnxkit("diff", tmp_path / "a.onnx", tmp_path / other).stdout


def test_the_terminal_view_is_short_and_escaped(onnxkit, tmp_path):
    model = models.branches(random.Random(0), 100)
    paths = tmp_path / "a.onnx", tmp_path / "b.onnx"
    for op, path in zip(("Relu", "Tanh"), paths, strict=True):
        for node in model.graph.node:
            if node.op_type == "Relu":
                node.op_type, node.name = op, "\x1b[2J"
        onnx.save(model, path)
    text = onnxkit("diff", *paths, status=1).stdout
    assert "200 changed" in text and text.count("\n") < 40 and "\x1b" not in text
    assert onnxkit("diff", *paths, "--all", status=1).stdout.count("Relu -> Tanh") == 200
    assert "from 0 up" in onnxkit("diff", *paths, "--atol=-1", status=2).stderr
    assert "OTHER" in onnxkit("diff", paths[0], status=2).stderr

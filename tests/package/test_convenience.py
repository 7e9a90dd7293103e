"""The constructors and helpers give what onnx_ir's do, or raise the same exception."""

import numpy as np
import onnx
import onnx_ir
import onnx_ir._cloner
import pytest

import onnxkit
import onnxkit._cloner

TEXT = """
<ir_version: 10, opset_import: ["" : 21]>
g (float[2] x, bool c) => (float[2] y, float[2] z) <float[2] v = {1, 2}, float[2] w = {3, 4}> {
  a = Add(x, v)
  b = Mul(a, w)
  y = If(c) <then_branch = t () => (float[2] p) { p = Neg(b) },
             else_branch = e () => (float[2] q) { q = Abs(v) }>
  z = Relu(a)
}
"""
PROTO = onnx.numpy_helper.from_array(np.arange(3), "p")


def outcome(call, *arguments):
    try:
        return call(*arguments)
    except (TypeError, ValueError, RuntimeError) as error:
        return type(error)


def load(ir):
    graph = ir.from_proto(onnx.parser.parse_model(TEXT)).graph
    for node in graph.all_nodes():
        node.name = node.op_type
    return graph, ir.convenience.create_value_mapping(graph)


def describe(ir, graph):
    proto = ir.to_proto(graph)
    lists = (proto.input, proto.output, sorted(proto.initializer, key=lambda each: each.name))
    nodes = [(n.op_type, [v.name for v in (*n.inputs, *n.outputs)]) for n in graph.all_nodes()]
    return [list(items) for items in lists], nodes


@pytest.mark.parametrize("dtype", [None, "FLOAT16", "INT64"])
@pytest.mark.parametrize(
    "value", [1, 1.5, True, [], [1, 2], [1.0, 2], [[1.0], [2.0]], (True,), np.ones(2, int), PROTO]
)
def test_tensor(value, dtype):
    def make(ir):
        tensor = ir.tensor(value, dtype and ir.DataType[dtype], name="t")
        return tensor.name, tensor.dtype.name, tensor.shape.dims, tensor.tobytes()

    assert outcome(make, onnxkit) == outcome(make, onnx_ir)


@pytest.mark.parametrize("value", ["", "é", ["a", "bc"]])
def test_tensor_of_strings(value):
    tensor = onnxkit.tensor(value)
    assert onnx.numpy_helper.to_array(onnxkit.to_proto(tensor)).tolist() == value


@pytest.mark.parametrize(
    ("value", "strings"), [(b"", [b""]), (b"12", [b"12"]), ([b"a\0", "b"], [b"a\0", b"b"])]
)
def test_tensor_of_bytes(value, strings):
    assert onnxkit.to_proto(onnxkit.tensor(value)).string_data == strings


@pytest.mark.parametrize("name", ["int", "float", "string", "tensor", "graph"])
@pytest.mark.parametrize("suffix", ["", "s"])
def test_typed_getters_of_attributes(name, suffix):
    def read(ir):
        items = [1, 0.5, "a", ir.tensor([1], name="t"), ir.Graph([], [], nodes=[], name="g")]
        lists = [[item] for item in items[:-1]] + [[ir.Graph([], [], nodes=[], name="h")]]
        given = {f"a{i}": item for i, item in enumerate(items + lists)}
        get = getattr(ir.node("Op", [], given).attributes, f"get_{name}{suffix}")
        found = [outcome(get, key, "default") for key in (*given, "absent")]
        found = [each[0] if isinstance(each, list | tuple) else each for each in found]
        return [getattr(each, "name", each) for each in found]

    assert read(onnxkit) == read(onnx_ir)
    assert read(onnxkit).count(TypeError) == 9


@pytest.mark.parametrize("kind", [None, "FLOAT", "FLOATS", "SPARSE_TENSOR"])
@pytest.mark.parametrize("value", [1, True, 0.5, [], (1, 2), [0.5], [1, 0.5], range(2), None, {}])
def test_attribute_of_numbers(value, kind):
    def make(ir):
        attr = ir.convenience.convert_attribute("a", value, kind and ir.AttributeType[kind])
        return attr.type.name, attr.value

    assert outcome(make, onnxkit) == outcome(make, onnx_ir)


def test_attributes_of_other_kinds():
    def make(ir):
        graph = onnx.helper.make_graph([], "empty", [], [])
        given = {"s": "x", "ss": ["x"], "t": PROTO, "ts": [ir.tensor([1], name="n"), PROTO]}
        return ir.to_proto(ir.node("Op", [], {**given, "g": graph, "gs": [graph], "no": None}))

    assert make(onnxkit).attribute == make(onnx_ir).attribute


@pytest.mark.parametrize(
    "arguments",
    [
        lambda ir: {"dtype": ir.DataType.FLOAT, "shape": ["N", None, 3]},
        lambda ir: {"type": ir.SequenceType(ir.TensorType(ir.DataType.BOOL))},
        lambda ir: {"const_value": ir.tensor([1, 2]), "shape": [2]},
        lambda ir: {"const_value": ir.tensor([1, 2]), "shape": [3]},
        lambda ir: {"const_value": ir.tensor([1, 2]), "dtype": ir.DataType.FLOAT},
    ],
)
def test_val(arguments):
    def make(ir):
        return ir.to_proto(ir.val("v", **arguments(ir)))

    assert outcome(make, onnxkit) == outcome(make, onnx_ir)


@pytest.mark.parametrize(
    "attributes",
    [{"value": PROTO}, {"value_int": 1}, {"value_floats": [0.5]}, {"value_strings": ["a"]}, {}],
)
def test_get_const_tensor(attributes):
    def read(ir):
        value = ir.val("k")
        ir.node("Constant", [], attributes, outputs=[value])
        tensor = ir.convenience.get_const_tensor(value, propagate_shape_type=True)
        return tensor.name, tensor.numpy().tolist(), ir.to_proto(value)

    assert outcome(read, onnxkit) == outcome(read, onnx_ir)


def replace(ir, graph, old_nodes, old_value, source):
    new = ir.node("Sin", [source])
    ir.convenience.replace_nodes_and_values(
        graph, old_nodes[-1], old_nodes, [new], [old_value], new.outputs
    )


@pytest.mark.parametrize(
    "edit",
    [
        lambda ir, g, v: ir.convenience.rename_values([v["v"], v["w"]], ["w", "v"]),
        lambda ir, g, v: ir.convenience.rename_values([v["a"], v["v"]], ["k", "w"]),
        lambda ir, g, v: ir.convenience.rename_values([v["a"], v["a"]], ["k", "l"]),
        lambda ir, g, v: ir.convenience.rename_values([v["a"], v["v"]], ["k", ""]),
        lambda ir, g, v: ir.convenience.rename_values([v["a"]], [1]),
        lambda ir, g, v: ir.convenience.replace_all_uses_with(v["b"], v["x"]),
        lambda ir, g, v: ir.convenience.replace_all_uses_with([v["b"], v["z"]], [v["x"], v["a"]]),
        lambda ir, g, v: ir.convenience.replace_all_uses_with([v["z"]], [v["a"]], True),
        lambda ir, g, v: ir.convenience.replace_all_uses_with([v["b"]], []),
        lambda ir, g, v: replace(ir, g, [g[1]], v["b"], ir.val("free")),
        lambda ir, g, v: replace(ir, g, [g[3]], v["z"], ir.val("free")),
        lambda ir, g, v: replace(ir, g, [g[0], g[1]], v["b"], ir.val("free")),
        lambda ir, g, v: replace(ir, g, [v["p"].producer()], v["p"], ir.val("free")),
    ],
)
def test_an_edit_agrees_or_is_refused_whole(edit):
    (ours, values), (theirs, reference) = load(onnxkit), load(onnx_ir)
    error = outcome(edit, onnx_ir, theirs, reference)
    assert outcome(edit, onnxkit, ours, values) == error
    assert describe(onnxkit, ours) == describe(onnx_ir, load(onnx_ir)[0] if error else theirs)


@pytest.mark.parametrize(
    ("inputs", "outputs"),
    [("x", "b"), ("a", "bz"), ("xc", "y"), ("bcv", "y"), ("c", "z"), ("x", ""), ("x", "k")],
)
def test_extract(inputs, outputs):
    def cut(ir):
        return describe(ir, ir.convenience.extract(load(ir)[0], list(inputs), list(outputs)))

    assert outcome(cut, onnxkit) == outcome(cut, onnx_ir)


def test_value_mapping():
    assert list(load(onnxkit)[1]) == list(load(onnx_ir)[1])


@pytest.mark.parametrize("allow_outer", [False, True])
def test_cloner_substitutes_inputs_and_attributes(allow_outer):
    def clone(ir):
        x, outer, seen = ir.val("x"), ir.val("outer"), []
        references = [ir.RefAttr(name, name.upper(), ir.AttributeType.INT) for name in "ab"]
        node = ir.Node("", "Op", [x, outer, None], references, outputs=[ir.val("y")], version=7)
        node.meta["note"] = [1]
        cloner = ir._cloner.Cloner(
            attr_map={"A": ir.AttrInt64("A", 5)},
            value_map={x: ir.val("actual")},
            metadata_props={"from": "call"},
            post_process=seen.append,
            resolve_ref_attrs=True,
            allow_outer_scope_values=allow_outer,
        )
        twin = cloner.clone_node(node, deep_copy=True)
        assert seen == [twin] and twin.meta["note"] is not node.meta["note"]
        return ir.to_proto(twin), twin.version, dict(twin.meta)

    assert outcome(clone, onnxkit) == outcome(clone, onnx_ir)

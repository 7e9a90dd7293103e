"""Models with one fault each, for every rule of the checker that a file can break."""

import dataclasses
from collections.abc import Callable

import onnx
from onnx import AttributeProto, TensorProto, helper


@dataclasses.dataclass
class Case:
    rule: str
    model: onnx.ModelProto
    onnx_rejects: bool = True
    severity: str = "error"
    # For bytes that protobuf would refuse to set.
    patch: Callable[[bytes], bytes] = bytes


def whole(text, *, ir=10, opset=18):
    header = f'<ir_version: {ir}, opset_import: ["" : {opset}, "local" : 1]>'
    return onnx.parser.parse_model(header + text)


def nodes(body="y = Relu(x)", *, functions="", more="", **versions):
    return whole(f"g (float[2,3] x{more}) => (float[2,3] y) {{ {body} }} {functions}", **versions)


def function(body, *, signature="F", opset=18):
    imports = f'opset_import: ["" : {opset}, "local" : 1]'
    return f'<domain: "local", {imports}> {signature} (a) => (b) {{ {body} }}'


def calling(body, *, call="y = local.F(x)", **options):
    return nodes(call, functions=function(body, **options))


def branching(body, *, output="t"):
    return nodes(
        f"""y = If(c) <then_branch = then () => (float[2,3] {output}) {{ {body} }},
                       else_branch = else () => (float[2,3] e) {{ e = Neg(x) }}>""",
        more=", bool c",
    )


def edited(edit, model=None):
    model = model or nodes()
    edit(model)
    return model


def with_attribute(**fields):
    return edited(lambda m: m.graph.node[0].attribute.add(**fields), nodes("y = LeakyRelu(x)"))


def with_initializer(**fields):
    return edited(lambda m: m.graph.initializer.add(name="w", **fields))


def with_data(location, **entries):
    """data.bin has 8 bytes."""
    pairs = [{"key": k, "value": str(v)} for k, v in {"location": location, **entries}.items()]
    return with_initializer(
        data_type=TensorProto.FLOAT, dims=[2], data_location="EXTERNAL", external_data=pairs
    )


def with_sparse(indices, *, dims=(4,), index_type=TensorProto.INT64):
    sparse = helper.make_sparse_tensor(
        helper.make_tensor("w", TensorProto.FLOAT, [len(indices)], [1.0] * len(indices)),
        helper.make_tensor("i", index_type, [len(indices)], indices),
        dims,
    )
    return edited(lambda m: m.graph.sparse_initializer.append(sparse))


def declared(dtype, shape):
    info = helper.make_tensor_value_info("t", dtype, shape)
    return edited(lambda m: m.graph.value_info.append(info), nodes("t = Relu(x)  y = Neg(t)"))


def warning(rule, model):
    return Case(rule, model, onnx_rejects=False, severity="warning")


def stricter(rule, model):
    return Case(rule, model, onnx_rejects=False)


NORMALIZED = ", float[3] s"
ALPHA_FROM_K = "b = LeakyRelu<alpha: float = @k>(a)"

CASES = [
    Case("ir-version", nodes(ir=onnx.IR_VERSION + 1)),
    Case("ir-version", nodes(ir=2)),
    Case("ir-version", edited(lambda m: m.ClearField("ir_version"))),
    Case("opset-import", nodes("y = other.Op(x)")),
    Case("opset-import", edited(lambda m: m.opset_import.add(domain="d", version=2**40))),
    warning("opset-import", edited(lambda m: m.opset_import.add(domain="", version=17))),
    warning("newer-opset", nodes(opset=onnx.defs.onnx_opset_version() + 1)),
    Case("function-opset", calling("b = Relu(a)", opset=13)),
    Case("metadata-key", edited(lambda m: [m.metadata_props.add(key="k") for _ in range(2)])),
    Case("graph-name", edited(lambda m: m.graph.ClearField("name"))),
    Case(
        "graph-name",
        edited(
            lambda m: m.graph.node[0].attribute[0].g.ClearField("name"), branching("t = Abs(x)")
        ),
    ),
    Case("encoding", nodes("[zzzz] y = Relu(x)"), patch=lambda b: b.replace(b"zzzz", b"z\xffzz")),
    Case(
        "unnamed-value",
        edited(lambda m: m.graph.input.append(helper.make_tensor_value_info("", 1, []))),
    ),
    Case("name-clash", nodes("t = Relu(x)  t = Abs(x)  y = Neg(t)")),
    Case("name-clash", branching("t = Abs(x)  c = Constant<value_int = 1>()")),
    Case("undefined-value", nodes("y = Add(x, nowhere)")),
    Case("undefined-value", nodes("z = Relu(x)")),
    Case("unsorted", nodes("y = Neg(t)  t = Relu(x)")),
    Case("cycle", nodes("t = Add(x, y)  y = Relu(t)")),
    Case("output-list", branching("", output="x")),
    Case("output-list", edited(lambda m: m.functions[0].output.append("b"), calling("b = Abs(a)"))),
    stricter("node-name", nodes("[n] t = Relu(x)  [n] y = Neg(t)")),
    Case("empty-node", edited(lambda m: m.graph.node.add(op_type="Op", domain="local"))),
    Case("empty-node", edited(lambda m: m.graph.node[0].ClearField("op_type"))),
    Case(
        "initializer-not-input",
        whole("g () => (float y) <float w = {1}> { y = Abs(w) }", ir=3, opset=8),
    ),
    Case("function-definition", nodes(functions=function("b = Abs(a)") * 2)),
    Case("function-definition", calling("b = Abs(a)", signature="F <k, k>")),
    Case("recursion", calling("b = local.F(a)")),
    Case("unknown-operator", nodes("y = Rellu(x)")),
    Case("unknown-operator", nodes("y = Gelu(x)")),
    Case("unknown-operator", nodes(functions=function("b = Rellu(a)"))),
    warning("unchecked-operator", nodes("y = local.Op(x)")),
    warning("unchecked-operator", nodes("y = ImageScaler(x)")),
    Case("deprecated-operator", nodes("y = Upsample(x, s)", more=", float[2] s")),
    Case("input-count", nodes("y = Add(x)")),
    Case("input-count", nodes("y = Relu(x, x)")),
    stricter("input-count", calling("b = Abs(a)", call="y = local.F(x, x)")),
    Case("output-count", nodes("y, z = Relu(x)")),
    Case("output-count", nodes("y, m = BatchNormalization(x, s, s, s, s)", more=NORMALIZED)),
    Case("omitted-input", nodes('y = Add("", x)')),
    Case("omitted-input", nodes('y = Sum("", x)')),
    Case("omitted-output", nodes('"", m = Dropout(x)  y = Relu(x)')),
    Case("malformed-attribute", with_attribute(type=AttributeProto.FLOAT, f=1)),
    Case("malformed-attribute", with_attribute(name="alpha", f=1)),
    Case("malformed-attribute", with_attribute(name="alpha", type=AttributeProto.FLOAT, f=1, i=1)),
    Case("malformed-attribute", with_attribute(name="alpha", type=AttributeProto.FLOAT, ints=[1])),
    Case("repeated-attribute", nodes("y = LeakyRelu<alpha = 1.0, alpha = 2.0>(x)")),
    Case("attribute-reference", calling(ALPHA_FROM_K)),
    Case("attribute-reference", calling(ALPHA_FROM_K, signature="F <k: int = 1>")),
    Case("unknown-attribute", nodes("y = LeakyRelu<alfa = 1.0>(x)")),
    warning("unknown-attribute", nodes("y = LayerNormalization<k = 1>(x, s)", more=NORMALIZED)),
    Case("missing-attribute", nodes("y = Cast(x)")),
    Case("missing-attribute", calling("b = Cast<to: int = @k>(a)", signature="F <k>")),
    Case("attribute-type", nodes("y = LeakyRelu<alpha = 1>(x)")),
    stricter(
        "attribute-type", calling(ALPHA_FROM_K, signature="F <k>", call="y = local.F<k=1>(x)")
    ),
    Case("tensor-data", with_initializer(data_type=1, raw_data=bytes(4), float_data=[1])),
    Case("sparse-tensor", with_sparse([2, 1])),
    Case("sparse-tensor", with_sparse([4])),
    Case("sparse-tensor", with_sparse([1], index_type=TensorProto.INT32)),
    Case("sparse-tensor", with_sparse([0], dims=())),
    Case("element-type", with_initializer(raw_data=bytes(4))),
    Case("element-type", with_initializer(data_type=99, raw_data=bytes(4))),
    Case("element-type", nodes(more=", int4[2] unread", ir=9)),
    Case("interface-type", edited(lambda m: m.graph.input[0].ClearField("type"))),
    Case(
        "interface-type", edited(lambda m: m.graph.output[0].type.tensor_type.ClearField("shape"))
    ),
    Case(
        "initializer-type",
        edited(lambda m: m.graph.initializer.append(helper.make_tensor("x", 1, [1], [0]))),
    ),
    Case("unsupported-type", nodes("y = Relu(x)  z = Sqrt(i)", more=", int64 i")),
    Case("unsupported-type", nodes("y = Relu(x)  z = Abs(s)", more=", seq(float[1]) s")),
    Case("unsupported-type", calling("n = Not(a)  b = Abs(a)")),
    Case("mixed-types", nodes("y = Add(x, d)", more=", double d")),
    Case("mixed-types", nodes("y = Sum(x, x, d)", more=", double d")),
    Case("declared-type", declared(TensorProto.DOUBLE, [2, 3])),
    Case("declared-type", nodes("y = Cast<to = 7>(x)")),
    Case("shape-conflict", nodes("y = Add(x, v)", more=", float[4] v")),
    Case("shape-conflict", branching("t = Concat<axis = 5>(x, x)")),
    Case("declared-shape", declared(TensorProto.FLOAT, [2, 4])),
    Case("declared-shape", declared(TensorProto.FLOAT, [6])),
    Case("data-file", with_data("missing.bin")),
    Case("data-file", with_data("../data.bin")),
    Case("data-range", with_data("data.bin", offset=4)),
]

"""Models of a few kilobytes that ask for far more memory or time than any machine has."""

import numpy as np
import onnx.parser
from onnx import TensorProto, helper, numpy_helper

BIG = 1 << 30
HUGE = 1 << 40
MOST = (1 << 63) - 1
OPSETS = 'opset_import: ["" : 21, "local" : 1]'


def model(nodes, constants="", x="1,1,4,4", y="?,?,?,?", functions=""):
    return onnx.parser.parse_model(
        f"<ir_version: 10, {OPSETS}> g (float[{x}] x) => (float[{y}] y) <{constants}> "
        f"{{ {nodes} }} {functions}"
    )


def ints(name, *values):
    return f"int64[{len(values)}] {name} = {{{', '.join(map(str, values))}}}"


def chain(count, step, first="x"):
    """Nodes from `first` to `last`. In `step`, @ is a value, # the next, and $ a unique name."""
    names = [first, *(f"v{i}" for i in range(1, count)), "last"]
    return " ".join(
        step.replace("@", names[i]).replace("#", names[i + 1]).replace("$", f"t{i}")
        for i in range(count)
    )


def sparse(nodes, dims, as_attribute=False, **options):
    """`nodes` may read w, which stores one element."""
    result = model(nodes, **options)
    values = numpy_helper.from_array(np.full(1, 0.5, np.float32), "w")
    tensor = helper.make_sparse_tensor(values, numpy_helper.from_array(np.zeros(1, np.int64)), dims)
    if as_attribute:
        result.graph.node.insert(0, helper.make_node("Constant", [], ["w"], sparse_value=tensor))
    else:
        result.graph.sparse_initializer.append(tensor)
    return result


def sparse_integers(dims):
    one, zero = (numpy_helper.from_array(np.full(1, i, np.int64), "w") for i in (1, 0))
    return helper.make_sparse_tensor(one, zero, dims)


def sparse_indices():
    result = model("y = Gather(x, w)", x="1,2", y="?,?,?")
    result.graph.sparse_initializer.append(sparse_integers([1, BIG]))
    return result


def without_data(dims, dtype=TensorProto.FLOAT):
    result = model("y = Add(x, w)", x="1", y="?")
    result.graph.initializer.add(name="w", dims=dims, data_type=dtype)
    return result


def calls(depth, body, leaf="b = Sin(a)"):
    """Each function has `body`, in which F is the next function."""
    bodies = [body.replace("F(", f"local.f{i + 1}(") for i in range(depth)] + [leaf]
    functions = (
        f'<domain: "local", {OPSETS}> f{i} (a) => (b) {{ {text} }}' for i, text in enumerate(bodies)
    )
    return model("y = local.f0(x)", functions=" ".join(functions))


def inferred_often(nodes):
    """The nodes may read w, a long list."""
    result = calls(18, "t = F(a) b = F(t)", f"{nodes} b = Sin(a)")
    constant = helper.make_node("Constant", [], ["w"], sparse_value=sparse_integers([65536]))
    result.functions[-1].node.insert(0, constant)
    return result


def ones(count):
    return ",".join("1" * count)


def passed_down(depth, length):
    """Many calls hand one long list down to their last function."""
    result = calls(depth, "t = F(a) b = F(t)", "b = local.Other(a)")
    result.graph.node[0].attribute.append(helper.make_attribute("list", [1] * length))
    for function in result.functions:
        function.attribute.append("list")
        for node in function.node:
            node.attribute.add(name="list", ref_attr_name="list", type=onnx.AttributeProto.INTS)
    return result


def with_notes(result, node_of):
    helper.set_metadata_props(node_of(result), {"trace": "t" * 15_000})
    return result


def with_missing_file(result):
    """It claims a terabyte of weights."""
    weights = result.graph.initializer.add(name="far", dims=[HUGE], data_type=TensorProto.UINT8)
    weights.data_location = TensorProto.EXTERNAL
    weights.external_data.add(key="location", value="missing.data")
    result.graph.output.append(helper.make_tensor_value_info("far", TensorProto.UINT8, [HUGE]))
    return result


def many_factors():
    """The kernel would widen each of them."""
    equation = ",".join("a" * 1500) + "->"
    product = f'y = Einsum<equation = "{equation}">({",".join("w" * 1500)})'
    return model(f"w = ConstantOfShape{ONE}(s) {product}", ints("s", 100_000), "1", "")


def nested(depth, trips=None):
    """Ifs inside each other, or Loops if `trips` is given. Protobuf itself refuses deep copies."""
    result = model("", f"bool on = {{1}}, int64 n = {{{trips or 0}}}")
    graph, source, target = result.graph, "x", "y"
    for i in range(depth):
        if trips:
            node = graph.node.add(op_type="Loop", input=["n", "on", source], output=[target])
            graph = node.attribute.add(name="body", type=onnx.AttributeProto.GRAPH).g
            source = f"a{i}"
            graph.input.append(helper.make_tensor_value_info(f"i{i}", TensorProto.INT64, []))
            graph.input.append(helper.make_tensor_value_info(f"c{i}", TensorProto.BOOL, []))
            graph.input.add(name=source)
            graph.node.add(op_type="Identity", input=[f"c{i}"], output=[f"d{i}"])
            graph.output.add(name=f"d{i}")
        else:
            node = graph.node.add(op_type="If", input=["on"], output=[target])
            other = node.attribute.add(name="else_branch", type=onnx.AttributeProto.GRAPH).g
            other.name = "e"
            other.node.add(op_type="Neg", input=["x"], output=[f"e{i}"])
            other.output.add(name=f"e{i}")
            graph = node.attribute.add(name="then_branch", type=onnx.AttributeProto.GRAPH).g
        target = f"b{i}"
        graph.name = "g"
        graph.output.add(name=target)
    graph.node.add(op_type="Sin", input=[source], output=[target])
    return result


def named_size(text):
    result = model("s = Shape(x) t = Reshape(x, s) y = Add(t, x)", x="1,n", y="1,?")
    result.graph.input[0].type.tensor_type.shape.dim[1].dim_param = text
    return result


def pool(operator, size, x=None, more=""):
    return model(
        f"y = {operator}<kernel_shape = [{size}, {size}] {more}>(x)", x=x or f"1,1,{size},{size}"
    )


def resize(scale, x="1,1,4,4"):
    return model("y = Resize(x, , s)", f"float[4] s = {{1, 1, {scale}, {scale}}}", x=x)


def power(exponent):
    return model("y = Pow(x, e)", f"float e = {{{exponent}}}")


ONE = "<value = float[1] {0.5}>"
W = "float[1,1,2,2] w = {1, 2, 3, 4}"
PADS = f"pads = [{BIG // 8}, {BIG // 8}, {BIG // 8}, {BIG // 8}]"
SQUARE = ints("s", 1 << 20, 1 << 20)
MATRIX = {"x": f"1,{1 << 20}", "y": "?,?"}
VECTOR = {"x": "1", "y": "?"}
CONSTANT_BLOCK = f"c = Constant<value = float[256] {{{','.join(['1', '2'] * 128)}}}>()"

MODELS = {
    # Declared sizes.
    "huge dimensions": lambda: model("y = Relu(x)", x=f"1,1,{HUGE},1024"),
    "overflowing dimensions": lambda: model(
        "f = Flatten(x) y = Softmax(f)", x=f"{MOST},{MOST},{MOST}", y="?,?"
    ),
    "huge rank": lambda: model(
        "t = Transpose(x) y = Add(t, x)", x=",".join("2" * 1000), y=",".join("?" * 1000)
    ),
    "huge inferred rank": lambda: model(
        "s = ConstantOfShape<value = int64[1] {1}>(n) y = Reshape(x, s)", ints("n", HUGE), **VECTOR
    ),
    "doubling rank": lambda: model(
        f"i = Cast<to = 7>(x) {chain(40, '# = Gather(@, @)', 'i')} y = Cast<to = 1>(last)",
        x="1,1,1",
    ),
    "overflowing weights": lambda: without_data([HUGE, HUGE]),
    "missing weights": lambda: without_data([HUGE]),
    "missing strings": lambda: without_data([HUGE], TensorProto.STRING),
    "empty weights": lambda: without_data([HUGE, 0]),
    # Sparse tensors.
    "sparse term": lambda: sparse("y = Add(x, w)", [HUGE], **VECTOR),
    "sparse gigabytes": lambda: sparse("y = Add(x, w)", [BIG // 4], **VECTOR),
    "sparse matrix": lambda: sparse("y = MatMul(x, w)", [1 << 20, 1 << 20], **MATRIX),
    "sparse attribute": lambda: sparse("y = MatMul(x, w)", [1 << 20, 1 << 20], True, **MATRIX),
    "sparse sum": lambda: sparse("s = ReduceSum(w) y = Add(x, s)", [HUGE], **VECTOR),
    "sparse indices": sparse_indices,
    # Constants that are computed.
    "filled term": lambda: model(f"w = ConstantOfShape{ONE}(s) y = Add(x, w)", SQUARE, "1", "?,?"),
    "filled gigabytes": lambda: model(
        f"w = ConstantOfShape{ONE}(s) y = Mul(x, w)", ints("s", BIG // 4), **VECTOR
    ),
    "filled matrix": lambda: model(
        f"w = ConstantOfShape{ONE}(s) y = MatMul(x, w)", SQUARE, **MATRIX
    ),
    "filled sum": lambda: model(
        f"w = ConstantOfShape{ONE}(s) t = ReduceSum(w) y = Add(x, t)", ints("s", BIG // 4), **VECTOR
    ),
    "filled products": lambda: model(
        f"w = ConstantOfShape{ONE}(s) {chain(100, '# = MatMul(@, @)', 'w')} y = Add(x, last)",
        ints("s", 400, 400),
        "1",
        "?,?",
    ),
    "filled kernel": lambda: model(
        f"w = ConstantOfShape{ONE}(s) y = Conv(x, w)", ints("s", 1, 1, 300, 300), "1,1,300,300"
    ),
    "many factors": many_factors,
    "many factors and a missing file": lambda: with_missing_file(many_factors()),
    "range": lambda: model(
        "w = Range(a, b, c) y = Add(x, w)",
        "float a = {0}, float b = {1e12}, float c = {1}",
        **VECTOR,
    ),
    "expand": lambda: model(
        "w = Expand(c, s) y = MatMul(x, w)", f"float c = {{2}}, {SQUARE}", **MATRIX
    ),
    "tile": lambda: model(
        "w = Tile(c, s) y = MatMul(x, w)", f"float[1,1] c = {{2}}, {SQUARE}", **MATRIX
    ),
    "tiled input": lambda: model("y = Tile(x, s)", ints("s", HUGE), **VECTOR),
    "doubling constant": lambda: model(
        f"{chain(50, '# = Concat<axis = 0>(@, @)', 'c')} y = Add(x, last)",
        "float[1] c = {2}",
        **VECTOR,
    ),
    "doubling input": lambda: model(
        f"{chain(70, '# = Concat<axis = 0>(@, @)')} y = Neg(last)", **VECTOR
    ),
    # Windows and other arguments.
    "max pool": lambda: pool("MaxPool", 1 << 20),
    "average pool": lambda: pool("AveragePool", 1 << 20),
    "open max pool": lambda: pool("MaxPool", 1 << 20, "1,1,h,w"),
    "padded max pool": lambda: pool("MaxPool", BIG // 4, "1,1,4,4", f", {PADS}"),
    "padded average pool": lambda: pool("AveragePool", BIG // 4, "1,1,4,4", f", {PADS}"),
    "long average pool": lambda: pool(
        "AveragePool", 3, f"1,1,{BIG // 8},{BIG // 8}", ", pads = [1,1,1,1]"
    ),
    "constant pool": lambda: model(
        f"p = MaxPool<kernel_shape = [{BIG // 4}, {BIG // 4}], {PADS}>(w) y = Add(x, p)", W, "1"
    ),
    "global pool": lambda: model("y = GlobalAveragePool(x)", x=f"1,1,{1 << 20},{1 << 20}"),
    "padded conv": lambda: model(f"y = Conv<{PADS}>(x, w)", W),
    "strided conv": lambda: model(f"y = ConvTranspose<strides = [{1 << 20}, {1 << 20}]>(x, w)", W),
    "dilated conv": lambda: model(
        f"y = ConvTranspose<dilations = [{1 << 20}, {1 << 20}]>(x, w)", W
    ),
    "pad": lambda: model("y = Pad(x, p)", ints("p", *[0, 0, 0, HUGE] * 2)),
    "reflecting pad": lambda: model(
        'y = Pad<mode = "reflect">(x, p)', ints("p", *[0, 0, 0, HUGE] * 2)
    ),
    "large resize": lambda: resize(4e6),
    "uneven resize": lambda: resize(1.7, f"1,1,{1 << 23},{1 << 23}"),
    "open resize": lambda: resize(4e6, "1,1,h,w"),
    "overflowing resize": lambda: resize(1e30),
    "many resizes": lambda: model(
        chain(10, "$ = Resize(@, , , a) # = Resize($, , , b)") + " y = Neg(last)",
        f"{ints('a', 1, 1, 4, 1_000_001)}, {ints('b', 1, 1, 4, 4)}",
    ),
    "whole power": lambda: power(1e9),
    "negative power": lambda: power(-1e30),
    "broken power": lambda: power(1000000.5),
    "split count": lambda: model(f"y, z = Split<num_outputs = {HUGE}>(x)", x=f"{HUGE}", y="?"),
    "split to sequence": lambda: model(
        "s = SplitToSequence(x) y = ConcatFromSequence<axis = 0>(s)", x=f"{HUGE}", y="?"
    ),
    "long product": lambda: model("y = ReduceProd(x)", x=f"{HUGE}", y="?"),
    "long sums": lambda: model("y = CumSum(x, a)", "int64 a = {0}", f"{HUGE}", "?"),
    "long softmax": lambda: model("y = Softmax(x)", x=f"{HUGE}", y="?"),
    "long matrices": lambda: model("y = MatMul(x, x)", x=f"{1 << 27},{1 << 27}", y="?,?"),
    "top k": lambda: model("y, i = TopK(x, k)", ints("k", HUGE), f"{HUGE}", "?"),
    "one hot": lambda: model(
        "w = OneHot(i, d, v) y = Add(x, w)",
        f"int64 i = {{0}}, int64 d = {{{HUGE}}}, float[2] v = {{0, 1}}",
        **VECTOR,
    ),
    "local response": lambda: model(f"y = LRN<size = {HUGE + 1}>(x)"),
    "blocks": lambda: model(f"y = DepthToSpace<blocksize = {1 << 20}>(x)", x=f"1,{HUGE},1,1"),
    # Functions, nesting and loops.
    "recursion": lambda: calls(1, "b = F(a)", "b = local.f0(a)"),
    "deep calls": lambda: calls(200, "b = F(a)"),
    "many calls": lambda: calls(15, "t = F(a) b = F(t)"),
    "copied constants": lambda: calls(13, "t = F(a) b = F(t)", f"{CONSTANT_BLOCK} b = PRelu(a, c)"),
    "copied text": lambda: calls(
        12, "t = F(a) b = F(t)", f'b = local.Other<s = "{"s" * 4000}">(a)'
    ),
    "copied names": lambda: calls(
        13, "t = F(a) b = F(t)", f"{'n' * 2000} = Sin(a) b = Cos({'n' * 2000})"
    ),
    "copied edges": lambda: calls(11, "t = F(a) b = F(t)", f"b = Max({', '.join('a' * 1000)})"),
    "passed list": lambda: passed_down(13, 8000),
    "copied notes": lambda: with_notes(
        calls(13, "t = F(a) b = F(t)"), lambda result: result.functions[-1].node[0]
    ),
    "notes of a call": lambda: with_notes(
        calls(13, "t = F(a) b = F(t)"), lambda result: result.graph.node[0]
    ),
    "nested branches": lambda: nested(120),
    "too deep branches": lambda: nested(200),
    "nested loops": lambda: nested(60, 2),
    "long loop": lambda: nested(1, MOST),
    "long nested loops": lambda: nested(5, 250),
    # Dimension expressions.
    "long expression": lambda: named_size("*".join(f"(a{i} + b{i})" for i in range(200))),
    "deep expression": lambda: named_size("(" * 2000 + "n" + ")" * 2000),
    "powers of sums": lambda: named_size("(" * 20 + "a + b + c" + ")**64" * 20),
    "squared sizes": lambda: model(
        f"s = Shape(x) {chain(60, '$ = Add(@, s) # = Mul($, @)', 's')} y = Expand(x, last)",
        x="a,b",
        y="?,?",
    ),
}

# These use up the limit on repeated inference, which takes a moment in each verb that infers.
INFERRED_OFTEN = {
    "list": lambda: inferred_often(f"c = Constant<value_ints = [{ones(5000)}]>()"),
    "conflict": lambda: inferred_often(f"c = Transpose<perm = [{ones(5000)}]>(a)"),
    "reading": lambda: inferred_often("c = Reshape(a, w)"),
    "sequence": lambda: inferred_often(
        f"n = NonZero(a) s = Constant<value_ints = [{ones(60)}]>() e = Expand(n, s) "
        f"q = SequenceConstruct({','.join('e' * 128)})"
    ),
}

"""The rules for operators that only move data."""

import re

import numpy as np
import onnx
import pytest

from rule_testing import parse

END = 2**63 - 1


def graph(inputs, body, constants=""):
    """Its outputs are the values whose names start with z. An input like [1,2] is a constant."""
    lists = [constants] if constants else []

    def named(match):
        name, numbers = f"k{len(lists)}", match[2]
        shape = f"[{len(numbers.split(','))}]" if match[1] == "[" else ""
        lists.append(f"int64{shape} {name} = {{{numbers}}}")
        return name

    body = re.sub(r"(?<=, )([\[#])(-?\d+(?:,-?\d+)*)\]?", named, body)
    outputs = ", ".join(f"float {name}" for name in dict.fromkeys(re.findall(r"\bz\w*", body)))
    return f"g ({inputs}) => ({outputs}) <{', '.join(lists)}> {{ {body} }}".replace("<>", "")


def model(inputs, body, constants="", opset=18):
    """The outputs get their inferred types and ranks. Where inference fails, z_3 has rank 3."""
    result = parse(graph(inputs, body, constants), opset)
    for output in result.graph.output:
        output.ClearField("type")
    result = onnx.shape_inference.infer_shapes(result, data_prop=True)
    result.graph.ClearField("value_info")
    for output in result.graph.output:
        dims = output.type.tensor_type.shape.dim
        rank = int(output.name[2:]) if output.name.startswith("z_") else len(dims)
        kind = output.type.tensor_type.elem_type
        output.type.CopyFrom(onnx.helper.make_tensor_type_proto(kind, [None] * rank))
    return result


def check(optimizer, rule, inputs, body, left, constants="", opset=18):
    """`left` is None where the rule must decline."""
    made = model(inputs, body, constants, opset)
    if left is None:
        optimizer.declines(rule, made)
    else:
        optimizer.applies(rule, made, left)


def cases(*rows):
    return pytest.mark.parametrize(("inputs", "body", "left"), rows, ids=map(str, range(len(rows))))


SCALES = "float[4] one = {1,1,1,1}, float[4] more = {1,1,1,1.2}"


@pytest.mark.parametrize(
    ("kind", "shape", "node", "goes"),
    [
        ("reshapes", "N,6", "Reshape(x, [0,6])", True),
        ("reshapes", "N,6", "Flatten(x)", True),
        ("reshapes", "2,6", "Reshape(x, [6,2])", False),
        ("expands", "N,6", "Expand(x, [1,6])", True),
        ("expands", "N,6", "Expand(x, [1,1,6])", False),
        ("expands", "N,6", "Tile(x, [1,1])", True),
        ("slices", "N,6", f"Slice(x, [0,-9], [{END},6])", True),
        ("slices", "N,6", "Slice(x, [0], [4])", False),
        ("slices", "N,6", "Slice(x, [-1], [-9], [1], [-1])", False),
        ("slices", "N,3", "Gather<axis = 1>(x, [0,1,-1])", True),
        ("slices", "N,3", "Gather<axis = 1>(x, [0,2,1])", False),
        ("slices", "N,3", "Split<num_outputs = 1, axis = 1>(x)", True),
        ("pads", "N,3", "Pad(x, [0,0,0,0])", True),
        ("pads", "N,3", "Pad(x, [0,1,0,-1])", False),
        ("concats", "N,3", "Concat<axis = 0>(x)", True),
        ("transposes", "N,3", "Transpose<perm = [0,1]>(x)", True),
        ("transposes", "1,3,1", "Transpose(x)", True),
        ("transposes", "3,3", "Transpose(x)", False),
        ("resizes", "1,2,3,4", 'Resize<mode = "linear">(x, "", one)', True),
        ("resizes", "1,2,3,4", 'Resize(x, "", "", [1,2,3,4])', True),
        ("resizes", "1,2,3,4", 'Resize<mode = "linear">(x, "", more)', False),
        ("reductions", "N,1", "ReduceMax(x, [1])", True),
        ("reductions", "N,3", "ReduceSum<noop_with_empty_axes = 1>(x)", True),
        ("reductions", "N,1", "ReduceL2(x, [1])", False),
    ],
)
def test_nodes_that_do_nothing(optimizer, kind, shape, node, goes):
    body, left = f"y = {node}  z = Exp(y)", "Exp" if goes else None
    check(optimizer, f"remove-noop-{kind}", f"float[{shape}] x", body, left, SCALES)


@pytest.mark.parametrize(("step", "left"), [(1, "Exp"), (-1, None)])
def test_a_gather_of_a_range(optimizer, step, left):
    body = f"""s = Shape(x)  n = Gather(s, #0)  start = Mul(n, #0)  end = Mul(n, #{step})
        r = Range(start, end, #{step})  y = Gather(x, r)  z = Exp(y)"""
    check(optimizer, "remove-noop-slices", "float[N,3] x", body, left)


COMPUTED = "float[B,S,6] x, float[S,B,3,2] y"


@cases(
    ("float[N,1,6] x", "a = Squeeze(x, [1])  b = Unsqueeze(a, [1])  z = Exp(b)", "Exp"),
    ("float[N,M] x", "a = Unsqueeze(x, [0])  z = Unsqueeze(a, [-1])", "Unsqueeze"),
    ("float[N,2,3] x", "a = Flatten(x)  z = Reshape(a, [0,3,2])", "Reshape"),
    ("float[N,1,6] x", "a = Transpose<perm = [1,0,2]>(x)  z = Gather(a, #0)", "Reshape"),
    ("float[N,6] x", "a = Expand(x, [1,1,1])  z = ReduceSum<keepdims = 0>(a, [0])", "Identity"),
    ("float[N,6] x", "z1 = Unsqueeze(x, [0])  z = Unsqueeze(z1, [0])", "Unsqueeze Unsqueeze"),
    ("float[N,6] x", "a = Expand(x, [2,1,1])  z = Unsqueeze(a, [0])", None),
    ("float[N,M,6] x", "a = Flatten<axis = 2>(x)  z = Reshape(a, [0,2,3])", "Reshape"),
    (
        COMPUTED,
        "a = Flatten(x)  t = Shape(y)  z_4 = Reshape<allowzero = 1>(a, t)",
        "Shape Reshape",
    ),
    (COMPUTED, "a = Unsqueeze(x, [0])  t = Shape(y)  z_4 = Reshape(a, t)", None),
)
def test_reshapes_merge(optimizer, inputs, body, left):
    check(optimizer, "merge-reshapes", inputs, body, left)


T = "Transpose<perm = [0,2,1]>"
X = "float[N,2,3] x"
XY = "float[N,2,3] x, float[N,2,3] y"
BIAS = "float[2] c = {1, 2}, float h = {0.5}"


@cases(
    (X, f"a = {T}(x)  b = {T}(a)  z = Exp(b)", "Exp"),
    (X, f"a = {T}(x)  z = Transpose(a)", "Transpose"),
)
def test_transposes_merge(optimizer, inputs, body, left):
    check(optimizer, "merge-transposes", inputs, body, left)


@cases(
    (X, f"a = {T}(x)  b = Sigmoid(a)  d = Mul(a, b)  z = {T}(d)", "Sigmoid Mul"),
    (X, f"a = {T}(x)  b = Sub(c, a)  d = Clip(b, h)  z = {T}(d)", "Sub Clip"),
    (X, f"a = {T}(x)  b = Exp(a)  z = Transpose(b)", "Transpose Exp"),
    (X, f"a = {T}(x)  b = Softmax(a)  z = {T}(b)", "Softmax"),
    (X, f"a = {T}(x)  b = ReduceL2(a, [-1])  z = {T}(b)", "ReduceL2"),
    (X, f"a = {T}(x)  b = Slice(a, [0,1], [9,3])  z = {T}(b)", "Slice"),
    (X, f"a = {T}(x)  b = Pad(a, [1,2], h, [1])  z = {T}(b)", "Pad"),
    (
        "float[N,2,3] x, float[N,3,2] y",
        f"a = {T}(x)  b = Concat<axis = 2>(a, y)  z = {T}(b)",
        "Transpose Concat",
    ),
    (X, f"a = {T}(x)  z1 = Exp(a)  z = {T}(z1)", None),
    ("float[N,2,3] x, float[2] y", f"a = {T}(x)  b = Add(a, y)  z = {T}(b)", None),
    (X, f"a = {T}(x)  b = CumSum(a, #1)  z = {T}(b)", None),
)
def test_transposes_cancel(optimizer, inputs, body, left):
    check(optimizer, "cancel-transposes", inputs, body, left, BIAS)


@pytest.mark.parametrize(
    ("node", "left"),
    [
        ("Softmax(a)", None),
        ("ReduceMean<axes = [2]>(a)", "ReduceMean"),
        ("Slice<starts = [0,1], ends = [9,2]>(a)", "Slice"),
        ("Pad<pads = [0,1,2,0,3,4]>(a)", "Pad"),
    ],
)
def test_transposes_cancel_in_an_old_opset(optimizer, node, left):
    check(optimizer, "cancel-transposes", X, f"a = {T}(x)  b = {node}  z = {T}(b)", left, opset=9)


@cases(
    (XY, f"a = {T}(x)  b = {T}(y)  z = Sub(a, b)", "Sub Transpose"),
    (XY, f"a = {T}(x)  b = {T}(y)  z = Concat<axis = -1>(a, b)", "Concat Transpose"),
    (XY, f"z1 = {T}(x)  b = {T}(y)  z = Sub(z1, b)", None),
    ("float[1,2,3] x, float[4,1,3] y", f"a = {T}(x)  b = {T}(y)  z = Sub(a, b)", None),
)
def test_operands_share_a_transpose(optimizer, inputs, body, left):
    check(optimizer, "share-transpose", inputs, body, left)


@cases(
    (X, f"a = {T}(x)  b, d = Split<axis = 1>(a, [1,2])  z = {T}(b)  z1 = {T}(d)", "Split"),
    (X, f"a = {T}(x)  z1, d = Split<axis = 1>(a, [1,2])  z = {T}(d)", None),
)
def test_transposes_cancel_across_a_split(optimizer, inputs, body, left):
    check(optimizer, "cancel-transposes-across-split", inputs, body, left)


@cases(
    (X, f"a = {T}(x)  z = ReduceSum<keepdims = 0>(a, [1])", "ReduceSum"),
    (X, f"a = {T}(x)  z = ReduceSum(a, [1,2])", "ReduceSum"),
    (X, f"a = {T}(x)  z = Gather<axis = 1>(a, #-1)", "Gather"),
    (X, f"a = {T}(x)  z = ReduceSum(a, [1])", None),
    (X, f"a = {T}(x)  z = Gather(a, #0)", None),
    (X, f"a = {T}(x)  z = Gather<axis = 1>(a, [2,0])", None),
)
def test_a_transpose_of_axes_that_go(optimizer, inputs, body, left):
    check(optimizer, "skip-transpose", inputs, body, left)


ROWS = "float[N,3,2] x"
FLAT = "a = Reshape(x, [-1,2])"


@cases(
    (ROWS, f"{FLAT}  b = Div(a, c)  d = Tanh(b)  z = Reshape(d, [-1,3,2])", "Div Tanh"),
    (ROWS, f"{FLAT}  b = Softmax<axis = 1>(a)  z = Reshape(b, [-1,3,2])", "Softmax"),
    (ROWS, f"{FLAT}  b = Pow(h, a)  z = Reshape(b, [-1,6])", "Reshape Pow"),
    (ROWS, f"{FLAT}  b = Div(a, c)  z = Reshape(b, [-1,2,3])", None),
    (ROWS, f"{FLAT}  b = Softmax(a)  z = Reshape(b, [-1,6])", None),
    (ROWS, f"{FLAT}  z1 = Exp(a)  z = Reshape(z1, [-1,3,2])", None),
)
def test_reshapes_cancel(optimizer, inputs, body, left):
    check(optimizer, "cancel-reshapes", inputs, body, left, BIAS)


@cases(
    (
        "float[N,5,2,3] x",
        f"""a = Transpose<perm = [0,2,1,3]>(x)  b = Reshape(a, [-1,5,3])  d = {T}(b)
            z = Reshape(d, [-1,2,3,5])""",
        "Transpose",
    ),
    (
        "float[N,6,4] x",
        f"a = {T}(x)  b = Reshape(a, [0,4,2,3])  z = Transpose<perm = [0,2,1,3]>(b)",
        "Reshape Transpose",
    ),
    (
        "float[N,2,3,4] x",
        f"a = Reshape(x, [0,6,4])  b = {T}(a)  z = Reshape(b, [0,24])",
        "Transpose Reshape",
    ),
    ("float[2,3] x", "a = Transpose(x)  b = Reshape(a, [2,3])  z = Transpose(b)", None),
    ("float[N,6] x", f"a = Reshape(x, [0,2,3])  b = {T}(a)  z = Reshape(b, [0,6])", None),
)
def test_shuffles_shorten(optimizer, inputs, body, left):
    check(optimizer, "shorten-shuffles", inputs, body, left)


@pytest.mark.parametrize("seed", range(12))
def test_random_shuffles_keep_their_results(optimizer, seed):
    rng = np.random.default_rng(seed)
    lines = []
    for chain in range(8):
        dims, last = [4, 1, 6, 2], "x"
        for step in range(rng.integers(2, 7)):
            if rng.random() < 0.5:
                order = rng.permutation(len(dims)).tolist()
                dims, node = [dims[axis] for axis in order], f"Transpose<perm = {order}>({last})"
            else:
                dims = [1] * rng.integers(1, 6)
                for factor in (2, 2, 2, 2, 3):
                    dims[rng.integers(len(dims))] *= factor
                node = f"Reshape({last}, [{','.join(map(str, dims))}])"
            last = f"v{chain}_{step}"
            lines.append(f"{last} = {node}")
        lines.append(f"z{chain} = Exp({last})")
    outcome = optimizer(model("float[4,1,6,2] x", "  ".join(lines)))
    assert len(outcome.model.graph.node) < len(lines)


@pytest.mark.parametrize(
    ("size", "inner", "outer", "left"),
    [
        ("N", "[1], [4], [0]", "[1], [-1], [1]", "Slice"),
        ("N", "[1], [4]", "[1], [9]", "Slice"),
        ("N", "[1], [-1]", "[1], [-1]", "Slice"),
        ("N", "[1], [-1]", f"[0], [{END}], [0], [2]", "Slice"),
        ("9", "[-1], [-99], [0], [-2]", "[1], [9], [0], [3]", "Slice"),
        ("9", "[1], [8], [0], [2]", "[-1], [-9], [0], [-1]", "Slice"),
        ("N", "[1], [-1]", "[0], [2]", None),
        ("N", "[1], [4]", "[0], [-1]", None),
        ("N", "[-3], [9]", "[1], [2]", None),
    ],
)
def test_slices_merge(optimizer, size, inner, outer, left):
    body = f"a = Slice(x, {inner})  z = Slice(a, {outer})"
    check(optimizer, "merge-slices", f"float[{size},4] x", body, left)


@cases(
    (X, "a = Gather<axis = 2>(x, #1)  z = Unsqueeze(a, [2])", "Gather"),
    (X, "a = Slice(x, [1], [2], [2])  z = Squeeze(a, [2])", "Gather"),
    (X, f"a = Slice(x, [-1], [{END}])  z = Squeeze(a, [0])", "Gather"),
    (X, "a = Gather<axis = 2>(x, #1)  z = Unsqueeze(a, [0])", None),
    (X, "a = Slice(x, [1], [2])  z = Reshape(a, [-1,1,2,3])", None),
)
def test_a_selection_takes_in_a_reshape(optimizer, inputs, body, left):
    check(optimizer, "reshape-selection", inputs, body, left)


WIDE = "float[N,6] x"
HEAD = "Slice(x, [0], [2], [1])"
TAIL = f"Slice(x, [2], [{END}], [-1])"


@cases(
    (WIDE, f"a = {TAIL}  z = Exp(a)  z1 = {HEAD}", "Split Exp"),
    (WIDE, f"z2 = Slice(x, [1], [3], [1])  z = {HEAD}  z1 = {TAIL}", "Slice Split"),
    (
        "float[2,N,6] x",
        "a = Gather(x, #0)  b = Gather(x, #1)  z = Reshape(a, [-1,3])  z1 = Reshape(b, [-1,2])",
        "Split Reshape Reshape",
    ),
    ("float[2,N,6] x", "z = Gather(x, #0)  z1 = Gather(x, #1)", None),
    (WIDE, f"z = {HEAD}  z1 = Slice(x, [3], [6], [1])", None),
    (WIDE, f"z = {HEAD}  z1 = Slice(x, [1], [6], [1])", None),
    ("float[N,M] x", f"z = {HEAD}  z1 = {TAIL}", None),
)
def test_siblings_become_a_split(optimizer, inputs, body, left):
    check(optimizer, "split-siblings", inputs, body, left)


@pytest.mark.parametrize("opset", [10, 13])
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "double", "float16"])
def test_a_split_runs_wherever_slices_do(optimizer, dtype, opset):
    body = f"z = {HEAD}  z1 = {TAIL}"
    check(optimizer, "split-siblings", f"{dtype}[N,6] x", body, "Split", opset=opset)


@pytest.mark.parametrize(("width", "left"), [(32, "Gather"), (2, "Split Concat")])
def test_a_roll(optimizer, width, left):
    body = f"a = {TAIL.replace('-1', '1')}  b = {HEAD}  z = Concat<axis = 1>(a, b)"
    assert optimizer(model(f"float[N,6,{width}] x", body)).operators == left


@cases(
    ("float[N,M] x", f"a = {HEAD}  b = {TAIL}  z = Concat<axis = 1>(a, b, x)", "Concat"),
    (WIDE, "a, b = Split<axis = 1>(x, [2,4])  d = Concat<axis = -1>(a, b)  z = Exp(d)", "Exp"),
    (WIDE, "a, b = Split<axis = 1>(x, [3,3])  z = Concat<axis = 0>(a, b)", None),
    ("float[N,M] x", f"a = {HEAD}  b = {TAIL}  z = Concat<axis = 1>(b, a)", None),
    (
        "float[N] x",
        f"""a = Slice(x, [0], [3])  b = Slice(x, [3], [-3])  d = Slice(x, [-3], [{END}])
            z = Concat<axis = 0>(a, b, d)""",
        None,
    ),
)
def test_parts_rejoin(optimizer, inputs, body, left):
    check(optimizer, "rejoin-parts", inputs, body, left)


PARTS = "float[1,3] x, float[N,3] y, float[2,3] w"
JOINED = "a = Concat<axis = 0>(x, y, w)"


@cases(
    (PARTS, f"{JOINED}  b = Slice(a, [1], [-2])  z = Exp(b)", "Exp"),
    (PARTS, f"{JOINED}  z = Slice(a, [1], [{END}])", "Concat"),
    (PARTS, f"{JOINED}  z = Gather(a, #0)", "Reshape"),
    (PARTS, "a = Concat<axis = 0>(x, w)  b, d = Split(a, [1,2])  z = Sub(b, d)", "Sub"),
    (PARTS, "a = Concat<axis = 0>(x, w)  b, d = Split(a, [2,1])  z = Sub(b, d)", None),
    (PARTS, f"{JOINED}  z = Gather(a, #1)", None),
    (PARTS, f"{JOINED}  z = Slice(a, [0], [1], [1])", None),
)
def test_parts_are_taken(optimizer, inputs, body, left):
    check(optimizer, "take-parts", inputs, body, left)


@pytest.mark.parametrize(
    ("rule", "body", "left"),
    [
        ("remove-empty-parts", "a = Concat<axis = 1>(x, e)  z = Exp(a)", "Exp"),
        ("remove-empty-parts", "z = Concat<axis = 0>(e, e)", None),
        ("flatten-concats", "a = Concat<axis = 1>(x, c)  z = Concat<axis = -1>(a, x)", "Concat"),
        ("flatten-concats", "a = Concat<axis = 1>(c, x)  z = Concat<axis = 0>(a, a)", None),
        ("join-constant-parts", "z = Concat<axis = 1>(c, c, x, c)", "Concat"),
        ("join-constant-parts", "z = Concat<axis = 1>(c, x, c)", None),
    ],
)
def test_the_inputs_of_a_concat(optimizer, rule, body, left):
    check(optimizer, rule, "float[2,N] x, float[2,0] e", body, left, "float[2,1] c = {1, 2}")


@cases(
    (WIDE, "a = Pad(x, [0,1,0,2], h)  z = Pad(a, [3,4], h, [1])", "Pad"),
    (WIDE, 'a = Pad<mode = "edge">(x, [0,1,0,2])  z = Pad<mode = "edge">(a, [0,1,0,0])', "Pad"),
    (WIDE, "a = Pad(x, [0,1,0,2], h)  z = Pad(a, [0,1,0,0])", None),
    (WIDE, "a = Pad(x, [0,-1,0,0])  z = Pad(a, [0,1,0,0])", None),
    (WIDE, 'a = Pad<mode="reflect">(x, [0,1,0,2])  z = Pad<mode="reflect">(a, [0,1,0,0])', None),
)
def test_pads_merge(optimizer, inputs, body, left):
    check(optimizer, "merge-pads", inputs, body, left, BIAS)


COLUMN = "float[N,1] x, float[N,M] y"


@cases(
    (COLUMN, "a = Expand(x, [1,3])  z = Expand(a, [2,1,1])", "Expand"),
    (COLUMN, "a = Tile(x, [1,3])  z = Expand(a, [2,1,3])", "Expand"),
    (COLUMN, "s = Shape(y)  a = Expand(x, s)  z = Expand(a, [2,1,1])", None),
)
def test_expands_merge(optimizer, inputs, body, left):
    check(optimizer, "merge-expands", inputs, body, left)


@cases(
    (COLUMN, "s = Shape(y)  a = Expand(x, s)  z = Sub(y, a)", "Sub"),
    (COLUMN, "s = Shape(y)  a = Expand(x, s)  z = Mean(a, y, a)", "Mean"),
    (COLUMN, "s = Shape(y)  a = ConstantOfShape<value = float[1] {3}>(s)  z = Sub(a, y)", "Sub"),
    ("float[N,1] x, float[4] y", "a = Tile(x, [1,4])  z = Max(a, y)", "Max"),
    ("float[N,2] x, float[4] y", "a = Tile(x, [1,2])  z = Max(a, y)", None),
    (COLUMN, "s = Shape(y)  a = Expand(x, s)  z = Sub(x, a)", None),
    (COLUMN, "a = Expand(x, [1,1,1])  z = Sub(a, y)", None),
)
def test_an_operator_broadcasts_by_itself(optimizer, inputs, body, left):
    check(optimizer, "broadcast-implicitly", inputs, body, left)

"""The rules that work from symbolic shapes."""

import onnx
import pytest

INDICES = "int64[1] i0 = {0}, int64[1] i1 = {1}, int64[1] i2 = {2}"


def reshape(source, target, attributes=""):
    """Reshapes x to a target of b and s, the first two sizes of y, and of constants."""
    parts = target.split(",")
    numbers = {part: f"c{abs(int(part))}" for part in parts if part[-1].isdigit()}
    constants = "".join(f", int64[1] {name} = {{{part}}}" for part, name in numbers.items())
    return f"""g (float[{source}] x, float[B,S,1] y) => (float[{",".join("?" * len(parts))}] z)
        <{INDICES}{constants}> {{
          shape = Shape(y)  b = Gather(shape, i0)  s = Gather(shape, i1)  bs = Mul(b, s)
          target = Concat<axis = 0>({", ".join(numbers.get(part, part) for part in parts)})
          z = Reshape{attributes}(x, target) }}"""


def target_of(outcome):
    [node] = outcome.model.graph.node
    [tensor] = [each for each in outcome.model.graph.initializer if each.name == node.input[1]]
    return onnx.numpy_helper.to_array(tensor).tolist()


@pytest.mark.parametrize("attributes", ["", "<allowzero = 1>"])
def test_a_target_copies_the_sizes_that_stay(optimizer, attributes):
    outcome = optimizer.applies(
        "fix-reshape-target", reshape("B,S,6", "b,s,2,3", attributes), "Reshape"
    )
    assert target_of(outcome) == [0, 0, 2, 3]


def test_one_computed_size_becomes_minus_one(optimizer):
    model = reshape("B,S,6", "bs,6", "<allowzero = 1>")
    assert target_of(optimizer.applies("fix-reshape-target", model, "Reshape")) == [-1, 6]


@pytest.mark.parametrize(
    ("source", "target", "attributes"),
    [
        ("B,2,S,3", "b,2,3,s", "<allowzero = 1>"),  # A -1 fails beside an empty batch.
        ("S,B,6", "b,s,6", "<allowzero = 1>"),
        ("S,B,6", "b,s,6", ""),
    ],
)
def test_a_target_stays_if_a_size_may_be_zero(optimizer, source, target, attributes):
    optimizer.declines("fix-reshape-target", reshape(source, target, attributes))


def test_a_later_node_can_rule_out_zero(optimizer):
    model = """g (float[B,2,S,3] x) => (float[B,2,3,S] z, float[B,?] w) <int64[2] flat = {0, -1}> {
        t = Transpose<perm = [0,1,3,2]>(x)  target = Shape(t)
        z = Reshape<allowzero = 1>(x, target)  w = Reshape(x, flat) }"""
    optimizer.applies("fix-reshape-target", model, "Reshape Reshape")


def test_an_expand_keeps_what_its_input_has(optimizer):
    model = f"""g (float[B,1,S] x) => (float[B,4,S] z) <{INDICES}, int64[1] four = {{4}}> {{
        shape = Shape(x)  b = Gather(shape, i0)  s = Gather(shape, i2)
        target = Concat<axis = 0>(b, four, s)  z = Expand(x, target) }}"""
    optimizer.applies("fix-expand-target", model, "Expand")
    optimizer.declines(
        "fix-expand-target", model.replace("b, four, s", "b, s, s").replace("4,", "S,")
    )


def test_a_slice_to_the_end_needs_no_shape(optimizer):
    model = f"""g (float[N] x) => (float[?] z) <{INDICES}> {{
        n = Shape(x)  z = Slice(x, i1, n) }}"""
    optimizer.applies("fix-slice-bounds", model, "Slice")


def test_a_computed_index_that_may_be_negative_stays(optimizer):
    model = f"""g (float[N] x) => (float[?] z) <{INDICES}, int64[1] three = {{3}}> {{
        n = Shape(x)  start = Sub(n, three)  z = Slice(x, start, n) }}"""
    optimizer.declines("fix-slice-bounds", model)


def test_static_sizes_become_constants(optimizer):
    model = f"""g (float[N,6] x) => (int64[1] z) <{INDICES}> {{
        shape = Shape(x)  width = Gather(shape, i1)  z = Mul(width, i2) }}"""
    optimizer.applies("fold-sizes", model, "", opset=13)


def test_equal_sizes_are_computed_once(optimizer):
    model = f"""g (float[A,B] x) => (int64[1] z) <{INDICES}> {{
        shape = Shape(x)  a = Gather(shape, i0)  b = Gather(shape, i1)
        product = Mul(a, b)  twin = Mul(b, a)  z = Add(product, twin) }}"""
    optimizer.applies("share-sizes", model, "Shape Shape Mul Add")


@pytest.mark.parametrize("dims", ["?,?", "A,B"])
def test_sizes_of_other_names_are_not_shared(optimizer, dims):
    model = f"""g (float[{dims}] x, float[?,?] y) => (int64[2] z) {{
        a = Shape(x)  b = Shape(y)  z = Sub(a, b) }}"""
    assert optimizer(model).operators == "Shape Shape Sub"


def test_sizes_of_a_branch_are_not_used_outside_it(optimizer):
    model = """g (float[N] x, bool c) => (int64[1] y, int64[1] z) {
        y = If(c) <then_branch = t () => (int64[1] a) { n = Shape(x)  a = Mul(n, n) },
                   else_branch = e () => (int64[1] b) { m = Shape(x)  b = Neg(m) }>
        k = Shape(x)  z = Mul(k, k) }"""
    assert optimizer(model).operators == "If[Shape Mul][Shape Neg] Shape Mul"


def test_a_value_that_only_gives_its_shape_goes(optimizer):
    model = "g (float[A,B] x) => (int64[2] z) { r = Relu(x)  e = Exp(r)  z = Shape(e) }"
    optimizer.applies("take-shape-earlier", model, "Shape")


@pytest.mark.parametrize(("opset", "operators"), [(13, "Shape Gather"), (18, "Shape")])
def test_sizes_are_picked_by_one_node(optimizer, opset, operators):
    model = f"""g (float[A,B,C] x) => (int64[2] z) <{INDICES}, int64 one = {{1}}> {{
        shape = Shape(x)  b = Gather(shape, one)  list = Unsqueeze(b, i0)  c = Gather(shape, i2)
        z = Concat<axis = 0>(list, c) }}"""
    optimizer.applies("select-sizes", model, operators, opset=opset)


def test_a_forbidden_target_stays_computed(optimizer):
    model = f"""g (float[N,1,0] x) => (float[?,?,?] z) <{INDICES}, int64[2] front = {{-1, 1}}> {{
        shape = Shape(x)  last = Gather(shape, i2)  target = Concat<axis = 0>(front, last)
        z = Reshape<allowzero = 1>(x, target) }}"""
    assert optimizer(model).operators == "Concat Reshape"

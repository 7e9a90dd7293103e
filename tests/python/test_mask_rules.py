"""The rules for expanded values, grids of indices and reduced axes."""

import pytest

from test_layout_rules import cases, check

WIDE = "float[N,1] x, float[N,M] y"
EXPANDED = "s = Shape(y)  a = Expand(x, s)"
SCALARS = "float nil = {0}, float low = {-100}, bool yes = {1}"


@cases(
    (WIDE, f"{EXPANDED}  b = Tanh(a)  c = Sub(low, b)  z = Mul(c, y)", "Tanh Sub Mul"),
    (WIDE, f"{EXPANDED}  z = Clip(a, low, nil)", "Shape Clip Expand"),
    (WIDE, f"{EXPANDED}  z = Add(a, x)", "Shape Add Expand"),
    ("bool[N,1] x, float[M] y", "s = Shape(y)  a = Expand(yes, s)  z = And(a, x)", "Shape Expand"),
    (
        WIDE,
        "s = Shape(y)  a = Expand(yes, s)  z1 = Not(a)  b = Where(a, nil, low)  z = Add(y, b)",
        "Shape Expand Identity",
    ),
    (WIDE, f"{EXPANDED}  z = Tanh(a)  z1 = Exp(a)", None),
    ("float[N,1] x, float[4] y", "a = Expand(x, [2,1,1])  z = Add(a, y)", None),
    ("int64[1] x, float[N] y", f"{EXPANDED}  z = Div(a, x)", None),
)
def test_an_expand_moves_on(optimizer, inputs, body, left):
    check(optimizer, "delay-expand", inputs, body, left, SCALARS)


MASK = "float[B,S] x, float[B,S,S] y"
RANGES = """s = Shape(x)  b = Gather(s, #0)  n = Gather(s, #1)  rb = Range(#0, b, #1)
    rn = Range(#0, n, #1)  rows = Unsqueeze(rb, [1,2])  columns = Unsqueeze(rn, [0,1])
    queries = Unsqueeze(rn, [0,2])""".replace("(#0", "(nought")
NUMBERS = f"{SCALARS}, int64 nought = {{0}}"
FLAT = "flat = Reshape(x, [-1])"
PAIRS = """m = Max(rows, columns)  t = Shape(m)  er = Expand(rows, t)  ec = Expand(columns, t)
    r = Unsqueeze(er, [-1])  c = Unsqueeze(ec, [-1])"""
SQUARE = "float[S,S] x"


@cases(
    (MASK, f"{FLAT}  f = Mul(rows, n)  i = Add(columns, f)  z = Gather(flat, i)", "Unsqueeze"),
    (MASK, f"{PAIRS}  i = Concat<axis = -1>(r, c)  z_3 = GatherND(x, i)", "Unsqueeze"),
    (SQUARE, f"{PAIRS}  i = Concat<axis = -1>(c, r)  z_3 = GatherND(x, i)", None),
    (MASK, f"{FLAT}  f = Mul(columns, b)  i = Add(rows, f)  z = Gather(flat, i)", None),
    (MASK, f"{FLAT}  i = Add(rows, columns)  z = Gather(flat, i)", None),
    (MASK, f"{FLAT}  z = Gather(flat, columns)", None),
    (MASK, "i = Add(columns, #-1)  z = Gather<axis = 1>(x, i)", None),
)
def test_a_gather_of_everything_in_order(optimizer, inputs, body, left):
    check(optimizer, "remove-ordered-gather", inputs, f"{RANGES}  {body}", left, NUMBERS)


MASKED = """u = Unsqueeze(x, [1])  m = Less(u, nil)  a = And(t, m)  w = Where(a, nil, low)
    z = Add(y, w)"""


@cases(
    (MASK, f"t = GreaterOrEqual(queries, #0)  {MASKED}", "Unsqueeze Less Where Add"),
    (
        "float[2,3] x, float[2,3,3] y",
        f"t = GreaterOrEqual(queries, #0)  {MASKED}",
        "Unsqueeze Less Where Add",
    ),
    (MASK, "t = Greater(queries, #-1)  w = Where(t, low, nil)  z = Add(y, w)", "Add"),
    (MASK, "t = GreaterOrEqual(queries, #0)  e = Shape(y)  z = Expand(t, e)", "Shape Expand"),
    (MASK, f"t = Greater(queries, #0)  {MASKED}", None),
    (MASK, f"d = Mul(queries, #-1)  t = GreaterOrEqual(d, #0)  {MASKED}", None),
    (MASK, "t = GreaterOrEqual(queries, #0)  z = Expand(t, [2,1,1])", None),
    (MASK, "t = GreaterOrEqual(queries, #0)  z = Where(t, nil, y)", None),
)
def test_a_test_that_every_position_passes(optimizer, inputs, body, left):
    check(optimizer, "settle-range-test", inputs, f"{RANGES}  {body}", left, NUMBERS)


@pytest.mark.parametrize(
    ("body", "opset", "left"),
    [
        ("a = ReduceMean(x, [2,3])  z = Flatten(a)", 18, "ReduceMean"),
        ("a = ReduceMean(x, [-1,-2])  z = Reshape(a, [-1,3])", 18, "ReduceMean"),
        ("a = ReduceMax<axes = [-1]>(x)  z = Squeeze<axes = [3]>(a)", 11, "ReduceMax"),
        ("a = ReduceSum<keepdims = 0>(x, [1])  z = Unsqueeze(a, [1])", 13, "ReduceSum"),
        ("a = ReduceSum<keepdims = 0>(x, [1])  z = Unsqueeze(a, [2])", 13, None),
        ("a = ReduceMean(x, [2,3])  z = Squeeze(a, [2])", 18, None),
        ("z1 = ReduceMean(x, [2,3])  z = Flatten(z1)", 18, None),
    ],
)
def test_a_reduction_takes_over_a_reshape(optimizer, body, opset, left):
    check(optimizer, "reshape-reduction", "float[N,3,2,4] x", body, left, opset=opset)


@cases(
    ("float[N] x", "z = Where(picks, [1,1,1], c)", "Shape Concat"),
    ("float[N] x", "z = Mul(c, [1,2,3])", "Shape Concat"),
    ("float[N] x", "z = Mul(c, [2,2,3])", None),
)
def test_a_list_of_sizes_is_patched(optimizer, inputs, body, left):
    body = f"s = Shape(x)  c = Concat<axis = 0>(s, [-1,-1])  {body}"
    check(optimizer, "patch-sizes", inputs, body, left, "bool[3] picks = {0,1,1}")

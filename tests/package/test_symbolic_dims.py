"""SymbolicDim and Shape compute what onnx_ir's do, and onnx_ir reads what Expr prints."""

import copy
import math
import operator
import pickle
import random

import onnx_ir
import pytest
import sympy

import onnxkit
from onnxkit import symbolic
from onnxkit.symbolic import Expr

NAMES = ["batch", "seq", "ids.1_dim"]
BINARY = [operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod]
UNARY = [operator.neg, math.floor, math.ceil, math.trunc]


def random_tree(rng, depth, binary, unary):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice([*NAMES, *NAMES, rng.randint(1, 9), rng.randint(-4, 40)])
    function = rng.choice(unary if rng.random() < 0.2 else binary)
    count = 1 if function in unary else 2
    return function, *(random_tree(rng, depth - 1, binary, unary) for _ in range(count))


def compute(tree, leaf):
    if isinstance(tree, tuple):
        return tree[0](*(compute(operand, leaf) for operand in tree[1:]))
    return leaf(tree) if isinstance(tree, str) else tree


def outcome(function, *arguments):
    try:
        return repr(function(*arguments))
    except (TypeError, ValueError, ZeroDivisionError) as error:
        return type(error)


def test_random_arithmetic_gives_the_same_texts_and_numbers():
    def observe(ir, tree, sizes, simplify):
        dim = compute(tree, ir.SymbolicDim)
        if not isinstance(dim, ir.SymbolicDim):
            return None
        return (
            dim.value,
            sorted(dim.free_symbols()),
            outcome(dim.evaluate, sizes),
            outcome(dim.evaluate, {"seq": sizes["seq"], "other": 1}),
            simplify and dim.simplify().value,
        )

    rng, seen = random.Random(1), set()
    for index in range(400):
        tree = random_tree(rng, 3, [*BINARY, operator.truediv], UNARY)
        rest = tree, {name: rng.randint(0, 30) for name in NAMES}, index % 16 == 0
        expected = outcome(observe, onnx_ir, *rest)
        assert outcome(observe, onnxkit, *rest) == expected, tree
        seen.add(expected)
    assert len(seen) > 200


def test_a_dimension_means_the_same_after_it_was_in_a_shape():
    rng, compared = random.Random(2), 0
    for _ in range(300):
        tree = random_tree(rng, 3, [*BINARY, operator.truediv], UNARY)
        sizes = {name: rng.randint(1, 30) for name in NAMES}
        try:
            expected = compute(tree, onnx_ir.SymbolicDim).evaluate(sizes)
        except (AttributeError, TypeError, ZeroDivisionError):
            continue  # It is a plain number, or has an operator that onnx_ir lacks.
        if isinstance(expected, int):
            shape = onnxkit.Shape([compute(tree, onnxkit.SymbolicDim)])
            assert shape.evaluate(sizes) == [expected], shape
            compared += 1
    assert compared > 120


@pytest.mark.parametrize(
    "text",
    [
        *["a", "é + 1", "a.b_1*2", "a+b*c", "(a + b)*c", "a - b - c", "a/b/c", "a//2*3", "-a//2"],
        *["a % 3 % 2", "2**3**2", "a**-1", "--a", "max(a, 3, b)", "Min(a,b)", "floor(a/2)", " 7 "],
        *["sqrt(4*a*a)", "mod(a, 4)", "Mod(a, b)", "floor", "E + I + S + N", "lambda", None],
        *["", "a b", "a +", "(a", "a)", "a$", "1.5", "f(a)", "max(a,)", "+a", "a.__class__()"],
    ],
)
def test_texts_are_read_alike(text):
    def observe(ir):
        dim = ir.SymbolicDim(text)
        return dim + 0, 3 - dim, dim * ir.SymbolicDim(None), math.trunc(dim), dim.evaluate({"a": 6})

    assert outcome(observe, onnxkit) == outcome(observe, onnx_ir)


def test_texts_that_onnx_ir_misreads_or_refuses():
    texts = ["-a**2 + 50", "ceiling(a/4)", "sign(a - 9)*Abs(a - 9)", "`a-b` + 1"]
    assert onnxkit.Shape(texts).evaluate({"a": 6, "a-b": 2}) == [14, 2, -3, 3]
    assert onnxkit.Shape([onnxkit.SymbolicDim("`a-b`*2") + 1]).free_symbols() == {"a-b"}


@pytest.mark.parametrize(
    "text",
    ["9**9**9**9", "(2*a)**99999999999", "((9**999)**999)**999", "(" * 9999, "-" * 9999 + "a"],
    ids=range(5),
)
def test_a_costly_text_is_refused(text):
    with pytest.raises(ValueError, match=r"too large|too deeply"):
        onnxkit.SymbolicDim(text).free_symbols()


def test_shapes_and_sympy_expressions():
    def observe(ir):
        n = sympy.Symbol("n")
        shape = ir.Shape(["a*(b + 1) - a*b", 3, None, ir.SymbolicDim(2 * n)], ["A", *[None] * 3])
        results = shape.simplify(), shape.evaluate({"a": 2, "n": 4}), shape.evaluate({"b": 1})
        notes = [(repr(each), each.get_denotation(0), each.frozen) for each in results]
        return notes, shape.free_symbols(), (ir.SymbolicDim(sympy.sin(n)) + 1).value

    assert observe(onnxkit) == observe(onnx_ir)


def test_expressions_agree_with_integers_and_with_onnx_ir():
    functions = [*BINARY, symbolic.minimum, symbolic.maximum, symbolic.ceil_div]
    plain = {
        symbolic.minimum: min,
        symbolic.maximum: max,
        symbolic.ceil_div: lambda a, b: -(-a // b),
    }

    def with_ints(tree):
        if not isinstance(tree, tuple):
            return tree
        return plain.get(tree[0], tree[0]), *map(with_ints, tree[1:])

    rng, compared = random.Random(3), 0
    for _ in range(400):
        tree = random_tree(rng, 3, functions, [operator.neg])
        sizes = {name: rng.randint(1, 30) for name in NAMES}  # onnx_ir takes them to be positive.
        try:
            expected = compute(with_ints(tree), sizes.get)
        except ZeroDivisionError:
            continue
        expr = compute(tree, Expr)
        if isinstance(expr, Expr):
            assert expr.substitute(sizes) == Expr.parse(str(expr)).substitute(sizes) == expected
            for ir in (onnx_ir, onnxkit):
                assert ir.SymbolicDim(str(expr)).evaluate(sizes) == expected, (expr, sizes)
            compared += 1
    assert compared > 200


def test_the_members_of_an_expression():
    a, odd, unknown = Expr("a"), Expr("a + b"), Expr()
    assert (odd.name, odd.symbols(), (a + odd).name) == ("a + b", ("a + b",), None)
    assert (a + 1) - a == 1 and type(a - a) is int and len({a * 2, a + a, a}) == 2
    assert symbolic.minimum(a, 3).bounds() == (0, 3) and (-a).bounds() == (None, 0)
    assert (a * odd).substitute({"a": odd}) == odd * odd and a != "a"
    assert symbolic.exact_div(6 * a, 3) == 2 * a and symbolic.exact_div(a, 2) is None
    assert (unknown * 2).is_unknown and (a // 0).is_unknown and unknown != Expr()
    for expr in (a, odd, odd + 1, unknown):
        for twin in (pickle.loads(pickle.dumps(expr)), copy.deepcopy(expr)):
            assert repr(twin) == repr(expr) and (twin == expr or twin.is_unknown)
    for misuse in (lambda: a + 0.5, lambda: a < 1, lambda: bool(a), lambda: Expr(3)):
        with pytest.raises(TypeError):
            misuse()
    with pytest.raises(ValueError, match="a"):
        Expr.parse("a +")

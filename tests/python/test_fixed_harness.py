"""The harness of the fixed-point tests fails when it should."""

import numpy as np
import onnx
import pytest

from fixed_interpreter import Interpreter
from fixed_testing import DEFAULT, Scheme, assert_safe_integers, big, model_of
from rule_testing import session_of

SQUARE = "(float[2] x) => (float[2] y) { [square] y = Mul(x, x) }"
S = DEFAULT.scale
FEEDS, SQUARES = {"x": big([-2 * S, S])}, big([4 * S, S])


@pytest.fixture(params=[[], ["--inline"]])
def square(quantized, request):
    q = quantized(SQUARE, DEFAULT, "--input-range=-2:2", *request.param)
    q.assert_exact(FEEDS, SQUARES)
    return q


def test_a_wrong_value_or_shape_is_caught(square):
    with pytest.raises(AssertionError, match=r"differs in 1 of 2 elements: at \(1,\)"):
        square.assert_exact(FEEDS, SQUARES + big([0, 1]))
    with pytest.raises(AssertionError, match="has the shape"):
        square.assert_exact(FEEDS, SQUARES[None])
    with pytest.raises(AssertionError, match="Not equal to tolerance"):
        square.assert_close({"x": np.float32([0.3, 1.7])}, atol=1e-9)


def test_each_runtime_is_compared(square, quantized):
    other = quantized(SQUARE.replace("Mul", "Add"))
    square.sessions[1] = session_of(other.model)
    with pytest.raises(AssertionError, match="ONNX Runtime with optimizations differs"):
        square.assert_exact(FEEDS, SQUARES)
    del square.sessions
    onnx.save(other.model, square.path)
    with pytest.raises(AssertionError, match="the exact engine differs"):
        square.assert_exact(FEEDS, SQUARES)


def test_a_broken_bound_of_an_output_is_caught(square):
    square.layers["square"]["outputs"][0]["range"][1] = 4 * S - 1
    with pytest.raises(AssertionError, match="the output y of square reaches"):
        square.assert_exact(FEEDS, SQUARES)


def test_a_broken_bound_inside_a_layer_is_caught(square):
    square.layers["square"]["peak"][1] = 4 * S * S  # The product fits, but not with S/2 added.
    with pytest.raises(AssertionError, match="Add in square reaches"):
        square.assert_exact(FEEDS, SQUARES)


def test_floats_and_unsafe_operators_are_caught():
    inside = "(int64[2] x) => (int64[2] y) { f = Cast<to=11>(x) y = Cast<to=7>(f) }"
    with pytest.raises(AssertionError, match="are floats"):
        assert_safe_integers(model_of(inside), may_convert=False)
    with pytest.raises(AssertionError, match="Max is unsafe"):
        assert_safe_integers(model_of("(int64[2] x) => (int64[2] y) { y = Max(x, x) }"), True)


def test_the_interpreter_does_not_wrap():
    text = "(int64[1,2] x) => (int64[1,2] y) { a = Mul(x, x) b = Trilu(a, k) y = Div(b, d) }"
    (y,) = Interpreter(model_of(text, k=1, d=-7)).run({"x": np.array([[3, 2**62]])})
    assert y.tolist() == [[0, -(2**124 // 7)]]


def test_the_two_roundings():
    halves = np.array([-2.5, -1.5, 0.5, 1.5, 1.75]) / 2
    assert Scheme(2, 1).constant(halves).tolist() == [-2, -2, 0, 2, 2]
    assert Scheme(2, 1, "truncate").constant(halves).tolist() == [-2, -1, 0, 1, 1]
    assert Scheme().divide([-7, -6, 6, 7], 4).tolist() == [-2, -1, 2, 2]
    assert Scheme(rounding="truncate").divide([-7, -6, 6, 7], 4).tolist() == [-2, -2, 1, 1]

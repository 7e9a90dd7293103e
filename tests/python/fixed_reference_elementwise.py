"""Elementwise operators and reductions in Python integers, from their definitions.

Arrays hold Python integers. A real one is at S, unless `one` says what stands for 1.
"""

import functools
import math
import operator
from fractions import Fraction

import numpy as np

from fixed_interpreter import big, each


def sign(x):
    return (x > 0) - (x < 0)


def remainder(a, b, to_whole):
    return a - to_whole(Fraction(a, b)) * b if b else 0


def rescaled(scheme, product):
    return scheme.divide(product, scheme.scale)


def quotient(scheme, a, b):
    def one(a, b):
        exact = Fraction(a * scheme.scale, b) if b else 0
        return math.floor(exact + Fraction(scheme.rounding == "nearest", 2))

    return each(one)(big(a), big(b))


def quotient_by_constant(scheme, x, divisors):
    inverses = each(lambda c: 1 / Fraction(c))(np.float64(divisors).astype(object))
    return rescaled(scheme, x * scheme.constant(inverses))


def leaky(scheme, x, slopes):
    return each(lambda x, slope: x if x >= 0 else rescaled(scheme, x * slope).item())(
        x, big(slopes)
    )


def same_scale(one):
    """The operators that need no rescale. Each takes scalars."""

    def to_whole(rule):
        return lambda x: rule(Fraction(x, one)) * one

    return {
        "Add(a, b)": operator.add,
        "Sub(a, b)": operator.sub,
        "Sum(a, b, a)": lambda a, b: a + b + a,
        "Max(a, b)": max,
        "Min(b, a, b)": min,
        "Neg(a)": lambda a, _: -a,
        "Abs(a)": lambda a, _: abs(a),
        "Relu(a)": lambda a, _: max(a, 0),
        "Sign(a)": lambda a, _: sign(a) * one,
        "Floor(a)": lambda a, _: to_whole(math.floor)(a),
        "Ceil(a)": lambda a, _: to_whole(math.ceil)(a),
        "Round(a)": lambda a, _: to_whole(round)(a),
        "Mod<fmod=1>(a, b)": lambda a, b: remainder(a, b, math.trunc),
        "Cast<to=1>(a)": lambda a, _: a,
    }


COMPARISONS = {
    "Equal(a, b)": operator.eq,
    "Less(a, b)": operator.lt,
    "LessOrEqual(a, b)": operator.le,
    "Greater(a, b)": operator.gt,
    "GreaterOrEqual(a, b)": operator.ge,
    "Cast<to=9>(a)": lambda a, _: a != 0,
}

INTEGERS = {
    "Add(a, b)": operator.add,
    "Sub(a, b)": operator.sub,
    "Div(a, b)": lambda a, b: math.trunc(Fraction(a, b)),
    "Mod(a, b)": operator.mod,
    "Mod<fmod=1>(a, b)": lambda a, b: remainder(a, b, math.trunc),
    "Max(a, b)": max,
    "Min(a, b)": min,
    "Neg(a)": lambda a, _: -a,
    "Abs(a)": lambda a, _: abs(a),
    "Relu(a)": lambda a, _: max(a, 0),
    "Sign(a)": lambda a, _: sign(a),
    "BitwiseAnd(a, b)": operator.and_,
    "BitwiseOr(a, b)": operator.or_,
    "BitwiseXor(a, b)": operator.xor,
    "BitwiseNot(a)": lambda a, _: ~a,
}


def reduced(scheme, op, x, axes, keepdims):
    """`axes` is a tuple. Without a scheme, `x` is plain integers."""

    def rescale(product):
        return rescaled(scheme, product) if scheme else product

    def total(terms):
        return big(np.sum(terms, axes, keepdims=True))

    def mean():
        count = max(math.prod(x.shape[axis] for axis in axes), 1)
        if scheme:
            return scheme.divide(total(x), count)
        return each(lambda each_sum: math.trunc(Fraction(each_sum, count)))(total(x))

    def product():
        result = x
        for axis in sorted(axis % x.ndim for axis in axes):
            factors = np.split(result, x.shape[axis], axis)
            result = functools.reduce(lambda a, b: rescale(a * b), factors)
        return result

    result = {
        "Sum": lambda: total(x),
        "L1": lambda: total(abs(x)),
        "SumSquare": lambda: rescale(total(x * x)),
        "Mean": mean,
        "Max": lambda: np.max(x, axes, keepdims=True),
        "Min": lambda: np.min(x, axes, keepdims=True),
        "Prod": product,
    }[op]()
    return result if keepdims else np.squeeze(result, axes)


def running_sum(row, exclusive, reverse):
    if reverse:
        return [sum(row[i + exclusive :]) for i in range(len(row))]
    return [sum(row[: i + 1 - exclusive]) for i in range(len(row))]


def ranking(row, largest):
    """Positions from the best on. Of equal elements, the first comes first."""
    return sorted(range(len(row)), key=lambda i: -row[i] if largest else row[i])

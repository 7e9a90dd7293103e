"""The formulas of docs/fixed/nonlinear.md in Python integers, with tables from decimals."""

import decimal
import functools
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np

PI = Decimal("3.14159265358979323846264338327950288419716939937510582097")


def precise(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        with decimal.localcontext(prec=40):
            return function(*args, **kwargs)

    return wrapper


def nearest(x):
    return math.floor(Fraction(x) + Fraction(1, 2))


def quotient(x, divisor):
    return (x + divisor // 2) // divisor


def toward_zero(x, divisor):
    return x // divisor if x >= 0 else -(-x // divisor)


def floor_log2(x):
    x = Fraction(x)
    guess = x.numerator.bit_length() - x.denominator.bit_length()
    return guess - (x < Fraction(2) ** guess)


def ceil_log2(n):
    return (n - 1).bit_length()


def clamp(x, lowest, highest):
    return min(max(x, lowest), highest)


def single(attribute):
    return Decimal(float(np.float32(attribute)))


# --- The true functions. ---


def alternating(first, ratio, weight=lambda n: 1):
    total, term, n = 0, first, 0
    while abs(term) > Decimal("1e-35"):
        total += term / weight(n)
        n += 1
        term *= -ratio(n)
    return total


def erfc(t):
    return 1 - 2 / PI.sqrt() * alternating(t, lambda n: t * t / n, lambda n: 2 * n + 1)


def tanh(t):
    return 1 - 2 / ((2 * t).exp() + 1)


def softplus(t):
    return (1 + t.exp()).ln()


def raised_sine(eighths):
    t = eighths * PI / 4
    return 1 + alternating(t, lambda n: t * t / (2 * n * (2 * n + 1)))


FUNCTIONS = {
    "exp": lambda t: (-t).exp(),
    "log": lambda t: (1 + t).ln(),
    "sine": raised_sine,
    "sigmoid": lambda t: 1 / (1 + t.exp()),
    "tanh": lambda t: 1 - tanh(t),
    "erf": erfc,
    "softplus": lambda t: softplus(-t),
    "swish": lambda t: t / (1 + t.exp()),
    "gelu none": lambda t: t * erfc(t / Decimal(2).sqrt()) / 2,
    "gelu tanh": lambda t: t * (1 - tanh((2 / PI).sqrt() * (t + Decimal("0.044715") * t**3))) / 2,
    "mish below": lambda t: t * tanh(softplus(-t)),
    "mish above": lambda t: t - t * tanh(softplus(t)),
}


# --- Curves. ---


def piece_width(unit):
    return 2 ** max(floor_log2(unit) - 5, 0)


@functools.cache
@precise
def coefficients(name, unit, height, degree, piece):
    """By Lagrange's formula."""
    nodes = [Decimal(j) / degree for j in range(degree + 1)]
    total = np.array([Decimal(32)] + [0] * degree)
    for node in nodes:
        term = [64 * height * FUNCTIONS[name]((piece + node) * piece_width(unit) / unit)]
        for other in nodes:
            if other != node:
                term = (np.array([0, *term]) - np.array([*term, 0]) * other) / (node - other)
        total = total + term
    return [nearest(each) for each in total]


@precise
def curve(name, unit, height, t, accuracy=None):
    width = piece_width(unit)
    if width == 1:
        return nearest(height * FUNCTIONS[name](Decimal(t) / unit))
    degree = max(math.ceil((ceil_log2(max(nearest(accuracy or height), 1)) - 2) / 8), 1)
    piece, offset = divmod(t, width)
    total = 0
    for coefficient in reversed(coefficients(name, unit, height, degree, piece)):
        total = coefficient + toward_zero(total * offset, width)
    return toward_zero(total, 64)


@functools.cache
@precise
def decay_end(name, unit, height):
    end = width = piece_width(unit)
    while end < 2 * unit or 4 * height * FUNCTIONS[name](Decimal(end) / unit) > 1:
        end += width
    return end


def decay(name, unit, height, x, accuracy=None):
    is_past = abs(x) >= decay_end(name, unit, height)
    return 0 if is_past else curve(name, unit, height, abs(x), accuracy)


class Reference:
    """A method named after an operator takes one integer, or one row as a list."""

    def __init__(self, scheme, max_bits=64):
        self.s, self.w, self.a = scheme.scale, max_bits - 1, ceil_log2(scheme.scale)
        self.rounds = scheme.rounding == "nearest"

    def divide(self, x, divisor):
        return quotient(x, divisor) if self.rounds else x // divisor

    # --- Activations. ---

    def gap(self, name, x):
        return decay(name, self.s, self.s, x)

    def sigmoid(self, x):
        return self.gap("sigmoid", x) if x < 0 else self.s - self.gap("sigmoid", x)

    def tanh(self, x):
        return -self.tanh(-x) if x < 0 else self.s - self.gap("tanh", x)

    def erf(self, x):
        return -self.erf(-x) if x < 0 else self.s - self.gap("erf", x)

    def gelu(self, x, approximate="none"):
        return max(x, 0) - self.gap(f"gelu {approximate}", x)

    def mish(self, x):
        return max(x, 0) - self.gap("mish below" if x < 0 else "mish above", x)

    def softplus(self, x):
        return max(x, 0) + self.gap("softplus", x)

    @precise
    def swish(self, x, alpha=1.0):
        unit = self.s / single(alpha)
        return max(x, 0) - decay("swish", unit, unit, x)

    def _below_zero(self, x, unit, height):
        size = decay("exp", unit, abs(height), x) - nearest(abs(height))
        return -size if height < 0 else size

    @precise
    def elu(self, x, alpha=1.0):
        return x if x >= 0 else self._below_zero(x, self.s, self.s * single(alpha))

    @precise
    def celu(self, x, alpha=1.0):
        unit = self.s * single(alpha)
        return x if x >= 0 else self._below_zero(x, unit, unit)

    @precise
    def selu(self, x, alpha=1.6732632, gamma=1.050701):
        slope = self.s * single(gamma)
        if x >= 0:
            return self.divide(x * nearest(slope), self.s)
        return self._below_zero(x, self.s, slope * single(alpha))

    def hardsigmoid(self, x, alpha=0.2, beta=0.5):
        alpha, beta = Fraction(single(alpha)), Fraction(single(beta))
        fine = 2 ** max(self.w - 2 - floor_log2(2 * self.s * (1 + abs(beta)) + abs(alpha)), 0)
        line = x * nearest(alpha * fine) + nearest(beta * self.s * fine)
        return clamp(self.divide(line, fine), 0, self.s)

    def hardswish(self, x):
        shrink = 3 if 9 * self.s**2 // 4 + 6 * self.s >= 2**self.w else 1
        t = min(abs(x), 3 * self.s)
        return max(x, 0) + self.divide(t // shrink * (t - 3 * self.s), 6 * self.s // shrink)

    def softsign(self, x):
        return -self.softsign(-x) if x < 0 else self.s - max(self.s**2 // (x + self.s), 1)

    # --- Exponentials, roots and powers. ---

    @precise
    def exp(self, x):
        k = max(-(-x // self.s), -100)
        power, bits = Fraction(self.s * Decimal(k).exp()), self.w // 2 - 1
        if 4 * power <= 1:
            return 0
        shift = min(self.w - bits - 2 - floor_log2(power), 4)
        fraction = curve("exp", self.s, 2**bits, k * self.s - x)
        product = nearest(power * Fraction(2) ** shift) * fraction
        return nearest(product / Fraction(2) ** (bits + shift))

    @precise
    def log(self, x, scale=None):
        guard = clamp(min(self.w // 2 + 1, self.w - 7) - self.a, 0, 4)
        one, height, x = 2 ** (self.a + guard), self.s << guard, max(x, 1)
        j = floor_log2(x)
        whole = nearest(height * (Decimal(2**j) / (scale or self.s)).ln())
        return quotient(whole + curve("log", one, height, (x * one >> j) - one), 2**guard)

    def sqrt(self, x, scale=None):
        if x < 1:
            return 0
        scale, first, factor = scale or self.s, 4 ** (floor_log2(x) // 2), 1
        last = min(4 * first, 2**self.w) - 1
        while last // factor**2 * scale >= 2**self.w and factor**2 < first:
            factor *= 2
        n, root = x // factor**2 * scale, math.isqrt(2 * first // factor**2 * scale)
        for half in (0, 0, 0, 1):
            root = (root + n // root + half) // 2
        return root * factor

    def pow(self, x, exponent):
        size = abs(exponent)
        if size == 0.5:
            x, size = self.sqrt(x), 1
        elif size % 1:
            widest = (Fraction(size) + 1) * self.s * self.w
            fine = 2 ** max(self.w - 1 - floor_log2(widest), 0)
            product = self.log(x) * nearest(Fraction(exponent) * fine)
            return self.exp(self.divide(product, fine)) if x > 0 else 0
        if exponent < 0:
            x = x and self.divide(self.s**2 * (1 if x > 0 else -1), abs(x))
        return self._whole_power(x, int(size))

    def _whole_power(self, x, n):
        if n < 2:
            return x if n else self.s
        if n % 2:
            return self.divide(self._whole_power(x, n - 1) * x, self.s)
        return self.divide(self._whole_power(x, n // 2) ** 2, self.s)

    def sin(self, x, quarters=0):
        digit_bits = max((self.w - self.a - 9) // 2, 1)
        digits = math.ceil(self.w / digit_bits)
        turn_bits = max(self.w - digit_bits - ceil_log2(digits + 1), 3)
        unit = 2 ** min(self.a + 4, self.w + 3 - self.a, turn_bits - 3)
        turn, phase = 2**turn_bits, 0
        for place in range(digits):
            digit = abs(x) >> place * digit_bits
            digit %= 2**digit_bits if place + 1 < digits else 2**64
            phase += digit * nearest(turn * 2 ** (place * digit_bits) / (2 * Fraction(PI) * self.s))
        phase = (-phase if x < 0 else phase) + quarters * turn // 4
        t = quotient(phase, turn // (8 * unit)) % (8 * unit)
        return curve("sine", unit, self.s, t) - self.s

    def cos(self, x):
        return self.sin(x, quarters=1)

    # --- Rows. ---

    def _exponentials(self, row, is_static):
        length = len(row) if is_static else 2 ** (self.w // 3)
        one = 2 ** clamp(self.w - 1 - ceil_log2(max(self.s, length)), 1, self.a + 12)
        top = max(row)
        return one, [decay("exp", self.s, one, top - x, min(one, 4 * self.s)) for x in row]

    def softmax(self, row, is_static=True):
        _, terms = self._exponentials(row, is_static)
        total = sum(terms)
        return [self.divide(term * self.s, total) for term in terms]

    def logsoftmax(self, row, is_static=True):
        one, terms = self._exponentials(row, is_static)
        offset = max(row) + self.log(sum(terms), one)
        return [x - offset for x in row]

    @staticmethod
    def _stretch(row, spread, target):
        up, down = max(target // spread, 1), -(-spread // target)
        return up, down, [quotient(abs(x) * up, down) * (-1 if x < 0 else 1) for x in row]

    @precise
    def _norm(self, row, centers, epsilon, is_static):
        n, budget = len(row), 2 ** ((self.w - 1) // 2) - 1
        root_of_n = math.isqrt(n - 1) + 1 if is_static else 2 ** (floor_log2(n) // 2 + 1)
        noise = single(epsilon).sqrt() * self.s
        least, top = nearest(noise) + 1, max(row)
        row = [x - top for x in row] if centers else row
        spread = max(least, *map(abs, row))
        up, down, values = self._stretch(row, spread, max(budget // root_of_n, 1))
        if centers:
            mean = quotient(-sum(values), n)
            values = [value + mean for value in values]
        fine = max(budget // least, 1)
        noise = quotient(up * nearest(noise * fine) // down, fine)
        return up, down, values, self.sqrt(sum(v * v for v in values) + n * noise**2, 1)

    @precise
    def _root_of_length(self, n, is_static):
        guard = 2 ** clamp(self.w // 2 - self.a, 0, 3)
        unit = self.s * guard
        return guard, nearest(unit * Decimal(n).sqrt()) if is_static else self.sqrt(n * unit, unit)

    def normalize(self, row, centers=True, epsilon=1e-5, is_static=True):
        _, _, values, root = self._norm(row, centers, epsilon, is_static)
        guard, factor = self._root_of_length(len(row), is_static)
        return [self.divide(value * factor, max(root, 1) * guard) for value in values]

    def inverse_deviation(self, row, epsilon=1e-5):
        up, down, _, root = self._norm(row, True, epsilon, True)
        guard, factor = self._root_of_length(len(row), True)
        return [self.divide(self.divide(factor * up * self.s, max(root, 1) * guard), down)]

    def reducel2(self, row, is_static=True):
        up, down, _, root = self._norm(row, False, 0, is_static)
        return [self.divide(root * down, up)]

    def lpnormalization(self, row, p=2, is_static=True):
        if p == 2:
            _, _, values, norm = self._norm(row, False, 0, is_static)
        else:
            target = max(2 ** (self.w - 1) // max(len(row), 2 * self.s), 1)
            _, _, values = self._stretch(row, max(1, *map(abs, row)), target)
            norm = sum(map(abs, values))
        return [self.divide(value * self.s, max(norm, 1)) for value in values]


def over_rows(function, x, axes):
    """Applies a function of a list to each row along `axes`. It may reduce a row to one element."""
    ends = range(-len(axes), 0)
    moved = np.moveaxis(x, axes, ends)
    outer, inner = moved.shape[: -len(axes)], moved.shape[-len(axes) :]
    rows = np.array([function(list(row)) for row in moved.reshape(-1, math.prod(inner))], object)
    inner = inner if rows.size == x.size else (1,) * len(axes)
    return np.moveaxis(rows.reshape(outer + inner), ends, axes)

"""Random uses of the operators with the hardest sizes, run by ONNX Runtime at several sizes."""

import random

import numpy as np
import pytest

from inferred_shapes import RUNTIME_ERRORS, Program, is_resolved

PROGRAMS = 150
SIZES = [(0, 0), (0, 3), (1, 0), (1, 1), (2, 1), (3, 4), (4, 6), (5, 2), (7, 7), (12, 5), (17, 9)]
INT64_MAX = 2**63 - 1

# `n` and `m` hold the two sizes as lists of one element.
SIZE_VALUES = "n = Shape<start = 0, end = 1>(x)  m = Shape<start = 1>(x)"
MATRIX = {"x": ["a", "b"]}


def window(rng, kernel):
    """The attributes of a window over one axis."""
    attrs = f"kernel_shape = [{kernel}], strides = [{rng.randint(1, 4)}]"
    attrs += f", dilations = [{rng.choice([1, 1, 2, 3])}]"
    if rng.random() < 0.6:
        return f"{attrs}, pads = [{rng.randrange(kernel)}, {rng.randrange(kernel)}]"
    return f'{attrs}, auto_pad = "{rng.choice(["VALID", "SAME_UPPER", "SAME_LOWER"])}"'


def conv(rng, op="Conv", extra=""):
    kernel = rng.randint(1, 4)
    body = f"y = {op}<{window(rng, kernel)}{extra}>(x, w)"
    return Program(body, {"x": ["b", 2, "a"], "w": [2, 2, kernel]})


def conv_transpose(rng):
    return conv(rng, "ConvTranspose", f", output_padding = [{rng.choice([0, 0, 1])}]")


def pool(rng):
    op = rng.choice(["MaxPool", "AveragePool", "LpPool"])
    body = f"y = {op}<{window(rng, rng.randint(1, 4))}, ceil_mode = {rng.randrange(2)}>(x)"
    return Program(body, {"x": ["b", 2, "a"]}, opset=rng.choice([19, 22]))


class Operands:
    """Makes lists of integers, each a number or a formula of the sizes."""

    def __init__(self, rng):
        self.rng = rng
        self.lines = [SIZE_VALUES]
        self.constants = {}

    def constant(self, value):
        name = f"c{len(self.constants)}"
        self.constants[name] = value
        return name

    def node(self, op, *inputs):
        self.lines.append(f"t{len(self.lines)} = {op}({', '.join(inputs)})")
        return f"t{len(self.lines) - 1}"

    def one(self, numbers):
        choice = self.rng.randrange(6)
        if choice < 3:
            return self.constant([self.rng.choice(numbers)])
        size = self.rng.choice("nm")
        if choice == 3:
            return size
        operands = [size, self.rng.choice(["n", "m", self.constant([self.rng.randint(-3, 3)])])]
        return self.node(self.rng.choice(["Add", "Sub", "Mul"]), *self.rng.sample(operands, 2))

    def several(self, count, numbers):
        return self.node("Concat<axis = 0>", *(self.one(numbers) for _ in range(count)))

    def program(self, last, **options):
        return Program("  ".join([*self.lines, last]), MATRIX, self.constants, **options)


def resize(rng):
    o = Operands(rng)
    if rng.random() < 0.7:
        scales = rng.choices([1, 2, 3, 0.5, 0.25, 0.75, 1.5, 2.5, 0.6, 1 / 3], k=2)
        return o.program(f"y = Resize(x, , {o.constant(np.float32(scales))})")
    return o.program(f"y = Resize(x, , , {o.several(2, [1, 2, 5])})")


def slice_(rng):
    o = Operands(rng)
    bounds = [*range(-5, 6), INT64_MAX, -INT64_MAX, -INT64_MAX - 1, 2**31 - 1]
    axes, steps = (o.constant([rng.choice(pick)]) for pick in ([0, -1], [1, 1, 2, 3, -1, -2]))
    return o.program(f"y = Slice(x, {o.one(bounds)}, {o.one(bounds)}, {axes}, {steps})")


def pad(rng):
    o = Operands(rng)
    axes = o.constant([rng.choice([0, 1, -1])])
    return o.program(f"y = Pad(x, {o.several(2, range(-2, 4))}, , {axes})")


def split(rng):
    o = Operands(rng)
    if rng.random() < 0.5:
        first = o.one(range(4))
        sizes = o.node("Concat<axis = 0>", first, o.node("Sub", "n", first))
        return o.program(f"y, z = Split(x, {sizes})", outputs="y, z")
    outputs = ", ".join("yzuv"[: rng.randint(1, 4)])
    if rng.random() < 0.3:
        return Program(f"{outputs} = Split(x)", MATRIX, outputs=outputs, opset=13)
    count = outputs.count(",") + 1
    return o.program(f"{outputs} = Split<axis = -1, num_outputs = {count}>(x)", outputs=outputs)


def range_(rng):
    o = Operands(rng)
    bounds = [o.one(range(-4, 9)), o.one(range(-4, 9)), o.one([1, 2, 3, -1, -2])]
    return o.program(f"y = Range({', '.join(o.node('Squeeze', bound) for bound in bounds)})")


def reshape(rng):
    o = Operands(rng)
    parts = [o.one([0, 0, 1, 2]) for _ in range(rng.randint(1, 2))]
    if rng.random() < 0.8:
        parts.insert(rng.randint(0, len(parts)), o.constant([-1]))
    target = o.node("Concat<axis = 0>", *parts)
    return o.program(f"y = Reshape<allowzero = {rng.randrange(2)}>(x, {target})")


def expand(rng):
    o = Operands(rng)
    return o.program(f"y = Expand(x, {o.several(rng.randint(1, 3), [0, 1, 1, 1, 4])})")


def tile(rng):
    o = Operands(rng)
    return o.program(f"y = Tile(x, {o.several(2, range(4))})")


def tracked_values(rng):
    """The sign of the result shows in which of two outputs is not empty."""
    o = Operands(rng)
    value = o.one(range(-3, 8))
    for _ in range(rng.randint(1, 3)):
        choice = rng.randrange(5)
        if choice == 0:
            op = rng.choice(["Div", "Mod", "Mod<fmod = 1>"])
            value = o.node(op, value, o.constant([rng.choice([2, 3, -2, -3])]))
        elif choice == 1:
            value = o.node(rng.choice(["Abs", "Neg", "Sign"]), value)
        elif choice == 2:
            factor = o.constant(np.float32([rng.choice([0.5, 2, 3, 7, 1.25])]))
            real = o.node(rng.choice(["Mul", "Div"]), o.node("Cast<to = 1>", value), factor)
            value = o.node("Cast<to = 7>", o.node(rng.choice(["Floor", "Ceil", "Identity"]), real))
        else:
            value = o.node(rng.choice(["Add", "Sub", "Min", "Max"]), value, o.one(range(-3, 8)))
    parts = [o.node("Max", v, o.constant([0])) for v in (value, o.node("Neg", value))]
    last = f"y = ConstantOfShape({parts[0]})  z = ConstantOfShape({parts[1]})"
    return o.program(last, outputs="y, z")


def scan(rng):
    step = rng.choice(["Add(s, e)", "Identity(s)", "Identity(e)", "Concat<axis = 0>(s, e)"])
    body = f"body = step (s, e) => (t, u) {{ t = {step}  u = Identity(t) }}"
    inputs = {"w": [rng.choice(["a", "b", 1])], "x": [rng.choice([1, 3]), rng.choice(["a", "b"])]}
    return Program(f"y, z = Scan<num_scan_inputs = 1, {body}>(w, x)", inputs, outputs="y, z")


WINDOWS = [conv, conv_transpose, pool]
OTHERS = [resize, slice_, pad, split, range_, reshape, expand, tile, tracked_values, scan]


@pytest.mark.parametrize("make", WINDOWS + OTHERS)
def test_sizes_are_those_of_a_run(make):
    rng = random.Random(make.__name__)
    faults = []
    runs = resolved = 0
    for _ in range(PROGRAMS):
        program = make(rng)
        try:
            session = program.start()
        except RUNTIME_ERRORS:
            continue
        for sizes in ({"a": a, "b": b} for a, b in SIZES):
            if program.is_assumed_away(sizes):
                continue
            try:
                outputs = program.run(session, sizes)
            except RUNTIME_ERRORS:
                continue
            runs += 1
            resolved += all(is_resolved(claim, sizes) for claim in program.claims)
            faults += program.faults(outputs, sizes)
    assert not faults, "\n".join(faults[:: len(faults) // 8 + 1])
    assert runs > 2 * PROGRAMS
    assert resolved > 0.6 * runs


@pytest.mark.parametrize(
    "holder",
    [
        "y = If<then_branch = t () => (u) { STEP }, else_branch = e () => (v) { v = Neg(x) }>(no)",
        "y = Loop<body = l (i, c, s) => (d, u) { d = Identity(c)  STEP }>(n, no, x)",
    ],
    ids=["If", "Loop"],
)
def test_a_subgraph_that_may_not_run_requires_nothing(holder):
    body = "n = Size(x)  no = Cast<to = 9>(flag)  " + holder
    inputs = {"x": ["a", "b"], "w": [3, 3]}
    program = Program(
        body.replace("STEP", "p = MatMul(x, w)  u = Neg(x)"), inputs, computed={"flag": ([], "0")}
    )
    assert [(c.text, c.is_assumed) for c in program.result.conditions] == [("b == 3", True)]

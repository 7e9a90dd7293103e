"""What a rule requires of its inputs must be what ONNX Runtime enforces, also of empty tensors.

Each dimension gets a name of its own, so only the rule relates them. The runs start from sizes that
fit together, and then change some.
"""

import random

import pytest

from inferred_shapes import RUNTIME_ERRORS, Program

RUNS = 400
CONSTANTS = {"zero": [0], "one": [1], "two": [2], "pads": [1, 0, 0, -1], "twice": [2, 2]}

# A node, and the shapes of its inputs p, q, r and so on, with a character for each dimension.
CASES = [
    ("Add(p, q)", "ab ab"),
    ("Sum(p, q, r)", "ab ab b"),
    ("Max(p, q, r)", "ab ab b"),
    ("Pow(p, q)", "ab b"),
    ("PRelu(p, q)", "ab b"),
    ("Concat<axis = 0>(p, q)", "ab cb"),
    ("Concat<axis = 1>(p, q, r)", "ab ac ad"),
    ("Concat<axis = 1>(p, q)", "abc adc"),
    ("MatMul(p, q)", "ab bc"),
    ("MatMul(p, q)", "dab dbc"),
    ("MatMul(p, q)", "dab bc"),
    ("MatMul(p, q)", "ab dbc"),
    ("MatMul(p, q)", "dab b"),
    ("MatMul(p, q)", "b dbc"),
    ("MatMul(p, q)", "b b"),
    ("Gemm(p, q, r)", "ab bc ac"),
    ("Gemm<transB = 1>(p, q, r)", "ab cb c"),
    ('Einsum<equation = "ij,jk->ik">(p, q)', "ab bc"),
    ('Einsum<equation = "bij,bjk->bik">(p, q)', "dab dbc"),
    ('Einsum<equation = "ii->i">(p)', "aa"),
    ("Det(p)", "baa"),
    ("Conv(p, q, r)", "acd bce b"),
    ("Conv<group = 2>(p, q)", "a2d 21e"),
    ("DeformConv(p, q, r)", "ac11 bc11 a211"),
    ("LSTM<hidden_size = 1>(p, q, r, , , s, t)", "abc 14c 141 1b1 1b1"),
    ("Attention(p, q, r, , s, t)", "a1cd a1ed a1ef a1bd a1bf"),
    ("Attention<q_num_heads = 1, kv_num_heads = 1>(p, q, r)", "acd aed aef"),
    ('SoftmaxCrossEntropyLoss<reduction = "none">(p, labels, r)', "abc ac b"),
    ('NegativeLogLikelihoodLoss<reduction = "none">(p, labels, r)', "abc ac b"),
    ("ReverseSequence(p, labels)", "abc b"),
    ("com.microsoft.Attention<num_heads = 1>(p, q, r)", "abc c3 3"),
    ("ConvTranspose(p, q, r)", "acd cbe b"),
    ("MaxPool<kernel_shape = [2]>(p)", "abc"),
    ("GlobalAveragePool(p)", "abc"),
    ("GlobalMaxPool(p)", "abc"),
    ("BatchNormalization(p, q, r, s, t)", "abc b b b b"),
    ("InstanceNormalization(p, q, r)", "abc b b"),
    ("GroupNormalization<num_groups = 2>(p, q, r)", "a2c 2 2"),
    ("LayerNormalization(p, q, r)", "ab b b"),
    ("com.microsoft.SkipLayerNormalization<epsilon = 0.1>(p, q, r)", "abc abc c"),
    ("com.microsoft.BiasGelu(p, q)", "ab b"),
    ("com.microsoft.FusedMatMul<transB = 1>(p, q)", "dab dcb"),
    ("com.microsoft.MultiHeadAttention<num_heads = 1>(p, q, r)", "abc adc ade"),
    ("RNN<hidden_size = 2>(p, q, r, , , s)", "abc 12c 122 1b2"),
    ("ReduceSum(p, zero)", "ab"),
    ("ReduceMax(p, one)", "ab"),
    ("ReduceMean<keepdims = 0>(p, one)", "abc"),
    ("ReduceProd(p)", "ab"),
    ("ReduceSum<noop_with_empty_axes = 1>(p)", "ab"),
    ("ArgMax<axis = 1>(p)", "ab"),
    ("ArgMin<axis = -1, keepdims = 0>(p)", "ab"),
    ("ReduceSum<keepdims = 0>(p, last)", "ab"),
    ("ReduceMax(p, last)", "ab"),
    ("Squeeze(p, zero)", "1b"),
    ("Flatten(p)", "abc"),
    ("Tile(p, twice)", "ab"),
    ("Pad(p, pads)", "ab"),
    ('Pad<mode = "edge">(p, pads)', "ab"),
    ("Gather(p, one)", "ab"),
    ("Resize(p, , , twice)", "ab"),
    ("DepthToSpace<blocksize = 2>(p)", "a4bc"),
    ("SpaceToDepth<blocksize = 2>(p)", "ab22"),
    ("GridSample(p, q)", "abcd aef2"),
    ("NonMaxSuppression(p, q)", "ab4 acb"),
    ("DequantizeLinear(i, q)", "ab b"),
    ("QuantizeLinear(p, q)", "ab b"),
    ("Where(c, q, r)", "ab ab ab"),
    ("Expand(p, shape)", "ab ab"),
    ("Reshape(p, shape)", "ab ba"),
    ("Reshape<allowzero = 1>(p, shape)", "ab ba"),
    ("TopK(p, two)", "ab"),
    ("ConcatFromSequence<axis = 0>(both)", "ab cb"),
    ("ConcatFromSequence<axis = 0, new_axis = 1>(both)", "ab ab"),
    ("Attention(p, q, r)", "abcd abed abef"),
    ("RotaryEmbedding(p, q, r)", "abc2 ac1 ac1"),
]
# ONNX Runtime hangs or crashes on some empty inputs of these.
NEEDS_ELEMENTS = (
    "Conv(",
    "Conv<",
    "LSTM",
    "com.microsoft.Skip",
    "com.microsoft.MultiHead",
    "com.microsoft.Att",
)
DERIVED = {
    "labels": "nothing = Sub(q, q)  labels = Cast<to = 7>(nothing)",
    "(i,": "i = Cast<to = 3>(p)",
    "(c,": "c = Cast<to = 9>(p)",
    "shape)": "shape = Shape(q)",
    "both)": "both = SequenceConstruct(p, q)",
}


def make_program(node, shapes):
    inputs = {
        name: [f"{name}{axis}" for axis in range(len(shape))]
        for name, shape in zip("pqrst", shapes, strict=False)
    }
    lines = [line for use, line in DERIVED.items() if use in node]
    outputs = "y, z" if "TopK" in node else "y, z, v" if ", , s, t)" in node else "y"
    lines.append(f"{outputs} = {node}")
    return Program("  ".join(lines), inputs, CONSTANTS | {"last": [-1]}, opset=23)


@pytest.mark.parametrize(("node", "shapes"), CASES)
def test_a_run_meets_every_requirement(node, shapes):
    rng = random.Random(node + shapes)
    program = make_program(node, shapes.split())
    session = program.start()
    names = [name for dims in program.inputs.values() for name in dims]
    faults = []
    runs = 0
    for _ in range(RUNS):
        letters = {letter: rng.randrange(4) for letter in "abcdef"}
        fitting = [letters[c] if c in letters else int(c) for c in shapes.replace(" ", "")]
        sizes = dict(zip(names, fitting, strict=True))
        sizes |= {rng.choice(names): rng.randrange(4) for _ in range(rng.randrange(3))}
        is_unsafe = node.startswith(NEEDS_ELEMENTS) and 0 in sizes.values()
        if is_unsafe or program.is_assumed_away(sizes):
            continue
        try:
            outputs = program.run(session, sizes)
        except RUNTIME_ERRORS:
            continue
        runs += 1
        faults += program.faults(outputs, sizes)
    assert not faults, "\n".join(faults[:: len(faults) // 8 + 1])
    assert runs > RUNS / 20

"""The inputs that `run` makes up. Each model must also run on them."""

import numpy as np
import pytest

from running import write_model


@pytest.fixture
def generate(onnxkit, tmp_path):
    def generate(text, *options, **shapes):
        model = write_model(tmp_path / "model.onnx", text, **shapes)
        onnxkit("run", model, "--save-inputs", tmp_path / "in.npz", *options)
        return dict(np.load(tmp_path / "in.npz"))

    return generate


def test_the_seed_settles_the_values(generate):
    text = "(float[n,500] a, float[n,500] b) => (float[] y) { y = Add(a, b) }"
    first, again, other = generate(text), generate(text), generate(text, "--seed=1")
    assert np.array_equal(first["a"], again["a"])
    assert not np.array_equal(first["a"], other["a"]) and not np.array_equal(*first.values())
    assert abs(first["a"].mean()) < 0.15 and 0.9 < first["a"].std() < 1.1


LOOKUP = (
    '\n<domain: "local", opset_import: ["" : 21]> Lookup (t, i) => (r) { r = Gather(t, i) }'
    '\n<domain: "local", opset_import: ["" : 21]> Flat (i) => (r) { r = Flatten(i) }'
)


@pytest.mark.parametrize(
    ("body", "least", "most"),
    [
        ("a = Gather(large, i) b = Gather(small, i) y = Add(a, b)", 0, 6),
        ("a = Cast<to=6>(i) b = Flatten(a) d = Transpose(b) y = Gather(large, d)", 0, 19),
        ("k = Constant<value_int=2>() a = Add(i, k) y = Gather(small, a)", 0, 4),
        ("k = Constant<value_int=2>() a = Sub(i, k) y = Gather(small, a)", 2, 8),
        ("y = GatherElements(small, i)", 0, 6),
        ("a = local.Lookup(small, i) b = local.Lookup(large, i) y = Add(a, b)", 0, 6),
        ("a = local.Flat(i) y = local.Lookup(large, a)", 0, 19),
        (
            """y = If(c) <then_branch = t () => (float[] a) { a = Gather(large, i) },
                          else_branch = e () => (float[] b) { b = Gather(small, i) }>""",
            0,
            6,
        ),
        (
            """n = Constant<value_int=2>()
               last, y = Loop(n, , i) <body = b (int64 t, bool go, int64[300] j)
                   => (bool on, int64[300] k, float[300] r) {
                 on = Identity(go) k = Identity(j) r = Gather(small, j) }>""",
            0,
            6,
        ),
    ],
)
def test_indices_fill_the_smallest_table(generate, body, least, most):
    text = f"(int64[300] i, bool c) => (float[] y) {{ {body} }}{LOOKUP}"
    assert set(generate(text, small=[7], large=[20])["i"]) == set(range(least, most + 1))


def test_the_inputs_of_a_decoder(generate):
    got = generate(
        """(int64[batch,total] attention_mask, int64[batch,seq] input_ids,
            int64[batch,seq] position_ids, int64[batch,seq] token_type_ids,
            int64[batch] input_lengths, float[batch,2,past,4] past_key) => (float[] y) {
          y = Gather(table, position_ids) }""",
        table=[512],
    )
    (batch, seq), past = got["input_ids"].shape, got["past_key"].shape[2]
    assert len({batch, seq, past}) == 3
    assert np.array_equal(got["attention_mask"], np.ones((batch, past + seq)))
    assert np.array_equal(got["position_ids"], [range(past, past + seq)] * batch)
    assert not got["token_type_ids"].any() and (got["input_lengths"] == seq).all()


def test_values_suit_their_readers(generate):
    got = generate(
        """(float[t,b,3] x, int32[b] n, float[50] v, int64[2] s) => (float[] y, float[] z) {
          y = RNN<hidden_size=1>(x, w, r, , n) root = Sqrt(v) z = Reshape(root, s) }""",
        w=[1, 1, 3],
        r=[1, 1, 1],
    )
    assert (got["n"] == len(got["x"])).all() and (got["v"] > 0).all()


@pytest.mark.parametrize(
    ("inputs", "body", "holds"),
    [
        (
            "float[1,1,n] x",
            "a = Conv<strides=[9]>(x, k) b = Conv<strides=[9]>(a, k) y = Conv(b, k)",
            lambda x: 729 <= x[2] < 3000,
        ),
        (
            "float[n] x",
            "z = Constant<value_ints=[0]>() n = Shape(x) p = Slice(five, z, n) y = Add(x, p)",
            lambda x: 1 < x[0] <= 5,
        ),
        (
            "float[n] x",
            "s = Constant<value_ints=[-1,7]>() y = Reshape(x, s)",
            lambda x: x[0] in (7, 14),
        ),
        (
            "float[1,8,?,?] x",
            "y = SpaceToDepth<blocksize=8>(x)",
            lambda x: x[2] % 8 == x[3] % 8 == 0,
        ),
        (
            "float[t] x, float[p] a, float[s] b",
            "c = Concat<axis=0>(a, b) y = Add(c, x)",
            lambda x, a, b: x[0] == a[0] + b[0] and min(a + b) > 1,
        ),
        (
            'float["p + s"] x, float[p] a, float[s] b',
            "y = Relu(x)",
            lambda x, a, b: x[0] == a[0] + b[0],
        ),
        ("float[?,?] x, float[?,?] w", "y = MatMul(x, w)", lambda x, w: x[1] == w[0]),
        ("float[] x", "y = Conv(x, k)", lambda x: len(x) == 3),
    ],
)
def test_sizes_meet_the_conditions(generate, inputs, body, holds):
    got = generate(f"({inputs}) => (float[] y) {{ {body} }}", k=[1, 1, 9], five=[5])
    shapes = {name: array.shape for name, array in got.items()}
    assert holds(**shapes), shapes


def test_open_sizes_follow_those_that_are_pinned(generate):
    text = """(float[t] x, float[p] a, float[s] b) => (float[] y) {
      c = Concat<axis=0>(a, b) y = Add(c, x) }"""
    assert generate(text, "--dim=p=0", "--input-shape=b:77")["x"].shape == (77,)
    got = generate(text, "--dim=t=200")
    assert len(got["a"]) + len(got["b"]) == 200


def test_a_default_is_left_alone(generate):
    assert list(generate("(float[2] x, float[2] w) => (float[] y) { y = Add(x, w) }", w=[2])) == [
        "x"
    ]

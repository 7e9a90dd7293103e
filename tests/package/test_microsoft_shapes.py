"""The operators that ONNX Runtime adds for language models, against its own runs."""

import numpy as np
import pytest

from inferred_shapes import Program, dims_at

SIZES = [
    {"b": 1, "s": 1, "p": 0, "t": 1},
    {"b": 2, "s": 3, "p": 0, "t": 5},
    {"b": 2, "s": 1, "p": 4, "t": 2},
    {"b": 1, "s": 3, "p": 6, "t": 7},
]
TOKENS = ["b", "s", 32]


def check(op, inputs, outputs="y", *, sizes=SIZES, open_dims=0, prelude="", **options):
    """Nothing may be wrong, and all but `open_dims` dimensions must be known."""
    domain = "" if op.startswith(("Layer", "Simplified")) else "com.microsoft."
    results = ", ".join(name for name in outputs.split(", ") if name)
    results = results.replace("scores", "float[] scores")  # The model has to choose their type.
    program = Program(f"{prelude} {outputs} = {domain}{op}", inputs, outputs=results, **options)
    session = program.start()
    for point in sizes:
        assert not program.faults(program.run(session, point), point)
        tensors = [claim.tensor_type for claim in program.claims]
        assert all(tensor.elem_type and tensor.HasField("shape") for tensor in tensors)
        assert sum(dims_at(tensor.shape, point).count(None) for tensor in tensors) == open_dims


@pytest.mark.parametrize("op", ["Gelu(x)", "QuickGelu(x)", "FastGelu(x, c)", "BiasGelu(x, c)"])
def test_gelu(op):
    check(op, {"x": TOKENS, "c": [32]})


def test_bias_split_gelu():
    """It has no kernel for the CPU, so the shape is that of its schema's text."""
    program = Program("y = com.microsoft.BiasSplitGelu(x, c)", {"x": TOKENS, "c": [32]})
    assert dims_at(program.claims[0].tensor_type.shape, {"b": 2, "s": 3}) == [2, 3, 16]


@pytest.mark.parametrize(("axis", "scale"), [(-1, [32]), (1, ["s", 32])])
@pytest.mark.parametrize(
    ("op", "outputs"), [("LayerNormalization", "y, m, d"), ("SimplifiedLayerNormalization", "y, d")]
)
def test_layer_normalization_before_opset_17(op, outputs, axis, scale):
    check(f"{op}<axis = {axis}>(x, g)", {"x": TOKENS, "g": scale}, outputs, opset=14)


@pytest.mark.parametrize("op", ["SkipLayerNormalization", "SkipSimplifiedLayerNormalization"])
@pytest.mark.parametrize("outputs", ["y, , , z", "y, m, d, z"])
@pytest.mark.parametrize(
    ("shape", "skip"),
    [(TOKENS, TOKENS), (TOKENS, [1, "s", 32]), (TOKENS, ["s", 32]), (["s", 32], ["s", 32])],
)
def test_skip_layer_normalization(op, outputs, shape, skip):
    check(f"{op}(x, k, g)", {"x": shape, "k": skip, "g": [32]}, outputs)


@pytest.mark.parametrize("mask", ["", ", i"])
def test_embed_layer_normalization(mask):
    check(
        f"EmbedLayerNormalization(i, , w, e, , g, g{mask})",
        {"w": [9, 32], "e": [16, 32], "g": [32]},
        "y, m, z",
        computed={"i": (["b", "s"], "1")},
    )


@pytest.mark.parametrize("shape", [TOKENS, ["s", 32], [32]])
def test_matmul_n_bits(shape):
    check(
        "MatMulNBits<K = 32, N = 5, bits = 4, block_size = 16>(x, w, c)",
        {"x": shape, "c": [5, 2]},
        constants={"w": np.ones((5, 2, 8), np.uint8)},
    )


@pytest.mark.parametrize("shape", [TOKENS, ["b", 2, "s", 16]])
def test_rotary_embedding(shape):
    check("RotaryEmbedding(x, i, c, c)", {"x": shape, "c": [16, 8]}, constants={"i": [0]})


class TestAttention:
    def test_plain(self):
        check("Attention<num_heads = 2>(x, w, c)", {"x": TOKENS, "w": [32, 48], "c": [48]})

    def test_values_of_another_width(self):
        op = "Attention<num_heads = 2, qkv_hidden_sizes = [8, 8, 32]>(x, w, c)"
        check(op, {"x": TOKENS, "w": [32, 48], "c": [48]})

    @pytest.mark.parametrize("past", ["", ", , k"])
    def test_cache(self, past):
        inputs = {"x": TOKENS, "w": [32, 48], "c": [48], "k": [2, "b", 2, "p", 8]}
        check(f"Attention<num_heads = 2>(x, w, c{past})", inputs, "y, z")

    def test_shared_buffer(self):
        """The kernel for the CPU refuses it, and others need not share the buffer."""
        op = "Attention<num_heads = 2, past_present_share_buffer = 1>(x, w, c, , k, , n)"
        inputs = {"x": TOKENS, "w": [32, 48], "c": [48], "k": [2, "b", 2, 16, 8]}
        program = Program(
            f"y, z = com.microsoft.{op}", inputs, outputs="y, z", computed={"n": ([1], "p")}
        )
        shapes = [dims_at(claim.tensor_type.shape, {"b": 5, "s": 3}) for claim in program.claims]
        assert shapes == [[5, 3, 16], [2, 5, 2, None, 8]]


class TestMultiHeadAttention:
    OP = "MultiHeadAttention<num_heads = 2>"

    @pytest.mark.parametrize("outputs", ["y", "y, pk, pv", "y, pk, pv, scores"])
    @pytest.mark.parametrize("width", [32, 8])
    def test_cross_attention(self, outputs, width):
        inputs = {"q": TOKENS, "k": ["b", "t", 32], "v": ["b", "t", width]}
        check(f"{self.OP}(q, k, v)", inputs, outputs)

    @pytest.mark.parametrize("outputs", ["y", "y, pk, pv"])
    def test_keys_that_are_a_cache(self, outputs):
        check(f"{self.OP}(q, k, k)", {"q": TOKENS, "k": ["b", 2, "t", 16]}, outputs)

    def test_cache(self):
        inputs = {"q": TOKENS, "c": ["b", 2, "p", 16]}
        check(f"{self.OP}(q, q, q, , , , c, c)", inputs, "y, pk, pv, scores")

    def test_shared_buffer(self):
        check(
            f"{self.OP}(q, q, q, , , , c, c, n, i)",
            {"q": ["b", 1, 32], "c": ["b", 2, 16, 16]},
            "y, pk, pv",
            computed={"n": ([1], "p"), "i": (["b", 1, 16], "0")},
            open_dims=2,
        )

    @pytest.mark.parametrize(
        "inputs", [{"q": ["b", "s", 2, 3, 16]}, {"q": TOKENS, "k": ["b", "t", 2, 2, 16]}]
    )
    def test_packed(self, inputs):
        """There is no kernel for the CPU, but a session infers the shape."""
        program = Program(f"y = com.microsoft.{self.OP}({', '.join(inputs)})", inputs)
        assert program.start().get_outputs()[0].shape == TOKENS
        assert dims_at(program.claims[0].tensor_type.shape, {"b": "b", "s": "s"}) == TOKENS


@pytest.mark.parametrize(
    ("operands", "inputs"),
    [("q, k, k", {"q": ["b", "s", 64], "k": TOKENS}), ("q, , ", {"q": ["b", "s", 128]})],
    ids=["separate", "packed"],
)
class TestGroupQueryAttention:
    OP = "GroupQueryAttention<num_heads = 4, kv_num_heads = 2>"
    # As exporters do, the total length is taken from the mask.
    TOTAL = "l = Shape<start = 1>(mask)  u = Squeeze(l)  n = Cast<to = 6>(u)"

    @pytest.mark.parametrize("capacity", ["p", 16], ids=["growing", "buffer"])
    def test_cache(self, operands, inputs, capacity):
        check(
            f"{self.OP}({operands}, c, c, e, n)",
            inputs | {"c": ["b", 2, capacity, 16], "mask": ["b", "t"]},
            "y, pk, pv",
            sizes=[point | {"t": point["p"] + point["s"]} for point in SIZES],
            prelude=self.TOTAL,
            computed={"e": (["b"], "t - 1")},
        )

    def test_no_past_with_scores(self, operands, inputs):
        check(
            f"{self.OP[:-1]}, qk_output = 1>({operands}, , , e, n)",
            inputs | {"mask": ["b", "s"]},
            "y, pk, pv, qk",
            prelude=self.TOTAL,
            computed={"e": (["b"], "s - 1")},
        )

    def test_total_length_that_is_fed(self, operands, inputs):
        check(
            f"{self.OP}({operands}, c, c, e, n)",
            inputs | {"c": ["b", 2, "p", 16]},
            "y, pk, pv",
            computed={"e": (["b"], "p + s - 1"), "n": ([], "p + s")},
            open_dims=2,
        )

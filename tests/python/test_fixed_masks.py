"""Attention masks and normalizations, as exporters spell them."""

import numpy as np
import onnx
import pytest

from fixed_testing import DEFAULT, Scheme, model_of, reals

LOWEST = np.finfo(np.float32).min
SCORES = reals(0, [2, 4, 4], -3, 3)
PADDING = np.int64([[[1, 1, 0, 0]], [[1, 1, 1, 0]]])
# Each makes t from the scores s, and from the padding as floats f or as bools k.
SPELLINGS = {
    "product": "i = Sub(one, f) a = Mul(i, low) t = Add(s, a)",
    "choice": "t = Where(k, s, low)",
    "scaled": "a = Where(k, zero, low) u = Add(s, a) t = Div(u, two)",
    "decoder": "p = Add(causal, f) e = Equal(p, zero) c = Where(e, low, causal) t = Add(s, c)",
    "computed decoder": """a = Where(k, causal, low) p = Add(a, f) e = Equal(p, zero)
        c = Where(e, low, a) t = Add(s, c)""",
    "cast": """a = Where(k, zero, low) p = Cast<to=9>(a) e = Not(p) c = Where(e, zero, a)
        t = Add(s, c)""",
}


def attention(body, low, **constants):
    constants |= {"zero": 0, "one": 1, "two": 2, "low": low}
    constants["causal"] = np.triu(np.full([4, 4], low), 1)
    return model_of(
        f"""(float[b,4,4] s, int64[b,1,4] m) => (float[b,4,4] y) {{
            f = Cast<to=1>(m) k = Cast<to=9>(m) {body} y = Softmax(t) }}""",
        **{name: np.float32(value) for name, value in constants.items()},
    )


@pytest.mark.parametrize("low", [LOWEST, -1e9, -65504, -1e4, -100])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_mask_survives_calibration_without_padding(quantized, tmp_path, spelling, low):
    data = tmp_path / "data.npz"
    np.savez(data, s=SCORES, m=np.ones_like(PADDING))
    flags = ["--calibration", data, "--saturate", "--require-proof"]
    q = quantized(attention(SPELLINGS[spelling], low), DEFAULT, *flags)
    feeds = {"s": SCORES, "m": PADDING}
    q.assert_close(feeds, atol=1e-5)
    assert not (q.run(feeds)["y"] * (1 - PADDING)).any()


@pytest.mark.parametrize("exponent", [12, 26])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_lowest_float_masks_at_any_exponent(quantized, spelling, exponent):
    q = quantized(attention(SPELLINGS[spelling], LOWEST), Scheme(exponent=exponent), "--float-io")
    q.assert_close({"s": SCORES, "m": PADDING}, atol=max(4 / 2**exponent, 1e-6))


def test_a_mask_is_compared_only_with_a_threshold_that_it_still_passes(quantized):
    body = "a = Where(k, zero, low) e = Less(a, threshold) t = Where(e, a, s)"
    q = quantized(attention(body, LOWEST, threshold=-1))
    q.assert_close({"s": SCORES, "m": PADDING}, atol=1e-5)
    for threshold in [-1e8, -1e30]:
        message = quantized.refusal(attention(body, LOWEST, threshold=threshold))
        assert f"compares an attention mask with {threshold:g}" in message


def test_a_mask_input_equals_the_constant_that_it_holds(quantized):
    text = """(float[2,4,4] s, float[2,1,4] a) => (float[2,4,4] y) {
        e = Equal(a, low) t = Where(e, a, s) y = Softmax(t) }"""
    q = quantized(model_of(text, low=np.float32(-1e9)), DEFAULT, "--float-io")
    q.assert_close({"s": SCORES, "a": np.float32((1 - PADDING) * -1e9)}, atol=1e-5)


def test_epsilons_that_become_zero_get_one_warning_and_a_flat_row_stays_zero(quantized):
    norms = " ".join(
        f"""p{i} = Mul(x{i}, x{i}) v{i} = ReduceMean<axes=[-1]>(p{i}) w{i} = Add(v{i}, e{i})
        r{i} = Sqrt(w{i}) x{i + 1} = Div(x{i}, r{i})"""
        for i in range(3)
    )
    epsilons = {f"e{i}": np.float32(1e-12) for i in range(3)}
    q = quantized(model_of(f"(float[2,8] x0) => (float[2,8] x3) {{ {norms} }}", 14, **epsilons))
    lost, expanded = q.report["warnings"]
    assert lost == "constant 'e0' and 2 more are so small that they become 0 at scale 262144"
    assert "written out, first at Sqrt node 'r0'" in expanded
    q.assert_close({"x0": reals(0, [2, 8]) * np.float32([[1], [0]])}, atol=1e-4)


def test_the_advice_for_a_normalization_that_is_written_out_helps(quantized, onnxkit, tmp_path):
    text = """(float[8,64] x) => (float[8,64] y) {
        p = Mul(x, x) v = ReduceMean(p, last) w = Add(v, e) r = Sqrt(w) y = Div(x, r) }"""
    model = model_of(text, 23, last=np.int64([-1]), e=np.float32(1e-5))
    assert "`onnxkit optimize` fuses" in quantized(model).report["warnings"][0]
    onnx.save(model, tmp_path / "expanded.onnx")
    onnxkit("optimize", tmp_path / "expanded.onnx", tmp_path / "fused.onnx")
    q = quantized(onnx.load(tmp_path / "fused.onnx"))
    assert not q.report["warnings"]
    q.assert_close({"x": reals(0, [8, 64], -0.004, 0.004)}, atol=1e-3)


def test_a_huge_factor_on_the_scores_is_no_mask(quantized):
    q = quantized(attention("t = Mul(s, low)", -1e9), Scheme(exponent=12))
    q.assert_close({"s": 1 + np.abs(SCORES), "m": PADDING}, atol=1e-3)


MASKED = "(float[2,4,4] s, float[2,1,4] a) => (float[2,4,4] y) { t = Add(s, a) y = Softmax(t) }"


def mask_of(low):
    return np.float32(np.where(PADDING, 0, low))


def range_of_mask(q):
    return {each["name"]: each["range"] for each in q.report["assumptions"]["input_ranges"]}["a"]


@pytest.mark.parametrize("low", [-np.inf, -1e9])
@pytest.mark.parametrize("end", ["-inf", "-1e9"])
def test_every_huge_number_is_the_same_end_of_a_mask(quantized, tmp_path, end, low):
    np.savez(tmp_path / "data.npz", s=SCORES, a=mask_of(low))
    flags = ["--calibration", tmp_path / "data.npz", "--input-range", f"a={end}:0"]
    q = quantized(MASKED, DEFAULT, *flags, "--require-proof")
    assert range_of_mask(q) == [-(2**20), 0] and not q.report["warnings"]


@pytest.mark.parametrize("flags", [[], ["--input-range=a=-1e9:0"]])
def test_data_between_the_limit_and_a_mask_is_outside_the_proof(quantized, tmp_path, flags):
    mask = mask_of(-1e9)
    mask[0, 0, 1] = -1e8
    np.savez(tmp_path / "data.npz", s=SCORES, a=mask)
    q = quantized(MASKED, DEFAULT, "--calibration", tmp_path / "data.npz", *flags)
    (warning,) = q.report["warnings"]
    assert "input 'a' runs from -1e+08 to 0, outside" in warning


def test_a_range_that_is_all_mask_is_reported_in_order(quantized):
    assert range_of_mask(quantized(MASKED, DEFAULT, "--input-range=a=-inf:-1e9")) == [-(2**20)] * 2


def test_only_a_mask_has_an_infinite_range(quantized):
    text = "(float[2] x) => (float[2] y) { y = Relu(x) }"
    message = quantized.refusal(text, DEFAULT, "--input-range", "-inf:0", status=2)
    assert "input 'x' must be finite, since it is no attention mask" in message


@pytest.mark.parametrize("low", [-np.inf, -1e9])
def test_the_default_of_a_mask_lies_in_the_range_that_is_proven(quantized, low):
    q = quantized(model_of(MASKED, a=mask_of(low)), DEFAULT, "--input-range=-3:3")
    assert q.report["proven"] and range_of_mask(q) == [-(2**20), 3]
    q.assert_close({"s": SCORES}, atol=1e-5)

"""onnxkit.fixed: quantizing, the engine, conversions, and handlers that are written in Python."""

import concurrent.futures
import gc
import json
import os
import pickle
import subprocess
import sys
import weakref

import numpy as np
import onnx
import onnxruntime as ort
import pytest

import onnxkit as ir
from onnxkit import fixed

S = 2**18
RNG = np.random.default_rng(0)
W = RNG.uniform(-1, 1, (4, 3)).astype(np.float32)
X = RNG.uniform(-1, 1, (8, 4)).astype(np.float32)


def parse(text, **weights):
    """The weights stay Python objects, which native code reads through an adapter."""
    model = ir.from_onnx_text(f'<ir_version: 10, opset_import: ["" : 21, "my" : 1]> g {text}')
    read = {value.name: value for node in model.graph for value in node.inputs if value}
    for name, array in weights.items():
        read[name].const_value = ir.Tensor(array, name=name)
        model.graph.register_initializer(read[name])
    return model


def dense():
    return parse(
        "(float[n, 4] x) => (float[n, 3] y) { [dense] h = MatMul(x, w)  [relu] y = Relu(h) }", w=W
    )


def custom(attributes=""):
    return parse(f"(float[n, 4] x) => (float[n, 4] y) {{ [mine] y = my.Op{attributes}(x) }}")


def at_scale(floats):
    return np.rint(np.asarray(floats, np.float64) * S).astype(np.int64)


DENSE_Y = np.maximum((at_scale(X) @ at_scale(W) + S // 2) // S, 0)


def run_everywhere(model, x):
    """The output on which the exact engine and ONNX Runtime agree."""
    proto = ir.to_proto(model)
    onnx.checker.check_model(proto, full_check=True)
    (y,) = ort.InferenceSession(proto.SerializeToString()).run(None, {"x": x})
    np.testing.assert_array_equal(fixed.Engine(model).run({"x": x})["y"], y, strict=True)
    return y


def lowered_by(lower, model=None, **options):
    return fixed.quantize(
        model or custom(), handlers=[fixed.Handler("Op", lower, domain="my")], **options
    )


# --- quantize ---


def test_a_model_and_its_file_give_the_same(tmp_path):
    model = dense()
    before = ir.to_proto(model)
    ir.save(model, tmp_path / "in.onnx")
    results = [fixed.quantize(source).model for source in (model, tmp_path / "in.onnx")]
    assert ir.to_proto(model) == before
    del model
    gc.collect()
    for result in results:
        np.testing.assert_array_equal(run_everywhere(result, at_scale(X)), DENSE_Y)


def test_the_records_of_the_layers():
    result = fixed.quantize(dense(), input_range=(-1, 1))
    assert (result.scheme, result.is_proven, result.error) == (fixed.Scheme(), True, None)
    assert result.input_ranges == {"x": (-1, 1)}
    layer, _ = result.layers
    assert (layer.name, layer.op, layer.verdict, layer.rescale) == ("dense", "MatMul", "proven", S)
    assert (layer.is_index, layer.clamp, layer.observed_bits) == (False, None, None)
    assert layer.opset == 21
    assert layer.arguments == (fixed.Argument("A", 0, None), fixed.Argument("B", 1, None))
    x, w = layer.inputs
    assert (x.role, x.power, x.range, x.range.bits, x.constant) == ("A", 1, (-S, S), 20, None)
    assert ([str(size) for size in x.shape], x.dtype) == (["n", "4"], ir.DataType.INT64)
    np.testing.assert_array_equal(w.constant.numpy(), at_scale(W))
    assert layer.peak.upper == np.abs(at_scale(W)).sum(0).max() * S + S // 2


def test_bounds_may_be_absent_or_past_int64():
    assert fixed.quantize(dense(), input_range=(-(2.0**40), 0)).layers[0].peak.lower < -(2**70)
    result = fixed.quantize(dense())
    assert (result.is_proven, result.layers[0].verdict) == (False, "unknown")
    assert result.layers[0].peak == (None, None)
    assert result.layers[0].peak.bits is None


def test_the_options_reach_the_model():
    options = {"scale_base": 10, "scale_exponent": 3, "rounding": "truncate", "max_bits": 40}
    result = fixed.quantize(dense(), float_io=True, inline=True, no_rescale=["dense"], **options)
    assert not result.model.functions
    assert [each.op for each in result.layers] == ["ToFixed", "MatMul", "Relu", "Rescale", "ToReal"]
    port = (ir.DataType.FLOAT, None)
    assert fixed.describe(result.model) == fixed.Description(
        fixed.Scheme(10, 3, "truncate", 40), True, (("x", *port),), (("y", *port),)
    )
    assert fixed.describe(dense()) is None


def test_the_options_of_a_proof():
    model = parse("(float[n] x) => (float[1] y) { s = ReduceSum(x)  y = Mul(s, s) }")
    options = {"input_range": {"x": (-9, 9)}, "max_sizes": {"n": 1000}, "require_proof": True}
    with pytest.raises(fixed.QuantizeError, match="no proof"):
        fixed.quantize(model, max_bits=60, **options)
    result = fixed.quantize(model, max_bits=60, saturate=True, cap=100, **options)
    assert (result.max_sizes, result.layers[0].clamp) == ({"n": 1000}, 100 * S)


@pytest.mark.parametrize("form", ["path", "dict", "list", "strided"])
def test_calibration_in_each_form(tmp_path, form):
    np.savez(tmp_path / "data.npz", x=X)
    data = {
        "path": tmp_path / "data.npz",
        "dict": {"x": X},
        "list": [{"x": X[:3]}, {"x": X[3:]}],
        "strided": {"x": np.asfortranarray(X)},
    }[form]
    result = fixed.quantize(dense(), calibration=data)
    assert result.input_ranges == {"x": (X.min(), X.max())}
    assert result.error == pytest.approx(np.abs(DENSE_Y / S - np.maximum(X @ W, 0)).max(), abs=3e-7)
    assert result.layers[0].observed_bits <= result.layers[0].peak.bits


def test_headroom_and_the_automatic_exponent():
    options = {"calibration": {"x": X}, "input_range": (-99, 99), "saturate": True, "headroom": 2}
    result = fixed.quantize(dense(), scale_exponent="auto", max_error=1e-2, **options)
    assert result.error <= 1e-2
    assert result.scheme.exponent < 10
    clamp = result.layers[0].clamp / result.scheme.scale
    assert clamp == pytest.approx(2 * np.abs(X @ W).max(), rel=0.05)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"scale_base": 1}, ValueError),
        ({"scale_exponent": 2**32 + 18}, ValueError),
        ({"scale_exponent": "large"}, TypeError),
        ({"scale_exponent": "auto"}, ValueError),
        ({"rounding": "up"}, ValueError),
        ({"no_rescale": "dense"}, TypeError),
        ({"no_rescale": ["absent"]}, ValueError),
        ({"input_range": (1, -1)}, ValueError),
        ({"input_range": (1, 2, 3)}, ValueError),
        ({"input_range": {"z": (0, 1)}}, ValueError),
        ({"max_sizes": {"n": -1}}, ValueError),
        ({"calibration": []}, ValueError),
        ({"calibration": X}, TypeError),
        ({"calibration": {"z": X}}, ValueError),
        ({"calibration": "absent.npz"}, FileNotFoundError),
    ],
)
def test_wrong_options(options, error):
    with pytest.raises(error):
        fixed.quantize(dense(), **options)


def test_models_that_cannot_be_quantized():
    with pytest.raises(fixed.QuantizeError, match="'mine'"):
        fixed.quantize(custom())
    with pytest.raises(fixed.QuantizeError, match="already"):
        fixed.quantize(fixed.quantize(dense()).model)
    with pytest.raises(TypeError, match="a Model or a path"):
        fixed.quantize(ir.to_proto(dense()))


def test_export_layers(tmp_path):
    result = fixed.quantize(dense())
    fixed.export_layers(result, tmp_path / "layers.json")
    (constant,) = json.loads((tmp_path / "layers.json").read_text())["constants"]
    assert constant["values"] == at_scale(W).ravel().tolist()
    with pytest.raises(FileNotFoundError):
        fixed.export_layers(result, tmp_path / "absent/layers.json")


def test_a_failed_export_leaves_the_old_file(tmp_path):
    w = np.tile(W, (256, 200))
    model = parse("(float[n, 1024] x) => (float[n, 600] y) { y = MatMul(x, w) }", w=w)
    ir.save(model, tmp_path / "in.onnx")
    result = fixed.quantize(tmp_path / "in.onnx")
    os.truncate(tmp_path / "in.onnx", w.nbytes // 2)
    (tmp_path / "in.onnx").unlink()
    (tmp_path / "layers.json").write_text("older")
    with pytest.raises(OSError, match=r"in\.onnx"):
        fixed.export_layers(result, tmp_path / "layers.json")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["older"]


# --- The engine, and conversions ---


def test_the_engine_outlives_its_model_and_is_shared_by_threads():
    model = fixed.quantize(dense()).model
    engine = fixed.Engine(model, threads=2)
    assert engine.description == fixed.describe(model)
    model.graph.initializers.clear()
    del model
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        for outputs in pool.map(engine.run, [{"x": X}, {"x": at_scale(X)}, {"x": X.tolist()}] * 4):
            np.testing.assert_array_equal(outputs["y"], DENSE_Y, strict=True)


def test_large_weights_in_python_do_not_stall_the_threads_of_the_engine():
    w = np.tile(W, (256, 200))
    model = parse("(float[n, 1024] x) => (float[n, 600] y) { y = MatMul(x, w) }", w=w)
    x = np.tile(X, 256)
    result = fixed.quantize(model, calibration={"x": x})
    y = fixed.Engine(result.model, threads=2).run({"x": x})["y"]
    np.testing.assert_array_equal(y, (at_scale(x) @ at_scale(w) + S // 2) // S)


def test_a_witness_has_the_divisions():
    x = at_scale(X)
    witness = fixed.Engine(fixed.quantize(dense()).model).witness({"x": x})
    assert next(iter(witness)) == "x"
    assert not np.shares_memory(witness["x"], x)
    whole = witness["dense::quotient"] * S + witness["dense::remainder"]
    np.testing.assert_array_equal(whole, x @ at_scale(W) + S // 2)
    np.testing.assert_array_equal(witness["y"], DENSE_Y)


def test_errors_of_the_engine():
    engine = fixed.Engine(fixed.quantize(dense()).model)
    with pytest.raises(fixed.LayerOverflowError, match="'dense'") as raised:
        engine.run({"x": X * 2.0**40})
    assert isinstance(raised.value, OverflowError)
    assert pickle.loads(pickle.dumps(raised.value)).layer == "dense"
    for feeds in ({}, {"x": X.T}, {"x": X, "z": X}, {"x": X * np.nan}):
        with pytest.raises(ValueError, match=r"'[xz]'"):
            engine.run(feeds)
    with pytest.raises(ValueError, match="fixed point"):
        fixed.Engine(dense())


def test_conversions():
    tenths = fixed.Scheme(10, 1)
    assert fixed.to_fixed([0.25, 0.75, -0.35], tenths).tolist() == [2, 8, -3]
    assert fixed.to_fixed(np.float16(-0.79), fixed.Scheme(10, 1, "truncate")).tolist() == -7
    assert fixed.to_real([25, -3], tenths, power=2).tolist() == [0.25, -0.03]
    description = fixed.describe(fixed.quantize(dense()).model)
    np.testing.assert_array_equal(fixed.to_fixed({"x": X}, description)["x"], at_scale(X))
    with pytest.raises(ValueError, match="finite"):
        fixed.to_fixed([np.inf], tenths)
    with pytest.raises(ValueError, match="1 or 2"):
        fixed.to_real([1], tenths, 3)


# --- Handlers ---


def cube(layer):
    x = layer.input(0)
    layer.set_product(layer.divide(x * x, layer.scheme.scale) * x)


def test_a_registered_handler_lowers_and_bounds_its_operator():
    fixed.register_handler(fixed.Handler("Op", cube, domain="my"))
    try:
        assert {"my.Op", "Conv"} <= set(fixed.supported_operators())
        result = fixed.quantize(custom(), input_range=(-2, 1))
    finally:
        assert fixed.unregister_handler("Op", "my")
    assert "my.Op" not in fixed.supported_operators()
    assert not fixed.unregister_handler("Op", "my")
    assert result.layers[0].outputs[0].range == (-8 * S, 4 * S)
    x = at_scale(X)
    expected = ((x * x + S // 2) // S * x + S // 2) // S
    np.testing.assert_array_equal(run_everywhere(result.model, x), expected)


def test_a_handler_hides_the_built_in_one_until_it_is_unregistered_and_freed():
    def negate(layer):
        assert layer.power == 2
        layer.set_output(-layer.input(0))

    fixed.register_handler(fixed.Handler("Relu", negate, domain="ai.onnx", plan="common"))
    try:
        hidden = fixed.quantize(dense(), no_rescale=["dense"]).model
    finally:
        fixed.unregister_handler("Relu")
    expected = (S // 2 - at_scale(X) @ at_scale(W)) // S
    np.testing.assert_array_equal(run_everywhere(hidden, at_scale(X)), expected)
    np.testing.assert_array_equal(
        run_everywhere(fixed.quantize(dense()).model, at_scale(X)), DENSE_Y
    )
    watch = weakref.ref(negate)
    del negate
    assert watch() is None


EXPRESSIONS = [
    lambda _, x: 3 - x + (2 * x - 5) * 7 + (1 + x),
    lambda _, x: np.int64(3) * abs(-x),
    lambda _, x: x // 7 + x % 5 + 1000 // (abs(x) + 1) + 1000 % (abs(x) + 1),
    lambda m, x: m.where(x < 1, x, 2) + m.where(x <= 1, 10, x) + m.where(x == 1, 100, x),
    lambda m, x: m.where(x > 1, x, 2) + m.where(x >= 1, 10, x) + m.where(x != 1, 100, x),
    lambda m, x: m.maximum(x, -3) * m.minimum(x, 4),
]


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_terms_compute_as_numpy_does(expression):
    result = lowered_by(lambda layer: layer.set_output(expression(layer, layer.input(0))))
    x = np.arange(-12, 12).reshape(6, 4)
    np.testing.assert_array_equal(run_everywhere(result.model, x), expression(np, x))


def test_the_other_ways_to_write():
    def lower(layer):
        (x,) = layer.inputs()
        shape = layer.input_shape(0)
        mean = layer.truncated_div(layer.sum_along(x, shape, 1), layer.count(x, shape, [1]))
        spread = layer.assume(layer.max_along(x, 1) - layer.min_along(x, 1), (0, None))
        assert spread.range == (0, 2 * S)
        turned = layer.move("Gather", [x, layer.constant([3, 2, 1, 0])], axis=1)
        left, right = layer.emit_many("Split", [x], 2, x.range, axis=1, num_outputs=2)
        swapped = layer.emit("Concat", [right, left], (-(2**100), 2**100 + 1), axis=1)
        assert swapped.range == (-(2**100), 2**100 + 1)
        offset = layer.parameter("offset", [0.5, 1, 1.5, 2])
        assert offset.constant.numpy().tolist() == [S // 2, S, 3 * S // 2, 2 * S]
        layer.set_output(mean + spread + turned + layer.clamp(swapped, -99, 99) + offset)

    x = at_scale(X)
    expected = np.trunc(x.sum(1, keepdims=True) / 4) + np.ptp(x, 1, keepdims=True) + x[:, ::-1]
    expected += np.roll(x, 2, 1).clip(-99, 99) + at_scale([0.5, 1, 1.5, 2])
    result = lowered_by(lower, input_range=(-1, 1))
    np.testing.assert_array_equal(run_everywhere(result.model, x), expected)


def test_what_a_handler_can_ask():
    def lower(layer):
        assert (layer.name, layer.source_opset, layer.opset, layer.power) == ("mine", 1, 21, 1)
        assert (layer.attr("k"), layer.attr("absent", 5)) == (3, 5)
        assert (layer.has_input(0), layer.has_input(1), layer.has_output(1)) == (True, False, False)
        assert (layer.is_real(0), layer.is_masked(0), layer.source_constant(0)) == (
            True,
            False,
            None,
        )
        assert layer.size_range(layer.input_shape(0)[0]) == (0, 7)
        layer.warn("is \x1b odd")
        layer.set_output(layer.input(0))

    result = lowered_by(lower, custom("<k = 3>"), max_sizes={"n": 7})
    assert result.layers[0].attributes == {"k": 3}
    assert any(each.endswith("is \\x1b odd") for each in result.warnings)


def test_a_refusal_is_listed_with_its_node():
    def refuse(layer):
        raise fixed.UnsupportedError("its k is odd")

    with pytest.raises(fixed.QuantizeError, match="its k is odd") as raised:
        lowered_by(refuse)
    assert "'mine'" in str(raised.value)


@pytest.mark.parametrize(
    ("lower", "error"),
    [
        (lambda layer: {}["mine"], KeyError),
        (lambda layer: layer.input(0), TypeError),
        (lambda layer: None, fixed.QuantizeError),
        (lambda layer: layer.input(1), IndexError),
        (lambda layer: layer.input(0, 3), ValueError),
        (lambda layer: layer.input(0) + 0.5, TypeError),
        (lambda layer: layer.input(0) + None, TypeError),
        (lambda layer: layer.input(0) + 2**63, OverflowError),
        (lambda layer: layer.input(0) // 0, ValueError),
        (lambda layer: bool(layer.input(0) < 0), TypeError),
        (lambda layer: layer.set_output(layer.input(0), 1), ValueError),
        (lambda layer: layer.set_output(layer.input(0) < 0), ValueError),
        (lambda layer: layer.assume(layer.input(0), (1, 0)), ValueError),
        (lambda layer: layer.sum_along(layer.input(0), [1, 4], 2), ValueError),
        (lambda layer: layer.constant([0.5]), ValueError),
        (lambda layer: layer.move("Transpose", []), ValueError),
    ],
)
def test_mistakes_in_a_handler(lower, error):
    with pytest.raises(error):
        lowered_by(lower)


def test_a_layer_and_its_terms_end_with_their_handler():
    kept = []

    def keep(layer):
        kept.extend([layer, layer.input(0)])
        layer.set_output(kept[-1])

    lowered_by(keep)
    gc.collect()
    layer, x = kept[:2]
    uses = [lambda: layer.input(0), lambda: layer.name, lambda: x + 1, lambda: x.range]
    uses += [lambda: layer.set_output(x), lambda: lowered_by(lambda other: other.set_output(x))]
    for use in uses:
        with pytest.raises(RuntimeError, match="only until its handler returns"):
            use()


def test_a_term_stays_in_its_layer():
    def outer(layer):
        lowered_by(lambda inner: inner.set_output(layer.input(0)))

    with pytest.raises(ValueError, match="another Layer"):
        lowered_by(outer)


def test_a_handler_cannot_edit_the_model():
    model = custom()
    with pytest.raises(RuntimeError):
        lowered_by(lambda _: model.graph.outputs.clear(), model)
    assert len(model.graph.outputs) == 1


def test_the_import_is_lazy_and_a_handler_may_stay_to_the_end():
    script = """if True:
        import sys, onnxkit
        assert "onnxkit.fixed" not in sys.modules
        onnxkit.fixed.register_handler(onnxkit.fixed.Handler("Relu", print))
        assert "numpy" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], check=True)

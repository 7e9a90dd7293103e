"""What `onnxkit quantize` does with calibration data: ranges, errors, clamps and the exponent."""

import itertools
import json
import os

import numpy as np
import onnx
import pytest

from fixed_testing import DEFAULT, Scheme, extremes, model_of, quantized, reals
from rule_testing import session_of

__all__ = ["quantized"]

SUM_OF_ROWS = """(float[batch,length] x) => (float[batch,1] y) <int64[1] axes = {1}> {
    [sum] y = ReduceSum(x, axes)
}"""


class Automatic(Scheme):
    flags = ("--scale-exponent=auto",)


def dense(depth=2, batch="batch", width=8):
    """Layers `dense0`, `relu0`, `dense1` and so on, with outputs of the same names."""
    lines = [
        f"[dense{i}] dense{i} = MatMul({f'relu{i - 1}' if i else 'x'}, w{i})"
        f" [relu{i}] relu{i} = Relu(dense{i})"
        for i in range(depth)
    ]
    bound = (6 / width) ** 0.5
    weights = {f"w{i}": reals(i, [width, width], -bound, bound) for i in range(depth)}
    ports = f"(float[{batch},{width}] x) => (float[{batch},{width}] relu{depth - 1})"
    return model_of(f"{ports} {{ {' '.join(lines)} }}", **weights)


def with_outputs(model, names):
    exposed = onnx.ModelProto()
    exposed.CopyFrom(model)
    del exposed.graph.output[:]
    exposed.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    return session_of(exposed)


def output_error(q, x):
    (wanted,) = session_of(q.source).run(None, {"x": x})
    return np.abs(q.scheme.real(q.run({"x": x})[0]) - wanted).max()


def assumed(q):
    ranges, sizes = (q.report["assumptions"][key] for key in ("input_ranges", "max_sizes"))
    return {e["name"]: e["range"] for e in ranges} | {e["name"]: e["size"] for e in sizes}


def warnings_of(q):
    return "\n".join(q.report["warnings"])


@pytest.fixture
def data(tmp_path):
    """Saves arrays, and gives the option that names their file."""
    numbers = itertools.count()

    def save(*unnamed, **named):
        path = tmp_path / f"data{next(numbers)}.{'npy' if unnamed else 'npz'}"
        if unnamed:
            np.save(path, *unnamed)
        else:
            np.savez(path, **named)
        return f"--calibration={path}"

    return save


class TestData:
    @pytest.mark.parametrize(
        ("batch", "shape"),
        [("batch", [70, 8]), ("batch", [35, 2, 8]), (1, [70, 8]), (1, [70, 1, 8]), (5, [70, 8])],
    )
    @pytest.mark.parametrize("place", [0, 33, 69])
    def test_every_sample_counts(self, quantized, data, batch, shape, place):
        x = reals(0, [70, 8])
        x[place] *= 64
        q = quantized(dense(batch=batch), DEFAULT, data(x=x.reshape(shape)))
        assert assumed(q) == {"x": [x.min(), x.max()]}
        assert q.report["error"] == pytest.approx(output_error(quantized(dense()), x), rel=0.05)

    def test_one_array_needs_no_name_and_may_be_of_doubles(self, quantized, data):
        x = reals(0, [4, 8])
        named = quantized(dense(), DEFAULT, data(x=x)).report
        for option in (data(x), data(arr_0=x), data(x.astype(np.float64))):
            assert quantized(dense(), DEFAULT, option).report["layers"] == named["layers"]

    def test_an_input_of_fixed_shape_serves_every_batch(self, quantized, data):
        model = "(float[n,2] x, float[2] b) => (float[n,2] y) { y = Add(x, b) }"
        q = quantized(model, DEFAULT, data(x=np.ones([99, 2]), b=[-3.0, -2.0]))
        assert assumed(q) == {"x": [0, 1], "b": [-3, 0]}

    def test_an_axis_that_is_summed_over_is_not_cut(self, quantized, data):
        model = "(float[n] x) => (float[1] y) { y = ReduceSum(x) }"
        assert assumed(quantized(model, DEFAULT, data(x=np.ones(99)))) == {"x": [0, 1], "n": 99}

    def test_rows_that_are_indexed_are_not_cut(self, quantized, data):
        model = "(float[n,2] x, int32[m] i) => (float[m,2] y) { y = Gather(x, i) }"
        q = quantized(model, DEFAULT, data(x=reals(0, [99, 2]), i=np.arange(99)[::-1]))
        assert q.report["error"] <= 2**-19

    @pytest.mark.parametrize(
        ("arrays", "message"),
        [
            ({"xx": np.ones([2, 8])}, "did you mean 'x'"),
            ({"x": np.ones([2, 7])}, "'x' must be float[2,8], not float[2,7]"),
            ({"x": np.ones([3, 8])}, "takes 2 samples at a time"),
            ({"x": np.ones([0, 8])}, "has no samples"),
            ({"x": np.ones([2, 8], np.int64)}, "not int64[2,8]"),
            ({"x": np.full([2, 8], np.nan)}, "holds a NaN"),
            ({"x": np.array(["a"])}, "an array of numbers"),
            ({}, "'x' (float[2,8]) is missing"),
        ],
    )
    def test_what_does_not_fit(self, quantized, data, arrays, message):
        assert message in quantized.refusal(dense(batch=2), DEFAULT, data(**arrays), status=2)

    def test_an_infinity_that_is_no_mask(self, quantized, data):
        message = quantized.refusal(dense(), DEFAULT, data(x=np.full([2, 8], np.inf)))
        assert "run 1 of the calibration data" in message and "'x'" in message

    def test_inputs_must_agree(self, quantized, data):
        model = "(float[{0},2] a, float[{0},2] b) => (float[{0},2] y) {{ y = Add(a, b) }}"
        option = data(a=np.ones([3, 2]), b=np.ones([4, 2]))
        assert "3 runs, but input 'b' for 4" in quantized.refusal(
            model.format(1), DEFAULT, option, status=2
        )
        assert "'n' is 3" in quantized.refusal(model.format("n"), DEFAULT, option, status=2)

    def test_integers_must_fit_their_input(self, quantized, data):
        model = "(float[3] x, int32[1] i) => (float[1] y) { y = Gather(x, i) }"
        option = data(x=np.ones(3), i=[2**32])
        assert "cannot be converted" in quantized.refusal(model, DEFAULT, option, status=2)


class TestAssumptions:
    def test_only_sizes_that_a_bound_needs_are_assumed(self, quantized, data):
        q = quantized(SUM_OF_ROWS, DEFAULT, data(x=np.full([3, 10], 2.0)))
        assert assumed(q) == {"x": [0, 2], "length": 10}
        assert q.layers["sum"]["outputs"][0]["range"] == [0, 20 * DEFAULT.scale]
        assert q.report["proven"] and not q.report["warnings"]

    def test_what_is_stated_comes_first(self, quantized, data):
        flags = ["--input-range=-1:1", "--max-size=length=4"]
        q = quantized(SUM_OF_ROWS, DEFAULT, data(x=np.full([3, 10], 2.0)), *flags)
        assert assumed(q) == {"x": [-1, 1], "length": 4}
        assert "input 'x' runs from 2 to 2, outside" in warnings_of(q)
        assert "'length' reaches 10" in warnings_of(q)

    @pytest.mark.parametrize(
        ("flag", "message"),
        [("--input-range=xx=0:1", "did you mean 'x'"), ("--max-size=lenght=4", "'length'")],
    )
    def test_unknown_names(self, quantized, flag, message):
        assert message in quantized.refusal(SUM_OF_ROWS, DEFAULT, flag, status=2)


class TestObservation:
    @pytest.mark.parametrize("flags", [[], ["--inline"], ["--float-io"], ["--no-rescale=dense1"]])
    def test_errors_are_those_of_onnxruntime(self, quantized, data, flags):
        scheme, x = Scheme(10, 2), reals(1, [40, 8])
        q = quantized(dense(), scheme, data(x=x), *flags)
        names = ["dense0", "relu0", "dense1", "relu1"]
        outputs = [q.layers[name]["outputs"][0] for name in names]
        floats = with_outputs(q.source, names).run(None, {"x": x})
        ints = with_outputs(q.model, [each["name"] for each in outputs]).run(
            None, q.typed({"x": x})
        )
        for name, output, got, wanted in zip(names, outputs, ints, floats, strict=True):
            error = np.abs(got / scheme.scale ** output["power"] - wanted).max()
            assert q.layers[name]["error"] == pytest.approx(error, abs=1e-6)
        (got,) = q.sessions[0].run(None, q.typed({"x": x}))
        real = got if q.has_float_io else got / scheme.scale
        assert q.report["error"] == pytest.approx(np.abs(real - floats[-1]).max(), abs=1e-6)

    def test_bits_are_those_of_the_accumulator(self, quantized, data):
        model = "(float[n] x) => (float[n] y) <float w = {5.0}> { [mul] y = Mul(x, w) }"
        q = quantized(model, DEFAULT, data(x=[1.0, -3.0]))
        assert q.layers["mul"]["observed_bits"] == (15 * DEFAULT.scale**2).bit_length() + 1

    def test_an_observation_is_no_proof(self, quantized, data):
        model, option = dense(depth=16, width=32), data(x=reals(0, [4, 32]))
        q = quantized(model, DEFAULT, option)
        verdicts = [layer["verdict"] for layer in q.report["layers"]]
        assert [key for key, _ in itertools.groupby(verdicts)] == ["proven", "observed"]
        first = q.report["layers"][verdicts.index("observed")]
        assert first["observed_bits"] < 64 < first["bits"] and not q.report["proven"]
        message = quantized.refusal(model, DEFAULT, option, "--require-proof")
        assert f"'{first['name']}' ({first['op']}) may need {first['bits']} bits" in message

    def test_an_overflow_on_the_data(self, quantized, data):
        x = reals(0, [70, 8])
        x[-1] *= 2**10
        message = quantized.refusal(dense(), Scheme(2, 28), data(x=x))
        assert "'dense0' overflows 64 bits" in message and "smaller exponent" in message

    @pytest.mark.parametrize("mask", [-np.inf, np.finfo(np.float32).min, -1e9])
    def test_masked_positions_have_no_error(self, quantized, data, mask):
        text = "(float[n,3] x) => (float[n,3] y) { [add] s = Add(x, mask) y = Softmax(s) }"
        model = model_of(text, mask=np.float32([0, mask, 0]))
        q = quantized(model, DEFAULT, data(x=reals(0, [9, 3])), "--saturate")
        assert q.layers["add"]["error"] <= 2**-19 and q.report["error"] < 1e-4

    def test_a_mask_as_an_input(self, quantized, data):
        model = "(float[n,3] x, float[n,3] m) => (float[n,3] y) { s = Add(x, m) y = Softmax(s) }"
        q = quantized(model, DEFAULT, data(x=reals(0, [1, 3]), m=[[0, -np.inf, 0]]))
        assert q.report["proven"] and q.report["error"] < 1e-4

    def test_a_large_number_is_no_mask(self, quantized, data):
        model = "(float[n] x) => (float[n] y) <float w = {0.3}> { [mul] y = Mul(x, w) }"
        q = quantized(model, Scheme(2, 2), data(x=[1e10]))
        assert q.layers["mul"]["error"] == q.report["error"] == pytest.approx(0.05e10)

    def test_other_outputs_are_compared_too(self, quantized, data):
        model = "(float[n,2] x) => (int64[n,1] y) { y = ArgMax<axis=1>(x) }"
        option = data(x=[[0, 1e-9], [0, 1], [0, 1e-8]])
        q = quantized(model, DEFAULT, option)
        assert "output 'y' differs from the float model's in 2 " in warnings_of(q)
        assert "has none" in quantized.refusal(model, DEFAULT, option, "--max-error=1", status=2)

    def test_without_onnx_runtime(self, onnxkit, data, tmp_path):
        onnx.save(dense(), tmp_path / "in.onnx")
        command = ["quantize", "in.onnx", "out.onnx", data(x=reals(0, [4, 8])), "--saturate"]
        where = {"cwd": tmp_path, "env": os.environ | {"ONNXKIT_ORT_LIBRARY": "./missing.so"}}
        assert "ONNX Runtime" in onnxkit(*command, "--max-error=1", status=1, **where).stderr
        report = json.loads(onnxkit(*command, "--json", **where).stdout)
        assert report["error"] is None and "no errors were measured" in report["warnings"][0]
        assert all(layer["observed_bits"] for layer in report["layers"])


class TestSaturation:
    def test_it_completes_the_proof_and_changes_nothing_on_the_data(self, quantized, data):
        model, x = dense(depth=16, width=32), reals(0, [4, 32])
        plain = quantized(model, DEFAULT, data(x=x))
        q = quantized(model, DEFAULT, data(x=x), "--saturate", "--require-proof")
        assert q.report["proven"] and not plain.report["proven"] and not q.report["warnings"]
        q.assert_exact({"x": x}, plain.run({"x": x}))
        for worst in extremes(0, [2, 32], DEFAULT, x.min(), x.max()):
            q.assert_exact({"x": worst}, q.run({"x": worst}))

    @pytest.mark.parametrize("size", [0.01, 5])
    def test_caps_follow_the_headroom(self, quantized, data, size):
        x = reals(0, [40, 8], -size, size)
        flags = ["--saturate", "--headroom=3", "--input-range=-1000:1000"]
        q = quantized(dense(), DEFAULT, data(x=x), *flags)
        (seen,) = with_outputs(q.source, ["dense0"]).run(None, {"x": x})
        cap = 3 * max(np.abs(seen).max(), 1)
        assert q.layers["dense0"]["clamp"] / DEFAULT.scale == pytest.approx(cap, rel=1e-4)

    def test_the_report_is_of_the_clamped_model(self, quantized, data):
        x = reals(0, [40, 8])
        q = quantized(dense(), DEFAULT, data(x=x), "--saturate", "--cap=1")
        assert q.report["error"] == pytest.approx(output_error(q, x), abs=1e-5)
        assert q.report["error"] > 1 and "reaches the cap" in warnings_of(q)

    def test_a_cap_needs_no_data(self, quantized):
        model, flags = dense(depth=16, width=32), ["--saturate", "--cap=100"]
        assert quantized(model, DEFAULT, *flags, "--input-range=-1:1").report["proven"]
        assert "not proven free of overflow" in warnings_of(quantized(model, DEFAULT, *flags))

    def test_a_headroom_below_one(self, quantized, data):
        flags = [data(x=reals(0, [4, 8])), "--saturate", "--headroom=0.5"]
        assert "from 1 up" in quantized.refusal(dense(), DEFAULT, *flags, status=2)


class TestExponent:
    def test_a_fixed_one_must_meet_the_error(self, quantized, data):
        option = data(x=reals(0, [40, 8]))
        error = quantized(dense(), DEFAULT, option).report["error"]
        quantized(dense(), DEFAULT, option, f"--max-error={error * 1.01}")
        flag = f"--max-error={error * 0.99}"
        assert f"{error:.3g} at exponent 18" in quantized.refusal(dense(), DEFAULT, option, flag)

    @pytest.mark.parametrize("flags", [[], ["--saturate"]])
    def test_it_is_the_smallest(self, quantized, data, flags):
        x = reals(0, [70, 8])
        x[-1] *= 16  # The first runs meet the error earlier than the last.
        report = quantized(dense(), Automatic(), data(x=x), "--max-error=0.1", *flags).report
        found = report["scheme"]["exponent"]
        errors = [output_error(quantized(dense(), Scheme(2, e)), x) for e in range(1, found + 1)]
        assert errors[-1] <= 0.1 < min(errors[:-1])
        assert report["error"] == pytest.approx(errors[-1], abs=1e-5)

    def test_the_error_need_not_fall(self, quantized, data):
        # The roundings of the two terms nearly cancel at exponent 1, and add up at 4.
        model = "(float[n] x) => (float[n] y) <float b = {0.22}> { y = Add(x, b) }"
        option = data(x=[0.3])
        errors = [quantized(model, Scheme(2, e), option).report["error"] for e in range(1, 9)]
        for limit in errors:
            report = quantized(model, Automatic(), option, f"--max-error={limit + 1e-12}").report
            assert report["scheme"]["exponent"] == 1 + np.argmax(np.array(errors) <= limit)
        assert errors != sorted(errors, reverse=True)

    def test_none_is_good_enough(self, quantized, data):
        x = reals(0, [70, 8])
        x[-1] *= 16
        flags = [data(x=x), "--max-error=1e-6", "--max-bits=24"]
        message = quantized.refusal(dense(), Automatic(), *flags)
        best = int(message.split("at exponent ")[1].split(";")[0])
        assert f"best is {output_error(quantized(dense(), Scheme(2, best)), x):.3g}" in message
        assert f"overflows 24 bits at exponent {best + 1}" in message

    def test_what_no_exponent_mends(self, quantized, data):
        model = "(float[2,2] x) => (float y) { [odd] y = Det(x) }"
        message = quantized.refusal(model, Automatic(), data(x=np.eye(2)), "--max-error=1")
        assert "Det" in message and "'odd'" in message

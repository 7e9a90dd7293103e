"""`onnxkit quantize`, and what `run` and `info` do for its results."""

import json
import os
import re
import resource

import numpy as np
import onnx
import pytest

from fixed_testing import DEFAULT, Scheme, model_of, reals
from rule_testing import session_of

S = DEFAULT.scale
W = reals(0, [4, 3], -1, 1)
B = reals(1, [3], -1, 1)
X = reals(2, [16, 4], -1, 1)
DENSE = "(float[n, 4] x) => (float[n, 3] y) { [dense] h = Gemm(x, w, b)  [relu] y = Relu(h) }"
NOT_PROVEN = "warning: the model is not proven free of overflow"


def chain(length):
    """Each layer multiplies by 16, and so needs 4 more bits."""
    nodes = " ".join(f"[m{i}] v{i + 1} = Mul(v{i}, k)" for i in range(length))
    return model_of(f"(float[2] v0) => (float[2] v{length}) {{ {nodes} }}", k=np.float32(16))


def dense_at(scheme, x):
    product = scheme.constant(x) @ scheme.constant(W) + scheme.constant(B, 2)
    return np.maximum(scheme.divide(product, scheme.scale), 0).astype(np.int64)


class Folder:
    """Has in.onnx and data.npz, and runs the program there."""

    def __init__(self, onnxkit, path):
        self.onnxkit, self.path = onnxkit, path
        self.use(model_of(DENSE, w=W, b=B))
        np.savez(path / "data.npz", x=X)

    def use(self, model):
        onnx.save(model_of(model) if isinstance(model, str) else model, self.path / "in.onnx")

    def __call__(self, *arguments, **options):
        return self.onnxkit(*arguments, cwd=self.path, **options)

    def quantize(self, *flags, **options):
        return self("quantize", "in.onnx", "out.onnx", *flags, **options)

    def report(self, *flags):
        return json.loads(self.quantize("--json", *flags).stdout)

    def result(self):
        return onnx.load(self.path / "out.onnx")

    def run_result(self, x):
        return session_of(self.result()).run(None, {"x": x})[0]

    def arrays(self, name):
        with np.load(self.path / name) as arrays:
            return dict(arrays)

    def files(self):
        return {each.name: each.read_bytes() for each in self.path.iterdir() if each.is_file()}

    def refusal(self, *arguments, status, **options):
        """The message. No file may have come or changed, and there is no result."""
        before = self.files()
        done = self(*arguments, "--json", status=status, **options)
        assert self.files() == before
        assert done.stdout == ""
        return done.stderr

    def refusal_to_quantize(self, *flags, status, **options):
        (self.path / "out.onnx").write_text("older")
        arguments = ["quantize", "in.onnx", "out.onnx", "--export-layers=layers.json", *flags]
        return self.refusal(*arguments, status=status, **options)


@pytest.fixture
def folder(onnxkit, tmp_path):
    return Folder(onnxkit, tmp_path)


# --- The options. ---


@pytest.mark.parametrize("scheme", [DEFAULT, Scheme(10, 4), Scheme(3, 9, "truncate")])
def test_the_scheme_decides_the_integers(folder, scheme):
    report = folder.report(*([] if scheme is DEFAULT else scheme.flags))
    assert report["scheme"] == {
        "base": scheme.base,
        "exponent": scheme.exponent,
        "scale": scheme.scale,
        "rounding": scheme.rounding,
        "max_bits": 64,
    }
    got = folder.run_result(scheme.constant(X).astype(np.int64))
    np.testing.assert_array_equal(got, dense_at(scheme, X), strict=True)


def test_float_io(folder):
    folder.quantize("--float-io")
    expected = (dense_at(DEFAULT, X) / S).astype(np.float32)
    np.testing.assert_array_equal(folder.run_result(X), expected, strict=True)


def test_inline(folder):
    folder.quantize()
    assert [node.name for node in folder.result().graph.node] == ["dense", "relu"]
    folder.quantize("--inline")
    assert not folder.result().functions
    got = folder.run_result(DEFAULT.constant(X).astype(np.int64))
    np.testing.assert_array_equal(got, dense_at(DEFAULT, X))


def test_no_rescale(folder):
    folder.use(chain(3))
    layers = {layer["name"]: layer for layer in folder.report("--no-rescale=m0,m2")["layers"]}
    found = [(layers[f"m{i}"]["rescale"], layers[f"m{i}"]["outputs"][0]["power"]) for i in range(3)]
    assert found == [(1, 2), (S, 1), (1, 2)]


@pytest.mark.parametrize(
    "flags",
    [
        ["--input-range", "-1:2.5"],
        ["--input-range", "-1,2.5"],
        ["--input-range=-1e0:25e-1"],
        ["--input-range", "x=-1:2.5"],
        ["--input-range", "-9:9", "--input-range", "x=-1,2.5"],
    ],
)
def test_input_range(folder, flags):
    report = folder.report(*flags)
    assert report["assumptions"]["input_ranges"] == [{"name": "x", "range": [-1, 2.5]}]
    assert report["proven"]


def test_the_name_in_a_range_may_hold_separators(folder):
    folder.use('(float[2] "a=b:0") => (float[2] y) { y = Neg("a=b:0") }')
    (layer,) = folder.report("--input-range", "a=b:0=-2:-1")["layers"]
    assert layer["outputs"] == [{"name": "y", "power": 1, "range": [S, 2 * S]}]


def test_max_size(folder):
    folder.use("(float[n] x) => (float[1] y) { y = ReduceSum(x) }")
    assert "--max-size for 'n'" in folder.quantize("--input-range=-1:1").stderr
    report = folder.report("--input-range=-1:1", "--max-size", "n=100")
    assert report["assumptions"]["max_sizes"] == [{"name": "n", "size": 100}]
    assert report["layers"][-1]["outputs"][0]["range"] == [-100 * S, 100 * S]


@pytest.mark.parametrize(("max_bits", "proven"), [(64, 6), (46, 2), (45, 1)])
def test_max_bits_ends_the_proof(folder, max_bits, proven):
    folder.use(chain(8))
    report = folder.report("--input-range=-1:1", f"--max-bits={max_bits}")
    assert [layer["bits"] for layer in report["layers"]] == list(range(42, 74, 4))
    verdicts = [layer["verdict"] for layer in report["layers"]]
    assert verdicts == ["proven"] * proven + ["unknown"] * (8 - proven)
    assert report["first_unproven"]["layer"] == f"m{proven}"
    assert report["layers"][-1]["peak"] == [None, None]


def test_saturate_with_a_cap(folder):
    folder.use(chain(8))
    flags = ["--input-range=-1:1", "--saturate", "--cap=100", "--require-proof"]
    report = folder.report(*flags)
    assert report["proven"]
    assert {layer["clamp"] for layer in report["layers"]} == {None, 100 * S}
    assert re.search(r"^m1 +Mul +46 +proven +100$", folder.quantize(*flags).stdout, re.MULTILINE)


@pytest.mark.parametrize(("flags", "headroom"), [([], 8), (["--headroom=2"], 2)])
def test_saturate_with_headroom(folder, flags, headroom):
    folder.use(chain(2))
    np.savez(folder.path / "data.npz", v0=np.float32([1, -1]))
    report = folder.report("--calibration=data.npz", "--input-range=-99:99", "--saturate", *flags)
    assert report["layers"][0]["clamp"] == 16 * headroom * S


def test_calibration_gives_the_error(folder):
    report = folder.report("--calibration", "data.npz", "--scale-exponent=8")
    floats = session_of(model_of(DENSE, w=W, b=B)).run(None, {"x": X})[0]
    error = np.abs(dense_at(Scheme(2, 8), X) / 256 - floats).max()
    assert report["error"] == pytest.approx(error, rel=1e-3)
    assert report["layers"][-1]["error"] == pytest.approx(error, rel=1e-3)
    assert all(layer["observed_bits"] <= layer["bits"] for layer in report["layers"])


def test_the_automatic_exponent_is_the_smallest(folder):
    flags = ["--calibration=data.npz", "--max-error=1e-3"]
    report = folder.report("--scale-exponent", "auto", *flags)
    assert report["error"] <= 1e-3
    lower = f"--scale-exponent={report['scheme']['exponent'] - 1}"
    assert "0.001" in folder.refusal_to_quantize(lower, *flags, status=1)


def test_list_operators(onnxkit):
    names = onnxkit("quantize", "--list-operators").stdout.split()
    assert {"Conv", "Relu", "Softmax", "Reshape"} <= set(names)
    assert names == sorted(names)
    assert (
        json.loads(onnxkit("quantize", "--list-operators", "--json").stdout)["operators"] == names
    )


def test_out_may_be_in_and_have_a_data_file(folder):
    flags = ["--external-data=always", "--size-threshold=0", "--export-layers=layers.json"]
    folder("quantize", "in.onnx", "in.onnx", *flags)
    assert set(folder.files()) == {"in.onnx", "in.onnx.data", "layers.json", "data.npz"}
    folder("run", "in.onnx", "--inputs=data.npz", "--outputs=y.npz")
    np.testing.assert_array_equal(folder.arrays("y.npz")["y"], dense_at(DEFAULT, X))


# --- The report. ---


def test_a_proof_states_its_assumptions(folder):
    done = folder.quantize("--input-range=-1:1")
    assert re.search(r"^dense +Gemm +\d+ +proven$", done.stdout, re.MULTILINE)
    assert re.search(r"^Assumes +-1 <= x <= 1$", done.stdout, re.MULTILINE)
    assert "proven impossible under these assumptions" in done.stdout
    assert done.stderr == ""
    assert folder.quantize("--input-range=-1:1", "--quiet").stdout == ""


@pytest.mark.parametrize("flags", [[], ["--quiet"], ["--json"], ["--json", "--quiet"]])
def test_a_missing_proof_is_always_a_warning(folder, flags):
    message = folder.quantize(*flags).stderr
    assert NOT_PROVEN in message
    assert "layer 'dense'" in message
    assert "input 'x' with --input-range" in message


def test_an_observation_is_no_proof(folder):
    folder.use(chain(8))
    np.savez(folder.path / "data.npz", v0=np.float32([2**-16, 0]))
    flags = ["--calibration=data.npz", "--input-range=-1:1"]
    done = folder.quantize(*flags)
    assert "NOT proven: 6 layers proven, 2 only observed, 0 unknown" in done.stdout
    assert re.search(r"^m7 +Mul +70 +observed +54 ", done.stdout, re.MULTILINE)
    assert f"{NOT_PROVEN}: layer 'm6' (Mul) may need 66 bits of 64; try --saturate" in done.stderr
    assert not folder.report(*flags)["proven"]


def test_a_long_table_is_cut_to_what_matters(folder):
    folder.use(chain(300))
    short = folder.quantize("--input-range=-1:1").stdout
    assert len(short.splitlines()) < 40
    assert {"m5", "m6", "m299"} <= set(short.split())
    assert "of 300 shown; --all lists each" in short
    whole = folder.quantize("--input-range=-1:1", "--all").stdout
    assert re.findall(r"^m(\d+) ", whole, re.MULTILINE) == [str(i) for i in range(300)]


def test_index_layers_are_only_in_the_json(folder):
    folder.use("""(float[2] x, int64[2] i) => (float[2] y, int64[2] j) {
        [real] y = Neg(x)  [index] j = Neg(i) }""")
    assert "index" not in folder.quantize().stdout
    layers = folder.report()["layers"]
    assert {each["name"]: each["is_index"] for each in layers} == {"real": False, "index": True}


def test_names_are_escaped(folder):
    model = model_of(DENSE, w=W, b=B)
    model.graph.node[0].name = "\x1b[2J"
    folder.use(model)
    done = folder.quantize()
    for text in (done.stdout, done.stderr):
        assert "\x1b" not in text
        assert "\\x1b[2J" in text


def test_info_shows_the_scheme(folder):
    assert json.loads(folder("info", "in.onnx", "--json").stdout)["fixed_point"] is None
    scheme = folder.report("--scale-base=10", "--scale-exponent=3", "--max-bits=40")["scheme"]
    assert "scale 10^3, rounding nearest, at most 40 bits" in folder("info", "out.onnx").stdout
    assert json.loads(folder("info", "out.onnx", "--json").stdout)["fixed_point"] == {
        "scheme": scheme,
        "float_io": False,
        "inputs": [{"name": "x", "dtype": "float", "mask_limit": None}],
        "outputs": [{"name": "y", "dtype": "float", "mask_limit": None}],
    }


def test_info_goes_on_past_damaged_metadata(folder):
    folder.quantize()
    model = folder.result()
    next(each for each in model.metadata_props if each.key.endswith(".version")).value = "99"
    folder.use(model)
    done = folder("info", "in.onnx")
    assert "scheme is passed over" in done.stderr
    assert "Fixed point" not in done.stdout


# --- Errors. ---


def test_unsupported_operators_are_all_listed(folder):
    folder.use("""(float[2, 2] x) => (float y) {
        [first] a = Tan(x)  [fine] b = Relu(a)  [second] y = Det(b) }""")
    message = folder.refusal_to_quantize(status=1)
    for word in ["'in.onnx'", "nothing was written", "Tan", "'first'", "Det", "'second'"]:
        assert word in message
    assert "fine" not in message


@pytest.mark.parametrize("call", ["BitwiseAnd(i)", "Trilu()", 'Mul("", k)', "Relu(x, x)"])
def test_a_node_with_the_wrong_inputs_is_named(folder, call):
    text = f"(float[2] x, int64[2] i) => (float[2] y) {{ [odd] a = {call}  y = Cast<to = 1>(a) }}"
    folder.use(model_of(text, k=np.float32(0.7)))
    message = folder.refusal_to_quantize(status=1)
    assert "lacks an input" in message
    assert "'odd'" in message


def test_a_quantized_model_is_refused(folder):
    folder("quantize", "in.onnx", "in.onnx")
    assert "already" in folder.refusal_to_quantize(status=1)


@pytest.mark.parametrize(
    ("value", "cause"), [(np.nan, "finite"), (np.inf, "finite"), (1e20, "fit")]
)
def test_a_bad_constant_is_named(folder, value, cause):
    folder.use(model_of(DENSE, w=np.where(W > 0, W, np.float32(value)), b=B))
    message = folder.refusal_to_quantize(status=1)
    assert "'w'" in message
    assert cause in message


def test_require_proof(folder):
    folder.use(chain(8))
    assert "'m6'" in folder.refusal_to_quantize("--input-range=-1:1", "--require-proof", status=1)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--scale-base=1", "base"),
        ("--scale-base=-2", "--scale-base"),
        ("--scale-base=2.5", "--scale-base"),
        ("--scale-exponent=0", "exponent"),
        ("--scale-exponent=32", "64 bits"),
        ("--scale-exponent=4294967314", "too large"),
        ("--scale-exponent=auto", "needs --max-error and --calibration"),
        ("--max-bits=65", "65"),
        ("--max-bits=32", "32 bits"),
        ("--max-error=1e-3", "needs --calibration"),
        ("--max-error=0", "above 0"),
        ("--rounding=up", "--rounding"),
        ("--no-rescale=dens", "'dens'"),
        ("--input-range=1", "two numbers"),
        ("--input-range=1:2:3", "two numbers"),
        ("--input-range=nan:1", "two numbers"),
        ("--input-range=2:1", "starts above its end"),
        ("--input-range==0:1", "no name"),
        ("--input-range=z=0:1", "'z'"),
        ("--input-range=x=0:1 --input-range=x=0:2", "given twice"),
        ("--input-range=0:1 --input-range=0:2", "two different ranges"),
        ("--max-size=n", "not of the form"),
        ("--max-size=k=3", "'k'"),
        ("--calibration=missing.npz", "missing.npz"),
        ("--saturate", "needs --calibration or --cap"),
        ("--cap=8", "need --saturate"),
        ("--headroom=8", "need --saturate"),
        ("--saturate --cap=8 --headroom=8", "either"),
        ("--saturate --cap=inf", "above 0"),
        ("--external-data=always --data-name=layers.json", "would replace the result's data"),
        ("--external-data=always --data-name=../outside", "outside"),
    ],
)
def test_wrong_options(folder, flags, cause):
    assert cause in folder.refusal_to_quantize(*flags.split(), status=2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "OUT is required"),
        ("absent/out.onnx --export-layers=layers.json", "absent/out.onnx"),
        ("out.onnx --export-layers=absent/layers.json", "absent/layers.json"),
        ("out.onnx --export-layers=in.onnx", "does not end in .json"),
        ("data.npz --calibration=data.npz", "would replace the calibration data"),
    ],
)
def test_paths_are_checked_before_the_model_is_read(folder, arguments, cause):
    (folder.path / "in.onnx").write_text("no model")
    assert cause in folder.refusal("quantize", "in.onnx", *arguments.split(), status=2)


def test_a_failed_save_takes_the_layer_file_with_it(folder):
    model = model_of(DENSE, w=W, b=B)
    model.doc_string = "x" * 100_000
    folder.use(model)
    message = folder.refusal_to_quantize(
        status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
    )
    assert "cannot write 'out.onnx'" in message


# --- Running the result. ---


@pytest.fixture
def without_runtime(tmp_path):
    return os.environ | {"ONNXKIT_ORT_LIBRARY": str(tmp_path / "missing.so")}


@pytest.mark.parametrize("engine", ["exact", "onnxruntime"])
@pytest.mark.parametrize("x", [X, X.astype(np.float64), DEFAULT.constant(X).astype(np.int64)])
def test_either_engine_takes_floats_or_integers(folder, engine, x):
    folder.quantize()
    np.savez(folder.path / "data.npz", x=x)
    flags = ["--engine", engine, "--inputs=data.npz", "--outputs=y.npz", "--threads=2", "--json"]
    assert json.loads(folder("run", "out.onnx", *flags).stdout)["engine"] == engine
    np.testing.assert_array_equal(folder.arrays("y.npz")["y"], dense_at(DEFAULT, X), strict=True)


def test_real_inputs_are_made_up_as_for_the_float_model(folder):
    folder.quantize()
    folder("run", "in.onnx", "--seed=3", "--dim=n=5", "--save-inputs=float.npz")
    folder("run", "out.onnx", "--seed=3", "--dim=n=5", "--save-inputs=fixed.npz", "--engine=exact")
    expected = DEFAULT.constant(folder.arrays("float.npz")["x"])
    np.testing.assert_array_equal(folder.arrays("fixed.npz")["x"], expected)


def test_a_witness_needs_no_onnx_runtime(folder, without_runtime):
    folder.quantize(env=without_runtime)
    flags = ["--engine=exact", "--inputs=data.npz", "--witness=w.npz", "--outputs=y.npz"]
    assert "the exact engine" in folder("run", "out.onnx", *flags, env=without_runtime).stdout
    witness = folder.arrays("w.npz")
    dividend = DEFAULT.constant(X) @ DEFAULT.constant(W) + DEFAULT.constant(B, 2) + S // 2
    np.testing.assert_array_equal(witness["dense::quotient"], dividend // S)
    np.testing.assert_array_equal(witness["dense::remainder"], dividend % S)
    for y in (witness["y"], folder.arrays("y.npz")["y"]):
        np.testing.assert_array_equal(y, dense_at(DEFAULT, X))


def test_an_overflow_names_the_layer_and_writes_nothing(folder):
    folder.use(chain(8))
    folder.quantize()
    np.savez(folder.path / "data.npz", v0=np.float32([1, 0]))
    flags = ["--engine=exact", "--inputs=data.npz", "--witness=w.npz", "--outputs=y.npz"]
    assert "'m6'" in folder.refusal("run", "out.onnx", *flags, status=1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("in.onnx --engine=exact", "cannot run 'in.onnx'"),
        ("out.onnx --engine=fast", "not one of onnxruntime and exact"),
        ("out.onnx --witness=w.npz", "needs --engine exact"),
        ("out.onnx --engine=exact --provider=cpu", "not for --engine exact"),
        ("out.onnx --engine=exact --witness=w.npy", "does not end in .npz"),
        ("out.onnx --engine=exact --witness=w.npz --outputs=w.npz", "would replace the outputs"),
        (
            "out.onnx --engine=exact --witness=data.npz --inputs=data.npz",
            "would replace the inputs",
        ),
        ("out.onnx --engine=exact --witness=w.npz --outputs=absent/y.npz", "absent/y.npz"),
        ("out.onnx --inputs=nan.npy --outputs=y.npz", "finite"),
    ],
)
def test_wrong_runs(folder, arguments, cause):
    folder.quantize()
    np.save(folder.path / "nan.npy", X * np.nan)
    assert cause in folder.refusal("run", *arguments.split(), status=2)

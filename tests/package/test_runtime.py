"""Sessions, the library and the type maps, and each kind of value against Python's onnxruntime."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import onnxruntime as ort
import pytest

import onnxkit as ir
from onnxkit import DataType, runtime
from program import EXAMPLE
from runtime_samples import ADD, NEGATE, binding_of, floats, model_of, reference_of, session_of

PLAIN = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float double"
SMALL = "bfloat16 float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz int4 uint4"


def assert_same(found, wanted):
    assert type(found) is type(wanted)
    if isinstance(wanted, list):
        for pair in zip(found, wanted, strict=True):
            assert_same(*pair)
    elif isinstance(wanted, np.ndarray):
        np.testing.assert_array_equal(found, wanted, strict=True)
    else:
        assert found == wanted


def assert_runs(text, feed, wanted=None):
    wanted = reference_of(text).run(None, feed) if wanted is None else wanted
    assert_same(session_of(text).run(None, feed), wanted)
    binding = binding_of(text)
    for _ in range(3):
        assert_same(binding.run(feed), wanted)


def in_new_process(script, **variables):
    inherited = {k: v for k, v in os.environ.items() if k != "ONNXKIT_ORT_LIBRARY"}
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, text=True, env=inherited | variables).strip()


@pytest.mark.parametrize("name", PLAIN.split())
def test_each_plain_type(name):
    text = f"({name}[a, b] x) => ({name}[b, a] y) {{ y = Transpose(x) }}"
    dtype = runtime.numpy_type(f"tensor({name})")
    for shape in [(2, 3), (0, 3), (1, 1)]:
        assert_runs(text, {"x": np.random.default_rng(0).integers(0, 3, shape).astype(dtype)})


@pytest.mark.parametrize("name", SMALL.split())
def test_each_type_of_ml_dtypes(name):
    # Python's onnxruntime takes none of these, so the model shows what it read.
    number = DataType[name.upper()]
    text = f"""({name}[n] x, float[n] f) => (float[n] wide, {name}[n] narrow) {{
        wide = Cast<to = 1>(x) narrow = Cast<to = {number.value}>(f) }}"""
    wide = floats(0, 1, -2 if number.is_signed() else 2, 7, 3)
    narrow = wide.astype(np.int8).astype(number.numpy())
    assert_runs(text, {"x": narrow, "f": wide}, [wide, narrow])


def test_scalars():
    text = "(float x) => (float y) { y = Neg(x) }"
    assert_runs(text, {"x": np.array(2, np.float32)})
    assert_runs(text, {"x": np.float32(2)}, [np.array(-2, np.float32)])


def test_a_size_that_depends_on_data():
    text = "(float[n] x) => (int64[1, m] y) { y = NonZero(x) }"
    binding, reference = binding_of(text), reference_of(text)
    for x in (floats(1, 0, 2), floats(0, 0, 0), floats(1, 1, 1)):
        assert_same(binding.run({"x": x}), reference.run(None, {"x": x}))


def test_strings():
    text = "(string[a, b] x) => (string[b, a] y) { y = Transpose(x) }"
    words = [["", "größe"], ["a b", "語"]]
    wanted = reference_of(text).run(None, {"x": np.array(words, object)})
    encoded = [[word.encode() for word in row] for row in words]
    for x in (words, encoded, np.array(words), np.array(words, object), np.array(encoded)):
        assert_runs(text, {"x": x}, wanted)
    assert_runs(text, {"x": np.empty((0, 2), object)})
    text = "(string x) => (string y) { y = Identity(x) }"
    assert_runs(text, {"x": "a\0b"}, [np.array("a\0b", object)])
    with pytest.raises(TypeError, match="only str or bytes in input 'x'"):
        binding_of(text).bind("x", 1)


def test_sequences():
    text = """(seq(float[?]) s, float[n] x) => (seq(float[?]) t, int64 length) {
        t = SequenceInsert(s, x) length = SequenceLength(s) }"""
    assert_runs(text, {"s": [floats(1, 2), floats()], "x": floats(3)})
    assert_runs(text, {"s": [], "x": floats(3)}, [[floats(3)], np.array(0)])
    with pytest.raises(TypeError, match="a list for input 's'"):
        binding_of(text).bind("s", floats(1))


def test_maps():
    text = """(map(string, float) m) => (seq(map(int64, float)) z) {
        v = ai.onnx.ml.DictVectorizer<string_vocabulary = ["a", "b", "c"]>(m)
        z = ai.onnx.ml.ZipMap<classlabels_int64s = [7, 8, 9]>(v) }"""
    assert_runs(text, {"m": {"c": 1.5, "a": 2.0}})
    with pytest.raises(TypeError):
        binding_of(text).bind("m", {1: 1.5})


def test_optionals():
    text = "(optional(float[n]) x) => (bool has) { has = OptionalHasElement(x) }"
    assert_runs(text, {"x": floats(1)})
    assert_runs(text, {"x": None})


def test_a_file_and_its_model_run_as_in_onnxruntime():
    feed = runtime.generate_inputs(EXAMPLE)
    reference = ort.InferenceSession(EXAMPLE)
    for source in (EXAMPLE, str(EXAMPLE), ir.load(EXAMPLE)):
        session = runtime.Session(source)
        np.testing.assert_allclose(session.run(None, feed), reference.run(None, feed), atol=1e-5)


def test_the_ports_are_those_of_onnxruntime():
    text = """(float[n, 3, ?] x, seq(int64[2]) s, float[1] b) => (float[n, 3, ?] y, int64 k)
        <float[1] b = {2}> { y = Add(x, b) k = SequenceLength(s) }"""
    session, reference = session_of(text), reference_of(text)
    ours = [*session.get_inputs(), *session.get_outputs()]
    theirs = [*reference.get_inputs(), *reference.get_outputs()]
    assert [(p.name, p.type) for p in ours] == [(p.name, p.type) for p in theirs]
    assert ours[0].shape == theirs[0].shape == ["n", 3, None]
    assert session.inputs[2] == runtime.Port("b", "tensor(float)", [1], DataType.FLOAT, True)
    assert session.get_providers() == ["CPUExecutionProvider"] and session.device == "cpu"


def test_a_session_does_not_hold_its_model(live_objects):
    weights = floats(1, 2)
    model = model_of("(float[2] x) => (float[2] y) <float[2] w = {0, 0}> { y = Add(x, w) }")
    model.graph.initializers["w"].const_value = ir.tensor(weights)
    session = runtime.Session(model)
    model.graph[0].op_type = "Sub"
    model.graph.inputs[0].dtype = DataType.INT64
    weights[:] = 9
    assert session.run(["y"], {"x": floats(1, 1)})[0].tolist() == [2, 3]
    del model, session
    assert live_objects() == 0


def test_threads_share_a_session():
    session = session_of(NEGATE)
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda i: session.run(None, {"x": floats(i)})[0].item(), range(200))
    assert list(found) == [-i for i in range(200)]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"providers": ["NoSuchExecutionProvider"]}, runtime.UnavailableError, "NoSuch"),
        ({"providers": "cpu", "provider_options": [{}, {}]}, ValueError, "one dict for each"),
        ({"optimization": "most"}, ValueError, "is one of"),
        ({"inter_op_threads": -1}, ValueError, "0 or more"),
        ({"operator_libraries": "missing.so"}, runtime.OnnxRuntimeError, "missing.so"),
    ],
)
def test_wrong_options(options, error, message):
    with pytest.raises(error, match=message):
        session_of(NEGATE, **options)


def test_wrong_models_and_calls(tmp_path):
    with pytest.raises(FileNotFoundError):
        runtime.Session(tmp_path / "missing.onnx")
    with pytest.raises(TypeError, match="a Model or a path, not bytes"):
        runtime.Session(EXAMPLE.read_bytes())
    with pytest.raises(runtime.OnnxRuntimeError, match="Negg"):
        session_of(NEGATE.replace("Neg", "Negg"))
    session, a = session_of(ADD), np.ones((2, 3), np.float32)
    with pytest.raises(ValueError, match="'b'"):
        session.run(None, {"a": a})
    with pytest.raises(ValueError, match="'summ'"):
        session.run(["summ"], {"a": a, "b": a})
    with pytest.raises(TypeError, match="list of names"):
        session.run("sum", {"a": a, "b": a})


def test_the_library_is_found_without_importing_anything():
    script = f"""
import sys, onnxkit
assert "onnxkit.runtime" not in sys.modules
onnxkit.runtime.Session({str(EXAMPLE)!r})
assert not {{"numpy", "onnxruntime", "torch"}} & set(sys.modules)
print(onnxkit.runtime.library().path)
"""
    assert Path(in_new_process(script)).parent.samefile(Path(ort.__file__).parent / "capi")


def test_without_the_library_the_rest_works(tmp_path):
    script = f"""
from onnxkit import runtime
assert not runtime.is_available() and runtime.generate_inputs({str(EXAMPLE)!r})
try:
    runtime.Session({str(EXAMPLE)!r})
except runtime.UnavailableError as error:
    print(error)
"""
    assert "gone.so" in in_new_process(script, ONNXKIT_ORT_LIBRARY=str(tmp_path / "gone.so"))


@pytest.mark.parametrize("dtype", list(DataType)[1:], ids=str)
def test_the_type_maps_agree_with_onnx(dtype):
    name = f"tensor({onnx.TensorProto.DataType.Name(dtype).lower()})"
    numpy_type = onnx.helper.tensor_dtype_to_np_dtype(dtype)
    for form in (dtype, dtype.value, name, numpy_type, ir.TensorType(dtype)):
        assert runtime.data_type(form) is dtype
        assert (runtime.ort_type(form), runtime.numpy_type(form)) == (name, numpy_type)
    if dtype is not DataType.STRING:
        assert runtime.dlpack_type(dtype).bits == dtype.bitwidth
        assert runtime.data_type(runtime.dlpack_type(dtype)) is dtype


def test_nested_types_and_those_without_a_counterpart():
    name = "seq(map(int64,tensor(float)))"
    assert runtime.ort_type(runtime.parse_ort_type(name)) == runtime.ort_type(name) == name
    assert runtime.data_type(ml_dtypes.bfloat16) is DataType.BFLOAT16
    for form in ("tensor(real)", None, 0, 99, "datetime64[s]", runtime.DLPackType(2, 24)):
        with pytest.raises(TypeError):
            runtime.data_type(form)
    for convert in (runtime.dlpack_type, runtime.torch_type):
        with pytest.raises(TypeError, match="has no type for"):
            convert(DataType.STRING)


def test_a_daemon_thread_can_be_running_at_exit():
    script = f"""
import threading
from onnxkit import runtime
binding = runtime.Binding(runtime.Session({str(EXAMPLE)!r}, threads=1))
binding.run(runtime.generate_inputs({str(EXAMPLE)!r}))
started = threading.Event()
def work():
    while binding.run():
        started.set()
threading.Thread(target=work, daemon=True).start()
print(started.wait())
"""
    assert in_new_process(script) == "True"

"""The file of --export-layers says enough to compute the model."""

import json

import numpy as np
import onnx
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from fixed_testing import DEFAULT, Scheme, model_of, reals
from rule_testing import session_of

CNN = """(float[n, 2, 9, 9] x) => (float[n, 5] y) {
    [conv] a = Conv<strides = [2, 1], pads = [1, 0, 2, 1]>(x, w, b)
    [norm] c = BatchNormalization(a, gain, b, mean, variance)
    [relu] d = Relu(c)
    [one] e = Conv<pads = [1, 1, 1, 1]>(d, shared)
    [two] f = Conv<pads = [1, 1, 1, 1]>(e, shared)
    [skip] g = Add(f, d)
    [pool] h = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(g)
    [flat] i = Flatten(h)
    [dense] y = Gemm<transB = 1, alpha = 0.5>(i, m, offset)
}"""
SHAPES = {"w": [3, 2, 3, 3], "shared": [3, 3, 3, 3], "m": [5, 24], "offset": [5]}
SHAPES |= {name: [3] for name in ["b", "gain", "mean"]}
WEIGHTS = {name: reals(seed, shape, -1, 1) for seed, (name, shape) in enumerate(SHAPES.items())}
WEIGHTS["variance"] = reals(9, [3], 0.5, 2)


@pytest.fixture
def export(onnxkit, tmp_path):
    def export(model, *flags):
        paths = [tmp_path / name for name in ("in.onnx", "out.onnx", "layers.json")]
        paths[0].write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
        onnxkit("quantize", *paths[:2], "--export-layers", paths[2], *flags)
        return json.loads(paths[2].read_text("ascii"))

    return export


def windows(x, kernel, attributes):
    top, left, bottom, right = attributes.get("pads", [0] * 4)
    rows, columns = attributes.get("strides", [1, 1])
    padded = np.pad(x, [(0, 0), (0, 0), (top, bottom), (left, right)])
    return sliding_window_view(padded, kernel, (2, 3))[:, :, ::rows, ::columns]


def conv(attributes, given):
    patches = windows(given["X"], given["W"].shape[2:], attributes)
    return np.einsum("nchwij,fcij->nfhw", patches, given["W"]) + by_channel(given.get("B", 0))


def by_channel(values):
    return np.reshape(values, (-1, 1, 1))


OPERATORS = {
    "Conv": conv,
    "BatchNormalization": lambda _, x: x["X"] * by_channel(x["mul"]) + by_channel(x["add"]),
    "Relu": lambda _, x: np.maximum(x["X"], 0),
    "Add": lambda _, x: x["A"] + x["B"],
    "MaxPool": lambda a, x: windows(x["X"], a["kernel_shape"], a).max((4, 5)),
    "Flatten": lambda _, x: x["input"].reshape(len(x["input"]), -1),
    "Gemm": lambda a, x: x["A"] @ (x["B"].T if a["transB"] else x["B"]) + x["C"],
    "Rescale": lambda _, x: next(iter(x.values())),
}


def compute(document, x):
    """Checks each shape and range on the way."""
    values = {
        each["name"]: np.reshape(each["values"], each["shape"]) for each in document["constants"]
    }
    values[document["inputs"][0]["name"]] = x
    is_nearest = document["scheme"]["rounding"] == "nearest"
    for layer in document["layers"]:
        given = {each.get("role"): values[each["name"]] for each in layer["inputs"]}
        y = OPERATORS[layer["op"]](layer["attributes"], given)
        (output,) = layer["outputs"]
        if layer["op"] == "Rescale" and output["power"] == 2:
            y = y * document["scheme"]["scale"]
        assert layer["peak"][0] <= y.min() <= y.max() <= layer["peak"][1]
        y = (y + layer["rescale"] // 2 * is_nearest) // layer["rescale"]
        if layer["clamp"] is not None:
            y = np.clip(y, -layer["clamp"], layer["clamp"])
        assert output["shape"] == ["n", *y.shape[1:]]
        assert output["range"][0] <= y.min() <= y.max() <= output["range"][1]
        values[output["name"]] = y
    return values[document["outputs"][0]["name"]]


@pytest.mark.parametrize(
    ("scheme", "flags"),
    [
        (DEFAULT, []),
        (Scheme(10, 4, "truncate"), ["--inline"]),
        (DEFAULT, ["--no-rescale=norm"]),
        (DEFAULT, ["--saturate", "--cap=6"]),
    ],
)
def test_a_cnn_is_rebuilt_bit_for_bit(export, tmp_path, scheme, flags):
    document = export(model_of(CNN, **WEIGHTS), "--input-range=-2:2", *scheme.flags, *flags)
    x = scheme.constant(reals(0, [3, 2, 9, 9])).astype(np.int64)
    (expected,) = session_of(onnx.load(tmp_path / "out.onnx")).run(None, {"x": x})
    np.testing.assert_array_equal(compute(document, x), expected, strict=True)


def test_the_header_and_the_ports(export):
    document = export(model_of(CNN, **WEIGHTS), "--input-range=-2:2")
    assert (document["format"], document["version"]) == ("onnxkit.fixed.layers", 1)
    assert document["scheme"]["scale"] == 2**18
    assert document["proven"]
    assert document["assumptions"]["input_ranges"] == [{"name": "x", "range": [-2, 2]}]
    (x,) = document["inputs"]
    assert (x["dtype"], x["shape"], x["power"]) == ("int64", ["n", 2, 9, 9], 1)
    assert [each["power"] for each in document["layers"][0]["inputs"]] == [1, 1, 2]
    assert document["layers"][0]["inputs"][0]["bits"] == 21


def test_shared_weights_come_once_and_the_bytes_repeat(export, tmp_path):
    names = [each["name"] for each in export(model_of(CNN, **WEIGHTS))["constants"]]
    assert names.count("shared") == 1
    assert sorted(names) == sorted(
        each.name for each in onnx.load(tmp_path / "out.onnx").graph.initializer
    )
    first = (tmp_path / "layers.json").read_bytes()
    export(model_of(CNN, **WEIGHTS))
    assert (tmp_path / "layers.json").read_bytes() == first


def test_weights_of_several_pieces_and_past_2_to_the_53(export):
    w = (reals(0, [70_001]).astype(np.float64) + 1e-9) * 2**40
    document = export(model_of("(double[1] x) => (double[70001] y) { y = Add(x, w) }", w=w))
    assert document["constants"][0]["values"] == [round(each * 2**18) for each in w.tolist()]
    assert document["layers"][0]["verdict"] == "unknown"


def test_constants_that_are_no_reals_and_one_that_is_an_output(export):
    model = model_of(
        """(float[3] x) => (float[2] y, float[1] k) {
            g = Gather(x, picks)  y = Where(mask, g, k) }""",
        picks=np.int32([2, -3]),
        mask=[True, False],
        k=np.float32([0.5]),
    )
    document = export(model)
    found = {each["name"]: (each["dtype"], each["values"]) for each in document["constants"]}
    assert (found["picks"], found["mask"]) == (("int32", [2, -3]), ("bool", [1, 0]))
    made = {output["name"] for layer in document["layers"] for output in layer["outputs"]}
    assert all(each["name"] in made | set(found) for each in document["outputs"])


def test_arguments_keep_their_order_their_repeats_and_their_constants(export):
    text = """(float[2] a, float[3] b) => (float[1] y) {
        c = Concat<axis = 0>(b, a, b)  y = ReduceSum(c, axes) }"""
    concat, total = export(model_of(text, opset=13, axes=np.int64([-1])))["layers"]
    assert [concat["inputs"][each["input"]]["name"] for each in concat["arguments"]] == [*"bab"]
    axes = {"dtype": "int64", "shape": [1], "values": [-1]}
    assert total["arguments"][1] == {"role": "axes", "input": None, "constant": axes}
    assert total["opset"] == 13


def test_any_name_survives(export):
    name = 'a"\\\n\x1b\xe9\u202e\U0001f600'
    model = model_of("(float[1] x) => (float[1] y) { y = Neg(x) }")
    model.graph.node[0].name = name + "???"
    (layer,) = export(model.SerializeToString().replace(b"???", b"\xff\xc3("))["layers"]
    assert layer["name"].encode(errors="surrogateescape") == name.encode() + b"\xff\xc3("

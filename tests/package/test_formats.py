"""The four formats against the onnx package's own. `pytest -s` prints the counts."""

import collections
import io
import random

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import onnxkit as ir
from onnxkit.serde import SerdeError

FORMATS = ["protobuf", "onnxtxt", "json", "textproto"]
BY_FIELD = ["json", "textproto"]

pytestmark = pytest.mark.filterwarnings("ignore:The onnxtxt format is experimental")


def their_text(proto, name):
    return onnx.serialization.registry.get(name).serialize_proto(proto)


def they_read(text, name, kind=onnx.ModelProto):
    return onnx.serialization.registry.get(name).deserialize_proto(text, kind())


def our_text(item, name):
    file = io.BytesIO()
    ir.save_message(item, file, name)
    return file.getvalue()


def we_read(text, name, kind=onnx.ModelProto):
    return ir.load_message(io.BytesIO(text), kind.__name__, name)


def wire(item):
    return our_text(item, "protobuf")


def small_model():
    model = onnx.parser.parse_model(
        '<ir_version: 10, opset_import: ["": 21]> g (float[N, 300] x) => (float[N, 300] y)'
        "{ t = Add(x, w) y = LeakyRelu<alpha = 0.1>(t) }"
    )
    model.graph.initializer.append(numpy_helper.from_array(np.arange(300, dtype="f4"), "w"))
    return model


@pytest.mark.parametrize("name", FORMATS)
def test_each_reads_what_the_other_writes(name, operator_models):
    counts = collections.Counter()
    for title, proto in operator_models.items():
        try:
            text = their_text(proto, name)
            theirs = they_read(text, name)
        except (onnx.parser.ParseError, UnicodeError):
            counts["onnx cannot read its own"] += 1
            continue
        assert wire(we_read(text, name)) == wire(ir.from_proto(theirs)), title
        model = ir.from_proto(proto)
        text = our_text(model, name)
        read = wire(ir.from_proto(they_read(text, name)))
        assert read == wire(we_read(text, name)), title
        # The text syntax has no notes, and does not say how a tensor's elements were stored.
        assert name == "onnxtxt" or read == proto.SerializeToString(), title
        counts["both ways"] += 1
    print(name, dict(counts))
    assert counts["both ways"] > 0.9 * len(operator_models)


def test_every_extension_of_onnx(tmp_path):
    for name in FORMATS:
        for extension in onnx.serialization.registry.get(name).file_extensions:
            path = tmp_path / f"m{extension}"
            ir.save(ir.from_proto(small_model()), path)
            assert onnx.load(path).graph.node[1].op_type == "LeakyRelu"
            onnx.save(small_model(), path)
            assert ir.load(path).graph.initializers["w"].const_value.numpy()[299] == 299


@pytest.mark.parametrize("name", BY_FIELD)
def test_external_data(name, tmp_path):
    ir.save(ir.from_proto(small_model()), tmp_path / "m", name, external_data="m.data")
    assert (tmp_path / "m.data").stat().st_size == 1200
    assert numpy_helper.to_array(onnx.load(tmp_path / "m", name).graph.initializer[0])[7] == 7
    assert ir.load(tmp_path / "m", name).graph.initializers["w"].const_value.numpy()[7] == 7


@pytest.mark.parametrize("name", BY_FIELD)
def test_single_messages(name):
    graph = small_model().graph
    indices = numpy_helper.from_array(np.array([1]))
    for proto in (
        graph,
        graph.node[1],
        graph.node[1].attribute[0],
        graph.input[0],
        helper.make_function("d", "f", ["x", "w"], ["y"], graph.node, []),
        helper.make_sparse_tensor(numpy_helper.from_array(np.ones(1), "s"), indices, [3]),
        helper.make_tensor("é\n\x01\"'\\😀", TensorProto.STRING, [2], [b"\xff\x001", b""]),
        helper.make_tensor("i", TensorProto.INT64, [2], [-(2**63), 2**63 - 1]),
        helper.make_tensor("i", TensorProto.INT32, [2], [-(2**31), 2**31 - 1]),
        helper.make_tensor("u", TensorProto.UINT64, [1], [2**64 - 1]),
    ):
        item = we_read(their_text(proto, name), name, type(proto))
        assert they_read(our_text(item, name), name, type(proto)) == proto


@pytest.mark.parametrize("extension", [".pb", ".json", ".textproto"])
@pytest.mark.parametrize("size", [0, 1, 2, 3, 300_001])
def test_tensor_files(extension, size, tmp_path):
    array = np.random.default_rng(0).integers(0, 256, size, np.uint8)
    path = tmp_path / f"t{extension}"
    ir.save_tensor(ir.tensor(array, name="t"), path)
    assert onnx.load_tensor(path) == numpy_helper.from_array(array, "t")
    onnx.save_tensor(numpy_helper.from_array(array), path)
    np.testing.assert_array_equal(ir.load_tensor(path).numpy(), array)


@pytest.mark.parametrize("name", BY_FIELD)
@pytest.mark.parametrize(("dtype", "field"), [("f4", "float_data"), ("f8", "double_data")])
def test_floats_keep_their_bits(name, dtype, field):
    values = np.frombuffer(np.random.default_rng(0).bytes(16_000), dtype)
    limits = np.finfo(dtype)
    # Read through a double, the shortest form of the first of these gives the second.
    twice_rounded = np.array([0x15AE43FD, 0x15AE43FE], "u4").view("f4")
    edges = [-0.0, np.inf, -np.inf, np.nan, limits.max, limits.min, limits.smallest_subnormal]
    values = np.concatenate([values[~np.isnan(values)], np.array(edges, dtype), twice_rounded])
    proto = TensorProto(
        dims=values.shape,
        data_type=helper.np_dtype_to_tensor_dtype(values.dtype),
        **{field: values.tolist()},
    )
    text = our_text(ir.from_proto(proto), name)
    assert they_read(text, name, TensorProto).SerializeToString() == proto.SerializeToString()
    for each in (text, their_text(proto, name)):
        assert we_read(each, name, TensorProto).tobytes() == values.tobytes()


SPELLINGS = [
    ("json", '{"refAttrName": "a", "doc_string": null, "type": 2, "i": "-3"}'),
    ("json", '{"type": "INTS", "ints": [1, "2", 3.0, 4e2, "5e0", 9007199254740993], "g": null}'),
    ("json", '{"type": "6", "floats": ["NaN", "-Infinity", "1.5", 1e-60, -0.0, 2], "ints": []}'),
    ("json", r'{"type": "STRINGS", "strings": ["+/8=", "-_8", "+\/8=", "", "QQ", "QU\nJD"]}'),
    ("json", r'{"type": "INT", "name": "\u00e9\ud83d\ude00\u20ac\b\f\n\r\t\"\\\/€"}'),
    ("textproto", "# note\ntype: INTS; ints: [1, -0x1F, 017], ints: 0 ints: [] # more\nints: 9"),
    ("textproto", "type: 6 floats: [1f, .5, 2., -inf, Infinity, nan, -NaN, 1e99, 1E-3F, 0, inff]"),
    ("textproto", r"""type: STRING s: "a\x41\101\0\a\v" 'b"\'' name: "\u00e9\U0001F600é" """),
    ("textproto", "type: GRAPHS graphs: [{name: 'a'}, <name: 'b'>] graphs <> graphs: {}"),
    ("textproto", "type: TENSOR t { float_data: 1 dims: 3 float_data: [2, 3] data_type: 1 }"),
]


@pytest.mark.parametrize(("name", "text"), SPELLINGS)
def test_spellings_mean_what_they_do_to_protobuf(name, text):
    wanted = ir.from_proto(they_read(text, name, onnx.AttributeProto))
    assert wire(we_read(text.encode(), name, onnx.AttributeProto)) == wire(wanted)


MISTAKES = [
    ("json", '{\n "grap": {}}', "line 2, column 2: ModelProto has no field named 'grap'.*'graph'"),
    ("json", '{"irVersion": 1, "ir_version": 2}', "column 18: 'ir_version' is given twice"),
    ("json", '{"irVersion": 1.5}', "column 15: expected an integer for 'ir_version'"),
    ("json", '{"irVersion": 9223372036854775808}', "out of range"),
    ("json", '{"irVersion": 1,}', "column 17: expected the name of a field"),
    ("json", '{"graph": {"node": [null]}}', "expected '{' for 'node'"),
    ("json", '{"graph": {"initializer": [{"rawData": "A"}]}}', "not base64"),
    ("json", '{"graph": {"initializer": [{"floatData": [1e39]}]}}', "out of range"),
    ("json", r'{"domain": "é\ud800"}', "column 14: .* not a Unicode character"),
    ("json", "{} {}", "column 4: expected the end"),
    ("textproto", "graph {\r\n  nme: 'a' }", "line 2, column 3: GraphProto .* 'nme'"),
    ("textproto", "graph { name: 'a\n' }", "column 15: this string has no closing quote"),
    ("textproto", "graph { >", "column 9: expected the name of a field or '}'"),
    ("textproto", "ir_version: 08", "expected an integer"),
    ("textproto", "graph { node { attribute { type: FLAOT } } }", "no value named 'FLAOT'"),
    ("textproto", "graph { input { type { map_type {} tensor_type {} } } }", "cannot have both"),
]


@pytest.mark.parametrize(("name", "text", "message"), MISTAKES)
def test_a_mistake_is_named_and_placed(name, text, message):
    with pytest.raises(SerdeError, match=message):
        we_read(text.encode(), name)


@pytest.mark.parametrize(
    ("name", "start", "level"),
    [
        ("json", '{"graph":', '{"node":[{"attribute":[{"g":'),
        ("textproto", "graph{", "node{attribute{g{"),
    ],
)
def test_deep_nesting_is_refused(name, start, level):
    with pytest.raises(Exception, match=r"line 1, column \d+: messages are nested more than"):
        we_read((start + level * 100_000).encode(), name)


@pytest.mark.parametrize("name", BY_FIELD)
def test_damaged_text_is_read_or_refused(name):
    text = their_text(small_model(), name)
    rng = random.Random(0)
    refused = 0
    for at in range(0, len(text), 3):
        changed = text[:at] + bytes([rng.choice(b"\\\"'{}[]<>,:#-0x\xff\0")]) + text[at + 1 :]
        for damaged in (text[:at], changed):
            try:
                we_read(damaged, name)
            except SerdeError:
                refused += 1
    assert refused > len(text) / 3


@pytest.mark.parametrize("name", FORMATS[1:])
def test_text_as_windows_saves_it(name):
    text = their_text(small_model(), name)
    windows = text.decode().replace("\n", "\r\n")
    assert wire(we_read(windows.encode("utf-8-sig"), name)) == wire(we_read(text, name))
    for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
        with pytest.raises(SerdeError, match="UTF-16"):
            we_read(windows.encode(encoding), name)


@pytest.mark.parametrize("name", BY_FIELD)
def test_what_a_format_cannot_hold_is_reported(name, caplog):
    proto = small_model()
    proto.graph.MergeFromString(b"\xf8\x07\x01")
    proto.graph.node[1].attribute[0].MergeFromString(b"\x15\x01\x00\xc0\x7f")
    they_read(our_text(ir.from_proto(proto), name), name)
    assert "unknown fields, so those of GraphProto" in caplog.text
    assert "payload of a NaN" in caplog.text


def test_names_that_are_not_utf8(tmp_path, caplog):
    model = ir.from_proto(small_model())
    model.graph.name = "a\udcff"
    with pytest.raises(SerdeError, match="not UTF-8"):
        ir.save(model, tmp_path / "m.json")
    assert not list(tmp_path.iterdir())
    ir.save(model, tmp_path / "m.textproto")
    assert "not UTF-8" in caplog.text
    assert ir.load(tmp_path / "m.textproto").graph.name == "a\udcff"

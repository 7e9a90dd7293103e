"""The text syntax, against the parser and the printer of the onnx package."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

TRAP_CASES = sorted((Path(__file__).parents[1] / "traps/cases").glob("*.onnxtxt"))
HEADER = '<ir_version: 10, opset_import: ["" : 18, "local" : 1]>\n'

# Corners of the grammar, each of which onnx's parser takes.
SAMPLES = {
    "no_header": "g => () {}",
    "header": """<ir_version: 0, ir_version: 9, opset_import: [], opset_import: ["ai.onnx" : 17],
        producer_name: "", producer_version: "1", domain: "d", model_version: 0,
        doc_string: "two\nlines \\"\\\\ \\n é", metadata_props: ["" : "", "k" : "v"]>
        "" () => () <> {}""",
    "types": HEADER
    + """g (float a, float[] b, undefined[N,"a b",?,-1,nan,""] c, seq() d, optional(seq(bool[0])) e,
           map(string, float[1]) f, map(undefined,) g, sparse_tensor(int8[2]) h, opaque() i,
           opaque(x.y) j, opaque(x . y,) k, opaque("a-b", "c") l, untyped, "float", int64 seq)
           => (float[1] a, untyped) <float[2] nowhere> {}""",
    "operands": HEADER
    + """g (a) => (c) {
           [] b, = F(a,)  ["n 1"] , c = local.x."y z".G:"o 1"(,a,,b)
           = H()  "" = "my-ops"."a.b"("")  nan, float, seq = I(c)  d = J(nan, float, seq) }""",
    "attributes": HEADER
    + """g () => () { = F <a = -0, b = -0.0, c: float = -0, d = 1., e = 1E+5, f = Infinity,
           g = -nan, h = 1e-50, i = 1e-45, j = [1.5, 2, -inf], k: floats = [1],
           l: int = [1, 2], m: ints = [],
           n: strings = [], o: floats = [], p: graphs = [], q: sparse_tensors = [], r = "",
           s = ["", "#"], t = float, u = seq(int64[2]), v = float {1}, w = int8[1] n = {-1},
           x = float[0] = {}, "y z" = -9223372036854775808, zero = 0, big = 3.4028235e38> ()
           = G () <body = b (int64 i) => (i) <float w = {1}> { = H <g = c => () {}> () }> }""",
    "initializers": HEADER
    + """g (float[2] a = {1, -0}, float[N] b) => () <float[1] b = {16777217}, float[0] c =,
           double[3] d = {0.1, 5e-324, nan}, uint64 e = {18446744073709551615},
           uint32 f = {4294967295}, int4[3] g = {247, 8}, uint2[5] h = {255, 1}, bool[2] i = {0, 1},
           float6e2m3[3] j = {1, 63, 0}, complex128 k = {1, 2}, bfloat16 l = {65535},
           string[2] m = {"", "\\""}, string[0] n = {}, float[1] b> {}""",
    "functions": HEADER
    + """g () => () {}
         <domain: "local", overload: "o", doc_string: "d", opset_import: ["" : 18]>
         F <a, b: int = 1, "c d", e = [0.5], t = float {1}> (float[N] x, seq, y) => (int64 z, map)
         <float y, float[1] w> { w, z, map = G <p: ints = @a, q = @"c d"> (x, seq, y) }
         <domain: "local"> Empty () => () <> {}""",
}
TEXTS = SAMPLES | {path.stem: path.read_text() for path in TRAP_CASES}


def convert(onnxkit, content, source, target):
    source.write_bytes(content)
    done = onnxkit("convert", source, target)
    return target.read_bytes(), done.stderr


def our_parse(onnxkit, text, folder):
    content, _ = convert(onnxkit, text.encode(), folder / "in.onnxtxt", folder / "out.onnx")
    return onnx.load_model_from_string(content)


def our_print(onnxkit, model, folder):
    """The text, and what the program told the user."""
    content = model.SerializeToString()
    text, messages = convert(onnxkit, content, folder / "in.onnx", folder / "out.onnxtxt")
    return text.decode(), messages


def normalize(message):
    """Clears what text does not record: where a tensor's bytes are, and which defaults are set."""
    if isinstance(message, TensorProto) and message.data_type != TensorProto.STRING:
        message.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(message), message.name))
    for field, value in message.ListFields():
        if field.message_type:
            for child in [value] if hasattr(value, "ListFields") else value:
                normalize(child)
        elif value == "" and not field.containing_oneof:
            message.ClearField(field.name)


def meaning(model):
    copy = onnx.load_model_from_string(model.SerializeToString())
    normalize(copy)
    return copy.SerializeToString()


def for_each_model(cases, folder, check):
    """The names of the cases that `check(model, folder)` fails."""

    def passes(numbered):
        number, case = numbered
        own_folder = folder / str(number)
        own_folder.mkdir()
        return check(case.model, own_folder)

    assert len(cases) > 1000
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(passes, enumerate(cases)))
    return [case.name for case, passed in zip(cases, results, strict=True) if not passed]


def test_the_trap_cases_are_found():
    assert len(TRAP_CASES) > 30


@pytest.mark.parametrize("name", TEXTS)
def test_text_gives_the_message_that_onnx_gives(onnxkit, tmp_path, name):
    ours, theirs = our_parse(onnxkit, TEXTS[name], tmp_path), onnx.parser.parse_model(TEXTS[name])
    assert str(ours) == str(theirs)
    assert ours.SerializeToString() == theirs.SerializeToString()


@pytest.mark.parametrize("name", TEXTS)
def test_onnx_reads_our_text_as_the_same_message(onnxkit, tmp_path, name):
    model = onnx.parser.parse_model(TEXTS[name])
    text, messages = our_print(onnxkit, model, tmp_path)
    assert "cannot hold" not in messages
    assert str(onnx.parser.parse_model(text)) == str(model)


def test_onnx_reads_our_text_of_every_operator_case(onnxkit, operator_cases, tmp_path):
    def check(model, folder):
        text, _ = our_print(onnxkit, model, folder)
        return meaning(onnx.parser.parse_model(text)) == meaning(model)

    assert for_each_model(operator_cases, tmp_path, check) == []


def test_we_read_the_text_of_onnx_for_every_operator_case(onnxkit, operator_cases, tmp_path):
    def check(model, folder):
        text = onnx.printer.to_text(model)
        theirs = onnx.parser.parse_model(text)
        return our_parse(onnxkit, text, folder).SerializeToString() == theirs.SerializeToString()

    assert for_each_model(operator_cases, tmp_path, check) == []


def model_with(nodes=(), initializers=()):
    return helper.make_model(helper.make_graph(nodes, "g", [], [], initializers))


def test_onnx_reads_raw_data_of_every_element_type(onnxkit, tmp_path):
    tensors = []
    for name, number in TensorProto.DataType.items():
        if name not in ("UNDEFINED", "STRING"):
            values = np.array([1, 4, 0, 2, -1, 3, -2] * 3).reshape(3, 7)
            values = np.abs(values) if name.startswith("U") or name == "FLOAT8E8M0" else values
            array = values.astype(helper.tensor_dtype_to_np_dtype(number))
            tensors.append(numpy_helper.from_array(array, name))
    model = model_with(initializers=tensors)
    text, _ = our_print(onnxkit, model, tmp_path)
    assert meaning(onnx.parser.parse_model(text)) == meaning(model)
    assert meaning(our_parse(onnxkit, text, tmp_path)) == meaning(model)


@pytest.mark.parametrize("name", ["", "torch-jit-export", "float", "NaN", "inf_loop", "1st"])
def test_a_subgraph_is_renamed_if_onnx_could_not_read_its_name(onnxkit, tmp_path, name):
    node = helper.make_node("F", [], [], body=helper.make_graph([], name, [], []))
    text, messages = our_print(onnxkit, model_with([node]), tmp_path)
    assert "1 renamed" in messages
    assert onnx.parser.parse_model(text).graph.node[0].attribute[0].HasField("g")


def test_lists_that_onnx_drops_are_kept(onnxkit, tmp_path):
    node = helper.make_node(
        "F",
        [],
        [],
        tensors=[helper.make_tensor("t", TensorProto.INT64, [1], [4])] * 2,
        graphs=[helper.make_graph([], "b", [], [])] * 2,
        types=[helper.make_tensor_type_proto(TensorProto.FLOAT, [2])] * 2,
    )
    model = model_with([node])
    for text in (our_print(onnxkit, model, tmp_path)[0], onnx.printer.to_text(model)):
        assert meaning(our_parse(onnxkit, text, tmp_path)) == meaning(model)


def test_onnx_loads_text_with_external_data(onnxkit, tmp_path):
    weights = np.arange(1000, dtype=np.float32)
    model = model_with(initializers=[numpy_helper.from_array(weights, "w")])
    onnx.save(model, tmp_path / "in.onnx", save_as_external_data=True, location="in.data")
    onnxkit("convert", tmp_path / "in.onnx", tmp_path / "out.onnxtxt")
    assert '"location": "out.onnxtxt.data"' in (tmp_path / "out.onnxtxt").read_text()
    onnxkit("convert", tmp_path / "out.onnxtxt", tmp_path / "back.onnx")
    with pytest.warns(UserWarning, match="experimental"):
        from_text = onnx.load(tmp_path / "out.onnxtxt")
    for loaded in (from_text, onnx.load(tmp_path / "back.onnx")):
        np.testing.assert_array_equal(numpy_helper.to_array(loaded.graph.initializer[0]), weights)


def test_a_model_that_text_would_change_is_not_written(onnxkit, tmp_path):
    model = model_with()
    model.training_info.add()
    onnx.save(model, tmp_path / "in.onnx")
    done = onnxkit("convert", tmp_path / "in.onnx", tmp_path / "out.onnxtxt", status=2)
    assert "training info" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.onnx"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"g () => () {\n  y = Relu x\n}", "line 2, column 12: expected '('"),
        (model_with().SerializeToString(), "binary"),
    ],
    ids=["syntax", "binary"],
)
def test_an_error_names_the_file_and_the_cause(onnxkit, tmp_path, content, cause):
    (tmp_path / "bad.onnxtxt").write_bytes(content)
    done = onnxkit("convert", tmp_path / "bad.onnxtxt", tmp_path / "out.onnx", status=2)
    assert "bad.onnxtxt" in done.stderr
    assert cause in done.stderr

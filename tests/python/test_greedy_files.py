"""Archives, text and lists of a megabyte or two cannot demand much memory or time.

The sizes are such that work which grows with their square would pass for a hang.
"""

import io
import re
import resource
import zipfile

import numpy as np
import onnx
import pytest
from onnx import TensorProto

from running import write_model

pytestmark = pytest.mark.release_build  # A sanitizer needs more memory than the cap.

HANG_SECONDS = 60
MANY = 200_000
TOO_LARGE = "limit for a file of its size"


def cap_resources():
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 28, 1 << 28))


@pytest.fixture
def capped(onnxkit, tmp_path):
    def capped(command, status=0):
        done = onnxkit(
            *command.split(),
            status=status,
            cwd=tmp_path,
            preexec_fn=cap_resources,
            timeout=HANG_SECONDS,
        )
        assert not re.search("out of memory|File too large|std::", done.stderr), done.stderr
        return done.stderr

    return capped


@pytest.fixture
def refusal_of_input(capped, tmp_path):
    """Inputs are read and saved before the model is run."""

    def refusal(name, type_text="float[]"):
        write_model(tmp_path / "m.onnx", f"({type_text} x) => (float y) {{ y = local.Missing(x) }}")
        return capped(f"run m.onnx --inputs {name} --save-inputs saved.npz", status=2)

    return refusal


def npy_header(descr, shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        file, {"descr": descr, "shape": shape, "fortran_order": False}
    )
    return file.getvalue()


def marker(kind, count):
    return npy_header([(kind, "<i8")], ()) + count.to_bytes(8, "little")


ARCHIVES = {
    "short strings": (lambda: {"x": npy_header("|S1", (1 << 24,)) + bytes(1 << 24)}, TOO_LARGE),
    "members that add up": (
        lambda: {f"x{i}": npy_header("<U0", (1 << 20,)) for i in range(100)},
        TOO_LARGE,
    ),
    "a false size": (lambda: {"x": npy_header("<f4", (1 << 40,))}, "truncated"),
    "a long sequence": (lambda: {"x": marker("sequence", 1 << 60)}, "'x[0]' is missing"),
    "deep sequences": (
        lambda: {"x" + "[0]" * i: marker("sequence", int(i < 500)) for i in range(501)},
        "nested more than 128 deep",
    ),
}


@pytest.mark.parametrize("kind", ARCHIVES)
def test_an_archive_that_expands(refusal_of_input, tmp_path, kind):
    members, message = ARCHIVES[kind]
    with zipfile.ZipFile(tmp_path / "x.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members().items():
            archive.writestr(f"{name}.npy", content)
    assert message in refusal_of_input("x.npz")


def test_a_sequence_whose_tensors_all_cite_one_file(refusal_of_input, tmp_path):
    (tmp_path / "data").write_bytes(bytes(1 << 20))
    sequence = onnx.SequenceProto(name="x", elem_type=onnx.SequenceProto.TENSOR)
    for i in range(5000):
        tensor = sequence.tensor_values.add(data_type=TensorProto.FLOAT, dims=[1 << 18])
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="./" * (i % 50) + "data")
    (tmp_path / "x.pb").write_bytes(sequence.SerializeToString())
    assert "the limit for data files" in refusal_of_input("x.pb", "seq(float[])")


def test_one_long_string_among_many(refusal_of_input, tmp_path):
    strings = [b"a" * MANY] + [b""] * MANY
    tensor = TensorProto(data_type=TensorProto.STRING, dims=[len(strings)], string_data=strings)
    onnx.save_tensor(tensor, tmp_path / "x.pb")
    assert "would pad" in refusal_of_input("x.pb", "string[]")


def in_json(graph):
    return '{"irVersion": 10, "opsetImport": [{"version": 18}], "graph": {' + graph + "}}"


def in_textproto(graph):
    return "ir_version: 10 opset_import {version: 18} graph {" + graph + "}"


DEEP = "nested more than"
# The text, and the refusal if there is one.
TEXTS = {
    "nodes.json": (in_json('"node": [' + "{}," * MANY + "{}]"), None),
    "nodes.textproto": (in_textproto("node {}" * MANY), None),
    "escapes.json": (in_json('"name": "' + r"\u0041" * MANY + '"'), None),
    "pieces.textproto": (in_textproto("name: " + "'a' #\n" * MANY), None),
    "deep.json": (in_json('"node": [{"attribute": [{"g": {' * 10_000), DEEP),
    "deep.textproto": (in_textproto("node { attribute { g {" * 10_000), DEEP),
    "deep.onnxtxt": ("g (" + "seq(" * MANY, DEEP),
    "exponent.json": (in_json('"initializer": [{"dataType": 1, "dims": [1e15]}]'), "but has 0"),
    "digits.json": ('{"irVersion": ' + "9" * MANY + "}", "too large"),
    "digits.textproto": ("ir_version: " + "9" * MANY, "out of range"),
    "field.json": ('{"' + "a" * MANY + '": 1}', "has no field named"),
}


@pytest.mark.parametrize("name", TEXTS)
def test_text(capped, tmp_path, name):
    text, message = TEXTS[name]
    (tmp_path / name).write_text(text)
    found = capped(f"convert {name} out.onnx", status=2 if message else 0)
    assert (message or "") in found and len(found) < 1000


@pytest.fixture
def model(tmp_path):
    return onnx.load(write_model(tmp_path / "m.onnx", "(float x) => (float y) { y = Sum(x) }"))


@pytest.mark.parametrize("listing", ["output", "value_info"])
def test_a_long_declaration_that_is_often_repeated(capped, model, tmp_path, listing):
    for _ in range(MANY):
        model.graph.output[0].type.tensor_type.shape.dim.add()
        getattr(model.graph, listing).add(name="y")
    onnx.save(model, tmp_path / "m.onnx")
    capped("convert m.onnx out.onnx")
    assert onnx.load(tmp_path / "out.onnx") == model


def test_a_type_that_keeps_changing_its_kind(capped, model, tmp_path):
    """Protobuf would merge the fields, so they replace a stand-in once the model is encoded."""
    denotation, tensor, sequence = b"\x32\x00", b"\x0a\x00", b"\x22\x00"
    fields = denotation * MANY + (tensor + sequence) * MANY
    entry = model.graph.value_info.add(name="unused")
    entry.type.denotation = "a" * (len(fields) - 4)
    stand_in = entry.type.SerializeToString()
    assert len(stand_in) == len(fields)
    (tmp_path / "m.onnx").write_bytes(model.SerializeToString().replace(stand_in, fields))
    capped("convert m.onnx out.json")
    assert onnx.load(tmp_path / "out.json") == onnx.load(tmp_path / "m.onnx")


def test_renaming_a_value_that_is_often_cited(capped, model, tmp_path):
    annotation = model.graph.quantization_annotation.add(tensor_name="y")
    sharding = model.graph.node[0].device_configurations.add()
    for i in range(MANY):
        annotation.quant_parameter_tensor_names.add(key=str(i), value="x")
        model.graph.node[0].input.append("x")
        sharding.sharding_spec.add()
    onnx.save(model, tmp_path / "m.onnx")
    capped("edit m.onnx out.onnx --rename x=z")
    (annotation,) = onnx.load(tmp_path / "out.onnx").graph.quantization_annotation
    assert {entry.value for entry in annotation.quant_parameter_tensor_names} == {"z"}


def test_renaming_many_values_beside_many_annotations(capped, model, tmp_path):
    count = 20_000
    for i in range(count):
        model.graph.node.add(op_type="Sin", input=[f"a{i - 1}" if i else "x"], output=[f"s{i}"])
        model.graph.node.add(op_type="Identity", input=[f"s{i}"], output=[f"a{i}"])
        model.graph.output.add(name=f"a{i}", type=model.graph.input[0].type)
    for _ in range(MANY):
        model.graph.quantization_annotation.add(tensor_name="x")
    onnx.save(model, tmp_path / "m.onnx")
    capped("optimize m.onnx out.onnx")
    assert "Identity" not in {n.op_type for n in onnx.load(tmp_path / "out.onnx").graph.node[2:]}

"""`convert` loses nothing and adds nothing, as protobuf and the onnx package see it."""

import numpy as np
import onnx
import onnxruntime as ort
import pytest
from onnx import helper, numpy_helper

from random_messages import random_model


@pytest.fixture
def convert(onnxkit, tmp_path):
    def run(data, *options):
        (tmp_path / "out.onnx").unlink(missing_ok=True)
        (tmp_path / "in.onnx").write_bytes(data)
        onnxkit("convert", tmp_path / "in.onnx", tmp_path / "out.onnx", *options)
        return (tmp_path / "out.onnx").read_bytes()

    return run


def test_every_operator_case_comes_back_byte_for_byte(convert, operator_cases):
    assert len(operator_cases) > 1000
    for case in operator_cases:
        data = case.model.SerializeToString()
        assert convert(data) == data, case.name


def test_random_messages_come_back_equal(convert):
    for seed in range(400):
        model = random_model(seed)
        assert onnx.load_from_string(convert(model.SerializeToString())) == model, seed


def test_random_messages_reach_every_field():
    """So that a field which a later ONNX adds is tried too."""
    seen, known = set(), set()

    def walk(message):
        known.update(field.full_name for field in message.DESCRIPTOR.fields)
        for field, value in message.ListFields():
            seen.add(field.full_name)
            if field.message_type:
                for child in value if field.is_repeated else [value]:
                    walk(child)

    for seed in range(100):
        walk(random_model(seed))
    assert known - seen == {"onnx.TensorProto.external_data"}


def test_bytes_that_are_not_utf8_are_kept(convert):
    model = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["" : 18], doc_string: "QQQ">
        QQQ (float[QQQ] QQQ) => (float[QQQ] y) { [QQQ] y = QQQ.QQQ <QQQ = "QQQ"> (QQQ) }""")
    data = model.SerializeToString().replace(b"QQQ", b"\xff\x00\xc3")
    assert convert(data) == data


def test_an_element_type_from_a_newer_onnx_is_kept(convert):
    tensors = [
        onnx.TensorProto(name="raw", data_type=99, dims=[7], raw_data=b"xyz"),
        onnx.TensorProto(name="typed", data_type=99, dims=[7], int32_data=[1, 2]),
    ]
    model = helper.make_model(helper.make_graph([], "g", [], [], tensors))
    assert onnx.load_from_string(convert(model.SerializeToString())) == model


@pytest.mark.parametrize("name", onnx.TensorProto.DataType.keys()[1:])
def test_typed_fields_move_to_a_data_file_with_their_values(convert, tmp_path, name):
    dtype = onnx.TensorProto.DataType.Value(name)
    values = np.resize([1, 0, 1, 2, 4], 301)
    if name == "STRING":
        values = values.astype(str)
    elif name.startswith("INT"):
        values = -values
    values = values.astype(helper.tensor_dtype_to_np_dtype(dtype))
    tensor = helper.make_tensor("w", dtype, [301], values)
    model = helper.make_model(helper.make_graph([], "g", [], [], [tensor]))

    convert(model.SerializeToString(), "--external-data", "always", "--size-threshold", 0)
    assert (tmp_path / "out.onnx.data").exists() == (name != "STRING")
    moved = numpy_helper.to_array(onnx.load(tmp_path / "out.onnx").graph.initializer[0])
    expected = numpy_helper.to_array(tensor)
    assert moved.dtype == expected.dtype
    assert list(map(repr, moved)) == list(map(repr, expected))


@pytest.mark.parametrize("one_data_file", [True, False])
def test_external_data_of_the_onnx_package_runs_after_convert(onnxkit, tmp_path, one_data_file):
    model = onnx.parser.parse_model("""<ir_version: 10, opset_import: ["" : 18, "f" : 1]>
        g (bool c) => (float[2] y) <float[2] a = {1, 2}> {
          y = If (c) <then_branch = t () => (float[2] r) <float[2] b = {10, 20}> {
                        k = Constant <value = float[2] k {100, 200}> ()
                        r = Sum (a, b, k) },
                      else_branch = e () => (float[2] s) { s = f.F () }> }
        <domain: "f", opset_import: ["" : 18]>
        F () => (o) { o = Constant <value = float[2] o {-1, -2}> () }""")
    branch = model.graph.node[0].attribute[0].g
    for tensor in (
        model.graph.initializer[0],
        branch.initializer[0],
        branch.node[0].attribute[0].t,
        model.functions[0].node[0].attribute[0].t,
    ):
        tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor), tensor.name))
    source, target = tmp_path / "in" / "m.onnx", tmp_path / "out put" / "模型.onnx"
    source.parent.mkdir()
    target.parent.mkdir()
    onnx.save(
        model,
        source,
        save_as_external_data=True,
        size_threshold=0,
        convert_attribute=True,
        all_tensors_to_one_file=one_data_file,
    )

    done = onnxkit("convert", source, target)
    assert "模型.onnx.data" in done.stdout + done.stderr
    assert onnx.load(target) == onnx.load(source)
    onnx.checker.check_model(target)
    session = ort.InferenceSession(target, providers=["CPUExecutionProvider"])
    assert session.run(None, {"c": np.array(True)})[0].tolist() == [111, 222]
    assert session.run(None, {"c": np.array(False)})[0].tolist() == [-1, -2]

"""`edit`, `extract` and `merge` keep the metadata of fixed-point models true."""

import onnx
import pytest


@pytest.fixture
def quantized(onnxkit, tmp_path):
    def make(name, *options):
        model = onnx.parser.parse_model(
            '<ir_version: 8, opset_import: ["": 18]>'
            "g (float[1,2] x, float[1,2] m) => (float[1,2] y, float[1,2] z)"
            "{ a = Add(x, m) y = Softmax(a) b = Neg(x) z = Relu(b) }"
        )
        path = tmp_path / name
        onnx.save(model, path)
        onnxkit("quantize", path, path, *options)
        return path

    return make


def ports(path):
    onnx.checker.check_model(path, full_check=True)
    keys = {entry.key.removeprefix("onnxkit.fixed.") for entry in onnx.load(path).metadata_props}
    return {key for key in keys if key.startswith(("input.", "output.", "mask."))}


def test_entries_follow_an_edit(onnxkit, quantized):
    path = quantized("a.onnx")
    assert ports(path) == {"input.x", "input.m", "mask.m", "output.y", "output.z"}
    onnxkit("edit", path, path, "--rename", "x=m", "--rename", "m=x", "--drop-output", "z")
    assert ports(path) == {"input.x", "input.m", "mask.x", "output.y"}
    assert "plain integers" in onnxkit("edit", path, path, "--add-output", "a").stderr


def test_entries_follow_a_cut_and_a_merge(onnxkit, quantized, tmp_path):
    path, part = quantized("a.onnx"), tmp_path / "part.onnx"
    onnxkit("extract", path, part, "--outputs", "z")
    assert ports(part) == {"input.x", "output.z"}
    onnxkit("merge", part, path, path, "--connect", "z=x")
    assert ports(path) - {"output.z", "output.z_1"} == {"input.x", "input.m", "mask.m", "output.y"}
    outputs = {f"output.{value.name}" for value in onnx.load(path).graph.output}
    assert {key for key in ports(path) if key.startswith("output.")} == outputs


def test_two_scales_are_not_merged(onnxkit, quantized, tmp_path):
    first, second = quantized("a.onnx"), quantized("b.onnx", "--scale-exponent", "12")
    done = onnxkit("merge", first, second, tmp_path / "out.onnx", "--connect", "z=x", status=2)
    assert "differ in their scale, '262144' and '4096'" in done.stderr

"""Weights in safetensors files and in shards, and arrays in safetensors files."""

import json
import struct

import numpy as np
import onnx
import onnxruntime
import pytest
import safetensors
import safetensors.numpy
from onnx import TensorProto, helper, numpy_helper

from samples import SIDE, WEIGHT_BYTES, matmul_model, save, snapshot

# ONNX's name for each type of safetensors, and its bits.
TYPES = {
    "BOOL": ("BOOL", 8),
    **{f"I{bits}": (f"INT{bits}", bits) for bits in (8, 16, 32, 64)},
    **{f"U{bits}": (f"UINT{bits}", bits) for bits in (8, 16, 32, 64)},
    "F4": ("FLOAT4E2M1", 4),
    "F6_E2M3": ("FLOAT6E2M3", 6),
    "F6_E3M2": ("FLOAT6E3M2", 6),
    "F8_E4M3": ("FLOAT8E4M3FN", 8),
    "F8_E4M3FNUZ": ("FLOAT8E4M3FNUZ", 8),
    "F8_E5M2": ("FLOAT8E5M2", 8),
    "F8_E5M2FNUZ": ("FLOAT8E5M2FNUZ", 8),
    "F8_E8M0": ("FLOAT8E8M0", 8),
    "BF16": ("BFLOAT16", 16),
    "F16": ("FLOAT16", 16),
    "F32": ("FLOAT", 32),
    "F64": ("DOUBLE", 64),
    "C64": ("COMPLEX64", 64),
}


def raw_tensor(name, kind, bits, dims):
    data = np.random.default_rng(list(name.encode())).bytes(-(-int(np.prod(dims)) * bits // 8))
    return TensorProto(name=name, data_type=getattr(TensorProto, kind), dims=dims, raw_data=data)


def holding(tensors, nodes=()):
    return helper.make_model(helper.make_graph(list(nodes), "main", [], [], tensors))


def contents(path):
    return dict(safetensors.deserialize(path.read_bytes()))


def weights(path):
    return {tensor.name: tensor.raw_data for tensor in onnx.load(path).graph.initializer}


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def run(path):
    feeds = {"x": np.eye(SIDE, dtype=np.float32)}
    return onnxruntime.InferenceSession(path).run(None, feeds)[0]


@pytest.fixture
def chain(tmp_path):
    """A model of four products, in m.onnx."""
    model = matmul_model()
    model.graph.node[-1].output[0] = "h0"
    for i in range(3):
        array = np.random.default_rng(i + 1).standard_normal((SIDE, SIDE), np.float32)
        model.graph.initializer.append(numpy_helper.from_array(array, f"w{i}"))
        output = "y" if i == 2 else f"h{i + 1}"
        model.graph.node.append(helper.make_node("MatMul", [f"h{i}", f"w{i}"], [output]))
    return save(model, tmp_path / "m.onnx")


class TestSafetensorsWeights:
    def test_every_type(self, onnxkit, tmp_path):
        own = [raw_tensor(name, *kind, [3, 4]) for name, kind in TYPES.items()]
        odd = [
            raw_tensor("int4", "INT4", 4, [3, 3]),
            raw_tensor("uint2", "UINT2", 2, [9]),
            raw_tensor("float4", "FLOAT4E2M1", 4, [3, 3]),
            raw_tensor("float6", "FLOAT6E2M3", 6, [3]),
            raw_tensor("scalar", "FLOAT", 32, []),
        ]
        inline = [
            raw_tensor("complex128", "COMPLEX128", 128, [4]),
            raw_tensor("empty", "FLOAT", 32, [0, 2]),
            helper.make_tensor("strings", TensorProto.STRING, [1], [b"a"]),
        ]
        source, out = save(holding(own + odd + inline), tmp_path / "in.onnx"), tmp_path / "m.onnx"
        onnxkit("convert", source, out, "--safetensors", "--size-threshold", 0)
        found = contents(tmp_path / "m.safetensors")
        assert {name: (each["dtype"], each["shape"]) for name, each in found.items()} == {
            **{name: (name, [3, 4]) for name in TYPES},
            "int4": ("U8", [5]),
            "uint2": ("U8", [3]),
            "float4": ("F4", [10]),
            "float6": ("U8", [3]),
            "scalar": ("F32", []),
        }
        assert all(found[tensor.name]["data"] == tensor.raw_data for tensor in own + odd)
        assert weights(out) == weights(source)
        for tensor in onnx.load(out, load_external_data=False).graph.initializer[: len(own)]:
            offset = next(int(e.value) for e in tensor.external_data if e.key == "offset")
            assert offset % max(TYPES[tensor.name][1] // 8, 1) == 0

    def test_awkward_names(self, onnxkit, tmp_path):
        given = ["w", "w_1", "__metadata__", 'a"\\\n\u00e9', "NOT-UTF-8"]
        tensors = [raw_tensor(name, "FLOAT", 32, [300]) for name in given]
        extra = [raw_tensor(str(i), "FLOAT", 32, [300]) for i in range(4)]
        for tensor, name in zip(extra, ["w", "w", "", ""], strict=True):
            tensor.name = name
        branch = helper.make_graph([], "branch", [], [], extra[:1])
        nodes = [helper.make_node("If", [], ["o"], then_branch=branch)]
        nodes += [helper.make_node("Constant", [], [f"c{i}"], value=extra[i]) for i in (1, 2, 3)]
        source = tmp_path / "in.onnx"
        content = holding(tensors, nodes).SerializeToString()
        source.write_bytes(content.replace(b"NOT-UTF-8", b"NOT\xffUTF-8"))
        onnxkit("convert", source, tmp_path / "m.onnx", "--data-name", "w.safetensors")
        found = {name: bytes(e["data"]) for name, e in contents(tmp_path / "w.safetensors").items()}
        assert sorted(found.values()) == sorted(tensor.raw_data for tensor in tensors + extra)
        assert all(found[tensors[i].name] == tensors[i].raw_data for i in (0, 1, 3))
        onnxkit("convert", tmp_path / "m.onnx", tmp_path / "back.onnx", "--external-data", "never")
        assert (tmp_path / "back.onnx").read_bytes() == source.read_bytes()

    def test_shared_bytes_are_written_once(self, onnxkit, chain, tmp_path):
        onnxkit("convert", chain, chain, "--external-data", "always")
        model = onnx.load(chain, load_external_data=False)
        first, second = model.graph.initializer[:2]
        del second.external_data[:]
        second.external_data.extend(first.external_data)
        expected = run(save(model, chain))
        onnxkit("convert", chain, chain, "--safetensors")
        assert sorted(contents(tmp_path / "m.safetensors")) == ["w", "w1", "w2"]
        np.testing.assert_array_equal(run(chain), expected)

    def test_shards_have_an_index(self, onnxkit, chain, tmp_path):
        out = tmp_path / "m.fp32.onnx"
        onnxkit("convert", chain, out, "--safetensors", "--shard-size", 2 * WEIGHT_BYTES)
        index = json.loads((tmp_path / "m.fp32.safetensors.index.json").read_text())
        assert index["metadata"] == {"total_size": 4 * WEIGHT_BYTES}
        assert set(index["weight_map"].values()) == {
            f"m.fp32-0000{i}-of-00002.safetensors" for i in (1, 2)
        }
        assert weights(chain) == {
            name: safetensors.numpy.load_file(tmp_path / file)[name].tobytes()
            for name, file in index["weight_map"].items()
        }
        onnx.checker.check_model(out, full_check=True)

    @pytest.mark.parametrize("name", ["m.safetensors", "m.safetensors.index.json"])
    def test_a_checkpoint_is_not_replaced(self, onnxkit, chain, tmp_path, name):
        (tmp_path / name).write_text("precious")
        before = snapshot(tmp_path)
        assert "--data-name" in onnxkit("convert", chain, chain, "--safetensors", status=2).stderr
        assert snapshot(tmp_path) == before

    @pytest.mark.parametrize(
        "options",
        [
            "--safetensors --alignment 64",
            "--safetensors --data-name w.bin",
            "--safetensors --external-data never",
            "--shard-size 1K --external-data never",
            "--shard-size 0",
        ],
    )
    def test_contradictions(self, onnxkit, chain, tmp_path, options):
        onnxkit("convert", chain, tmp_path / "out.onnx", *options.split(), status=2)
        assert names(tmp_path) == ["m.onnx"]


def test_every_layout_in_place(onnxkit, chain, tmp_path):
    original, expected = chain.read_bytes(), run(chain)
    used = set()
    for options, count in [
        ("--shard-size 16K", 4),
        ("--shard-size 16K", 4),
        ("--shard-size 32K", 2),
        ("", 1),
        ("--safetensors --shard-size 1", 4),
        ("--safetensors --shard-size 16K", 4),
        ("--safetensors --shard-size 48K", 2),
        ("--safetensors", 1),
        ("--safetensors", 1),
        ("--external-data never", 0),
    ]:
        done = onnxkit("convert", chain, chain, *options.split())
        assert (f"and {count - 1} more" in done.stdout) == (count > 1)
        tensors = onnx.load(chain, load_external_data=False).graph.initializer
        before, used = used, {t.external_data[0].value for t in tensors if t.external_data}
        assert len(used) == count
        assert ("no longer uses" in done.stderr) == bool(before - used)
        assert before | used <= set(names(tmp_path))
        index = tmp_path / "m.safetensors.index.json"
        assert index.exists() == ("--safetensors" in options and count > 1)
        if index.exists():
            assert set(json.loads(index.read_text())["weight_map"].values()) == used
        np.testing.assert_array_equal(run(chain), expected)
    assert chain.read_bytes() == original
    assert not [name for name in names(tmp_path) if "onnxkit" in name]


def framed(header, size=8):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + bytes(size)


def entry(begin=0, end=8, **fields):
    return {"dtype": "U8", "shape": [end - begin], "data_offsets": [begin, end]} | fields


class TestSafetensorsArrays:
    def test_inputs_and_outputs(self, onnxkit, tmp_path):
        arrays = {
            "b": np.array([True, False, True]),
            "h": np.arange(3, dtype=np.float16),
            "e": np.zeros((0, 2), np.float32),
            "s": np.array(7, np.int64),
        }
        model = onnx.parser.parse_model("""
            <ir_version: 10, opset_import: ["" : 18]>
            g (bool[3] b, float16[3] h, float[0,2] e, int64 s)
              => (bool[3] B, float16[3] H, float[0,2] E, int64 S) {
              B = Identity (b) H = Identity (h) E = Identity (e) S = Identity (s)
            }""")
        given, out = tmp_path / "in.safetensors", tmp_path / "out.safetensors"
        safetensors.numpy.save_file(arrays, given, metadata={"format": "np"})
        onnxkit("run", save(model, tmp_path / "m.onnx"), "--inputs", given, "--outputs", out)
        found = safetensors.numpy.load_file(out)
        for name, array in arrays.items():
            np.testing.assert_array_equal(found[name.upper()], array, strict=True)

    def test_every_type(self, onnxkit, tmp_path):
        header, data, inputs = {}, b"", []
        for name, kind in TYPES.items():
            tensor = raw_tensor(name, *kind, [3, 4])
            own = b"\1\0" * 6 if name == "BOOL" else tensor.raw_data
            header[name] = entry(len(data), len(data + own), dtype=name, shape=[3, 4])
            data += own
            inputs.append(helper.make_tensor_value_info(name, tensor.data_type, [3, 4]))
        path = save(helper.make_model(helper.make_graph([], "g", inputs, [])), tmp_path / "m.onnx")
        given, out = tmp_path / "in.safetensors", tmp_path / "out.safetensors"
        given.write_bytes(framed(header, 0) + data)
        # The inputs are saved even if the runtime then refuses some of the types.
        onnxkit("run", path, "--inputs", given, "--save-inputs", out, status=(0, 2))
        assert contents(out) == contents(given)

    def test_calibration(self, onnxkit, tmp_path):
        path = save(matmul_model(), tmp_path / "m.onnx")
        arrays = {"x": np.random.default_rng(0).standard_normal((2, SIDE), np.float32)}
        np.savez(tmp_path / "x.npz", **arrays)
        safetensors.numpy.save_file(arrays, tmp_path / "x.safetensors")
        results = set()
        for name in ("x.npz", "x.safetensors"):
            onnxkit("quantize", path, tmp_path / "q.onnx", "--calibration", tmp_path / name)
            results.add((tmp_path / "q.onnx").read_bytes())
        assert len(results) == 1

    def test_strings_are_refused(self, onnxkit, tmp_path):
        model = onnx.parser.parse_model("""<ir_version: 10, opset_import: ["" : 18]>
            g (string[1] x) => (string[1] y) { y = Identity (x) }""")
        path, out = save(model, tmp_path / "m.onnx"), tmp_path / "out.safetensors"
        assert "cannot hold string[1]" in onnxkit("run", path, "--outputs", out, status=2).stderr
        assert not out.exists()

    @pytest.mark.parametrize(
        ("content", "cause"),
        [
            (b"\1\0", "truncated"),
            (b"\xff" * 16, "not a safetensors file"),
            (framed(b"{"), "not JSON"),
            (framed(b'{"\xff":1}'), "not JSON"),
            (framed(b"{} x", 0), "not JSON"),
            (framed(b"{}\0x", 0), "zero byte"),
            (framed(b"[" * 1000), "not a JSON object"),
            (framed({"x": 1}), "is not an object"),
            (framed(b'{"__metadata__":{},"__metadata__":{}}'), "twice"),
            (framed({"__metadata__": {"a": 1}}), "invalid 'a'"),
            (framed({"x": {"dtype": "U8"}}), "lacks"),
            (framed({"x": entry(dtype="U7")}), "unknown type"),
            (framed({"x": entry(shape=[-8])}), "invalid 'shape'"),
            (framed({"x": entry(shape=[8.0])}), "invalid 'shape'"),
            (framed({"x": entry(shape=[[8]])}), "invalid 'shape'"),
            (framed({"x": entry(shape=[2**61 + 1, 8])}), "do not fit"),
            (framed({"x": entry(dtype="F4", shape=[15])}), "do not fit"),
            (framed({"x": entry(data_offsets=[8, 0])}), "invalid 'data_offsets'"),
            (framed({"x": entry(), "y": entry(4, 8)}), "overlaps"),
            (framed({"x": entry(4, 8)}), "gap"),
            (framed({"x": entry()}, 7), "truncated"),
            (framed({"x": entry()}, 9), "no tensor"),
        ],
        ids=lambda value: value if isinstance(value, str) else "",
    )
    def test_bad_files(self, onnxkit, chain, tmp_path, content, cause):
        path = tmp_path / "in.safetensors"
        path.write_bytes(content)
        assert cause in onnxkit("run", chain, "--inputs", path, status=2).stderr

"""The files of `run`, against NumPy and onnx. An Identity model passes them through."""

import io
import random
import zipfile

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from running import write_identity, write_model

RANGE = np.arange(24).reshape(2, 3, 4)
TYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]


@pytest.fixture
def convert(onnxkit, tmp_path):
    """The inputs are saved before ONNX Runtime sees the model, so any type will do."""

    def convert(source, target, type_text="float[]"):
        text = f"({type_text} x) => (float y) {{ y = local.Missing(x) }}"
        model = write_model(tmp_path / "model.onnx", text)
        (tmp_path / target).unlink(missing_ok=True)
        done = onnxkit(
            "run", model, f"--inputs={source}", f"--save-inputs={target}", cwd=tmp_path, status=2
        )
        return tmp_path / target if (tmp_path / target).exists() else done.stderr

    return convert


def npy_bytes(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


@pytest.mark.parametrize("code", TYPES)
def test_numbers_in_every_layout(convert, code, tmp_path):
    wanted = (RANGE % 5 + (1j * RANGE if code[0] == "c" else 0)).astype(code)
    swapped = wanted.astype(wanted.dtype.newbyteorder(">"))
    for version, array in enumerate([wanted, swapped, np.asfortranarray(swapped)], 1):
        (tmp_path / "x.npy").write_bytes(npy_bytes(array, (version, 0)))
        np.testing.assert_array_equal(np.load(convert("x.npy", "y.npy")), wanted, strict=True)


@pytest.mark.parametrize(
    "array",
    [
        np.float32(3),
        np.zeros((2, 0, 3), np.int64),
        np.arange(200_000, dtype=np.int32) ** 2,
        np.asfortranarray(np.arange(60_000.0).reshape(300, 1, 200)),
        np.array([["", "aé"], ["€\0x", "\U0001f600"]], ">U3", order="F"),
        np.array([b"\xff\xfe", b"a"]),
    ],
    ids=lambda array: f"{array.dtype}{array.shape}",
)
@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_archives(convert, array, save, tmp_path):
    save(tmp_path / "x.npz", x=array)
    got = np.load(convert("x.npz", "y.npz"))["x"]
    np.testing.assert_array_equal(got, array)
    assert got.shape == array.shape
    assert zipfile.ZipFile(tmp_path / "y.npz").testzip() is None
    assert convert("y.npz", "z.npz").read_bytes() == (tmp_path / "y.npz").read_bytes()


def test_zip64(convert, tmp_path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 8)
    np.savez_compressed(tmp_path / "x.npz", other=RANGE + 1, x=RANGE)
    assert b"PK\6\6" in (tmp_path / "x.npz").read_bytes()
    np.testing.assert_array_equal(np.load(convert("x=x.npz", "y.npy")), RANGE)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("bfloat16", ml_dtypes.bfloat16),
        ("float8e4m3fn", ml_dtypes.float8_e4m3fn),
        ("int4", ml_dtypes.int4),
        ("uint2", ml_dtypes.uint2),
    ],
)
def test_types_that_numpy_lacks(convert, name, dtype, tmp_path):
    wanted = np.array([0, 1, 2, 3, 1 if name[0] == "u" else -2]).astype(dtype)
    np.save(tmp_path / "x.npy", wanted.view([(name, f"u{wanted.itemsize}")]))
    got = numpy_helper.to_array(onnx.load_tensor(convert("x.npy", "y.pb")))
    np.testing.assert_array_equal(got, wanted, strict=True)
    np.testing.assert_array_equal(np.load(convert("y.pb", "z.npy"))[name].view(dtype), wanted)


def test_a_sequence_goes_through_each_format(onnxkit, tmp_path):
    tensor = helper.make_tensor_type_proto(TensorProto.INT64, None)
    model = write_identity(tmp_path / "model.onnx", helper.make_sequence_type_proto(tensor))
    items = [RANGE, RANGE[0, 0]]
    (tmp_path / "x.pb").write_bytes(numpy_helper.from_list(items, "x").SerializeToString())
    onnxkit("run", model, "--inputs=x.pb", "--outputs=y.npz", cwd=tmp_path)
    archive = np.load(tmp_path / "y.npz")
    assert archive.files == ["y", "y[0]", "y[1]"] and archive["y"]["sequence"] == 2
    onnxkit("run", model, "--inputs=x=y.npz", "--outputs=y.pb", cwd=tmp_path)
    got = numpy_helper.to_list(onnx.SequenceProto.FromString((tmp_path / "y.pb").read_bytes()))
    np.testing.assert_equal(got, items)


def test_maps_and_optionals(convert, tmp_path):
    wanted = {3: np.float32(0.5), -1: np.float32(2)}
    (tmp_path / "x.pb").write_bytes(numpy_helper.from_dict(wanted).SerializeToString())
    archive = np.load(convert("x.pb", "y.npz", "map(int64, float)"))
    assert dict(zip(archive["x[0]"], archive["x[1]"], strict=True)) == wanted
    again = onnx.MapProto.FromString(convert("y.npz", "z.pb", "map(int64, float)").read_bytes())
    assert numpy_helper.to_dict(again) == wanted

    for content in (None, RANGE):
        (tmp_path / "x.pb").write_bytes(numpy_helper.from_optional(content).SerializeToString())
        got = np.load(convert("x.pb", "y.npz", "optional(int64[])"))["x"]
        assert got.dtype.names == ("none",) if content is None else np.array_equal(got, content)

    onnx.save_tensor(numpy_helper.from_array(RANGE), tmp_path / "x.pb")
    assert "does not hold a sequence" in convert("x.pb", "y.npz", "seq(int64[])")


def header_only(descr, shape):
    file = io.BytesIO()
    header = {"descr": descr, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (npy_bytes(np.array([{}])), "never unpickled"),
        (npy_bytes(np.zeros(2, "i4,f4")), "structured type"),
        (npy_bytes(np.zeros(2, "M8[s]")), "no tensor can have"),
        (npy_bytes(RANGE) + b"!", "1 bytes after"),
        (header_only("<f8", (1 << 40,)), "truncated"),
        (header_only("<f8", (1 << 40, 1 << 40)), "too large"),
        (header_only("<U0", (1 << 40,)), "limit for a file of its size"),
        (b"text", "not a .npy file"),
    ],
    ids=range(8),
)
def test_refusals(convert, content, message, tmp_path):
    (tmp_path / "x.npy").write_bytes(content)
    assert message in convert("x.npy", "y.npy")


def test_a_small_archive_cannot_demand_large_memory(convert, tmp_path):
    with zipfile.ZipFile(tmp_path / "x.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        header = header_only("|u1", (1 << 36,))
        archive.writestr("x.npy", header)
        archive.filelist[0].file_size = len(header) + (1 << 36)
    assert "limit for a file of its size" in convert("x.npz", "y.npy")


@pytest.mark.parametrize("save", [np.save, np.savez, np.savez_compressed])
def test_damage(convert, save, tmp_path):
    """An archive has checksums, so it is refused or read right. A .npy file has none."""
    path = tmp_path / ("x.npy" if save is np.save else "x.npz")
    save(path, RANGE)
    whole = path.read_bytes()
    rng = random.Random(0)
    for size in rng.sample(range(len(whole)), 15):
        path.write_bytes(whole[:size])
        assert "cannot read" in convert(path.name, "y.npy")
    for position in rng.sample(range(len(whole)), 60):
        damaged = bytearray(whole)
        damaged[position] ^= rng.randrange(1, 256)
        path.write_bytes(damaged)
        got = convert(path.name, "y.npy")
        if isinstance(got, str):
            assert "cannot read" in got
        else:
            np.testing.assert_array_equal(np.load(got), np.load(path) if save is np.save else RANGE)

"""The tensor classes, against onnx and onnx_ir."""

import copy
import gc
import gzip
import io
import os
import pickle
import tracemalloc
import weakref

import numpy as np
import onnx_ir
import pytest
from onnx import helper, numpy_helper

import onnxkit as ir
from tensor_samples import NUMERIC, onnx_bytes, random_array, same_bits

FLOAT = ir.DataType.FLOAT
KINDS = ["array", "lazy", "proto", "external"]
LARGE = 3_000_001


@pytest.fixture
def make(tmp_path):
    def make(kind, array, library=ir):
        dtype = library.DataType.from_numpy(array.dtype)
        shape = library.Shape(array.shape)
        if kind == "array":
            return library.Tensor(array, name="t")
        if kind == "lazy":
            return library.LazyTensor(lambda: library.Tensor(array), dtype, shape, name="t")
        if kind == "proto":
            return library.TensorProtoTensor(numpy_helper.from_array(array, "t"))
        data = onnx_bytes(array)
        if not (tmp_path / "data").exists():
            (tmp_path / "data").write_bytes(b"abc" + data + b"xyz")
        return library.ExternalTensor(
            "data", 3, len(data), dtype, shape=shape, name="t", base_dir=tmp_path
        )

    return make


def written(tensor):
    file = io.BytesIO()
    tensor.tofile(file)
    return file.getvalue()


@pytest.mark.parametrize("shape", [(), (0, 2), (2,), (7,), (3, 3)], ids=str)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("dtype", NUMERIC, ids=str)
def test_every_type_reads_as_onnx_wrote_it(make, dtype, kind, shape):
    array = random_array(dtype, shape)
    tensor, reference = make(kind, array), make(kind, array, onnx_ir)
    assert same_bits(tensor.numpy(), array) and same_bits(np.asarray(tensor), array)
    assert tensor.tobytes() == written(tensor) == onnx_bytes(array) == reference.tobytes()
    for name in ("dtype", "size", "nbytes", "name"):
        assert getattr(tensor, name) == getattr(reference, name)
    assert tensor.shape == shape
    if kind != "lazy":
        assert repr(tensor) == repr(reference)


@pytest.mark.parametrize("dtype", NUMERIC, ids=str)
def test_typed_fields(dtype):
    array = np.array([1, 0, 1, 1, 1]).astype(dtype.numpy())
    proto = helper.make_tensor("t", dtype, [5], array)
    tensor = ir.from_proto(proto)
    assert same_bits(tensor.numpy(), numpy_helper.to_array(proto))
    assert tensor.tobytes() == onnx_bytes(numpy_helper.to_array(proto))
    assert tensor.raw == proto


@pytest.mark.parametrize("dtype", [each for each in NUMERIC if each.bitwidth < 8], ids=str)
@pytest.mark.parametrize("size", range(9))
def test_packed(dtype, size):
    array = random_array(dtype, (size,))
    packed = np.frombuffer(onnx_bytes(array), np.uint8)
    tensor = ir.PackedTensor(packed, dtype, shape=[size])
    assert same_bits(tensor.numpy(), array)
    assert tensor.numpy_packed() is packed
    assert written(tensor) == ir.to_proto(tensor).raw_data == packed.tobytes()


@pytest.mark.parametrize(
    "build",
    [
        lambda m: m.Tensor([1]),
        lambda m: m.Tensor(np.zeros(1), m.DataType.FLOAT),
        lambda m: m.Tensor(np.zeros(1, np.int8), m.DataType.UINT4),
        lambda m: m.Tensor(np.full(1, 64, np.uint8), m.DataType.FLOAT6E2M3),
        lambda m: m.Tensor(m.Tensor(np.zeros(1))),
        lambda m: m.StringTensor([b"a"]),
        lambda m: m.StringTensor(np.array([b"a"])).tobytes(),
        lambda m: m.StringTensor(np.array([b"a"])).__dlpack__(),
        lambda m: m.PackedTensor(np.zeros(1, np.uint8), m.DataType.INT8, shape=[1]),
        lambda m: m.PackedTensor(np.zeros(1, np.int8), m.DataType.INT4, shape=[1]),
        lambda m: m.PackedTensor(np.zeros(2, np.uint8), m.DataType.INT4, shape=[1]),
        lambda m: m.PackedTensor(np.zeros((1, 1), np.uint8), m.DataType.INT4, shape=[1]),
    ],
)
def test_refusals_are_those_of_onnx_ir(build):
    with pytest.raises((TypeError, ValueError)) as expected:
        build(onnx_ir)
    with pytest.raises(expected.type):
        build(ir)


def test_integers_carry_the_bits_of_other_types():
    assert ir.Tensor(np.array([-1, -8, 7], np.int8), ir.DataType.INT4).tobytes() == b"\x8f\x07"
    assert ir.Tensor(np.array([0x3F80], np.uint16), ir.DataType.BFLOAT16).numpy()[0] == 1


@pytest.mark.parametrize("dtype", [FLOAT, ir.DataType.UINT4, ir.DataType.FLOAT6E2M3], ids=str)
@pytest.mark.parametrize("view", [lambda a: a, lambda a: a.T, lambda a: a[:, ::-1]])
def test_large_arrays_of_any_layout(dtype, view):
    array = view(random_array(dtype, (2, LARGE)))
    assert written(ir.Tensor(array)) == onnx_bytes(np.ascontiguousarray(array))


def test_big_endian_arrays():
    for code in ("f4", "c8", "i8"):
        assert ir.Tensor(np.arange(3).astype(">" + code)).tobytes() == (
            np.arange(3).astype("<" + code).tobytes()
        )


@pytest.mark.parametrize("kind", KINDS)
def test_arrays_cross_without_a_copy(make, kind):
    array = np.arange(1000, dtype=np.float32)
    tensor = make(kind, array)
    first = tensor.numpy()
    for other in (tensor.numpy(), np.asarray(tensor, copy=False), np.from_dlpack(tensor)):
        assert np.shares_memory(first, other) and other.flags.aligned
    assert np.shares_memory(first, array) == (kind in ("array", "lazy"))
    assert not np.shares_memory(first, np.array(tensor))
    with pytest.raises(ValueError, match="copy"):
        np.asarray(tensor, np.float64, copy=False)


def test_what_is_read_from_a_file_goes_with_its_last_array(make):
    tensor = make("external", np.arange(1000))
    array = tensor.numpy()[1:]
    data = weakref.ref(array.base)
    assert not array.flags.writeable
    del array
    assert data() is None


def test_an_array_outlives_its_tensor(make):
    array = make("proto", np.arange(1000, dtype=np.uint8)).numpy()
    gc.collect()
    assert same_bits(array, np.arange(1000, dtype=np.uint8))


def test_a_source_with_only_dlpack():
    array = np.arange(3, dtype=np.float32)

    class Lender:
        shape = (3,)
        __dlpack__ = array.__dlpack__
        __dlpack_device__ = array.__dlpack_device__

    assert np.shares_memory(ir.Tensor(Lender(), FLOAT).numpy(), array)
    with pytest.raises(TypeError, match="cannot hold"):
        ir.Tensor(Lender(), ir.DataType.INT32).tobytes()


class Trickle(io.RawIOBase):
    def __init__(self):
        self.content = bytearray()
        self.largest_offer = 0

    def write(self, data):
        self.largest_offer = max(self.largest_offer, len(data))
        self.content += data[:100_003]
        return min(len(data), 100_003)


@pytest.mark.parametrize("kind", KINDS)
def test_tofile_takes_any_file(make, kind, tmp_path):
    array = np.arange(LARGE, dtype=np.float32)
    tensor, data, path = make(kind, array), array.tobytes(), tmp_path / "out"
    for mode, buffering in [("wb", -1), ("wb", 0), ("ab", -1), ("w+b", -1)]:
        with path.open(mode, buffering) as file:
            file.write(b"<")
            tensor.tofile(file)
            assert file.tell() == len(data) + 1
            file.write(b">")
        assert path.read_bytes() == b"<" + data + b">"
        path.unlink()
    path.write_bytes(b"0123456789")
    with path.open("r+b") as file:
        file.read(2)
        tensor.tofile(file)
    assert path.read_bytes() == b"01" + data
    with gzip.open(path, "wb", compresslevel=0) as file:
        tensor.tofile(file)
    assert gzip.decompress(path.read_bytes()) == data
    tensor.tofile(trickle := Trickle())
    assert trickle.content == data and trickle.largest_offer < len(data) / 2


def test_tofile_copies_little_at_a_time():
    tensor = ir.Tensor(np.broadcast_to(np.float32(1), (3, 10_000_000)))
    tracemalloc.start()
    with open(os.devnull, "wb") as file:  # noqa: PTH123
        tensor.tofile(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < tensor.nbytes / 10


def test_a_subclass_decides_its_bytes():
    class Reversed(ir.Tensor):
        def tobytes(self):
            return super().tobytes()[::-1]

    tensor = Reversed(np.array([1, 2], np.uint8))
    assert written(tensor) == ir.to_proto(tensor).raw_data == b"\2\1"


@pytest.mark.parametrize(("cache", "count"), [(False, 2), (True, 1)])
def test_lazy_tensors_wait(cache, count):
    calls = []
    tensor = ir.LazyTensor(
        lambda: calls.append(1) or ir.Tensor(np.float32(1)), FLOAT, ir.Shape([]), cache=cache
    )
    repr(ir.Value(name="v", const_value=tensor).const_value)
    assert tensor.nbytes == 4 and not calls
    assert tensor.numpy() == 1 and ir.to_proto(tensor).raw_data and len(calls) == count


def test_strings():
    items = [b"a\0", "é".encode(), b"", b"\xff"]
    tensor = ir.StringTensor(items, shape=ir.Shape([2, 2]), name="s")
    reference = onnx_ir.StringTensor(items, shape=onnx_ir.Shape([2, 2]), name="s")
    assert ir.to_proto(tensor) == onnx_ir.to_proto(reference)
    for each in (tensor, ir.from_proto(ir.to_proto(tensor))):
        assert each.numpy().tolist() == reference.numpy().tolist()
        assert (each.string_data(), each.nbytes, repr(each)) == (items, 5, repr(reference))
    assert ir.to_proto(ir.Tensor(np.array(["é"]))).string_data == ["é".encode()]


def test_a_sparse_tensor_reads_as_dense():
    tensor = ir.SparseTensor(np.float32([1, 2]), np.int64([[0, 1], [1, 2]]), [2, 3])
    for each in (tensor, copy.deepcopy(tensor), pickle.loads(pickle.dumps(tensor))):
        assert each.numpy().tolist() == [[0, 1, 0], [0, 0, 2]]
        assert (each.dims, each.values.numpy().tolist()) == ([2, 3], [1, 2])
    with pytest.raises(ValueError, match="indices"):
        ir.SparseTensor(np.float32([1, 2]), np.int64([0]), [2, 3])


@pytest.mark.parametrize("how", [copy.copy, copy.deepcopy, lambda t: pickle.loads(pickle.dumps(t))])
@pytest.mark.parametrize("kind", ["array", "proto", "external"])
def test_copies(make, kind, how):
    tensor = make(kind, np.arange(5))
    tensor.metadata_props["k"] = "v"
    tensor.meta["m"] = [1]
    array = tensor.numpy()
    twin = how(tensor)
    assert (repr(twin), twin.metadata_props, twin.meta["m"]) == (repr(tensor), {"k": "v"}, [1])
    assert same_bits(twin.numpy(), array)
    twin.name = "other"
    assert tensor.name == "t"


def test_an_external_tensor_can_be_moved_and_invalidated(make, tmp_path):
    tensor = make("external", np.uint8([1, 2]))
    twin, old = copy.copy(tensor), tensor.numpy()
    tensor.base_dir = tmp_path / "other"
    with pytest.raises(FileNotFoundError):
        tensor.numpy()
    (tmp_path / "other").mkdir()
    (tmp_path / "other/data").write_bytes(b"...\3\4")
    assert (tensor.numpy().tolist(), twin.numpy().tolist(), old.tolist()) == (
        [3, 4],
        [1, 2],
        [1, 2],
    )
    assert tensor.path == str(tmp_path / "other/data")
    tensor.invalidate()
    tensor.base_dir = tmp_path
    assert not tensor.valid() and twin.valid()
    with pytest.raises(ValueError, match="invalidated"):
        tensor.tobytes()


def test_a_truncated_file_is_an_error(make, tmp_path):
    tensor = make("external", np.arange(100_000))
    array = tensor.numpy()
    os.truncate(tmp_path / "data", 0)
    assert array[-1] == 99_999
    tensor.release()
    for read in (tensor.numpy, tensor.tobytes, lambda: written(tensor)):
        with pytest.raises(OSError, match="changed"):
            read()


def test_display(capsys):
    ir.Tensor(np.array([np.nan, -1e308, 0, 1e308, np.inf])).display()
    assert "Min: -1e+308, Max: 1e+308, NaN count: 1, Inf count: 1" in capsys.readouterr().out
    for dtype in NUMERIC:
        for size in (0, 1):
            ir.Tensor(np.ones(size, dtype.numpy())).display()
            assert ("Histogram" in capsys.readouterr().out) == bool(size)


def test_torch_tensors():
    torch = pytest.importorskip("torch")
    from onnx_ir import tensor_adapters as reference  # noqa: PLC0415
    from torch._subclasses.fake_tensor import FakeTensorMode  # noqa: PLC0415

    from onnxkit import tensor_adapters as adapters  # noqa: PLC0415

    for dtype in NUMERIC:
        try:
            expected = reference.to_torch_dtype(onnx_ir.DataType(dtype))
        except TypeError:
            with pytest.raises(TypeError):
                adapters.to_torch_dtype(dtype)
            continue
        assert adapters.to_torch_dtype(dtype) == expected
        array = random_array(dtype, (3, 3))
        source = torch.from_numpy(array.view(np.uint8)).view(expected)
        tensor = adapters.TorchTensor(source)
        assert tensor.dtype is dtype and np.shares_memory(tensor.numpy(), array)
        assert ir.to_proto(tensor).raw_data == onnx_bytes(array)

    real = adapters.TorchTensor(torch.nn.Parameter(torch.arange(4.0).reshape(2, 2)).T)
    with FakeTensorMode():
        fake = torch.ones(2)
        assert real.tobytes() == np.float32([0, 2, 1, 3]).tobytes()
    for empty in (fake, torch.ones(2, device="meta")):
        value = ir.Value(name="v", const_value=adapters.TorchTensor(empty, name="w"))
        with pytest.raises(TypeError, match=r"'w'.*no data"):
            value.const_value.tobytes()

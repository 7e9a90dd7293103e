"""PyTorch's tensors, and CUDA. Each test skips without what it needs."""

import numpy as np
import pytest

from onnxkit import DataType, runtime
from runtime_samples import CACHE, NEGATE, binding_of, floats, session_of


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def on_cuda():
    try:
        session_of(NEGATE, providers="cuda")
    except runtime.UnavailableError as error:
        pytest.skip(str(error))
    return lambda text, **options: session_of(text, providers="cuda", **options)


def test_torch_types(torch):
    names = "bool uint8 int64 float16 bfloat16 float32 float8_e4m3fn float8_e5m2 complex64"
    for name in names.split():
        dtype = getattr(torch, name)
        assert runtime.torch_type(runtime.ort_type(dtype)) is dtype
        assert runtime.numpy_type(dtype).name == name


@pytest.mark.parametrize("name", ["float16", "bfloat16", "float8e4m3fn", "int64", "bool"])
def test_torch_tensors_are_shared(torch, name):
    binding = binding_of(f"({name}[n] x) => (float[n] y) {{ y = Cast<to = 1>(x) }}")
    x = torch.zeros(2).to(runtime.torch_type(f"tensor({name})"))
    binding.bind("x", x)
    x.copy_(torch.tensor([1, 0]))
    assert binding.run()[0].tolist() == [1, 0]
    assert torch.from_dlpack(binding.to_device(x)).dtype is x.dtype


def test_a_torch_view_stays_alive(torch):
    binding = binding_of(NEGATE)
    binding.bind("x", torch.arange(4.0)[2:])
    litter = [torch.zeros(4) for _ in range(100)]
    assert binding.run()[0].tolist() == [-2, -3] and litter
    assert binding.run({"x": torch.empty(0)})[0].shape == (0,)


def test_torch_tensors_that_are_refused(torch):
    binding = binding_of(NEGATE)
    with pytest.raises(ValueError, match="not contiguous"):
        binding.bind("x", torch.ones(4)[::2])
    with pytest.raises(BufferError, match="detach"):
        binding.bind("x", torch.ones(4, requires_grad=True))
    with pytest.raises(BufferError, match="conjugate"):
        binding.bind("x", torch.tensor([1j]).conj())
    with pytest.raises((BufferError, ValueError)):
        binding.bind("x", torch.ones(4).to_sparse())
    with pytest.raises((BufferError, ValueError)):
        binding.bind("x", torch.ones(4, device="meta"))
    # Its memory holds 2, and a flag that DLPack does not carry makes that -2.
    with pytest.raises((BufferError, ValueError), match="resolve_neg"):
        binding.bind("x", torch.tensor([1 + 2j]).conj().imag)


@pytest.mark.parametrize("graphs", [False, True])
def test_cuda_results_stay_on_the_device(on_cuda, graphs):
    binding = runtime.Binding(on_cuda(NEGATE, cuda_graphs=graphs))
    results = [binding.run({"x": binding.to_device(floats(i, 1))})[0] for i in range(4)]
    assert (results[0].device, results[0].dtype) == ("cuda:0", DataType.FLOAT)
    assert [binding.to_numpy(y).tolist() for y in results] == [[-i, -1] for i in range(4)]
    assert (binding.statistics.graph_runs > 0) == graphs


def test_cuda_state_is_carried(on_cuda):
    binding = runtime.Binding(on_cuda(CACHE), carry={"past": "present"})
    binding.bind("past", floats())
    totals = [binding.run({"x": floats(i)})[0] for i in range(4)]
    assert [binding.to_numpy(total).item() for total in totals] == [0, 1, 3, 6]


def test_cuda_tensors_on_a_stream_of_pytorch(on_cuda, torch):
    if not torch.cuda.is_available():
        pytest.skip("PyTorch has no CUDA")
    stream = torch.cuda.Stream()
    binding = runtime.Binding(on_cuda(NEGATE, cuda_stream=stream.cuda_stream))
    (y,) = binding.run({"x": torch.arange(3.0, device="cuda")}, synchronize=False)
    binding.synchronize()
    np.testing.assert_array_equal(torch.from_dlpack(y).cpu(), [0, -1, -2])

"""What a Binding shares, keeps alive and refuses."""

import gc
import threading
import types
import weakref

import numpy as np
import pytest

from onnxkit import DataType, runtime
from runtime_samples import ADD, CACHE, COUNTER, NEGATE, OnlyDLPack, binding_of, floats

ONES = np.ones((2, 3), np.float32)


def address(array):
    return array.ctypes.data


@pytest.mark.parametrize("wrap", [np.asarray, OnlyDLPack])
def test_an_input_is_shared_and_lives_until_it_is_replaced(wrap):
    binding, x = binding_of(NEGATE), floats(1, 2)
    alive = weakref.ref(x)
    binding.bind("x", wrap(x))
    assert binding.run()[0].tolist() == [-1, -2]
    x[0] = 5
    del x
    gc.collect()
    assert binding.run()[0].tolist() == [-5, -2]
    binding.run({"x": floats(0, 0)})
    assert alive() is None


@pytest.mark.parametrize(
    ("text", "value", "item"),
    [
        ("(string[1] x) => (float[1] y) { y = Cast<to = 1>(x) }", np.array(["1"]), "5"),
        (
            "(int4[1] x) => (float[1] y) { y = Cast<to = 1>(x) }",
            np.ones(1, DataType.INT4.numpy()),
            5,
        ),
        (
            "(seq(float[]) x) => (float[1] y) { y = ConcatFromSequence<axis = 0>(x) }",
            [floats(1)],
            floats(5),
        ),
    ],
)
def test_an_input_that_is_copied_is_read_at_each_run_too(text, value, item):
    binding, x = binding_of(text), value.copy()
    assert binding.run({"x": x})[0].tolist() == [1]
    x[0] = item
    assert binding.run()[0].tolist() == [5]
    binding.unbind("x")
    with pytest.raises(ValueError, match="is missing"):
        binding.run()


@pytest.mark.parametrize("unbind", [False, True])
def test_an_input_is_let_go(unbind):
    binding, x = binding_of(NEGATE), floats(1, 2)
    alive = weakref.ref(x)
    result = binding.run({"x": x})
    del x
    assert alive() is not None
    if unbind:
        binding.unbind("x")
    else:
        del binding
    assert alive() is None and result[0].tolist() == [-1, -2]


@pytest.mark.parametrize("view", [np.asarray, lambda y: y[1:][::-1], memoryview, np.from_dlpack])
@pytest.mark.parametrize("text", [NEGATE, "(float[n] x) => (float[m] y) { y = Unique(x) }"])
def test_any_view_of_a_result_outlives_later_runs_and_the_session(view, text):
    binding = binding_of(text, max_shapes=1)
    held = view(binding.run({"x": floats(1, 2, 3)})[0])
    wanted = held.tolist()
    for size in (3, 3, 4, 3):
        binding.run({"x": np.arange(7, 7 + size, dtype=np.float32)})
    del binding
    gc.collect()
    litter = [np.full(3, 9, np.float32) for _ in range(100)]
    assert held.tolist() == wanted != litter[0].tolist()


def test_memory_that_nothing_holds_is_used_again():
    binding = binding_of(NEGATE)
    assert len({address(binding.run({"x": floats(i)})[0]) for i in range(10)}) == 1
    assert binding.statistics == runtime.BindingStatistics(10, 1, 1, 1, 0, 0)


def test_reuse_is_explicit():
    binding = binding_of(NEGATE)
    (first,) = binding.run({"x": floats(1)})
    (second,) = binding.run({"x": floats(2)}, reuse_outputs=True)
    assert address(first) == address(second) and first.item() == -2


@pytest.mark.parametrize("reuse", [False, True])
def test_a_result_can_be_the_next_input(reuse):
    binding = binding_of("(float[3, 3] x) => (float[3, 3] y) { y = Transpose(x) }")
    x = wanted = np.arange(9, dtype=np.float32).reshape(3, 3)
    for _ in range(4):
        (x,), wanted = binding.run({"x": x}, reuse_outputs=reuse), wanted.T
        np.testing.assert_array_equal(x, wanted)


def test_an_output_that_is_an_input_is_not_the_callers_memory():
    binding, x = binding_of("(float[n] x) => (float[n] y) { y = Identity(x) }"), floats(1)
    (y,) = binding.run({"x": x})
    x[0] = 2
    assert y.item() == 1


def test_the_cache_has_a_limit():
    binding = binding_of(NEGATE, max_shapes=2)
    for size in (1, 2, 1, 3, 1, 2):
        assert binding.run({"x": np.ones(size, np.float32)})[0].shape == (size,)
    assert (binding.statistics.cached_shapes, binding.statistics.misses) == (2, 4)


def test_chosen_outputs_and_any_mapping():
    binding = binding_of(ADD, outputs=["product", "sum"])
    product, total = binding.run(types.MappingProxyType({"a": ONES, "b": 3 * ONES}))
    assert binding.output_names == ("product", "sum") and (product[0, 0], total[0, 0]) == (3, 4)


def test_carried_state_grows_and_starts_again():
    binding = binding_of(CACHE, carry={"past": "present"})
    for _ in range(2):
        binding.bind("past", floats())
        results = [binding.run({"x": floats(i)}) for i in range(1, 6)]
        assert [total.item() for total, _ in results] == [1, 3, 6, 10, 15]
        assert [present.tolist() for _, present in results[:3]] == [[1], [1, 2], [1, 2, 3]]


@pytest.mark.parametrize("wrap", [np.asarray, OnlyDLPack])
def test_shared_state_is_updated_in_place_and_must_be_writable(wrap):
    binding, state = binding_of(COUNTER, share={"state": "next"}), floats(0, 10)
    binding.bind("state", wrap(state))
    for _ in range(3):
        (result,) = binding.run({"x": floats(1, 2)})
    assert state.tolist() == [3, 16] and address(result) == address(state)
    state.flags.writeable = False
    binding.bind("x", wrap(state))
    with pytest.raises(ValueError, match="'state': it cannot be written to"):
        binding.bind("state", wrap(state))


def test_state_that_cannot_be_linked():
    with pytest.raises(ValueError, match="Transpose"):
        binding_of("(float[3, 3] x) => (float[3, 3] y) { y = Transpose(x) }", share={"x": "y"})
    with pytest.raises(ValueError, match="'presnt'"):
        binding_of(CACHE, carry={"past": "presnt"})


MISALIGNED = np.zeros(25, np.uint8)[1:].view(np.float32).reshape(2, 3)


@pytest.mark.parametrize(
    ("value", "error", "cause"),
    [
        (ONES.astype(np.float64), ValueError, "double"),
        (ONES.astype(">f4"), ValueError, "byte order"),
        (ONES.astype("datetime64[s]"), ValueError, "no element type for datetime64"),
        (np.ones((2, 4), np.float32), ValueError, "4"),
        (ONES[0], ValueError, r"\[3\]"),
        (np.asfortranarray(ONES), ValueError, "not contiguous"),
        (np.broadcast_to(np.float32(1), (2, 3)), ValueError, "not contiguous"),
        (ONES[::-1], ValueError, "not contiguous"),
        (MISALIGNED, ValueError, "not aligned to 4 bytes"),
        (OnlyDLPack(np.asfortranarray(ONES)), ValueError, "not contiguous"),
        (OnlyDLPack(MISALIGNED), ValueError, "not aligned to 4 bytes"),
        (OnlyDLPack(ONES.astype(np.int32)), ValueError, "int32"),
        (None, ValueError, "nothing"),
        (ONES.tolist(), TypeError, "NumPy array"),
        ("text", TypeError, "NumPy array"),
    ],
)
def test_a_wrong_value_is_refused_and_the_old_one_stays(value, error, cause):
    binding = binding_of(ADD)
    binding.run({"a": ONES, "b": ONES})
    with pytest.raises(error, match=cause) as refusal:
        binding.run({"a": value})
    assert "'a'" in str(refusal.value)
    np.testing.assert_array_equal(binding.run()[0], 2 * ONES)


def test_the_stride_of_an_axis_of_one_does_not_matter():
    row = np.arange(12, dtype=np.float32).reshape(4, 3)[1::4]
    assert binding_of(ADD).run({"a": row, "b": OnlyDLPack(row)})[0].tolist() == [[6, 8, 10]]


def test_wrong_calls():
    binding = binding_of(ADD)
    with pytest.raises(ValueError, match="'aa'"):
        binding.run({"aa": ONES})
    with pytest.raises(ValueError, match="'b'"):
        binding.run({"a": ONES})
    with pytest.raises(ValueError, match="'n'"):
        binding.run({"b": ONES[:1]})
    for feed in ([ONES], {0: ONES}):
        with pytest.raises(TypeError):
            binding.run(feed)
    with pytest.raises(TypeError, match="Session"):
        runtime.Binding(None)


def test_a_failed_run_leaves_the_binding_usable():
    binding = binding_of("(float[2] x, int64[1] i) => (float[1] y) { y = Gather(x, i) }")
    with pytest.raises(runtime.OnnxRuntimeError, match="Gather"):
        binding.run({"x": floats(4, 5), "i": np.array([2])})
    assert binding.run({"i": np.array([1])})[0].item() == 5


def test_a_producer_from_before_dlpack_1():
    class Old(OnlyDLPack):
        def __dlpack__(self, stream=None):
            return self.array.__dlpack__()

    assert binding_of(NEGATE).run({"x": Old(floats(3))})[0].item() == -3


def test_device_arrays_on_the_cpu():
    binding, x = binding_of(NEGATE), floats(1, 2)
    copy = binding.to_device(x)
    assert (copy.shape, copy.dtype, copy.device) == ((2,), DataType.FLOAT, "cpu")
    view = np.from_dlpack(copy)
    view[0] = 7
    assert binding.run({"x": copy})[0].tolist() == [-7, -2] and x[0] == 1
    assert binding.to_numpy(copy).tolist() == [7, 2]
    del binding, copy
    gc.collect()
    assert view.tolist() == [7, 2]


def test_a_second_thread_gets_an_error_while_the_model_runs():
    binding = binding_of("(float[n, n] x) => (float[n, n] y) { y = MatMul(x, x) }")
    binding.bind("x", np.ones((300, 300), np.float32))
    refusals, corners = [], []

    # With nothing to convert, a call can be met only where it has released the GIL.
    def work():
        while not refusals and len(corners) < 2000:
            try:
                corners.append(binding.run()[0][0, 0])
            except RuntimeError as error:
                refusals.append(str(error))

    work_alone = binding.run()[0][0, 0]
    threads = [threading.Thread(target=work) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert "is in use" in refusals[0] and set(corners) == {work_alone}


def test_a_conversion_that_calls_back_is_refused():
    binding = binding_of(NEGATE)

    class Meddler:
        def __dlpack__(self, **options):
            binding.unbind("x")

    with pytest.raises(RuntimeError, match="is in use"):
        binding.run({"x": Meddler()})
    assert binding.run({"x": floats(1)})[0].item() == -1

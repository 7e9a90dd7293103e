"""load() and save()."""

import os
import signal
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import numpy as np
import onnx
import onnx_ir
import onnxruntime
import pytest

import onnxkit as ir
from tensor_samples import (
    NUMERIC,
    files_in,
    holds,
    random_array,
    sum_model,
    tensors_of,
    weights,
    write_external,
)

pytestmark = pytest.mark.filterwarnings("error:saved :UserWarning")


def locations(path):
    graph = onnx.load(path, load_external_data=False).graph
    return [next((e.value for e in each.external_data), None) for each in graph.initializer]


@pytest.mark.parametrize("name", ["m.onnx", "m.onnxtxt"])
def test_round_trip(tmp_path, name):
    onnx.save(sum_model(weights()), tmp_path / "in.onnx")
    ir.save(ir.load(tmp_path / "in.onnx"), str(tmp_path / name))
    assert holds(tmp_path / name, weights())
    assert tensors_of(ir.load(tmp_path / name))[1].numpy()[0] == 1000


@pytest.mark.parametrize("save", [ir.save, ir.save_safetensors])
def test_a_path_may_be_bytes(tmp_path, save):
    save(ir.from_proto(sum_model(weights())), bytes(tmp_path / "m.onnx"))
    assert holds(tmp_path / "m.onnx", weights())


def test_formats_and_bad_files(tmp_path):
    model = ir.from_proto(sum_model(weights()))
    ir.save(model, tmp_path / "m.json", format="onnxtxt")
    assert len(ir.load(tmp_path / "m.json", "onnxtxt").graph) == 1
    with pytest.raises(ValueError, match="not supported"):
        ir.save(model, tmp_path / "m", "yaml")
    with pytest.raises(FileNotFoundError):
        ir.load(tmp_path / "missing.onnx")
    with pytest.raises(ir.serde.SerdeError, match="text"):
        ir.load(tmp_path / "m.json", "protobuf")


@pytest.mark.parametrize("external_data", [None, "m.data"])
def test_every_type(tmp_path, external_data):
    arrays = {dtype.name: random_array(dtype, (3, 7)) for dtype in NUMERIC}
    values = [ir.Value(name=name, const_value=ir.Tensor(array)) for name, array in arrays.items()]
    graph = ir.Graph([], [], nodes=[], initializers=values, opset_imports={"": 21})
    path = tmp_path / "m.onnx"
    ir.save(ir.Model(graph, ir_version=10), path, None, external_data, size_threshold_bytes=0)
    assert holds(path, arrays) and set(locations(path)) == {external_data}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"size_threshold_bytes": 4000},
        {"alignment": 64, "align_threshold": 400},
        {"alignment": 65536, "align_threshold": 0, "max_workers": 1},
        {"convert_attributes": True},
        {"max_shard_size_bytes": 4400},
        {"max_shard_size_bytes": 9000, "alignment": 1, "align_threshold": 0},
        {"max_shard_size_bytes": 10**9},
        {"max_shard_size_bytes": 1, "external_data": "sub/v1.5b.onnx.data"},
        {"max_shard_size_bytes": 1, "external_data": ".hidden"},
    ],
    ids=str,
)
def test_data_is_laid_out_as_onnx_ir_does(tmp_path, options):
    sizes = [1000, 100, 10, 999, 2000]
    proto = sum_model({f"w{size}": np.arange(size, dtype=np.float32) for size in sizes})
    constant = onnx.numpy_helper.from_array(np.ones(500), "c")
    proto.graph.node.append(onnx.helper.make_node("Constant", [], ["c"], value=constant))

    def saved_by(library):
        folder, calls = tmp_path / library.__name__, []
        (folder / "sub").mkdir(parents=True)
        model = library.from_proto(proto)
        before = tensors_of(model)
        arguments = {"external_data": "m.onnx.data", **options}
        library.save(
            model,
            folder / "m.onnx",
            callback=lambda t, i: calls.append((t.name, vars(i))),
            **arguments,
        )
        assert tensors_of(model) == before
        files = files_in(folder) | files_in(folder / "sub")
        graph = onnx.load_from_string(files.pop("m.onnx")).graph
        return calls, files, [list(each.external_data) for each in graph.initializer]

    assert saved_by(ir) == saved_by(onnx_ir)


@pytest.mark.parametrize(
    "options",
    [
        {"max_shard_size_bytes": 1},
        {"external_data": "d", "max_shard_size_bytes": 0},
        {"external_data": "d", "max_workers": 0},
        {"external_data": "d", "alignment": 0},
        {"external_data": "d", "alignment": 5000},
        {"external_data": "../d"},
        {"external_data": "m.onnx"},
    ],
    ids=str,
)
def test_bad_options_write_nothing(tmp_path, options):
    (tmp_path / "sub").mkdir()
    with pytest.raises(ValueError, match=r"must be|needs"):
        ir.save(ir.from_proto(sum_model(weights())), tmp_path / "sub/m.onnx", **options)
    assert [path.name for path in tmp_path.rglob("*")] == ["sub"]


def test_references_are_kept_while_they_lead_to_the_data(tmp_path):
    path = write_external(tmp_path / "m.onnx", weights())
    model, before = ir.load(path), files_in(tmp_path)
    ir.save(model, path)
    ir.save(model, tmp_path / "copy.onnx")
    assert files_in(tmp_path) == {**before, "copy.onnx": before["m.onnx"]}
    with pytest.raises(OSError, match="holds the data"):
        ir.save(model, tmp_path / "m.data")


def test_data_goes_along_where_references_would_break(tmp_path):
    model = ir.load(write_external(tmp_path / "a/m.onnx", weights()))
    target = write_external(tmp_path / "b/m.onnx", {"other": np.zeros(5000, np.float32)})
    with pytest.warns(UserWarning, match=r"m\.onnx\.data"):
        ir.save(model, target)
    assert holds(target, weights())
    assert {tensor.location for tensor in tensors_of(model)} == {"m.data"}


def test_a_model_stays_right_after_its_data_is_replaced(tmp_path):
    path = write_external(tmp_path / "m.onnx", weights())
    model = ir.load(path)
    ir.save(model, path, external_data="m.data", alignment=4096, align_threshold=0)
    assert holds(path, weights()) and tensors_of(model)[2].numpy()[0] == 2000
    with pytest.warns(UserWarning, match="cannot be found"):
        ir.save(model, path)
    (result,) = onnxruntime.InferenceSession(path).run(None, {})
    assert np.array_equal(result, sum(weights().values()))


def test_a_graph_can_be_edited_without_its_data(tmp_path):
    path = write_external(tmp_path / "a/m.onnx", weights())
    (tmp_path / "a/m.data").unlink()
    model = ir.load(path)
    ir.save(model, tmp_path / "m.onnx")
    assert locations(tmp_path / "m.onnx") == ["m.data"] * 3
    with pytest.raises(FileNotFoundError, match="w0"):
        ir.save(model, tmp_path / "m.onnx", external_data="new.data")
    tensors_of(model)[0].invalidate()
    with pytest.raises(ir.serde.SerdeError, match="invalidated"):
        ir.save(model, path)


def test_optimizing_does_not_need_a_tensor_that_no_rule_reads(tmp_path):
    source = sum_model(weights())
    source.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((77, 99)), "extra"))
    source.graph.node.append(onnx.helper.make_node("Unknown", ["extra"], ["z"], domain="my"))
    source.graph.output.append(onnx.helper.make_tensor_value_info("z", 1, [1]))
    source.opset_import.append(onnx.helper.make_opsetid("my", 1))
    onnx.save(source, tmp_path / "m.onnx", save_as_external_data=True, size_threshold=0)
    model = ir.load(tmp_path / "m.onnx")
    model.graph.initializers["extra"].const_value.invalidate()
    ir.optimize(model)
    assert "Unknown" in [node.op_type for node in model.graph]


def test_links_need_trust(tmp_path):
    path = write_external(tmp_path / "a/m.onnx", weights())
    data, outside = tmp_path / "a/m.data", tmp_path / "m.data"
    os.link(data, outside)
    with pytest.raises(ValueError, match="allow_hard_links"):
        tensors_of(ir.load(path))[0].numpy()
    assert tensors_of(ir.load(path, allow_hard_links=True))[1].numpy()[0] == 1000
    data.unlink()
    data.symlink_to(outside)
    with pytest.raises(ValueError, match="trusted_dirs"):
        tensors_of(ir.load(path))[0].numpy()
    assert tensors_of(ir.load(path, trusted_dirs=[tmp_path]))[1].numpy()[0] == 1000


@pytest.mark.parametrize("count", [3, 50])
def test_shards_are_replaced_together_or_not_at_all(tmp_path, count):
    path, options = tmp_path / "m.onnx", {"external_data": "m.data", "max_shard_size_bytes": 4000}
    ir.save(ir.from_proto(sum_model(weights(count))), path, **options)
    before, new = files_in(tmp_path), {name: -array for name, array in weights(count).items()}
    assert len(before) == count + 1
    model = ir.from_proto(sum_model(new))
    with pytest.raises(ZeroDivisionError):
        ir.save(model, path, callback=lambda _, at: 1 / (at.total - at.index - 1), **options)
    assert files_in(tmp_path) == before
    ir.save(model, path, **options)
    assert holds(path, new) and files_in(tmp_path).keys() == before.keys()


def test_a_model_cannot_be_edited_during_its_save(tmp_path):
    model = ir.from_proto(sum_model(weights()))
    with pytest.raises(RuntimeError, match="cannot be changed"):
        ir.save(
            model,
            tmp_path / "m.onnx",
            None,
            "d",
            callback=lambda *_: model.graph.initializers.clear(),
        )
    assert not files_in(tmp_path) and len(model.graph.initializers) == 3
    model.graph.initializers.clear()


def test_threads_save_and_load_at_once(tmp_path):
    arrays, results = weights(2, 2_000_000), []

    def work(index):
        path = tmp_path / f"{index}.onnx"
        ir.save(ir.load(source), path, external_data=f"{index}.data")
        results.append(holds(path, arrays))

    source = write_external(tmp_path / "m.onnx", arrays)
    threads = [threading.Thread(target=work, args=[index]) for index in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == [True] * 3


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs interval timers")
@pytest.mark.parametrize("work", ["save", "load"])
def test_signals_are_handled_inside_long_work(tmp_path, work):
    proto = sum_model(weights(30, 2_000_000) if work == "save" else weights(1))
    if work == "load":
        proto.graph.node.extend([onnx.helper.make_node("Op", [], [], name="n" * 150)] * 200_000)
    onnx.save(proto, tmp_path / "in.onnx")
    model, calls = ir.load(tmp_path / "in.onnx"), []

    # Were signals handled only once native code returns, a frame would see a line of it just once.
    def interrupt(_number, frame):
        if frame.f_code.co_name == work:
            calls.append(frame.f_lasti)
            if calls.count(frame.f_lasti) == 2:
                signal.setitimer(signal.ITIMER_REAL, 0)
                raise KeyboardInterrupt

    arguments = (model, tmp_path / "out.onnx") if work == "save" else (tmp_path / "in.onnx",)
    previous = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
    try:
        with pytest.raises(KeyboardInterrupt):
            getattr(ir, work)(*arguments)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert [path.name for path in tmp_path.iterdir()] == ["in.onnx"]


@pytest.mark.release_build
def test_past_two_gibibytes_in_little_memory_and_without_onnx(tmp_path):
    script = """
        import sys, numpy as np, onnxkit as ir
        array = np.broadcast_to(np.uint8(7), (1100 << 20,))
        values = [ir.Value(name=name, const_value=ir.Tensor(array)) for name in "ab"]
        graph = ir.Graph([], [], nodes=[], initializers=values, opset_imports={"": 21})
        ir.save(ir.Model(graph, ir_version=10), "m.onnx")
        assert ir.load("m.onnx").graph.initializers["b"].const_value.offset == array.size
        assert "onnx" not in sys.modules
        print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
    """
    root = str(Path(ir.__file__).parents[1])
    result = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script)],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": root},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0 and "passes 2 GiB" in result.stderr, result.stderr
    assert (tmp_path / "m.onnx.data").stat().st_size == 2200 << 20
    (tmp_path / "m.onnx.data").unlink()
    assert int(result.stdout) < 200_000

"""Whatever happens to a save, the target is the whole old model or the whole new one.

ONNXKIT_KILLS sets the number of kills at random moments.
"""

import collections
import ctypes
import errno
import fcntl
import json
import os
import platform
import random
import re
import signal
import subprocess
import time

import pytest
import safetensors.numpy
from onnx import numpy_helper
from onnx.external_data_helper import set_external_data

from fault_testing import (
    INDEX,
    LAYOUTS,
    TO_HALF,
    finish,
    lay_out,
    make_model,
    names_in,
    restore,
    versions,
    which,
    which_by_index,
)
from program import has_open
from samples import save, snapshot

pytestmark = [
    pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="the shim wraps glibc"),
    pytest.mark.release_build,  # A sanitizer's runtime has to be the first library.
]

OLD, NEW = versions(0)
OTHER, OTHER_HALF = versions(1)
TAKE_SPACE = {"create", "reserve", "write", "copy", "sync", "link", "rename"}
# Nothing else changes what a second process can see.
VISIBLE = {"create", "link", "lock", "rename", "remove"}
TEMPORARY = re.compile(r"\.onnxkit-\w+\.tmp|onnxkit-[\w-]+\.data")


class Save:
    """A conversion of OLD to NEW, which can be repeated from the same start."""

    def __init__(self, shimmed, tmp_path, layout, in_place):
        self.shimmed = shimmed
        self.flags = LAYOUTS[layout]
        self.folder = tmp_path / "work"
        self.target = self.folder / "m.onnx"
        self.original = lay_out(shimmed.program, tmp_path / "old", make_model(0), self.flags)
        source = self.target if in_place else self.original / "m.onnx"
        self.line = ["convert", source, self.target, *TO_HALF, *self.flags]
        if not in_place:
            self.original = tmp_path / "empty"
            self.original.mkdir()
        restore(self.folder, self.original)
        self.before = snapshot(self.folder)
        shimmed.program(*self.line)
        self.after = snapshot(self.folder)
        assert self.outcome() == "new"

    def steps(self, wanted, **settings):
        """Gives the number and the name of each call, with the folder as it was at the start."""
        restore(self.folder, self.original)
        for step, call in enumerate(self.shimmed.calls(self.line, **settings)):
            if wanted(call):
                if snapshot(self.folder) != self.before:
                    restore(self.folder, self.original)
                yield step, call

    def outcome(self):
        found = which(self.target, old=OLD, new=NEW)
        assert found or not self.before, "the model is gone"
        which_by_index(self.folder, old=OLD, new=NEW)
        return found or "old"

    def strays(self):
        return names_in(self.folder) - {path.name for path in self.before | self.after}

    def check_failure(self, status, message):
        """A failed save changes nothing, or says that the new model is there."""
        assert status == 2 and "internal error" not in message, message
        if "The new model is whole" in message:
            assert self.outcome() == "new"
            assert not any(name.endswith(".tmp") for name in self.strays())
        else:
            assert snapshot(self.folder) == self.before, message


@pytest.fixture(params=LAYOUTS)
def layout(request):
    return request.param


@pytest.fixture(params=["new", "in_place"])
def saving(request, shimmed, tmp_path, layout):
    return Save(shimmed, tmp_path, layout, request.param == "in_place")


def test_a_full_disk_at_each_step(shimmed, saving):
    for step, call in saving.steps(TAKE_SPACE.__contains__):
        status, message = shimmed.run(saving.line, step=step, full=1)
        if status == 0:  # Only the folder was left to sync.
            assert call == "sync" and snapshot(saving.folder) == saving.after
        else:
            saving.check_failure(status, message)
            assert "No space left" in message and str(saving.folder) in message


def test_an_error_at_each_step(shimmed, saving, layout):
    # Most calls only ask about a file, and they are much the same in each layout.
    for step, call in saving.steps(lambda call: call != "stat" or layout == "data_file"):
        status, message = shimmed.run(saving.line, step=step, errno=errno.EIO)
        if status == 0:
            assert call not in {"read", "write", "link", "rename"}
            assert saving.after.items() <= snapshot(saving.folder).items()
            assert call in {"remove", "stat"} or not saving.strays()
        else:
            saving.check_failure(status, message)
            assert "Input/output error" in message


def test_a_kill_at_each_step(shimmed, saving):
    outcomes, has_named = [], False
    for step, call in saving.steps(lambda call: call not in {"stat", "open", "read"}):
        status, _ = shimmed.run(saving.line, step=step, signal=signal.SIGKILL.value)
        assert status == -signal.SIGKILL
        outcomes.append(saving.outcome())
        assert all(map(TEMPORARY.fullmatch, saving.strays()))
        if not has_named:
            assert snapshot(saving.folder) == saving.before
        has_named |= call == "link"
    assert outcomes[0] == "old" and outcomes == sorted(outcomes, reverse=True)


def test_a_save_after_a_kill_restores_the_usual_names(shimmed, tmp_path, layout):
    saving = Save(shimmed, tmp_path, layout, in_place=True)
    for step, _ in saving.steps(lambda call: call == "rename"):
        shimmed.run(saving.line, step=step, signal=signal.SIGKILL.value)
        found = saving.outcome()
        shimmed.program("convert", saving.target, saving.target, *saving.flags)
        for name in saving.strays():
            (saving.folder / name).unlink()
        assert snapshot(saving.folder) == (saving.after if found == "new" else saving.before)


@pytest.mark.parametrize("named", [0, 1])
def test_ctrl_c_at_each_step_leaves_no_temporary_file(shimmed, saving, named):
    statuses = set()
    for step, _ in saving.steps((TAKE_SPACE | VISIBLE).__contains__, named=named):
        status, message = shimmed.run(
            saving.line, step=step, signal=signal.SIGINT.value, named=named
        )
        assert snapshot(saving.folder) == (saving.after if status == 0 else saving.before)
        assert status == 0 or "interrupted" in message
        statuses.add(status)
    assert statuses == {0, 2}


def test_ctrl_c_ends_the_wait_for_another_writer(shimmed, tmp_path):
    saving = Save(shimmed, tmp_path, "data_file", in_place=True)
    restore(saving.folder, saving.original)
    folder = os.open(saving.folder, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        status, message = shimmed.run(saving.line, locked=signal.SIGINT.value, named=1)
    finally:
        os.close(folder)
    saving.check_failure(status, message)
    assert "interrupted" in message


def obey_permissions():
    """Takes from root the right to write anywhere. No other user has it."""
    pr_capbset_drop, cap_dac_override = 24, 1
    ctypes.CDLL(None).prctl(pr_capbset_drop, cap_dac_override, 0, 0, 0)


def test_a_read_only_folder_or_file(onnxkit, saving):
    restore(saving.folder, saving.original)
    for path in [saving.folder, *saving.before]:
        mode = path.stat().st_mode
        path.chmod(mode & ~0o222)
        done = onnxkit(*saving.line, status=2, preexec_fn=obey_permissions)
        path.chmod(mode)
        assert "Permission denied" in done.stderr and str(path) in done.stderr
        assert snapshot(saving.folder) == saving.before


@pytest.mark.parametrize("second", ["the_same_layout", "other_shards"])
def test_a_second_writer_at_each_step(shimmed, saving, tmp_path, second):
    flags = saving.flags
    if second == "other_shards":
        flags = ["--data-name", "m.safetensors", "--shard-size", "1K"]
    rival = ["convert", save(make_model(1), tmp_path / "other.onnx"), saving.target, *flags]
    for step, _ in saving.steps((VISIBLE - {"create"}).__contains__):
        with (
            shimmed.paused(saving.line, step=step) as first,
            shimmed.paused(rival, locked=signal.SIGSTOP.value) as other,
        ):
            which(saving.target, old=OLD, new=NEW, other=OTHER)
            assert finish(first)[0] == 0
            which(saving.target, new=NEW, other=OTHER)
            assert finish(other)[0] == 0
        winner = which(saving.target, new=NEW, other=OTHER)
        assert winner and not any(map(TEMPORARY.fullmatch, saving.strays()))
        if saving.folder / INDEX in saving.after:
            assert which_by_index(saving.folder, new=NEW, other=OTHER) == winner


class TestAnInputThatChanges:
    """At each step of a conversion, which then fails or gives a whole model."""

    @pytest.fixture
    def outcomes(self, shimmed, tmp_path):
        def outcomes(original, change):
            folder, out = tmp_path / "in", tmp_path / "out"
            out.mkdir()
            line = ["convert", folder / "m.onnx", out / "m.onnx", *TO_HALF]
            restore(folder, original)
            found = []
            for step, call in enumerate(shimmed.calls(line)):
                if call not in {"open", "map", "read", "copy", "rename"}:
                    continue
                restore(folder, original)
                for path in out.iterdir():
                    path.unlink()
                with shimmed.paused(line, step=step) as process:
                    change(folder, process)
                    status, message = finish(process)
                assert status == 0 or (status == 2 and not names_in(out)), message
                found.append((call, which(out / "m.onnx", new=NEW, other=OTHER_HALF), message))
            assert found[-1][1] == "new"
            return found

        return outcomes

    @pytest.fixture
    def original(self, onnxkit, tmp_path, layout):
        return lay_out(onnxkit, tmp_path / "old", make_model(0), LAYOUTS[layout])

    def test_replaced_by_a_save(self, onnxkit, outcomes, original, tmp_path, layout):
        other = save(make_model(1), tmp_path / "other.onnx")

        def replace(folder, _):
            onnxkit("convert", other, folder / "m.onnx", *LAYOUTS[layout])

        for call, result, message in outcomes(original, replace):
            assert result or "replaced while it was in use" in message
            assert result == "new" or call in {"open", "map"}

    @pytest.mark.parametrize("how", ["emptied", "halved", "overwritten"])
    def test_written_into(self, onnxkit, outcomes, original, tmp_path, layout, how):
        other = lay_out(onnxkit, tmp_path / "other", make_model(1), LAYOUTS[layout])
        name = max(original.iterdir(), key=lambda path: path.stat().st_size).name
        os.utime(original / name, (0, 0))  # The change is not in the same tick of the clock.
        data = (other / name).read_bytes()
        data = {"emptied": b"", "halved": data[: len(data) // 2], "overwritten": data}[how]

        def write(folder, process):
            # What is overwritten before it is opened is simply another file.
            if how != "overwritten" or has_open(process, folder / name):
                (folder / name).write_bytes(data)

        failures = [message for _, result, message in outcomes(original, write) if not result]
        assert all(name in message for message in failures)
        assert any("while it was in use" in message for message in failures)

    @pytest.mark.parametrize("name", ["m.json", "m.textproto", "m.onnxtxt"])
    @pytest.mark.parametrize("lost", [20, 50_000])
    def test_text_that_is_cut_short(self, shimmed, tmp_path, name, lost):
        path = tmp_path / name
        shimmed.program("convert", save(make_model(0), tmp_path / "m.onnx"), path)
        line = ["convert", path, tmp_path / "out.onnx"]
        with shimmed.paused(line, step=shimmed.calls(line).index("map")) as process:
            os.truncate(path, path.stat().st_size - lost)
            status, message = finish(process)
        assert status == 2 and "changed while it was in use" in message


@pytest.mark.parametrize("layout", ["safetensors", "indexed"])
def test_a_save_in_place_leaves_old_safetensors_alone(onnxkit, tmp_path, layout):
    folder = lay_out(onnxkit, tmp_path / "work", make_model(0), LAYOUTS[layout])
    target = folder / "m.onnx"
    old = {path: path.read_bytes() for path in folder.glob("*.safetensors")}
    note = onnxkit("convert", target, target, *TO_HALF).stderr
    assert "no longer uses" in note and min(old).name in note
    assert names_in(folder) == {"m.onnx", "m.onnx.data"} | {path.name for path in old}
    for path, content in old.items():
        assert path.read_bytes() == content
        path.unlink()
    assert which(target, new=NEW)


def test_a_checkpoint_that_a_model_cited_keeps_its_index(onnxkit, tmp_path):
    model, shard = make_model(0), tmp_path / "m-00001-of-00001.safetensors"
    arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    safetensors.numpy.save_file(arrays, shard, metadata={"format": "pt"})
    (tmp_path / INDEX).write_text(json.dumps({"weight_map": dict.fromkeys(arrays, shard.name)}))
    for tensor in model.graph.initializer:
        offset = shard.read_bytes().index(tensor.raw_data)
        set_external_data(tensor, shard.name, offset, len(tensor.raw_data))
        tensor.ClearField("raw_data")
    target = tmp_path / "m.onnx"
    target.write_bytes(model.SerializeToString())
    onnxkit("convert", target, target, *TO_HALF)
    assert which(target, new=NEW) and which_by_index(tmp_path, old=OLD)


def test_kills_at_random_moments(onnxkit, tmp_path):
    """With no shim, so that a kill can also come inside a call."""
    rows = 512
    old, new = versions(0, rows)
    original = lay_out(onnxkit, tmp_path / "old", make_model(0, rows), LAYOUTS["data_file"])
    folder = tmp_path / "work"
    line = [onnxkit.path, "convert", folder / "m.onnx", folder / "m.onnx", "--quiet", *TO_HALF]

    def run(seconds=None):
        restore(folder, original)
        with subprocess.Popen(line) as process:
            start = time.monotonic()
            if seconds is not None:
                time.sleep(seconds)
                process.kill()
            return process.wait(), time.monotonic() - start

    moments = random.Random(0)
    span = run()[1]
    counts = collections.Counter()
    while counts.total() < int(os.environ.get("ONNXKIT_KILLS", "20")):
        status, _ = run(moments.uniform(0, span))
        found = which(folder / "m.onnx", old=old, new=new)
        # The span follows the machine's speed: about one save in ten ends before its kill.
        if status == 0:
            assert found == "new"
            span *= 0.9
        else:
            assert status == -signal.SIGKILL and found
            counts[found] += 1
            span *= 1.012
    print(f"{counts['old']} kills left the old model, and {counts['new']} the new one")

"""The program among terminals, pipes and signals: it always ends with a status."""

import os
import pty
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from program import EXAMPLE, TIMEOUT_SECONDS, has_open
from running import write_model
from samples import save_hollow, snapshot

needs_linux = pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="needs /proc")
TERMINAL = {"TERM": "xterm"}


class Terminal:
    def __init__(self):
        self.reader, self.device = pty.openpty()

    def read_all(self):
        os.close(self.device)
        text = b""
        with suppress(OSError):  # Linux reports the end of a terminal as an error.
            while chunk := os.read(self.reader, 4096):
                text += chunk
        os.close(self.reader)
        return text.decode()


@pytest.mark.parametrize(
    ("environment", "colored"),
    [
        (TERMINAL, True),
        (TERMINAL | {"NO_COLOR": ""}, True),
        (TERMINAL | {"NO_COLOR": "1"}, False),
        ({"TERM": "dumb"}, False),
    ],
)
def test_color(onnxkit, environment, colored):
    for line, status in ((["info", EXAMPLE], 0), (["nonsense"], 2)):
        terminal = Terminal()
        onnxkit(
            *line, status=status, env=environment, stdout=terminal.device, stderr=terminal.device
        )
        assert ("\x1b[" in terminal.read_all()) == colored
        done = onnxkit(*line, status=status, env=environment)
        assert "\x1b" not in done.stdout + done.stderr


@pytest.mark.parametrize("line", [["info", EXAMPLE], ["--help"], ["--version"]])
class TestStandardOutput:
    def test_broken_pipe(self, onnxkit, line):
        reader, writer = os.pipe()
        os.close(reader)
        with os.fdopen(writer) as pipe:
            assert "Broken pipe" in onnxkit(*line, status=2, stdout=pipe).stderr

    @needs_linux
    def test_full(self, onnxkit, line):
        with Path("/dev/full").open("w") as full:
            message = onnxkit(*line, status=2, stdout=full).stderr
        assert "standard output" in message and "No space left" in message

    def test_closed(self, onnxkit, line):
        assert "standard output" in onnxkit(*line, status=2, preexec_fn=lambda: os.close(1)).stderr


@contextmanager
def started(command, **options):
    def default_signals():  # A test run in the background inherits an ignored SIGINT.
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

    defaults = {"stderr": subprocess.PIPE, "preexec_fn": default_signals, "text": True}
    with subprocess.Popen(command, **defaults | options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, process):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.001)


@needs_linux
class TestDuringASave:
    @pytest.fixture
    def folder(self, tmp_path):
        folder = tmp_path / "out"
        folder.mkdir()
        (folder / "out.onnx").write_bytes(b"the older model")
        (folder / "out.onnx.data").write_bytes(b"its data")
        before = snapshot(folder)
        yield folder
        assert {path: path.stat().st_size for path in folder.iterdir()} == {
            path: len(data) for path, data in before.items()
        }
        assert snapshot(folder) == before

    @pytest.fixture
    def saving(self, onnxkit, tmp_path, folder):
        """Starts a save that is far too long to finish first, and waits until it is writing."""

        @contextmanager
        def saving(*flags, **options):
            source = save_hollow(tmp_path / "in.onnx", 16 << 30)
            command = [onnxkit.path, "convert", source, folder / "out.onnx", *flags]
            with started(command, **options) as process:
                wait_until(lambda: has_open(process, folder), process)
                yield process

        return saving

    @pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
    def test_an_interrupt_changes_no_file(self, saving, number):
        with saving() as process:
            process.send_signal(number)
            assert process.wait(TIMEOUT_SECONDS) == 2
            assert process.stderr.read() == "onnxkit: error: interrupted; no file was changed\n"

    @pytest.mark.parametrize("name", ["y.npy", "y.pb"])
    def test_an_interrupt_stops_run(self, onnxkit, tmp_path, folder, name):
        graph = "() => (float[k] y) <int64[1] n = {100000000}> { y = ConstantOfShape(n) }"
        model = write_model(tmp_path / "large.onnx", graph)
        with started([onnxkit.path, "run", model, "--outputs", folder / name]) as process:
            wait_until(lambda: has_open(process, folder), process)
            process.send_signal(signal.SIGINT)
            assert process.wait(TIMEOUT_SECONDS) == 2
            assert f"{name}' was not changed" in process.stderr.read()

    def test_data_that_is_cut_short(self, saving, tmp_path):
        with saving() as process:
            os.truncate(tmp_path / "hollow.bin", 0)
            assert process.wait(TIMEOUT_SECONDS) == 2
            assert "hollow.bin" in process.stderr.read()

    @pytest.mark.parametrize(("flags", "shown"), [([], True), (["--quiet"], False)])
    def test_progress_on_a_terminal(self, saving, flags, shown):
        terminal = Terminal()
        with saving(*flags, stderr=terminal.device, env=TERMINAL) as process:
            outlast_the_delay_of_the_bar(process)
        text = terminal.read_all()
        assert ("% [" in text and " GiB" in text) == shown
        assert ("\r\x1b[Konnxkit:" in text) == shown  # The bar is erased before the message.

    def test_no_progress_in_a_pipe(self, saving):
        with saving(env=TERMINAL) as process:
            outlast_the_delay_of_the_bar(process)
            assert "Saving" not in process.stderr.read()


def outlast_the_delay_of_the_bar(process):
    def written():
        return int(Path(f"/proc/{process.pid}/io").read_text().split("wchar:")[1].split()[0])

    process.send_signal(signal.SIGSTOP)
    time.sleep(0.3)
    mark = written() + (64 << 20)
    process.send_signal(signal.SIGCONT)
    wait_until(lambda: written() > mark, process)
    process.terminate()
    assert process.wait(TIMEOUT_SECONDS) == 2


@needs_linux
class TestDuringALoad:
    @pytest.fixture
    def source(self, tmp_path):
        """A graph of two million nodes."""
        node = b"\x0a\x03\x22\x01A"  # GraphProto.node { op_type: "A" }
        graph = b"\x3a\x80\x80\x80\x05" + node * (1 << 21)  # ModelProto.graph, of 5 << 21 bytes.
        path = tmp_path / "in.onnx"
        path.write_bytes(b"\x08\x0a" + graph)
        return path

    @pytest.fixture
    def loading(self, onnxkit, source):
        with started([onnxkit.path, "info", source]) as process:
            maps = Path(f"/proc/{process.pid}/maps")
            wait_until(lambda: str(source) in maps.read_text(), process)
            yield process

    def test_an_interrupt(self, loading):
        loading.send_signal(signal.SIGINT)
        assert loading.wait(TIMEOUT_SECONDS) == 2
        assert loading.stderr.read() == "onnxkit: error: interrupted\n"

    def test_a_file_that_is_cut_short(self, loading, source):
        os.truncate(source, 0)
        assert loading.wait(TIMEOUT_SECONDS) == 2
        message = loading.stderr.read()
        assert "in.onnx" in message and "while it was in use" in message

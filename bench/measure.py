"""The wall time and the peak memory of a command, on Linux."""

import ctypes
import json
import os
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PR_SET_CHILD_SUBREAPER = 36
SECONDS_BETWEEN_LOOKS = 0.1

# A child's peak memory starts at the size of the process that it was forked from, and survives
# exec. So the command is forked from a small shell, which exits and leaves it to this process to
# wait for. It starts when a line arrives, so the shell's start is not timed.
LAUNCHER = 'exec 3<&0; (read go <&3 && exec "$@" 3<&-) & echo $!'


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    output: str


def report_in(output: str) -> Any:
    """The JSON with which a script ends, after whatever a library has printed."""
    return json.loads(output.splitlines()[-1])


@dataclass(frozen=True)
class Limit:
    seconds: float
    heap_bytes: int  # Pages of mapped files do not count, since the system can drop them.


class OverLimitError(Exception):
    """Its text is fit for a table: "over 60 s"."""


def heap_bytes(pid: int) -> int:
    resident, mapped = map(int, Path(f"/proc/{pid}/statm").read_text().split()[1:3])
    return (resident - mapped) * os.sysconf("SC_PAGE_SIZE")


@contextmanager
def watched(pid: int, limit: Limit, breaches: list[str]) -> Iterator[None]:
    """Kills the process at its limit and notes why. It must not be reaped in the meantime."""
    deadline, finished = time.monotonic() + limit.seconds, threading.Event()

    def watch() -> None:
        while not breaches and not finished.wait(SECONDS_BETWEEN_LOOKS):
            if time.monotonic() > deadline:
                breaches.append(f"over {limit.seconds:g} s")
            elif heap_bytes(pid) > limit.heap_bytes:
                breaches.append(f"over {limit.heap_bytes / 1e9:.2g} GB of memory")
        if breaches:
            os.kill(pid, signal.SIGKILL)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()


def measure(command: Sequence[str | Path], limit: Limit | None = None) -> Run:
    """Runs a command. Raises OverLimitError if it had to be stopped, RuntimeError if it failed."""
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "cannot adopt orphaned processes")
    words = [str(word) for word in command]
    breaches: list[str] = []
    with subprocess.Popen(
        ["sh", "-c", LAUNCHER, "sh", *words],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as shell:
        assert shell.stdin is not None and shell.stdout is not None
        pid = int(shell.stdout.readline())
        shell.wait()

        start = time.perf_counter()
        print(file=shell.stdin, flush=True)
        try:
            with watched(pid, limit, breaches) if limit else nullcontext():
                output = shell.stdout.read()
        except KeyboardInterrupt:
            os.kill(pid, signal.SIGKILL)  # What a shell puts in the background ignores Ctrl-C.
            raise
        _, status, usage = os.wait4(pid, 0)
        seconds = time.perf_counter() - start
    if breaches:
        raise OverLimitError(breaches[0])
    if status != 0:
        raise RuntimeError(f"{shlex.join(words)} gave {os.waitstatus_to_exitcode(status)}")
    return Run(seconds, usage.ru_maxrss * 1024, output)

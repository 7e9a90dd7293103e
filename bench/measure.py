"""The wall time and the peak memory of a command, on Linux."""

import ctypes
import os
import shlex
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36

# A child's peak memory starts at the size of the process that it was forked from, and survives
# exec. So the command is forked from a small shell, which exits and leaves it to this process to
# wait for. It starts when a line arrives, so the shell's start is not timed.
LAUNCHER = 'exec 3<&0; (read go <&3 && exec "$@" 3<&-) & echo $!'


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    output: str


def measure(command: Sequence[str | Path]) -> Run:
    """Runs a command, and raises RuntimeError if it fails."""
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "cannot adopt orphaned processes")
    words = [str(word) for word in command]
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
        output = shell.stdout.read()
        _, status, usage = os.wait4(pid, 0)
        seconds = time.perf_counter() - start
    if status != 0:
        raise RuntimeError(f"{shlex.join(words)} gave {os.waitstatus_to_exitcode(status)}")
    return Run(seconds, usage.ru_maxrss * 1024, output)
